"""Splits a text into regions of one syntax each: a whole file, a file in a diff, or a fenced block."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from madcap_tui.checks.secrets.names import STEMS
from madcap_tui.checks.secrets.values import Span, match_end

Syntax = Literal["settings", "properties", "yaml", "data", "table", "code", "unknown"]

# Suffixes of files, and the languages of fences. Shell scripts mix code and settings, so they are unknown.
_SUFFIXES: dict[Syntax, str] = {
    "settings": "env dotenv ini cfg conf cnf toml tfvars service gitconfig",
    "properties": "properties",
    "yaml": "yaml yml",
    "data": "json jsonc json5 jsonl xml config plist",
    "table": "csv tsv psv",
    "code": "py pyi python js jsx mjs cjs javascript ts tsx typescript java kt kts kotlin scala groovy go rs "
    "rust rb ruby php c h cc cpp hpp cs csharp swift m dart lua pl ex exs sql tf vue svelte html "
    "proto graphql prisma",
}
_SYNTAXES = {suffix: syntax for syntax, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_COPY_SUFFIX = re.compile(r"(?:\.(?:example|sample|template|tmpl|dist|bak|old|orig|local|j2))+$")
_TRANSLATIONS = re.compile(r"(?:^|/)(?:locales?|i18n|l10n|lang|translations?)/|(?:^|/)messages[\w-]*\.prop")
_JSON_OR_XML = re.compile(r'\s*+(?:\[\s*+)?\{\s*+"|\s*+<\?xml')
_FENCE = re.compile(r"```(?<![^\s]```)`*+[ \t]*+([\w+-]*+)[^\n`]*+(?:\n|$)")
_MARGIN = re.compile(r"^(?:[+-]|@@+ [^@\n]*+@@+)", re.MULTILINE)
_TO_LINE_END = [re.compile(stem + ".*") for stem in (*STEMS, "value")]

_HEADER = re.compile(r"--- (?<![^\n]--- )([^\t\r\n]++).*+\n\+\+\+ ([^\t\r\n]++).*+\n")
_HUNK_START = re.compile(r"@@(?<![^\n]@@)@? -\d")
_HUNK_LINES = re.compile(r"(?:[ +@\\-].*+\n?|\r?\n)*+")


@dataclass(frozen=True)
class Region:
    start: int
    text: str
    syntax: Syntax

    @cached_property
    def lowered(self) -> str:
        """The text in lower case. Unlike `str.lower`, this keeps every character in its place."""
        return self.text.replace("\xa0", " ").encode("ascii", "replace").lower().decode()

    @cached_property
    def candidate_lines(self) -> list[Span]:
        """The lines that may name a secret, or head a column of values."""
        ends = {found.end() for pattern in _TO_LINE_END for found in pattern.finditer(self.lowered)}
        return [(self.text.rfind("\n", 0, end) + 1, end) for end in sorted(ends)]


def regions(text: str, name: str) -> Iterator[Region]:
    """The regions in order. Spaces replace the margin of a diff, so that its lines read like the file's."""
    outer, position = _syntax_of(name), 0
    for diff in file_diffs(text):
        yield from _split_at_fences(position, text[position : diff.start], outer)
        lines = _MARGIN.sub(lambda margin: " " * len(margin[0]), text[diff.start : diff.end])
        paths = [path for path in diff.paths if path != "/dev/null"]
        yield from _split_at_fences(diff.start, lines, _syntax_of(paths[-1] if paths else ""))
        position = diff.end
    yield from _split_at_fences(position, text[position:], outer)


def _syntax_of(path: str) -> Syntax:
    path = _COPY_SUFFIX.sub("", path.lower().replace("\\", "/"))
    if _TRANSLATIONS.search(path):  # There, `password` names a label.
        return "code"
    name = path.rpartition("/")[2]
    suffix = name.rpartition(".")[2] if "." in name else ""
    return _SYNTAXES.get(suffix, "settings" if name.startswith(".env.") else "unknown")


def _split_at_fences(start: int, text: str, syntax: Syntax) -> Iterator[Region]:
    if syntax != "unknown":
        yield Region(start, text, syntax)
        return
    position, is_open = 0, False
    for fence in _FENCE.finditer(text):
        yield _region(start + position, text[position : fence.end()], syntax)
        position, is_open = fence.end(), not is_open
        syntax = _SYNTAXES.get(fence[1].lower(), "unknown") if is_open else "unknown"
    yield _region(start + position, text[position:], syntax)


def _region(start: int, text: str, syntax: Syntax) -> Region:
    is_data = syntax == "unknown" and _JSON_OR_XML.match(text) and text.rstrip().endswith(("}", "]", ">"))
    return Region(start, text, "data" if is_data else syntax)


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
