"""The user's own words above the question that is debated."""

from collections.abc import Iterator

from textual.content import Content

from madcap_tui.core.events import Rephrased
from madcap_tui.core.state import Flag, RunState
from madcap_tui.core.steps import Step
from madcap_tui.core.text import one_line
from madcap_tui.report import phrases
from madcap_tui.report.result import readable
from madcap_tui.ui.layout import Block, Clipped, Indented, Row, Stack, labelled, line, plain
from madcap_tui.ui.panes.base import TextPane
from madcap_tui.ui.panes.restatement import flag_row, live_reading, mended_row, reading_rows, with_quotes
from madcap_tui.ui.prose import said

_LABEL_CELLS = 12
_MAX_PREVIEW_LENGTH = 2000
_OWN_WORDS_SENT = "The rephrasing may have lost substance, so your own words went to the debaters with it."


class QuestionPane(TextPane):
    TITLE = "Question"
    HINTS = ("correct", "dismiss_flag", "details", "zoom")

    def show(self, state: RunState, *, brief: bool) -> None:
        turn = next((turn for turn in reversed(state.turns.values()) if turn.step == Step.REPHRASE), None)
        arriving = ""
        if turn and not state.rephrased and phrases.partial_text(turn, "action") == "rephrase":
            arriving = phrases.partial_text(turn, "text")
        source = (
            state.id,
            state.rephrased,
            arriving,
            live_reading(state, 0) is None,
            state.recalled,
            bool(state.turns),
            set(state.dismissed),
            self.is_maximized,
            brief,
        )
        self.draw(source, lambda: self._rows(state, arriving, brief))

    def _rows(self, state: RunState, arriving: str, brief: bool) -> Iterator[Block]:
        flags = [flag for flag in state.flags if flag.round == 0]

        def question_row(label: str, text: Content) -> Row:
            lead = plain(label.ljust(_LABEL_CELLS), "$muted")
            return Row(with_quotes(text, flags, state), lead)

        if self.is_maximized:
            yield question_row("You asked", plain(state.started.question, "$muted"))
        else:
            # The debated question must stay in sight, however long the user's own was.
            preview = plain(one_line(state.started.question[:_MAX_PREVIEW_LENGTH]), "$muted")
            yield Clipped(
                question_row("You asked", preview), 1 if brief and state.rephrased and not flags else 2
            )
        if debated := state.rephrased.text if state.rephrased else arriving:
            yield question_row("Debated as", said(readable(debated, state), "bold"))
        if state.rephrased:
            checks = _checks(state.rephrased, flags, state, brief=brief and not self.is_maximized)
            yield Indented(Stack(checks), Content(" " * _LABEL_CELLS))
        for number, text in enumerate(phrases.receipt(state.started.attachments.receipt)):
            style = "" if text.startswith("sent") else "$warning"
            # A run that was refused has sent nothing.
            shown = text if state.turns else text.removeprefix("sent ")
            yield labelled("" if number else "Attached", shown, style)
        if notice := phrases.memory_notice(state.recalled):
            yield labelled("Memory", notice, "$warning")


def _checks(rephrased: Rephrased, flags: list[Flag], state: RunState, *, brief: bool) -> Iterator[Block]:
    """The flags and the second reading of the question. With `brief`, only what went wrong."""
    reading = rephrased.reading
    yield from (flag_row(flag, state) for flag in flags)
    if rephrased.own_words:
        yield line(_OWN_WORDS_SENT, "$warning", "⚠ ")
    if not brief:
        yield from (mended_row(drift, state) for drift in rephrased.mended)
    if not brief or (reading and reading.outcome != "read"):
        yield from reading_rows(reading, live_reading(state, 0), flags)
