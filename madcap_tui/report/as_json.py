"""Builds the typed result from a run's state."""

from collections.abc import Callable
from typing import Any

from madcap_tui.checks.ledger import LedgerEntry, ledger
from madcap_tui.core import events
from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Quote
from madcap_tui.core.panels import CRITERIA, Candidate, CheckedFinding
from madcap_tui.core.state import Round, RunState
from madcap_tui.core.steps import Step
from madcap_tui.report.code_review import review_of
from madcap_tui.report.evidence import stated_facts
from madcap_tui.report.json_schema import RunReport
from madcap_tui.report.phrases import (
    audit_result,
    caveats,
    chosen_in,
    flagged_words,
    memory_notice,
    step_turns,
)
from madcap_tui.report.result import final_position, result_parts
from madcap_tui.voting.agreement import of_points

Fields = dict[str, Any]


def as_json(state: RunState) -> Fields:
    return RunReport(**report_fields(state)).model_dump()


def report_fields(state: RunState) -> Fields:
    """Gather the fields of a `RunReport`. From each record here, it takes only the keys that it declares."""
    started, entries = state.started, ledger(state)
    return {
        "id": state.id,
        "mode": started.mode,
        "status": state.status,
        "error": state.error,
        "question": started.question,
        "rephrased": state.rephrased and state.rephrased.text,
        "verdict": _verdict(state),
        "rounds": [_round(state, each, entries) for each in state.answered_rounds],
        "ballots": [ballot for poll in state.final_polls for ballot in _ballots(poll)],
        "evidence": [
            dict(each.look, id=each.id, seat=each.seat, outcome=each.result.outcome, text=each.result.shown)
            for each in state.evidence
        ],
        "usage": state.usage,
        "started": started.at.isoformat(timespec="seconds"),
        "seconds": round(state.seconds, 3),
        "cast": _cast(state) if state.seatings else None,
        "seats": [
            dict(usage, cost=usage.cost, seat=seat, reported_models=state.reported_models(seat))
            for seat, usage in state.usage_by_seat.items()
        ],
        "receipt": started.attachments.receipt,
        "clarifications": state.clarifications,
        "rephrased_drift": _flags(state, 0),
        "rephrased_reading": state.rephrased and state.rephrased.reading,
        "rating": state.rating,
        "note": state.noted,
        **{key: found(state) for key, found in _OF_MODE.get(started.mode, {}).items()},
        **(_code_review(state) if started.change else {}),
    }


def _cast(state: RunState) -> Fields:
    """List only the seats that the mode uses."""
    roles, alone = state.cast.roles, ("answerer", "judge", "restater", "reader", "verifier", "embedder")
    return {
        **{wanted: next((seat for role, seat in roles if role == wanted), None) for wanted in alone},
        "critics": [seat for role, seat in roles if role == "critic"],
        "panel": [seat for role, seat in roles if role == "member"],
        "remote": state.seatings[-1].remote,
    }


def _verdict(state: RunState) -> Fields | None:
    decision, parts, checked = state.decision, result_parts(state), state.last(events.VerdictChecked)
    if not (decision and parts):
        return None
    return {
        **dict(decision),
        **dict(decision.label),
        "position": final_position(state, decision),
        "judge_confidence": decision.label.judged,
        "reading": checked and checked.reading,
        "checked": [dict(each, quote=_quote(each.quote)) for each in stated_facts(state)],
        "drift": checked.changes if checked else [],
        "exhibits": parts.stored_exhibits,
        "caveats": [*caveats(state), *filter(None, [memory_notice(state.recalled)])],
    }


def _round(state: RunState, each: Round, entries: list[LedgerEntry]) -> Fields:
    return {
        "answer": each.answer,
        "given": state.is_given(each.number),
        "claims": each.restated.claims if each.restated else [],
        "exhibits": each.restated.exhibits if each.restated else [],
        "drift": _flags(state, each.number),
        "reading": each.restated and each.restated.reading,
        "critiqued": each.critiqued is not None,
        "objections": [_objection(entry) for entry in entries if entry.objection.round == each.number],
    }


