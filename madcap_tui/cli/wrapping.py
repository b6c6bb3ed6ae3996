"""Breaking lines between words, for a terminal that would break them anywhere."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

_PIECE = re.compile(r"\n|[^\S\n]*\S+|[^\S\n]+")
# Bounded, or the search would take minutes on a model's endless run of spaces.
_UNFINISHED_WORD = re.compile(r"[^\S\n]{0,40}\S{0,40}\Z")
_LIST_MARKER = re.compile(r"\s*(?:[-*⚠]|\d+\.)")
_WIDEST_COLUMN = 70
_GAP = "  "


class Wrapper:
    """Wraps text as it arrives. Fenced code is left whole, so that it can be copied."""

    def __init__(self, width: int) -> None:
        self._width = width
        self._column = self._indent = 0
        self._held = ""
        self._in_code = False

    def feed(self, text: str, *, more_to_come: bool = False) -> str:
        text, self._held = self._held + text, ""
        if more_to_come and (word := _UNFINISHED_WORD.search(text)):
            text, self._held = text[: word.start()], word[0]
        return "".join(map(self._place, _PIECE.findall(text)))

    def _place(self, piece: str) -> str:
        word, size = piece.lstrip(), cell_len(piece)
        if piece == "\n":
            self._column = 0
        elif self._column == 0:
            self._in_code ^= word.startswith("```")
            self._indent = size + 1 if _LIST_MARKER.fullmatch(piece) else size - cell_len(word)
            self._column = size
        elif self._column + size > self._width and word != piece and word and not self._in_code:
            self._column = self._indent + cell_len(word)
            return "\n" + " " * self._indent + word
        else:
            self._column += size
        return piece


def table_lines(rows: Sequence[Sequence[str]], width: int | None) -> list[str]:
    """One string a row. With no width to fit, one long cell still stretches no others."""
    widths = [min(width or _WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    while width and sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1

    def aligned(cells: Sequence[str]) -> str:
        padded = (cell + " " * (size - cell_len(cell)) for cell, size in zip(cells, widths, strict=True))
        return _GAP.join(padded).rstrip()

    def folded(row: Sequence[str]) -> str:
        cells = (Wrapper(size).feed(cell).split("\n") for cell, size in zip(row, widths, strict=True))
        return "\n".join(map(aligned, zip_longest(*cells, fillvalue="")))

    return list(map(folded if width else aligned, rows))
