"""A run as the one object that `--json` prints."""

from typing import Any

from madcap_tui import events
from madcap_tui.domain import Usage
from madcap_tui.export.wording import caveats
from madcap_tui.rules.agreement import of_points
from madcap_tui.rules.ledger import Entry, ledger
from madcap_tui.run_state import Round, RunState

Json = dict[str, Any]

_RESULTS: dict[str, type[events.Result]] = {
    "polls": events.Tallied,
    "checks": events.Verified,
    "reviews": events.Scored,
}


def failure_as_json(error: str | None) -> Json:
    """For a run that never began. It has every key that scripts read in any other."""
    return {
        "id": None,
        "mode": "debate",
        "status": "failed",
        "error": error,
        "question": None,
        "rephrased": None,
        "rounds": [],
        "ballots": [],
        "verdict": None,
        "usage": _usage(Usage()),
    }


def as_json(state: RunState) -> Json:
    entries = ledger(state)
    return failure_as_json(state.error) | {
        "id": state.id,
        "mode": state.started.mode,
        "status": state.status,
        "started": state.started.at.isoformat(timespec="seconds"),
        "question": state.started.question,
        "rephrased": state.rephrased.text if state.rephrased else None,
        "rephrased_drift": _drift(state, 0),
        "clarifications": [{"question": each.question, "reply": each.reply} for each in state.clarifications],
        "receipt": [line.model_dump() for line in state.started.attachments.receipt],
        "cast": state.seatings[-1].cast.model_dump() if state.seatings else None,
        "rounds": [_round(state, each, entries) for each in state.answered_rounds],
        "ballots": [
            {"round": poll.round, "part": poll.part, **each.model_dump(exclude={"member"})}
            for poll in state.final_polls
            for each in poll.positions
        ],
        **_results(state),
        "verdict": _verdict(state),
        "rating": state.rating,
        "note": state.noted.model_dump() if state.noted else None,
        "usage": _usage(state.usage),
        "seats": [
            {"seat": seat, "reported_models": state.reported_models(seat), **_usage(usage)}
            for seat, usage in state.usage_by_seat.items()
        ],
    }


def _results(state: RunState) -> Json:
    """What the run's mode found, each under a key that other modes leave out."""
    found: Json = {
        name: [each.model_dump() for each in results]
        for name, kind in _RESULTS.items()
        if (results := state.all(kind))
    }
    if checked := state.last(events.FindingsChecked):
        found |= checked.model_dump()
    if (audited := state.last(events.Audited)) and state.decision:
        memory, decided = state.last(events.MemorySent), state.last(events.UserDecided)
        found["audit"] = {
            "result": "AUDIT-HUMAN" if state.decision.needs_human else "AUDIT-DONE",
            "agreement": of_points(audited.points),
            "decision": decided.text if decided else None,
            **audited.model_dump(),
            **(memory.model_dump(include={"lessons", "precedents"}) if memory else {}),
        }
    if steps := [turn for turn in state.turns.values() if turn.step == "work"]:
        found["steps"] = [
            {"name": turn.title, "seat": turn.seat, "status": turn.status, "text": turn.text}
            for turn in steps
        ]
    return found


def _round(state: RunState, each: Round, entries: list[Entry]) -> Json:
    return {
        "answer": each.answer,
        "claims": list(each.restated.claims) if each.restated else [],
        "drift": _drift(state, each.number),
        "objections": [
            {
                **entry.objection.model_dump(exclude={"round"}),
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
    return [{**flag.drift.model_dump(), "dismissed": flag in state.dismissed} for flag in flags]


def _verdict(state: RunState) -> Json | None:
    if (decision := state.decision) is None:
        return None
    return {
        "answer": decision.answer,
        "explanation": decision.explanation,
        "confidence": decision.label.confidence,
        "judge_confidence": decision.label.judged,
        "reasons": list(decision.label.reasons),
        "uncertainty": decision.uncertainty,
        "opinion": decision.opinion,
        "caveats": caveats(state),
    }


def _usage(usage: Usage) -> Json:
    return {**usage.model_dump(include={"calls", "input_tokens", "output_tokens"}), "cost": usage.cost}
