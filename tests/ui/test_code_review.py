"""The review screen, on a real repository."""

import os
import sys
from contextlib import asynccontextmanager

import pytest

from madcap_tui.service.options import RunOptions
from madcap_tui.ui import keys
from tests.debaters import Held, refusal
from tests.ui import refunds
from tests.ui.refunds import SAME_KEY, YEN
from tests.ui.using import LARGE, SMALL


@pytest.fixture
def root(tmp_path, models):
    models.otherwise = lambda call: refunds.reply(call.kind, call.text)
    return refunds.repository(tmp_path)


@pytest.fixture
def reviewing(app, root, monkeypatch):
    @asynccontextmanager
    async def opened(size=LARGE, *, to_the_end=True):
        monkeypatch.chdir(root)
        async with app(size) as user:
            await user.press("ctrl+p")
            await user.type("uncom")
            if to_the_end:
                await user.settled(lambda: user.state.ended)
            yield user

    return opened


def only(models, *findings):
    models.will(Findings=[{"findings": list(findings)}, {"findings": []}])


def unsure(call):
    count = call.schema["rulings"].get("maxItems", 1)
    return {"rulings": [{"finding": at + 1, "outcome": "unsure"} for at in range(count)]}


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_each_finding_comes_with_its_line_and_the_evidence_most_serious_first(reviewing, size):
    async with reviewing(size) as user:
        await user.sees("Do not merge", "▶ 13 + gateway.refund(", "Every refund of an order")
        assert (
            user.screen.index("A second partial")
            < user.screen.index("The mail")
            < user.screen.index("Two ref")
        )
        await user.press("pagedown")
        await user.sees("Confirmed by", "✓ shop/gateway.py:8")
        await user.press("s")
        await user.sees("▶ 8 if sent :=", "▶ 9 return")
        await user.press("escape", "n")
        await user.sees("▶ 16 + mail.send", "minor · unconfirmed")
        await user.press("n", "pagedown")
        await user.sees("Refuted by", "FOR UPDATE")
        await user.press("p", "p", "tab")
        await user.sees("- order.refunded = order.total", "14 + order.refunded += cents")
        await user.pilot.resize_terminal(110, 32)
        await user.sees("▶ 13 + gateway.refund(", "Why it fails", "shop/refunds.py:16")


async def test_findings_show_as_they_come_and_a_stopped_review_resumes(reviewing, models):
    models.configure(more='[keys]\nview = "f10"')
    only(models, SAME_KEY)
    models.will(Challenge=[refunds.looks(("read", "shop/gateway.py")), Held("{")])
    async with reviewing(to_the_end=False) as user:
        await user.sees(
            "Reviewing", "to be challenged", "tries to refute", "» read shop/gateway.py → 12 lines"
        )
        await user.press("n", "e")
        await user.is_told("once the review has ended")
        await user.press("f10")
        await user.sees("Transcript", "f10 findings")
        await user.press("f10", "escape")
        await user.sees("No verdict", "did not finish", "major · unconfirmed", "^r resume")
        await user.press("ctrl+r")
        await user.sees("Do not merge", "major · confirmed")
    assert len(models.asked("Findings")) == 2


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_a_failed_review_never_looks_clean(reviewing, models, size):
    models.otherwise = refusal()
    async with reviewing(size) as user:
        await user.sees("No verdict", "did not finish", "Insufficient credit")
        assert "Passed" not in user.screen


async def test_no_findings_says_what_was_reviewed_and_what_was_not(reviewing, models, root):
    (root / "legacy.py").write_text("x = '" + "a b " * 300_000 + "'\n")
    only(models)
    async with reviewing(SMALL) as user:
        await user.sees("Incomplete", "Not reviewed (1): legacy.py", "shop/refunds.py +7 -7")
        await user.press("n", "d", "e", "y", "f", "s", "u", "tab", "z", "escape")
        await user.sees("Incomplete")


async def test_a_dismissal_is_undone_or_outlasts_the_review(reviewing):
    async with reviewing() as user:
        await user.press("d")
        await user.sees("Passed.", "dismissed", "▶ 16")
        await user.press("u")
        await user.sees("Do not merge", "▶ 13")
        await user.press("d")
        await user.sees("Passed.")
    async with reviewing() as user:
        await user.sees("dismissed", "▶ 16")
        await user.press("n", "d")
        await user.sees("Do not merge", "▶ 13")


async def test_a_stored_review_opens_as_it_was_and_is_copied_and_exported(reviewing, app, root):
    async with reviewing():
        (root / "shop/refunds.py").unlink()
    async with app() as user:
        await user.press("f3", "enter")
        await user.sees("Do not merge", "▶ 13 + gateway.refund(")
        await user.press("y")
        assert all(each in user.app.clipboard for each in ("shop/refunds.py:13", SAME_KEY["text"]))
        await user.press("e")
        await user.is_told("was not opened")
        await user.press("x", "enter", "enter")
        await user.is_told("Wrote")
        assert SAME_KEY["title"] in (root / f"madcap-{user.state.id}.md").read_text(encoding="utf-8")
        await user.press("ctrl+n")
        await user.sees("Type a question")
        assert user.app.runner.repos == ()


