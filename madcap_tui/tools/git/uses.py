"""Finds where the names that a change redefines are used."""

import posixpath
import re
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

import re2

from madcap_tui.core.evidence import Excerpt
from madcap_tui.store.attachments.file_kinds import is_generated
from madcap_tui.tools.files.repository import Deadline, Repository, re2_options
from madcap_tui.tools.git.languages import source_kind
from madcap_tui.tools.results import LookError

_MAX_CHARACTERS = 8_000
_MAX_NAMES = 60
_USES_PER_NAME = 6
_USES_PER_FILE = 2
_FEW_FILES = 8
_MAX_LINE_LENGTH = 200
_MASKED_BYTES = 600_000
"""Masking is what takes time, so only this much of the files with uses is read."""
_SEARCH_SECONDS = 3.0


class ChangedName(NamedTuple):
    name: str
    path: str


def find_uses(
    changed: Sequence[ChangedName],
    repository: Repository,
    is_left_out: Callable[[str], bool],
    shown: set[tuple[str, int]],
) -> dict[str, list[Excerpt]]:
    """Lines that use the names, other than those `shown`, by the path that defines each name.

    Every name gets one file before any gets a second.
    """
    names = [each for each in dict.fromkeys(changed) if len(each.name) > 2 and not each.name.endswith("__")]
    files = _files_naming(names[:_MAX_NAMES], repository, is_left_out)
    turns = [(turn, name, path) for name, paths in files.items() for turn, path in enumerate(paths)]
    found: dict[str, list[Excerpt]] = {}
    masked: dict[str, int] = {}
    counts, room = dict.fromkeys(files, 0), _MAX_CHARACTERS
    for _, name, path in sorted(turns, key=lambda each: each[0]):
        size = 0 if path in masked else len(repository.raw(path) or b"")
        if counts[name] >= _USES_PER_NAME or room <= 0 or sum(masked.values()) + size > _MASKED_BYTES:
            continue
        masked.setdefault(path, size)
        word = re.compile(rf"\b{name.name}\b")
        matches = (
            Excerpt(path=path, line=number, text=line)
            for number, line in enumerate(repository.lines_if_readable(path), 1)
            if name.name in line
            and word.search(line)
            and len(line) <= _MAX_LINE_LENGTH
            and (path, number) not in shown
        )
        # A call says more than an import.
        for excerpt in sorted(matches, key=lambda each: f"{name.name}(" not in each.text)[:_USES_PER_FILE]:
            found.setdefault(name.path, []).append(excerpt)
            shown.add((path, excerpt.line))
            counts[name], room = counts[name] + 1, room - len(path) - len(excerpt.text)
    return {path: sorted(each, key=lambda use: (use.path, use.line)) for path, each in found.items()}


def _files_naming(
    names: Sequence[ChangedName], repository: Repository, is_left_out: Callable[[str], bool]
) -> dict[ChangedName, list[str]]:
    """The files that hold each name. For a common one, only those that also name its module."""
    if not names:
        return {}
    words = list({word: None for name, path in names for word in (name, _module_of(path))})
    search = re2.Set.SearchSet(re2_options())
    for word in words:
        search.Add(rf"\b{re2.escape(word)}\b")
    search.Compile()
    files: dict[str, set[str]] = {word: set() for word in words}
    kinds = {source_kind(path) for _, path in names}
    deadline = Deadline(ends=time.monotonic() + _SEARCH_SECONDS)
    with suppress(LookError):
        for path in deadline.over(repository.files("", deadline)):
            if source_kind(path) in kinds:
                with suppress(OSError):
                    for index in search.Match(repository.raw(path) or b"") or ():
                        files[words[index]].add(path)
    found = {}
    for name, home in names:
        paths, related = files[name], files[_module_of(home)] | {home}
        paths = paths & related if len(paths) > _FEW_FILES else paths
        found[ChangedName(name, home)] = sorted(
            (
                path
                for path in paths
                if source_kind(path) == source_kind(home) and not is_left_out(path) and not is_generated(path)
            ),
            key=lambda path: (path not in related, "test" in path, path),
        )
    return found


def _module_of(path: str) -> str:
    """The word by which other files would import this one."""
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0] or name
    by_folder = stem in ("__init__", "index", "mod") or source_kind(path) == "go"
    return (by_folder and posixpath.basename(folder)) or stem
