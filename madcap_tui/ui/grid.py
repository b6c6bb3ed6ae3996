"""Tables, fitted to any width by wrapping their cells."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from textual.content import Content

from madcap_tui.ui.layout import Block, Columns, Line, RenderContext, Row, Stack, line, spaced

_NARROWEST_COLUMN = 4
_LONGEST_KEPT_WORD = 20


class Grid(Block):
    """A table whose first row holds the titles. The widest columns shrink first, and words break last.

    With no room for even a few letters in each column, each row becomes a list.
    """

    def __init__(self, cells: Sequence[Sequence[Content]]) -> None:
        self._cells = [[cell.expand_tabs(4) for cell in row] for row in cells]

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        columns = [[cell.plain for cell in column] for column in zip(*self._cells, strict=True)]
        whole = [max(2, *map(cell_len, column)) for column in columns]
        words = [min(_LONGEST_KEPT_WORD, _longest_word(column)) for column in columns]
        letters = [min(_NARROWEST_COLUMN, each) for each in words]
        for gap, least, most in ((" ", words, whole), ("", words, whole), ("", letters, words)):
            room = width - (len(columns) - 1) * (2 * len(gap) + 1)
            if sum(least) <= room:
                return Stack(self._with_rules(_column_widths(room, least, most), gap, context)).lines(
                    width, context
                )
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
