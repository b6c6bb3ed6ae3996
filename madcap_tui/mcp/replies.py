"""Puts a run into words for an agent, in no more room than every client passes on to its model."""

import json
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from madcap_tui.checks.ledger import ledger
from madcap_tui.core.domain import Confidence, GivenOutcome, Record
from madcap_tui.core.state import RunState
from madcap_tui.core.text import counted, one_line, printable
from madcap_tui.report import evidence, phrases
from madcap_tui.report.as_markdown import as_markdown
from madcap_tui.report.code_review import place_of, review_of, standing_of
from madcap_tui.report.escape import inline, joined
from madcap_tui.report.panel_tables import result_tables
from madcap_tui.report.result import readable, result_parts

MAX_CHARACTERS = 20_000
# Codex cuts a result at 10,000 tokens, which it counts as four bytes each.
_MAX_BYTES = 38_000
_MAX_ERROR_LENGTH = 3000
_AMPLE_LINE, _MIN_LINE_LENGTH = 600, 80


class ToolReply(Record):
    status: Literal["done", "needs_human", "running", "stopped", "failed", "refused"]
    id: str | None = None
    confidence: Confidence | None = None
    given_answer: GivenOutcome | None = None
    blocks: bool | None = None
    """Of a code review: whether a major finding stands, or part of the change went unreviewed."""
    report: str
    """All that there is to tell, in Markdown."""

    @property
    def is_error(self) -> bool:
        return self.status in ("stopped", "failed", "refused")

    @property
    def fits(self) -> bool:
        sent = json.dumps(self.model_dump(), ensure_ascii=False, indent=2)
        return len(sent) <= MAX_CHARACTERS and len(sent.encode()) <= _MAX_BYTES


def refused(reason: str) -> ToolReply:
    return ToolReply(status="refused", report=f"NO VERDICT: nothing was checked. {_error_text(reason)}")


def running(state: RunState) -> ToolReply:
    report = (
        f"NO VERDICT YET: run {state.id} is still going ({progress(state)}). "
        f'Call `result` with id "{state.id}" to wait for it.'
    )
    return ToolReply(status="running", id=state.id, report=report)


def ended(state: RunState, error: str = "") -> ToolReply:
    """Give the verdict of a run that plays no more, or say why it has none."""
    if state.decision:
        return _verdict(state, _error_text(error))
    if not state.seatings:
        return refused(error)
    status: Literal["failed", "stopped"] = "stopped" if state.status == "stopped" else "failed"
    report = joined(
        f"NO VERDICT: run {state.id} {status}, which approves nothing. Tell the user so.",
        _error_text(error),
        f'Once the cause is gone, `result` with id "{state.id}" goes on from here.',
    )
    return ToolReply(status=status, id=state.id, report=report)


def progress(state: RunState) -> str:
    if state.preparing:
        return phrases.preparation(state.preparing)
    live = (
        f"{turn.title} {phrases.activity(turn)}" for turn in state.turns.values() if turn.status == "live"
    )
    return "; ".join(dict.fromkeys(live)) or "getting ready"


def _error_text(text: str) -> str:
    return _clipped(printable(text), _MAX_ERROR_LENGTH)


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length]} [cut]"


def _verdict(state: RunState, error: str) -> ToolReply:
    decision = state.decision
    assert decision
    waits = decision.needs_human and state.status != "done"

    def reply(report: str) -> ToolReply:
        lead = "NOT SETTLED: the models did not agree, so the user must decide." if waits else ""
        return ToolReply(
            status="needs_human" if waits else "done",
            id=state.id,
            confidence=decision.label.confidence,
            given_answer=decision.given_answer,
            blocks=review_of(state).blocks if state.started.change else None,
            report=joined(lead, error, report),
        )

    if (whole := reply(as_markdown(state))).fits:
        return whole
    opening = joined(
        f"## Verdict: {decision.label.confidence} confidence",
        f"**This result was too long, and is cut where marked. The whole: `madcap history show {state.id}`**",
    )
    return _shortened(_sections(state), lambda body: reply(joined(opening, body)))


