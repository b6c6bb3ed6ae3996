"""The `read` tool."""

import re

from madcap_tui.core.evidence import Excerpt, ToolResult
from madcap_tui.core.text import counted, printable
from madcap_tui.tools.files.repository import Deadline, Repository
from madcap_tui.tools.results import MAX_CONTENT, LookError

_RANGE = re.compile(r"(?::|#) ?L?(\d{1,9})(?: ?([-–:,]) ?L?(\d{1,9})?)?[`'\"]?$")
_AROUND = 20
"""The lines shown on each side of a single one."""


def read_file(repository: Repository, argument: str, deadline: Deadline) -> ToolResult:
    typed, first, last = _path_and_range(argument.strip())
    path = repository.path_of(typed)
    files = repository.files(path, deadline)
    if len(files) != 1 or files[0].startswith(f"{path}/".lstrip("/")):
        raise LookError(
            f"{path or 'The root'} is not one file. `list` shows its files, and `read` takes one."
        )
    path = files[0]
    lines, notes = repository.text(path)
    if not lines:
        return ToolResult(outcome="ok", text=f"{path} is empty.")
    if first > len(lines):
        raise LookError(f"{path} has only {counted(len(lines), 'line')}. Ask for a range within them.")

    wanted = "\n".join(lines[first - 1 : last])
    cut = len(wanted) > MAX_CONTENT
    text = (wanted[:MAX_CONTENT].rpartition("\n")[0] or wanted[:MAX_CONTENT]) if cut else wanted
    end = first + text.count("\n")
    span = f"Lines {first}-{end} of {len(lines)}"
    note = "; ".join([span, *notes]) + "."
    if cut and wanted[len(text)] != "\n":
        note += f" [cut inside line {end}, which is too long. `search` shows any part of it.]"
    elif cut:
        note += f" [cut here: read {path}:{end + 1}-{min(last or len(lines), len(lines))} for the rest.]"
    excerpt = Excerpt(path=printable(path), line=first, text=text)
    return ToolResult(outcome="ok", text=note, excerpts=(excerpt,), cut=cut, echoes=(span,))


def _path_and_range(argument: str) -> tuple[str, int, int | None]:
    if not (found := _RANGE.search(argument)):
        return argument, 1, None
    path, first = argument[: found.start()], int(found[1])
    # A compiler's `path:120:5` gives a column, and no range.
    if not found[2] or (found[2] == ":" and int(found[3] or first) < first):
        return path, max(first - _AROUND, 1), first + _AROUND
    if not found[3]:
        return path, max(first, 1), None
    first, last = sorted((max(first, 1), max(int(found[3]), 1)))
    return path, first, last
