"""A file of questions with their right answers, as JSON lines or as a spreadsheet saves them."""

import csv
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from madcap_tui.errors import UsageError
from madcap_tui.store.home import read_text

MAX_QUESTIONS = 10_000
_MAX_BYTES = 50_000_000
_COLUMNS = {"question", "gold"}

Rows = Iterator[tuple[int, Mapping[str, object]]]


@dataclass(frozen=True)
class Labelled:
    question: str
    gold: str


def read_labelled(path: Path) -> list[Labelled]:
    text = read_text(path, _MAX_BYTES)
    found = []
    for line, row in (_json_rows if text.lstrip().startswith("{") else _sheet_rows)(text, path):
        fields = {name.strip().lower(): value for name, value in row.items()}
        question, gold = (
            "" if fields.get(name) is None else str(fields[name]).strip() for name in ("question", "gold")
        )
        if not (question and gold):
            raise UsageError(
                f"{path}, line {line}: there is no `{'gold' if question else 'question'}`. Fill it "
                "in, or delete the row."
            )
        found.append(Labelled(question, gold))
    if not 0 < len(found) <= MAX_QUESTIONS:
        raise UsageError(f"{path} holds {len(found):,} questions. It needs from 1 to {MAX_QUESTIONS:,}.")
    return list(dict.fromkeys(found))


def _json_rows(text: str, path: Path) -> Rows:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield number, dict(json.loads(line))
            except (ValueError, TypeError):
                raise UsageError(
                    f"{path}, line {number}: that is not a JSON object. Put one on each line."
                ) from None


def _sheet_rows(text: str, path: Path) -> Rows:
    """The separator is the one that finds the heading, which may have a title above it."""
    csv.field_size_limit(_MAX_BYTES)
    for separator in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        heading = next((row for row in reader if {cell.strip().lower() for cell in row} >= _COLUMNS), None)
        if heading is None:
            continue
        for row in reader:
            if any(map(str.strip, row[len(heading) :])):
                raise UsageError(
                    f"{path}, line {reader.line_num}: there are more cells than columns. Quote any "
                    f"cell that holds `{separator}`."
                )
            if any(map(str.strip, row)) and row != heading:
                yield reader.line_num, dict(zip(heading, row, strict=False))
        return
    raise UsageError(
        f"{path} has no heading with the columns `question` and `gold`. Add one, and save it as CSV."
    )
