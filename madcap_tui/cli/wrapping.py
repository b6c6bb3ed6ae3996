"""Breaks lines between words, for a terminal that would break them anywhere."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len

_PIECE = re.compile(r"\n|[^\S\n]*\S+|[^\S\n]+")
# Bounded, or the search would take minutes on a model's endless run of spaces.
_UNFINISHED_WORD = re.compile(r"[^\S\n]{0,40}\S{0,40}\Z")
_LIST_MARKER = re.compile(r"\s*(?:[-*⚠✓✗–]|\d+\.)")
_FENCE = re.compile(r"[\s>*+\-\d.)]*+(`{3,}+(?!.*`)|~{3,}+).*")
_TICKS = re.compile("`+")
_WIDEST_COLUMN = 70
_GAP = "  "


class Wrapper:
    """Wraps text as it arrives. Code and the rows of tables are left whole, so that they can be copied."""

    def __init__(self, width: int, *, keeps_code: bool = True) -> None:
        self._width, self._keeps_code = width, keeps_code
        self._held = self._fence = ""
        self._start_line()

    def feed(self, text: str, *, more_to_come: bool = False) -> str:
        text, self._held = self._held + text, ""
        if more_to_come and (word := _UNFINISHED_WORD.search(text)):
            text, self._held = text[: word.start()], word[0]
        return "".join(map(self._place, _PIECE.findall(text)))

    def _start_line(self) -> None:
        self._pieces: list[str] = []
        self._column = self._indent = 0
        self._stays_whole = bool(self._fence)
        self._open_ticks = ""

    def _place(self, piece: str) -> str:
        if piece == "\n":
            self._follow_fence("".join(self._pieces))
            self._start_line()
            return piece
        word, size = piece.lstrip(), cell_len(piece)
        in_code = self._keeps_code and (self._stays_whole or self._open_ticks)
        if not self._pieces:
            is_marker = _LIST_MARKER.fullmatch(piece)
            self._indent = size + 1 if is_marker else size - cell_len(word)
            self._stays_whole |= not is_marker and piece.startswith(("    ", "\t"))
        elif self._column + size > self._width and word and word != piece and not in_code:
            self._column, size = self._indent, cell_len(word)
            piece = "\n" + " " * self._indent + word
        self._column += size
        self._stays_whole |= word.startswith("|")
        self._pieces.append(piece)
        for ticks in _TICKS.findall(word):
            self._open_ticks = "" if ticks == self._open_ticks else self._open_ticks or ticks
        return piece

    def _follow_fence(self, line: str) -> None:
        if not self._fence:
            self._fence = opening[1] if (opening := _FENCE.fullmatch(line)) else ""
        elif (closing := line.strip("> \t")).startswith(self._fence) and len(set(closing)) == 1:
            self._fence = ""


def table_lines(rows: Sequence[Sequence[str]], width: int | None) -> list[str]:
    """Align a table, one string a row. With no width to fit, one long cell still stretches no others."""
    widths = [min(width or _WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
    while width and sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1

    def aligned(cells: Sequence[str]) -> str:
        padded = (cell + " " * (size - cell_len(cell)) for cell, size in zip(cells, widths, strict=True))
        return _GAP.join(padded).rstrip()

    def folded(row: Sequence[str]) -> str:
        wrappers = (Wrapper(size, keeps_code=False) for size in widths)
        cells = (wrapper.feed(cell).split("\n") for wrapper, cell in zip(wrappers, row, strict=True))
        return "\n".join(map(aligned, zip_longest(*cells, fillvalue="")))

    return list(map(folded if width else aligned, rows))