def _objection(entry: LedgerEntry) -> Fields:
    ruling, reason = (entry.outcome.status, entry.outcome.reason) if entry.outcome else (None, None)
    quotes = list(map(_quote, entry.objection.quotes))
    return dict(entry.objection, quotes=quotes, reply=entry.reply, ruling=ruling, reason=reason)


def _quote(quote: Quote) -> Fields:
    return dict(quote, source=quote.place if quote.verified else None, verified=quote.verified)


def _flags(state: RunState, number: int) -> list[Fields]:
    flags = [flag for flag in state.flags if flag.round == number]
    return [
        dict(each.drift, quote=flagged_words(each, state), dismissed=each in state.dismissed)
        for each in flags
    ]


def _ballots(poll: events.Tallied) -> list[Fields]:
    weights = poll.tally.weights
    return [
        dict(each, round=poll.round, part=poll.part, weight=weights[each.member]) for each in poll.positions
    ]


def _polls(state: RunState) -> list[Fields]:
    checks = {check.part: check for check in state.all(events.Verified)}
    return [
        {
            **dict(poll),
            **dict(poll.tally),
            "leader": poll.tally.leader,
            "ballots": _ballots(poll),
            "verifier": checks.get(poll.part) if poll in state.final_polls else None,
        }
        for poll in sorted(state.all(events.Tallied), key=lambda poll: (poll.part, poll.round))
    ]


def _audit(state: RunState) -> Fields | None:
    audited, memory = state.last(events.Audited), state.last(events.MemorySent)
    if not (audited and memory):
        return None
    decided = state.last(events.UserDecided)
    return {
        **dict(memory),
        "result": audit_result(state),
        "agreement": of_points(audited.points),
        "rounds": audited.round,
        "points": audited.points,
        "decision": decided and decided.text,
    }


def _reviews(state: RunState) -> list[Fields]:
    return [
        dict(scored, candidates=[_candidate(each, chosen_in(scored, state)) for each in scored.candidates])
        for scored in state.all(events.Scored)
    ]


def _candidate(candidate: Candidate, chosen: Candidate | None) -> Fields:
    marks = [dict(each, scores=dict(zip(CRITERIA, each.scores, strict=True))) for each in candidate.marks]
    scores = dict(zip(CRITERIA, candidate.combined, strict=True))
    return dict(candidate, chosen=candidate == chosen, scores=scores, assessments=marks)


def _steps(state: RunState) -> list[Fields]:
    return [
        {
            **dict(step),
            "seat": turn and turn.seat,
            "status": status,
            "text": turn.text if turn and turn.step == Step.WORK else None,
        }
        for step, turn, status in step_turns(state)
    ]


def _findings(state: RunState) -> object:
    """List the findings, or None until they are in: an empty list would read as a clean review."""
    return list(map(_finding, state.standing_findings)) if state.last(events.FindingsChecked) else None


def _refuted(state: RunState) -> list[Fields]:
    return list(map(_finding, state.refuted_findings))


def _finding(finding: CheckedFinding) -> Fields:
    quotes, repeats = list(map(_quote, finding.quotes)), list(map(_finding, finding.repeats))
    return dict(finding, quotes=quotes, repeats=repeats)


def _code_review(state: RunState) -> Fields:
    review = review_of(state)
    return {
        "change": state.started.change,
        "dismissed": list(map(_finding, review.dismissed)),
        "not_reviewed": state.unreviewed,
        "blocks": review.blocks,
    }


_OF_MODE: dict[ModeName, dict[str, Callable[[RunState], object]]] = {
    "vote": {"polls": _polls},
    "roundtable": {"polls": _polls},
    "audit": {"audit": _audit},
    "review": {"reviews": _reviews},
    "pipeline": {"steps": _steps, "findings": _findings, "refuted": _refuted},
}
