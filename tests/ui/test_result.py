"""The result: when it takes the room, what it holds, and how it is taken away."""

import shutil
from pathlib import Path

import pytest

from madcap_tui.service.options import RunOptions
from tests.debaters import ANSWER, REPHRASED, Held, ballot, claims, critique, refusal, rephrasing, verdict
from tests.ui.using import LARGE, SMALL

pytestmark = pytest.mark.usefixtures("models")

BROKEN, MENDED = "DELETE FROM jobs;\n", "DELETE FROM jobs WHERE done;\n"
TABLE = "| Store | Safe |\n|---|---|\n| Postgres | yes |"


@pytest.fixture
def corrected(models):
    """A debate in which the Critic has the answer's SQL mended."""

    def will(**ruling):
        models.will(
            Answer=[
                f"Clear the table.\n\n```sql\n{BROKEN}```",
                f"**O1** Granted.\n\n---\n\nClear what is done.\n\n```sql\n{MENDED}```\n\n{TABLE}",
            ],
            Restatement=[claims("Clear the table with [Exhibit 1]."), claims("Clear what is done.")],
            Critique=[critique("Exhibit 1 loses every job."), critique("Add an index.", severity="minor")],
            Verdict=verdict("conceded", "accepted") | ruling,
        )

    return will


async def test_the_result_takes_the_room_and_one_key_brings_the_panes_back(app, corrected):
    corrected()
    async with app(question="Q?") as user:
        await user.settled()
        await user.sees(
            REPHRASED, "HIGH Use the database.", MENDED.strip(), "Postgres │ yes", "+ Add an index."
        )
        await user.sees("The peak load.", "✓ The seats got all that you gave.", "^o all panes")
        assert BROKEN.strip() not in user.screen
        await user.press("ctrl+o")
        await user.sees(
            "You asked Q?", "Critic saw", "Attack DELETE FROM jobs; loses every job.", "^o result"
        )
        await user.press("ctrl+o")
        await user.until(lambda: "You asked" not in user.screen)


async def test_a_small_screen_shows_what_lowers_the_label_at_once_and_pages_from_the_box(app, models):
    models.will(
        Rephrasing=rephrasing("Which queue suits a team? " * 30),
        Answer="A paragraph.\n\n" * 9 + "The last word.",
        Fidelity=[refusal(400)] * 9,
    )
    async with app(SMALL, question="Q?") as user:
        await user.settled()
        await user.sees("MEDIUM Use the database.", "lowered to medium", "✗ ", "pgdn more")
        await user.press("pagedown")
        await user.sees("The last word.")


async def test_an_overruled_position_is_marked_and_its_code_is_not_offered_as_final(app, corrected):
    corrected(stance="overrules")
    async with app(question="Q?") as user:
        await user.sees("OVERRULES", "MEDIUM")
        await user.press("tab", "b")
        await user.sees("overruled 1 line DELETE FROM jobs WHERE done;")


@pytest.mark.parametrize("size", [LARGE, SMALL])
async def test_the_view_stays_while_the_user_is_typing(app, models, size):
    models.will(Critique=(held := Held("", '{"objections": []}')))
    async with app(size, question="Q?") as user:
        await user.sees("Critic attacks")
        await user.type("And", then=None)
        held.release.set()
        await user.settled()
        await user.type(" so", then=None)
        await user.sees("You asked Q?", "Judge rules", "Result ●●● HIGH", "❯ And so", "^o result")


async def test_steering_on_brings_the_live_panes_back_until_the_next_result(app, models):
    models.will(Answer=[ANSWER, held := Held("Half a rep", "ly.")], Verdict=[verdict(), verdict("rebutted")])
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "o")
        await user.type("It locks")
        await user.sees("You asked Q?", "Half a rep")
        held.release.set()
        await user.sees("final position", "^o all panes", "y copy")


