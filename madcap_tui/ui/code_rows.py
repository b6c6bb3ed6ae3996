"""Code as numbered, coloured rows: any text, or a file as far as a run holds it, with its change marked."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from textwrap import dedent

from rich.segment import Segment
from textual.content import Content
from textual.highlight import guess_language

from madcap_tui.checks.quotes import quoted_lines
from madcap_tui.core.changes import DiffLine
from madcap_tui.core.domain import Quote
from madcap_tui.core.evidence import Excerpt
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.core.text import clipped, printable
from madcap_tui.ui import prose
from madcap_tui.ui.layout import Block, Indented, Line, RenderContext, Row, line, plain
from madcap_tui.ui.panes.base import TextPane

_MAX_HIGHLIGHTED = 50_000
_MAX_LINE_LENGTH = 2000
_MAX_QUOTE_LENGTH = 200
_LINES_ABOVE = 4
_MARGINS = {"+": "$success", "-": "$error"}


class _CodeRow(Indented):
    """A numbered line. Its tint runs across the whole width."""

    def __init__(self, code: Content, number: str, margin: str, *, quoted: bool) -> None:
        colour = _MARGINS.get(margin, "")
        tint = "bold on $accent 20%" if quoted else colour and f"on {colour} 12%"
        mark = plain(f"▶{number} ", "bold $accent") if quoted else plain(f" {number} ", "$muted")
        super().__init__(_Tinted(code, tint) if tint else Row(code), mark + plain(f"{margin} ", colour))
        self.quoted = quoted


class _Tinted(Block):
    def __init__(self, code: Content, tint: str) -> None:
        self._code, self._tint = code, tint

    def _lay_out(self, width: int, context: RenderContext) -> Sequence[Line]:
        def filled(line: Line) -> list[Segment]:
            segments = line()
            rest = " " * (width - Segment.get_line_length(segments))
            return segments + context.segments(Content.styled(rest, self._tint))

        return [partial(filled, each) for each in context.wrapped(self._code.stylize(self._tint), width)]


class CodePane(TextPane):
    """Opens at the first quoted line, and goes back to it when its size changes."""

    def show(self, title: Content, source: object, rows: Iterable[Block]) -> None:
        """Draw `rows`, which are read only if their source is new."""
        self.set_heading(title)
        self.update_title()
        self.draw(source, lambda: rows)

    def lines_above(self) -> int:
        return _LINES_ABOVE

    def after_layout(self) -> None:
        self.call_after_refresh(self._scroll_to_quote)

    def _scroll_to_quote(self) -> None:
        quoted = (at for at, row in enumerate(self.stack.rows) if isinstance(row, _CodeRow) and row.quoted)
        if self.text_width > 1:
            top = self.line_of(next(quoted, 0)) - self.lines_above()
            self.scroll_to(y=max(0, top), animate=False, immediate=True)


def numbered(text: str, language: str, marked: Collection[int] = (), first: int = 1) -> Iterator[Block]:
    """Coloured lines, numbered from `first`. `marked` counts them from 1."""
    lines = printable(text).removesuffix("\n").split("\n")
    width = _width_of(first + len(lines))
    for at, content in enumerate(_coloured(lines, language), 1):
        yield _CodeRow(content, f"{first + at - 1:>{width}}", "", quoted=at in marked)


class KnownFile:
    """The lines of a file that a run holds, in its change or in what seats read. It never reads the disk."""

    def __init__(self, path: str, state: RunState) -> None:
        change = state.started.change
        file = change.file(path) if change else None
        changed = [each for hunk in file.hunks for each in hunk.numbered()] if file else []
        known = {
            number: DiffLine(" ", number, text)
            for excerpt in _excerpts(state)
            if excerpt.path == path
            for number, text in enumerate(excerpt.text.removesuffix("\n").split("\n"), excerpt.line)
        } | {each.number: each for each in changed if each.margin != "-"}
        removed = (each for each in changed if each.margin == "-")
        self.lines = sorted([*removed, *known.values()], key=lambda each: each.number)
        self.language = (file and file.language) or guess_language("", path)

    def index_of(self, finding: CheckedFinding) -> int | None:
        """Where its line is among `lines`. Removed lines share a number, so their text tells them apart."""
        place = finding.line, finding.removed
        same = [at for at, each in enumerate(self.lines) if (each.number, each.margin == "-") == place]
        nearest = min(same, key=lambda at: self.lines[at].text.strip() != finding.quote.strip(), default=None)
        return nearest if finding.located else None

    def covered_by(self, quote: Quote) -> list[int]:
        """The indexes of the lines that a quote covers."""
        first = bisect_left(self.lines, (quote.line or 0) - 1, key=lambda each: each.number)
        near = range(first, min(len(self.lines), first + _MAX_QUOTE_LENGTH))
        for side in ("-", "+"):
            kept = [at for at in near if self.lines[at].margin != side]
            if found := quoted_lines(quote.text, "\n".join(self.lines[at].text for at in kept)):
                return kept[found.start - 1 : found.stop - 1]
        return []

    def around(self, index: int, reach: int) -> range:
        return range(max(0, index - reach), min(len(self.lines), index + reach + 1))

    def rows(self, marked: Collection[int], shown: range, *, dedented: bool = False) -> Iterator[Block]:
        """The lines at those indexes, with a mark wherever some are missing."""
        lines = self.lines[shown.start : shown.stop]
        texts = [printable(clipped(each.text, _MAX_LINE_LENGTH)) for each in lines]
        texts = dedent("\n".join(texts)).split("\n") if dedented else texts
        # Each side of the change is coloured apart, since a string or a comment may open on both.
        sides: dict[bool, list[str]] = {False: [], True: []}
        for each, text in zip(lines, texts, strict=True):
            sides[each.margin == "-"].append(text)
        coloured = {removed: iter(_coloured(side, self.language)) for removed, side in sides.items()}
        width = _width_of(lines[-1].number)
        for at, each in enumerate(lines):
            if at and _is_gap(lines[at - 1], each):
                yield line("⋯".rjust(width + 1), "$muted")
            removed = each.margin == "-"
            number = f"{'' if removed else each.number:>{width}}"
            yield _CodeRow(next(coloured[removed]), number, each.margin, quoted=shown[at] in marked)


def _is_gap(above: DiffLine, below: DiffLine) -> bool:
    return below.number > above.number + (above.margin != "-")


def _excerpts(state: RunState) -> Iterator[Excerpt]:
    yield from (excerpt for each in state.evidence for excerpt in each.result.excerpts)
    if change := state.started.change:
        yield from (
            each for file in change.files for each in (*file.uses, *file.dependencies, *file.enclosing)
        )
        # These are as they were before the change.
        yield from (each for each in change.conventions if not change.file(each.path))


def _width_of(last_number: int) -> int:
    return max(3, len(str(last_number)))


def _coloured(lines: Sequence[str], language: str) -> list[Content]:
    # The highlighter would start a new line at marks that the numbers do not count, and drop a blank last.
    code = "\n".join([*(" ".join(each.splitlines()).expandtabs(4) for each in lines), " "])
    is_short = len(code) <= _MAX_HIGHLIGHTED
    return (prose.coloured(code, language) if is_short else Content(code)).split(allow_blank=True)[
        : len(lines)
    ]
