"""`madcap code-review`, on real repositories."""

import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partialmethod

import pytest
from textual.app import App

from madcap_tui import UsageError, code_review
from madcap_tui.cli.code_review import code_review as command
from madcap_tui.core.panels import Dismissal
from madcap_tui.service.api import ReviewOptions
from madcap_tui.store.dismissals import Dismissals
from madcap_tui.tools.toolbox import Toolbox
from tests.debaters import ANSWERER, CRITIC, JUDGE, Held, challenged, found, looks, refusal, verdict
from tests.manual import ROOT, tokens
from tests.report.test_exports import keys_of
from tests.reviewing import AFTER, CALL, FIRST, LINE, SECOND, finding, shop, will_find
from tests.ui.using import User

PAGE = ROOT / "docs" / "code-review.md"
CHECKS = '[checks]\ntests = ["true"]'

pytestmark = pytest.mark.usefixtures("repo")


def test_the_output_is_as_the_manual_shows(models, madcap):
    will_find(models)
    result = madcap("code-review")
    (shown,) = [token.content for token in tokens(PAGE) if token.info == "text"]
    assert result.status == 3
    assert result.out.startswith(shown)
    assert result.err.startswith(f"Reviewer {CRITIC}\nReviewer {ANSWERER}\nJudge    {JUDGE}\nRepo ")
    assert madcap("history", "show", "last").out.endswith(result.out)


@pytest.mark.parametrize(
    ("severity", "outcome", "status", "headline"),
    [
        ("major", "confirmed", 3, "Do not merge: 1 major finding stands."),
        ("major", "unsure", 3, "Do not merge: 1 major finding stands."),
        ("major", "refuted", 0, "Passed. No finding stands."),
        ("minor", "confirmed", 0, "Passed. 1 minor finding stands."),
    ],
)
def test_only_a_major_finding_that_stands_blocks(models, madcap, severity, outcome, status, headline):
    will_find(models, finding(severity=severity), outcome=outcome)
    result = madcap("code-review")
    assert (result.status, result.out.splitlines()[0]) == (status, headline)
    assert ("1 finding was refuted." in result.out) == (outcome == "refuted")
    again = madcap("resume", "last", "--json")
    assert (again.status, again.json["blocks"]) == (status, status == 3)
    assert (len(again.json["findings"]), len(again.json["refuted"])) == (
        outcome != "refuted",
        outcome == "refuted",
    )


def test_a_part_that_was_not_reviewed_blocks_and_is_named_in_every_format(repo, madcap):
    repo.write({"huge.txt": "word\n" * 1_100_000})
    repo.write({"uv.lock": "version = 1\n"})
    result = madcap("code-review")
    assert result.status == 3
    assert result.out.startswith("Incomplete: 1 file was not fully reviewed.")
    assert "Not reviewed:\n  - huge.txt: " in result.out
    assert "Left out: uv.lock" in result.out
    assert "### Not reviewed\n\n- huge.txt" in madcap("history", "export", "last").out
    assert [each["file"] for each in madcap("resume", "last", "--json").json["not_reviewed"]] == ["huge.txt"]
    (gap,) = madcap("history", "export", "last", "--format", "sarif").json["runs"][0]["results"]
    assert gap["ruleId"] == "not-reviewed"
    assert madcap("code-review", "--exclude", "huge.txt").status == 0


def test_json_has_the_same_keys_however_a_review_ends_and_the_manual_names_each(models, madcap):
    will_find(models)
    done = madcap("code-review", "--json").json
    (one,) = done["findings"]
    assert (one["status"], one["quote"].strip(), one["challenger"]) == ("confirmed", LINE, ANSWERER)
    assert [(each["text"], each["source"], each["verified"]) for each in one["quotes"]] == [
        (CALL, "api.py:2", True)
    ]
    assert keys_of(done) <= set(
        re.findall(r"`(\w+)", (ROOT / "docs" / "json.md").read_text(encoding="utf-8"))
    )
    models.will(Verdict=refusal())
    for failed in (madcap("code-review", "--json"), madcap("code-review", "--json", "--base", "nowhere")):
        assert (list(failed.json), failed.json["findings"], failed.json["blocks"]) == (list(done), None, True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--base", "nowhere"], "names no commit"),
        (["--staged"], "Nothing is staged"),
        (["api.py"], "nothing changed"),
        (["--repo", ".."], "not in the working tree"),
        (["--repo", "..", "--repo", "."], "one repository. Run the command once for each"),
        (["--staged", "--base", "main"], "does not go with"),
        (["--json", "--format", "sarif"], "Leave one out"),
        (["--pipeline", "research"], "no challenge step"),
        (["-f", "-"], "never reads stdin"),
        (["--checks"], "[checks]"),
        (["--checks", "--no-tools"], "--no-tools"),
    ],
)
def test_bad_usage_exits_2_with_no_call(models, madcap, monkeypatch, tmp_path, options, message):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    result = madcap("code-review", *options)
    assert (result.status, models.calls) == (2, [])
    assert message in result.err


