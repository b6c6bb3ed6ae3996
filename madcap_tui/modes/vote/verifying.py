"""Has a seat outside the panel answer the question, and compares that with the winning answer."""

from madcap_tui.core import events
from madcap_tui.core.steps import Step
from madcap_tui.engine.comparing import equal
from madcap_tui.engine.looking import ask_with_looks
from madcap_tui.engine.seat import Place
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.vote import prompts, replies


async def verify(stage: Stage, tallied: events.Tallied) -> None:
    winner, checked = tallied.tally.leader, {check.part for check in stage.state.all(events.Verified)}
    if stage.verifier and winner and tallied.part not in checked and not stage.state.is_opinion:
        key = f"part{tallied.part}/verify"
        prompt = prompts.for_verifier(stage.setting, tallied.question, winner)
        own = (
            await ask_with_looks(stage, stage.verifier, Place(key, Step.VERIFY), prompt, replies.ballot())
        ).answer
        agrees = await equal(stage, f"{key}/cluster", own, winner, tallied.question)
        stage.emit(events.Verified(part=tallied.part, answer=own, agrees=agrees))


def verifier_disagreed(stage: Stage) -> bool:
    return any(not check.agrees for check in stage.state.all(events.Verified))
