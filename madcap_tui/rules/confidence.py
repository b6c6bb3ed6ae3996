"""The earned label. Judges say "high" nearly always, so theirs is only a ceiling."""

from collections.abc import Iterator

from madcap_tui.domain import CONFIDENCE_ORDER, Confidence, Decision, Label, Outcome, Step
from madcap_tui.replies import Verdict
from madcap_tui.rules.families import model_identity
from madcap_tui.run_state import RunState


def decide(verdict: Verdict, state: RunState) -> Decision:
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
        label=earned_label(verdict.confidence, outcomes, state),
    )


def earned_label(judged: Confidence, outcomes: dict[int, Outcome], state: RunState) -> Label:
    low = [
        f"Major objection O{objection.number} is still open."
        for objection in state.objections
        if objection.severity == "major" and outcomes[objection.number].status == "open"
    ]
    medium = list(dict.fromkeys([*_gaps(state), *_echoes(state)]))
    ceiling: Confidence = "low" if low else "medium" if medium else "high"
    return Label(
        confidence=min(judged, ceiling, key=CONFIDENCE_ORDER.index), judged=judged, reasons=(*low, *medium)
    )


def _gaps(state: RunState) -> Iterator[str]:
    if state.answered_rounds[-1].critiqued is None:
        yield "No Critic has read the final position."
    if state.verdict_called:
        yield "The debate was cut short."
    for each in state.rounds:
        for critic in each.critiqued.absent if each.critiqued else ():
            yield f"Critic {critic} dropped out of round {each.number}."
    drifted: dict[int, list[str]] = {}
    for flag in state.firm_flags:
        drifted.setdefault(flag.round, []).append(flag.drift.text)
    for number, texts in drifted.items():
        where = f"The restatement of round {number}" if number else "The rephrased question"
        more = f", and {len(texts) - 1} more" if len(texts) > 1 else ""
        yield f"{where} drifted: {texts[0]}{more}."


def _echoes(state: RunState) -> Iterator[str]:
    def models(step: Step) -> set[str]:
        """By what the server says too, since some answer to any name with the one model they have."""
        turns = [turn for turn in state.turns.values() if turn.step == step and turn.status == "done"]
        return {model_identity(name) for turn in turns for name in (turn.seat, turn.reported_model) if name}

    answerer, critics, judge = models("answer"), models("critique"), models("verdict")
    if answerer & critics & judge:
        yield "One model sat in every seat, so nothing independent checked it."
        return
    if answerer & (critics | judge):
        yield "The Answerer's own model checked or judged its answer."
    elif any(seating.gate_waived for seating in state.seatings):
        yield "The family gate was waived: related models share their blind spots."
    if critics & judge:
        yield "The Judge is also a Critic's model."
