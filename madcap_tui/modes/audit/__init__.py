"""An audit: members with different perspectives must agree on each point of a report."""

from collections.abc import Iterator

from madcap_tui.checks.chain import Caps, panel_link
from madcap_tui.checks.families import panel_gate
from madcap_tui.core import events
from madcap_tui.core.domain import Link
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import Plan, PlannedCall, tokens
from madcap_tui.voting import agreement

_USUAL_PERSPECTIVES = 3


def _marks(state: RunState) -> Iterator[Link]:
    if audited := state.last(events.Audited):
        if 1 < len({mark.seat for mark in audited.points[0].marks}) < len(audited.points[0].marks):
            yield panel_link("medium", "One model sat as more than one auditor.")
        disputed = counted(sum(not point.agreed for point in audited.points), "point")
        if not agreement.audit_passes(audited.points):
            yield panel_link("low", f"The members could not agree, and still dispute {disputed}.")
        elif all(point.agreed for point in audited.points):
            yield panel_link("high", "Every auditor agreed to the conclusion, and to each point.")
        else:
            yield panel_link("medium", f"A member still disputes {disputed}.")


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    auditors = plan.numbered(tuple(plan.cast.members.values()), plan.personas or _USUAL_PERSPECTIVES)
    alone, draft = len({seat for _, seat in auditors}) == 1, tokens(Step.DRAFT)
    crossings = [
        PlannedCall(seat, Step.CROSS, 1, member, draft)
        for author, authors_seat in auditors
        for member, seat in auditors
        if member != author and (seat != authors_seat or alone)
    ]
    yield from (PlannedCall(seat, Step.DRAFT, 1, member) for member, seat in auditors)
    yield from crossings
    for number in range(1, rounds + 1):
        if number > 1:
            yield from (PlannedCall(seat, Step.REVISE, number, member, draft) for member, seat in auditors)
        heard = len(auditors) * draft + (len(crossings) * tokens(Step.CROSS) if number == 1 else 0)
        yield PlannedCall(plan.cast.judge, Step.REPORT, number, heard=heard)
        for member, seat in auditors:
            yield PlannedCall(seat, Step.MARK, number, member, tokens(Step.DRAFT, Step.REPORT))
    yield PlannedCall(plan.cast.judge, Step.NOTE, heard=len(crossings) * tokens(Step.CROSS), optional=True)


MODE = Mode(
    name="audit",
    summary="three perspectives must agree; for what is hard to undo",
    protocol=f"{__name__}.protocol",
    roles=("member", "judge", "reader"),
    gate=panel_gate,
    caps=Caps(own=[_marks], waived={"claims", "objections", "verdict"}),
    plan=_plan,
    options={"rounds", "personas", "repos"},
    report_title="Report",
    classifies_question=True,
    uses_profile=True,
)
