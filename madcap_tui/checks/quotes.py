"""Verifies a seat's quote: it must stand in an exhibit, a claim or a look's result, and be no mere echo."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote_plus

from madcap_tui.checks.matching import Quotable, is_distinctive
from madcap_tui.core.domain import Exhibit, Quote
from madcap_tui.core.events import Looked
from madcap_tui.parsing.scripts import printed_literals

_TOOLS_THAT_LIST_ECHOES = ("list", "search", "read", "check")
_PHRASE_WORDS = 3
_CUT_MARK = re.compile(r"\[cut\b[^\]\n]{0,500}\]")
_JSON_VALUE = re.compile(r'"(?:[^"\\]|\\.)*+"|-?\d[\d.]*')


def located(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit] = (), claims: Sequence[str] = ()
) -> Quote:
    """The quote with its source, which is empty if it is evidence nowhere."""
    if found := next(_sources(text, evidence, exhibits, claims), None):
        return found
    return Quote(text=text, slight=not is_distinctive(text))


def quoted_lines(quote: str, text: str) -> range:
    """The lines, from 1, that a quote covers in a text, which may be a diff. Empty if it is not there."""
    source = Quotable(text)
    places = source.places_of(quote) or source.places_of(quote, include_short=True)
    return places[0].shown if places else range(0)


def _sources(
    text: str, evidence: Sequence[Looked], exhibits: Sequence[Exhibit], claims: Sequence[str]
) -> Iterator[Quote]:
    results = [each for each in evidence if each.result.outcome == "ok" or each.result.absent]
    for each in results:
        for excerpt in each.result.excerpts:
            for place in Quotable(excerpt.text).places_of(text):
                line = excerpt.line + place.shown.start - 1
                yield Quote(text=place.text, source=excerpt.path, line=line, evidence=each.id)
    for exhibit in exhibits:
        for place in Quotable(exhibit.content).places_of(text):
            yield Quote(text=place.text, source=exhibit.label, line=place.shown.start)
    for each in results:
        for wording in _in_the_text_of(each, text):
            tool = each.look.tool
            yield Quote(text=wording, source=tool, evidence=each.id, computed=tool == "python")
    for number, claim in enumerate(claims, 1):
        if Quotable(claim.casefold().rstrip(".")).places_of(text.casefold().strip(".…")):
            yield Quote(text=text, source=f"claim {number}")


def _in_the_text_of(looked: Looked, quote: str) -> Iterator[str]:
    text, echoes = looked.result.text, _echoes(looked)
    if not echoes and quote.split() == text.split() != []:
        yield quote
    for place in Quotable(text, echoes=[*echoes, *_CUT_MARK.findall(text)]).places_of(quote):
        # A bare number in a note such as "Lines 1-500 of 500" is nothing that a file holds.
        is_a_count = looked.look.tool in ("read", "search") and not any(map(str.isalpha, place.text))
        # A tool may repeat just a part of its argument. What a script works out may also be in its labels.
        is_own = looked.look.tool != "python" and any(_is_part(place.text, each) for each in echoes)
        if not (is_a_count or is_own or (looked.look.server and _frames_an_echo(place.text, echoes))):
            yield place.text


def _echoes(looked: Looked) -> Sequence[str]:
    """The seat's own words, where the result's text may repeat them, and MADCAP's advice."""
    tool, argument = looked.look.tool, looked.look.argument
    if tool in _TOOLS_THAT_LIST_ECHOES:
        return looked.result.echoes
    if tool == "python":
        return [*printed_literals(argument), *looked.result.echoes]
    values = _JSON_VALUE.findall(argument)
    for value in values.copy():
        with suppress(ValueError):
            values.append(str(json.loads(value, strict=False)))
    return [
        argument,
        *(change(each) for each in values for change in (str, str.lower, str.upper, unquote_plus)),
    ]


def _is_part(quote: str, echo: str) -> bool:
    """Whether the echo holds the quote, case and signs aside. The last word may be cut short."""
    part, whole = ("".join(f" {word}" for word in _words(each)) for each in (quote, echo))
    return bool(part) and part in whole


def _frames_an_echo(quote: str, echoes: Sequence[str]) -> bool:
    """As in "You asked: ...", the quote holds a whole sentence of the seat's, or mostly its phrases."""
    if any(len(_words(each)) > _PHRASE_WORDS and _is_part(each, quote) for each in echoes):
        return True
    words = _words(quote)
    phrases = (range(at, at + _PHRASE_WORDS) for at in range(len(words) - _PHRASE_WORDS + 1))
    echoed = {
        at
        for phrase in phrases
        if any(_is_part(" ".join(words[phrase.start : phrase.stop]), each) for each in echoes)
        for at in phrase
    }
    return 2 * len(echoed) > len(words)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())
