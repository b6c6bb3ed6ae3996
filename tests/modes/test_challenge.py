"""The code-review pipeline: blind reviews, their challenges, and a Judge that cannot overrule them."""

import asyncio
import os
import re
import threading

import pytest

from madcap_tui.core.changes import CodeChange, FileChange, Hunk
from madcap_tui.core.domain import Attachments
from madcap_tui.core.events import FindingsDismissed
from madcap_tui.core.evidence import Excerpt
from madcap_tui.core.journal import apply_event
from madcap_tui.service.options import RunOptions
from madcap_tui.service.service import Service
from tests.debaters import ANSWERER, CRITIC, JUDGE, challenged, found, looks, refusal, verdict

LINES = (
    " def mean(values):",
    "-    if not values:",
    "-        return 0",
    "+    # Callers never pass an empty list.",
    "+    count = len(values)",
    "+    return sum(values) / count",
)
OWN, GUARD = "return sum(values) / count", "if rows: print(mean(rows))"
BUG = {"file": "stats.py", "line": 4, "quote": OWN, "text": "An empty list divides by zero. Guard it."}
FIRST, SECOND = "gemma-3", "qwen3"


def changed(path="stats.py", lines=LINES, start=1):
    hunk, use = (
        Hunk(old_start=start, new_start=start, lines=lines),
        Excerpt(path="app.py", line=9, text=GUARD),
    )
    return FileChange(path=path, status="modified", hunks=(hunk,), uses=(use,))


def many_files(count):
    return [
        changed(f"file{at}.py", tuple(f"+value_{at}_{line} = compute({line})" for line in range(200)))
        for at in range(count)
    ]


@pytest.fixture
def review(models, tmp_path):
    """Review a change, or resume the review with the id `resume`. Gives the state as it was stored."""
    (root := tmp_path / "repo").mkdir()

    async def play(files, resume, given, marks):
        service = Service(os.environ)
        options = RunOptions(mode="pipeline", pipeline="code-review", repos=(str(root),))
        change = CodeChange(root=str(root), title="Uncommitted changes", files=files or [changed()])
        try:
            new = service.new_run("Fit to merge?", options, Attachments(), change=change, **marks)
            await service.finish(run := service.open(resume) if resume else new, given)
            return service.open(run.state.id).state
        finally:
            await service.aclose()

    def run(*files, resume=None, dismissed=(), **given):
        return asyncio.run(play(files, resume, given, {"dismissed_findings": dismissed}))

    run.root = root
    return run


def reasons(state):
    return " ".join(state.decision.label.reasons)


def test_a_clean_review_by_three_families_is_high_with_no_rephrasing_and_no_challenge(models, review):
    state = review()
    assert (models.kinds, state.decision.label.confidence) == (["Findings", "Findings", "Verdict"], "high")
    assert {turn.seat for turn in state.turns.values()} == {ANSWERER, CRITIC, JUDGE}


def test_a_confirmed_finding_blocks_the_merge_whatever_the_judge_says(models, review):
    models.will(FIRST, Findings=found({**BUG, "line": 40}))
    models.will(Challenge=challenged("confirmed", OWN), Verdict=verdict(answer="Safe to merge."))
    state = review()
    (finding,) = state.standing_findings
    assert (finding.line, finding.quote, finding.title) == (4, f"    {OWN}", "An empty list divides by zero.")
    assert (finding.status, finding.found_by, finding.challenger) == ("confirmed", (CRITIC,), ANSWERER)
    assert finding.quotes[0].place == "stats.py:4"
    assert state.decision.answer == "Do not merge: 1 major finding stands."
    assert state.decision.label.confidence == "high"
    assert not any("divides" in call.text for call in models.asked("Findings"))


