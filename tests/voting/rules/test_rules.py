import subprocess
import sys

import pytest

from madcap_tui.core.choices import RULE_NAMES
from madcap_tui.core.panels import Tally
from madcap_tui.voting.rules import RULES, Panel, Vote, learn, tally
from madcap_tui.voting.rules.geometric_median import geometric_median
from tests.voting.rules.panels import panel_of, rated, vote, votes_of


def rule_for(name, size, ratings=()):
    return RULES[name](learn(panel_of(size), ratings))


def kin(**families):
    return learn(Panel({member: frozenset(names) for member, names in families.items()}))


@pytest.mark.parametrize(
    ("rule", "answers", "passed"),
    [
        ("calibrated", "AAB", True),
        ("calibrated", "AA-", True),
        ("calibrated", "A--", False),
        ("calibrated", "AAABB", False),
        ("calibrated", "AAAA.", True),
        ("majority", "AAABB", True),
        ("majority", "AABC", False),
        ("quorum", "AAAB", True),
        ("quorum", "AAABB", False),
        ("quorum", "AAAAB", True),
        ("confidence", "AAB", True),
        ("median", "AAABB", True),
        ("median", "AABCD", False),
        ("trust", "ABA", True),
    ],
)
def test_what_passes(rule, answers, passed):
    result = vote(rule, answers)
    assert (result.leader, result.passed) == ("A", passed)


@pytest.mark.parametrize("rule", RULES)
def test_silence_decides_nothing(rule):
    result = vote(rule, "--.")
    assert (result.leader, result.top_backer, result.passed, result.probability) == (None, None, False, None)
    assert result.confidence == "low"


def test_a_tally_keeps_minorities_and_can_be_stored():
    result = vote("calibrated", "BAAA", rated("WRRW", "RWRR", times=20))
    assert [(cluster.answer, set(cluster.members)) for cluster in result.clusters] == [
        ("A", {"b", "c", "d"}),
        ("B", {"a"}),
    ]
    assert result.top_backer == "c"
    assert Tally.model_validate_json(result.model_dump_json()) == result


def test_a_family_shares_one_vote():
    result = tally(RULES["calibrated"](kin(a="x", b="x", c="x", d="y", e="z")), votes_of("AAABB"))
    assert (result.leader, result.passed) == ("B", True)


def test_unknown_members_are_related_only_to_their_own_model():
    panel = Panel(dict.fromkeys(["one/house", "two/house", "one/other"], frozenset()))
    assert panel.family_shares() == {"one/house": 0.5, "two/house": 0.5, "one/other": 1}


@pytest.mark.parametrize(
    ("answers", "label"),
    [
        ("AAA", "high"),
        ("AAAA.", "high"),
        ("AAAAB", "medium"),
        ("AAB", "medium"),
        ("AA", "medium"),
        ("AB", "low"),
    ],
)
@pytest.mark.parametrize("rule", ["calibrated", "majority"])
def test_the_label_with_no_record(rule, answers, label):
    assert vote(rule, answers).confidence == label


def test_a_distil_is_no_third_family():
    result = tally(RULES["calibrated"](kin(a="xy", b="x", c="y")), votes_of("AAA"))
    assert result.confidence == "medium"
    assert "Only 2 families back it, and related models share their errors." in result.reasons


@pytest.mark.parametrize(
    ("rule", "answers", "liars"),
    [("majority", "AAAAA", 2), ("quorum", "AAAAA", 1), ("calibrated", "AAA", 1), ("calibrated", "AAB", 0)],
)
def test_how_many_liars_a_result_survives(rule, answers, liars):
    assert vote(rule, answers).survives_liars == liars


def test_confidence_counts_a_missing_member_in_full():
    result = tally(rule_for("confidence", 3), {"a": Vote("A", 0.9), "b": Vote("A", 0.9)})
    assert result.clusters[0].share == pytest.approx(1.8 / 2.8)
    assert not result.passed


def test_confidence_is_discounted_by_the_record():
    votes = {"a": Vote("A", 0.6), "b": Vote("B", 1.0)}
    assert tally(rule_for("confidence", 2), votes).leader == "B"
    assert tally(rule_for("confidence", 2, rated("RW", times=20)), votes).leader == "A"


@pytest.mark.parametrize(
    ("answers", "median"),
    [(["9", "10.5", "23/2", "1e9", "-3"], "10.5"), (["9", "10", "11", "no idea", "1/0"], "10")],
)
def test_numbers_use_the_median_itself(answers, median):
    result = vote("median", answers)
    assert (result.leader, result.passed) == (median, True)
    assert not rule_for("median", 5).wants_scores(votes_of(answers))


def test_the_best_scored_proposal_wins_despite_two_liars():
    honest = {"a": (0.6, 0.6), "b": (0.9, 0.8), "c": (0.3, 0.4), "d": (0.1, 0.2), "e": (0.1, 0.2)}
    lying = {"a": (0, 0), "b": (0, 0), "c": (0, 0), "d": (1, 1), "e": (1, 1)}
    scores = {scorer: honest if scorer in "abc" else lying for scorer in "abcde"}
    result = vote("median", "ABCXX", scores=scores)
    assert (result.leader, result.passed) == ("B", True)


def test_marks_for_ones_own_proposal_are_ignored():
    assert vote("median", "ABC", scores={"a": {"a": (0.2,)}}) == vote("median", "ABC")


@pytest.mark.parametrize("rule", ["median", "trust"])
def test_scorers_who_favour_the_first_entry_of_a_rotated_list_produce_no_winner(rule):
    scores = {
        scorer: dict(zip(shown, [(1, 0.9), (0.7, 0.6), (0.2, 0.3)], strict=True))
        for scorer, shown in {"a": "bcd", "b": "cda", "c": "dab", "d": "abc"}.items()
    }
    result = vote(rule, "ABCD", scores=scores)
    assert (result.tied, result.passed) == (True, False)


def test_the_geometric_median_is_not_the_median_of_each_axis():
    corners = [((0, 0), 1), ((1, 0), 1), ((0, 1), 1)]
    assert geometric_median(corners) == pytest.approx((0.2113, 0.2113), abs=1e-4)


def test_the_core_is_chosen_for_diversity_and_decides_when_it_agrees():
    rule = RULES["trust"](kin(a="x", b="x", c="x", d="y", e="z"))
    assert rule.core == ("a", "d", "e")
    assert rule.settled(votes_of("A..AA"))
    assert tally(rule, votes_of("A..AA")).passed
    assert not rule.settled(votes_of("A..AB"))
    assert rule.wants_scores(votes_of("AAAAB"))


def test_thrifty_asks_the_most_trusted_first_and_stops_early():
    rule = rule_for("calibrated", 5, rated("WXYRR", "RRRRR", times=50))
    assert set(rule.whom_to_ask[:2]) == {"d", "e"}
    assert rule.settled(votes_of("...AA"))
    assert not rule.settled(votes_of("...AB"))


def test_a_vote_with_no_record_does_not_import_numpy():
    script = (
        "import sys; from tests.voting.rules.panels import vote;"
        "vote('calibrated', 'AAB'); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_rule_that_can_be_named_exists():
    assert tuple(RULES) == RULE_NAMES


def test_the_median_reads_thousands_separators():
    answers = ["900", "950", "980", "1,200", "1,300"]
    assert tally(rule_for("median", 5), dict(zip("abcde", map(Vote, answers), strict=True))).leader == "980"
