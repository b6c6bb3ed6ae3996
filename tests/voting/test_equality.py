from itertools import permutations

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from madcap_tui.voting.equality import certainly_differ, same_answer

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
        ("18", "$18"),
        ("5", "5 apples", "five apples"),
        ("3", "3개", "세 개"),
        ("The study reports 4.2%", "4.20 %", "4.2%"),
        ("500 mg", "0.5 g", "0.5 grams"),
        ("5 mL", "5 ml", "0.005 L"),
        ("B", "(b)", "Option B", "B.", "B)", "The answer is (B)."),
        ("Yes", "yes.", "YES!", "True", "예", "네"),
        ("No", "False", "아니요"),
        ("The Beatles", "Beatles."),
        ("Use the cache.", "use the cache"),
        ("1969-07-20", "July 20, 1969", "20 Jul 1969", "20th of July, 1969", "1969년 7월 20일"),
        ("3 PM", "3:00 PM", "3 p.m.", "3pm", "15:00"),
        ("12 AM", "12:00 a.m."),
        ("O(n^2 log n)", "O(n² log n)"),
        ("'ab'", '"ab"', "`'ab'`", "ab"),
        ("`__init__`", "__init__", "```\n__init__\n```"),
        ("['a', 1]", '["a",1]', "`['a', 1]`"),
        ("PostgreSQL", "**PostgreSQL**", r"\text{PostgreSQL}"),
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
        (
            "Yes",
            "Yes, when the table is empty",
            "Yes, on Linux",
            "Yes (mostly)",
            "Yes?",
            "Yes. Not on Windows.",
        ),
        ("네", "네, 테이블이 비어 있을 때"),
        ("6'", '6"', "6", "6°", "6′′"),
        ("B", "B) and C)", "B, C", "B or C", "B) if n is small", "b"),
        ("f(x)", "f'(x)", "f''(x)", "F(x)"),
        ("x", "!x", "!!x", "~x", "-x", "*x", "&x", "x++", "x?", "x!", "X", "x;"),
        ("a = b", "a == b", "a === b", "a != b", "a := b", "a ?? b", "a ? b", "a & b", "a && b", "a and b"),
        ("x++ + y", "x + ++y"),
        ("5 nm", "5 Nm", "5 NM"),
        ("True", "true"),
        ("`False`", "false"),
        ("Use Map", "Use map"),
        ("Salt And Pepper", "Salt and Pepper"),
        ("`' a'`", "`'a'`", "`a `"),
        ("5 Cal", "5 cal"),
        ("5 ms", "5 Ms", "5 mS"),
        ("Co", "CO", "co"),
        ("Map", "map"),
        ("userId", "userID", "userid", "user_id", "user-id", "user id", "user.id"),
        ("PATH", "path", "$PATH"),
        ("rm -rf / tmp", "rm -rf /tmp"),
        ("cd .", "cd ..", "cd"),
        ("No, cache it", "No cache it"),
        ("año", "ano"),
        ("a few", "few"),
        ("1.500", "1.5", "1,500", "1,5"),
        ("07/08/2020", "2020-07-08", "2020-08-07"),
        ("3:00", "3 PM", "3 AM", "3 PM UTC"),
        ("5", "5 millions", "5 thirds", "5 tens", "5 less", "5m", "5 Millionen"),
        ("11", "'11'"),
        ("[1]", "[1] # if it is (nearly) empty", "'[1]'"),
        (r"\$", "$"),
    ],
    ids=lambda answers: answers[0],
)
def test_different_answers_stay_apart(answers):
    assert [
        (one, other) for one in answers for other in answers if one != other and same_answer(one, other)
    ] == []


