"""The panes of a run, side by side where there is room, and as tabs where there is not."""

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.style import Style
from textual.widget import Widget

from madcap_tui.domain import Objection
from madcap_tui.export.reports import TITLES
from madcap_tui.run_state import RunState, Turn
from madcap_tui.ui.driver import Driver
from madcap_tui.ui.panes.base import Pane
from madcap_tui.ui.panes.clarification import ClarificationPane
from madcap_tui.ui.panes.ledger import Aspect, LedgerPane
from madcap_tui.ui.panes.members import MembersPane
from madcap_tui.ui.panes.question import QuestionPane
from madcap_tui.ui.panes.report import ReportPane
from madcap_tui.ui.panes.restatement import RestatementPane
from madcap_tui.ui.panes.transcript import TranscriptPane, own_objection_key
from madcap_tui.ui.panes.verdict import VerdictPane

_ROOMY_WIDTH, _ROOMY_HEIGHT = 100, 32
_FRAME_CELLS = 6


class Board(Vertical):
    BINDINGS = [Binding("escape", "leave", "back")]

    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self._driver = driver
        self.question, self.transcript = QuestionPane(), TranscriptPane()
        self.restatement, self.verdict, self.ledger = RestatementPane(), VerdictPane(), LedgerPane()
        self.members, self.report = MembersPane(), ReportPane()
        self._upper = Horizontal(self.transcript, self.restatement, self.members, id="upper")
        self._lower = Horizontal(self.verdict, self.ledger, self.report, id="lower")
        self._tabs: list[Pane] = [
            self.verdict,
            self.ledger,
            self.report,
            self.transcript,
            self.restatement,
            self.members,
        ]
        self._front: Pane = self.transcript
        self._phase = ("", False)
        """The run on show, and whether it has come to its verdict or ended."""
        self._clarification: ClarificationPane | None = None
        self._record: tuple[object, str | None, list[str]] = (None, None, [])

    def compose(self) -> ComposeResult:
        yield from (self.question, self._upper, self._lower)

    @property
    def tabbed(self) -> bool:
        return self.app.size.width < _ROOMY_WIDTH or self.app.size.height < _ROOMY_HEIGHT

    @property
    def stops(self) -> list[Widget]:
        """Where Tab goes, in order."""
        if (state := self._driver.state) is None:
            return []
        mode, concluding = state.started.mode, self._phase[1]
        shown: dict[Widget, bool] = {
            self.verdict: concluding,
            self.ledger: concluding and bool(state.objections),
            self.report: mode in TITLES and bool(self.report.tables(state)),
            self.transcript: True,
            self.restatement: mode == "debate",
            self.members: mode in TITLES,
            self.question: True,
        }
        return [pane for pane, wanted in shown.items() if wanted]

    @property
    def selected_turn(self) -> Turn | None:
        state, key = self._driver.state, self.transcript.selected
        return state.turns.get(key) if state and key else None

    def show(self) -> None:
        driver = self._driver
        if driver.run is None:
            return
        state = driver.run.state
        phase = state.id, bool(state.verdict_key in state.turns or state.decision or not driver.running)
        if phase != self._phase:
            self._phase = phase
            self._front = (
                self.verdict
                if phase[1]
                else self.members
                if state.started.mode in TITLES
                else self.transcript
            )
        self._arrange(state)
        picked = state.turns.get(self.transcript.picked or "")
        self.question.show(state, brief=self.tabbed)
        self.transcript.show(state, driver.run.earlier)
        if self.restatement.display:
            self.restatement.show(state, picked.round if picked else None)
        if self.members.display:
            self.members.show(state, picked, thinking=self.transcript.thinking_shown)
        if self._phase[1]:
            record, alerts = self._looked_up(state)
            self.verdict.show(
                state, running=driver.running, problem=driver.problem, record=record, alerts=alerts
            )
        if self.ledger.display:
            self.ledger.show(state)
        if self.report.display:
            self.report.show(state)
        for pane in self._tabs:
            pane.frame(self._tab_bar(state) if self.tabbed and pane is self._front else None)
        if isinstance(focused := self.screen.focused, Pane):
            focused.show_hints()
        self._ask(state)

    def go_to(self, pane: Widget) -> None:
        if isinstance(pane, Pane) and pane in self._tabs:
            self._front = pane
            self.show()
        pane.focus()

    def jump(self, objection: Objection, part: Aspect) -> None:
        place = f"round{objection.round}"
        raised = (
            f"{place}/critic{objection.critics[0]}" if objection.critics else own_objection_key(objection)
        )
        turns = {
            "claim": f"{place}/answer",
            "objection": raised,
            "reply": f"round{objection.round + 1}/answer",
        }
        self.screen.minimize()
        self.go_to(self.transcript)
        self.transcript.select(turns[part])

    def on_click(self, event: events.Click) -> None:
        if (index := event.style.meta.get("tab")) is not None:
            self.go_to(self._tabs[index])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While a run goes on, Esc stops it, unless a pane is maximised."""
        return action != "leave" or self.screen.maximized is not None or not self._driver.running

    def action_leave(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
            self.refresh_bindings()
        else:
            self.screen.query_one("QuestionBox").focus()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if isinstance(event.widget, Pane) and event.widget in self._tabs:
            self._front = event.widget

    @on(events.Resize)
    @on(MembersPane.Resized)
    @on(TranscriptPane.SelectionChanged)
    def _redraw(self) -> None:
        self.show()

    @on(LedgerPane.Jumped)
    def _jumped(self, event: LedgerPane.Jumped) -> None:
        self.jump(event.objection, event.part)

    @on(ClarificationPane.Replied)
    def _replied(self, event: ClarificationPane.Replied) -> None:
        self._driver.reply(event.reply)

    def _arrange(self, state: RunState) -> None:
        tabbed, available = self.tabbed, self.stops
        had_focus = self.screen.focused in self._tabs
        self.set_class(tabbed, "tabbed")
        unfinished = state.decision is None and not self._driver.running
        self._lower.set_class(unfinished and self.report not in available, "brief")
        self._lower.set_class(self._phase[1] and not unfinished, "concluding")
        for pane in self._tabs:
            pane.display = pane is self._front if tabbed else pane in available
        for row in (self._upper, self._lower):
            row.display = any(pane.display for pane in row.children)
        if had_focus and self.screen.focused and not self.screen.focused.display:
            self._front.focus()

    def _tab_bar(self, state: RunState) -> Content | None:
        """The tabs stand in the frame of the pane in front, if there is room."""
        available = self.stops
        bar = Content.styled(" ─ ", "not bold $line").join(
            self._tab(pane, state) for pane in self._tabs if pane in available
        )
        return bar if bar.cell_length <= self.app.size.width - _FRAME_CELLS else None

    def _tab(self, pane: Pane, state: RunState) -> Content:
        in_front = pane is self._front
        names: dict[Pane, Content] = {
            self.report: Content(TITLES.get(state.started.mode, "")),
            self.ledger: pane.heading + f" {len(state.objections)}",
            self.restatement: (pane.heading if in_front else Content(pane.TITLE))
            + Content.styled(" ⚠" * any(flag.round for flag in state.firm_flags), "$warning"),
        }
        name = names.get(pane, pane.heading)
        if in_front:
            return name.stylize_before("underline $foreground")
        return name.stylize_before("not bold $muted").stylize(
            Style.from_meta({"tab": self._tabs.index(pane)})
        )

    def _looked_up(self, state: RunState) -> tuple[str | None, list[str]]:
        """The label's record and the cast's health alerts, read only when they may be new."""
        if self._record[0] != (source := (state.id, state.decision, state.rating, state.status)):
            records = self._driver.service.records
            self._record = source, records.track_record(state), records.alerts(state) if state.ended else []
        return self._record[1:]

    def _ask(self, state: RunState) -> None:
        wanted = state.open_clarification if self._driver.asking else None
        if self._clarification and self._clarification.clarification is not wanted:
            self._clarification.remove()
            self._clarification = None
            self.screen.query_one("QuestionBox").focus()
        if wanted and self._clarification is None:
            self._clarification = ClarificationPane(wanted)
            self.mount(self._clarification, after=self.question)
