"""The JSON replies of a pipeline, and their schemas."""

from typing import Annotated

from madcap_tui.core.domain import Severity
from madcap_tui.core.replies import Pointer, Reply, SomeWords, Verdict, Words
from madcap_tui.core.settings import AnyCase
from madcap_tui.engine.schemas import verdict_schema
from madcap_tui.engine.seat import ReplySchema

MOST_FINDINGS = 30


class Finding(Reply):
    file: Words = ""
    line: Pointer = 0
    quote: Words = ""
    severity: Annotated[Severity, AnyCase] = "major"
    text: SomeWords


class Findings(Verdict):
    findings: list[Finding]


def findings() -> ReplySchema[Findings]:
    return verdict_schema(Findings, findings={"maxItems": MOST_FINDINGS})
