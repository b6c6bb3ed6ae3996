"""What any other mode has to beat: one answer, and one model correcting itself."""

import re
from itertools import count

from madcap_tui.core.replies import Verdict
from madcap_tui.core.steps import Step
from madcap_tui.engine import prompts, schemas
from madcap_tui.engine.seat import Place
from madcap_tui.engine.stage import Stage
from madcap_tui.parsing.cutting import blocks, leads_on

_NO_PROSE = re.compile(r"```|~~~|\A\|")


async def single(stage: Stage) -> None:
    prompt = prompts.for_answerer(stage.question, (), stage.earlier)
    await _conclude(stage, await stage.answerer.say(Place("round1/answer", Step.ANSWER, 1), prompt))


async def self_refine(stage: Stage) -> None:
    prompt = prompts.for_answerer(stage.question, (), stage.earlier)
    for number in count(1):
        answer = await stage.answerer.say(Place(f"round{number}/answer", Step.ANSWER, number), prompt)
        if number > stage.state.round_limit:
            break
        place = Place(f"round{number}/feedback", Step.FEEDBACK, number)
        faults = (
            await stage.answerer.ask(place, prompts.for_feedback(prompt, answer), schemas.feedback())
        ).objections
        if all(fault.severity == "minor" for fault in faults):
            break
        prompt = prompts.for_refining(prompt, answer, [fault.text for fault in faults])
    await _conclude(stage, answer)


async def _conclude(stage: Stage, answer: str) -> None:
    """The Answerer is asked to lead with the answer, so its first paragraph stands as the verdict."""
    paragraphs = list(blocks(answer))
    lead = next((each for each in paragraphs if not leads_on(each) and not _NO_PROSE.search(each)), None)
    rest = "".join(each for each in paragraphs if each is not lead) if lead is paragraphs[0] else answer
    lead = lead or "The answer is in what follows."
    await stage.conclude(Verdict(answer=lead, explanation=rest), judged=False, position=answer)
