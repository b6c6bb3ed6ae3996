"""Computes the earned label. Judges say "high" nearly always, so theirs is only a ceiling."""

from madcap_tui.checks.chain import Caps, chain
from madcap_tui.core.domain import CONFIDENCE_ORDER, Confidence, Label, Objection, Outcome
from madcap_tui.core.replies import Verdict
from madcap_tui.core.state import RunState


def outcomes_of(verdict: Verdict, state: RunState) -> dict[int, Outcome]:
    """Each objection's outcome, by number: the Judge's ruling, or open where the record does not allow it."""
    return {objection.number: _outcome(objection, verdict, state) for objection in state.objections}


def earned_label(
    judged: Confidence | None, outcomes: dict[int, Outcome], state: RunState, caps: Caps
) -> Label:
    """The lowest label that the Judge or any link allows. `judged` is None where no Judge gave one."""
    links = chain(state, outcomes, caps)
    confidence = min([judged or "high", *(link.ceiling for link in links)], key=CONFIDENCE_ORDER.index)
    lowest_first = sorted(links, key=lambda link: CONFIDENCE_ORDER.index(link.ceiling))
    # A poll's label comes with its grounds, high or low.
    polled = bool(state.final_polls)
    reasons = (link.text for link in lowest_first if link.lowers or (polled and link.name == "panel"))
    return Label(confidence=confidence, judged=judged, reasons=tuple(reasons), chain=tuple(links))


def _outcome(objection: Objection, verdict: Verdict, state: RunState) -> Outcome:
    rulings = [ruling for ruling in verdict.rulings if ruling.objection == objection.number]
    if objection.severity == "major" and state.rebuttal_to(objection) is None:
        return Outcome(status="open", reason="The Answerer never replied to it.")
    if len({ruling.status for ruling in rulings}) != 1:
        return Outcome(status="open", reason="The Judge gave no clear ruling.")
    # A major objection that is right, and that the position does not meet, is too much to fold in.
    unmet = objection.severity == "major" and rulings[0].status == "accepted"
    return Outcome(status="open" if unmet else rulings[0].status, reason=rulings[0].reason)