@pytest.mark.parametrize(
    ("outcome", "quotes", "status"),
    [
        ("refuted", [GUARD], "refuted"),
        ("refuted", [f"9| {GUARD}", OWN], "refuted"),
        ("refuted", ["3|+    count = len(values)"], "refuted"),
        ("refuted", [OWN], "unconfirmed"),
        ("refuted", [f"4|+    {OWN}"], "unconfirmed"),
        ("refuted", ["sum(values)"], "unconfirmed"),
        ("refuted", ["|-    if not values:"], "unconfirmed"),
        ("refuted", ["# Callers never pass an empty list."], "unconfirmed"),
        ("refuted", ["stats.py (modified, +0 -0)"], "unconfirmed"),
        ("refuted", ["assert values, 'empty'"], "unconfirmed"),
        ("refuted", [], "unconfirmed"),
        ("confirmed", ["|-    if not values:"], "confirmed"),
        ("confirmed", ["return total / size"], "unconfirmed"),
        ("confirmed", [], "unconfirmed"),
        ("confirmed", ["stats.py (modified, +0 -0)"], "unconfirmed"),
        ("confirmed", ["\ud83d"], "unconfirmed"),
        ("unsure", [GUARD], "unconfirmed"),
    ],
)
def test_an_outcome_counts_only_with_its_evidence(models, review, outcome, quotes, status):
    models.will(FIRST, Findings=found(BUG))
    models.will(Challenge=challenged(outcome, *quotes))
    state = review()
    assert [each.status for each in state.findings] == [status]
    assert state.decision.answer.startswith("Do not merge") == (status != "refuted")
    assert (state.decision.label.confidence == "high") == (status != "unconfirmed")


@pytest.mark.parametrize(("judge", "status"), [(JUDGE, "unconfirmed"), ("work/llama-3b", "refuted")])
def test_an_able_judge_reopens_a_finding_that_was_refuted_beside_the_point(models, review, judge, status):
    models.will(FIRST, Findings=found(BUG))
    models.will(Challenge=challenged("refuted", "def mean(values):"), Verdict={**verdict(), "reopened": [1]})
    state = review(judge=judge)
    assert [each.status for each in state.findings] == [status]
    assert state.decision.answer.startswith("Do not merge") == (status == "unconfirmed")
    assert ("reopened" in models.asked("Verdict")[0].schema) == (status == "unconfirmed")


@pytest.mark.parametrize(("challenger", "least"), [("work/qwen3", None), ("work/qwen3-4b", 1)])
def test_only_a_small_model_must_give_rulings_in_a_reply_that_may_ask_for_looks(
    models, review, challenger, least
):
    models.will(FIRST, Findings=found(BUG))
    review(answerer=challenger)
    assert models.asked("Challenge")[0].schema["rulings"].get("minItems") == least


def test_two_rulings_that_differ_or_none_settle_nothing(models, review):
    models.will(FIRST, Findings=found(BUG, {**BUG, "text": "It overflows."}))
    rulings = [{"finding": 1, "outcome": each, "quotes": [GUARD]} for each in ("refuted", "confirmed")]
    models.will(Challenge={"rulings": rulings})
    assert [each.status for each in review().findings] == ["unconfirmed", "unconfirmed"]


def test_a_relative_of_the_finder_settles_nothing(models, review):
    models.routed[SECOND] = "gemma-2"
    models.will(FIRST, Findings=found(BUG))
    models.will(Challenge=challenged("refuted", GUARD))
    (finding,) = review().standing_findings
    assert "of the finder's family" in finding.reason


def test_a_challenge_starts_while_the_other_review_goes_on(models, review):
    begun = threading.Event()
    models.will(FIRST, Findings=found(BUG))
    models.will(SECOND, Findings=lambda _call: found() if begun.wait(30) else refusal())
    models.will(Challenge=lambda call: begun.set() or challenged("confirmed", OWN)(call))
    assert review().decision.label.confidence == "high"


def test_identical_findings_are_one_and_are_challenged_once(models, review):
    models.will(Findings=[found({**BUG, "severity": "minor"}), found(BUG, BUG)])
    (finding,) = review().findings
    assert (set(finding.found_by), finding.severity) == ({ANSWERER, CRITIC}, "major")
    assert len(models.asked("Challenge")) == 1


def test_the_judge_merges_only_what_can_be_a_repeat_and_loses_no_word(models, review):
    near = {**BUG, "line": 3, "quote": "count = len(values)", "text": "It may be 0.", "severity": "minor"}
    far = {"file": "app.py", "line": 9, "quote": GUARD, "text": "It prints."}
    models.will(FIRST, Findings=found(BUG, {**BUG, "text": "It overflows."}))
    models.will(SECOND, Findings=found(near, far))
    models.will(
        Verdict={**verdict(), "repeats": [[4, 3, 2, 1, 99]] + [[a, b] for a in range(5) for b in range(5)]}
    )
    findings = review().standing_findings
    assert [(each.text, each.severity, [repeat.text for repeat in each.repeats]) for each in findings] == [
        ("It prints.", "major", []),
        (BUG["text"], "major", ["It may be 0."]),
        ("It overflows.", "major", []),
    ]


