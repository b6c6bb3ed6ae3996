"""How the members of a vote, round table, audit, review or pipeline stood, as links of the label's chain."""

from collections.abc import Iterator

from madcap_tui.core import events
from madcap_tui.core.domain import Confidence, Link
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted
from madcap_tui.voting import agreement

Ground = tuple[Confidence, str]

PASS_MARK, GOOD_MARK = 5, 7


def panel_links(state: RunState) -> Iterator[Link]:
    for source in (_gaps, _votes, _second_opinions, _audit, _review, _pipeline):
        yield from (Link(name="panel", ceiling=ceiling, text=text) for ceiling, text in source(state))
    if (
        state.final_polls
        and state.started.mode == "vote"
        and not (state.all(events.Verified) or state.is_opinion)
    ):
        yield Link(
            name="panel",
            ceiling="high",
            text="Unverified: no seat outside the panel checked it.",
            skipped=True,
        )


def _gaps(state: RunState) -> Iterator[Ground]:
    for turn in state.turns.values():
        if turn.status == "failed" and turn.step in (Step.BALLOT, Step.SCORE):
            yield "medium", f"{turn.title} dropped out of round {turn.round}."
        elif turn.status == "failed" and turn.step == Step.CLUSTER:
            yield "medium", "The answers could not be compared, so equal ones may be counted apart."


def _votes(state: RunState) -> Iterator[Ground]:
    polls = state.final_polls
    for poll in polls:
        part = f"Part {poll.part}: " if len(polls) > 1 else ""
        if state.started.mode == "roundtable" and agreement.of_positions(poll.positions) < agreement.ENOUGH:
            yield "low", f"{part}Fewer than {agreement.ENOUGH:.0%} of the members came to agree."
        elif not poll.tally.passed and state.is_opinion:
            yield "low", f"{part}No view has enough support to pass."
        elif not state.is_opinion:
            yield from ((poll.tally.confidence, f"{part}{reason}") for reason in poll.tally.reasons)
        if poll.by_a_models_word:
            yield "medium", f"{part}It passes only because a model took different wordings for one answer."
        if poll.round > 1:
            yield "medium", "The members had read one another, so their agreement is not independent."


def _second_opinions(state: RunState) -> Iterator[Ground]:
    if state.last(events.JudgeDeparted):
        yield "low", "The Judge gives another answer than the members did."
    if state.final_polls and state.is_opinion:
        yield "medium", "This is opinion: agreement does not make it correct."
    for check in state.all(events.Verified):
        if check.agrees:
            yield "high", "The verifier agrees."
        else:
            yield "low", f"The verifier disagrees: {check.answer or 'it could not confirm it'}"


def _audit(state: RunState) -> Iterator[Ground]:
    if audited := state.last(events.Audited):
        if 1 < len({mark.seat for mark in audited.points[0].marks}) < len(audited.points[0].marks):
            yield "medium", "One model sat as more than one auditor."
        disputed = sum(not point.agreed for point in audited.points)
        if not agreement.audit_passes(audited.points):
            yield "low", f"The members could not agree, and still dispute {counted(disputed, 'point')}."
        elif disputed:
            yield "medium", f"A member still disputes {counted(disputed, 'point')}."
        else:
            yield "high", "Every auditor agreed to the conclusion, and to each point."


def _review(state: RunState) -> Iterator[Ground]:
    if ruled := state.last(events.Arbitrated):
        if (weakest := min(ruled.chosen.combined)) < GOOD_MARK:
            ceiling: Confidence = "low" if weakest < PASS_MARK else "medium"
            yield ceiling, f"The chosen candidate scored {weakest:.1f} of 10 on one count."
        elif any(min(each.scores) < PASS_MARK for each in ruled.chosen.marks):
            yield "medium", "A Critic failed the chosen candidate."
        else:
            yield "high", f"The chosen candidate scored at least {weakest:.1f} of 10 on every count."
        if ruled.wanted_another_round:
            yield "medium", "The Arbiter wanted another round, and none was left."


def _pipeline(state: RunState) -> Iterator[Ground]:
    seats = {turn.seat for turn in state.turns.values() if turn.step in (Step.WORK, Step.VERDICT)}
    if state.started.pipeline and len(seats) == 1:
        yield "medium", "One seat did every step."
