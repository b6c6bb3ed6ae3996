"""The main screen: it lays out a run, keeps it drawn, and moves between panes and screens."""

import time

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widget import Widget
from textual.widgets import Footer

from madcap_tui.domain import Attachments
from madcap_tui.errors import UsageError
from madcap_tui.store.attachments import mentioned
from madcap_tui.ui import keys
from madcap_tui.ui.driver import Driver
from madcap_tui.ui.launch import Launch
from madcap_tui.ui.panes.base import Drawing
from madcap_tui.ui.panes.prompt import Prompt
from madcap_tui.ui.panes.status import StatusBar
from madcap_tui.ui.panes.welcome import welcome
from madcap_tui.ui.screens.board import Board
from madcap_tui.ui.screens.dialogs import flow, say
from madcap_tui.ui.screens.run_actions import RunActions

FRAME_SECONDS = 0.1
LONG_RUN_SECONDS = 15
_CHANGES_THE_SCRIPT = {"correct", "object", "another_round", "verdict_now", "models", "new_conversation"}


class DebateScreen(RunActions):
    AUTO_FOCUS = "QuestionBox"
    ESCAPE_TO_MINIMIZE = False
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, Footer"
    BINDINGS = [
        *keys.DEBATE,
        *keys.PANES,
        *(Binding(str(number), f"jump({number})", show=False) for number in range(1, 10)),
    ]

    def __init__(self, driver: Driver, launch: Launch) -> None:
        super().__init__(driver, Board(driver))
        self._launch, self._attachments = launch, launch.attachments
        self._status = StatusBar(driver, scripted=launch.scripted)
        self._welcome = Drawing(id="welcome")
        self._prompt = Prompt()
        self._drawn_at, self._draw_due = 0.0, False
        self._phase: object = None
        self._was_working = False

    def compose(self) -> ComposeResult:
        self.board.display = False
        yield from (self._status, self._welcome, self.board, self._prompt, Footer(compact=True))

    def on_mount(self) -> None:
        self.driver.on_change = self._changed
        self.set_interval(1, self._tick)
        self._draw()
        if self._launch.question:
            self._prompt.box.insert(self._launch.question)
            self._ask(self._launch.question)

    def on_unmount(self) -> None:
        self.driver.on_change = lambda: None

    def _tick(self) -> None:
        if self.driver.running:
            self._changed()

    def _changed(self) -> None:
        """However fast tokens come, they are drawn ten times a second; the first at once."""
        if not self._draw_due:
            self._draw_due = True
            self.set_timer(max(0.001, self._drawn_at + FRAME_SECONDS - time.monotonic()), self._draw)

    def _draw(self) -> None:
        driver, state = self.driver, self.driver.state
        self._drawn_at, self._draw_due = time.monotonic(), False
        driver.raise_if_crashed()
        self._status.refresh()
        self._welcome.display, self.board.display = state is None, state is not None
        seated = driver.seating is not None
        self._welcome.draw((seated, self._attachments), lambda: welcome(self._attachments, seated=seated))
        self.board.show()

        phase = (driver.running, state and (state.id, state.status, state.decision is None))
        if phase != self._phase:
            self._phase = phase
            self._prompt.box.placeholder = self._placeholder()
            self.refresh_bindings()
        working = driver.running and not driver.asking and not (state and state.decision)
        if (
            self._was_working
            and not working
            and driver.seconds > LONG_RUN_SECONDS
            and state
            and (state.status != "stopped" or state.error)
        ):
            self.app.bell()
        self._was_working = working

    def _placeholder(self) -> str:
        if self._launch.scripted:
            return "This debate is scripted. Tab visits the panes, F2 the profile, and ^q quits."
        if self.driver.run and self.driver.run.conversation:
            return f"Ask a follow-up. @ attaches a file, {keys.label(self, 'new_conversation')} starts afresh"
        return f"Ask a question. @ attaches a file, {keys.label(self, 'newline')} adds a line"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._launch.scripted and action in _CHANGES_THE_SCRIPT:
            return False
        if action == "stop":
            return self.driver.running or self.maximized is not None or not self._prompt.box.has_focus
        return super().check_action(action, parameters)

    @on(Prompt.Asked)
    def _asked(self, event: Prompt.Asked) -> None:
        if self._launch.scripted:
            say(self, "The demo is scripted, and cannot answer that. Quit, and run `madcap` to ask your own.")
        else:
            self._ask(event.question)

    @flow
    async def _ask(self, question: str) -> None:
        driver = self.driver
        if driver.running and driver.state and not driver.state.decision:
            raise UsageError(f"A debate is running. Press {keys.label(self, 'stop')} to stop it first.")
        more = driver.service.attach(mentioned(question))
        attachments = Attachments(
            exhibits=(*self._attachments.exhibits, *more.exhibits),
            receipt=(*self._attachments.receipt, *more.receipt),
        )
        run = driver.service.new_run(
            question, driver.options, attachments, driver.run.conversation if driver.run else ()
        )
        if await self.ready_to_play():
            self._prompt.clear()
            self._attachments = Attachments()
            # The last debate's note may yet surface, in time for this one's Critic.
            await driver.finished()
            await driver.start(run)

    async def action_stop(self) -> None:
        if self.maximized:
            self.action_zoom()
        elif self.driver.running:
            await self.driver.stop()
        else:
            self._prompt.box.focus()

    def action_next_pane(self, step: int = 1) -> None:
        self.minimize()
        stops: list[Widget] = [*self.query("ClarificationPane Input"), self._prompt.box]
        stops += self.board.stops if self.driver.state else []
        at = stops.index(self.focused) if self.focused in stops else -step
        self.board.go_to(stops[(at + step) % len(stops)])

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_tab(self, index: int) -> None:
        self.board.action_tab(index)

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused in self.board.stops and self.focused:
            self.maximize(self.focused, container=False)
        self._changed()

    async def action_help(self) -> None:
        await self.app.run_action("help")

    @flow
    async def action_new_conversation(self) -> None:
        self.minimize()
        await self.driver.open(None)
        self._prompt.box.focus()

    @flow
    async def action_models(self) -> None:
        await self.pick_models()

    def action_profile(self) -> None:
        from madcap_tui.ui.screens.profile import ProfileScreen

        seating = self.driver.seating
        self.app.push_screen(ProfileScreen(self.driver.service, seating.cast.answerer if seating else None))

    @flow
    async def action_history(self) -> None:
        from madcap_tui.ui.screens.history import HistoryScreen

        driver = self.driver
        run_id = await self.app.push_screen_wait(HistoryScreen(driver.service))
        await driver.forget_deleted()
        if run_id and not (driver.state and driver.state.id == run_id):
            if driver.running:
                raise UsageError(f"A debate is running. Press {keys.label(self, 'stop')} to stop it first.")
            await driver.open(driver.service.open(run_id))
