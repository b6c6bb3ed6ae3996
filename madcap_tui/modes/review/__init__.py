"""A review: candidates are scored blind, and an Arbiter chooses one."""

from collections.abc import Iterator

from madcap_tui.checks.chain import Caps, panel_link
from madcap_tui.checks.families import debate_gate
from madcap_tui.core import events
from madcap_tui.core.domain import Link
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import Plan, PlannedCall, tokens

PASS_MARK, GOOD_MARK = 5, 7


def _scores(state: RunState) -> Iterator[Link]:
    if ruled := state.last(events.Arbitrated):
        if (weakest := min(ruled.chosen.combined)) < GOOD_MARK:
            text = f"The chosen candidate scored {weakest:.1f} of 10 on one count."
            yield panel_link("low" if weakest < PASS_MARK else "medium", text)
        elif any(min(each.scores) < PASS_MARK for each in ruled.chosen.marks):
            yield panel_link("medium", "A Critic failed the chosen candidate.")
        else:
            yield panel_link(
                "high", f"The chosen candidate scored at least {weakest:.1f} of 10 on every count."
            )
        if ruled.wanted_another_round:
            yield panel_link("medium", "The Arbiter wanted another round, and none was left.")


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    critics = plan.numbered(plan.cast.critics, plan.personas)
    scored = tokens(Step.PROPOSE) + len(critics) * tokens(Step.SCORE)
    for number in range(1, min(rounds, plan.round_limit) + 1):
        earlier = scored if number > 1 else 0
        yield PlannedCall(plan.cast.answerer, Step.PROPOSE, number, heard=earlier)
        for member, seat in critics:
            yield PlannedCall(seat, Step.SCORE, number, member, earlier + tokens(Step.PROPOSE))
        yield PlannedCall(plan.cast.judge, Step.VERDICT, number, heard=scored)


MODE = Mode(
    name="review",
    summary="candidates, scored blind, and an Arbiter",
    protocol=f"{__name__}.protocol",
    roles=("answerer", "critic", "judge", "reader"),
    gate=debate_gate,
    caps=Caps(own=[_scores], waived={"claims", "objections"}),
    plan=_plan,
    options={"rounds", "personas", "repos"},
    titles={"answerer": "Actor", "judge": "Arbiter"},
    report_title="Scores",
    classifies_question=True,
)
