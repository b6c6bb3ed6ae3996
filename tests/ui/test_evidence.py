"""Looks, quotes and their sources on the screen, and opening a repository."""

import asyncio

import pytest

from madcap_tui.service.options import RunOptions
from madcap_tui.tools.toolbox import Toolbox
from madcap_tui.ui import keys
from tests.debaters import CLAIM, looks, verdict
from tests.ui.scenes import demo_app, stage
from tests.ui.using import LARGE, SMALL, User

PAY = (
    "import math\n" + "\n" * 98 + "def pay(user):\n\treturn charge(user,\n\t\t10)\n# [b]end[/b]\n" + "\n" * 80
)


@pytest.fixture
def repo(tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "pay.py").write_text(PAY)
    return root.resolve()


def quoting(*quotes):
    return {"objections": [{"claim": 1, "text": "It is wrong.", "quotes": quotes, "severity": "minor"}]}


def marked(user):
    """The numbers of the lines that are marked as quoted."""
    return [row.partition("▶")[2].split()[0] for row in user.screen.split("\n") if "▶" in row]


async def open_repository(user, text):
    await user.press("ctrl+l")
    await user.sees("one folder a line")
    await user.type(text or ["backspace"])


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_a_quote_opens_its_stored_source_though_the_file_has_changed(app, models, repo, size):
    wanted = quoting("charge(user, 10)", "refund(user)", CLAIM)
    models.will(Critique=[looks(("read", "pay.py")), wanted], Verdict=verdict("rebutted"))
    async with app(size, options=RunOptions(repos=(str(repo),))) as user:
        await user.debates()
        (repo / "pay.py").write_text("changed\n")
        await user.press("tab", "tab")
        await user.sees("✓ pay.py:101 “charge(user, 10)”", "✗ not found “refund(user)”", "✓ claim 1")
        await user.press("s")
        await user.sees("1 of 2", "read pay.py", "100 def pay(user):", "# [b]end[/b]")
        assert marked(user) == ["101", "102"]
        await user.press("right")
        await user.sees("The claims of round 1")
        assert marked(user) == ["1"]


async def test_a_quote_of_an_attachment_opens_it_around_that_line(app, models, tmp_path):
    (tmp_path / "long.py").write_text("".join(f"n{at} = {at}\n" for at in range(1, 1001)))
    models.will(Critique=quoting("n700 = 700"), Verdict=verdict("rebutted"))
    async with app() as user:
        await user.debates("@long.py ok?")
        await user.press("tab", "s")
        await user.sees("long.py:700", "n701 = 701")
        assert marked(user) == ["700"]


async def test_the_result_parts_checked_facts_from_recalled_ones(app, models):
    facts = [{"fact": "The product is odd.", "quote": "391"}, {"fact": "It is prime.", "quote": "is a prime"}]
    models.will(
        Critique=[looks(("python", "print(17 * 23)")), quoting("nowhere")],
        Verdict=verdict("rebutted") | {"checked": facts},
    )
    async with app(size=(100, 50)) as user:
        await user.debates()
        checked, recalled = user.screen.split("Checked against evidence")[1].split("Not checked")
        assert ("is odd" in checked, "✓ computed “391”" in checked, "prime" in checked) == (True, True, False)
        assert "It is prime. (The Judge's quote for it was not found.)" in recalled
        await user.press("tab", "s")
        await user.sees("Computed", "print(17 * 23)", "▶ 1 391")
        await user.press("escape", "tab", "s")
        await user.is_told("O1 has no source: what it quotes was not found")


@pytest.mark.parametrize(("mode", "kind"), [("debate", "Critique"), ("vote", "Ballot")])
async def test_a_look_shows_while_it_runs_and_its_output_stays_text(app, models, monkeypatch, mode, kind):
    go, run = asyncio.Event(), Toolbox.run

    async def held(*arguments):
        await go.wait()
        return await run(*arguments)

    monkeypatch.setattr(Toolbox, "run", held)
    models.will(**{kind: looks(("python", r"print('[red]\x1b[2Jx')"), ("bash", "ls"))})
    async with app(options=RunOptions(mode=mode)) as user:
        await user.type("Q?")
        await user.sees("» bash ls → under way")
        assert "Evidence" not in user.screen
        go.set()
        await user.settled()
        await user.press("ctrl+o")
        await user.sees("Evidence", "→ [red]x", "» bash ls → error")
        user.app.screen.run_view.go_to(user.app.screen.run_view.evidence)
        await user.press("home", "enter")
        await user.sees("1 of 2")
        pages = user.screen
        await user.press("right")
        await user.sees("2 of 2")
        assert all(text in pages + user.screen for text in ("1  [red]x", "Error ─"))


