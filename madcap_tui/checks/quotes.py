"""Verifies a seat's quote: it must stand in an exhibit, a claim or a look's result, white space aside."""

import re
from collections.abc import Iterator, Sequence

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
            if line := _line_of(text, excerpt.text):
                yield Quote(text=text, source=excerpt.path, line=excerpt.line + line - 1, evidence=each.id)
    for exhibit in exhibits:
        content = exhibit.content
        if line := _line_of(text, content) or (
            "\n@@ " in content and _line_of(text, _MARGINS[1].sub("", content))
        ):
            yield Quote(text=text, source=exhibit.label, line=line)
    for each in results:
        computed = each.look.tool == "python"
        is_literal = computed and any(_line_of(text, one) for one in literals_in(each.look.argument))
        if not is_literal and _line_of(text, each.result.text):
            yield Quote(text=text, source=each.look.tool, evidence=each.id, computed=computed)
    for number, claim in enumerate(claims, 1):
        if _line_of(text.casefold().strip(".…"), claim.casefold()):
            yield Quote(text=text, source=f"claim {number}")


def _line_of(quote: str, text: str) -> int:
    """The line, from 1, on which the quote starts in the text, or 0."""
    wanted = "".join(quote.split())
    if not wanted or (start := "".join(text.split()).find(wanted)) < 0:
        return 0
    for number, line in enumerate(text.split("\n"), 1):
        if (start := start - len("".join(line.split()))) < 0:
            return number
    return 0
