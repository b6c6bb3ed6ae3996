"""Grading a finished run against a known answer, the same way in every mode."""

import re
import time

from madcap_tui import events
from madcap_tui.protocols import forms, panel_briefs
from madcap_tui.protocols.comparing import equal
from madcap_tui.protocols.stage import Stage
from madcap_tui.seats import Place

# ASCII only: a whole sentence of Chinese or Thai has no spaces either.
_ONE_WORD = re.compile("[!-~]+")


async def grade(stage: Stage, gold: str) -> None:
    """The answer is picked out of the verdict by a Judge who has not seen the right one."""
    state = stage.state
    assert state.decision
    if state.last(events.Graded):
        return
    began = time.monotonic()
    if polls := state.final_polls if state.started.mode == "vote" else []:
        answer = ", ".join(filter(None, (poll.tally.leader for poll in polls if not poll.tally.tied))) or None
    elif _ONE_WORD.fullmatch(state.decision.answer):
        answer = state.decision.answer
    else:
        response = f"{state.decision.answer}\n\n{state.decision.explanation}"
        prompt = panel_briefs.for_extractor(stage.question.text, response)
        answer = (await stage.judge.ask(Place("grade", "grade"), prompt, forms.bare_answer())).answer
    right = await equal(stage, "grade/cluster", answer, gold)
    stage.emit(events.Rated(rating="right" if right else "wrong", right_answer=None if right else gold))
    stage.emit(events.Graded(answer=answer, right=right, seconds=time.monotonic() - began))
