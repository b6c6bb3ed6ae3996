"""Verifies a seat's quote: it must stand in an exhibit, a claim or a look's result, white space aside."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from madcap_tui.core.domain import Exhibit, Quote
from madcap_tui.core.events import Looked
from madcap_tui.parsing.scripts import literals_in

# What a model copies along with a line: its number in a result, its file and number, or a diff's margin.
_MARGINS = (re.compile(r"(?m)^[ \t]*(?:\d+\||[\w./-]+:\d+:)"), re.compile(r"(?m)^[+-]"))


def located(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit] = (), claims: Sequence[str] = ()
) -> Quote:
    """The quote with its source, which is empty if it stands nowhere."""
    bare = text.strip().strip("`")
    for wording in dict.fromkeys([text, bare, _MARGINS[0].sub("", bare)]):
        if wording.strip() and (found := next(_sources(wording, evidence, exhibits, claims), None)):
            return found
    return Quote(text=text)


def _sources(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit], claims: Sequence[str]
) -> Iterator[Quote]:
    results = [each for each in evidence if each.result.outcome == "ok"]
    for each in results:
        for excerpt in each.result.excerpts:
            if lines := _lines_of(text, excerpt.text):
                line = excerpt.line + lines.start - 1
                yield Quote(text=text, source=excerpt.path, line=line, evidence=each.id)
    for exhibit in exhibits:
        if lines := quoted_lines(text, exhibit.content):
            yield Quote(text=text, source=exhibit.label, line=lines.start)
    for each in results:
        computed = each.look.tool == "python"
        is_literal = computed and any(_lines_of(text, one) for one in literals_in(each.look.argument))
        if not is_literal and _lines_of(text, each.result.text):
            yield Quote(text=text, source=each.look.tool, evidence=each.id, computed=computed)
    for number, claim in enumerate(claims, 1):
        if _lines_of(text.casefold().strip(".…"), claim.casefold()):
            yield Quote(text=text, source=f"claim {number}")


def quoted_lines(quote: str, text: str) -> range:
    """The lines, from 1, that a quote covers in a text, which may be a diff. Empty if it is not there."""
    lines = _lines_of(quote, text)
    return _lines_of(quote, _MARGINS[1].sub("", text)) if not lines and "\n@@ " in text else lines


def _lines_of(quote: str, text: str) -> range:
    wanted = "".join(quote.split())
    if not wanted or (start := "".join(text.split()).find(wanted)) < 0:
        return range(0)
    ends = list(accumulate(len("".join(line.split())) for line in text.split("\n")))
    return range(bisect_right(ends, start) + 1, bisect_right(ends, start + len(wanted) - 1) + 2)
