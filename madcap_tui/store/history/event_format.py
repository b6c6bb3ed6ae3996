"""Events as history.db holds them: a version, a kind, and the fields as JSON."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from madcap_tui.core import events
from madcap_tui.core.events import Event

# The names are the stored format, and never change. The classes may be called anything.
KINDS: dict[str, type[Event]] = {
    "run_started": events.RunStarted,
    "seated": events.Seated,
    "turn_started": events.TurnStarted,
    "prompted": events.Prompted,
    "try_failed": events.TryFailed,
    "turn_finished": events.TurnFinished,
    "turn_broke": events.TurnFailed,
    "clarification_asked": events.ClarificationAsked,
    "clarification_answered": events.ClarificationAnswered,
    "recalled": events.Recalled,
    "rephrased": events.Rephrased,
    "notes_sent": events.NotesSent,
    "restated": events.Restated,
    "critiqued": events.Critiqued,
    "ruled": events.Ruled,
    "noted": events.Noted,
    "user_objected": events.UserObjected,
    "round_added": events.RoundAdded,
    "verdict_called": events.VerdictCalled,
    "flag_toggled": events.FlagToggled,
    "answer_cut": events.AnswerCut,
    "tallied": events.Tallied,
    "verified": events.Verified,
    "memory_sent": events.MemorySent,
    "audited": events.Audited,
    "user_decided": events.UserDecided,
    "scored": events.Scored,
    "arbitrated": events.Arbitrated,
    "judge_departed": events.JudgeDeparted,
    "kin_served": events.RelatedModelsServed,
    "lineages_checked": events.LineagesChecked,
    "verdict_checked": events.VerdictChecked,
    "findings_checked": events.FindingsChecked,
    "rated": events.Rated,
    "graded": events.Graded,
    "run_ended": events.RunEnded,
}
_NAMES = {shape: kind for kind, shape in KINDS.items()}


_ROLES_IN_VERSION_1 = {
    "debate": "answerer critic judge restater",
    "vote": "member judge verifier embedder",
    "roundtable": "member judge embedder",
    "audit": "member judge",
    "review": "answerer critic judge",
    "pipeline": "answerer critic judge",
    "single": "answerer judge",
    "self-refine": "answerer judge",
}


def _from_version_1(kind: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A flag's kind said whether it was firm, and a rephrasing was stored only once it was final."""
    if kind == "seated":
        fields["cast"]["in_use"] = _ROLES_IN_VERSION_1[fields["cast"]["mode"]].split()
    match kind:
        case "rephrased":
            flags, fields["mendable"] = fields["drift"], False
        case "restated":
            flags = [*fields["mended"], *(flag for each in fields["passages"] for flag in each["drift"])]
        case "flag_toggled":
            flags = [fields["drift"]]
        case _:
            flags = []
    for flag in flags:
        flag["firm"] = flag["kind"] not in ("dropped", "added")
    return fields


# Append only. Each takes the fields of an event from one version to the next. A new kind, and a field that is
# added, renamed or given a new value, needs one, if only so that an older MADCAP knows not to read it. A new
# migration of the database in the same release does that too.
UPGRADES: list[Callable[[str, dict[str, Any]], dict[str, Any]]] = [_from_version_1]


class NewerEventError(Exception):
    pass


class StoredEvent(NamedTuple):
    version: int
    kind: str
    body: str | bytes


def encoded(event: Event) -> StoredEvent:
    return StoredEvent(len(UPGRADES) + 1, _NAMES[type(event)], event.model_dump_json())


def decoded(version: int, kind: str, body: str | bytes) -> Event:
    if version > len(UPGRADES) + 1:
        raise NewerEventError
    for upgrade in UPGRADES[version - 1 :]:
        body = json.dumps(upgrade(kind, json.loads(body)))
    return KINDS[kind].model_validate_json(body)
