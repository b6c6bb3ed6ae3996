"""The review screen: the findings on one side, and the code and the evidence on the other.

It lies over the main screen, which has the transcript and keeps both drawn.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, Self

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Vertical
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, OptionList

from madcap_tui.core.errors import MadcapError
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.report.code_review import place_of, scope_of
from madcap_tui.ui import finding_rows, keys
from madcap_tui.ui.code_rows import CodePane, KnownFile
from madcap_tui.ui.layout import plain
from madcap_tui.ui.panes.base import PagedPane, Pane, StaticText
from madcap_tui.ui.panes.result import badge
from madcap_tui.ui.panes.status import StatusBar
from madcap_tui.ui.review import pages
from madcap_tui.ui.review.actions import FindingActions
from madcap_tui.ui.review.findings_pane import FindingsPane
from madcap_tui.ui.runner import Runner
from madcap_tui.ui.screens.dialogs import notify

if TYPE_CHECKING:
    from madcap_tui.ui.screens.debate import DebateScreen

_ROOMY_WIDTH, _ROOMY_HEIGHT = 100, 30
_LINES_AROUND = 60
_OF_THE_MAIN_SCREEN = {
    "stop": "stop",
    "resume": "resume",
    "new_conversation": "new_conversation",
    "history": "history",
    "models": "models",
    "export": "on_run('export')",
}
_NEEDS: dict[str, Callable[[CheckedFinding], object]] = {
    "dismiss_finding": lambda finding: finding.status != "refuted",
    "source": lambda finding: any(quote.verified for quote in finding.quotes),
    **dict.fromkeys(("edit_finding", "copy_task", "debate_finding"), lambda finding: True),
}


class _DetailPane(PagedPane):
    TITLE = "Overview"
    HINTS = (("↑↓", "scroll"), "source", "export", "zoom")

    hides_code = False

    def idle_hints(self) -> list[str | tuple[str, str]]:
        return [*[(keys.label(self, "next_pane"), "code")] * self.hides_code, *super().idle_hints()]


class _ChangePane(CodePane):
    TITLE = "Code"
    HINTS = (("↑↓", "scroll"), "edit_finding", "zoom")

    def lines_above(self) -> int:
        return (self.size.height - 1) // 2


def _binding(name: str) -> Binding:
    binding = keys.BY_NAME[name]
    if name in _OF_THE_MAIN_SCREEN:
        return replace(binding, action=f"on_main('{name}')", show=name in ("stop", "resume"))
    if name in (*_NEEDS, "undo_dismissal"):
        return replace(binding, action=f"on_finding('{name}')")
    changes = {"view": replace(binding, description="transcript"), "next_pane": replace(binding, show=False)}
    return changes.get(name, binding)


class ReviewScreen(Screen[None]):
    AUTO_FOCUS = "FindingsPane"
    ESCAPE_TO_MINIMIZE = False
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, Footer"
    BINDINGS = [
        Binding("escape", "restore", show=False),
        *(_binding(each.action) for each in keys.REVIEW),
        *map(_binding, keys.ALSO_IN_A_REVIEW),
        Binding("escape", "leave", show=False),
        Binding("pageup", "page(-1)", show=False, priority=True),
        Binding("pagedown", "page(1)", show=False, priority=True),
    ]

    def __init__(self, runner: Runner, main: "DebateScreen", *, scripted: bool) -> None:
        super().__init__(id="review")
        self._runner, self._main = runner, main
        self._status = StatusBar(runner, scripted=scripted)
        self._banner = StaticText(id="banner", classes="pane")
        self._findings, self._detail, self._code = FindingsPane(), _DetailPane(), _ChangePane()
        self._actions = FindingActions(self, runner, self._findings)
        self._run_id = ""
        self._was_running: bool | None = None
        """None until this run has been drawn."""
        self._has_code = self._code_in_front = False
        self._files: tuple[object, Callable[[str], KnownFile]] | None = None
        self._selected: object = None
        self._usable: object = None
        self._bannered: object = None

    @classmethod
    def over(cls, main: "DebateScreen", runner: Runner, *, scripted: bool) -> Self:
        """Make one that keeps its place in the findings while the user reads the transcript."""
        main.app.install_screen(screen := cls(runner, main, scripted=scripted), "review")
        return screen

    def compose(self) -> ComposeResult:
        yield from (self._status, self._banner)
        with Container(id="sides"):
            yield self._findings
            yield Vertical(self._code, self._detail, id="reading")
        yield Footer(compact=True)

    def follow(self) -> bool:
        """Come forward for a new review, go for any other run, and draw. True while this hides the rest."""
        state = self._runner.state if self._runner.shows_review else None
        if state is None:
            self._run_id = ""
            if self.app.screen is self:
                self.app.pop_screen()
        elif state.id != self._run_id and self.app.screen in (self, self._main):
            self._run_id, self._was_running = state.id, None
            self._actions.forget()
            self.reveal()
        self.show()
        return state is not None and self in self.app.screen_stack

    def reveal(self) -> None:
        if self.app.screen is self._main:
            self.app.push_screen(self)

    def on_screen_resume(self) -> None:
        self.follow()

    @property
    def _compact(self) -> bool:
        return self.app.size.width < _ROOMY_WIDTH or self.app.size.height < _ROOMY_HEIGHT

    @on(events.Resize)
    @on(OptionList.OptionHighlighted)
    def show(self) -> None:
        runner, findings = self._runner, self._findings
        if not (runner.state and runner.shows_review and self._detail.is_mounted and self.is_current):
            return
        state = runner.state
        self.set_class(self._compact, "compact")
        self._status.show()
        self._show_banner(state)
        findings.show(state, brief=self._compact)
        if self._was_running is None or (self._was_running and not runner.running and not findings.selected):
            is_ready = state.decision and findings.findings and findings.findings[0].stands
            findings.highlighted = 1 if is_ready else 0
        self._was_running = runner.running
        self._show_selected(state, findings.selected)
        usable = [self.check_action(name, ()) for name in (*_NEEDS, *_OF_THE_MAIN_SCREEN)]
        if usable != self._usable:
            self._usable = usable
            self.refresh_bindings()
        if isinstance(self.focused, Pane):
            self.focused.show_hints()

    def _show_banner(self, state: RunState) -> None:
        assert state.started.change
        banner, running, problem = self._banner, self._runner.running, self._runner.problem
        source = (state.id, pages.overview_source(state), running, problem, self._compact)
        if source == self._bannered:
            return
        self._bannered, room = source, 1 if self._compact else 3
        banner.draw(source, lambda: pages.banner(state, running=running, problem=problem, room=room))
        if pages.is_empty(state):
            title = Content("Verdict")
        elif state.decision:
            title = Content("Verdict ") + badge(state.decision.label.confidence) + " confidence"
        else:
            title = plain("Reviewing", "$accent") if running else plain("No verdict", "$error")
        banner.border_title, banner.border_subtitle = title, plain(scope_of(state.started.change), "$muted")

    def _show_selected(self, state: RunState, finding: CheckedFinding | None) -> None:
        detail, running, problem = self._detail, self._runner.running, self._runner.problem
        if (selected := (state.id, finding and finding.number)) != self._selected:
            self._selected = selected
            detail.scroll_home(animate=False, immediate=True)
        if finding:
            self._show_finding(state, finding)
        else:
            self._arrange(has_code=False)
            detail.set_heading(detail.TITLE)
            source = (state.id, pages.overview_source(state), running, problem)
            detail.draw(source, lambda: pages.overview(state, running=running, problem=problem))
        detail.update_title()
        detail.after_layout()

    def _show_finding(self, state: RunState, finding: CheckedFinding) -> None:
        files, place, compact = self._known_files(state), plain(place_of(finding)), self._compact
        file = files(finding.file)
        self._arrange(has_code=(at := file.index_of(finding)) is not None)
        if at is not None and self._code.display:
            rows = file.rows({at}, file.around(at, _LINES_AROUND))
            self._code.show(place, (self._selected, len(file.lines), compact), rows)
        standing = finding_rows.standing_of(finding, state)
        self._detail.set_heading(standing if self._code.display else standing + "  " + place)
        source = (state.id, finding, state.status, compact)
        self._detail.draw(source, lambda: pages.finding_page(finding, state, files, compact=compact))

    def _arrange(self, *, has_code: bool) -> None:
        """With little room the code takes the place of the finding, while it has the focus."""
        self._has_code = has_code
        self._code_in_front &= has_code
        self._code.display = has_code and (self._code_in_front or not self._compact)
        self._detail.display = not (self._compact and self._code_in_front)
        self._detail.hides_code = has_code and not self._code.display
        self._detail.set_class(self._code.display, "under-code")
        if self.maximized and not self.maximized.display:
            self.minimize()
        if not (self.focused and self.focused.display):
            self.set_focus(self._findings)

    def _known_files(self, state: RunState) -> Callable[[str], KnownFile]:
        if not self._files or self._files[0] != (state.id, len(state.evidence)):
            self._files = (state.id, len(state.evidence)), cache(partial(KnownFile, state=state))
        return self._files[1]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        name = str(parameters[0]) if action in ("on_finding", "on_main") else action
        if name in _OF_THE_MAIN_SCREEN:
            return bool(self._main.check_action(name, ()))
        if name in _NEEDS:
            return (finding := self._findings.selected) is not None and bool(_NEEDS[name](finding))
        needs = {
            "undo_dismissal": self._actions.can_undo,
            "restore": self.maximized,
            **dict.fromkeys(("next_finding", "previous_finding"), self._findings.findings),
        }
        return bool(needs.get(name, True))

    async def action_on_main(self, name: str) -> None:
        await self._main.run_action(_OF_THE_MAIN_SCREEN[name])

    def action_on_finding(self, name: str) -> None:
        """Act at once, so that a key which follows cannot change which finding is meant."""
        try:
            getattr(self._actions, name)()
        except MadcapError as error:
            notify(self, str(error), "error")

    def action_next_finding(self) -> None:
        self._findings.action_cursor_down()

    def action_previous_finding(self) -> None:
        self._findings.action_cursor_up()

    def action_next_pane(self, step: int = 1) -> None:
        self.minimize()
        order: list[Pane] = [self._findings, *[self._code] * self._has_code, self._detail]
        at = next((at for at, each in enumerate(order) if each is self.focused), 0)
        pane = order[(at + step) % len(order)]
        self._code_in_front = pane is self._code
        self.show()
        self.set_focus(pane)

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_page(self, direction: int) -> None:
        """Scroll the text beside the list, without leaving the list."""
        pane = self.focused if self.focused is self._code or self.maximized else self._detail
        if pane:
            pane.scroll_relative(y=direction * (pane.size.height - 1), animate=False)

    def action_zoom(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.focused:
            self.maximize(self.focused, container=False)

    def action_restore(self) -> None:
        self.minimize()

    def action_view(self) -> None:
        self.app.pop_screen()
        self._main.run_view.display = True
        self._main.run_view.go_to(self._main.run_view.transcript)

    def action_leave(self) -> None:
        self.app.pop_screen()
        self._main.query_one("QuestionBox").focus()
        self._runner.on_change()

    async def action_help(self) -> None:
        await self.app.run_action("help")
