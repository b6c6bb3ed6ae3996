"""The members of a panel, side by side as they write."""

from collections.abc import Iterator, Sequence

from textual.message import Message

from madcap_tui.core.domain import short_name
from madcap_tui.core.state import RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.ui.layout import BLANK, Block, Columns, Stack, line, spaced
from madcap_tui.ui.panes.base import TextPane
from madcap_tui.ui.panes.turn_rows import status_mark, turn_rows

NARROWEST_COLUMN = 24
_ON_OTHERS_WORK = (Step.CROSS, Step.MARK, Step.SCORE)


def side_by_side(turn: Turn, state: RunState) -> bool:
    return not state.is_debate and turn.step != Step.READ and (turn.member > 0 or turn.step == Step.PROPOSE)


class MembersPane(TextPane):
    TITLE = "Members"
    HINTS = ("thinking", "zoom")

    class Resized(Message):
        """Another number of columns may now fit."""

    def __init__(self) -> None:
        super().__init__()
        self._columns: dict[str, tuple[object, Stack]] = {}
        self._followed: list[Stack] = []

    def show(self, state: RunState, picked: Turn | None, *, thinking: bool) -> None:
        """Show the turns of the same step as the one picked in the transcript, or else as the latest."""
        turns = [turn for turn in state.turns.values() if side_by_side(turn, state)]
        if not turns:
            self.draw("", lambda: [line("Each member's reply appears here as it is written.", "$muted")])
            return
        # Once they are counted, marks and scores are in the report, and the members' own views matter more.
        views = [turn for turn in turns if not (state.decision and turn.step in _ON_OTHERS_WORK)] or turns
        latest = next((turn for turn in turns if turn.status == "live"), views[-1])
        lead = picked if picked and picked in turns else latest
        # A review's candidates stand beside their scores.
        any_step = state.started.mode == "review"
        shown = [turn for turn in turns if turn.round == lead.round and (any_step or turn.step == lead.step)]
        shown.sort(key=lambda turn: turn.member)
        columns = [self._column(turn, state, thinking) for turn in shown]
        across = max(1, self.size.width // (NARROWEST_COLUMN + 3))
        live = [column for turn, column in zip(shown, columns, strict=True) if turn.status == "live"]
        if self._followed and not live:
            # The answers stand at the top.
            self.scroll_home(animate=False)
        self._followed = live if len(columns) <= across else []
        self.draw((columns, across), lambda: spaced(_rows_of(columns, across)))

    def after_layout(self) -> None:
        """Scroll to what is being written, though a finished column may be longer."""
        if self._followed:
            end = max(column.height for column in self._followed)
            self.scroll_to(y=max(0, end - self.size.height), animate=False, immediate=True)

    def on_resize(self) -> None:
        self.post_message(self.Resized())

    def _column(self, turn: Turn, state: RunState, thinking: bool) -> Stack:
        """A turn's column, cached so that one slow member does not redraw the others."""
        status, looks = status_mark(turn, state).plain, state.looks_of(turn)
        source = (state.id, turn.text, turn.thinking, turn.trouble, status, looks, thinking)
        if self._columns.get(turn.key, (None,))[0] != source:
            heading, *body = turn_rows(turn, state, thinking=thinking)
            model = short_name(turn.seat)
            seat = [] if turn.title.startswith(model) else [line(model, "$muted")]
            self._columns[turn.key] = source, Stack([heading, *seat, *body])
        return self._columns[turn.key][1]


def _rows_of(columns: Sequence[Stack], most: int) -> Iterator[list[Block]]:
    rows = -(-len(columns) // most)
    across = -(-len(columns) // rows)
    cells = [*columns, *[BLANK] * (rows * across - len(columns))]
    return ([Columns(*cells[start : start + across])] for start in range(0, len(cells), across))
