"""A vote: each member answers alone, and a rule picks the winner."""

from collections.abc import Iterator

from madcap_tui.checks.chain import Caps, cap, panel_link
from madcap_tui.checks.families import panel_gate
from madcap_tui.core import events
from madcap_tui.core.domain import Link
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.plan import USUAL_ROUNDS, Plan, PlannedCall, tokens
from madcap_tui.parsing.scripts import are_other_values
from madcap_tui.voting import agreement


def poll_links(state: RunState) -> Iterator[Link]:
    """The links for the last poll on each part, and for the verifier's check of it."""
    polls = state.final_polls
    for poll in polls:
        part = f"Part {poll.part}: " if len(polls) > 1 else ""
        if not state.is_vote and agreement.of_positions(poll.positions) < agreement.ENOUGH:
            yield panel_link("low", f"{part}Fewer than {agreement.ENOUGH:.0%} of the members came to agree.")
        elif not poll.tally.passed and state.is_opinion:
            yield panel_link("low", f"{part}No view has enough support to pass.")
        elif not state.is_opinion:
            yield from (panel_link(poll.tally.confidence, part + reason) for reason in poll.tally.reasons)
        if poll.by_a_models_word:
            text = "It has this support only because a model took different wordings for one answer."
            yield panel_link("medium", part + text)
        if poll.round > 1:
            yield panel_link(
                "medium", "The members had read one another, so their agreement is not independent."
            )
    if polls and state.is_opinion:
        yield panel_link("medium", "This is opinion: agreement does not make it correct.")
    yield from map(_verifier_link, state.all(events.Verified))


def _verifier_link(check: events.Verified) -> Link:
    if check.agrees:
        return panel_link("high", "The verifier agrees.")
    return panel_link("low", f"The verifier disagrees: {check.answer or 'it could not confirm it'}")


def _unverified(state: RunState) -> Iterator[Link]:
    if state.final_polls and not (state.all(events.Verified) or state.is_opinion):
        text = "Unverified: no seat outside the panel checked it."
        yield Link(name="panel", ceiling="high", text=text, skipped=True)


def _against_the_call(state: RunState) -> Iterator[Link]:
    """No second reader holds a vote's answer against what the question's call gave, so the program does."""
    if state.stated_call and len(polls := state.final_polls) == 1:
        value = state.stated_call.result.text.rpartition("\n")[2]
        if are_other_values(polls[0].tally.leader or "", value):
            yield cap("evidence", "The answer is not the value that the call in your question gave.")


def poll_calls(plan: Plan, number: int, needed: int) -> Iterator[PlannedCall]:
    """The planned calls of poll `number`, in which only the first `needed` ballots are sure to be cast."""
    members = plan.cast.members.values()
    ballots = len(members) * tokens(Step.BALLOT)
    for member, seat in enumerate(members, 1):
        yield PlannedCall(seat, Step.BALLOT, number, member, ballots if number > 1 else 0, member > needed)
    yield PlannedCall(plan.cast.embedder or plan.cast.judge, Step.CLUSTER, number, optional=True)


def _plan(plan: Plan, rounds: int) -> Iterator[PlannedCall]:
    majority = len(plan.cast.members) // 2 + 1
    for _ in range(plan.parts):
        # Only an open-ended question is polled again.
        for number in (1, 2) if rounds > USUAL_ROUNDS else (1,):
            yield from poll_calls(plan, number, majority)
        if plan.cast.verifier:
            yield PlannedCall(plan.cast.verifier, Step.VERIFY, optional=True)


MODE = Mode(
    name="vote",
    summary="several models answer alone; quick, for short answers",
    protocol=f"{__name__}.protocol",
    roles=("member", "judge", "reader", "verifier", "embedder"),
    gate=panel_gate,
    caps=Caps(
        own=[poll_links, _unverified, _against_the_call],
        waived={"claims", "objections", "verdict", "evidence"},
    ),
    plan=_plan,
    options={"rule", "threshold", "thrifty", "repos"},
    report_title="Tally",
    classifies_question=True,
)