def test_the_judge_gets_the_findings_numbered_without_gaps_and_is_understood(models, review):
    models.will(SECOND, Findings=found(BUG, {**BUG, "text": "It overflows."}))
    models.will(Challenge=challenged("refuted", GUARD), Verdict={**verdict(), "reopened": [2]})
    assert [each.text for each in review().standing_findings] == ["It overflows."]
    assert re.findall(r"Finding (\d+)", models.asked("Verdict")[0].text) == ["1", "2"]


def test_a_finding_may_point_at_a_line_that_a_look_showed(models, review):
    (review.root / "far.py").write_text("import stats\n\nprint(stats.mean([]))\n")
    outside = {"file": "far.py", "line": 1, "quote": "print(stats.mean([]))", "text": "It crashes."}
    models.will(FIRST, Findings=[looks(("read", "far.py")), found(outside)])
    models.will(SECOND, Findings=[looks(("python", "print(6 * 7_000)")), found(BUG)])
    finding = next(each for each in review().findings if each.file == "far.py")
    assert (finding.line, finding.located) == (3, True)
    # A challenger gets the looks of the review that it attacks, and of no other.
    seen = {
        call.body["model"]: ("import stats" in call.text, "42000" in call.text)
        for call in models.asked("Challenge")
    }
    assert seen == {SECOND: (True, False), FIRST: (False, True)}


def test_a_reviewer_is_reminded_of_a_finding_that_it_sent_along_with_looks(models, review):
    first, second = looks(("python", "print(1)")), looks(("python", "print(2)"))
    models.will(FIRST, Findings=[{**first, **found(BUG)}, second, found()])
    review()
    calls = [call for call in models.asked("Findings") if call.body["model"] == FIRST]
    assert [BUG["text"] in call.text for call in calls] == [False, True, True]


def test_a_failed_reviewer_or_challenger_is_no_assent(models, review):
    models.will(FIRST, Findings=found(BUG))
    models.will(SECOND, Findings=refusal(), Challenge=refusal())
    state = review()
    assert [(each.status, each.reason) for each in state.findings] == [
        ("unconfirmed", "The challenge failed.")
    ]
    assert re.findall(r"Step `(.*?)`", reasons(state)) == ["quality", "security-challenge"]


def test_with_no_review_there_is_no_verdict(models, review):
    models.will(Findings=[refusal()] * 2)
    state = review()
    assert (state.status, state.decision, models.asked("Verdict")) == ("failed", None, [])
    assert review(resume=state.id).decision.label.confidence == "high"


def test_a_resume_repeats_only_the_calls_that_did_not_finish(models, review):
    models.will(FIRST, Findings=found(BUG))
    models.will(Challenge=[refusal(), challenged("confirmed", OWN)], Verdict=refusal())
    state = review()
    assert (state.decision, len(state.findings)) == (None, 1)
    state = review(resume=state.id)
    assert models.kinds.count("Findings") == 2
    assert ([each.status for each in state.findings], state.decision.label.confidence) == (
        ["confirmed"],
        "high",
    )


class TestDismissals:
    @pytest.fixture
    def dismissed(self, models, review):
        models.will(FIRST, Findings=found(BUG))
        state = review()
        apply_event(state, FindingsDismissed(reports=state.findings[0].dismissals))
        assert not state.standing_findings
        models.calls.clear()
        return state.findings[0].dismissals

    def test_one_outlasts_other_words_and_a_moved_line(self, models, review, dismissed):
        models.will(SECOND, Findings=found({**BUG, "quote": "sum(values) / count", "text": "It crashes."}))
        models.will(Challenge=challenged("confirmed", OWN, same_as=1))
        state = review(changed(start=50), dismissed=dismissed)
        assert [(each.line, each.dismissed) for each in state.findings] == [(53, True)]
        assert (state.decision.answer, state.decision.label.confidence) == (verdict()["answer"], "high")

    def test_the_same_words_need_no_challenge(self, models, review, dismissed):
        models.will(SECOND, Findings=found(BUG))
        assert (review(dismissed=dismissed).standing_findings, models.asked("Challenge")) == ([], [])

    @pytest.mark.parametrize("lines", [(*LINES[:-1], f"{LINES[-1]} * 2"), (*LINES, LINES[-1])])
    def test_one_covers_neither_a_changed_line_nor_a_copy(self, models, review, dismissed, lines):
        models.will(FIRST, Findings=found({**BUG, "line": 5}))
        assert len(review(changed(lines=lines), dismissed=dismissed).standing_findings) == 1


