"""Numbers that a restatement changed or lost."""

import math
import re
from collections.abc import Iterator
from itertools import combinations

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.statement import Comparison, Side
from madcap_tui.rules.wording.negative_words import CLAUSE_BREAK
from madcap_tui.rules.wording.quantities import Quantity
from madcap_tui.rules.wording.vocabulary import ideas

_MOST_TO_SWAP = 8
"""Among more numbers than this, a clause no longer tells whose is whose."""

# What a unit or a multiplier in an unknown language could account for.
_CONVERSIONS = (7, 12, 24, 30, 60, 365, 1024, 3600, *(10**power for power in range(2, 13)))
_GLOSS = re.compile(r"\d[^\d(]{0,12}\((?:about |roughly |~|약 )?([^()]{1,20})\)")


def number_drift(passage: Comparison) -> Iterator[Drift]:
    new = _missing(passage.claims, passage.source)
    for old in _missing(passage.source, passage.claims):
        gone = not passage.all_claims.states(old)
        if successor := next((other for other in new if _replaces(other, old, gone, passage)), None):
            new.remove(successor)
            yield _changed(old.text, successor.text)
        elif gone and old.sure and not _is_gloss(old, passage):
            yield Drift(kind="number", text=f"lost the number {old.text}")
    yield from _changed_qualifiers(passage)
    yield from _swapped(passage)


def digit_drift(passage: Comparison) -> Iterator[Drift]:
    """For languages whose number words are unknown: only digits that became other digits."""
    new = _missing_digits(passage.claims, passage.whole_source)
    for old in _missing_digits(passage.source, passage.all_claims):
        if successor := next((other for other in new if not _convertible(old, other)), None):
            new.remove(successor)
            yield _changed(old.text, successor.text)


def _changed(old: str, new: str) -> Drift:
    return Drift(kind="number", text=f"{old} became {new}")


def _missing(side: Side, other: Side) -> list[Quantity]:
    return list({q.offers: q for q in side.quantities if not other.states(q)}.values())


def _replaces(new: Quantity, old: Quantity, gone: bool, passage: Comparison) -> bool:
    same_kind = new.dimension == old.dimension and (bool(old.dimension) or new.noun == old.noun)
    invented = not passage.whole_source.states(new)
    if old.sure and new.sure:
        return same_kind or (gone and invented)
    if old.sure:
        return same_kind and gone
    # "Doubles" may become "triples", and "one server" "three servers"; but "no" is not a count.
    return same_kind and invented and old.value != 0 and (new.sure or _both_plain(old, new))


def _both_plain(old: Quantity, new: Quantity) -> bool:
    """Loose words that still differ for certain: "daily" and "weekly", but not "a second" and "a day"."""
    return bool(old.dimension) and not any(q.text.lower().startswith(("a ", "an ")) for q in (old, new))


def _is_gloss(quantity: Quantity, passage: Comparison) -> bool:
    """In "100 °C (212 °F)", the second number says the first again."""
    return quantity.text in _GLOSS.findall(passage.source.text)


def _changed_qualifiers(passage: Comparison) -> Iterator[Drift]:
    """The same number, but per minute for per second, or at most for at least."""
    restated: dict[object, list[Quantity]] = {}
    for quantity in passage.claims.quantities:
        restated.setdefault(quantity.value, []).append(quantity)
    for old in passage.source.quantities:
        same = restated.get(old.value, []) if old.sure else []
        if old.period and same and all(new.period not in ("", old.period) for new in same):
            yield _changed(f"{old.text} per {old.period}", f"{same[0].text} per {same[0].period}")
        elif old.bound and same and all(new.bound not in ("", old.bound) for new in same):
            yield _changed(f"at {old.bound} {old.text}", f"at {same[0].bound} {same[0].text}")


def _swapped(passage: Comparison) -> Iterator[Drift]:
    """Two numbers that each stand in the clause that the other stood in."""
    before, after = _settings(passage.source), _settings(passage.claims)
    kept = [value for value in before if value in after]
    for one, other in combinations(kept, 2):
        (first, own), (second, others) = before[one], before[other]
        if all(
            after[value][1] & (theirs - ours) and not after[value][1] & (ours - theirs)
            for value, ours, theirs in ((one, own, others), (other, others, own))
        ):
            yield Drift(kind="number", text=f"{first} and {second} changed places")


def _settings(side: Side) -> dict[float | str, tuple[str, set[str]]]:
    """Each number's text, and the words of the clauses that hold it."""
    settings: dict[float | str, tuple[str, set[str]]] = {}
    numbers = [quantity for quantity in side.quantities if quantity.sure]
    if 2 <= len(numbers) <= _MOST_TO_SWAP:
        clauses = [clause for each in side.statements for clause in CLAUSE_BREAK.split(each.text)]
        for number in numbers:
            words = {idea for clause in clauses if number.text in clause for idea in ideas(clause)}
            settings[number.value] = number.text, {word for word in words if word.isalpha()}
    return settings


def _missing_digits(side: Side, other: Side) -> list[Quantity]:
    return [q for q in side.quantities if q.sure and _digits(q) and not other.states(q)]


def _digits(quantity: Quantity) -> int:
    """Without separators, since 1.500 and 1,500 each mean two things around the world."""
    return int(re.sub(r"\D", "", quantity.text) or 0)


def _convertible(old: Quantity, new: Quantity) -> bool:
    small, large = sorted((_digits(old), _digits(new)))
    if small == large:
        return True
    if old.noun == new.noun and old.dimension == new.dimension:
        return False
    scaled = small < 1000 and str(small).rstrip("0") == str(large).rstrip("0")
    return scaled or any(math.isclose(large / small, ratio) for ratio in _CONVERSIONS)
