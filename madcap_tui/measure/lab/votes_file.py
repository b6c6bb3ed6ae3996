"""Reads recorded answers: JSON Lines, plain or gzipped."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import ConfigDict, Field, StrictInt, ValidationError

from madcap_tui.core.domain import Record
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import one_line
from madcap_tui.voting.rules import RatedVote, Vote
from madcap_tui.voting.rules.votes import Votes

MAX_LINES = 1_000_000
MAX_LINE_LENGTH = 1_000_000

_ONE_OBJECT = 'Write one object a line, such as {"id": 1, "answers": {"model": "A"}, "gold": "A"}.'
_REMEDIES = {
    "id": "Give each row an id: text or a whole number.",
    "answers": "Give an object with each model's answer in quotes, or null for none.",
    "confidence": "Give an object with each model's confidence from 0 to 1, or null for none.",
    "gold": "Give the right answer in quotes.",
}


class RecordedVote(NamedTuple):
    id: str | int
    votes: Votes
    """Of every member, in the panel's order."""
    gold: str | None


def ratings_of(questions: Iterable[RecordedVote]) -> list[RatedVote]:
    return [RatedVote(question.votes, question.gold) for question in questions if question.gold is not None]


class _VoteLine(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    id: StrictInt | str
    answers: dict[str, str | None]
    confidence: dict[str, Annotated[float, Field(ge=0, le=1)] | None] | None = None
    gold: str | None = None


def read_questions(path: Path, panel: Sequence[str]) -> list[RecordedVote]:
    """Read the votes to replay. Each member must appear in at least one row."""
    questions, models = _read(path, panel, labelled=False)
    for member in panel:
        if member not in models:
            raise _no_answers(path, member, models)
    return questions


def read_labelled(path: Path, panel: Sequence[str]) -> list[RecordedVote]:
    """Read the votes to learn from. Every row needs a gold answer, and one member must appear."""
    questions, models = _read(path, panel, labelled=True)
    if models.isdisjoint(panel):
        raise _no_answers(path, panel[0], models)
    return questions


def _read(path: Path, panel: Sequence[str], *, labelled: bool) -> tuple[list[RecordedVote], set[str]]:
    questions: list[RecordedVote] = []
    models: set[str] = set()
    for number, line in _lines(path):
        try:
            row = _VoteLine.model_validate_json(line)
        except ValidationError as error:
            raise _bad_line(path, number, _explain(error)) from None
        if labelled and row.gold is None:
            raise _bad_line(path, number, "there is no gold answer to learn from. Add one, or drop the row.")
        models.update(row.answers)
        stated = row.confidence or {}
        votes = {member: Vote(row.answers.get(member), stated.get(member)) for member in panel}
        questions.append(RecordedVote(row.id, votes, row.gold))
    if not questions:
        raise UsageError(f"{path} has no rows. {_ONE_OBJECT}")
    return questions, models


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Bytes that are not UTF-8 are let through, to be refused with their line's number.
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), start=1):
                if number > MAX_LINES:
                    raise UsageError(f"{path} has over {MAX_LINES:,} lines. Split it.")
                if len(line) > MAX_LINE_LENGTH:
                    raise _bad_line(path, number, f"it is over {MAX_LINE_LENGTH:,} characters. {_ONE_OBJECT}")
                if line.strip():
                    yield number, line.rstrip()
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise UsageError(f"{path} is not a whole gzip file. Compress it again, or drop the .gz.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    if fault["type"] == "string_unicode":
        return "it is not UTF-8 text. Save the file as UTF-8; if it is gzipped, end its name in .gz."
    if not fault["loc"]:
        return f"it is not a JSON object. {_ONE_OBJECT}"
    field, *inside = map(str, fault["loc"])
    if fault["type"] == "missing":
        return f'"{field}" is missing. {_REMEDIES[field]}'
    owner = f" for {inside[0]}" if inside and field != "id" else ""
    return f'"{field}"{owner} cannot be {fault["input"]!r:.40}. {_REMEDIES[field]}'


def _bad_line(path: Path, number: int, problem: str) -> UsageError:
    return UsageError(f"{path}, line {number}: {one_line(problem)}")


def _no_answers(path: Path, member: str, models: set[str]) -> UsageError:
    nearest = ", ".join(get_close_matches(member, models, n=5, cutoff=0)) or "it has none"
    remedy = f"Name models from the file in --panel (nearest: {one_line(nearest)})."
    return UsageError(f"No row of {path} has an answer from {member}. {remedy}")