async def test_a_finding_goes_to_a_debate_with_its_code_and_the_repository(reviewing, models, root):
    async with reviewing() as user:
        models.otherwise = None
        await user.press("f")
        await user.sees("Use the database.", "all panes")
        started = user.state.started
    assert (started.mode, started.repos, started.use_checks) == ("debate", (str(root),), False)
    assert SAME_KEY["text"] in started.question
    assert f"13|+        {SAME_KEY['quote']}" in models.asked("Critique")[0].text


async def test_a_question_after_a_review_is_debated(reviewing, models, root):
    async with reviewing() as user:
        models.otherwise = None
        await user.press("escape")
        await user.debates("Why?")
        started = user.state.started
    assert (started.mode, started.repos, started.use_checks) == ("debate", (str(root),), False)


async def test_a_change_of_only_a_lock_file_has_nothing_to_review(reviewing, models, root):
    (root / "shop/refunds.py").write_text(refunds.BEFORE)
    (root / "uv.lock").write_text("version = 1\n")
    async with reviewing() as user:
        await user.sees("Nothing to review.", "uv.lock")
        assert "LOW" not in user.screen
        assert models.calls == []


async def test_with_no_change_the_palette_says_so_and_calls_nobody(reviewing, models, root):
    (root / "shop/refunds.py").write_text(refunds.BEFORE)
    async with reviewing(to_the_end=False) as user:
        await user.until(lambda: any(each.severity == "error" for each in user.app._notifications))
        assert (user.state, models.calls) == (None, [])


async def test_a_remote_seat_gets_the_change_only_after_a_yes(reviewing, models, monkeypatch):
    monkeypatch.setattr("madcap_tui.service.casting.Casts.remote_seats", lambda _, seats, *found: seats)
    async with reviewing(to_the_end=False) as user:
        await user.sees("The change goes to work")
        await user.press("n")
        assert (user.state, models.calls) == (None, [])


async def test_text_from_models_and_files_stays_text(reviewing, models, root):
    odd = "[/bold][@click=app.quit]x[/] \x1b]52;c;eA==\x07"
    (root / "[red]a.py").write_text(f"note = '{odd}'\n")
    only(
        models,
        {"file": "[red]a.py", "line": 1, "quote": "note = '[/bold]", "title": odd, "text": odd},
        YEN | {"file": "../[/b]"},
    )
    models.will(Challenge=unsure)
    async with reviewing() as user:
        await user.sees("[red]a.py:1", "▶ 1 + note = '[/bold][@click=app.quit]x[/]")
        assert "\x1b" not in user.screen
        await user.press("n")
        await user.sees("[/b]:16", "That line was not found")


async def test_only_the_lines_near_a_finding_are_drawn(reviewing, models, root):
    models.configure(provider="context_tokens = 1000000")
    (root / "big.py").write_text("".join(f"value_{at} = {at}\n" for at in range(1, 5001)))
    only(models, YEN | {"file": "big.py", "line": 4000, "quote": "value_4000 = 4000"})
    async with reviewing() as user:
        await user.sees("▶4000 + value_4000 = 4000")
        assert user.app.screen.query_one("CodePane").stack.height < 200


async def test_findings_of_a_plain_pipeline_run_show_their_quotes(app, models, root):
    only(models, SAME_KEY)
    confirmed = {"finding": 1, "outcome": "confirmed", "quotes": ["order.refunded += cents"]}
    models.will(Challenge={"rulings": [confirmed]}, Rephrasing={"action": "rephrase", "text": "Is it right?"})
    async with app(options=RunOptions(mode="pipeline", pipeline="code-review")) as user:
        await user.debates("Is it right? @shop/shop/refunds.py ")
        await user.sees("major · confirmed", "refunds.py:14 “order.refunded += cents”")
        await user.press("tab", "s")
        await user.sees("▶ 14 order.refunded += cents")
        await user.press("right")
        await user.sees("▶ 13 gateway.refund(")


def test_a_key_that_the_user_gave_to_another_action_still_does_that():
    assert keys.keymap({"zoom": "n"})["next_finding"] == "N"


def test_the_editor_takes_the_terminal_and_gives_it_back(root, tmp_path):
    terminal = pytest.importorskip("tests.ui.terminal").Terminal
    editor = tmp_path / "nano"
    editor.write_text('#!/bin/sh\necho "editing $*."\nread line\n')
    editor.chmod(0o755)
    command = [sys.executable, "-m", "madcap_tui", "code-review", "--repo", root]
    with terminal(command, os.environ | {"VISUAL": f"{editor} -l"}) as screen:
        screen.shows("Why it fails")
        screen.type("e")
        screen.shows(f"editing -l +13 {root}/shop/refunds.py.")
        screen.type("\n")
        screen.shows("Why it fails")
        screen.type("\x11")
        assert (screen.exit_status(), screen.is_as_it_was) == (3, True)


async def test_the_history_shows_that_a_review_blocks_and_follows_a_dismissal(reviewing, models):
    only(models, SAME_KEY)
    async with reviewing() as user:
        await user.press("f3")
        await user.sees("code review BLOCKED", "Verdict Do not merge")
        await user.press("escape", "d", "f3")
        await user.sees("PASSED", "Verdict Passed.")
