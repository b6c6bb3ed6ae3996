"""The code that seats were shown, in which their quotes are looked for."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from madcap_tui.checks.matching import Quotable, QuotePlace
from madcap_tui.checks.secrets.values import MASK
from madcap_tui.core.changes import FileChange
from madcap_tui.core.domain import Exhibit
from madcap_tui.core.events import Looked
from madcap_tui.core.text import one_line
from madcap_tui.modes.pipeline import prose
from madcap_tui.parsing.comments import with_comments_blanked
from madcap_tui.parsing.definitions import enclosing_function, function_name, indent_of

# A removed line is shown with a bar and no number.
_BAR = re.compile(r"(?m)^[ \t]*\|(?=-)")
_LINE_SUFFIX = re.compile(r"(?::|#L)\d+(?:[-:]L?\d+)?$")
_COMMENT = re.compile(r"\s*(?:$|#+(?:\s|$)|//|/\*|\*(?:\s|/|$)|--\s|<!--)")


class CodeLine(NamedTuple):
    path: str
    number: int
    text: str
    removed: bool = False
    twin: int = 0
    """How many lines with the same text the change adds, or removes, earlier in this file."""
    evidence: int | None = None
    """The id of the look that showed it."""


class _Listing:
    """Lines of one file, or a diff of any number."""

    def __init__(self, text: str, path: str, line: int = 1, evidence: int | None = None) -> None:
        self._quotable, self._rows = Quotable(text, path, line), text.split("\n")
        self._path, self._evidence = path, evidence

    @property
    def paths(self) -> list[str]:
        return self._quotable.paths

    def places_of(self, quote: str) -> Iterator[list[CodeLine]]:
        places = self._quotable.places_of(quote)
        in_a_diff = {place.shown for place in places if place.path != self._path}
        # A line of a diff is a line of its file first, and only then one of the text that holds the diff.
        for place in sorted(places, key=lambda each: each.path == self._path):
            if place.path != self._path:
                yield list(self._diff_lines(place))
            elif place.shown not in in_a_diff:
                yield self._lines(place)

    def _lines(self, place: QuotePlace) -> list[CodeLine]:
        rows = zip(place.lines, self._rows[place.shown.start - 1 :], strict=False)
        return [CodeLine(self._path, at, row.rstrip(), evidence=self._evidence) for at, row in rows]

    def _diff_lines(self, place: QuotePlace) -> Iterator[CodeLine]:
        number = place.lines.start
        for shown in place.shown:
            row = self._rows[shown - 1]
            if (removed := row.startswith("-")) and not place.removed:
                continue
            twin = self._rows[: shown - 1].count(row) if row[:1] in "+-" else 0
            yield CodeLine(place.path, number, row[1:].rstrip(), removed, twin)
            number += not removed


class _Excerpt(_Listing):
    """Lines of the repository. A diff among them shows nothing of the files that it names."""

    @property
    def paths(self) -> list[str]:
        return [self._path]

    def places_of(self, quote: str) -> Iterator[list[CodeLine]]:
        return (self._lines(each) for each in self._quotable.places_of(quote) if each.path == self._path)


class _ChangedFile(_Listing):
    def __init__(self, file: FileChange) -> None:
        rows = ["--- a/file", "+++ b/file"]
        for hunk in file.hunks:
            old, new = (sum(line[0] != margin for line in hunk.lines) for margin in "+-")
            starts = hunk.old_start - (not old), hunk.new_start - (not new)
            rows += [f"@@ -{starts[0]},{old} +{starts[1]},{new} @@", *hunk.lines]
        super().__init__("\n".join(rows), "")
        self._file = file.path

    @property
    def paths(self) -> list[str]:
        return [self._file]

    def places_of(self, quote: str) -> Iterator[list[CodeLine]]:
        for lines in super().places_of(quote):
            if lines[0].path:
                yield [line._replace(path=self._file) for line in lines]


class ShownCode:
    """`text_of` reads a whole file of the repository, if it can, and may be slow."""

    def __init__(
        self,
        exhibits: Sequence[Exhibit],
        files: Sequence[FileChange] = (),
        evidence: Iterable[Looked] = (),
        text_of: Callable[[str], str | None] = lambda _path: None,
    ) -> None:
        attached = {each.label: each.content for each in exhibits}
        self._text = cache(lambda path: attached.get(path) or text_of(path) or "")
        self._code = cache(lambda path: with_comments_blanked(self._text(path), path).split("\n"))
        gathered = (each for file in files for each in (*file.enclosing, *file.uses, *file.dependencies))
        self._listings = [
            *map(_ChangedFile, files),
            *(_Listing(each.content, each.label) for each in exhibits),
            *(_Excerpt(each.text, each.path, each.line) for each in gathered),
            *(
                _Excerpt(each.text, each.path, each.line, looked.id)
                for looked in evidence
                for each in looked.result.excerpts
            ),
        ]

    @cached_property
    def _paths(self) -> set[str]:
        return {path for listing in self._listings for path in listing.paths}

    def path_meant(self, given: str) -> str:
        """The file that a model means by a name with a diff's prefix, brackets, a line or a wrong folder."""
        bare = _LINE_SUFFIX.sub("", given.strip("[]`"))
        path = re.sub(r"^(?:[ab]|\.)/", "", bare)
        if exact := next((name for name in (given, bare, path) if name in self._paths), None):
            return exact
        like = [name for name in self._paths if name.endswith(f"/{path}") or path.endswith(f"/{name}")]
        return like[0] if len(like) == 1 else one_line(given)

    def has_file(self, path: str) -> bool:
        """Whether this file was shown by itself. The label of a diff stands for other files."""
        return any(set(listing.paths) == {path} for listing in self._listings)

    def places_of(self, quote: str) -> list[list[CodeLine]]:
        """The lines that each occurrence of a quote covers, those in the change first."""
        return [lines for listing in self._listings for lines in listing.places_of(_BAR.sub("", quote))]

    def has_code(self, line: CodeLine, quote: str) -> bool:
        """Whether the quote takes in code of this line, and not just a comment or a docstring."""
        # A file cannot be opened by a masked name, so its block comments could not be told from code.
        if line.removed or _COMMENT.match(line.text) or MASK in line.path:
            return False
        is_known = self._is_in_its_file(line)
        code = (
            self._code(line.path)[line.number - 1]
            if is_known
            else with_comments_blanked(line.text, line.path)
        )
        comment = "".join(shown for shown, kept in zip(line.text, code, strict=False) if shown != kept)
        return bool(code.strip()) and "".join(quote.split()) not in "".join(comment.split())

    def is_document(self, path: str) -> bool:
        return prose.is_document(path, self._text(path))

    def is_prose(self, line: CodeLine, quote: str) -> bool:
        """Whether the line is prose, or the part of it that is quoted."""
        parts = [line.text, quote] if quote.strip() in line.text else [line.text]
        return any(prose.is_prose(each, line.path, self._text(line.path)) for each in parts)

    def identity_of(self, line: CodeLine) -> str:
        """What tells a line from those of its file that read the same, wherever it moves."""
        if not (line.removed or self._is_in_its_file(line)):
            return f"copy {line.twin}"
        lines, row = self._text(line.path).split("\n"), line.number - 1
        rows = enclosing_function(lines, row, indent_of(line.text))
        name = next(filter(None, (function_name(lines[each]) for each in rows or ())), "")
        if line.removed:
            return f"removed from {name}, copy {line.twin}"
        copies = [each for each in rows or range(len(lines)) if lines[each].rstrip() == line.text]
        namesakes = sum(function_name(each) == name for each in lines[: rows.start if rows else 0])
        return f"in {name} {namesakes}, copy {sum(each < row for each in copies)} of {len(copies)}"

    def _is_in_its_file(self, line: CodeLine) -> bool:
        rows = self._text(line.path).split("\n")[line.number - 1 : line.number]
        return [row.rstrip() for row in rows] == [line.text]