@pytest.mark.parametrize(
    "answers",
    [
        ("4", "five", "-4", "4.5", "7 km"),
        ("42", "$41"),
        ("42", "41 apples"),
        ("5 km", "5 m", "5 kg", "5 miles"),
        ("5 nm", "5 Nm"),
        ("5 mW", "5 MW"),
        ("5 Mb", "5 MB"),
        ("500 mg", "5 g", "0.25 g"),
        ("$5", "€5"),
        ("3 servers", "4 servers"),
        ("Use 3 replicas", "use five replicas"),
        ("Wait 5 s", "Wait 5 min"),
        ("Yes", "No"),
        ("Yes", "No, unless it is empty"),
        ("Yes, it is prime", "No, it is divisible by 7"),
        ("A", "(b)", "C) Paris"),
        ("use Redis", "don't use Redis"),
        ("Use the cache", "Never use the cache"),
        ("sicher", "nicht sicher"),
        ("<5", ">5", "5"),
        ("less than 5", "5"),
        ("x == y", "x != y"),
        ("3개 이상", "3개 미만"),
        ("UTC+9", "UTC-9"),
        ("up 5%", "down 5%"),
        ("2x faster", "2x slower"),
        ("300 BC", "300 AD"),
        ("10:30 am", "10:30 pm", "11 AM"),
        ("1969-07-20", "July 21, 1969"),
        ("Python 3.1", "Python 3.10", "Python 3.12"),
        ("1.2.3", "1.2.10", "3.2.1"),
        ("0755", "0644"),
        ("'ab'", "'AB'", "'ab '"),
        ("[1, 2]", "[2, 1]"),
    ],
    ids=str,
)
def test_what_certainly_differs(answers):
    assert [pair for pair in permutations(answers, 2) if not certainly_differ(*pair)] == []


@pytest.mark.parametrize(
    "answers",
    [
        ("No", "No, 91 = 7 × 13", "No, it is divisible by 7", "No, it is divisible by 13", "It is not prime"),
        ("Yes", "Ja", "Oui", "はい", "Yes, there is no lock"),
        ("Yes, if it is empty", "No, unless it is empty"),
        ("42", "42, since 6 × 7 = 42", "42, since 2 × 21 = 42", "6 × 7", "0x2A", "042", "XLII"),
        ("B", "B) 42", "B. 42", "42", "E. coli"),
        ("B) and C)", "C) and B)", "B, C"),
        ("Python 3.10", "3.10", "v3.10", "3.10.0"),
        ("1969-07-20", "20.07.1969", "07/20/1969", "20/07/1969", "7/20/69", "20 juillet 1969"),
        ("3 PM", "3:00", "15h", "three in the afternoon", "오후 3시"),
        ("1/3", "0.33", "33.3%"),
        ("20 minutes", "0.33 hours"),
        ("1.500", "1,500", "1 500"),
        ("1.5", "1,5"),
        ("1.10", "1.1"),
        ("50", "50%"),
        ("2.5", "$2.5M"),
        ("120", "2 hours"),
        ("8", "1 byte"),
        ("5 miles", "8 km"),
        ("100 °C", "212 °F"),
        ("5m", "5 minutes"),
        ("1 GB", "1024 MB", "1 gb", "1 GiB"),
        ("1 year", "12 months", "365 days"),
        ("3", "at least 3", "about 3"),
        ("Use 1,000", "Use 1000"),
        ("410", "410 Gone", "HTTP 410", "Gone"),
        ("SHA-256", "SHA-2 with 256 bits"),
        ("not safe", "unsafe"),
        ("Use a queue", "Use a queue, not cron"),
        ("`git checkout -b x`", "`git switch -c x`"),
        ('"Hamlet"', '"The Tragedy of Hamlet"', "Shakespeare's Hamlet"),
        ("{1: 2, 3: 4}", "{3: 4, 1: 2}"),
        ("Paris", "PARIS", "The capital is Paris", "파리"),
    ],
    ids=str,
)
def test_what_may_be_one_answer_is_left_to_a_model(answers):
    assert [pair for pair in permutations(answers, 2) if same_answer(*pair) or certainly_differ(*pair)] == []


@seeded
@given(
    st.sampled_from(["{}", "{} ms", "It is {}.", "about {}%", "x = {}", "${}", "{}개", "`{}`"]),
    st.decimals(0, 10**6, places=2).filter(bool),
    st.sampled_from(["-{}", "−{}", "1{}", "not {}", "under {}"]),
)
def test_a_changed_digit_sign_or_negation_is_never_the_same(frame, number, change):
    assert not same_answer(frame.format(number), frame.format(change.format(number)))


@seeded
@given(st.sampled_from(["{}", "{} ms", "Wait for {} s.", "x = {}", "${}", "{}개"]), st.integers(1, 10**6))
def test_the_same_words_around_another_number_certainly_differ(frame, number):
    assert certainly_differ(frame.format(number), frame.format(number + 1))


@seeded
@given(texts)
def test_an_answer_matches_itself(text):
    assert same_answer(text, text)


@seeded
@given(texts, texts)
def test_the_order_does_not_matter(one, other):
    assert same_answer(one, other) == same_answer(other, one)
    assert certainly_differ(one, other) == certainly_differ(other, one)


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
    assert certainly_differ(text, "7") == certainly_differ("7", text)
