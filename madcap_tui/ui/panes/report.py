"""What a panel mode found: its tally, grid, scores or steps."""

from collections.abc import Iterable, Iterator, Sequence

from madcap_tui.core.state import RunState
from madcap_tui.core.text import one_line
from madcap_tui.modes import mode_named
from madcap_tui.report.panel_tables import all_tables
from madcap_tui.report.tables import Table
from madcap_tui.ui.layout import Block, Grid, line, plain, spaced
from madcap_tui.ui.panes.base import TextPane

_MARKS = {"✓": "$success", "✗": "$error", "░": "$muted", **dict.fromkeys("●▁▂▃▄▅▆▇█", "$accent")}


class ReportPane(TextPane):
    TITLE = "Report"
    HINTS = ("decide", "to_roundtable", "to_debate", "rate_right", "rate_wrong", "zoom")

    _found: tuple[object, Sequence[Table]] = (None, ())

    def tables(self, state: RunState) -> Sequence[Table]:
        source = (state.id, len(state.results), [turn.status for turn in state.turns.values()])
        if source != self._found[0]:
            self._found = source, list(all_tables(state))
        return self._found[1]

    def show(self, state: RunState) -> None:
        self.set_heading(mode_named(state.started.mode).report_title)
        self.draw(tables := self.tables(state), lambda: table_rows(tables))


def table_rows(tables: Iterable[Table]) -> list[Block]:
    return spaced([*_rows(table)] for table in tables)


def _rows(table: Table) -> Iterator[Block]:
    if table.title:
        yield line(table.title, "bold")
    if table.rows:
        head = [plain(title, "$muted") for title in table.head]
        yield Grid([head, *([plain(one_line(cell), _style(cell)) for cell in row] for row in table.rows)])
    yield from (line(one_line(note), _style(note) or "$muted") for note in table.notes)


def _style(text: str) -> str:
    return "$warning" if "⚠" in text else _MARKS.get(text[:1], "")
