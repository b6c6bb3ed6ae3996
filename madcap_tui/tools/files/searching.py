"""The `search` tool."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from madcap_tui.core.evidence import Excerpt, ToolResult
from madcap_tui.core.text import counted, first_few, printable
from madcap_tui.tools.files.expressions import Expression, Prefilter, Unmasked, unmasked_text
from madcap_tui.tools.files.repository import Deadline, Repository, UnreadableError
from madcap_tui.tools.results import MAX_CONTENT, LookError

MAX_MATCHES = 60

_MAX_LINE = 300
_FEW_MATCHES, _CONTEXT = 8, 2
_SCOPE = re.compile(r'\s?(?<!\S)path:("[^"]+"|\S+)')


class _Match(NamedTuple):
    file: str
    row: int
    """From 0."""
    column: int


def prefilter_for(waiting: Callable[[], Iterable[str]]) -> Prefilter:
    return Prefilter(lambda: map(_source_of, waiting()))


def _source_of(argument: str) -> str:
    source = _SCOPE.sub("", argument).strip("\r\n")
    return source.removeprefix(" ") if _SCOPE.match(argument) else source


def search(repository: Repository, argument: str, deadline: Deadline, prefilter: Prefilter) -> ToolResult:
    scopes = [repository.path_of(scope) for scope in _SCOPE.findall(argument)] or [""]
    expression = Expression(_source_of(argument))
    files = list(dict.fromkeys(file for scope in scopes for file in repository.files(scope, deadline)))
    if not files:
        raise LookError("There is no file to search there. `list` shows what exists.")

    matches: list[_Match] = []
    unread = []
    for file in deadline.over(files):
        try:
            if len(files) > 1 and prefilter.rules_out(expression, file, repository.raw):
                continue
            raw = repository.raw(file)
            if raw is None:
                unread.append(file)
            elif raw or len(files) == 1:
                unmasked = unmasked_text(file, raw) if len(files) > 1 else None
                matches += _matches_in(repository, file, expression, unmasked, deadline)
        except OSError:
            unread.append(file)
        except UnreadableError:
            if len(files) == 1:
                raise
        if len(matches) > MAX_MATCHES:
            break
    named = tuple(scopes) if all(scopes) else ()
    result = _result(repository, matches, len(files), named, unread)
    notes = [] if matches or named else repository.dependencies_note()
    return result.model_copy(update={"text": "\n".join([result.text, *notes]), "echoes": (*named, *notes)})


def _matches_in(
    repository: Repository, file: str, expression: Expression, unmasked: Unmasked | None, deadline: Deadline
) -> list[_Match]:
    if unmasked and not expression.can_prefilter(unmasked):
        unmasked = None
    if unmasked and not expression.loose.search(unmasked.text):
        return []
    found = expression.matches(repository.text(file).lines, unmasked, deadline)
    return [_Match(file, *place) for place in islice(found, MAX_MATCHES + 1)]


def _result(
    repository: Repository, matches: list[_Match], searched: int, named: tuple[str, ...], unread: list[str]
) -> ToolResult:
    context = _CONTEXT if len(matches) <= _FEW_MATCHES else 0
    excerpts: list[Excerpt] = []
    shown, has_long_lines = 0, False
    for match in matches[:MAX_MATCHES]:
        lines = repository.text(match.file).lines
        excerpt = _excerpt(match, lines, context)
        longer = [*excerpts[:-1], *_joined(excerpts[-1], excerpt, lines)] if excerpts else [excerpt]
        if sum(len(each.path) + len(each.text) for each in longer) > MAX_CONTENT:
            break
        excerpts, shown = longer, shown + 1
        has_long_lines |= len(lines[match.row]) > _MAX_LINE

    matched = len({each.file for each in matches[:shown]})
    where = f"{matched} of " * (0 < matched < searched) + counted(searched, "file")
    where += f" in {', '.join(named)}" if named else ""
    notes = [f"{counted(shown, 'matching line')} in {where}." if shown else f"No line matches in {where}."]
    if shown < len(matches):
        notes = [
            f"The first {counted(shown, 'matching line')} in {where}. [cut here: there are more, from "
            f"{matches[shown].file}:{matches[shown].row + 1} on. Narrow the expression, or add path:FOLDER.]"
        ]
    if has_long_lines:
        notes.append("[cut: a very long line is shown only around its match.]")
    if unread:
        notes.append(f"Not searched, being too large or unreadable: {first_few(unread, ', ')}.")
    cut = shown < len(matches) or has_long_lines or bool(unread)
    return ToolResult(outcome="ok", text=" ".join(notes), excerpts=tuple(excerpts), cut=cut)


def _excerpt(match: _Match, lines: list[str], context: int) -> Excerpt:
    first = max(match.row - context, 0)
    around = lines[first : match.row + context + 1]
    if max(map(len, around)) > _MAX_LINE:
        line = lines[match.row]
        start = max(min(match.column - _MAX_LINE // 3, len(line) - _MAX_LINE), 0)
        first, around = match.row, [line[start : start + _MAX_LINE]]
    return Excerpt(path=printable(match.file), line=first + 1, text="\n".join(around))


def _joined(earlier: Excerpt, later: Excerpt, lines: list[str]) -> list[Excerpt]:
    """One excerpt in place of two that touch or overlap, unless a long line was cut in either."""
    ends = [each.line + each.text.count("\n") for each in (earlier, later)]
    if earlier.path == later.path and later.line <= ends[0] + 1:
        start = min(earlier.line, later.line)
        both = lines[start - 1 : max(ends)]
        if max(map(len, both)) <= _MAX_LINE:
            return [Excerpt(path=later.path, line=start, text="\n".join(both))]
    return [earlier, later]
