"""Checking that a finding points at a real line of what was reviewed."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from madcap_tui.core.domain import Exhibit
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.modes.pipeline.replies import Finding

# A shorter quotation stands on too many lines to count, unless it is the whole of the line named.
_DISTINCTIVE = 8
_TOKEN = re.compile(r"\w+|\S", re.ASCII)
_MARGIN = re.compile(r"^[ \t]*[+-]", re.MULTILINE)
_NEW_FILE = re.compile(r'\+\+\+ "?(?:b/)?([^\t\r"]+)')
_OLD_FILE = re.compile(r'--- "?(?:a/)?([^\t\r"]+)')
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


class _CodeLine(NamedTuple):
    number: int
    text: str
    margin: str = ""
    """In a diff: plus, minus or a space."""


class _LineRun:
    """Lines that follow one another, to be searched with white space aside."""

    def __init__(self, rows: Sequence[_CodeLine]) -> None:
        self.is_diff = any(row.margin for row in rows)
        self._rows = rows

    @cached_property
    def _index(self) -> tuple[str, list[int]]:
        texts = [_tokens(row.text) for row in self._rows]
        return "".join(texts) + " ", list(accumulate(map(len, texts)))

    def is_line(self, number: int, quote: str) -> bool:
        return any(row.number == number and _tokens(row.text) == _tokens(quote) != "" for row in self._rows)

    def places_of(self, quote: str) -> Iterator[range]:
        """The lines that each occurrence covers. Words match whole, so `charge` is not in `recharge`."""
        (text, ends), wanted = self._index, _tokens(quote)
        at = text.find(f"{wanted} ") if wanted else -1
        while at >= 0:
            first, last = (self._rows[bisect_right(ends, each)] for each in (at, at + len(wanted) - 1))
            yield range(first.number, last.number + 1)
            at = text.find(f"{wanted} ", at + 1)


def checked(findings: Iterable[Finding], exhibits: Iterable[Exhibit]) -> list[CheckedFinding]:
    """Locate each finding by its quote, which corrects its line: models quote well and count badly."""
    files: dict[str, list[_LineRun]] = {}
    for exhibit in exhibits:
        for name, run in _line_runs_in(exhibit):
            files.setdefault(name, []).append(run)
    found = []
    for finding in findings:
        name = _named(finding.file, files)
        candidates = _lines_meant(finding, files.get(name, []))
        line = min(candidates, key=lambda number: abs(number - finding.line), default=finding.line)
        found.append(
            CheckedFinding(
                file=name, line=line, severity=finding.severity, text=finding.text, located=bool(candidates)
            )
        )
    return sorted(found, key=lambda each: (each.severity != "major", each.file, each.line))


def _lines_meant(finding: Finding, runs: Sequence[_LineRun]) -> list[int]:
    """The lines on which a finding's quote occurs. A real line number does not replace a real quote."""
    bare = _MARGIN.sub("", finding.quote)
    places = [
        place
        for run in runs
        for quote in ({finding.quote, bare} if run.is_diff else {finding.quote})
        for place in run.places_of(quote)
    ]
    lines = sorted(place.start for place in places)
    if len("".join(bare.split())) < _DISTINCTIVE:
        return [finding.line] if any(each.is_line(finding.line, bare) for each in runs) else []
    return [finding.line] if any(finding.line in place for place in places) else lines


def _tokens(text: str) -> str:
    return "".join(f" {token}" for token in _TOKEN.findall(" ".join(text.split())))


def _named(given: str, files: Iterable[str]) -> str:
    path = re.sub(r"^(?:[ab]|\.)/", "", given.strip("[]`"))
    matches = [name for name in files if name in (given, path)] or [
        name for name in files if name.endswith(f"/{path}")
    ]
    return matches[0] if len(matches) == 1 else given


def _line_runs_in(exhibit: Exhibit) -> Iterator[tuple[str, _LineRun]]:
    """The exhibit itself, and each hunk in it as it is shown, as it was and as it will be."""
    lines = exhibit.content.removesuffix("\n").split("\n")
    yield exhibit.label, _LineRun([_CodeLine(*each) for each in enumerate(lines, 1)])
    for name, rows in _hunks(lines):
        for left_out in ("", "+", "-"):
            yield name, _LineRun([row for row in rows if row.margin != left_out])


def _hunks(lines: Sequence[str]) -> list[tuple[str, list[_CodeLine]]]:
    """Lines are numbered as they will be after the diff. A removed one has the number of the next."""
    hunks: list[tuple[str, list[_CodeLine]]] = []
    name, number = "", 0
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if (new := _NEW_FILE.match(line)) and (old := _OLD_FILE.match(before)):
            name, number = old[1] if new[1] == "/dev/null" else new[1], 0
        elif name and (hunk := _HUNK.match(line)):
            number = max(1, int(hunk[1]))
            hunks.append((name, []))
        elif (
            number
            and line[:1] in ("+", "-", " ", "", "\r")
            and not (_OLD_FILE.match(line) and _NEW_FILE.match(after))
        ):
            hunks[-1][1].append(_CodeLine(number, line[1:], line[:1] or " "))
            number += not line.startswith("-")
    return hunks
