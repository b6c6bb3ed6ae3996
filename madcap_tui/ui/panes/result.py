"""The result of a run; the verdict as it is written; or why there is none."""

from textual.content import Content

from madcap_tui.core.state import RunState, Turn
from madcap_tui.report import phrases
from madcap_tui.report.result import readable, result_parts
from madcap_tui.ui import keys
from madcap_tui.ui.layout import Block, Row, labelled, line, plain, spaced
from madcap_tui.ui.panes.base import TextPane
from madcap_tui.ui.panes.result_page import PastRuns, ResultPage, badge, ruling_text
from madcap_tui.ui.prose import prose


class ResultPane(TextPane):
    TITLE = "Result"
    HINTS = ("copy_verdict", "copy_code", "export", "rate_right", "rate_wrong", "object", "changes", "zoom")

    _shown: object = None

    def show(
        self, state: RunState, *, alone: bool, running: bool, problem: str | None, past: PastRuns
    ) -> None:
        """Draw the result. With `alone`, it includes the question and the report."""
        if (state.id, state.verdict_key, alone) != self._shown:
            self._shown = state.id, state.verdict_key, alone
            self.scroll_home(animate=False, immediate=True)
        if decision := state.decision:
            self.set_heading(Content(f"{self.TITLE} ") + badge(decision.label.confidence))
            source = (state.id, decision, state.status, len(state.results), state.noted, problem, past)
            self.draw((source, alone), lambda: [self._page(state, alone, problem, past)])
        elif not running:
            self.set_heading(plain("No verdict", "bold $error"))
            self.draw((state.id, state.ended, problem), lambda: self._unfinished(state, problem))
        elif turn := state.turns.get(state.verdict_key):
            self.set_heading(self.TITLE)
            self.draw((turn.text, turn.status), lambda: _arriving(turn, state))

    def after_layout(self) -> None:
        self._update_more_hint()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._update_more_hint()

    def on_blur(self) -> None:
        self.call_next(self._update_more_hint)

    def _update_more_hint(self) -> None:
        """Say in the frame whether there is more below, unless the focus has put the keys there."""
        if not self.has_focus:
            more = self.scroll_offset.y + self.size.height < self.stack.height
            self.border_subtitle = keys.hints(self, ("pgdn", "more")) if more else ""

    def _page(self, state: RunState, alone: bool, problem: str | None, past: PastRuns) -> Block:
        result = result_parts(state)
        assert result
        urgent: list[Block] = [line(f"Not stored: {problem}", "$error")] if problem else []
        if state.status == "needs_human":
            steps = ("decide", "to_roundtable", "to_debate")
            urgent.append(
                Row(keys.hints(self, *(name for name in steps if self.screen.check_action(name, ()))))
            )
        return ResultPage(result, state, urgent, past, alone=alone)

    def _unfinished(self, state: RunState, problem: str | None) -> list[Block]:
        why = problem or state.error
        actions: list[str | tuple[str, str]] = ["resume", "models", "new_conversation"]
        if state.ended and state.ended.over_budget:
            actions[0] = keys.label(self, "resume"), "raise the budget"
        if self.screen.check_action("verdict_now", ()):
            actions.append(
                (f"{keys.label(self, 'next_pane')} {keys.label(self, 'verdict_now')}", "verdict now")
            )
        cause = line(why, "$error") if why else line("Stopped. What arrived is kept.", "$warning")
        earlier = [labelled("Before", state.superseded.answer, "$muted")] if state.superseded else []
        return spaced([[cause], [Row(keys.hints(self, *actions))], earlier])


def _arriving(turn: Turn, state: RunState) -> list[Block]:
    answer, explanation = (
        readable(phrases.partial_text(turn, field), state) for field in ("answer", "explanation")
    )
    if not answer:
        return [line("The Judge is weighing the debate…", "$muted")]
    return spaced([[Row(ruling_text(answer, state).stylize_before("bold"))], prose(explanation)])
