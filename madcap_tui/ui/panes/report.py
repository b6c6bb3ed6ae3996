"""What a panel mode found: its tally, grid, scores or steps."""

from collections.abc import Iterable, Iterator

from madcap_tui.export.reports import TITLES, report
from madcap_tui.export.tables import Table
from madcap_tui.run_state import RunState
from madcap_tui.text import one_line
from madcap_tui.ui.panes.base import SheetPane
from madcap_tui.ui.sheet import Grid, Part, line, plain, spaced

_MARKS = {"✓": "$success", "✗": "$error", "░": "$muted", **dict.fromkeys("●▁▂▃▄▅▆▇█", "$accent")}


class ReportPane(SheetPane):
    TITLE = "Report"
    HINTS = ("decide", "to_roundtable", "to_debate", "rate_right", "rate_wrong", "zoom")

    def show(self, state: RunState) -> None:
        self.entitle(TITLES[state.started.mode])
        source = (state.id, len(state.results), [turn.status for turn in state.turns.values()])
        self.draw(source, lambda: table_rows(report(state)) or [line("Nothing yet.", "$muted")])


def table_rows(tables: Iterable[Table]) -> list[Part]:
    return spaced([*_rows(table)] for table in tables)


def _rows(table: Table) -> Iterator[Part]:
    if table.title:
        yield line(table.title, "bold")
    if table.rows:
        head = [plain(title, "$muted") for title in table.head]
        yield Grid([head, *([plain(one_line(cell), _style(cell)) for cell in row] for row in table.rows)])
    yield from (line(one_line(note), _style(note) or "$muted") for note in table.notes)


def _style(text: str) -> str:
    return "$warning" if "⚠" in text else _MARKS.get(text[:1], "")
