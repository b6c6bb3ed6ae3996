"""Learn the limits on a model's output cap from its server's errors."""

import re
from dataclasses import dataclass

from madcap_tui.core.text import estimate_tokens
from madcap_tui.llm.failures import RejectedError, Workaround
from madcap_tui.llm.wire.format import Call

REFUSALS = (400, 422, 500, 502, None)
"""The statuses of a complaint about the cap. Servers and gateways pass it off as a fault of their own."""

_MIN_CAP = 256
# Above any status code that an error may quote.
_MIN_GUESS = 1000
_CAUTIOUS_CAP = 2048
_USUAL_CAP = 8192
_MAX_CAP = 131_072

_NUMBER = r"(\d[\d,]{0,12})"
_CAP = r"max(?:imum)?[_ ]?(?:completion|output|new)?[_ ]?tokens"
_CONTEXT = re.compile(
    r"(?:context (?:length|limit|window) (?:is|of)|max_model_len[=\w]{0,20}=|\+ \S{1,20} (?:must be <=|>)) ?"
    + _NUMBER
)
_PROMPT = re.compile(
    rf"{_NUMBER} (?:`?inputs?`? tokens|in the messages|of text input|tokens from the input|\+ \d)"
)
_REQUESTED = re.compile(rf"requested:? (?:about )?{_NUMBER}(?![\d,]| output)")
_ALLOWANCE = re.compile(rf"request too large.{{0,200}}?limit:? {_NUMBER}")
# OpenRouter wants credit for the whole cap.
_AFFORDABLE = re.compile(rf"can only afford {_NUMBER}")
_TOO_HIGH = re.compile(
    rf"{_CAP}.{{0,80}}(too (large|high|big)|less than|at most|maximum|range|between|exceed|not be greater|<=)"
    rf"|(at most|exceeds).{{0,60}}({_CAP}|(output|completion) tokens)"
)
_MINIMUM = re.compile(rf"{_CAP}.{{0,60}}?(?:at least|must be greater than|>=)\D{{0,30}}{_NUMBER}")
_BELOW_THINKING = re.compile(rf"{_CAP}.{{0,20}}must be (greater|higher|larger) than.{{0,30}}(think|budget)")
_USED_UP = re.compile(rf"(higher|larger) `?{_CAP}")
_ABOUT_BYTES = re.compile("bytes|entity|size|body|<html")
_FIGURE = re.compile(r"(?<![\w.-])(?:(?<!\[)\d{1,3},\d{3}|\d{3,6})(?![\w-])", re.ASCII)


@dataclass
class CapLimits:
    lowest: int = 0
    highest: int | None = None
    context: int | None = None
    """What a prompt, by `estimate_tokens`, and its cap may come to together."""

    def learn(self, rejected: RejectedError, call: Call) -> Workaround | None:
        """Move the cap, down or up, if the error is about it and it can move."""
        reason, cap = rejected.reason.lower(), call.max_tokens
        if context := _number(_CONTEXT, reason):
            estimated = sum(estimate_tokens(each.content) for each in call.messages)
            prompt = max(_number(_PROMPT, reason) or _number(_REQUESTED, reason) - cap, estimated)
            # vLLM stops counting a prompt once it is too long for the cap, so the figure may be too low.
            lower = max(context - prompt * 5 // 4, (context - prompt) // 2)
            if not _MIN_CAP <= lower < cap:
                return None
            self.context = estimated + lower
        elif rejected.status in REFUSALS and (higher := _higher_cap(reason, cap)):
            if cap >= (self.highest or _MAX_CAP):
                return None
            self.lowest = min(higher, self.highest or _MAX_CAP)
            remedy = f"The next try asks for {self.lowest:,} tokens."
            return Workaround(remedy, billed=bool(_USED_UP.search(reason)))
        elif _MIN_CAP <= (lower := _lower_cap(rejected.status, reason, cap)) < cap:
            self.highest = lower
        else:
            return None
        return _lowered(lower)

    def guess(self, rejected: RejectedError, call: Call) -> Workaround | None:
        """Take a lower figure for the limit, if an error in unknown words names or quotes the cap."""
        reason, cap = rejected.reason.lower(), call.max_tokens
        lower = _figure_below(cap, reason)
        if lower < _MIN_GUESS or not re.search(rf"{_CAP}|\b{cap}\b", reason):
            return None
        self.highest = lower
        return _lowered(lower)


def _lowered(cap: int) -> Workaround:
    return Workaround(f"The next try asks for at most {cap:,} tokens.")


def _figure_below(cap: int, reason: str) -> int:
    figures = (int(figure.replace(",", "")) for figure in _FIGURE.findall(reason))
    return max((figure for figure in figures if figure < cap), default=0)


def _higher_cap(reason: str, cap: int) -> int:
    minimum = _number(_MINIMUM, reason)
    if minimum >= cap or _BELOW_THINKING.search(reason) or _USED_UP.search(reason):
        return max(2 * cap, minimum + _CAUTIOUS_CAP)
    return 0


def _lower_cap(status: int | None, reason: str, cap: int) -> int:
    if (allowance := _number(_ALLOWANCE, reason)) and (requested := _number(_REQUESTED, reason)):
        # Leave some of the room for the longer prompts to come.
        return (cap - (requested - allowance)) * 3 // 4
    if affordable := _number(_AFFORDABLE, reason):
        return affordable * 3 // 4
    if status in REFUSALS and _TOO_HIGH.search(reason):
        return _figure_below(cap, reason) or max(min(cap // 2, _USUAL_CAP), _CAUTIOUS_CAP)
    return _CAUTIOUS_CAP if status == 413 and not _ABOUT_BYTES.search(reason) else 0


def _number(pattern: re.Pattern[str], text: str) -> int:
    found = pattern.search(text)
    return int(found[1].replace(",", "")) if found else 0
