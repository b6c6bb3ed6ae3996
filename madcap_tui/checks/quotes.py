"""Verifies a seat's quote: it must stand in an exhibit, a claim or a look's result, white space aside."""

import re
from collections.abc import Iterator, Sequence

from madcap_tui.core.domain import Exhibit, Quote
from madcap_tui.core.events import Looked
from madcap_tui.parsing.scripts import printed_literals

# What a model copies along with a line: its number in a result, its file and number, or a diff's margin.
_MARGINS = (re.compile(r"(?m)^[ \t]*(?:\d+\||[\w./-]+:\d+:)"), re.compile(r"(?m)^[+-]"))
_WRAPPING = re.compile(r"""\A["“]?(?:\.{3}|…)?|(?:\.{3}|…)?["”]?\Z""")
# A cut through a word or a number, as in un|safe, 39|1, 0.|5 and -|1.
_INSIDE_A_WORD = re.compile(
    r"(?i)(?<=[a-z])(?<!\\[nrt])[a-z]|(?<=\d)\d|(?<=\d\.)\d|(?<=\d)\.\d|(?<=-)(?<![\w)\]]-)\d", re.ASCII
)


def located(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit] = (), claims: Sequence[str] = ()
) -> Quote:
    """The quote with its source, which is empty if it stands nowhere."""
    bare = text.strip().strip("`")
    unwrapped = _WRAPPING.sub("", bare)
    for wording in dict.fromkeys([text, bare, _MARGINS[0].sub("", bare), _MARGINS[0].sub("", unwrapped)]):
        if wording.strip() and (found := next(_sources(wording, evidence, exhibits, claims), None)):
            return found
    return Quote(text=text)


def _sources(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit], claims: Sequence[str]
) -> Iterator[Quote]:
    results = [each for each in evidence if each.result.outcome == "ok" or _shows_an_absence(each)]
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
        # A bare number in a note such as "Lines 1-5 of 5" is nothing that a file holds.
        is_a_count = each.look.tool in ("read", "search") and not any(map(str.isalpha, text))
        if _lines_of(text, each.result.text) and not is_a_count and not _is_an_echo(text, each):
            yield Quote(text=text, source=each.look.tool, evidence=each.id, computed=computed)
    for number, claim in enumerate(claims, 1):
        if _lines_of(text.casefold().strip(".…"), claim.casefold()):
            yield Quote(text=text, source=f"claim {number}")


def quoted_lines(quote: str, text: str) -> range:
    """The lines, from 1, that a quote covers in a text, which may be a diff. Empty if it is not there."""
    lines = _lines_of(quote, text)
    return _lines_of(quote, _MARGINS[1].sub("", text)) if not lines and "\n@@ " in text else lines


def _shows_an_absence(looked: Looked) -> bool:
    """Of all errors, only this one says something about the repository."""
    return looked.look.tool != "python" and " does not exist." in looked.result.text


def _is_an_echo(quote: str, looked: Looked) -> bool:
    """Whether the result holds the quote only where it repeats the seat's own words."""
    look, rest = looked.look, looked.result.text
    if look.tool == "python":
        # A traceback shows the lines that raised it.
        own = [*printed_literals(look.argument), *re.findall(r"(?m)^  line \d+: .*", rest)]
    else:
        own = re.findall(r"(?m)(?:\ANo files|\d files?) in (.*)\.$|\A(.*) does not exist\.", rest)
        own = ["".join(each) for each in own]
    for each in sorted(own, key=len, reverse=True):
        rest = rest.replace(each.strip(), "\0")
    return bool(_lines_of(quote.strip("'\" "), "\n".join(own))) and not _lines_of(quote, rest)


def _lines_of(quote: str, text: str) -> range:
    """A quote must not start or end inside a word or a number, and one of signs alone must fill its line."""
    wanted = "".join(quote.split())
    if not wanted or wanted not in "".join(text.split()):
        return range(0)
    pattern = r"\s*+".join(map(re.escape, wanted))
    if not any(map(str.isalnum, wanted)):
        pattern = rf"(?m:^[ \t]*+{pattern}[ \t\r]*+$)"
    # As a lookahead, so that matches may overlap.
    for found in re.finditer(f"(?=({pattern}))", text):
        if not any(_INSIDE_A_WORD.match(text, edge) for edge in found.span(1)):
            return range(text.count("\n", 0, found.start()) + 1, text.count("\n", 0, found.end(1)) + 2)
    return range(0)
