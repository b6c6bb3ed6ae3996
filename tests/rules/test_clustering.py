from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.rules.clustering import cluster, could_merge

seeded = settings(derandomize=True, deadline=None)

ANSWERS = [
    *(
        "5",
        "five",
        "5 km",
        "5000 m",
        "5 m",
        "6",
        "B",
        "B) 5",
        "B) 6",
        "yes",
        "no",
        "'ab'",
        "ab",
        "AB",
        "'AB'",
    ),
    *("use Redis", "do not use Redis", "Redis", "The best is Redis", "a cache", ""),
]


@st.composite
def votes(draw):
    answers = draw(st.lists(st.sampled_from(ANSWERS), min_size=1, max_size=8))
    index = st.integers(0, len(answers) - 1)
    return answers, draw(st.lists(st.tuples(index, index), max_size=8))


def test_no_answers_make_no_clusters():
    assert cluster([]) == []


def test_the_shortest_wording_represents_a_cluster():
    assert cluster(["one thousand", "999", "1k", "1,000", "1k"]) == [2, 1, 2, 2, 2]


def test_pairs_join_whole_clusters():
    assert cluster(["NYC", "New York", "new york.", "Boston"], [(0, 2)]) == [0, 0, 0, 3]


def test_a_refused_pair_does_not_spoil_the_others():
    assert cluster(["use Redis", "go with Redis", "do not use Redis"], [(0, 1), (1, 2)]) == [0, 0, 2]


@pytest.mark.parametrize(
    "answers",
    [["5", "5 km", "5 m"], ["B", "B) 5", "B) 6"], ["faster", "Redis is faster", "Postgres is faster"]],
)
def test_an_answer_that_fits_two_rivals_joins_neither(answers):
    assert cluster(answers) == [0, 1, 2]


def test_a_model_can_join_sentences_that_state_one_answer():
    assert cluster(["Paris", "The capital is Paris", "It is Paris"], [(0, 1), (0, 2)]) == [0, 0, 0]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("4", "five"),
        ("5 km", "5 m"),
        ("3 cats and 2 dogs", "2 cats and 3 dogs"),
        ("yes", "no"),
        ("no", "It is safe"),
        ("No, it is safe", "No, it is not safe"),
        ("safe", "unsafe"),
        ("Redis, not Postgres", "Postgres, not Redis"),
        ("use Redis", "don't use Redis"),
        ("캐시를 사용한다", "캐시를 사용하지 않는다"),
        ("A", "(b)"),
        ("'ab'", "'AB'"),
        ("'a'", "'A'"),
        ("call `foo()`", "call `Foo()`"),
    ],
)
def test_no_model_can_join(one, other):
    assert not could_merge(one, other)
    assert cluster([one, other], [(0, 1)]) == [0, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("NYC", "New York"),
        ("3 servers", "three machines"),
        ("no", "It is not safe"),
        ("not safe", "unsafe"),
        ("False", "The claim is false"),
        ("B", "Paris"),
        ('"Hamlet"', "Shakespeare's Hamlet"),
    ],
)
def test_a_model_may_join(one, other):
    assert could_merge(one, other)


@seeded
@given(votes(), st.data())
def test_the_order_of_the_ballots_changes_nothing(vote, data):
    answers, pairs = vote
    order = data.draw(st.permutations(range(len(answers))))
    shuffled = [answers[index] for index in order]
    before = cluster(answers, pairs)
    after = cluster(shuffled, [(order.index(other), order.index(one)) for one, other in reversed(pairs)])
    assert [shuffled[leader] for leader in after] == [answers[before[index]] for index in order]


@seeded
@given(votes())
def test_no_cluster_holds_a_contradiction(vote):
    answers, pairs = vote
    leaders = cluster(answers, pairs)
    for one, other in combinations(range(len(answers)), 2):
        assert leaders[one] != leaders[other] or could_merge(answers[one], answers[other])


@seeded
@given(
    st.lists(st.tuples(st.sampled_from(["use", "do not use", "never use"]), st.integers(-3, 3)), max_size=8)
)
def test_numbers_and_negations_stay_apart_whatever_the_pairs_say(claims):
    answers = [f"{verb} {number} replicas" for verb, number in claims]
    leaders = cluster(answers, combinations(range(len(answers)), 2))
    meanings = [(verb == "use", number) for verb, number in claims]
    assert [meanings[leader] for leader in leaders] == meanings


@pytest.mark.parametrize(
    "answers",
    [
        ("<5", ">5", "<= 5", "at least 5"),
        ("less than 5", "5", "5!", "√5"),
        ("3개 이상", "3개 미만"),
        ("UTC+9", "UTC-9"),
        ("up 5%", "down 5%"),
        ("$5 profit", "$5 loss"),
        ("2x faster", "2x slower"),
        ("10 per second", "10 per minute"),
        ("300 BC", "300 AD"),
        ("10:30 am", "10:30 pm"),
        ("sicher", "nicht sicher"),
        ("安全", "不安全"),
    ],
    ids=str,
)
def test_no_model_can_merge_a_figure_or_a_word_with_its_opposite(answers):
    places = range(len(answers))
    assert all(cluster(answers, [(one, other)]) == list(places) for one in places for other in places)


@pytest.mark.parametrize(
    "answers",
    [
        ("3", "at least 3"),
        ("1 week", "7 days"),
        ("1 GB", "1024 MB"),
        ("1.10", "1.1"),
        ("2x faster", "2x lower latency"),
        ("GPT-4", "OpenAI GPT 4"),
    ],
    ids=str,
)
def test_what_depends_on_the_question_is_left_to_a_model(answers):
    assert cluster(answers) == [0, 1]
    assert len(set(cluster(answers, [(0, 1)]))) == 1
