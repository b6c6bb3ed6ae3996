"""Text laid out in rows, with hanging indents and two-column rows. Each row wraps once and keeps its lines,
so a long reply that grows at its end costs little more to redraw than a short one."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual

from madcap_tui.text import printable


def plain(text: str, style: str = "") -> Content:
    """The one way that outside text reaches the screen: never as markup, never with controls."""
    return Content.styled(printable(text), style) if style else Content(printable(text))


class Row(Visual):
    """`lead` stands before the first line, and before the others too if it `repeats`."""

    def __init__(self, body: Content, lead: Content | None = None, *, repeats: bool = False) -> None:
        self.body, self.lead = body.expand_tabs(4), lead or Content()
        self.hang = self.lead if repeats else Content(" " * self.lead.cell_length)
        self._drawn: tuple[tuple[int, Style], list[Strip]] | None = None

    def indented(self, lead: Content, hang: Content) -> "Row":
        row = Row(self.body, lead + self.lead)
        row.hang = hang + self.hang
        return row

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return max(1, self.body.get_height(rules, self._room(width)))

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        if self._drawn is None or self._drawn[0] != (width, style):
            lines = self.body.render_strips(self._room(width), None, style, options) or [Strip([])]
            if self.lead:
                lead, hang = (
                    each.render_strips(width, 1, style, options)[0] for each in (self.lead, self.hang)
                )
                lines = [Strip.join([hang if number else lead, line]) for number, line in enumerate(lines)]
            self._drawn = (width, style), lines
        return self._drawn[1][:height]

    def _room(self, width: int) -> int:
        return max(2, width - self.lead.cell_length)


class Sheet(Visual):
    def __init__(self, rows: Iterable[Visual]) -> None:
        self.rows: Sequence[Visual] = list(rows)

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return sum(row.get_height(rules, width) for row in self.rows)

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return [line for row in self.rows for line in row.render_strips(width, None, style, options)][:height]


class Beside(Visual):
    """Columns that share the width equally, unless their `widths` are given."""

    DIVIDER = Content.styled(" │ ", "$line")

    def __init__(self, *columns: Visual, widths: Sequence[int] = ()) -> None:
        self.columns, self.widths = columns, widths

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return max(column.get_height(rules, room) for column, room in self._placed(width))

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        divider = self.DIVIDER.render_strips(width, 1, style, options)
        placed = self._placed(width)
        drawn = [column.render_strips(room, None, style, options) for column, room in placed]
        lines = []
        for cells in zip_longest(*drawn, fillvalue=Strip([])):
            filled = [
                cell.adjust_cell_length(room, style.rich_style)
                for cell, (_, room) in zip(cells, placed, strict=True)
            ]
            lines.append(Strip.join([part for cell in filled for part in (*divider, cell)][1:]))
        return lines[:height]

    def _placed(self, width: int) -> list[tuple[Visual, int]]:
        room = width - self.DIVIDER.cell_length * (len(self.columns) - 1)
        widths = self.widths or [max(2, room // len(self.columns))] * len(self.columns)
        return list(zip(self.columns, widths, strict=True))


class Grid(Sheet):
    """A table whose columns are as wide as their cells. With too little room, the widest give way."""

    def __init__(self, cells: Sequence[Sequence[Content]]) -> None:
        super().__init__(())
        self._wanted = [max(2, *(cell.cell_length for cell in column)) for column in zip(*cells, strict=True)]
        self._cells = [[Row(cell) for cell in row] for row in cells]
        self._width = 0

    def get_height(self, rules: RulesMap, width: int) -> int:
        self._fit(width)
        return super().get_height(rules, width)

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        self._fit(width)
        return super().render_strips(width, height, style, options)

    def _fit(self, width: int) -> None:
        if width != self._width:
            room = width - Beside.DIVIDER.cell_length * (len(self._wanted) - 1)
            fitting = (
                most for most in range(width, 1, -1) if sum(min(most, each) for each in self._wanted) <= room
            )
            widest = next(fitting, 2)
            widths = [min(widest, each) for each in self._wanted]
            self._width, self.rows = width, [Beside(*row, widths=widths) for row in self._cells]


BLANK = Row(Content())


def line(text: str, style: str = "", lead: str = "", lead_style: str | None = None) -> Row:
    return Row(plain(text, style), plain(lead, style if lead_style is None else lead_style))


def labelled(label: str, text: str, style: str = "", width: int = 12) -> Row:
    return line(text, style, label.ljust(width), "$muted")


def spaced(blocks: Iterable[Sequence[Visual]]) -> list[Visual]:
    """The blocks that are not empty, with a blank row between them."""
    return [row for block in blocks if block for row in (BLANK, *block)][1:]
