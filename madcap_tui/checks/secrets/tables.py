"""Finds secrets in CSV, Markdown and SQL tables: in a column named for one, or a row of name and value."""

import re
from collections.abc import Iterator
from functools import cache

from madcap_tui.checks.secrets.names import Secrecy, is_secret_setting, secrecy
from madcap_tui.checks.secrets.regions import Region
from madcap_tui.checks.secrets.values import Span, head_of, is_phrase, looks_generated, secret_part

_DELIMITERS = "\t|;,"
# An indented line with commas is a list of arguments.
_HEADER = re.compile(r"(?![ +-]?[ \t]+\S[^,;]*+[,;])[^={}<>:\t|;,]*+[\t|;,][^={}<>:]*+")
_RULE = re.compile(r"[ \t|+:=-]*+(?:\r?\n|$)")
_UNDERLINE = re.compile(r"[ \t|+:]*+(?:-++[ |+:]*+)++\r?\n")
_HEADING = re.compile(r"[\w #/.?%-]*")
_REMARK = re.compile(r" \(.*\)$")
_VALUE_HEADINGS = ("value", "default", "current value", "default value", "parametervalue")
_MAX_WORDS = 4
_INSERT = re.compile(r"insert into [^\s(]{1,100}+\s{0,40}+\(([^()]{1,2000}+)\)\s{0,40}+values\s{0,40}+\(")
_COPY = re.compile(r"copy [^\s(]{1,100}+ \(([^()\n]{1,2000}+)\) from stdin;\r?\n")
_END_OF_COPY = re.compile(r"[^\t\n]*+(?!\t)")
_SQL_VALUE = re.compile(
    r"""\s*+(?:[EN]?'((?:[^'\r\n]|'')*+)'|(?:[^'(),;\r\n]|\([^()\n]{0,200}+\))*+)\s*+
    (?P<end>,|\)(?P<next_row>,\s*+\()?)""",
    re.VERBOSE,
)
_SPLICED = re.compile(r'" ?[.+&].*[.+&] ?"')


def table_values(region: Region) -> Iterator[Span]:
    if region.syntax not in ("table", "unknown"):
        return
    text, scanned_to = region.text, 0
    for start, end in region.candidate_lines:
        if start < scanned_to or (region.syntax == "unknown" and not _HEADER.fullmatch(text, start, end)):
            continue
        delimiter = max(_DELIMITERS, key=text[start:end].count)
        cells, after = _row(text, start, delimiter)
        headings = [_REMARK.sub("", _content(text, cell)) for cell in cells]
        if not any(map(_may_hold_secrets, headings)) or not _starts_a_table(
            region, start, after, delimiter, headings
        ):
            continue
        # A sentence has commas too, with a space after each.
        is_sure = region.syntax == "table" or delimiter in "\t|" or delimiter + " " not in text[start:end]
        for row in _rows(region, after, delimiter, len(cells)):
            scanned_to = row[-1][1]
            yield from _secrets_in(text, row, headings, is_sure=is_sure)


def inserted_values(region: Region) -> Iterator[Span]:
    """The strings that an SQL `INSERT` puts in a column named for a secret."""
    text, position = region.text, 0
    while statement := _INSERT.search(region.lowered, position):
        names = [name.strip().strip('`"[]') for name in text[slice(*statement.span(1))].split(",")]
        position, column = statement.end(), 0
        while column < len(names) and (value := _SQL_VALUE.match(text, position)):
            is_secret = value[1] and _secrecy(names[column]) >= Secrecy.CREDENTIAL
            if is_secret and not _SPLICED.fullmatch(value[1]) and (part := secret_part(text, *value.span(1))):
                yield part
            position, column = value.end(), 0 if value["next_row"] else column + 1
            if value["end"] == ")":
                break


def copied_values(region: Region) -> Iterator[Span]:
    """The cells under a secret's name in the rows of a `COPY`, as pg_dump writes it."""
    position = 0
    while copy := _COPY.search(region.lowered, position):
        headings, position = [name.strip('" ') for name in copy[1].split(",")], copy.end()
        while any(map(_secrecy, headings)) and not _END_OF_COPY.match(region.text, position):
            row, position = _row(region.text, position, "\t")
            yield from _secrets_in(region.text, row, headings, is_sure=True)


