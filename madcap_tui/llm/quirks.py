"""Remember what a model's server has refused, and leave it out of later requests."""

import re
from dataclasses import dataclass, field

from madcap_tui.llm.failures import RejectedError
from madcap_tui.llm.wire.fields import Json

_SMALLEST_CAP = 256
_CAUTIOUS_CAP = 2048

# A request works without these fields. Each stands beside the words in which servers refuse it.
_DISPENSABLE = {
    "stream": "verified to stream",
    "stream_options": "stream_options|include_usage|verified to stream",
    "store": r"\bstore\b",
    "response_format": "response.format|json.(object|mode|validate)|schema|structured output|grammar",
    "output_config": "output.config|output format|schema|structured output",
}
_LIMIT_AND_REQUEST = re.compile(
    r"(?:request too large.{0,200}?limit|maximum context length is):? ([\d,]{1,15})"
    r".{0,200}?requested:? (?:about )?([\d,]{1,15})",
    re.IGNORECASE,
)
_CAP_TOO_HIGH = re.compile(r"max_(completion_)?tokens.{0,60}(too large|less than|at most|maximum|range)")
# OpenRouter wants credit for the whole cap.
_AFFORDABLE = re.compile(r"can only afford (\d{1,9})")
_FIGURE = re.compile(r"(?<![\w.-])\d{3,6}(?![\w-])")


@dataclass
class Quirks:
    highest_cap: int | None = None
    _dropped: set[str] = field(default_factory=set)
    _wants_completion_cap: bool = False

    def applied(self, body: Json) -> Json:
        body = {name: value for name, value in body.items() if name not in self._dropped}
        if self._wants_completion_cap and "max_tokens" in body:
            body["max_completion_tokens"] = body.pop("max_tokens")
        return body

    def learn(self, rejected: RejectedError, body: Json, cap: int) -> str | None:
        """Record a change that could get past this rejection, and describe it. None if there is none."""
        if lower := _lower_cap(rejected, cap):
            self.highest_cap = lower
            return f"The next try asks for at most {lower:,} tokens."
        if rejected.status not in (400, 422):
            return None
        if "max_tokens" in body and re.search("use 'max_completion_tokens'", rejected.body, re.IGNORECASE):
            self._wants_completion_cap = True
            return "The next try sends max_completion_tokens."
        refused = [
            name
            for name, words in _DISPENSABLE.items()
            if name in body and re.search(words, rejected.body, re.IGNORECASE)
        ]
        self._dropped.update(refused)
        return f"The next try goes without {' and '.join(refused)}." if refused else None


def _lower_cap(rejected: RejectedError, cap: int) -> int | None:
    if figures := _LIMIT_AND_REQUEST.search(rejected.reason):
        limit, requested = (int(figure.replace(",", "") or 0) for figure in figures.groups())
        # Leave some of the room for the longer prompts to come.
        lower = (cap - (requested - limit)) * 3 // 4
    elif affordable := _AFFORDABLE.search(rejected.reason):
        lower = int(affordable[1]) * 3 // 4
    elif rejected.status == 400 and _CAP_TOO_HIGH.search(rejected.reason):
        named = (figure for figure in map(int, _FIGURE.findall(rejected.reason)) if figure < cap)
        lower = max(named, default=_CAUTIOUS_CAP)
    elif rejected.status == 413:
        lower = _CAUTIOUS_CAP
    else:
        return None
    return lower if _SMALLEST_CAP <= lower < cap else None
