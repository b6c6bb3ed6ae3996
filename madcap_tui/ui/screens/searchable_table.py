"""A table with a search box, for the profile and the history."""

from collections.abc import Mapping, Sequence

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.css.styles import RulesMap
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from madcap_tui.core.text import one_line
from madcap_tui.ui.layout import Block, Columns, Line, RenderContext, Row, plain

Cell = tuple[str, str]
"""Text and its style."""

_GAP = Content("  ")


class _TableRow(Block):
    """A row whose first cell takes the width that the others leave. It is laid out once it is in view."""

    def __init__(self, cells: Sequence[Cell], widths: Sequence[int], *, wrap: bool) -> None:
        self._cells, self._widths, self._wrap = cells, widths, wrap

    def get_height(self, rules: RulesMap, width: int) -> int:
        return super().get_height(rules, width) if self._wrap else 1

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        widths = [max(10, width - sum(self._widths) - len(_GAP) * len(self._widths)), *self._widths]
        cells = [plain(one_line(text), style) for text, style in self._cells]
        if not self._wrap:
            cells = [cell.truncate(room, ellipsis=True) for cell, room in zip(cells, widths, strict=True)]
        return Columns(*map(Row, cells), widths=widths, divider=_GAP).lines(width, context)


class SearchableTable(Vertical):
    """A table built on a list, since Textual's DataTable measures every cell before it draws one."""

    def __init__(self, first: str, others: Mapping[str, int], *, wrap: bool) -> None:
        """`others` holds the title and the width of each further column."""
        super().__init__(classes="pane")
        self._widths, self._wrap = list(others.values()), wrap
        titles = [(title, "$muted") for title in (first, *others)]
        self._head = Static(_TableRow(titles, self._widths, wrap=False), classes="head")
        self.search = Input(placeholder="Type to search", compact=True)
        self.search.display = False
        self._rows = OptionList()

    def compose(self) -> ComposeResult:
        yield from (self.search, self._head, self._rows)

    @property
    def selected(self) -> str | None:
        return option.id if (option := self._rows.highlighted_option) else None

    def fill(
        self, rows: Mapping[str, Sequence[Cell]], when_empty: Content, select: str | None = None
    ) -> None:
        select, place = select or self.selected, self._rows.highlighted or 0
        options = [
            Option(_TableRow(cells, self._widths, wrap=self._wrap), key) for key, cells in rows.items()
        ]
        self._rows.set_options(options or [Option(Content("\n") + when_empty, disabled=True)])
        if rows:
            self._rows.highlighted = list(rows).index(select) if select and select in rows else place

    def start_search(self) -> None:
        self.search.display = True
        self.search.focus()

    def end_search(self) -> bool:
        """Close the search box, and return whether it was open."""
        if not self.search.display:
            return False
        self.search.display, self.search.value = False, ""
        self._rows.focus()
        return True

    def key_down(self) -> None:
        if self.search.has_focus:
            self._rows.focus()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self._rows.focus()
