from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.voting.clustering import cluster, could_merge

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


def test_the_shortest_spelling_stands_for_a_cluster():
    assert cluster(["one thousand", "999", "1k", "1,000", "1k"]) == [2, 1, 2, 2, 2]


def test_a_unit_that_most_gave_is_kept():
    assert cluster(["500", "500 ms", "500 ms"]) == [1, 1, 1]


def test_pairs_join_whole_clusters_under_the_commonest_wording():
    assert cluster(["NYC", "New York", "New York.", "Boston"], [(0, 2)]) == [1, 1, 1, 3]


@pytest.mark.parametrize(
    "longer", ["Yes, when it is empty", "If it is empty, yes", "True, on Linux", "Only if it is empty"]
)
def test_a_condition_is_not_lost_to_a_model_that_overlooks_it(longer):
    assert cluster(["Yes", "Yes", longer], [(0, 2)]) == [2, 2, 2]


def test_a_refused_pair_does_not_spoil_the_others():
    assert cluster(["use Redis", "go with Redis", "do not use Redis"], [(0, 1), (0, 2)]) == [0, 0, 2]


def test_an_answer_that_fits_two_rivals_joins_neither():
    assert cluster(["5", "5 km", "5 kg"]) == [0, 1, 2]
    assert cluster(["a few", "3", "4"], [(0, 1), (0, 2)]) == [0, 1, 2]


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
