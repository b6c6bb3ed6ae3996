"""Past runs: search them, open one, delete one."""

from textual import on
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import DataTable, Footer

from madcap_tui.export.wording import badge
from madcap_tui.service import Service
from madcap_tui.store.history import Listing
from madcap_tui.text import counted
from madcap_tui.ui import keys
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES
from madcap_tui.ui.screens.dialogs import confirmed, flow
from madcap_tui.ui.screens.tables import Cell, SearchableTable

MOST_SHOWN = 50


class HistoryScreen(Screen[str | None]):
    AUTO_FOCUS = "DataTable"
    BINDINGS = [*keys.HISTORY, *keys.BACK]

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._loaded: object = None
        self._runs = SearchableTable(
            {"Question": 0, "Mode": 10, "Result": 11, "Rated": 5, "When": 16}, wrap=False
        )

    def compose(self) -> ComposeResult:
        self._runs.border_subtitle = keys.hints(self, ("enter", "open"))
        yield from (self._runs, Footer(compact=True))

    @on(SearchableTable.Changed)
    def _changed(self) -> None:
        """Keys that arrive together make one search."""
        if (wanted := (self._runs.search.value, self._runs.size.width)) != self._loaded:
            self._loaded = wanted
            self._load()

    @flow
    async def _load(self) -> None:
        runs = self._service.history.search(self._runs.search.value, MOST_SHOWN)
        shown = (
            f"the newest {MOST_SHOWN}; search for older ones"
            if len(runs) == MOST_SHOWN
            else counted(len(runs), "run")
        )
        self._runs.border_title = f"History · {shown}"
        self._runs.fill({run.id: _cells(run) for run in runs}, "No runs yet. Press Esc, and ask a question.")

    @on(DataTable.RowSelected)
    def _opened(self) -> None:
        self.dismiss(self._runs.selected)

    def action_search_runs(self) -> None:
        self._runs.start_search()

    @flow
    async def action_delete_run(self) -> None:
        if (run_id := self._runs.selected) and await confirmed(
            self, "Delete this run for good?", "Yes, with what it added to the profile"
        ):
            self._service.records.delete([run_id])
            self._load()

    def action_back(self) -> None:
        if not self._runs.end_search():
            self.dismiss(None)


def _cells(run: Listing) -> list[Cell]:
    result = (run.status.replace("_", " "), "muted")
    if run.confidence and run.status == "done":
        result = badge(run.confidence), CONFIDENCE_STYLES[run.confidence].removeprefix("$")
    return [
        run.question[:400],
        (run.mode, "muted"),
        result,
        run.rating or "",
        (f"{run.started.astimezone():%Y-%m-%d %H:%M}", "muted"),
    ]
