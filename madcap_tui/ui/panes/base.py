"""What the panes have in common."""

from collections.abc import Callable, Iterable
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.visual import Visual
from textual.widget import Widget
from textual.widgets import Static

from madcap_tui.domain import Confidence, RulingStatus
from madcap_tui.ui import keys
from madcap_tui.ui.sheet import Sheet

CONFIDENCE_STYLES: dict[Confidence, str] = {"low": "$error", "medium": "$warning", "high": "$success"}
RULING_STYLES: dict[RulingStatus, str] = {"open": "$error", "conceded": "$warning", "rebutted": "$success"}


class Drawing(Static):
    """Rows that are built again only when what they show has changed."""

    _source: object = None

    def draw(self, source: object, rows: Callable[[], Iterable[Visual]]) -> bool:
        """Whether anything changed."""
        if source == self._source:
            return False
        self._source = source
        self.update(Sheet(rows()))
        return True


class Pane(Widget):
    """A framed part of the debate screen. With the focus, its frame shows its keys."""

    TITLE: ClassVar[str]
    HINTS: ClassVar[tuple[str | tuple[str, str], ...]]

    @property
    def allow_maximize(self) -> bool:
        return True

    def on_mount(self) -> None:
        self.add_class("pane")
        self.border_title = self.TITLE

    def on_focus(self) -> None:
        self.show_hints()

    def on_blur(self) -> None:
        self.border_subtitle = ""

    def show_hints(self) -> None:
        usable = [
            hint for hint in self.HINTS if isinstance(hint, tuple) or self.screen.check_action(hint, ())
        ]
        self.border_subtitle = keys.hints(self, *usable)


class SheetPane(VerticalScroll, Pane):
    def __init__(self) -> None:
        super().__init__()
        self.drawing = Drawing()

    def compose(self) -> ComposeResult:
        yield self.drawing
