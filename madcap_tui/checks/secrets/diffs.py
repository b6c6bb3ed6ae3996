"""Finds the files and hunks of a unified diff, anywhere in a text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest

from madcap_tui.checks.secrets.values import match_end

_HEADER = re.compile(r"--- (?<![^\n]--- )([^\t\r\n]++).*+\n\+\+\+ ([^\t\r\n]++).*+\n")
_HUNK_START = re.compile(r"@@(?<![^\n]@@)@? -\d")
_HUNK_LINES = re.compile(r"(?:[ +@\\-].*+\n?|\r?\n)*+")


@dataclass(frozen=True)
class FileDiff:
    """The hunks of one file. `paths` holds its old and its new name, unless the header is missing."""

    paths: tuple[str, ...]
    start: int
    end: int


def file_diffs(text: str) -> Iterator[FileDiff]:
    headers = list(_HEADER.finditer(text))
    first_header = headers[0].start() if headers else len(text)
    position = 0
    while hunk := _HUNK_START.search(text, position, first_header):
        position = match_end(_HUNK_LINES, text, hunk.start(), first_header)
        yield FileDiff((), hunk.start(), position)
    for header, following in zip_longest(headers, headers[1:]):
        end = match_end(_HUNK_LINES, text, header.end(), following.start() if following else None)
        yield FileDiff(tuple(path.strip('" ') for path in header.groups()), header.end(), end)


def changed_lines_that_differ(before: str, after: str) -> tuple[int, ...]:
    """The numbers of the lines that a diff in `before` adds or removes, and that differ in `after`."""
    old, new = before.split("\n"), after.split("\n")
    numbers: list[int] = []
    first, position = 0, 0
    for diff in file_diffs(before):
        first += before.count("\n", position, diff.start)
        position = diff.start
        last = first + before.count("\n", diff.start, diff.end - 1)
        numbers += (
            index + 1
            for index in range(first, last + 1)
            if old[index].startswith(("+", "-")) and old[index] != new[index]
        )
    return tuple(numbers)