def test_a_failed_review_never_passes_and_resumes_to_the_same_status(repo, models, madcap):
    will_find(models)
    models.will(Verdict=refusal())
    failed = madcap("code-review")
    assert (failed.status, failed.out.splitlines()[0]) == (1, "No verdict: the review is unfinished.")
    assert "pay.py:2" in failed.out
    assert "pay.py:2" in madcap("history", "show", "last").out
    repo.git("checkout", "pay.py")
    models.calls.clear()
    assert (madcap("resume", "last").status, models.kinds) == (3, ["Verdict"])


@pytest.mark.parametrize(("waits", "status"), [(True, 3), (False, 130)])
def test_on_a_terminal_the_app_opens_and_its_status_is_that_of_the_review(
    models, madcap, monkeypatch, waits, status
):
    async def watch(pilot):
        await User(pilot).until(lambda: pilot.app.runner.state.ended if waits else held.reached.is_set())
        pilot.app.exit()

    held = Held()
    will_find(models)
    models.will(Verdict=[] if waits else held)
    monkeypatch.setattr("madcap_tui.cli.code_review.on_a_terminal", lambda: True)
    monkeypatch.setattr(App, "run", partialmethod(App.run, headless=True, auto_pilot=watch))
    result = madcap("code-review")
    assert (result.status, "pay.py:2" in result.out) == (status, waits)


def test_a_budget_that_is_too_small_never_passes(models, madcap):
    prices = (f'"{seat}" = {{ input = 100, output = 100 }}' for seat in (ANSWERER, CRITIC, JUDGE))
    models.configure(more="\n".join(["[prices]", *prices]))
    result = madcap("code-review", "--budget", "0.01", "--format", "sarif")
    assert (result.status, models.calls) == (2, [])
    assert "results" not in result.json["runs"][0]


def test_stdin_is_not_read(models, madcap):
    assert madcap("code-review", stdin="refs/heads/on-stdin").status == 0
    assert not any("on-stdin" in call.text for call in models.calls)


def test_ask_keeps_its_status_when_a_major_finding_stands(repo, models, madcap):
    will_find(models)
    result = madcap("ask", "Fit?", "--pipeline", "code-review", "-f", "pay.py", "--repo", repo.root)
    assert (result.status, "major, confirmed" in result.out) == (0, True)


@pytest.mark.parametrize("allowed", [False, True])
def test_checks_run_only_if_allowed_even_after_a_resume_or_in_a_follow_up(
    models, madcap, monkeypatch, allowed
):
    ran = []

    async def check(_toolbox, name):
        ran.append(name)
        raise OSError

    monkeypatch.setattr(Toolbox, "_check", check)
    models.configure(more=CHECKS)
    models.will(Findings=[refusal(), refusal()])
    assert madcap("code-review", *["--checks"] * allowed).status == 1
    models.will(FIRST, Findings=looks(("check", "tests")))
    assert madcap("resume", "last").status == 0
    models.will(Critique=looks(("check", "tests")))
    assert madcap("ask", "And the tests?", "--continue").status == 0
    assert ran == ["tests", "tests"] * allowed


@pytest.mark.parametrize("options", [[], ["--no-tools"]])
def test_consent_names_the_repository_and_naming_the_seats_gives_it(
    repo, models, madcap, monkeypatch, options
):
    models.listed = [FIRST, SECOND, "llama-3.3"]
    models.configure("self_hosted = false", cast="")
    monkeypatch.setenv("MADCAP_DISCOVER", "work")
    refused = madcap("code-review", *options)
    assert (refused.status, models.calls) == (2, [])
    assert f"Remote seats get the change to {repo.root}" in refused.err
    assert madcap("code-review", "--answerer", ANSWERER, "--critic", CRITIC, "--judge", JUDGE).status == 0


def test_a_dismissal_lasts_until_its_line_changes(repo, models, madcap, tmp_path):
    def review(*options):
        will_find(models, finding(quote=LINE.removesuffix(")")))
        return madcap("code-review", *options)

    review()
    assert "Passed." in madcap("history", "dismiss", "last", "pay.py:2").err
    assert madcap("resume", "last").status == 0
    assert repo.git("status", "--porcelain", "--ignored") == "M pay.py"
    assert review("--repo", shop(tmp_path / "other").root).status == 3

    repo.write({"pay.py": f"import os\n{AFTER}"})
    moved = review()
    assert (moved.status, "dismissed (pay.py:3, A refund has no cap)." in moved.out) == (0, True)
    assert "Choose from pay.py:3." in madcap("history", "dismiss", "last", "pay.py:2").err
    assert "Do not merge" in madcap("history", "dismiss", "last", "pay.py:3", "--undo").err
    assert review().status == 3

    madcap("history", "dismiss", "last", "pay.py:3")
    repo.write({"pay.py": AFTER.replace("(amount)", "(amount * 2)")})
    assert review().status == 3


