"""Text laid out in rows, with hanging indents and columns.

Each block wraps once and keeps its lines, and lines are put together only when they come into view. So a
long reply that grows at its end costs little more to redraw than a short one.
"""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from textual.content import Content
from textual.css.styles import RulesMap
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual

from madcap_tui.core.text import printable
from madcap_tui.ui.private_api import divide_line

Line = Callable[[], list[Segment]]
"""A line that is drawn only when it is called."""


_EMPTY: Line = list
_DIVIDER = Content.styled(" │ ", "$line")
_NARROWEST_COLUMN = 4
_MAX_KEPT_WORD_LENGTH = 20


def plain(text: str, style: str = "") -> Content:
    """Make outside text safe to show: it is never read as markup, and loses its control characters."""
    return Content.styled(printable(text), style) if style else Content(printable(text))


class RenderContext(NamedTuple):
    """The style and the options with which text is drawn."""

    style: Style
    options: RenderOptions

    def segments(self, content: Content) -> list[Segment]:
        styled = content.render(self.style, end="", parse_style=self.options.get_style)
        return [Segment(text, style.rich_style) for text, style in styled]

    def wrapped(self, content: Content, width: int) -> list[Line]:
        return [
            partial(self._cut, paragraph, start, end, width)
            for paragraph in content.split(allow_blank=True)
            for start, end in pairwise([0, *divide_line(paragraph.plain, width), len(paragraph)])
        ]

    def _cut(self, content: Content, start: int, end: int, width: int) -> list[Segment]:
        return self.padded(self.segments(content[start:end]), width, pad=False)

    def padded(self, segments: list[Segment], width: int, *, pad: bool = True) -> list[Segment]:
        return Segment.adjust_line_length(segments, width, self.style.rich_style, pad)


class Block(Visual):
    """Something that lays itself out as lines of a given width, and caches them."""

    _cache: tuple[tuple[int, Style], Sequence[Line]] | None = None

    @abstractmethod
    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]: ...

    def lines(self, width: int, context: RenderContext) -> Sequence[Line]:
        if self._cache is None or self._cache[0] != (width, context.style):
            self._cache = (width, context.style), self._lay_out(width, context)
        return self._cache[1]

    @property
    def height(self) -> int:
        """The number of lines at the width that it last had."""
        return len(self._cache[1]) if self._cache else 0

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        if self._cache and self._cache[0][0] == width:
            return len(self._cache[1])
        return len(self.lines(width, _COLOURLESS))

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return [Strip(line()) for line in self.lines(width, RenderContext(style, options))[:height]]


_COLOURLESS = RenderContext(Style(), RenderOptions(lambda _: Style(), {}))


class Row(Block):
    """A wrapped paragraph, with `lead` before its first line and a hanging indent."""

    def __init__(self, body: Content, lead: Content | None = None) -> None:
        self.body, self._lead = body, lead

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        if not (self.body or self._lead):
            return (_EMPTY,)
        if self._lead:
            return Indented(Row(self.body), self._lead).lines(width, context)
        return context.wrapped(self.body.expand_tabs(4), width)


class Indented(Block):
    """A block with `lead` before its first line, and before the others too if it `repeats`."""

    def __init__(self, block: Block, lead: Content, *, repeats: bool = False) -> None:
        self.block, self._lead, self._repeats = block, lead, repeats

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        indent = self._lead.cell_length
        lead = context.segments(self._lead)
        hang = lead if self._repeats else context.padded([], indent)
        lines = self.block.lines(max(2, width - indent), context)
        return [partial(_prefixed, hang if number else lead, line) for number, line in enumerate(lines)]


def _prefixed(lead: list[Segment], line: Line) -> list[Segment]:
    return lead + line()


class Stack(Block):
    def __init__(self, rows: Iterable[Block]) -> None:
        self.rows = list(rows)

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        return list(chain.from_iterable(row.lines(width, context) for row in self.rows))


