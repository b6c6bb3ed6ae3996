"""A file of questions with their right answers, as JSON lines or as a spreadsheet saves them."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.errors import UsageError
from madcap_tui.limits import MAX_QUESTION_LENGTH
from madcap_tui.store.home import read_text
from madcap_tui.text import printable, without_escapes

if TYPE_CHECKING:
    from _csv import Reader

MAX_QUESTIONS = 10_000
_MAX_BYTES = 50_000_000
_ROWS_ABOVE_THE_HEADING = 1000
_COLUMNS = {"question", "gold"}

Rows = Iterator[tuple[int, Mapping[str, object]]]


@dataclass(frozen=True)
class Labelled:
    question: str
    gold: str


def read_labelled(path: Path) -> list[Labelled]:
    text = read_text(path, _MAX_BYTES)
    found, is_json = [], path.suffix.lower() in (".json", ".jsonl") or text.lstrip().startswith("{")
    for line, row in (_json_rows if is_json else _sheet_rows)(text, path):
        fields = {name.strip().lower(): value for name, value in row.items()}
        if isinstance(fields.get("gold"), list | dict):
            raise UsageError(f"{path}, line {line}: `gold` holds several values. Give the one right answer.")
        question, gold = (
            "" if fields.get(name) is None else printable(without_escapes(str(fields[name]))).strip()
            for name in ("question", "gold")
        )
        if not (question and gold):
            raise UsageError(
                f"{path}, line {line}: there is no `{'gold' if question else 'question'}`. Fill it "
                "in, or delete the row."
            )
        if max(len(question), len(gold)) > MAX_QUESTION_LENGTH:
            raise UsageError(
                f"{path}, line {line}: a cell holds at most {MAX_QUESTION_LENGTH:,} characters. Shorten it."
            )
        found.append(Labelled(question, gold))
        if len(found) > MAX_QUESTIONS:
            raise UsageError(
                f"{path} holds more than {MAX_QUESTIONS:,} questions, which is the limit. Split it."
            )
    if not found:
        raise UsageError(f"{path} holds no questions. Add rows with a `question` and a `gold`.")
    return list(dict.fromkeys(found))


def _json_rows(text: str, path: Path) -> Rows:
    for number, line in enumerate(io.StringIO(text), 1):
        if line.strip():
            try:
                yield number, {**json.loads(line)}
            except (ValueError, TypeError, RecursionError):
                raise UsageError(
                    f"{path}, line {number}: that is not a JSON object. Put one on each line."
                ) from None


def _sheet_rows(text: str, path: Path) -> Rows:
    """The separator is the one that finds the heading, which may have a title above it."""
    csv.field_size_limit(_MAX_BYTES)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        try:
            heading = next(
                (
                    row
                    for row in islice(reader, _ROWS_ABOVE_THE_HEADING)
                    if {cell.strip().lower() for cell in row} >= _COLUMNS
                ),
                None,
            )
        except csv.Error:
            continue
        if heading is None:
            continue
        yield from _below(heading, reader, path)
        return
    raise UsageError(
        f"{path} has no heading with the columns `question` and `gold`. Add one, and save it as CSV."
    )


def _below(heading: list[str], reader: "Reader", path: Path) -> Rows:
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
