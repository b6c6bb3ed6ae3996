"""Names that a restatement changed or lost."""

import re
from collections.abc import Iterator

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.mentions import Name
from madcap_tui.rules.drift.sounds import sound_alike
from madcap_tui.rules.drift.statement import Comparison, Side
from madcap_tui.rules.wording.words import is_hangul, stems


def name_drift(passage: Comparison) -> Iterator[Drift]:
    names = list({name.key: name for name in passage.source.names}.values())
    missing = [name for name in names if not passage.claims.mentions.include(name)]
    if not missing:
        yield from _swapped(passage)
        return
    new = [name for name in passage.claims.names if not passage.source.mentions.include(name)]
    # "Amazon S3" is still there as "S3".
    shortened = {name.full for name in passage.source.names if passage.claims.mentions.include(name)}
    for name in missing:
        gone = not passage.all_claims.mentions.include(name)
        if successor := next((other for other in new if _replaces(other, name, gone, passage)), None):
            new.remove(successor)
            yield Drift(kind="name", text=f"{name.full} became {successor.full}")
        elif gone and name.full not in shortened and (name.certainty == "sure" or _made_vague(name, passage)):
            yield passage.loss("name", name.full)


def _replaces(new: Name, old: Name, gone: bool, passage: Comparison) -> bool:
    if is_hangul(old.text) and sound_alike(new.text, old.text):
        return False
    same_place = new.after == old.after or (new.before == old.before != "")
    if "generic" in (old.certainty, new.certainty):
        return old.certainty == new.certainty and same_place and gone and not _from_context(new, passage)
    if "guess" in (old.certainty, new.certainty):
        by_a_name = new.certainty == "sure" and not _from_context(new, passage)
        both_subjects = old.before == new.before == "" and old.certainty == new.certainty
        return gone and (same_place or by_a_name or both_subjects)
    # A claim must stand alone, so it often takes in a name from the sentences around.
    return same_place or (gone and not _from_context(new, passage))


def _made_vague(name: Name, passage: Comparison) -> bool:
    """As when "Vanguard has" became "one provider has", which shows that the first word was a name."""
    vague = rf"\b(?:An?|One|Some|Someone)(?: \w+){{0,2}} {re.escape(name.after)}\b"
    return name.certainty == "guess" and re.search(vague, passage.claims.text) is not None


def _swapped(passage: Comparison) -> Iterator[Drift]:
    """As when "A is faster than B" became "B is faster than A"."""
    before, after = passage.source.names, passage.claims.names
    if len(before) != 2 or [name.key for name in after] != [name.key for name in reversed(before)]:
        return
    first, second = before
    if (
        first.key != second.key
        and _between(first, second, passage.source) == _between(after[0], after[1], passage.claims) != []
    ):
        yield Drift(kind="name", text=f"{first.full} and {second.full} changed places")


def _between(first: Name, second: Name, side: Side) -> list[str]:
    """The words of a comparison that stand between two names."""
    between = side.text.partition(first.text)[2].partition(second.text)[0]
    return stems(between) if " than " in between else []


def _from_context(name: Name, passage: Comparison) -> bool:
    return passage.whole_source.mentions.include(name)
