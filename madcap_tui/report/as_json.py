"""A run as the one object that `--json` prints.

Scripts rely on these keys, so each is spelt out here: a change to a stored type must not reach them.
"""

from collections.abc import Callable
from typing import Any

from madcap_tui.checks.ledger import LedgerEntry, ledger
from madcap_tui.core import events
from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Exhibit, Role, SecondReading, Usage
from madcap_tui.core.panels import CRITERIA, AuditPoint, Candidate
from madcap_tui.core.state import Round, RunState
from madcap_tui.core.steps import Step
from madcap_tui.report.phrases import audit_result, caveats, chosen_in, memory_notice, step_turns
from madcap_tui.report.result import final_position, result_of
from madcap_tui.voting.agreement import of_points

Json = dict[str, Any]


def failure_as_json(error: str | None) -> Json:
    """For a run that never began. It has every key that all modes share."""
    return {
        "id": None,
        "mode": None,
        "status": "failed",
        "error": error,
        "question": None,
        "rephrased": None,
        "verdict": None,
        "rounds": [],
        "ballots": [],
        "usage": _usage(Usage()),
        "started": None,
        "seconds": 0.0,
        "cast": None,
        "seats": [],
        "receipt": [],
        "clarifications": [],
        "rephrased_drift": [],
        "rephrased_reading": None,
        "rating": None,
        "note": None,
    }


def as_json(state: RunState) -> Json:
    started, entries = state.started, ledger(state)
    return failure_as_json(state.error) | {
        "id": state.id,
        "mode": started.mode,
        "status": state.status,
        "question": started.question,
        "rephrased": state.rephrased.text if state.rephrased else None,
        "verdict": _verdict(state),
        "rounds": [_round(state, each, entries) for each in state.answered_rounds],
        "ballots": [ballot for poll in state.final_polls for ballot in _ballots(poll)],
        "usage": _usage(state.usage),
        "started": started.at.isoformat(timespec="seconds"),
        "seconds": round(state.seconds, 3),
        "cast": _cast(state) if state.seatings else None,
        "seats": [
            {"seat": seat, "reported_models": state.reported_models(seat), **_usage(usage)}
            for seat, usage in state.usage_by_seat.items()
        ],
        "receipt": [_keys(line, "name outcome detail unread") for line in started.attachments.receipt],
        "clarifications": [_keys(each, "question reply") for each in state.clarifications],
        "rephrased_drift": _drift(state, 0),
        "rephrased_reading": _reading(state.rephrased.reading) if state.rephrased else None,
        "rating": state.rating,
        "note": _keys(state.noted, "outcome text summary") if state.noted else None,
        **{key: found(state) for key, found in _OF_MODE.get(started.mode, {}).items()},
    }


def _keys(record: object, names: str) -> Json:
    return {name: getattr(record, name) for name in names.split()}


def _usage(usage: Usage) -> Json:
    return _keys(usage, "calls input_tokens output_tokens cost")


def _cast(state: RunState) -> Json:
    """Only the seats that the mode uses."""

    def seats(wanted: Role) -> list[str]:
        return [seat for role, seat in state.cast.roles if role == wanted]

    alone: tuple[Role, ...] = ("answerer", "judge", "restater", "reader", "verifier", "embedder")
    return {
        **{role: next(iter(seats(role)), None) for role in alone},
        "critics": seats("critic"),
        "panel": seats("member"),
        "remote": state.seatings[-1].remote,
    }


def _verdict(state: RunState) -> Json | None:
    decision, result = state.decision, result_of(state)
    if not (decision and result):
        return None
    checked = state.last(events.VerdictChecked)
    return {
        **_keys(decision, "answer explanation uncertainty opinion stance unchecked"),
        "position": final_position(state, decision),
        **_keys(decision.label, "confidence reasons"),
        "chain": [_keys(link, "name holds lowers ceiling text") for link in result.chain],
        "judge_confidence": decision.label.judged,
        "reading": _reading(checked.reading) if checked else None,
        "drift": [_keys(each, "kind text quote") for each in checked.changes] if checked else [],
        "exhibits": [_exhibit(each) for each in result.exhibits],
        "caveats": [*caveats(state), *filter(None, [memory_notice(state.recalled)])],
    }


def _reading(reading: SecondReading | None) -> Json | None:
    return _keys(reading, "outcome reader") if reading else None


