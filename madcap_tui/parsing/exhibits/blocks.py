"""Finds data that stands on lines of its own, with no fence around it.

Some lines are data by themselves, and some only as one of a run. A block grows from these over the lines
next to them, until it meets the user's own words.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from itertools import groupby

from madcap_tui.parsing.exhibits import DataSpan, TextLine, lines_of, signs
from madcap_tui.parsing.exhibits.inline import FAILURE, opening_statement

_SETTING = re.compile(
    r"\s*+(?:- )?(?:[a-z_][\w./-]++|[A-Z]\w*+[-_][\w-]++|Host):(?:$| ++(?:[\"'\[{].*|\S++(?: \S++){0,2})$)"
)
_CLAUSE = re.compile(
    r"(?i)\s*+(?:select|from|where|(?:left |inner )?join|(?:group|order) by|limit|update|set)\b"
)
_BLOCK_WORD = re.compile(
    r"(?:end|fi|done|esac|do|then|else:?|try:|finally:|pass|BEGIN|COMMIT|END|Killed|Stack trace:);?"
)
_COLUMN_GAP = re.compile(r"(?<=[^\s.?!])(?: {2,}+|\t)")
_DELIMITER_ROW = re.compile(r"\s*+\|? ?:?-++:? ?(?:\| ?:?-++:? ?)++\|?\s*+")
_LEAD_IN = re.compile(r"(?i)\b(?:says|prints|logs|shows|get|got|see|error)(?::| this:?| the following:?)$")
_FRESH_START = re.compile(r"$|[A-Z]|(?:why|what|how|any|is|should)\b")
_ENOUGH_TO_JUDGE = 1_000


class _LineKind(Enum):
    BLANK = auto()
    DATA = auto()
    UNSURE = auto()
    """Data if it is next to data."""
    SENTENCE = auto()
    """Data only if data surrounds it: programs write sentences too."""
    OWN_WORDS = auto()


def data_blocks(text: str) -> Iterator[DataSpan]:
    lines = lines_of(text)
    texts = [line.text.rstrip() for line in lines]
    known = {line: _kind_of(line) for line in set(texts)}
    kinds = [known[line] for line in texts]
    for number in [*_in_runs(texts), *_in_diffs(texts), *_lone_messages(texts)]:
        kinds[number] = _LineKind.DATA
    _grow(texts, kinds)
    for inside, run in groupby(range(len(lines)), lambda at: kinds[at] in (_LineKind.DATA, _LineKind.BLANK)):
        if inside and (filled := [at for at in run if kinds[at] is _LineKind.DATA]):
            yield _span(text, lines[filled[0] : filled[-1] + 1])


def _kind_of(line: str) -> _LineKind:
    text = line.lstrip()
    if not text:
        return _LineKind.BLANK
    if len(text) > _ENOUGH_TO_JUDGE:
        text = f"{text[:_ENOUGH_TO_JUDGE]} {text[-40:]}"
    indented, listed = line[0].isspace(), signs.LIST_MARKER.match(text)
    if signs.is_output(text.removeprefix("> ")):
        return _LineKind.DATA
    if not listed:
        # One that the user's sentence goes on from is cut out of that sentence later.
        if length := opening_statement(text):
            return _LineKind.DATA if length == len(text) or _is_whole(text[length:]) else _LineKind.OWN_WORDS
        if signs.is_code(text):
            return _LineKind.DATA
    is_comment = text.startswith(("# ", "// ", "-- ", "/*"))
    if indented or is_comment or _BLOCK_WORD.fullmatch(text) or _SETTING.match(text):
        return _LineKind.UNSURE
    is_words = signs.is_plain_words(text.rstrip(":"))
    if text.endswith(signs.QUESTION_MARKS) or (listed and text[0] != "-" and text[0] != ">"):
        return _LineKind.OWN_WORDS
    if is_words and (text.endswith((":", "：")) or signs.FIRST_PERSON.search(text) or not text.isascii()):
        return _LineKind.OWN_WORDS
    is_clause = text[:3].isupper() and _CLAUSE.match(text)
    return _LineKind.SENTENCE if is_words and not is_clause else _LineKind.UNSURE


def _is_whole(rest: str) -> bool:
    """Whether what follows a statement on its line is more of it, or a comment."""
    if rest.lstrip().startswith(("# ", "-- ")):
        return True
    return not rest.endswith((*signs.QUESTION_MARKS, ".")) and len(rest.split()) < 3 and rest.isascii()


def _cells(line: str, separator: re.Pattern[str]) -> int:
    """How many cells the line has, or 0 if they are as long as sentences."""
    cells = len(separator.split(line.strip()))
    is_row = cells > 1 and len(line.split()) <= cells * 3 and not signs.LIST_MARKER.match(line)
    return cells if is_row and not line.endswith(signs.QUESTION_MARKS) else 0


def _in_runs(lines: Sequence[str]) -> Iterator[int]:
    """The lines of a table, of settings or of a query, none of which says much alone."""
    comma = re.compile(r"[,;](?!\s|$|\d{3}\b[^,])")
    shapes: list[tuple[Callable[[str], object], Callable[[list[str]], object]]] = [
        (lambda line: "|" in line or "-+-" in line, _is_ruled_table),
        (lambda line: bool(_cells(line, _COLUMN_GAP)), bool),
        (lambda line: _cells(line, comma), bool),
        (lambda line: bool(_SETTING.match(line)), _are_settings),
        (lambda line: bool(_CLAUSE.match(line) or line[:1].isspace()), _is_query),
        (lambda line: line.startswith(("    ", "\t")), _is_indented_code),
        (lambda line: line.startswith(("+", "-")), _is_headerless_diff),
    ]
    for shape, is_data in shapes:
        first = 0
        for has_shape, group in groupby(lines, shape):
            run = list(group)
            if has_shape and len(run) > 1 and is_data(run):
                yield from range(first, first + len(run))
            first += len(run)


def _is_ruled_table(run: list[str]) -> bool:
    return any("--" in line or line.startswith("|") for line in run) or not any(
        map(signs.is_plain_words, run)
    )


def _are_settings(run: list[str]) -> bool:
    if all(line.startswith("- ") for line in run):
        return False
    is_nested = run[-1][0].isspace()
    return (is_nested or not run[-1].endswith(":") or len(run) > 2) and not run[-1].endswith(("?", "."))


def _is_query(run: list[str]) -> bool:
    query = " ".join(" ".join(run).split())
    return bool(signs.SQL.match(query)) and not query.endswith(".")


def _is_indented_code(run: list[str]) -> bool:
    prose = sum(bool(signs.LIST_MARKER.match(line)) or signs.is_plain_words(line) for line in run)
    return prose * 2 < len(run)


def _is_headerless_diff(run: list[str]) -> bool:
    """A diff with no header, as against a list of pros and cons."""
    return len({line[0] for line in run}) == 2 and any(
        _kind_of(line[1:].strip()) is _LineKind.DATA for line in run
    )


def _in_diffs(lines: Sequence[str]) -> Iterator[int]:
    in_hunk, before = False, ""
    for number, line in enumerate(lines):
        goes_on = line[:1] in ("+", "-", " ", "\\", "") and (bool(before) or not line.startswith("- "))
        in_hunk, before = line.startswith("@@ ") or (in_hunk and goes_on), line
        if in_hunk and line:
            yield number


def _lone_messages(lines: Sequence[str]) -> Iterator[int]:
    """A program's message reads as plain words, but stands on a line that no sentence runs into or out of."""
    for number, line in enumerate(lines if len(lines) > 1 else ()):
        before, after = lines[number - 1] if number else "", "".join(lines[number + 1 : number + 2])
        if not _FRESH_START.match(after) or line.endswith((".", ":", *signs.QUESTION_MARKS)):
            continue
        is_failure = before[-1:] in ":?" and line[:1].islower() and FAILURE.search(line)
        is_message = (is_failure or _LEAD_IN.search(before[-40:])) and signs.is_plain_words(line)
        if is_message and not signs.FIRST_PERSON.search(line):
            yield number


