"""The user's own words above the question that is debated."""

from collections.abc import Iterator

from madcap_tui.export import wording
from madcap_tui.run_state import RunState
from madcap_tui.text import one_line
from madcap_tui.ui.panes.base import SheetPane
from madcap_tui.ui.panes.restatement import flag_row
from madcap_tui.ui.sheet import Part, labelled, plain

_LABEL_CELLS = 12
_WRAP_SLACK = 15


class QuestionPane(SheetPane):
    TITLE = "Question"
    HINTS = ("correct", "details", "zoom")

    def show(self, state: RunState, *, brief: bool) -> None:
        turn = next((turn for turn in reversed(state.turns.values()) if turn.step == "rephrase"), None)
        arriving = (
            wording.arriving(turn, "text")
            if turn and not state.rephrased and wording.arriving(turn, "action") == "rephrase"
            else ""
        )
        source = (
            state.id,
            state.rephrased,
            arriving,
            state.recalled,
            set(state.dismissed),
            self.is_maximized,
            self.size.width,
            brief,
        )
        self.draw(source, lambda: self._rows(state, arriving, brief))

    def _rows(self, state: RunState, arriving: str, brief: bool) -> Iterator[Part]:
        asked = state.started.question
        if not self.is_maximized:
            # The debated question must stay in sight, however long the user's own was.
            lines = 1 if brief and state.rephrased else 2
            # A word that wraps leaves some of a line empty.
            room = max(20, (self.text_width - _LABEL_CELLS) * lines - _WRAP_SLACK * (lines - 1))
            asked = plain(one_line(asked[: room * 2])).truncate(room, ellipsis=True).plain
        yield labelled("You asked", asked, "$muted")
        if state.rephrased or arriving:
            yield labelled("Debated as", state.rephrased.text if state.rephrased else arriving, "bold")
        for flag in state.flags:
            if flag.round == 0:
                yield flag_row(flag, state, indent=_LABEL_CELLS)
        for number, text in enumerate(wording.receipt(state.started.attachments.receipt)):
            yield labelled("" if number else "Attached", text, "" if text.startswith("sent") else "$warning")
        if notice := wording.memory_notice(state.recalled):
            yield labelled("Memory", notice, "$warning")
