"""How a result is laid out: in one column, or with the final position beside the ruling."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from madcap_tui.core.domain import Confidence
from madcap_tui.core.state import RunState
from madcap_tui.report import phrases
from madcap_tui.report.panel_tables import all_tables
from madcap_tui.report.result import ResultParts
from madcap_tui.ui.layout import (
    Block,
    Clipped,
    Columns,
    Line,
    RenderContext,
    Row,
    Stack,
    TitledRule,
    labelled,
    line,
    plain,
    spaced,
)
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES
from madcap_tui.ui.panes.report import table_rows
from madcap_tui.ui.prose import exhibit_rows, inline, prose

_Section = Sequence[Block]

_ROOM_FOR_TWO_COLUMNS = 120
_NARROW_SHARE = 0.4
_GUTTER = Content(" " * 4)
_QUESTION_LINES = 3


class PastRuns(NamedTuple):
    """What earlier runs say of this one."""

    track_record: str | None
    health_alerts: list[str]


def badge(confidence: Confidence) -> Content:
    return plain(phrases.badge(confidence), f"bold {CONFIDENCE_STYLES[confidence]}")


class ResultPage(Block):
    """A result, headed by what must be seen at once: the ruling, its label, and whatever lowers that."""

    def __init__(
        self, result: ResultParts, state: RunState, urgent: _Section, past: PastRuns, *, alone: bool
    ) -> None:
        question = [Clipped(line(result.question, "$muted"), _QUESTION_LINES)] if alone else []
        self._head: list[_Section] = [question, [*_ruling(result, state), *urgent]]
        accepted = (line(text, "", "+ ", "$success") for text in result.accepted)
        self._explanation = prose(result.explanation)
        self._main = [_position(result, state), table_rows(all_tables(state)) if alone else []]
        self._footer = [
            _section("Accepted from the Critic", accepted),
            _section("Uncertain", prose(result.uncertainty)),
            _section("Checked", _checked(result)),
            [*_notes(state, past)],
        ]
        self._exhibits = [exhibit_rows(exhibit) for exhibit in result.exhibits]

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        body = [self._explanation, *self._main, *self._footer, *self._exhibits]
        if width >= _ROOM_FOR_TWO_COLUMNS:
            body = [[self._in_two_columns(width - len(_GUTTER))]]
        return Stack(spaced([*self._head, *body])).lines(width, context)

    def _in_two_columns(self, room: int) -> Block:
        """The body in two columns. The position starts the wider one, so that its code is in view."""
        narrow = round(room * _NARROW_SHARE)
        if any(self._main):
            left, right = [self._explanation, *self._footer], [*self._main, *self._exhibits]
            widths = narrow, room - narrow
        else:
            left, right = [self._explanation, *self._exhibits], self._footer
            widths = room - narrow, narrow
        return Columns(Stack(spaced(left)), Stack(spaced(right)), widths=widths, divider=_GUTTER)


def ruling_text(answer: str, state: RunState) -> Content:
    """The answer as inline Markdown, or as plain text if it is a ballot."""
    return plain(answer) if state.final_polls else inline(answer)


def _ruling(result: ResultParts, state: RunState) -> Iterator[Block]:
    label, style = result.label, CONFIDENCE_STYLES[result.label.confidence]
    yield Row(ruling_text(result.answer, state).stylize_before("bold"), badge(label.confidence) + "  ")
    yield from (line(text, "$warning") for text in (*phrases.result_notices(state), *phrases.caveats(state)))
    if label.confidence != "high":
        yield line(phrases.label_summary(label), style)
    caps = [link.text for link in result.chain if link.lowers] if result.chain else label.reasons
    yield from (line(text, "", "✗ ", f"bold {style}") for text in caps)


def _checked(result: ResultParts) -> Iterator[Block]:
    if result.label.confidence == "high" and not result.chain:
        yield line(phrases.label_summary(result.label))
    for link in result.chain:
        if link.holds:
            yield line(link.text, "", "✓ ", "$success")
        elif not link.lowers:
            yield line(link.text, "$muted", "– ")


def _notes(state: RunState, past: PastRuns) -> Iterator[Block]:
    receipt = phrases.receipt(state.started.attachments.receipt)
    yield from (labelled("Attached", text, "$warning", 10) for text in receipt if not text.startswith("sent"))
    if notice := phrases.memory_notice(state.recalled):
        yield labelled("Memory", notice, "$warning", 10)
    yield from (labelled("Health", alert, "$warning", 10) for alert in past.health_alerts)
    if past.track_record:
        rated = f" (you rated this one {state.rating})" if state.rating else ""
        yield labelled("Record", past.track_record + rated, "", 10)
    if state.noted and state.noted.outcome != "none":
        yield labelled("Profile", f"{state.noted.text} {state.noted.summary}".strip(), "$muted", 10)


def _position(result: ResultParts, state: RunState) -> _Section:
    overruled = state.decision is not None and state.decision.stance == "overrules"
    return _section(result.position_title, prose(result.position), "$error" if overruled else "$answerer")


def _section(title: str, rows: Iterable[Block], style: str = "$muted") -> _Section:
    body = list(rows)
    return [TitledRule(plain(title, f"bold {style}")), *body] if body else []
