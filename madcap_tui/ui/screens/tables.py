"""A table with a search box, for the profile and the history."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.message import Message
from textual.widgets import DataTable, Input, Static

from madcap_tui.text import one_line
from madcap_tui.ui.sheet import plain

Cell = str | tuple[str, str]
"""Text, or text and the theme variable that colours it."""


class SearchableTable(Vertical):
    """The first column takes the width that the others leave."""

    class Changed(Message):
        """The search or the width is new, so the rows are due again."""

    def __init__(self, columns: Mapping[str, int], *, wrap: bool) -> None:
        super().__init__(classes="pane")
        self._columns, self._wrap = columns, wrap
        self.search = Input(placeholder="Type to search", compact=True)
        self.table: DataTable[Text] = DataTable(cursor_type="row", cursor_foreground_priority="renderable")
        self._empty = Static(classes="empty")
        self.search.display = False

    def compose(self) -> ComposeResult:
        yield from (self.search, self.table, self._empty)

    @property
    def selected(self) -> str | None:
        return self.table.ordered_rows[self.table.cursor_row].key.value if self.table.row_count else None

    def fill(self, rows: Mapping[str, Sequence[Cell]], when_empty: str, select: str | None = None) -> None:
        select, position = select or self.selected, self.table.cursor_row
        self.table.clear(columns=True)
        spare = self.size.width - sum(self._columns.values()) - 2 * len(self._columns) - 1
        for title, width in self._columns.items():
            self.table.add_column(title, width=width or max(10, spare))
        for key, cells in rows.items():
            self.table.add_row(*map(self._cell, cells), key=key, height=None if self._wrap else 1)
        self.table.move_cursor(row=list(rows).index(select) if select and select in rows else position)
        self._empty.update(
            plain("" if rows else "Nothing matches." if self.search.value else when_empty, "$muted")
        )
        self.set_class(not rows, "no-rows")

    def start_search(self) -> None:
        self.search.display = True
        self.search.focus()

    def end_search(self) -> bool:
        """False when there was none to end."""
        if not self.search.display:
            return False
        self.search.display, self.search.value = False, ""
        self.table.focus()
        return True

    def on_resize(self) -> None:
        self.post_message(self.Changed())

    def key_down(self) -> None:
        if self.search.has_focus:
            self.table.focus()

    @on(Input.Changed)
    def _searched(self) -> None:
        self.post_message(self.Changed())

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.table.focus()

    def _cell(self, cell: Cell) -> Text:
        text, colour = (cell, "") if isinstance(cell, str) else (cell[0], self.app.theme_variables[cell[1]])
        return Text(
            one_line(text), colour, no_wrap=not self._wrap, overflow="fold" if self._wrap else "ellipsis"
        )
