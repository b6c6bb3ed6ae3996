"""Finds labels such as "Exhibit 2" in a reply, and replaces them with what they refer to."""

import re
from collections.abc import Collection, Iterable

from madcap_tui.core.domain import Exhibit
from madcap_tui.parsing.exhibits import fenced

_LABEL = r"exhibit[ ]?(?P<number>\d{1,6})(?!\d)"
# Code is matched first, so that a label inside it is left alone.
_CITATION = re.compile(
    rf"(?P<code>(?<!`)(?P<ticks>`++)(?!\[?exhibit[ ]?\d++\]?`)(?s:.{{1,20000}}?)(?P=ticks))"
    rf"|(?P<alone>^[ \t]*+)?(?P<mark>\*\*|`)?(?P<open>\[)?(?<![a-z]){_LABEL}(?(open)\])(?(mark)(?P=mark))"
    r"(?P<to_the_end>[ \t]*+$)?",
    re.IGNORECASE | re.MULTILINE,
)
_SEVERAL = re.compile(r"\bExhibits (\d{1,6}(?:(?:,? and|,? or|,) \d{1,6}\b){1,20})")
_PREAMBLE = re.compile(r"(?:import|package|use|using) |from \S+ import |#|--|//|/\*|\W*$")
_MAX_EXCERPT_LENGTH, _MAX_WHOLE_LENGTH, _SEARCHED = 48, 80, 4000


def cited(text: str, exhibits: Iterable[Exhibit]) -> list[Exhibit]:
    """The exhibits whose labels appear in the text."""
    labels = labels_in(text)
    return [each for each in dict.fromkeys(exhibits) if each.label in labels]


def labels_in(text: str) -> set[str]:
    return {_label(match) for match in _CITATION.finditer(_with_plurals_expanded(text)) if match["number"]}


def _with_plurals_expanded(text: str) -> str:
    """Spell "Exhibits 1 and 2" as "Exhibit 1 and Exhibit 2"."""
    return _SEVERAL.sub(lambda match: re.sub(r"\d+", r"Exhibit \g<0>", match[1]), text)


def block(exhibit: Exhibit) -> str:
    """The exhibit as Markdown."""
    return exhibit.content.strip("\n") if exhibit.is_table else fenced(exhibit.content, exhibit.language)


def without_labels(
    text: str, exhibits: Iterable[Exhibit], superseded: Collection[Exhibit] = (), *, blocks: bool = False
) -> str:
    """Replace each label by a line of its exhibit. With `blocks`, one alone on a line gets all of it."""
    by_label = {each.label: each for each in exhibits}

    def shown(match: re.Match[str]) -> str:
        if not (exhibit := by_label.get(_label(match))):
            return match[0]
        if blocks and match["alone"] is not None and match["to_the_end"] is not None:
            heading = "\nSuperseded:\n" if exhibit in superseded else ""
            return f"{heading}\n{block(exhibit)}\n"
        return (match["alone"] or "") + _name(exhibit, by_label.values(), superseded=exhibit in superseded)

    return _CITATION.sub(shown, _with_plurals_expanded(text)).strip("\n")


def _label(match: re.Match[str]) -> str:
    return f"Exhibit {match['number']}"


def is_short(exhibit: Exhibit) -> bool:
    """Whether it can stand whole within a sentence."""
    text = exhibit.content.strip()
    return len(text) <= _MAX_WHOLE_LENGTH and not re.search("[`\r\n]", text)


def _name(exhibit: Exhibit, others: Iterable[Exhibit], *, superseded: bool) -> str:
    """A short exhibit itself. Any other is named in brackets, so that it does not read as broken code."""
    if is_short(exhibit):
        return f"`{exhibit.content.strip()}`" + " (superseded)" * superseded
    lines = _telling_lines(exhibit)
    if exhibit.is_table:
        kind, words = "table", ", ".join(filter(None, map(str.strip, lines[0].split("|"))))
    else:
        # Two versions of one function start alike.
        shared = {line for each in others if each != exhibit for line in _telling_lines(each)}
        kind = "block" if exhibit.language in ("", "text") else "code"
        words = next((line for line in lines if line not in shared), lines[0])
    if len(words) > _MAX_EXCERPT_LENGTH:
        words = words[:_MAX_EXCERPT_LENGTH].rsplit(" ", 1)[0] + " …"
    return f"[{'superseded ' * superseded}{kind}: `{words}`]"


def _telling_lines(exhibit: Exhibit) -> list[str]:
    """Its first lines, less comments and imports if it has anything else."""
    start = exhibit.content.strip()[:_SEARCHED].replace("`", "")
    lines = [" ".join(line.split()) for line in start.splitlines() if line.strip()] or ["…"]
    return [line for line in lines if exhibit.is_table or not _PREAMBLE.match(line)] or lines
