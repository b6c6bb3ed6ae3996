"""A baseline: one model corrects itself."""

from collections.abc import Iterator

from madcap_tui.checks.families import no_gate
from madcap_tui.core.steps import Step
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import Plan, PlannedCall, tokens
from madcap_tui.modes import single


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    for number in range(1, rounds + 1):
        heard = (number - 1) * tokens(Step.ANSWER, Step.FEEDBACK)
        yield PlannedCall(plan.cast.answerer, Step.ANSWER, number, heard=heard)
        if number <= plan.round_limit:
            yield PlannedCall(plan.cast.answerer, Step.FEEDBACK, number, heard=heard + tokens(Step.ANSWER))


MODE = Mode(
    name="self-refine",
    summary="one model corrects itself",
    protocol=f"{__name__}.protocol",
    roles=single.MODE.roles,
    gate=no_gate,
    caps=single.MODE.caps,
    plan=_plan,
    growing_prompts=(Step.ANSWER,),
    options={"rounds"},
)
