"""The main screen: it lays out a run, keeps it drawn, and moves between panes and screens."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from textual import events, on, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import Footer, TextArea

from madcap_tui.core.choices import MODES, ModeName
from madcap_tui.core.errors import BudgetTooSmallError, UsageError
from madcap_tui.core.preload import preload
from madcap_tui.core.state import RunState
from madcap_tui.modes import mode_named
from madcap_tui.store.bundled import PIPELINES
from madcap_tui.store.config import save_picks
from madcap_tui.ui import keys
from madcap_tui.ui.attaching import Attaching
from madcap_tui.ui.driver import Driver, Launch
from madcap_tui.ui.panes.base import Drawing
from madcap_tui.ui.panes.prompt import Prompt
from madcap_tui.ui.panes.status import StatusBar
from madcap_tui.ui.panes.welcome import welcome
from madcap_tui.ui.private_api import is_being_removed
from madcap_tui.ui.screens.dialogs import Choose, flow, say
from madcap_tui.ui.sheet import plain

if TYPE_CHECKING:
    from madcap_tui.ui.screens.board import Board

FRAME_SECONDS = 0.1
LONG_RUN_SECONDS = 15
PRICING_DELAY_SECONDS = 0.2
_FIRST_WORDS = 20
"""In characters."""
_CHANGES_THE_SCRIPT = {
    "correct",
    "object",
    "another_round",
    "verdict_now",
    "models",
    "mode",
    "new_conversation",
}


class DebateScreen(Screen[None]):
    AUTO_FOCUS = "QuestionBox"
    ESCAPE_TO_MINIMIZE = False
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, Footer"
    BINDINGS = [
        *keys.DEBATE,
        # The same key, under the name that the footer gives it while the result is on show.
        replace(keys.BY_NAME["view"], action="leave_result", description="all panes"),
        *(replace(binding, action=f"on_run('{binding.id}')") for binding in keys.PANES),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
        *(Binding(str(number), f"jump({number})", show=False) for number in range(1, 10)),
    ]

    def __init__(self, driver: Driver, launch: Launch) -> None:
        super().__init__()
        self.driver = driver
        self._launch, self._attaching = launch, Attaching(driver, launch.attachments)
        self._status = StatusBar(driver, scripted=launch.scripted)
        self._welcome = Drawing(id="welcome")
        self._prompt = Prompt(lambda: driver.running)
        self._footer = Footer(compact=True)
        self._next_draw_at, self._draw_due = 0.0, False
        self._phase: object = None
        self._priced: object = None
        self._given_back: object = None
        """A refused run's id, and its question as it was put back in the box."""
        self._was_working = False

    @cached_property
    def board(self) -> "Board":
        """The panes of a run, built when first needed so that the first frame does not wait for them."""
        from madcap_tui.ui.screens.board import Board

        return Board(self.driver)

    def compose(self) -> ComposeResult:
        yield from (self._status, self._welcome, self._prompt, self._footer)

    async def on_mount(self) -> None:
        self.driver.on_change = self._changed
        self.set_interval(1, self._tick)
        await self._draw()
        self._after(0.05, lambda: preload("madcap_tui.ui.screens.board", "madcap_tui.ui.screens.history"))
        self._after(0.6, self._mount_board)
        if self._launch.question:
            self._prompt.box.insert(self._launch.question)
            self._ask()

    def on_unmount(self) -> None:
        self.driver.on_change = lambda: None

    def _after(self, seconds: float, step: Callable[[], object]) -> None:
        """Textual drops a timer that is late as it starts, and one lost draw would freeze the screen."""
        asyncio.get_running_loop().call_later(seconds, self.call_next, step)

    def _tick(self) -> None:
        if self.driver.running:
            self._changed()

    def _changed(self) -> None:
        """However fast tokens come, they are drawn ten times a second; the first at once."""
        if not self._draw_due:
            self._draw_due = True
            self._after(max(0.001, self._next_draw_at - time.monotonic()), self._draw)

    async def _mount_board(self) -> None:
        if not (self.board.is_attached or is_being_removed(self)):
            self.board.display = False
            await self.mount(self.board, after=self._welcome)

    async def _draw(self) -> None:
        driver = self.driver
        if driver.state:
            await self._mount_board()
        # A timer can still fire while the app takes its widgets apart.
        if is_being_removed(self):
            return
        state, began, self._draw_due = driver.state, time.monotonic(), False
        driver.raise_if_crashed()
        self._status.show()
        seated, mode, attached = driver.seating is not None, driver.options.mode, self._attaching.waiting
        self._welcome.display = state is None
        self._welcome.draw((seated, mode, attached), lambda: welcome(self, mode, attached, seated=seated))
        if state or self.query("Board"):
            self.board.display = state is not None
            self.board.show()
        self._next_draw_at = began + _frame_seconds(state, took=time.monotonic() - began)
        self._follow_phase(state)
        self._ring_if_due(state)
        self._price_the_draft()

    def _follow_phase(self, state: RunState | None) -> None:
        phase = (self.driver.running, state and (state.id, state.status, state.decision is None))
        self._show_placeholder()
        if phase != self._phase:
            self._phase = phase
            self._footer.set_class(state is not None, "crowded")
            self.refresh_bindings()
            if state and self.driver.running and self._given_back == (state.id, self._prompt.box.text):
                # The run was resumed, so its question has gone after all.
                self._prompt.box.text = ""
            if state and state.status == "needs_human" and not self._prompt.box.text:
                # What to do next is then one key away.
                self.board.go_to(self.board.result)

    def _ring_if_due(self, state: RunState | None) -> None:
        """When a long run ends or needs the user, who may have looked away. Not when they stopped it."""
        driver, was_working = self.driver, self._was_working
        self._was_working = driver.running and not driver.asking and not (state and state.decision)
        stopped_by_user = state is None or (state.status == "stopped" and not state.error)
        just_paused = was_working and not self._was_working
        if just_paused and driver.seconds > LONG_RUN_SECONDS and not stopped_by_user:
            self.app.bell()

    def _placeholder(self) -> str:
        panes = keys.label(self, "next_pane")
        if self._launch.scripted:
            return f"A scripted demo. Press {panes} for the panes, or ^q to quit"
        if self.focused and self.driver.run and self.focused in self.board.stops:
            how = f"Go on with {panes}" if self.driver.running else "Press esc"
            return f"Letters now act on the run. {how} to type here"
        if self.driver.running and self.check_action("verdict_now", ()):
            objects, calls = keys.label(self, "object"), keys.label(self, "verdict_now")
            return f"To steer, press {panes}. Then {objects} objects, and {calls} calls the verdict"
        if self.driver.conversation:
            return f"Ask a follow-up. @ attaches a file, {keys.label(self, 'new_conversation')} starts afresh"
        return f"Ask a question. @ attaches a file, {keys.label(self, 'newline')} adds a line"

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "on_run":
            action = str(parameters[0])
        if self._launch.scripted and action in _CHANGES_THE_SCRIPT:
            return False
        if action == "stop":
            return self.driver.running
        if action in ("view", "leave_result") and self.driver.state and self.driver.state.decision:
            return self.board.shows_result == (action == "leave_result")
        if action == "page":
            return bool(self.driver.state) and self._prompt.box.has_focus and self.board.result.display
        return self.driver.allows(action)

    @on(events.DescendantFocus)
    def _show_placeholder(self) -> None:
        self._prompt.box.placeholder = self._placeholder()

    def _price_the_draft(self) -> None:
        """A path that is still being typed may pass through a huge folder, so it waits."""
        if self._prompt.naming_a_file:
            return
        driver, paths = self.driver, self._prompt.box.mentioned
        attaches = bool(paths or self._attaching.waiting.receipt) and not driver.running
        source = (paths, driver.seating, driver.options, len(driver.conversation)) if attaches else None
        if source != self._priced:
            self._priced, self._prompt.border_subtitle = source, ""
            self.workers.cancel_group(self, "price")
            if attaches:
                self._show_cost(paths)

    @work(group="price", description="price")
    async def _show_cost(self, paths: list[str]) -> None:
        await asyncio.sleep(PRICING_DELAY_SECONDS)
        self._prompt.border_subtitle = await self._attaching.cost(paths)

    @on(TextArea.Changed)
    def _typing(self) -> None:
        self._price_the_draft()
        if (seating := self.driver.seating) and len(self._prompt.box.text) == 1 and not self.driver.running:
            self.run_worker(self.driver.service.warm(seating), description="warm")

    @on(Prompt.Asked)
    def _asked(self) -> None:
        if self._launch.scripted:
            say(self, "The demo is scripted, and cannot answer that. Quit, and run `madcap` to ask your own.")
        elif not self._prompt.box.read_only:
            self._ask()

    @flow
    async def _ask(self) -> None:
        from madcap_tui.ui.screens.models import ready_to_play

        driver, box = self.driver, self._prompt.box
        if driver.state and not driver.state.decision:
            self._refuse_while_running()
        if driver.running:
            # The last run's note may yet surface, in time for this one's Critic.
            say(self, "Your question goes once the profile note is written.")
            shown = driver.run
            await driver.finished()
            if driver.run is not shown or not box.text.strip():
                return
        if not await ready_to_play(driver):
            return
        # While the files are read, the question can be neither changed nor sent twice.
        box.read_only = True
        try:
            attachments = await self._attaching.gathered(box.mentioned)
        finally:
            box.read_only = False
        run = driver.service.new_run(box.whole_text, driver.options, attachments, driver.conversation)
        draft, box.text = box.text, ""
        await driver.start(run)
        await driver.finished()
        refused = driver.problem or isinstance(run.failure, UsageError | BudgetTooSmallError)
        if refused and not run.state.decision and driver.run is run and not box.text:
            box.insert(draft)
            self._given_back = run.state.id, draft

    def _refuse_while_running(self) -> None:
        if self.driver.running:
            raise UsageError(f"A debate is running. Press {keys.label(self, 'stop')} to stop it first.")

    async def action_stop(self) -> None:
        await self.driver.stop()

    def action_next_pane(self, step: int = 1) -> None:
        self.minimize()
        stops: list[Widget] = [*self.query("ClarificationPane Input"), self._prompt.box]
        stops += self.board.stops if self.driver.state else []
        at = stops.index(self.focused) if self.focused in stops else -step
        if self.driver.state:
            self.board.go_to(stops[(at + step) % len(stops)])

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_view(self) -> None:
        self.board.switch_view()

    action_leave_result = action_view

    def action_page(self, direction: int) -> None:
        """The result can be read without leaving the question box."""
        result = self.board.result
        result.scroll_relative(y=direction * (result.size.height - 1), animate=False)

    @flow
    async def action_on_run(self, name: str) -> None:
        from madcap_tui.ui.screens.run_actions import RunActions

        await getattr(RunActions(self, self.board, self.driver), name)()

    def action_resume(self) -> None:
        self.action_on_run("resume")

    @flow
    async def action_jump(self, number: int) -> None:
        if number <= len(objections := self.driver.current().state.objections):
            self.board.jump(objections[number - 1], "objection")

    async def action_help(self) -> None:
        await self.app.run_action("help")

    @flow
    async def action_new_conversation(self) -> None:
        self.minimize()
        if self.driver.run:
            self._attaching.forget()
        await self.driver.open(None)
        self._prompt.box.focus()

    @flow
    async def action_models(self) -> None:
        from madcap_tui.ui.screens.models import pick_models

        await pick_models(self.driver)

    @flow
    async def action_mode(self) -> None:
        home = self.driver.service.home
        choices: dict[tuple[ModeName, str | None], Content] = {
            (mode, name): plain(f"{mode:<13}", "bold") + plain(name or mode_named(mode).summary, "$muted")
            for mode in MODES
            for name in (PIPELINES.files(home) if "pipeline" in mode_named(mode).options else [None])
        }
        if choice := await Choose("Mode of the next question", choices).ask():
            self.driver.set_mode(*choice)
            save_picks(home, mode=choice[0], pipeline=choice[1])

    def action_health(self) -> None:
        from madcap_tui.ui.screens.pages import HealthScreen

        self.app.push_screen(HealthScreen(self.driver.service))

    def action_lab(self) -> None:
        from madcap_tui.ui.screens.pages import LabScreen

        self.app.push_screen(LabScreen(self.driver.service))

    def action_profile(self) -> None:
        from madcap_tui.profile.note import LESSONS
        from madcap_tui.ui.screens.profile import ProfileScreen

        seating = self.driver.seating
        model = LESSONS if self.driver.options.mode == "audit" else seating.cast.answerer if seating else None
        self.app.push_screen(ProfileScreen(self.driver.service, model))

    @flow
    async def action_history(self) -> None:
        from madcap_tui.ui.screens.history import HistoryScreen

        driver = self.driver
        run_id = await self.app.push_screen_wait(HistoryScreen(driver.service))
        await driver.forget_deleted()
        if run_id and not (driver.state and driver.state.id == run_id):
            self._refuse_while_running()
            await driver.open(driver.service.open(run_id))


def _frame_seconds(state: RunState | None, took: float) -> float:
    """Short while the first words are awaited, and longer when there is more streaming than one can read."""
    every = state.turns.values() if state else ()
    turns = [turn for turn in every if turn.round and len(turn.text) > _FIRST_WORDS]
    live = sum(turn.status == "live" for turn in turns)
    frame = FRAME_SECONDS * (2 if live > 3 else 1 if turns else 1 / 3)
    # However large a reply is, the keys get most of the time.
    return max(frame, min(1, took * 5))
