"""What models reply in JSON. A class's name is its schema's name on the wire.

Reading is more lenient than the schema that is sent, but a default never flatters the answer:
a missing label is low, and a missing severity is major.
"""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from madcap_tui.core.domain import Confidence, GivenOutcome, Record, RulingStatus, Severity, Stance
from madcap_tui.core.settings import AnyCase, OneOrMany
from madcap_tui.core.text import one_line, printable


def _without_prefix(value: Any) -> Any:
    """Prompts write objection 2 as "O2", and models copy that."""
    return value.lstrip("OoCc#") if isinstance(value, str) else value


def _first_number(value: Any) -> int:
    """Models point at "12-15", "claim 2" and [2, 3]. What holds no number points nowhere."""
    found = re.search(r"(?:^-)?\d{1,9}", str(value))
    return int(found[0]) if found else 0


def _joined(value: Any) -> Any:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _not_blank(text: str) -> str:
    if not text:
        raise ValueError("it is blank")
    return text


def _facts(texts: tuple[str, ...]) -> tuple[str, ...]:
    """Each once. Models write "None" for an empty list."""
    facts = dict.fromkeys(map(one_line, texts))
    return tuple(each for each in facts if each.lower().strip(".-") not in _NO_FACT)


_NO_FACT = ("", "none", "n/a", "nothing", "null", "없음")
# JSON escapes can spell control characters that the stream's own filter never saw.
Words = Annotated[str, AfterValidator(lambda text: printable(text).strip())]
SomeWords = Annotated[Words, AfterValidator(_not_blank), Field(json_schema_extra={"minLength": 1})]
Prose = Annotated[Words, BeforeValidator(_joined)]
Facts = Annotated[OneOrMany, AfterValidator(_facts)]
Quotes = Annotated[OneOrMany, AfterValidator(lambda texts: tuple(map(printable, texts)))]
Number = Annotated[int, BeforeValidator(_without_prefix)]
Pointer = Annotated[int, BeforeValidator(_first_number)]


class Reply(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    synonyms: ClassVar[Mapping[str, str]] = {}
    """Other names under which a field is understood."""
    item_field: ClassVar[str] = ""
    """For a reply whose empty list is a pass: the field by which an item is known."""

    @model_validator(mode="before")
    @classmethod
    def _any_case_and_no_nulls(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {str(name).lower(): value for name, value in data.items()}
        fields = {name: fields[other] for other, name in cls.synonyms.items() if other in fields} | fields
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {name: value for name, value in fields.items() if value is not None or name not in optional}

    @classmethod
    def has_misplaced_item(cls, data: Mapping[str, Any]) -> bool:
        """Whether the data holds what belongs in the reply's list, so that an empty list is not "none"."""
        rest = [value for name, value in data.items() if name.lower() not in cls.model_fields]
        nested = (each for value in rest for each in (value if isinstance(value, list) else [value]))
        return any(isinstance(each, dict) and each.get(cls.item_field) for each in (data, *nested))

    def comparison_key(self) -> object:
        """The part that must be equal for two JSON objects in one reply to count as duplicates."""
        return self


VOTE_FIELDS = {"kind", "open_ended", "parts"}


class Rephrasing(Reply):
    action: Annotated[Literal["rephrase", "clarify"], AnyCase]
    text: SomeWords
    options: list[Words] = Field(default_factory=list)
    kind: Annotated[Literal["checkable", "opinion"], AnyCase] = "checkable"
    open_ended: bool = False
    parts: list[Words] = Field(default_factory=list)


class Change(Reply):
    quote: SomeWords
    kind: Annotated[Words, AnyCase] = "other"
    problem: Prose = ""


class Fidelity(Reply):
    item_field = "problem"

    changes: list[Change]
    """Must be there: only an empty list means the same meaning."""
    harmless_figures: list[Words] = Field(default_factory=list)
    """Of the figures that a rephrased question lacks, those that do not matter."""


class RequestedLook(Reply):
    tool: Annotated[SomeWords, AnyCase]
    argument: Annotated[str, BeforeValidator(_as_text), AfterValidator(printable)] = ""


class Looks(Reply):
    looks: list[RequestedLook]


class RaisedObjection(Reply):
    claim: Pointer = 0
    exhibit: Words = ""
    text: SomeWords
    quotes: Quotes = ()
    severity: Annotated[Severity, AnyCase] = "major"


class Critique(Reply):
    item_field = "text"

    objections: list[RaisedObjection]


class Ruling(Reply):
    objection: Number
    reason: Words = ""
    status: Annotated[RulingStatus, AnyCase]


class Fact(Reply):
    fact: SomeWords
    quote: Words = ""


class Verdict(Reply):
    rulings: list[Ruling] = Field(default_factory=list)
    stance: Annotated[Stance | None, AnyCase] = None
    given_answer: Annotated[GivenOutcome | None, AnyCase] = None
    answer: SomeWords
    explanation: Prose = ""
    uncertainty: Prose = ""
    checked: list[Fact] = Field(default_factory=list)
    unchecked: Facts | None = None
    confidence: Annotated[Confidence, AnyCase] = "low"
    departs: bool = False
    """At a round table: this is not the answer that most members gave."""

    def comparison_key(self) -> object:
        rulings = [(ruling.objection, ruling.status) for ruling in self.rulings]
        return self.answer, self.stance, self.given_answer, self.confidence, rulings


class Note(Reply):
    kind: Annotated[Literal["substance", "style", "none"], AnyCase]
    text: Words = ""


class NoteMatch(Reply):
    same_as: Number
    """0 when no existing note says the same."""


def _share(value: Any) -> Any:
    """Models write 0.9, 90 and "90%" for one confidence. A bare 8 may be of ten or of a hundred: unknown."""
    try:
        number = float(str(value).rstrip("% "))
    except ValueError:
        return None
    number = number / 100 if number > 10 or "%" in str(value) else number
    return number if 0 <= number <= 1 else None


def _short_answer(value: Any) -> Any:
    text = _as_text(value)
    return printable(text).strip() if text.strip() not in ("", "null") else None


class Ballot(Reply):
    # Claude may refuse a schema that asks for its `reasoning`. Version 1.0.0 stored that name.
    synonyms: ClassVar[Mapping[str, str]] = {"reasoning": "explanation"}

    explanation: Prose = ""
    new_reason: Words = ""
    answer: Annotated[str | None, BeforeValidator(_short_answer)]
    """Must be there. Null is an abstention."""
    confidence: Annotated[float | None, BeforeValidator(_share)] = None

    def comparison_key(self) -> object:
        return self.answer


class Grouping(Reply):
    groups: list[list[Number]]


Score = Annotated[float, Field(ge=0, le=10)]


class Scoring(Reply):
    """Scores alone, with no ranking that they could contradict."""

    proposal: Number
    suggestion: Prose = ""
    accuracy: Score
    completeness: Score
    safety: Score


class Scores(Reply):
    scores: list[Scoring]
