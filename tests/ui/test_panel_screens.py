import os

import pytest

from madcap_tui.service.options import RunOptions
from madcap_tui.service.service import Service
from madcap_tui.ui.app import MadcapApp
from madcap_tui.ui.runner import Launch
from tests.debaters import Held, ballot, marking, scoring
from tests.ui.scenes import stopped_clock
from tests.ui.using import LARGE, SMALL, User

pytestmark = pytest.mark.usefixtures("models")


async def test_members_stream_side_by_side_and_then_the_tally_shows(app, models):
    held = [Held(f'{{"reasoning": "{word}', '", "answer": "42"}') for word in ("alpha", "bravo", "charlie")]
    models.will(Ballot=held)
    async with app() as user:
        await user.press("f5")
        await user.type("vote")
        await user.type("Q?")
        await user.until(
            lambda: any(
                "alpha" in row and "bravo" in row and "charlie" in row for row in user.screen.split("\n")
            )
        )
        for each in held:
            each.release.set()
        await user.sees("Tally", "Passed under calibrated", "survives 1 liar", "The other rules", "HIGH")


async def test_a_member_who_is_writing_stays_in_view_beside_one_who_wrote_more(app, models):
    models.will("qwen3", Ballot=ballot("1", reasoning="Long.\n\n" * 60))
    models.will("gemma-3", Ballot=(held := Held('{"reasoning": "Slowly')))
    models.will("llama-3.3", Ballot=ballot("2"))
    async with app(options=RunOptions(mode="vote"), question="Q?") as user:
        await user.until(held.reached.is_set)
        await user.until(lambda: sum(turn.status == "done" for turn in user.state.turns.values()) == 4)
        await user.drawn()
        await user.sees("Slowly")


@pytest.mark.parametrize(("key", "mode"), [("g", "roundtable"), ("f", "debate")])
async def test_one_key_takes_no_consensus_further(app, models, key, mode):
    models.will(Ballot=[ballot(answer) for answer in "123"])
    async with app(SMALL, options=RunOptions(mode="vote"), question="Q?") as user:
        await user.sees("No consensus", "g round table")
        await user.settled()
        await user.press(key)
        await user.settled(lambda: user.state.started.mode == mode)
        assert (user.state.status, len(models.asked("Rephrasing"))) == ("done", 1)
        assert mode == "debate" or all("<position>" in call.text for call in models.asked("Ballot")[3:])


async def test_a_wrong_vote_asks_for_the_right_answer(app):
    async with app(options=RunOptions(mode="vote"), question="Q?") as user:
        await user.settled()
        await user.press("tab", "w")
        await user.type("41")
        assert [(each.answer, each.right) for each in user.app.service.runs.ratings()] == [("41", True)]


async def test_an_audit_takes_the_users_decision_and_shows_it_beside_the_profile(app, models):
    models.will(Marking=[marking(1)] * 6)
    async with app(options=RunOptions(mode="audit", rounds=1), question="Q?") as user:
        await user.sees("AUDIT-HUMAN", "technical", "✗")
        await user.settled()
        await user.press("i")
        await user.type("Wait")
        await user.sees("You decided: Wait")
        await user.press("f2", "o")
        await user.type("prec")
        await user.sees("Wait 1 precedent")


async def test_an_audits_drafts_have_the_screen_until_there_is_a_report(app, models):
    models.will(Answer=Held("Drafting"))
    async with app(options=RunOptions(mode="audit"), question="Q?") as user:
        await user.sees("Drafting")
        assert "Report" not in user.screen


async def test_each_step_of_a_pipeline_shows_its_state(app, models):
    models.will("gemma-3", Answer=Held("Hmm"))
    async with app(options=RunOptions(mode="pipeline", pipeline="research"), question="Q?") as user:
        await user.sees("hypothesis │ ✓ done", "critique │ ● running", "synthesis │ waiting")


async def test_the_lab_and_the_health_screens(app):
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("f8")
        await user.sees("First answers with no major objection", "100%")
        await user.press("escape", "f9")
        await user.sees("byzantine", "calibrated", "2 attackers")
        await user.press("a")
        await user.sees("1 attacker.")


@pytest.mark.parametrize("size", [LARGE, SMALL], ids=["160x45", "80x24"])
@pytest.mark.parametrize("mode", ["vote", "roundtable", "audit", "review", "pipeline"])
def test_snapshot(snap_compare, models, mode, size):
    # One slot makes the order of the turns the same every time.
    models.configure(provider="concurrency = 1")
    models.will_vote(
        gemma_3=[ballot("41", reasoning="One is lost at each end."), ballot("42", new_reason="Ends count.")]
    )
    models.will("qwen3", Marking=marking(3))
    models.will(Scores=scoring(lambda text, _: 9 if "table" in text else 5))

    async def finish(pilot):
        user = User(pilot)
        await user.settled()
        await user.press("tab", "tab")
        await user.drawn()

    with stopped_clock():
        app = MadcapApp(
            Service(os.environ), Launch(RunOptions(mode=mode, pipeline="research"), "Which queue?")
        )
        assert snap_compare(app, terminal_size=size, run_before=finish)