def _grow(lines: Sequence[str], kinds: list[_LineKind]) -> None:
    """Mark as data what lies between or beside the lines that are."""
    stops = (_LineKind.BLANK, _LineKind.OWN_WORDS)
    for is_stop, group in groupby(range(len(kinds)), lambda at: kinds[at] in stops):
        run = list(group)
        if not is_stop and (data := [at for at in run if kinds[at] is _LineKind.DATA]):
            # A blank line after it, with more to come, shows where the paste ended.
            is_set_off = run[-1] + 2 < len(kinds) and kinds[run[-1] + 1] is _LineKind.BLANK
            last = run[-1] if is_set_off and signs.is_output(lines[data[-1]]) else data[-1]
            if lines[last].endswith(":") and signs.is_output(lines[last]):
                last = min(last + 1, run[-1])
            kinds[data[0] : last + 1] = [_LineKind.DATA] * (last + 1 - data[0])
    for order in (range(len(kinds)), range(len(kinds) - 1, -1, -1)):
        beside_data = past_blank = False
        for at in order:
            if kinds[at] is _LineKind.BLANK:
                past_blank = True
                continue
            if beside_data and kinds[at] is _LineKind.UNSURE and not (past_blank and _opens_prose(lines[at])):
                kinds[at] = _LineKind.DATA
            beside_data, past_blank = kinds[at] is _LineKind.DATA, False


def _opens_prose(line: str) -> bool:
    return bool(signs.LIST_MARKER.match(line)) or line.endswith((":", *signs.QUESTION_MARKS))


def _span(text: str, lines: Sequence[TextLine]) -> DataSpan:
    start, last = lines[0].start, lines[-1]
    end = last.end
    is_output = not last.text[0].isspace() and signs.is_output(last.text)
    if is_output and (
        (len(lines) == 1 and end == len(text)) or last.text.rstrip().endswith(signs.QUESTION_MARKS)
    ):
        end = last.start + (signs.end_of_message(last.text, 1) or len(last.text))
    is_table = (
        len(lines) > 1 and _DELIMITER_ROW.fullmatch(lines[1].text) and all("|" in x.text for x in lines)
    )
    return DataSpan(start, end, text[start:end], "table" if is_table else "")
