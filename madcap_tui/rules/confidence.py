"""The earned label, in every mode. Judges say "high" nearly always, so theirs is only a ceiling."""

from collections.abc import Iterator
from itertools import groupby

from madcap_tui import events
from madcap_tui.domain import CONFIDENCE_ORDER, Confidence, Decision, Label, Outcome
from madcap_tui.replies import Verdict
from madcap_tui.rules import agreement
from madcap_tui.rules.echoes import echoes
from madcap_tui.run_state import RunState
from madcap_tui.text import counted

Cap = tuple[Confidence, str]

PASS_MARK, GOOD_MARK = 5, 7


def decide(verdict: Verdict, state: RunState, *, judged: bool = True, needs_human: bool = False) -> Decision:
    """`judged` is false where no Judge gave a label."""
    outcomes = {}
    for objection in state.objections:
        rulings = [ruling for ruling in verdict.rulings if ruling.objection == objection.number]
        if objection.severity == "major" and state.rebuttal_to(objection) is None:
            outcome = Outcome(status="open", reason="The Answerer never replied to it.")
        elif len({ruling.status for ruling in rulings}) == 1:
            outcome = Outcome(status=rulings[0].status, reason=rulings[0].reason)
        else:
            outcome = Outcome(status="open", reason="The Judge gave no clear ruling.")
        outcomes[objection.number] = outcome
    return Decision(
        answer=verdict.answer,
        explanation=verdict.explanation,
        uncertainty=verdict.uncertainty,
        outcomes=outcomes,
        label=earned_label(verdict.confidence if judged else None, outcomes, state),
        opinion=state.is_opinion,
        needs_human=needs_human,
    )


def earned_label(judged: Confidence | None, outcomes: dict[int, Outcome], state: RunState) -> Label:
    caps = [*_objections(state, outcomes), *(cap for source in _SOURCES for cap in source(state))]
    caps.sort(key=lambda cap: CONFIDENCE_ORDER.index(cap[0]))
    confidence = min([judged or "high", *(ceiling for ceiling, _ in caps)], key=CONFIDENCE_ORDER.index)
    return Label(
        confidence=confidence, judged=judged, reasons=tuple(dict.fromkeys(reason for _, reason in caps))
    )


def _objections(state: RunState, outcomes: dict[int, Outcome]) -> Iterator[Cap]:
    for objection in state.objections:
        if objection.severity == "major" and outcomes[objection.number].status == "open":
            yield "low", f"Major objection O{objection.number} is still open."


def _gaps(state: RunState) -> Iterator[Cap]:
    if state.answered_rounds and state.answered_rounds[-1].critiqued is None:
        yield "medium", "No Critic has read the final position."
    if state.verdict_called:
        yield "medium", "The debate was cut short."
    for turn in state.turns.values():
        if turn.status == "failed" and turn.step in ("critique", "ballot", "score"):
            yield "medium", f"{turn.title} dropped out of round {turn.round}."
        elif turn.status == "failed" and turn.step == "cluster":
            yield "medium", "The answers could not be compared, so equal ones may be counted apart."


def _drift(state: RunState) -> Iterator[Cap]:
    for number, flags in groupby(state.firm_flags, key=lambda flag: flag.round):
        first, *others = flags
        where = f"The restatement of round {number}" if number else "The rephrased question"
        yield "medium", f"{where} drifted: {first.drift.text}{f', and {len(others)} more' if others else ''}."


def _echoes(state: RunState) -> Iterator[Cap]:
    return (("medium", echo) for echo in echoes(state))


def _votes(state: RunState) -> Iterator[Cap]:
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


def _second_opinions(state: RunState) -> Iterator[Cap]:
    if state.last(events.JudgeDeparted):
        yield "low", "The Judge gives another answer than the members did."
    if state.final_polls and state.is_opinion:
        yield "medium", "This is opinion: agreement does not make it correct."
    checks = state.all(events.Verified)
    for check in checks:
        if check.agrees:
            yield "high", "The verifier agrees."
        else:
            yield "low", f"The verifier disagrees: {check.answer or 'it could not confirm it'}"
    if state.started.mode == "vote" and not checks and not state.is_opinion:
        yield "high", "Unverified: no seat outside the panel checked it."


def _audit(state: RunState) -> Iterator[Cap]:
    if audited := state.last(events.Audited):
        if 1 < len({mark.seat for mark in audited.points[0].marks}) < len(audited.points[0].marks):
            yield "medium", "One model sat as more than one auditor."
        disputed = sum(not point.agreed for point in audited.points)
        if not agreement.audit_passes(audited.points):
            yield "low", f"The members could not agree, and still dispute {counted(disputed, 'point')}."
        elif disputed:
            yield "medium", f"A member still disputes {counted(disputed, 'point')}."


def _review(state: RunState) -> Iterator[Cap]:
    if ruled := state.last(events.Arbitrated):
        if (weakest := min(ruled.chosen.combined)) < GOOD_MARK:
            ceiling: Confidence = "low" if weakest < PASS_MARK else "medium"
            yield ceiling, f"The chosen candidate scored {weakest:.1f} of 10 on one count."
        elif any(min(each.scores) < PASS_MARK for each in ruled.chosen.marks):
            yield "medium", "A Critic failed the chosen candidate."
        if ruled.wanted_another_round:
            yield "medium", "The Arbiter wanted another round, and none was left."


def _pipeline(state: RunState) -> Iterator[Cap]:
    seats = {turn.seat for turn in state.turns.values() if turn.step in ("work", "verdict")}
    if state.started.pipeline and len(seats) == 1:
        yield "medium", "One seat did every step."
    for found in state.all(events.FindingsChecked):
        if astray := sum(not finding.located for finding in found.findings):
            yield "medium", f"{counted(astray, 'finding')} could not be traced to a real line."


_SOURCES = (_gaps, _drift, _echoes, _votes, _second_opinions, _audit, _review, _pipeline)
