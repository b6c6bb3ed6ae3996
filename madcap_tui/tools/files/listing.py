"""The `list` tool."""

import posixpath
from collections import Counter

from madcap_tui.core.evidence import ToolResult
from madcap_tui.core.text import counted
from madcap_tui.tools.files.repository import Deadline, Repository

_MAX_ROWS = 200
_MAX_LISTING = 8_000


def list_files(repository: Repository, argument: str, deadline: Deadline) -> ToolResult:
    """Every file if they fit. Otherwise the deepest folders are each summed up in one row."""
    path = repository.path_of(argument)
    files = repository.files(path, deadline)
    rows, is_whole = _rows(files) if files else ([f"No files in {path or 'the repository'}."], True)
    if not is_whole:
        rows.append(f"[cut: {counted(len(files), 'file')} in all. List a folder or a glob for more.]")
    notes = [] if path and files else repository.dependencies_note()
    echoes = (*notes,) if files else (*notes, path)
    return ToolResult(outcome="ok", text="\n".join([*rows, *notes]), cut=not is_whole, echoes=echoes)


def _rows(files: list[str]) -> tuple[list[str], bool]:
    if _fitting(files) == files:
        return files.copy(), True
    depth = posixpath.commonprefix(files).count("/") + 1
    rows = _down_to(depth, files)
    while _fitting(deeper := _down_to(depth + 1, files)) == deeper:
        rows, depth = deeper, depth + 1
    # Where even one level is too long, its folders say more than its last files.
    kept = set(_fitting(sorted(rows, key=lambda row: not row.endswith(")"))))
    return [row for row in rows if row in kept], False


def _down_to(depth: int, files: list[str]) -> list[str]:
    counts = Counter(file.removesuffix("".join(file.split("/", depth)[depth:])) for file in files)
    return [f"{path} ({counted(n, 'file')})" if path.endswith("/") else path for path, n in counts.items()]


def _fitting(rows: list[str]) -> list[str]:
    size = 0
    return [row for row in rows[:_MAX_ROWS] if (size := size + len(row) + 1) <= _MAX_LISTING]