def _may_hold_secrets(heading: str) -> bool:
    return heading.lower() in _VALUE_HEADINGS or _secrecy(heading) >= Secrecy.KEY


def _secrecy(heading: str) -> Secrecy:
    return secrecy(heading) if heading.count(" ") < _MAX_WORDS else Secrecy.NONE


def _starts_a_table(region: Region, start: int, after: int, delimiter: str, headings: list[str]) -> bool:
    """Whether this is a header, and no row further down that happens to hold the word."""
    above = region.text[region.text.rfind("\n", 0, max(start - 1, 0)) + 1 : start]
    # A spreadsheet pads its title, and the empty rows below that, to the width of the table.
    cells = above.strip("\r\n").split(delimiter)
    is_title = delimiter != "|" and len(cells) == len(headings) and 2 * sum(map(bool, cells)) <= len(cells)
    if region.syntax == "table":
        return is_title or not above.strip() or above.count(delimiter) < len(headings) - 1 or "sep=" in above
    if sum(map(bool, headings)) < 2 or not all(map(_HEADING.fullmatch, headings)):
        return False
    if _UNDERLINE.match(region.text, after):
        return True
    is_prose = " " in above and above.rstrip().endswith((":", "?", "."))
    return is_title or is_prose or (delimiter not in above and not _UNDERLINE.match(above))


def _rows(region: Region, position: int, delimiter: str, width: int) -> Iterator[list[Span]]:
    text, after_gap = region.text, False
    while position < len(text):
        if rule := _RULE.match(text, position):
            position, after_gap = rule.end(), not rule[0].strip()
            if after_gap and delimiter == "|" and region.syntax != "table":
                return
            continue
        cells, after = _row(text, position, delimiter)
        if region.syntax != "table":
            is_prose = re.fullmatch(r"\w+ .*, .*[?.]\s*", head_of(text, (position, after)))
            if len(cells) == 1 or is_prose or (after_gap and len(cells) != width):
                return
        yield cells
        position, after_gap = after, False


def _secrets_in(text: str, row: list[Span], headings: list[str], *, is_sure: bool) -> Iterator[Span]:
    # A delimiter inside an unquoted secret makes the row too wide.
    extra = max(len(row) - len(headings), 0)
    for column, heading in enumerate(headings[: len(row)]):
        name = heading
        if heading.lower() in _VALUE_HEADINGS:
            name = max((_content(text, cell) for cell in row[:column]), key=_secrecy, default="")
        if _secrecy(name) < Secrecy.KEY:
            continue
        start, end = _trimmed(text, (row[column][0], row[column + extra][1]))
        value = head_of(text, (start, end))
        # A column of plain `token` or `pass` is as often one of words or of marks.
        name_decides = is_sure and name.lower().rpartition(" ")[2] not in ("token", "pass")
        is_secret = is_secret_setting(name, value) and (name_decides or looks_generated(value))
        if is_secret and (is_sure or not is_phrase(value)) and (part := secret_part(text, start, end)):
            yield part


@cache
def _cell_pattern(delimiter: str) -> re.Pattern[str]:
    mark = re.escape(delimiter)
    bare = r"(?:\\\||[^|\r\n])*+" if delimiter == "|" else rf"[^{mark}\r\n]*+"
    return re.compile(rf'([ \ufeff]*+"(?:[^"]|"")*+"[ ]*+(?![^{mark}\r\n])|{bare})(?:({mark})|\r?\n?)')


def _row(text: str, position: int, delimiter: str) -> tuple[list[Span], int]:
    """The cells of the row that starts here, and where the next row starts."""
    cells = []
    for cell in _cell_pattern(delimiter).finditer(text, position):
        cells.append(cell.span(1))
        position = cell.end()
        if not cell[2]:
            break
    return cells, position


def _trimmed(text: str, cell: Span) -> Span:
    written = text[cell[0] : cell[1]]
    start, end = cell[1] - len(written.lstrip(" \t\ufeff")), cell[0] + len(written.rstrip())
    if end - start >= 2 and text[start] == text[end - 1] and text[start] in '"`':
        return start + 1, end - 1
    return start, max(start, end)


def _content(text: str, cell: Span) -> str:
    return head_of(text, _trimmed(text, cell)).strip("*")