@pytest.mark.parametrize(("dismissed", "later", "standing"), [("minor", "major", 1), ("major", "minor", 0)])
def test_a_dismissal_hides_nothing_more_serious(models, madcap, dismissed, later, standing):
    will_find(models, finding(severity=dismissed))
    madcap("code-review")
    madcap("history", "dismiss", "last", "pay.py:2")
    models.will(FIRST, Findings=found(finding(severity=later)))
    models.will(Challenge=challenged("confirmed", LINE, same_as=1))
    assert [each["status"] for each in madcap("code-review", "--json").json["findings"]] == [
        "confirmed"
    ] * standing


def test_no_dismissal_is_lost_to_another_made_at_once_or_to_a_damaged_one(home):
    reports = {Dismissal(fingerprint="a", severity="major", text=f"결함 {number}") for number in range(50)}
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda each: Dismissals(home, "/shop").add(each), reports))
    (next((home / "dismissed").iterdir()) / "damaged.json").write_bytes(b"\xff{")
    assert set(Dismissals(home, "/shop").read()) == reports


def test_the_python_api_returns_what_json_prints(repo, models, madcap, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    will_find(models)
    (tmp_path / "spec.md").write_text("Never pay back too much.", encoding="utf-8")
    result = code_review("pay.py", folder=repo.root, about="Partial refunds", files="spec.md")
    assert (result.blocks, result.findings[0].status) == (True, "confirmed")
    assert json.loads(result.model_dump_json()) == madcap("history", "show", result.id, "--json").json
    assert all(each in models.asked("Findings")[0].text for each in ("Partial refunds", "Never pay back"))
    with pytest.raises(UsageError, match="Nothing is staged"):
        code_review(folder=repo.root, staged=True)
    options = {each.name for each in command.params} - {"paths", "as_json", "form", "min_confidence"}
    assert set(ReviewOptions.__annotations__) == options


def test_the_shell_completes_the_command_and_its_options(madcap, monkeypatch):
    for words, expected in (("madcap code-r", "code-review"), ("madcap code-review --sta", "--staged")):
        monkeypatch.setenv("_MADCAP_COMPLETE", "bash_complete")
        monkeypatch.setenv("COMP_WORDS", words)
        monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
        assert madcap().out.strip() == f"plain,{expected}"


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for the installed command is a shell script.")
def test_the_hook_of_the_manual_stops_only_a_bad_push(repo, models, home, tmp_path, monkeypatch):
    (hook,) = [token.content for token in tokens(PAGE) if token.content.startswith("#!/bin/sh")]
    settings = [f"PYTHONPATH={ROOT}", f"MADCAP_HOME={home}", "MADCAP_DISCOVER="]
    installed = f'#!/bin/sh\nexec env {shlex.join([*settings, sys.executable])} -m madcap_tui "$@"\n'
    repo.git("init", "-q", "--bare", tmp_path / "remote.git")
    repo.git("remote", "add", "origin", tmp_path / "remote.git")
    repo.git("push", "origin", "main")
    for path, script in ((repo.root / ".git/hooks/pre-push", hook), (tmp_path / "bin/madcap", installed)):
        path.parent.mkdir(exist_ok=True)
        path.write_text(script, encoding="utf-8")
        path.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    repo.git("switch", "-c", "refunds")
    repo.git("commit", "-am", "Allow any refund")
    repo.git("switch", "main")

    will_find(models)
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        repo.git("push", "origin", "refunds")
    assert "pay.py:2  major, confirmed" in stopped.value.stdout, stopped.value.stderr
    assert not repo.git("ls-remote", "origin", "refunds")
    assert "Passed." in repo.git("push", "origin", "refunds:main")
    models.calls.clear()
    repo.git("push", "origin", "refunds")
    repo.git("push", "origin", "--delete", "refunds")
    assert models.calls == []


def test_the_uses_of_a_name_include_a_tracked_file_that_a_rule_ignores(repo, models, madcap):
    repo.git("checkout", "pay.py")
    repo.commit({".gitignore": "api.py\n"})
    repo.write({"pay.py": AFTER})
    madcap("code-review")
    assert CALL in models.asked("Findings")[0].text


def test_the_judges_answer_is_shown_once_a_major_finding_was_dismissed(models, madcap):
    will_find(models)
    madcap("code-review")
    madcap("history", "dismiss", "last", "pay.py:2")
    models.will(FIRST, Findings=found(finding()))
    models.will(Verdict=verdict(answer="It is fit to merge."))
    assert "It is fit to merge." in madcap("code-review").out
