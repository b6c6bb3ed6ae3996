"""Folders listed as git sees them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pathspec import GitIgnoreSpec


@dataclass(frozen=True)
class IgnoreRules:
    """The ignore files in force in one folder, each with the way from its own folder to this one."""

    specs: tuple[tuple[GitIgnoreSpec, str], ...] = ()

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
        inherited = tuple((spec, f"{way}{subfolder.name}/") for spec, way in self.specs)
        return type(self)(inherited)._with_files_of(subfolder)

    def ignore(self, name: str, *, is_folder: bool) -> bool:
        for spec, way in reversed(self.specs):
            ignored = spec.check_file(way + name + "/" * is_folder).include
            if ignored is not None:
                return ignored
        return False

    def _with_files_of(self, folder: Path) -> Self:
        files = (_git_folder(folder) / "info" / "exclude", folder / ".gitignore")
        return type(self)((*self.specs, *((_spec(lines), "") for lines in map(_lines, files) if lines)))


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
        elif child.is_symlink():
            yield Entry(path, "link")
        elif not is_folder:
            yield Entry(path, "file" if child.is_file() else "special")
        else:
            try:
                pending += _children(path, rules.inside(path))
            except OSError:
                yield Entry(path, "unreadable")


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


def _spec(lines: list[str]) -> GitIgnoreSpec:
    """Line by line, since git passes over a malformed pattern and keeps the rest."""
    patterns = []
    for line in lines:
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