class Columns(Block):
    """Columns that share the width equally, unless their `widths` are given."""

    def __init__(self, *columns: Block, widths: Sequence[int] = (), divider: Content = _DIVIDER) -> None:
        self._columns, self._widths, self._divider = columns, widths, divider

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        count, divider = len(self._columns), context.segments(self._divider)
        widths = self._widths or [max(2, (width - self._divider.cell_length * (count - 1)) // count)] * count

        def joined(cells: Sequence[Line]) -> list[Segment]:
            filled = (
                divider + context.padded(cell(), room) for cell, room in zip(cells, widths, strict=True)
            )
            return list(chain.from_iterable(filled))[len(divider) :]

        columns = (column.lines(room, context) for column, room in zip(self._columns, widths, strict=True))
        return [partial(joined, cells) for cells in zip_longest(*columns, fillvalue=_EMPTY)]


class Clipped(Block):
    """At most `most` lines of a block. Where it has more, the last ends in an ellipsis."""

    def __init__(self, block: Block, most: int) -> None:
        self._block, self._most = block, most

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        if len(lines := self._block.lines(width, context)) <= self._most:
            return lines
        last, mark = lines[self._most - 1], context.segments(Content.styled(" …", "$muted"))
        return [*lines[: self._most - 1], lambda: context.padded(last(), width - 2, pad=False) + mark]


class TitledRule(Block):
    """A title, with a rule across the rest of its line."""

    def __init__(self, title: Content) -> None:
        self._title = title

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        rule = "─" * (width - self._title.cell_length - 1)
        return context.wrapped(self._title + Content.styled(f" {rule}".rstrip(), "$line"), width)


BLANK = Row(Content())


def line(text: str, style: str = "", lead: str = "", lead_style: str | None = None) -> Row:
    return Row(plain(text, style), plain(lead, style if lead_style is None else lead_style))


def labelled(label: str, text: str, style: str = "", width: int = 12) -> Row:
    return line(text, style, label.ljust(width), "$muted")


def spaced(blocks: Iterable[Sequence[Block]]) -> list[Block]:
    """The blocks that are not empty, with a blank row between them."""
    return [row for block in blocks if block for row in (BLANK, *block)][1:]


class Grid(Block):
    """A table whose first row holds the titles. The widest columns shrink first, and words break last.

    With no room for even a few letters in each column, each row becomes a list.
    """

    def __init__(self, cells: Sequence[Sequence[Content]]) -> None:
        self._cells = [[cell.expand_tabs(4) for cell in row] for row in cells]

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        columns = [[cell.plain for cell in column] for column in zip(*self._cells, strict=True)]
        whole = [max(2, *map(cell_len, column)) for column in columns]
        words = [min(_MAX_KEPT_WORD_LENGTH, _longest_word(column)) for column in columns]
        letters = [min(_NARROWEST_COLUMN, each) for each in words]
        for gap, least, most in ((" ", words, whole), ("", words, whole), ("", letters, words)):
            room = width - (len(columns) - 1) * (2 * len(gap) + 1)
            if sum(least) <= room:
                widths = _column_widths(room, least, most)
                return Stack(self._with_rules(widths, gap, context)).lines(width, context)
        return self._as_lists().lines(width, context)

    def _with_rules(self, widths: Sequence[int], gap: str, context: RenderContext) -> Iterator[Block]:
        """The rows, with a rule under the titles, and between the rows too if any of them wraps."""
        divider = Content.styled(f"{gap}│{gap}", "$line")
        rule = line("┼".center(len(divider), "─").join("─" * each for each in widths), "$line")
        titles, *rows = (Columns(*map(Row, row), widths=widths, divider=divider) for row in self._cells)
        wraps = any(len(row.lines(len(rule.body), context)) > 1 for row in rows)
        yield titles
        for number, row in enumerate(rows):
            if wraps or number == 0:
                yield rule
            yield row

    def _as_lists(self) -> Block:
        titles, *rows = self._cells
        records = (
            [Row(title + ": " + cell) for title, cell in zip(titles, row, strict=True) if cell]
            for row in rows
        )
        return Stack(spaced(records) or map(Row, titles))


def _longest_word(column: Sequence[str]) -> int:
    return max([2, *(cell_len(word) for cell in column for word in cell.split())])


def _column_widths(room: int, least: Sequence[int], most: Sequence[int]) -> list[int]:
    """Give each column its least width, then each spare cell to the narrowest that needs more."""
    widths = list(least)
    for _ in range(room - sum(least)):
        if too_narrow := [at for at, width in enumerate(widths) if width < most[at]]:
            widths[min(too_narrow, key=widths.__getitem__)] += 1
    return widths
