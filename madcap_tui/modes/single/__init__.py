"""A baseline: one answer, unchecked."""

from madcap_tui.checks.chain import Caps
from madcap_tui.checks.families import no_gate
from madcap_tui.core.steps import Step
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import PlannedCall

MODE = Mode(
    name="single",
    summary="one answer, unchecked",
    protocol=f"{__name__}.protocol",
    roles=("answerer", "judge", "reader"),
    gate=no_gate,
    # No Critic reads it, so it never has the link for objections.
    caps=Caps(own=[], waived={"claims", "panel", "independence", "verdict", "evidence"}),
    plan=lambda plan, _rounds: [PlannedCall(plan.cast.answerer, Step.ANSWER, 1)],
    # It stands for what a user would get by asking the model directly.
    rephrased_in_eval=False,
)