class _Section(NamedTuple):
    title: str
    lines: Sequence[str]
    is_vital: bool = False


def _sections(state: RunState) -> list[_Section]:
    """The result as plain lines. The vital sections hold all that speaks against acting on it."""
    result, facts = result_parts(state), evidence.facts_of(state)
    assert result
    objections = [each.objection for each in ledger(state) if each.outcome and each.outcome.status == "open"]
    objected = [
        f"O{each.number}, {each.severity}: {each.text} "
        + " ".join(evidence.quote_line(quote, state) for quote in each.quotes)
        for each in sorted(objections, key=lambda each: each.severity != "major")
    ]
    review = review_of(state)
    found = [f"{place_of(each)} ({standing_of(each)}): {each.text}" for each in review.standing]
    ruling = [review.headline, review.set_aside] if state.started.change else [result.given, result.answer]
    tables = [
        _Section(table.title, [*map(" | ".join, table.rows), *table.notes])
        for table in ([] if state.findings else result_tables(state))
    ]
    notices = [*phrases.caveats(state), *phrases.result_notices(state)]
    sections = [
        _Section("Ruling", [*ruling, *notices], True),
        _Section(phrases.label_summary(result.label), [line for _, line in phrases.chain(state)], True),
        _Section("Open objections", objected, True),
        _Section("Findings that stand", found, True),
        _Section("Not reviewed", review.not_reviewed, True),
        _Section("Question", [result.question]),
        _Section("Explanation", [result.explanation]),
        _Section("Objections that the Judge accepted", result.accepted),
        _Section(
            evidence.CHECKED_TITLE,
            [f"{each.fact} {evidence.quote_line(each.quote, state)}" for each in facts.checked],
        ),
        _Section(evidence.RECALLED_TITLE, facts.recalled),
        _Section("Still uncertain", [result.uncertainty]),
        *tables,
        _Section(result.position_title, [result.position]),
    ]
    # There is no room for the exhibits, so their labels would mean nothing.
    return [each._replace(lines=[readable(line, state) for line in each.lines]) for each in sections]


def _shortened(sections: list[_Section], reply: Callable[[str], ToolReply]) -> ToolReply:
    """Cut as little as fits: first the other sections, then the vital lines' length, last their number."""
    most = max(len(section.lines) for section in sections)

    def with_room(vital: int, other: int, count: int = most) -> ToolReply:
        return reply(
            joined(*(_section_text(each, vital if each.is_vital else other, count) for each in sections))
        )

    cuts: list[tuple[range, Callable[[int], ToolReply]]] = [
        (range(MAX_CHARACTERS, _MIN_LINE_LENGTH, -40), lambda size: with_room(max(size, _AMPLE_LINE), size)),
        (range(_AMPLE_LINE, _MIN_LINE_LENGTH, -10), lambda size: with_room(size, 0)),
        (range(most, -1, -1), lambda count: with_room(_MIN_LINE_LENGTH, 0, count)),
    ]
    sizes, cut = next((sizes, cut) for sizes, cut in cuts if cut(sizes[-1]).fits)
    return cut(sizes[bisect_left(sizes, True, key=lambda size: cut(size).fits)])


def _section_text(section: _Section, length: int, count: int) -> str:
    lines = [line for line in section.lines if line.strip()]
    shown = [_item(_clipped(line.strip(), length)) for line in lines[: count if length else 0]]
    if left_out := len(lines) - len(shown):
        shown.append(f"[cut: {counted(left_out, 'item')}]")
    return joined(f"### {inline(_clipped(section.title, 200))}", "\n".join(shown)) if lines else ""


def _item(text: str) -> str:
    """Quote a text of many lines, so that its code keeps its shape and no line passes for the report's."""
    if "\n" not in text:
        return f"- {one_line(text)}"
    return "\n".join(f"> {line}" for line in printable(text).split("\n"))
