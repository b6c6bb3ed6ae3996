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
from madcap_tui.rules.wording.words import NOT

_MOST_TO_SWAP = 8
"""Among more numbers than this, a clause no longer tells whose is whose."""

# What a unit or a multiplier in an unknown language could account for.
_CONVERSIONS = (7, 12, 24, 30, 60, 365, 1024, 3600, *(10**power for power in range(2, 13)))
_FLOORS = ("at least", "over")
_BOUND_WORDS = "over above more greater under below less fewer least most 이상 이하 초과 미만"
_DOWNWARD = re.compile(
    r"\b(?:less|fewer|low|below|down|drop|f[ae]ll|los[set]|cut|sav|reduc|decr|decl|shr[aiu]nk|defic|negative"
    r"|smaller|cheaper|faster|slower|short|behind)|감소|하락|줄|낮|손실|적자|절감",
    re.IGNORECASE,
)
_GLOSS = re.compile(r"\d[^\d(]{0,12}\((?:about |roughly |~|약 )?([^()]{1,20})\)")


def number_drift(passage: Comparison) -> Iterator[Drift]:
    new = _missing(passage.claims, passage.source)
    for old in _missing(passage.source, passage.claims):
        gone = not passage.all_claims.states(old)
        if any(_is_the_rest(old, other) for other in new):
            continue
        if successor := next((other for other in new if _replaces(other, old, gone, passage)), None):
            new.remove(successor)
            yield _changed(old.text, successor.text)
        elif gone and old.sure and not (_is_gloss(old, passage) or _is_ratio(old, passage.claims)):
            yield passage.loss("number", old.text)
    yield from _recounted(passage, new)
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


def _is_the_rest(old: Quantity, new: Quantity) -> bool:
    """What shrinks "to a tenth" shrinks "by 90%"."""
    is_fraction = old.dimension == new.dimension == "percent" and "%" not in old.text
    return is_fraction and isinstance(old.value, float) and new.value == 100 - old.value


def _recounted(passage: Comparison, new: list[Quantity]) -> Iterator[Drift]:
    """In "four threads use four cores", the first four would hide a change to the second."""
    counts = {(each.value, each.noun) for each in passage.claims.quantities}
    lost = {each.noun: each for each in passage.source.quantities if (each.value, each.noun) not in counts}
    for each in new:
        old = lost.get(each.noun) if each.noun and each.sure else None
        if old and old.sure and old.dimension == each.dimension and not passage.whole_source.states(each):
            yield _changed(old.text, each.text)


def _is_gloss(quantity: Quantity, passage: Comparison) -> bool:
    """In "100 °C (212 °F)", the second number says the first again."""
    return quantity.text in _GLOSS.findall(passage.source.text)


def _is_ratio(quantity: Quantity, claims: Side) -> bool:
    """From 200 ms to 100 ms says "2x" already."""
    values = [each.value for each in claims.quantities[:_MOST_TO_SWAP] if isinstance(each.value, float)]
    ratios = [large / small for small, large in combinations(sorted(filter(None, values)), 2)]
    return quantity.dimension == "times" and quantity.value in ratios


def _changed_qualifiers(passage: Comparison) -> Iterator[Drift]:
    """The same number, but per minute for per second, or at most for at least."""
    restated: dict[object, list[Quantity]] = {}
    for quantity in passage.claims.quantities:
        restated.setdefault(quantity.value, []).append(quantity)
    for old in passage.source.quantities:
        same = restated.get(old.value, []) if old.sure else []
        if old.period and same and all(new.period not in ("", old.period) for new in same):
            yield _changed(f"{old.text} per {old.period}", f"{same[0].text} per {same[0].period}")
        elif same and all(_is_turned_round(old, new, passage) for new in same):
            yield _changed(f"{old.bound} {old.text}", f"{same[0].bound} {same[0].text}")
        elif old.dimension and same and all(_changes_sign(old, new, passage) for new in same):
            yield _changed("-" * old.negative + old.text, "-" * same[0].negative + same[0].text)


def _is_turned_round(old: Quantity, new: Quantity, passage: Comparison) -> bool:
    if {old.bound, new.bound} == {"at least", "at most"}:
        return True
    if not (old.bound and new.bound) or (old.bound in _FLOORS) == (new.bound in _FLOORS):
        return False
    # "Slow over 5 GB" may become "fast under 5 GB", so nothing else may have changed.
    sentence, claim = (
        next(each for each in side.statements if quantity in each.quantities)
        for side, quantity in ((passage.source, old), (passage.claims, new))
    )
    added = claim.ideas - sentence.ideas - {"if", "when", *ideas(_BOUND_WORDS)}
    return not added and (NOT in sentence.ideas) == (NOT in claim.ideas)


def _changes_sign(old: Quantity, new: Quantity, passage: Comparison) -> bool:
    unsigned = passage.claims if old.negative else passage.source
    return old.negative != new.negative and not _DOWNWARD.search(unsigned.text)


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