def _exhibit(exhibit: Exhibit) -> Json:
    return _keys(exhibit, "label language content")


def _round(state: RunState, each: Round, entries: list[LedgerEntry]) -> Json:
    return {
        "answer": each.answer,
        "claims": each.restated.claims if each.restated else [],
        "exhibits": list(map(_exhibit, each.restated.exhibits)) if each.restated else [],
        "drift": _drift(state, each.number),
        "reading": _reading(each.restated.reading) if each.restated else None,
        "critiqued": each.critiqued is not None,
        "objections": [
            {
                **_keys(entry.objection, "number claim exhibit text severity critics other_wordings"),
                "reply": entry.reply,
                "ruling": entry.outcome.status if entry.outcome else None,
                "reason": entry.outcome.reason if entry.outcome else None,
            }
            for entry in entries
            if entry.objection.round == each.number
        ],
    }


def _drift(state: RunState, number: int) -> list[Json]:
    flags = [flag for flag in state.flags if flag.round == number]
    return [
        {**_keys(flag.drift, "kind text quote firm"), "dismissed": flag in state.dismissed} for flag in flags
    ]


def _ballots(poll: events.Tallied) -> list[Json]:
    return [
        {
            **_keys(poll, "round part"),
            **_keys(each, "member seat status answer cluster confidence reasoning new_reason shown"),
            "weight": poll.tally.weights[each.member],
        }
        for each in poll.positions
    ]


def _polls(state: RunState) -> list[Json]:
    checks = {check.part: _keys(check, "answer agrees") for check in state.all(events.Verified)}
    return [
        {
            **_keys(poll, "round part question"),
            **_keys(poll.tally, "rule leader passed tied bar probability survives_liars"),
            "clusters": [_keys(each, "answer members share score") for each in poll.tally.clusters],
            "ballots": _ballots(poll),
            "other_rules": poll.other_rules,
            "verifier": checks.get(poll.part) if poll in state.final_polls else None,
        }
        for poll in sorted(state.all(events.Tallied), key=lambda poll: (poll.part, poll.round))
    ]


def _audit(state: RunState) -> Json | None:
    audited, memory = state.last(events.Audited), state.last(events.MemorySent)
    if not (audited and memory):
        return None
    decided = state.last(events.UserDecided)
    return {
        "result": audit_result(state),
        "agreement": of_points(audited.points),
        "rounds": audited.round,
        "points": list(map(_point, audited.points)),
        "decision": decided.text if decided else None,
        **_keys(memory, "lessons precedents"),
    }


def _point(point: AuditPoint) -> Json:
    marks = [_keys(mark, "member seat agrees reason") for mark in point.marks]
    return {**_keys(point, "text standing agreed"), "marks": marks}


def _reviews(state: RunState) -> list[Json]:
    return [
        {
            "round": scored.round,
            "candidates": [
                _candidate(each, chosen=each == chosen_in(scored, state)) for each in scored.candidates
            ],
        }
        for scored in state.all(events.Scored)
    ]


def _candidate(candidate: Candidate, *, chosen: bool) -> Json:
    return {
        "text": candidate.text,
        "chosen": chosen,
        "scores": dict(zip(CRITERIA, candidate.combined, strict=True)),
        "assessments": [
            {**_keys(each, "critic suggestion"), "scores": dict(zip(CRITERIA, each.scores, strict=True))}
            for each in candidate.marks
        ],
    }


def _steps(state: RunState) -> list[Json]:
    return [
        {
            **_keys(step, "name inputs"),
            "seat": turn.seat if turn else None,
            "status": turn.status if turn else "waiting",
            "text": turn.text if turn and turn.step == Step.WORK else None,
        }
        for step, turn in step_turns(state)
    ]


def _findings(state: RunState) -> list[Json] | None:
    """Null until they are in: an empty list would read as a clean review."""
    checked = state.last(events.FindingsChecked)
    return [_keys(each, "file line severity text located") for each in checked.findings] if checked else None


_OF_MODE: dict[ModeName, dict[str, Callable[[RunState], object]]] = {
    "vote": {"polls": _polls},
    "roundtable": {"polls": _polls},
    "audit": {"audit": _audit},
    "review": {"reviews": _reviews},
    "pipeline": {"steps": _steps, "findings": _findings},
}
