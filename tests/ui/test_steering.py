import os

import pytest

from madcap_tui.service.service import Service
from tests.debaters import REPHRASED, Held, claims, critique, verdict

pytestmark = pytest.mark.usefixtures("models")


async def test_e_runs_a_corrected_question_as_a_new_linked_run(app, models):
    async with app(question="Q?") as user:
        await user.settled()
        first = user.state
        await user.press("tab", "e")
        await user.type(" In EU.")
        await user.settled(lambda: user.state is not first)
        assert user.state.started.corrects == first.id
        _system, asked = models.asked("Answer")[1].body["messages"]
        assert asked["content"] == f"{REPHRASED} In EU."
        assert len(models.asked("Rephrasing")) == 1


async def test_o_after_the_verdict_reopens_the_debate(app, models):
    models.will(Verdict=[verdict(), verdict("conceded", answer="Use a broker.")])
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "o")
        await user.type("It locks")
        await user.sees("Use a broker.")
        await user.press("ctrl+o")
        await user.sees("conceded · major · round 1 · you")
        await user.settled()
        assert "It locks" in models.asked("Answer")[1].text
        assert not any("It locks" in call.text for call in models.asked("Critique"))
        assert user.app.service.open("last").state.decision == user.state.decision


async def test_o_in_mid_debate_joins_the_critics_objections(app, models):
    models.will(Critique=(held := Held("", '{"objections": []}')))
    async with app(question="Q?") as user:
        await user.sees("Critic attacks")
        await user.press("tab", "o")
        await user.type("It locks")
        await user.sees("You object")
        held.release.set()
        await user.settled()
        assert (len(user.state.rounds), len(models.asked("Verdict"))) == (2, 1)


async def test_a_has_the_critic_read_an_unread_position(app, models):
    models.configure(more="[limits]\nrounds = 1")
    models.will(Critique=critique("It locks."), Verdict=[verdict("conceded")] * 2)
    async with app(question="Q?") as user:
        await user.sees("No Critic has read the final position.")
        await user.settled()
        await user.press("tab", "a")
        await user.sees("HIGH")
        assert (len(models.asked("Answer")), len(models.asked("Critique"))) == (2, 2)


async def test_a_after_a_quiet_debate_adds_a_whole_round(app, models):
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "a")
        await user.settled(lambda: len(models.asked("Verdict")) == 2)
        assert models.kinds[5:] == ["Answer", "Restatement", "Critique", "Verdict"]


async def test_v_calls_the_verdict_and_caps_it(app, models):
    models.will(Critique=Held())
    async with app(question="Q?") as user:
        await user.sees("Critic attacks")
        await user.press("tab", "v")
        await user.sees("MEDIUM", "The debate was cut short.")


async def test_an_objection_that_got_no_reply_stays_open_and_teaches_nothing(app, models):
    models.will(
        Answer=["First.", Held("Half a rep")], Critique=critique("It locks."), Verdict=verdict("rebutted")
    )
    async with app(question="Q?") as user:
        await user.sees("Half a rep")
        await user.press("tab", "v")
        await user.sees("LOW")
        await user.press("ctrl+o")
        await user.sees("The Answerer never replied to it.")
        await user.settled()
        assert ("Half a rep" in models.asked("Verdict")[0].text, models.asked("Note")) == (False, [])


async def test_d_dismisses_a_flag_and_the_label_follows(app, models):
    models.will(Answer="It expires after 90 days.", Restatement=[claims("It expires after 9 days.")] * 2)
    async with app(question="Q?") as user:
        await user.sees("90 days became 9 days", "MEDIUM")
        await user.press("tab", "d", "ctrl+o")
        await user.sees("dismissed", "HIGH")
        assert user.app.service.history.search()[0].confidence == "high"
        await user.press("d")
        await user.sees("MEDIUM")


@pytest.mark.parametrize(
    ("keys", "turn"),
    [
        (["1"], "round1/critic1"),
        (["tab", "enter"], "round1/critic1"),
        (["tab", "left"], "round1/answer"),
        (["tab", "right"], "round2/answer"),
    ],
)
async def test_one_key_jumps_to_the_turn_and_p_shows_its_exact_prompt(app, models, keys, turn):
    models.will_concede()
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", *keys, "p")
        await user.sees(turn, "SYSTEM")
        sent = [message.model_dump() for message in user.state.turns[turn].prompt]
        assert sent in [call.body["messages"] for call in models.calls]


async def test_c_shows_what_changed(app, models):
    models.will_concede()
    models.will(Answer=["Use a big queue.", "**O1** Granted.\n\n---\n\nUse a small queue."])
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "c")
        await user.sees("First answer", "Use a big queue. │ Use a small queue.")


async def test_r_and_w_rate_the_verdict(app):
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "r")
        await user.sees("high: right 1 time of 1")
        await user.press("w")
        await user.sees("high: right 0 times of 1")


async def test_a_note_is_withdrawn_when_its_objection_is_later_rebutted(app, models):
    models.will_concede("Assumes luck.", status="open")
    models.will(Verdict=verdict("rebutted"))
    async with app(question="Q?") as user:
        await user.settled()
        assert len(user.app.service.profile.read()) == 1
        await user.press("tab", "a")
        await user.sees("HIGH")
        await user.settled()
        assert user.app.service.profile.read() == []


async def test_a_corrected_question_does_not_corroborate_itself(app, models):
    for _ in range(2):
        models.will_concede("Assumes luck.")
        models.will(Critique=critique())
    async with app(question="Q?") as user:
        await user.settled()
        await user.press("tab", "e", "enter")
        await user.settled(lambda: user.state.started.corrects)
        assert [note.count for note in user.app.service.profile.read()] == [1]


async def test_the_judge_hears_an_objection_made_during_a_reply_that_was_cut_short(app, models):
    models.will(Answer=["First.", Held("Half a rep")], Critique=critique("It locks."))
    async with app(question="Q?") as user:
        await user.sees("Half a rep")
        await user.press("tab", "o")
        await user.type("It leaks")
        await user.press("v")
        await user.sees("LOW")
        assert "It leaks" in models.asked("Verdict")[0].text


async def test_a_run_that_another_process_rated_can_still_be_steered(app, models):
    async with app(question="Q?") as user:
        await user.settled()
        other = Service(os.environ)
        other.runs.rate(other.open("last"), "right")
        await other.aclose()
        await user.press("tab", "a")
        await user.settled(lambda: len(models.asked("Verdict")) == 2)
        assert user.state.status == "done"
