"""The JSON replies of a pipeline, and their schemas."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from madcap_tui.core.domain import Severity
from madcap_tui.core.replies import Pointer, Prose, Quotes, Reply, SomeWords, Verdict, Words
from madcap_tui.core.settings import AnyCase
from madcap_tui.engine.schemas import exactly, narrowed, one_of, verdict_schema
from madcap_tui.engine.seat import ReplySchema
from madcap_tui.parsing.json_replies import R

MAX_FINDINGS = 30
_MAX_QUOTES = 3


class Finding(Reply):
    file: Words = ""
    line: Pointer = 0
    quote: Words = ""
    text: SomeWords
    title: Words = ""
    severity: Annotated[Severity, AnyCase] = "major"


class Findings(Reply):
    item_field = "text"

    findings: list[Finding]
    """Must be there: only an empty list means that nothing was found."""


class FindingRuling(Reply):
    finding: Pointer
    reason: Prose = ""
    quotes: Quotes = ()
    outcome: Annotated[Literal["confirmed", "refuted", "unsure"], AnyCase] = "unsure"
    same_as: Pointer = 0


class Challenge(Reply):
    rulings: list[FindingRuling]


class VerdictWithFindings(Verdict):
    findings: list[Finding]


class VerdictOnFindings(Verdict):
    repeats: list[list[Pointer]] = Field(default_factory=list)
    reopened: list[Pointer] = Field(default_factory=list)


def findings() -> ReplySchema[Findings]:
    return narrowed(Findings, findings={"maxItems": MAX_FINDINGS})


def challenge(count: int, dismissed: int) -> ReplySchema[Challenge]:
    """`dismissed` is the most dismissed reports that any finding comes with."""
    return narrowed(
        Challenge,
        rulings=exactly(count),
        finding=one_of(range(1, count + 1)),
        quotes={"maxItems": _MAX_QUOTES},
        same_as=one_of(range(dismissed + 1)) if dismissed else None,
    )


def verdict_with_findings() -> ReplySchema[VerdictWithFindings]:
    """For a last step that reviews the code itself."""
    schema = verdict_schema(VerdictWithFindings, findings={"maxItems": MAX_FINDINGS}, title=None)
    return _named("Findings", schema)


def verdict_on_findings(standing: int, refuted: Sequence[int]) -> ReplySchema[VerdictOnFindings]:
    group = {"type": "array", "items": {"type": "integer"}, "maxItems": standing}
    repeats = {"items": group, "maxItems": standing // 2} if standing > 1 else None
    reopened = (
        {"items": {"type": "integer", **one_of(refuted)}, "maxItems": len(refuted)} if refuted else None
    )
    return _named("Verdict", verdict_schema(VerdictOnFindings, repeats=repeats, reopened=reopened))


def _named(name: str, schema: ReplySchema[R]) -> ReplySchema[R]:
    """On the wire, every review of code is `Findings` and every ruling is a `Verdict`."""
    return replace(schema, schema=schema.schema | {"title": name})
