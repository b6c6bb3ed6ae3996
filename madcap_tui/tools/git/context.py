"""Gathers, with no model, what a reviewer would look up first. It is a head start, and may miss things."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, islice

from madcap_tui.core.changes import FileChange
from madcap_tui.core.evidence import Excerpt
from madcap_tui.parsing.definitions import defined_name, enclosing_function, function_name, indent_of
from madcap_tui.tools.files.repository import Repository
from madcap_tui.tools.git.languages import source_kind
from madcap_tui.tools.git.patches import Patched
from madcap_tui.tools.git.project_files import dependencies
from madcap_tui.tools.git.uses import ChangedName, find_uses

_FUNCTION_CHARACTERS = 20_000
"""A larger change gets half as many for its functions as its diff has."""
_MAX_FUNCTION_LINES = 120
_AROUND = 12
_MAX_DEPENDENCIES = 12
_MISSES = 10
"""A hunk with this many indented lines in no function is data, and each search for one is long."""


def with_context(
    files: Sequence[Patched], repository: Repository, is_excluded: Callable[[str], bool]
) -> tuple[FileChange, ...]:
    source = [each for each in files if source_kind(each.file.path) and each.file.hunks]
    functions = {each.file.path: _functions(each) for each in source}
    enclosing = _enclosing(source, functions)
    names = [name for each in source for name in _redefined(each.file)]
    names += (
        ChangedName(name, file.path)
        for file, lines in source
        if file.status != "added"
        for rows in functions[file.path]
        for name in islice(filter(None, (function_name(lines[row]) for row in rows)), 1)
    )
    shown = {
        (file.path, number)
        for file, _ in source
        for number in (
            *(line.number for hunk in file.hunks for line in hunk.numbered()),
            *(row + 1 for row in enclosing[file.path]),
        )
    }
    left_out = {file.path for file, _ in files if file.left_out}
    uses = find_uses(names, repository, lambda path: path in left_out or is_excluded(path), shown)
    read = cache(lambda path: [] if is_excluded(path) else repository.lines_if_readable(path))
    return tuple(
        file.model_copy(
            update={
                "enclosing": tuple(_excerpts(file.path, lines, enclosing.get(file.path, ()))),
                "uses": tuple(uses.get(file.path, ())),
                "dependencies": tuple(islice(dependencies(file.path, lines, read), _MAX_DEPENDENCIES)),
            }
        )
        for file, lines in files
    )


def _functions(patch: Patched) -> dict[range, list[int]]:
    """The rows of each function that changed, with its changed rows."""
    found: dict[range, list[int]] = {}
    for hunk in patch.file.hunks if patch.file.status != "added" else ():
        rows, misses = None, 0
        for margin, number, text in hunk.numbered():
            if margin != " " and text.strip() and misses < _MISSES:
                if not rows or number - 1 not in rows:
                    rows = enclosing_function(patch.lines, number - 1, indent_of(text))
                if rows:
                    found.setdefault(rows, []).append(number - 1)
                elif indent_of(text):
                    misses += 1
    return found


def _enclosing(files: Sequence[Patched], functions: dict[str, dict[range, list[int]]]) -> dict[str, set[int]]:
    """The rows to show of each file: whole functions, shortest first, and only parts of a long one."""
    wanted = []
    for file, lines in files:
        for rows, changed in functions[file.path].items():
            kept = set(rows)
            if len(rows) > _MAX_FUNCTION_LINES:
                kept &= {
                    row + step for row in (rows.start, *changed) for step in range(-_AROUND, _AROUND + 1)
                }
            wanted.append((sum(len(lines[row]) + 6 for row in kept), file.path, kept))
    room = max(
        _FUNCTION_CHARACTERS,
        sum(len(line) for file, _ in files for hunk in file.hunks for line in hunk.lines) // 2,
    )
    chosen: dict[str, set[int]] = {file.path: set() for file, _ in files}
    for size, path, kept in sorted(wanted, key=lambda each: each[0]):
        if (room := room - size) >= 0:
            chosen[path] |= kept
    return chosen


def _excerpts(path: str, lines: Sequence[str], rows: Iterable[int]) -> Iterator[Excerpt]:
    for _, run in groupby(enumerate(sorted(rows)), lambda each: each[1] - each[0]):
        together = [row for _, row in run]
        yield Excerpt(path=path, line=together[0] + 1, text="\n".join(lines[row] for row in together))


def _redefined(file: FileChange) -> Iterator[ChangedName]:
    """Names whose definitions were removed or rewritten: their callers are the likeliest to break."""
    for hunk in file.hunks:
        for line in hunk.lines:
            if line[0] == "-" and (name := defined_name(line[1:])):
                yield ChangedName(name, file.path)