async def test_a_run_with_no_look_shows_no_evidence(app, models):
    async with app() as user:
        await user.debates()
        assert "Evidence" not in user.screen
        assert "Not checked" not in user.screen
        await user.press("tab", "s")
        assert not user.app.screen.is_modal


async def test_a_repository_stays_open_until_it_is_closed(app, models, repo):
    async with app() as user:
        await open_repository(user, "shp")
        await user.is_told("does not exist")
        await open_repository(user, "shop")
        await user.sees("debate in shop/", "Repository:")
        for before in ((), (), ("ctrl+n",)):
            await user.press(*before)
            await user.debates()
            assert user.state.started.repos == (str(repo),)
        await open_repository(user, "")
        await user.debates()
        assert (user.state.started.repos, len(user.state.started.earlier)) == ((), 1)
        assert "in shop/" not in user.screen


async def test_a_corrected_question_does_not_reopen_a_closed_repository(app, models, repo):
    async with app(options=RunOptions(repos=(str(repo),))) as user:
        await user.debates()
        await open_repository(user, "")
        await user.press("tab", "e", "enter")
        await user.settled(lambda: user.state.started.corrects)
        assert user.state.started.repos == ()


async def test_a_stored_run_comes_with_its_own_repository(app, models, repo):
    async with app() as user:
        await user.debates()
    async with app(options=RunOptions(repos=(str(repo),))) as user:
        await user.press("f3")
        await user.sees("1 run")
        await user.press("enter")
        await user.settled()
        await user.debates()
        assert user.state.started.repos == ()
        await user.press("ctrl+n")
        await user.sees("in shop/")


async def test_consent_to_remote_seats_names_the_repository(app, models, repo, monkeypatch):
    monkeypatch.setattr(
        "madcap_tui.service.casting.Casts.remote_seats", lambda _, seats, *_found: list(seats)
    )
    async with app(size=(220, 45), options=RunOptions(repos=("shop",))) as user:
        await user.press("ctrl+l")
        await user.sees("goes to work")
        await user.press("escape", "f4")
        await user.sees("Sent to work", "any seat reads in", str(repo))


async def test_no_repository_opens_without_tools(app, models):
    async with app(options=RunOptions(use_tools=False)) as user:
        await user.press("ctrl+l")
        await user.is_told("--no-tools is set")


def test_a_key_that_the_user_gave_to_another_action_stays_theirs():
    chosen = keys.keymap({"zoom": "s", "history": "ctrl+l"})
    assert (chosen["source"], chosen["repository"]) == ("ctrl+t", "f12")
    assert "source" not in keys.keymap({"sort_notes": "s"})


async def test_a_real_look_settles_an_objection_in_the_demo():
    with demo_app() as app:
        async with app.run_test(size=LARGE) as pilot:
            await stage("verdict", pilot)
            state = User(pilot).state
    assert state.evidence[0].result.text == "5.0 days"
    assert (state.objections[0].quotes[0].place, state.decision.label.confidence) == ("computed", "high")


async def test_the_evidence_grows_while_it_has_the_focus(app, models):
    scripts = [("python", f"{number} * 1001") for number in range(1, 7)]
    models.will(Critique=[looks(*scripts[:3]), looks(*scripts[3:]), quoting()])
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("ctrl+o")
        pane = user.pilot.app.screen.query_one("EvidencePane")
        await user.until(lambda: pane.size.height == 4)
        pane.focus()
        await user.until(lambda: pane.size.height == 6)
        await user.press("z")
        await user.until(lambda: pane.size.height > 30)
