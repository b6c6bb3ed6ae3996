"""A pipeline: named steps, each by a seat of its own, of which the last gives the verdict."""

from collections.abc import Iterator

from madcap_tui.checks.chain import Caps, cap, panel_link
from madcap_tui.checks.families import Breach, Families
from madcap_tui.core import events, pipelines
from madcap_tui.core.domain import Cast, Link
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import Plan, PlannedCall, tokens
from madcap_tui.modes import debate


def pipeline_gate(cast: Cast, families: Families, pipeline: Pipeline | None) -> list[Breach]:
    """Require each step to be of another family than the steps that it reviews."""
    if pipeline is None:
        return []
    seats = {step.name: pipelines.seat_of(step, cast) for step in pipeline.steps}
    rules = [
        f"Step `{step}` ({seats[step]}) reviews step `{author}` ({seats[author]}), so it must be "
        "of another family. If it only builds on that step, give it `reviews = []`."
        for step, author in pipelines.reviews(pipeline)
        if families.related(seats[step], seats[author])
    ]
    rules += [
        f"Steps `{one}` ({seats[one]}) and `{other}` ({seats[other]}) must be of two families. Name a "
        "second --critic."
        for one, other in pipelines.critic_pairs(pipeline)
        if families.related(seats[one], seats[other])
    ]
    return [Breach(rule, None) for rule in rules]


def _steps(state: RunState) -> Iterator[Link]:
    if len({turn.seat for turn in state.turns.values() if turn.step in (Step.WORK, Step.VERDICT)}) == 1:
        yield panel_link("medium", "One seat did every step.")
    for found in state.all(events.FindingsChecked):
        if unlocated := sum(not finding.located for finding in found.findings):
            yield cap("evidence", f"{counted(unlocated, 'finding')} could not be traced to a real line.")


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    if plan.pipeline is None:  # A cast is proposed before the steps are known.
        yield from debate.MODE.plan(plan, rounds)
        return
    depths, (last,) = pipelines.depths(plan.pipeline), pipelines.ends(plan.pipeline)
    for member, step in sorted(enumerate(plan.pipeline.steps, 1), key=lambda each: depths[each[1].name]):
        seat, heard = pipelines.seat_of(step, plan.cast), len(step.inputs) * tokens(Step.WORK)
        if step is last:
            yield PlannedCall(seat, Step.VERDICT, heard=heard)
        else:
            yield PlannedCall(seat, Step.WORK, depths[step.name], member, heard)


MODE = Mode(
    name="pipeline",
    summary="named steps, each by a model of its own",
    protocol=f"{__name__}.protocol",
    roles=("answerer", "critic", "judge", "reader"),
    gate=pipeline_gate,
    caps=Caps(own=[_steps], waived={"claims", "objections", "panel"}),
    plan=_plan,
    options={"pipeline", "repos"},
    report_title="Steps",
)
