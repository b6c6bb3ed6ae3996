"""Reads the eval's questions and their right answers from JSON, JSON Lines or CSV."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from madcap_tui.core.errors import UsageError
from madcap_tui.core.limits import MAX_QUESTION_LENGTH
from madcap_tui.core.text import printable, without_escapes
from madcap_tui.store.decoding import read_decoded

MAX_QUESTIONS = 10_000
_MAX_BYTES = 50_000_000
_ROWS_ABOVE_THE_HEADING = 1000
# Where a file has several of a kind, the first one here counts.
_QUESTION_COLUMNS = ("question", "questions", "prompt", "problem", "query", "input")
_GOLD_COLUMNS = (
    *("gold", "gold answer", "correct answer", "right answer", "expected answer", "ground truth"),
    *("expected", "target", "answer", "answers"),
)
_SUMMARY = re.compile(
    r"(?i)^(?:(?:grand |sub)?totals?|sum|count|average|합계|총계)(?: questions| rows)?(?=\s*(?::|$)| \(?\d)"
)
_ROW_COUNT = re.compile(r"(?i)[\s:(]*(?:\d+(?: (?:question|row|item)s?)?\)?)?")
_PAST_SEPARATORS = re.compile(r"[^\s,]")
_STRING_COMMENT_OR_LAST_COMMA = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|(?://|#).*+|,(?=(?:\s|//.*+)*+[}\]])')
_LIST_OPENING = re.compile(r'\s*(?:\{\s*"\w+"\s*:\s*(?=\[\s*\{))?\[')

Rows = Iterator[tuple[int, Mapping[str, object]]]


@dataclass(frozen=True)
class Labelled:
    question: str
    gold: str


def read_labelled(path: Path) -> list[Labelled]:
    text = _unfenced(read_decoded(path, _MAX_BYTES, saved_as="CSV or JSON")).replace("\xa0", " ")
    is_json = path.suffix.lower() in (".json", ".jsonl") or re.match(r"\s*+(?:\[\s*+)?\{", text)
    found = []
    for line, row in _json_rows(text, path) if is_json else _without_totals(_sheet_rows(text, path)):
        found.append(_labelled(row, f"{path}, line {line}"))
        if len(found) > MAX_QUESTIONS:
            raise UsageError(
                f"{path} holds more than {MAX_QUESTIONS:,} questions, which is the limit. Split it."
            )
    if not found:
        raise UsageError(f"{path} holds no questions. Add rows with a `question` and a `gold`.")
    return list(dict.fromkeys(found))


def _unfenced(text: str) -> str:
    """Strip the code fence of a file that was copied from a chat, keeping the line numbers."""
    first, _, rest = text.partition("\n")
    return "\n" + rest.rstrip().removesuffix("```") if first.startswith("```") else text


def _labelled(row: Mapping[str, object], place: str) -> Labelled:
    texts = []
    for names in (_QUESTION_COLUMNS, _GOLD_COLUMNS):
        column = _column(row, names)
        value, name = (None, names[0]) if column is None else (row[column], _plain(column))
        if isinstance(value, list | dict):
            raise UsageError(f"{place}: `{name}` holds several values. Give just one.")
        text = "" if value is None else printable(without_escapes(str(value))).strip()
        if not text:
            raise UsageError(f"{place}: there is no `{name}`. Fill it in, or delete the row.")
        if len(text) > MAX_QUESTION_LENGTH:
            raise UsageError(f"{place}: a cell holds at most {MAX_QUESTION_LENGTH:,} characters. Shorten it.")
        texts.append(text)
    return Labelled(*texts)


def _column(heading: Iterable[str], names: tuple[str, ...]) -> str | None:
    """The cell of the heading that has the first of these names."""
    cells = {_plain(cell): cell for cell in heading}
    return next((cells[name] for name in names if name in cells), None)


def _plain(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def _json_rows(text: str, path: Path) -> Rows:
    try:
        return iter(list(islice(_objects(text, path), MAX_QUESTIONS + 1)))
    except UsageError:
        # Only now, since it is slow on a long file.
        return _objects(_STRING_COMMENT_OR_LAST_COMMA.sub(r"\1", text), path)


def _objects(text: str, path: Path) -> Rows:
    """Objects one after another, or in a list, which may be the only value of an object."""
    opening = _LIST_OPENING.match(text)
    ending = re.compile(r"\]\s*\}\s*" if "{" in opening[0] else r"\]\s*") if opening else re.compile("")
    decoder = json.JSONDecoder(parse_float=str)  # `3.10` may be a version.
    line, counted_to, position = 1, 0, opening.end() if opening else 0
    while True:
        start = _PAST_SEPARATORS.search(text, position)
        position = start.start() if start else len(text)
        if ending.fullmatch(text, position):
            return
        line, counted_to = line + text.count("\n", counted_to, position), position
        try:
            value, position = decoder.raw_decode(text, position)
            yield line, {**value}
        except (ValueError, TypeError, RecursionError):
            raise UsageError(
                f"{path}, line {line}: that is not a JSON object. Give a list of them, or one a line."
            ) from None


def _without_totals(rows: Rows) -> Rows:
    """Drop the totals at the end of a spreadsheet."""
    held = []
    for line, row in rows:
        held.append((line, row))
        if not _is_total(row):
            yield from held
            held.clear()


def _is_total(row: Mapping[str, object]) -> bool:
    question = str(row.get(_column(row, _QUESTION_COLUMNS) or "", "")).strip()
    gold = str(row.get(_column(row, _GOLD_COLUMNS) or "", "")).strip()
    first = next(filter(None, (str(cell).strip() for cell in row.values())), "")
    is_question = gold and not _ROW_COUNT.fullmatch(_SUMMARY.sub("", question))
    return not is_question and bool(_SUMMARY.match(first) or _SUMMARY.match(question))


def _is_heading(row: list[str]) -> bool:
    return bool(_column(row, _QUESTION_COLUMNS) and _column(row, _GOLD_COLUMNS))


def _sheet_rows(text: str, path: Path) -> Rows:
    """Parse CSV, trying each separator until one finds the heading, which may have a title above it."""
    csv.field_size_limit(_MAX_BYTES)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        with suppress(csv.Error, StopIteration):
            heading = next(filter(_is_heading, islice(reader, _ROWS_ABOVE_THE_HEADING)))
            break
    else:
        raise UsageError(
            f"{path} has no heading with the columns `question` and `gold` (or `answer`). "
            "Add one, and save it as CSV."
        )
    line = reader.line_num + 1
    try:
        for row in reader:
            if any(map(str.strip, row[len(heading) :])):
                raise UsageError(
                    f"{path}, line {line}: there are more cells than columns. Quote any that holds "
                    "the separator."
                )
            if any(map(str.strip, row)) and row != heading:
                yield line, dict(zip(heading, row, strict=False))
            line = reader.line_num + 1
    except csv.Error:
        raise UsageError(
            f"{path}, line {line}: a quotation mark is not closed, or not doubled. Correct it."
        ) from None