async def test_tab_goes_from_the_result_through_every_pane_and_back(app):
    async with app(question="Q?") as user:
        await user.settled()
        for hint in ("y copy", "↑↓ turn", "c changes", "e correct", "Ask a follow-up", "^o all panes"):
            await user.press("tab")
            await user.sees(hint)
        await user.press("shift+tab", "shift+tab")
        await user.sees("You asked", "e correct")


@pytest.mark.parametrize(("rebound", "key"), [('view = "f12"', "f12"), ('history = "ctrl+o"', "f10")])
async def test_the_key_can_be_rebound_and_gives_way_to_the_users_own(app, models, rebound, key):
    models.configure(more=f"[keys]\n{rebound}")
    async with app(question="Q?") as user:
        for shown in ("all panes", "result", "all panes"):
            await user.sees(f"{key} {shown}")
            await user.press(key)


async def test_a_votes_result_holds_its_tally_and_its_ballots_are_plain_text(app, models):
    models.will(Ballot=[ballot("*args, *rest*", reasoning="So 2 *x* y.")] * 3)
    async with app(options=RunOptions(mode="vote"), question="Q?") as user:
        await user.sees("HIGH *args, *rest*", "Members and weights", "^o all panes")
        await user.press("ctrl+o")
        await user.sees("→ *args, *rest*", "So 2 *x* y.")


async def test_a_pasted_block_is_shown_under_its_label_or_named_by_its_words(app, models):
    models.will(Rephrasing=rephrasing("Why does [Exhibit 1] fail?"))
    async with app(question="Why does this fail?\n```\nSELECT 1 / 0;\nCOMMIT;\n```") as user:
        await user.sees("Why does [Exhibit 1] fail?", "Exhibit 1 ──", "▏ SELECT 1 / 0;")
        await user.press("ctrl+o")
        await user.sees("Debated as Why does [block: SELECT 1 / 0;] fail?")


async def test_every_run_of_the_first_release_opens_on_its_result_with_its_reasons(app, home):
    shutil.copy(Path(__file__).parent.parent / "released" / "1.0.0" / "history.db", home)
    async with app() as user:
        service = user.app.service
        for listed in service.history.search():
            await user.app.runner.open(service.open(listed.id))
            await user.drawn()
            if decision := user.state.decision:
                await user.sees("^o all panes", *(reason[:40] for reason in decision.label.reasons))
                await user.press("ctrl+o")
            await user.sees("You asked")


class TestTakingItAway:
    async def test_a_copy_holds_the_final_code_and_tables(self, app, corrected):
        corrected()
        async with app(question="Q?") as user:
            await user.settled()
            await user.press("tab", "y")
            assert all(
                text in user.app.clipboard for text in ("Use the database.", MENDED, "| Postgres | yes |")
            )
            assert BROKEN not in user.app.clipboard

    async def test_the_final_code_comes_first_and_earlier_code_is_marked(self, app, corrected):
        corrected()
        async with app(question="Q?") as user:
            await user.settled()
            await user.press("tab", "b")
            await user.sees(f"final 1 line {MENDED.strip()}", f"superseded 1 line {BROKEN.strip()}")
            await user.press("enter")
            assert user.app.clipboard == MENDED
            await user.press("tab", "left")
            await user.sees("✗ Superseded")
            assert user.screen.count("Superseded") == 1

    @pytest.mark.parametrize(("keys", "full"), [([], False), (["down"], True)])
    async def test_only_the_full_export_holds_the_users_words(self, app, tmp_path, keys, full):
        async with app(question="Is my CTO just cheap?") as user:
            await user.settled()
            await user.press("tab", "x", *keys, "enter", "enter")
            note = (tmp_path / f"madcap-{user.state.id}.md").read_text(encoding="utf-8")
            assert (REPHRASED in note, "just cheap" in note) == (True, full)


async def test_the_result_says_what_the_debate_changed(app, models):
    models.will_concede("Assumes luck.")
    async with app(question="Q?") as user:
        await user.sees("What the debate changed", "• It ignores locking.")
