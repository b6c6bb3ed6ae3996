"""Folders listed as git sees them."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern


class _Rule(NamedTuple):
    pattern: re.Pattern[str]
    ignores: bool
    folders_only: bool


@dataclass(frozen=True)
class IgnoreRules:
    """The ignore files in force in one folder, each with the way from its own folder to this one."""

    files: tuple[tuple[list[_Rule], str], ...] = ()

    @classmethod
    def at(cls, folder: Path) -> Self:
        """The rules from the repository's root down. Naming an ignored folder overrides those above it."""
        folder = folder.resolve()
        root = next((path for path in (folder, *folder.parents) if os.path.lexists(path / ".git")), folder)
        rules = cls()._with_files_of(root)
        for name in folder.relative_to(root).parts:
            root /= name
            rules = (cls() if rules.ignore(name, is_folder=True) else rules).inside(root)
        return rules

    def inside(self, subfolder: Path) -> Self:
        inherited = tuple((rules, f"{way}{subfolder.name}/") for rules, way in self.files)
        return type(self)(inherited)._with_files_of(subfolder)

    def ignore(self, name: str, *, is_folder: bool) -> bool:
        for rules, way in reversed(self.files):
            path = way + name
            for pattern, ignores, folders_only in rules:
                if (is_folder or not folders_only) and pattern.fullmatch(path):
                    return ignores
        return False

    def _with_files_of(self, folder: Path) -> Self:
        own = (_git_folder(folder) / "info" / "exclude", folder / ".gitignore")
        return type(self)((*self.files, *((_rules(lines), "") for lines in map(_lines, own) if lines)))


@dataclass(frozen=True)
class Entry:
    path: Path
    kind: Literal["file", "ignored", "link", "special", "unreadable"]


def walk(folder: Path) -> Iterator[Entry]:
    """Everything but `.git`, in sorted order. An ignored folder is one entry, and is not entered."""
    pending = _children(folder, IgnoreRules.at(folder))
    while pending:
        child, rules = pending.pop()
        path, is_folder = Path(child.path), child.is_dir(follow_symlinks=False)
        if rules.ignore(child.name, is_folder=is_folder):
            yield Entry(path, "ignored")
        elif child.is_symlink() or (is_folder and _is_junction(child)):
            yield Entry(path, "link")
        elif not is_folder:
            yield Entry(path, "file" if child.is_file() else "special")
        else:
            try:
                pending += _children(path, rules.inside(path))
            except OSError:
                yield Entry(path, "unreadable")


def _is_junction(child: os.DirEntry[str]) -> bool:
    """Windows's own link to a folder, which Python takes for a folder and no symlink."""
    return (
        sys.platform == "win32"
        and child.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT
    )


def _children(folder: Path, rules: IgnoreRules) -> list[tuple[os.DirEntry[str], IgnoreRules]]:
    """Last name first, to be popped."""
    with os.scandir(folder) as listing:
        children = sorted(listing, key=lambda child: child.name, reverse=True)
    return [(child, rules) for child in children if child.name != ".git"]


def _git_folder(folder: Path) -> Path:
    """In a worktree or a submodule, `.git` is a file that points at the real one."""
    git = folder / ".git"
    for pointer in _lines(git)[:1]:
        git = folder / pointer.removeprefix("gitdir: ")
        git = git.joinpath(*_lines(git / "commondir")[:1])
    return git


def _lines(file: Path) -> list[str]:
    with suppress(OSError):
        if file.is_file():
            return file.read_text("utf-8-sig", "surrogateescape").splitlines()
    return []


def _rules(lines: list[str]) -> list[_Rule]:
    """Last line first, as the last match decides. Like git, this passes over a malformed one."""
    rules = []
    for line in reversed(lines):
        line = line if line.endswith("\\ ") else line.rstrip(" ")
        # pathspec lets a pattern match below what it names, so that `!*/` would take back every file.
        # Without the final slash, and with final stars spelled out, a full match is the entry alone.
        glob = re.sub(
            r"(^!?|/)\*(\*)?$", lambda end: f"{end[1]}{'**/' if end[2] else ''}?*", line.rstrip("/")
        )
        with suppress(ValueError, re.error):
            regex, ignores = GitIgnoreSpecPattern.pattern_to_regex(glob)
            if regex:
                rules.append(_Rule(re.compile(regex), bool(ignores), folders_only=line.endswith("/")))
    return rules
