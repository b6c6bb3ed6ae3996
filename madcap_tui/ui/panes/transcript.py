"""The live transcript, by round. One turn is selected, and the restatement pane follows it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.message import Message
from textual.visual import Visual

from madcap_tui.domain import Objection
from madcap_tui.export import wording
from madcap_tui.run_state import RunState, Turn
from madcap_tui.ui.panes.base import Drawing, Pane
from madcap_tui.ui.panes.members import side_by_side
from madcap_tui.ui.panes.turn_rows import heading, objection_rows, standing, turn_rows
from madcap_tui.ui.sheet import line

_BAR_CELLS = 30


@dataclass
class _Block:
    key: str
    kind: str
    """Its CSS classes. Those of a `turn` can be selected."""
    source: object
    rows: Callable[[], Iterable[Visual]]


class TranscriptPane(VerticalScroll, Pane):
    TITLE = "Transcript"
    HINTS = (("↑↓", "turn"), "prompt", "object", "another_round", "verdict_now", "zoom")
    BINDINGS = [
        Binding("up", "step(-1)", show=False),
        Binding("down", "step(1)", show=False),
        Binding("home", "edge(0)", show=False),
        Binding("end", "edge(-1)", show=False),
    ]

    class SelectionChanged(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.thinking_shown = False
        self._run_id = ""
        self._views: dict[str, Drawing] = {}
        self._turn_keys: list[str] = []
        self._picked: str | None = None
        """None while the selection follows the newest turn."""
        self._following = True
        self._jumped_to: Drawing | None = None

    @property
    def selected(self) -> str | None:
        return self._picked or (self._turn_keys[-1] if self._turn_keys else None)

    @property
    def picked(self) -> str | None:
        return self._picked

    def show(self, state: RunState, earlier: Sequence[RunState]) -> None:
        if state.id != self._run_id:
            self.remove_children()
            self._views.clear()
            self._run_id, self._picked, self._following, self._jumped_to = state.id, None, True, None
        blocks = [*_earlier(earlier), *self._blocks(state), *_preparing(state)]
        for key in self._views.keys() - {block.key for block in blocks}:
            self._views.pop(key).remove()
        previous = None
        for block in blocks:
            if block.key not in self._views:
                self._views[block.key] = Drawing(classes=block.kind, name=block.key)
                first = 0 if len(self._views) > 1 and previous is None else None
                self.mount(self._views[block.key], after=previous, before=first)
            previous = self._views[block.key]
            previous.draw((state.id, block.source), block.rows)
        self._turn_keys = [block.key for block in blocks if "turn" in block.kind]
        self._mark_selected()

    def select(self, key: str) -> None:
        if key in self._turn_keys:
            self._pick(key)
            self._jumped_to = self._views[key]
            self.on_resize()

    def action_step(self, direction: int) -> None:
        """Scroll through a tall turn before leaving it."""
        if self.selected is None:
            return
        turn, window = self._views[self.selected].virtual_region, self.window_region
        hidden = turn.bottom - window.bottom if direction > 0 else window.y - turn.y
        index = self._turn_keys.index(self.selected) + direction
        if (hidden > 0 and turn.overlaps(window)) or index < 0:
            self.scroll_relative(y=direction * 3, animate=False)
        elif index == len(self._turn_keys):
            self.action_edge(-1)
        else:
            self._pick(self._turn_keys[index])
            self.scroll_to_widget(self._views[self._turn_keys[index]], animate=False)

    def action_edge(self, index: int) -> None:
        self._pick(self._turn_keys[0] if index == 0 and self._turn_keys else None)
        (self.scroll_home if index == 0 else self.scroll_end)(animate=False)

    def on_click(self, event: events.Click) -> None:
        if event.widget and event.widget.name in self._turn_keys:
            self._pick(event.widget.name)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._following = new_value >= self.max_scroll_y and self._picked is None

    def watch_virtual_size(self) -> None:
        if self._following:
            self.scroll_end(animate=False)

    def on_resize(self) -> None:
        if self._following:
            self.scroll_end(animate=False)
        elif turn := self._jumped_to:
            # A pane that was hidden until the jump has no layout yet, and gets here again once it has.
            self.call_after_refresh(lambda: self.scroll_to(y=turn.virtual_region.y, animate=False))

    def _pick(self, key: str | None) -> None:
        self._picked, self._following, self._jumped_to = key, key is None, None
        self._mark_selected()
        self.post_message(self.SelectionChanged())

    def _mark_selected(self) -> None:
        for key in self._turn_keys:
            self._views[key].set_class(key == self._picked, "selected")

    def _blocks(self, state: RunState) -> Iterator[_Block]:
        own = [objection for objection in state.objections if not objection.critics]
        # A turn reads differently once its round, the verdict or the note has come in.
        settled = (
            [each.answered for each in state.clarifications],
            sum(bool(each.restated) + bool(each.critiqued) for each in state.rounds),
            state.decision,
            state.noted,
            len(state.dismissed),
            self.thinking_shown,
        )
        opened = 0
        for turn in state.turns.values():
            while own and (turn.round > own[0].round or turn.key == state.verdict_key):
                yield _own_objection(own.pop(0), state)
            if turn.round > opened and state.started.mode not in ("pipeline", "single"):
                opened = turn.round
                yield _Block(f"round{opened}", "heading", "", partial(_heading, f"Round {opened}"))
            stands = standing(turn, state).plain
            if side_by_side(turn, state):
                yield _Block(turn.key, f"turn brief {turn.role}", stands, partial(_brief, turn, state))
                continue
            source = (turn.text, turn.thinking, turn.trouble, stands, settled)
            yield _Block(
                turn.key,
                f"turn {turn.role}",
                source,
                partial(turn_rows, turn, state, thinking=self.thinking_shown),
            )
        yield from (_own_objection(objection, state) for objection in own)


def own_objection_key(objection: Objection) -> str:
    return f"objection{objection.number}"


def _own_objection(objection: Objection, state: RunState) -> _Block:
    def rows() -> list[Visual]:
        return [line("You object", "bold $accent"), *objection_rows(objection, state)]

    return _Block(own_objection_key(objection), "turn user", state.decision, rows)


def _brief(turn: Turn, state: RunState) -> list[Visual]:
    return [heading(turn, state)]


def _heading(text: str) -> list[Visual]:
    return [line(text, "bold")]


def _earlier(states: Sequence[RunState]) -> Iterator[_Block]:
    def rows(state: RunState) -> Iterator[Visual]:
        if state.rephrased and state.decision:
            yield line(state.rephrased.text, "$muted", "Earlier: ")
            yield line(f"{state.decision.answer} ({state.decision.label.confidence})", "$muted", "Verdict: ")

    return (_Block(state.id, "heading", "", partial(rows, state)) for state in states)


def _preparing(state: RunState) -> Iterator[_Block]:
    if event := state.preparing:
        rows = [line(wording.preparation(event))]
        if event.total_bytes:
            done = _BAR_CELLS * (event.done_bytes or 0) // event.total_bytes
            rows.append(line("━" * (_BAR_CELLS - done), "$line", "━" * done, "$accent"))
        yield _Block("preparing", "heading", event, lambda: rows)
