from random import Random

import pytest

from madcap_tui.voting.rules import RatedVote, Vote, learn
from tests.voting.rules.panels import panel_of, rated, vote, votes_of


def standings(size, ratings):
    return learn(panel_of(size), ratings).standings


def test_a_strong_member_outvotes_two_weak_ones():
    assert vote("calibrated", "ABB", rated("RWW", "RRR", "RRW", "RWR", times=25)).leader == "A"


def test_members_who_err_together_share_their_weight():
    random = Random(0)
    answers = (random.choices("RWXY", [9, 1, 1, 1], k=3) for _ in range(1000))
    learnt = standings(4, rated(*(twin + twin + c + d for twin, c, d in answers)))
    assert learnt["a"].weight == learnt["b"].weight < 0.7 * learnt["c"].weight


def test_the_probability_follows_the_record():
    result = vote("calibrated", "AAA", rated("RRR", "RRR", "RRR", "RRR", "WWW", times=100))
    assert result.probability == pytest.approx(0.8, abs=0.02)
    assert result.confidence == "medium"


def test_a_record_can_earn_high_despite_dissent_but_a_few_ratings_cannot():
    assert vote("calibrated", "AAB", rated("RRW", times=50)).confidence == "high"
    assert vote("calibrated", "AAB", rated("RRW", times=10)).confidence == "medium"


def test_turncoats_lose_a_long_record_in_a_few_ratings():
    ratings = rated("RRRRR", "RRRRW", "RRWRR", "RRRWR", times=500) + rated("WWRRR", "WWRRW", times=5)
    result = vote("calibrated", "BBAAA", ratings)
    assert (result.leader, result.passed) == ("A", True)
    assert result.clusters[1].share < 0.1


def test_a_lucky_streak_does_not_erase_a_poor_record():
    assert standings(2, rated("RR", "WR", times=200) + rated("RR", times=40))["a"].reliability < 0.6


def test_a_failure_never_lowers_reliability():
    before, after = (standings(3, rated("RRR", times=10) + rated("-RR", times=n)) for n in (0, 200))
    assert after["a"].reliability == pytest.approx(before["a"].reliability, abs=0.01)
    assert standings(3, rated("-RR", times=50)) == standings(3, rated(".RR", times=50))
    assert standings(3, rated("-RR", times=50))["a"] == standings(3, [])["a"]


def test_rating_an_answer_wrong_marks_only_its_cluster():
    learnt = standings(3, [RatedVote(votes_of("WWX"), "W", right=False)] * 20)
    assert learnt["a"].reliability < 0.1
    assert learnt["c"].reliability == 0.5
    assert learnt["a"].weight < learnt["c"].weight


def test_the_right_answer_may_be_one_that_nobody_gave():
    result = vote("calibrated", "AAA", rated("WXY", "WWW", times=20))
    assert result.confidence == "low"


def test_other_panels_teach_only_about_the_members_they_share():
    elsewhere = [
        RatedVote({"a": Vote("W"), "stranger": Vote("R")}, "R"),
        RatedVote({"stranger": Vote("R")}, "R"),
    ]
    record = learn(panel_of(3), elsewhere * 30)
    assert record.standings["a"].weight == 0
    assert record.standings["b"].weight == 1
    assert record.ratings == 0
