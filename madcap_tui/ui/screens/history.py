"""Past runs: search them, open one, delete one."""

from collections.abc import Iterator

from textual import on
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widgets import Footer, Input, OptionList

from madcap_tui.core.errors import MadcapError
from madcap_tui.core.text import counted, one_line
from madcap_tui.report.code_review import review_of
from madcap_tui.report.phrases import badge
from madcap_tui.report.result import readable
from madcap_tui.service.service import Service
from madcap_tui.store.history.runs import Listing
from madcap_tui.ui import keys
from madcap_tui.ui.layout import BLANK, Block, Row, labelled, line, plain
from madcap_tui.ui.panes.base import CONFIDENCE_STYLES, STATUS_WORDS, StaticText
from madcap_tui.ui.panes.result import ruling_text
from madcap_tui.ui.screens.dialogs import ConfirmDialog, in_worker
from madcap_tui.ui.screens.searchable_table import Cell, SearchableTable

MAX_SHOWN = 200
_QUESTION_SHOWN = 400
_RATINGS = {None: "", "right": " ✓", "wrong": " ✗"}
_OUTCOME_STYLES = {"stood": "$success", "empty": "$muted"}


class HistoryScreen(Screen[str | None]):
    AUTO_FOCUS = "OptionList"
    BINDINGS = [*keys.HISTORY, *keys.BACK]

    def __init__(self, service: Service) -> None:
        super().__init__()
        self._service = service
        self._searched = ""
        self._listed: dict[str, Listing] = {}
        self._runs = SearchableTable("Question", {"Mode": 12, "Result": 12, "Date": 10}, wrap=False)
        self._preview = StaticText(id="preview", classes="pane")

    def compose(self) -> ComposeResult:
        self._runs.border_subtitle = keys.hints(self, ("enter", "open"))
        self._load()
        yield from (self._runs, self._preview, Footer(compact=True))

    @property
    def _selected(self) -> Listing | None:
        return self._listed.get(self._runs.selected or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "delete_run" or self._selected is not None

    @on(Input.Changed)
    def _typed(self) -> None:
        """Search after the letters are drawn, so that keys which arrive together make one search."""
        self.call_after_refresh(self._search)

    def _search(self) -> None:
        if self._runs.search.value != self._searched:
            self._load()

    def _load(self) -> None:
        self._searched, could_delete = self._runs.search.value, bool(self._listed)
        empty = plain("Nothing matches." if self._searched else "No runs yet. Press Esc, and ask a question.")
        try:
            runs = self._service.runs.search(self._searched, MAX_SHOWN)
        except MadcapError as error:
            runs, empty = [], plain(str(error), "$error")
        self._listed = {run.id: run for run in runs}
        newest = f"the newest {MAX_SHOWN}; search for older ones" if len(runs) == MAX_SHOWN else ""
        self._runs.border_title = f"History · {newest or counted(len(runs), 'run')}"
        self._runs.fill({run.id: _cells(run) for run in runs}, empty)
        self._moved()
        if could_delete != bool(runs):
            self.refresh_bindings()

    @on(OptionList.OptionHighlighted)
    def _moved(self) -> None:
        """Preview the run after the list is drawn, since its verdict has to be read from the disk."""
        self.call_after_refresh(self._show_selected)

    def _show_selected(self) -> None:
        run = self._selected
        title = f"{run.id} · {run.started.astimezone():%Y-%m-%d %H:%M}" if run else ""
        self._preview.border_title = plain(title)
        self._preview.draw([run], lambda: self._outcome(run) if run else [])

    def _outcome(self, run: Listing) -> Iterator[Block]:
        try:
            state = self._service.runs.load(run.id, prompts=False)
        except MadcapError as error:
            yield line(str(error), "$error")
            return
        if run.given_answer:
            yield labelled("Given", f"answer {run.given_answer}", "bold", width=9)
        if state.decision:
            # A review's headline follows a dismissal, which its stored verdict does not.
            said = review_of(state).headline if run.review else readable(state.decision.answer, state)
            answer = ruling_text(one_line(said), state)
            yield Row(answer.stylize_before("bold"), plain("Verdict  ", "$muted"))
        elif run.status == "running":
            yield line("It is still running.", "$muted")
        else:
            resume = f"Open it, and press {keys.label(self, 'resume')} to finish it."
            yield line(f"{state.error or 'No verdict yet.'} {resume}", "$warning")
        if run.rating:
            yield labelled("Rated", run.rating, width=9)
        yield labelled("Asked", _question(run), "$muted", width=9)

    @on(OptionList.OptionSelected)
    def _opened(self) -> None:
        self.dismiss(self._runs.selected)

    def action_search_runs(self) -> None:
        self._runs.start_search()

    @in_worker
    async def action_delete_run(self) -> None:
        also = line("What it added to the profile goes with it.", "$muted")
        if (run := self._selected) is None:
            return
        if await ConfirmDialog("Delete this run for good?", line(_question(run)), BLANK, also).ask():
            self._service.runs.delete([run.id])
            self._load()

    async def action_dismiss(self, result: str | None = None) -> None:
        if not self._runs.end_search():
            self.dismiss(result)


def _question(run: Listing) -> str:
    return one_line(run.question[:_QUESTION_SHOWN])


def _cells(run: Listing) -> list[Cell]:
    result, style = STATUS_WORDS.get(run.status, run.status), "$muted"
    if run.confidence and run.status == "done":
        result, style = badge(run.confidence), CONFIDENCE_STYLES[run.confidence]
        if run.outcome == "passed":
            result = result.replace(run.confidence.upper(), "PASSED")
        elif run.outcome:
            result, style = run.outcome.upper(), _OUTCOME_STYLES.get(run.outcome, "$error")
    return [
        (run.question[:_QUESTION_SHOWN], ""),
        (run.kind, "$muted"),
        (result + _RATINGS[run.rating], style),
        (str(run.started.astimezone().date()), "$muted"),
    ]
