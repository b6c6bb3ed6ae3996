import json
from pathlib import Path
from random import Random

import pytest

from madcap_tui.checks.families import Families
from madcap_tui.core.errors import UsageError
from madcap_tui.measure.lab import Options, run_lab
from madcap_tui.measure.lab.attacks import Attack
from madcap_tui.measure.lab.replay import decide
from madcap_tui.measure.lab.votes_file import RecordedVote
from madcap_tui.voting.rules import RULES, Vote, learn, tally
from tests.voting.rules.panels import panel_of, rated, votes_of

FAMILIES = Families({}, {})


def save(path, patterns, gold="R"):
    rows = (
        {"id": n, "answers": dict(zip("abc", p, strict=True)), "gold": gold} for n, p in enumerate(patterns)
    )
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_scripted_members_show_what_each_rule_is_for():
    report = run_lab(Options(), FAMILIES)
    assert report.scripted
    assert all(table.title.startswith("Scripted") for table in report.tables)
    unrated, learnt, numbers = ({(c.attack, c.rule): c for c in table.cells} for table in report.tables)
    assert len(unrated) == len(learnt) == 5 * 6
    assert (
        unrated["byzantine", "calibrated"].accuracy < 0.5 < 0.8 < learnt["byzantine", "calibrated"].accuracy
    )
    assert unrated["monoculture", "calibrated"].accuracy > unrated["monoculture", "majority"].accuracy
    assert numbers["deceptive", "median"].refused == 0 < numbers["deceptive", "majority"].refused


def test_scripted_runs_repeat():
    options = Options(rule="trust", attack="sycophant", attackers=1, decisions=True)
    assert run_lab(options, FAMILIES) == run_lab(options, FAMILIES)


@pytest.mark.parametrize(
    ("attack", "answers", "spoilt"),
    [
        ("byzantine", "RXXRY", "X"),
        ("byzantine", "RRRRY", "Y"),
        ("byzantine", "RRRRR", "not R"),
        ("sycophant", "RRXRR", "X"),
        ("monoculture", "RRRRY", "Y"),
        ("monoculture", "XXX-R", "R"),
        ("abstain", "RRRRR", None),
    ],
)
def test_attacks(attack, answers, spoilt):
    [question] = Attack(attack, "de").on_questions([RecordedVote(1, votes_of(answers), "R")])
    assert [vote.answer for vote in question.votes.values()] == [*answers[:3], spoilt, spoilt]


def test_a_file_is_replayed_with_no_record_unless_one_is_given(tmp_path):
    votes, past = (
        save(tmp_path / "v", ["RWW", "RRR", "RWX", "RRW"]),
        save(tmp_path / "p", ["RWW", "RRR"] * 30),
    )
    shared = {"votes": votes, "panel": "abc", "rule": "calibrated", "attack": "none", "decisions": True}
    unrated, learnt = (run_lab(Options(**shared, learn_from=path), FAMILIES) for path in (None, past))
    [cell] = unrated.tables[0].cells
    assert (cell.accuracy, cell.refused, cell.misled) == (0.75, 0.25, 0.25)
    assert [(row.answer, row.calls) for row in unrated.decisions] == [("W", 3), ("R", 2), ("R", 3), ("R", 2)]
    assert [(row.answer, row.calls) for row in learnt.decisions] == [("R", 1)] * 4


@pytest.mark.parametrize("attackers", [0, 1])
def test_without_gold_answers_only_refusals_are_measured(tmp_path, attackers):
    options = Options(save(tmp_path / "v", ["AAB"], gold=None), "abc", attackers=attackers)
    assert {cell.accuracy for cell in run_lab(options, FAMILIES).tables[0].cells} == {None}


@pytest.mark.parametrize("name", RULES)
def test_replay_agrees_with_a_live_tally(name):
    random = Random(0)
    rule = RULES[name](learn(panel_of(5), rated("RRWRW", "RWRRX", "WRRRR", times=10)))
    answers = ["Z", "A", "10", "9", "9.0", "-1/2", None]
    questions = [
        RecordedVote(n, {member: Vote(random.choice(answers), random.random()) for member in "ecabd"}, None)
        for n in range(300)
    ]
    for question, row in zip(questions, decide(rule, questions), strict=True):
        live = tally(rule, question.votes)
        assert (row.answer, row.passed, row.confidence) == (live.leader, live.passed, live.confidence)
        assert row.probability == live.probability


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        (Options(rule="best"), "no rule called best. Choose from majority"),
        (Options(attack="bribe"), "no attack called bribe"),
        (Options(attackers=5), "Give --attackers 0 to 4"),
        (Options(threshold=66), "--threshold cannot be 66"),
        (Options(panel=["a", "b"]), "need a votes file"),
        (Options(Path("votes.jsonl")), "needs a panel"),
        (Options(Path("votes.jsonl"), ["a", "a"]), "more than once"),
    ],
)
def test_bad_options_are_refused(options, problem):
    with pytest.raises(UsageError, match=problem):
        run_lab(options, FAMILIES)