class TestParts:
    def test_a_change_larger_than_the_context_is_all_reviewed_at_once(self, models, review):
        models.configure("context_tokens = 8000\nconcurrency = 16")
        everyone = threading.Barrier(6, timeout=30)
        models.will(Findings=[lambda _call: (everyone.wait(), found())[1]] * 6)
        state = review(*many_files(3))
        for model in (FIRST, SECOND):
            seen = "".join(call.text for call in models.asked("Findings") if call.body["model"] == model)
            assert len(set(re.findall(r"value_\d_\d+", seen))) == 600
        assert (state.unreviewed, state.decision.label.confidence) == ((), "high")

    def test_a_part_that_no_reviewer_read_is_named(self, models, review):
        models.configure("context_tokens = 8000")
        models.will(Findings=[lambda call: refusal() if "value_1_" in call.text else found()] * 4)
        state = review(*many_files(2))
        assert [(each.file, each.reason) for each in state.unreviewed] == [
            ("file1.py", "every reviewer failed")
        ]
        assert state.decision.answer == "Incomplete: 1 file was not fully reviewed. No finding stands."
        assert "Not fully reviewed: file1.py" in reasons(state)

    def test_the_budget_leaves_parts_out_and_keeps_enough_for_the_challenges(self, models, review):
        prices = "".join(f'"{seat}" = {{ input = 5, output = 25 }}\n' for seat in (ANSWERER, CRITIC, JUDGE))
        models.configure("context_tokens = 8000", f"[prices]\n{prices}")
        models.will(FIRST, Findings=found(BUG))
        models.will(Challenge=challenged("confirmed", OWN))
        stopped = review(changed(), *many_files(9), budget=0.15)
        assert (stopped.ended.over_budget, models.calls) == (True, [])
        state = review(resume=stopped.id, budget=1.0)
        seen = {f"file{at}.py" for call in models.calls for at in re.findall(r"value_(\d)_", call.text)}
        left = {each.file for each in state.unreviewed if each.reason == "beyond the budget"}
        assert left == {f"file{at}.py" for at in range(9)} - seen
        assert 0 < len(left) < 9
        assert (state.findings[0].challenger, state.decision.label.confidence) == (ANSWERER, "medium")

    def test_the_default_budget_covers_two_full_parts_at_the_prices_of_large_models(self, models, review):
        prices = "".join(f'"{seat}" = {{ input = 5, output = 25 }}\n' for seat in (ANSWERER, CRITIC, JUDGE))
        models.configure(more=f"[prices]\n{prices}")
        lines = ("+    total = sum(order.amount for order in customer.orders if order.is_paid)",) * 1680
        state = review(changed("one.py", lines), changed("two.py", lines))
        assert (state.unreviewed, len(models.asked("Findings"))) == ((), 4)


def test_a_pipeline_of_your_own_can_challenge_and_build_on_the_outcome(models, madcap, tmp_path):
    steps = [
        'name = "find"\nrole = "critic"\nfindings = true',
        'name = "doubt"\nseat = "work/mistral"\ninputs = ["find"]\nchallenge = true',
        'name = "mend"\nrole = "answerer"\ninputs = ["doubt"]',
        'name = "rule"\nrole = "judge"\ninputs = ["mend"]',
    ]
    (mine := tmp_path / "mine.toml").write_text(
        "".join(f'[[steps]]\nfocus = "x"\n{each}\n' for each in steps)
    )
    models.will(Findings=found({**BUG, "file": "stdin"}), Challenge=challenged("confirmed", OWN))
    run = madcap("ask", "Safe?", "--pipeline", mine, "--json", stdin=f"def mean(values):\n    {OWN}\n")
    assert [(each["status"], each["challenger"]) for each in run.json["findings"]] == [
        ("confirmed", "work/mistral")
    ]
    assert "It is confirmed" in models.asked("Answer")[0].text
    assert run.status == 0

    mine.write_text(mine.read_text().replace("challenge = true", ""))
    assert "exactly one step with `challenge = true`" in madcap("ask", "Safe?", "--pipeline", mine).err
