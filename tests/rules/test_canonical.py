import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from madcap_tui.rules.canonical import same_answer

seeded = settings(derandomize=True, deadline=None)

PIECES = r"""
    0 1 5 3.10 1,000 1/2 /0 e9 - + ^ √ ½ ² % $ € k km MB one hundred 천 만 ٣ ( ) [ ] { } ' " ` , .
    : ! \ \frac{1}{2} \boxed{ ** A b Paris the is by in not no yes 예 answer: Option
""".split()  # noqa: SIM905
texts = st.text() | st.lists(st.sampled_from([*PIECES, " ", " ", "\n"]), max_size=10).map("".join)


@pytest.mark.parametrize(
    "spellings",
    [
        ("1,000", "1000.0", "1k", "one thousand", "a thousand", "1천", "천", "1e3", "1{,}000", "１０００"),
        ("15000", "1만 5천", "1.5만", "fifteen thousand"),
        ("121", "one hundred and twenty-one"),
        ("1/2", "0.5", ".5", "50%", "½", r"\frac{1}{2}", r"$\dfrac{2}{4}$", "fifty percent"),
        ("1.5", "1 1/2", "1½", r"1\frac{1}{2}"),
        ("-3/4", "−0.75", r"-\frac{3}{4}", r"\frac{-3}{4}"),
        ("42", r"\boxed{42}", r"\(42\)", "**42**", "The answer is 42.", "**Answer:** 42", "정답은 42입니다."),
        ("6", "x = 6"),
        ("4√2", r"4\sqrt{2}", "4*sqrt(2)"),
        ("x^2 + 1", "x²+1", "x^{2} + 1"),
        ("$5", "5 dollars", "$5.00", "5 USD", "500 cents"),
        ("$2.5M", "2.5 million dollars"),
        ("5 km", "5km", "5 kilometres", "5,000 m"),
        ("5 MB", "5 megabytes"),
        ("5M", "five million"),
        ("18", "$18", "She makes $18."),
        ("5", "5 apples", "five apples", "She has 5 apples."),
        ("3", "3개", "세 개"),
        ("50", "50 miles per hour"),
        ("The study reports 4.2%", "a 4.2% improvement", "4.2%"),
        ("B", "(b)", "Option B", "B.", "B) Paris", "The answer is (B)."),
        ("B", "B) 42"),
        ("Paris", "B) Paris"),
        ("Yes", "yes.", "True", "예", "네", "Yes, it is safe."),
        ("No", "false", "아니요", "No, it is not safe."),
        ("The Beatles", "beatles", "BEATLES!"),
        ("José Feliciano", "jose feliciano"),
        ("s-block", "the s block"),
        ("Paris", "The capital of France is Paris."),
        ("Lulu", "The song was performed by Lulu."),
        ("Lulu", "Lulu sang the song."),
        ("ADP", "adenosine diphosphate (ADP)"),
        ("'ab'", '"ab"', "`ab`", "ab"),
        ("['a', 1]", '["a",1]'),
        ("C++", "c++"),
        ("PostgreSQL", "postgresql", "**PostgreSQL**", "The best fit is **PostgreSQL**."),
    ],
    ids=lambda spellings: spellings[-1],
)
def test_spellings_of_one_answer_match(spellings):
    assert [(one, other) for one in spellings for other in spellings if not same_answer(one, other)] == []


@pytest.mark.parametrize(
    "answers",
    [
        (
            "5",
            "-5",
            "5%",
            "0.5",
            "5!",
            "5x",
            "5k",
            "√5",
            "5 squared",
            "over 5",
            "5 or 6",
            "at least 5",
            "not 5",
        ),
        ("12345678901234567890", "12345678901234567891"),
        ("22", "2²"),
        ("O(n)", "O(n!)"),
        ("3.10", "3.1"),
        ("v1.20", "v1.2"),
        ("Yes", "Yes, provided that you add an index", "Yes, as long as it is cached"),
        ("510", "5'10"),
        ("infinity", "-infinity"),
        ("AB", "AB-", "AB+"),
        ("AWS", "Kubernetes on AWS"),
        ("'a'", "'A'"),
        ("√2/2", "√1", "2^1/2", "2^0.5"),
        ("(a+b)*c", "a+b*c", "a-b*c", "A+b*c"),
        ("x = 6", "y = 6", "x > 6", "x < 6", "x = -6"),
        ("5 km", "5 m", "5M", "5 miles", "5 mph", "5 km per hour", "5 kg", "5 apples", "5 pears"),
        ("$5", "€5", "-$5", "5 cents"),
        ("5 Mb", "5 MB", "5 MiB", "5 mW", "5 MW"),
        ("30 days", "1 month", "30 business days"),
        ("300", "300 BC", "300k"),
        ("Python 3.10", "Python 3.1", "Python"),
        ("4% increase", "4% decrease"),
        ("use X", "do not use X", "never use X", "avoid X"),
        ("A over B", "B over A", "A", "B"),
        ("Vitamin A", "Vitamin", "Vitamin B"),
        ("C", "C++", "C#"),
        ("A+", "A-", "A"),
        ("B) Paris", "B) London", "C) Paris"),
        ("Yes", "No", "Yes, but only for reads", "No idea"),
        ("'ab'", "'AB'", "'a b'", "'ab '", "'ab.'", "''"),
        ("[1, 2]", "[2, 1]", "(1, 2)", "['1', '2']", "[[1, 2]]", "[12]"),
        ("['a, b']", "['a,b']", "['a', 'b']"),
        ("git branch -d", "git branch -D"),
        ("get_user()", "Get_User()", "get user"),
        ("Use `Foo`", "Use `foo`"),
        ("w))))", "w)))))", "w"),
        ("?", "!", ""),
        ("York", "New York", "York or Leeds"),
        ("Postgres", "Postgres is too slow", "The worst choice is Postgres", "MySQL is better than Postgres"),
        ("Sydney", "The capital is not Sydney", "It might be in Sydney", "The city is Sydney. No, Canberra."),
        ("Redis is faster", "Postgres is faster"),
    ],
    ids=lambda answers: answers[0],
)
def test_different_answers_stay_apart(answers):
    assert [
        (one, other) for one in answers for other in answers if one != other and same_answer(one, other)
    ] == []


@seeded
@given(texts)
def test_an_answer_matches_itself(text):
    assert same_answer(text, text)


@seeded
@given(texts, texts)
def test_the_order_does_not_matter(one, other):
    assert same_answer(one, other) == same_answer(other, one)


@seeded
@given(
    st.sampled_from(
        ["{}", "${}", "{} km", "{}%", "The total is {}.", "[{}]", r"\boxed{{{}}}", "Yes, {} times"]
    ),
    st.lists(st.integers(), min_size=2, max_size=2, unique=True),
)
@example("{}", [10**50, 10**50 + 1])
def test_different_numbers_never_match(frame, numbers):
    assert not same_answer(*map(frame.format, numbers))


@pytest.mark.parametrize(
    "text",
    [
        "1e999999999",
        "9^9^9^9",
        "1/0",
        "$" + "9" * 10_000,
        "-." + "9" * 10_000,
        *(
            piece * (size // len(piece))
            for piece in (
                "9",
                "1,",
                "1.",
                "(",
                "'",
                "a ",
                " ",
                "천",
                "is ",
                "one ",
                "Answer: ",
                r"\frac{",
                "a = ",
            )
            for size in (590, 10_000)
        ),
    ],
    ids=lambda text: f"{text[:12]}-{len(text)}",
)
def test_extreme_input_is_read(text):
    assert same_answer(text, text)
    assert not same_answer(text, "7")
