"""The objection ledger: what was attacked, what was replied, and how it was ruled."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from madcap_tui.domain import Objection, Outcome
from madcap_tui.run_state import RunState

_RULE = re.compile(r"^[ \t]*+(?:-{3,}+|\*{3,}+)[ \t\r]*+$", re.MULTILINE)
_OPENS_REPLY = re.compile(r"^[ \t#*_>\-\d.]*+(?:O|[Oo]bjection |반론 )(\d{1,4})(?!\d)", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    objection: Objection
    claim: str | None
    reply: str | None
    outcome: Outcome | None


def ledger(state: RunState) -> list[Entry]:
    outcomes = state.decision.outcomes if state.decision else {}
    return [
        Entry(
            objection,
            state.claim_of(objection),
            reply_to(objection.number, rebuttal) if (rebuttal := state.rebuttal_to(objection)) else None,
            outcomes.get(objection.number),
        )
        for objection in state.objections
    ]


def reply_to(number: int, rebuttal: str) -> str:
    """The part of a rebuttal that answers one objection, or all of it when it has no such parts."""
    openings = list(_OPENS_REPLY.finditer(rebuttal))
    ends = [*(opening.start() for opening in openings[1:]), len(rebuttal)]
    for opening, end in zip(openings, ends, strict=False):
        if int(opening[1]) == number:
            return _RULE.split(rebuttal[opening.start() : end])[0].strip()
    return rebuttal


def position_in(rebuttal: str) -> str:
    """A rebuttal is asked to end with a rule, then the position as it now stands."""
    last_reply = max((opening.start() for opening in _OPENS_REPLY.finditer(rebuttal)), default=0)
    return (
        _RULE.split(rebuttal[last_reply:], maxsplit=1)[-1].strip()
        if _RULE.search(rebuttal, last_reply)
        else rebuttal
    )


def identical_pairs(objections: Iterable[Objection]) -> list[tuple[int, int]]:
    """The place of each objection that repeats an earlier one on its claim, with the place of that one."""
    first: dict[object, int] = {}
    pairs = [
        (place, first.setdefault((each.claim, _words(each)), place))
        for place, each in enumerate(objections, 1)
    ]
    return [(place, original) for place, original in pairs if place != original]


def _words(objection: Objection) -> tuple[str, ...]:
    """In order: "A is slower than B" does not repeat "B is slower than A"."""
    return tuple(objection.text.casefold().rstrip(".!").split())


def merged(objections: list[Objection], pairs: Iterable[tuple[int, int]], first: int = 1) -> list[Objection]:
    """Fold each pair of places, counted from 1, into the earlier. Number the rest from `first`."""
    kept = dict(enumerate(objections, 1))
    home = {number: number for number in kept}
    for pair in pairs:
        homes = sorted({home[number] for number in pair if number in home})
        if len(homes) < 2:
            continue
        original, repeat = kept[homes[0]], kept.pop(homes[1])
        home = {number: homes[0] if at == homes[1] else at for number, at in home.items()}
        reworded = _words(repeat) != _words(original)
        kept[homes[0]] = original.model_copy(
            update={
                "severity": "major" if "major" in (original.severity, repeat.severity) else "minor",
                "critics": tuple(sorted({*original.critics, *repeat.critics})),
                "other_wordings": (
                    *original.other_wordings,
                    *[repeat.text][:reworded],
                    *repeat.other_wordings,
                ),
            }
        )
    return [each.model_copy(update={"number": number}) for number, each in enumerate(kept.values(), first)]
