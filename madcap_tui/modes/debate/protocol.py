"""The debate: answer, restate, critique, rebut, rule, and take a note.

Every step skips what the run's events already hold, so running this again resumes it.
"""

from itertools import count

from madcap_tui.checks.chain import outcomes_of
from madcap_tui.checks.given_answer import given_outcome
from madcap_tui.checks.ledger import final_position
from madcap_tui.checks.model_size import is_very_small
from madcap_tui.core.steps import Step
from madcap_tui.engine import memory
from madcap_tui.engine.concluding import conclude
from madcap_tui.engine.looking import ask_with_looks, say_with_looks
from madcap_tui.engine.prompts import for_answerer
from madcap_tui.engine.seat import Place
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.debate import prompts, replies
from madcap_tui.modes.debate.critiquing import critique
from madcap_tui.modes.debate.noting import send_notes, take_note
from madcap_tui.modes.debate.restating import StreamingRestater, lifted_exchanges
from madcap_tui.parsing.cutting import lead_and_rest

_UNWRITTEN = {
    "explanation": "A Judge under 2B rules only on the objections, so these words are not its own.",
    "uncertainty": "",
    "stance": None,
    "given_answer": None,
}


async def play(stage: Stage) -> None:
    state = stage.state
    send_notes(stage)
    for number in count(max(1, len(state.rounds))):
        if state.verdict_called:
            break
        async with StreamingRestater(stage, number) as restating:
            await answer(stage, number)
            if number <= state.round_limit:
                await restating.finish()
                await critique(stage, number)
        if not state.rounds[number - 1].contested and number >= state.rounds_owed:
            break
    await rule(stage)
    await take_note(stage)


async def answer(stage: Stage, number: int) -> None:
    if stage.state.is_given(number):
        return
    so_far = memory.exchanges(stage.state)[: number - 1]
    prompt = for_answerer(stage.question, so_far, stage.earlier)
    await say_with_looks(stage, stage.answerer, Place(f"round{number}/answer", Step.ANSWER, number), prompt)


async def rule(stage: Stage) -> None:
    """Get the Judge's verdict, and end the run with it."""
    prompt = prompts.for_judge(stage.question, stage.earlier_questions, lifted_exchanges(stage))
    state = stage.state
    objections, writes = len(state.objections), not is_very_small(stage.offers[stage.judge.name])
    if writes:
        schema = replies.verdict(objections, answer_given=bool(state.started.answer))
    else:
        schema = replies.rulings_only(objections)
    verdict = await ask_with_looks(
        stage, stage.judge, stage.verdict_place, prompt, schema, may_look=objections > 0
    )
    if not writes:
        verdict = verdict.model_copy(update=_UNWRITTEN)
    outcomes = outcomes_of(verdict, state)
    first_stands = given_outcome(verdict, outcomes, state) in (None, "stood")
    position = final_position(state, outcomes, first_stands=first_stands)
    if not writes:
        verdict = verdict.model_copy(update={"answer": lead_and_rest(position)[0].strip()})
    await conclude(stage, verdict, position=position)
