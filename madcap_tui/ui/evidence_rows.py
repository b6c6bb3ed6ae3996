"""How a look and a quote read, wherever they are shown."""

from collections.abc import Iterable, Iterator, Sequence

from textual.content import Content

from madcap_tui.core.domain import Quote
from madcap_tui.core.events import Looked
from madcap_tui.core.evidence import Look
from madcap_tui.core.state import RunState, Turn
from madcap_tui.report import phrases
from madcap_tui.report.evidence import in_quotation_marks, source_of
from madcap_tui.ui.layout import Block, Clipped, Line, RenderContext, Row, plain

_QUOTE_LINES = 3


class LookRow(Block):
    """A look in one line. Where room is short, what was asked gives way to what came of it."""

    def __init__(self, look: Look, looked: Looked | None) -> None:
        asked, arrow, outcome = phrases.look_line(look, looked).partition(" → ")
        style = "italic $muted" if looked is None else "" if looked.result.outcome == "ok" else "$warning"
        self._asked = plain("» ", "$accent") + plain(asked, "$muted")
        self._outcome = plain(arrow, "$muted") + plain(outcome, style)

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        asked = self._asked.truncate(max(width // 2, width - self._outcome.cell_length), ellipsis=True)
        return context.wrapped((asked + self._outcome).truncate(width, ellipsis=True), width)[:1]


def look_rows(turn: Turn, state: RunState) -> Iterator[Block]:
    """The turn's looks. One that a stop cut short is not under way, and is left out."""
    looks = state.looks_of(turn).items()
    return (LookRow(look, looked) for look, looked in looks if looked or turn.status == "live")


def quote_rows(quotes: Iterable[Quote], state: RunState) -> Iterator[Block]:
    """Each quote after its source, so that a long one cannot push that out of sight."""
    for quote in quotes:
        place = source_of(quote, state)
        mark, style = ("✓ ", "$success") if quote.verified else ("✗ ", "$error")
        words = plain(in_quotation_marks(quote), "italic")
        yield Clipped(
            Row(Content.assemble(plain(place, style), " ", words), plain(mark, style)), _QUOTE_LINES
        )
