"""Finds objections that only copy a claim or repeat one another, and merges the repeats."""

import re
from collections.abc import Iterable

from madcap_tui.core.domain import Objection
from madcap_tui.core.state import RunState

_FRAMING = re.compile(
    r"^(?:[-•>] |[\[(*]{0,2}(?:(?:claim #?|objection #?|[co])?\d{1,3}|objection|(?:the )?claim)"
    r"(?: says| states)?(?:[.:)\]*]{1,3}| -) |the (?:answer|claim) (?:claims|says|states) that )+"
    r"|[(\[]claim #?\d{1,3}[)\]]",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"[^\s.,;:!\"'“”*`]+|!(?=[ =]{0,3}\w)")


def only_copies(objection: Objection, state: RunState) -> bool:
    """Whether an objection merely repeats the words of one or more claims, as weak models do."""
    if any(quote.evidence for quote in objection.quotes):
        return False  # Its point may lie in the result that it quotes.
    restated = state.rounds[objection.round - 1].restated
    rest = _wording(_FRAMING.sub("", objection.text))
    for claim in sorted(map(_wording, restated.claims if restated else ()), key=len, reverse=True):
        rest = rest.replace(claim, " ")
    return not rest.strip()


def _wording(text: str) -> str:
    return f" {' '.join(_WORD.findall(text.casefold()))} "


def identical_pairs(objections: Iterable[Objection]) -> list[tuple[int, int]]:
    """The places, from 1, of each objection that repeats an earlier one and of that earlier one."""
    first: dict[object, int] = {}
    pairs = [
        (place, first.setdefault((each.claim, each.exhibit, _words(each)), place))
        for place, each in enumerate(objections, 1)
    ]
    return [(place, original) for place, original in pairs if place != original]


def _words(objection: Objection) -> tuple[str, ...]:
    """An objection's words, in order: "A is slower than B" does not repeat "B is slower than A"."""
    return tuple(objection.text.casefold().rstrip(".!").split())


def merged(objections: list[Objection], pairs: Iterable[tuple[int, int]], first: int = 1) -> list[Objection]:
    """Merge the objections at each pair of places, from 1, into the earlier. Number them from `first`."""
    kept = dict(enumerate(objections, 1))
    root_of = {number: number for number in kept}
    for pair in pairs:
        roots = sorted({root_of[number] for number in pair if number in root_of})
        if len(roots) < 2:
            continue
        original, repeat = kept[roots[0]], kept.pop(roots[1])
        root_of = {number: roots[0] if at == roots[1] else at for number, at in root_of.items()}
        reworded = (repeat.text,) if _words(repeat) != _words(original) else ()
        kept[roots[0]] = original.model_copy(
            update={
                "severity": "major" if "major" in (original.severity, repeat.severity) else "minor",
                "quotes": tuple(dict.fromkeys(original.quotes + repeat.quotes)),
                "critics": tuple(sorted({*original.critics, *repeat.critics})),
                "other_wordings": original.other_wordings + reworded + repeat.other_wordings,
            }
        )
    return [each.model_copy(update={"number": number}) for number, each in enumerate(kept.values(), first)]
