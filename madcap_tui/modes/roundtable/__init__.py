"""A round table: a vote, then rounds in which the members read one another."""

from collections.abc import Iterator

from madcap_tui.checks.chain import Caps, panel_link
from madcap_tui.checks.families import panel_gate
from madcap_tui.core import events
from madcap_tui.core.domain import Link
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import Plan, PlannedCall, tokens
from madcap_tui.modes.vote import poll_calls, poll_links


def _departure(state: RunState) -> Iterator[Link]:
    if state.last(events.JudgeDeparted):
        yield panel_link("low", "The Judge gives another answer than the members did.")


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    members = len(plan.cast.members)
    for number in range(1, rounds + 1):
        yield from poll_calls(plan, number, members)
    yield PlannedCall(plan.cast.judge, Step.VERDICT, heard=members * tokens(Step.BALLOT))


MODE = Mode(
    name="roundtable",
    summary="a vote, then the members read one another",
    protocol=f"{__name__}.protocol",
    roles=("member", "judge", "reader", "verifier", "embedder"),
    gate=panel_gate,
    caps=Caps(own=[poll_links, _departure], waived={"claims", "objections"}),
    plan=_plan,
    growing_prompts=(Step.BALLOT,),
    options={"rounds", "rule", "repos"},
    report_title="Tally",
    classifies_question=True,
)
