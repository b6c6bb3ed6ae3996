"""Checking that a finding points at a real line of what was reviewed."""

import re
from collections.abc import Iterable

from madcap_tui.domain import Exhibit
from madcap_tui.panels import CheckedFinding
from madcap_tui.replies import Finding

Lines = list[tuple[int, str]]

_DISTINCTIVE = 8
_LONGEST = 200
_ALIKE = 60
"""Percent: a quotation may be shortened or slightly wrong."""
_MARGIN = re.compile(r"^\s*(?:\d+\s*[|:])?\s*[+-]?")
_NEW_FILE = re.compile(r'\+\+\+ "?(?:b/)?([^\t"]+)')
_OLD_FILE = re.compile(r'--- "?(?:a/)?([^\t"]+)')
_HUNK = re.compile(r"@@ -\d+(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")


def checked(findings: Iterable[Finding], exhibits: Iterable[Exhibit]) -> list[CheckedFinding]:
    """Models quote well and count badly, so a quoted line corrects the number."""
    files: dict[str, Lines] = {}
    for exhibit in exhibits:
        for name, lines in _files_in(exhibit).items():
            files.setdefault(name, []).extend(lines)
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


def _lines_meant(finding: Finding, lines: Lines) -> list[int]:
    """A real line number does not vouch for a quotation that was made up."""
    from rapidfuzz.fuzz import partial_ratio

    quote = _squeezed(_MARGIN.sub("", finding.quote.lstrip().partition("\n")[0]))[:_LONGEST]
    if len(quote) < _DISTINCTIVE:
        return [number for number, _ in lines if number == finding.line]
    squeezed = [(number, _squeezed(text)) for number, text in lines]
    return [number for number, text in squeezed if quote in text] or [
        number
        for number, text in squeezed
        if number == finding.line and partial_ratio(quote, text[:_LONGEST]) >= _ALIKE
    ]


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _named(given: str, files: Iterable[str]) -> str:
    path = re.sub(r"^(?:[ab]|\.)/", "", given.strip("[]`"))
    matches = [name for name in files if name in (given, path)] or [
        name for name in files if name.endswith(f"/{path}")
    ]
    return matches[0] if len(matches) == 1 else given


def _files_in(exhibit: Exhibit) -> dict[str, Lines]:
    """A diff holds parts of several files, numbered as they will be after it. A removed line has the
    number of the line that follows it."""
    rows = exhibit.content.removesuffix("\n").split("\n")
    files: dict[str, Lines] = {}
    lines: Lines = []
    number = 0
    for before, row, after in zip(["", *rows], rows, [*rows[1:], ""], strict=False):
        if (new := _NEW_FILE.match(row)) and (old := _OLD_FILE.match(before)):
            lines, number = files.setdefault(old[1] if new[1] == "/dev/null" else new[1], []), 0
        elif hunk := _HUNK.match(row):
            number = max(1, int(hunk[1]))
        elif (
            number
            and row[:1] in ("+", "-", " ", "")
            and not (_OLD_FILE.match(row) and _NEW_FILE.match(after))
        ):
            lines.append((number, row[1:]))
            number += not row.startswith("-")
    return {exhibit.label: list(enumerate(rows, 1))} | files
