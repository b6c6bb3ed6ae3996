"""The files under one root that seats may see."""

import heapq
import os
import posixpath
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.store.attachments.folders import walk
from madcap_tui.store.attachments.git_rules import GitRules
from madcap_tui.tools.results import LookError

DEPENDENCY_FOLDERS = ("node_modules", "site-packages")
_SITE_PACKAGES = ("lib/python*/site-packages", "Lib/site-packages")
_IGNORED = "is ignored by git. Of what git ignores, only installed dependencies can be read."


class NoSuchPathError(LookError):
    pass


def key_file_error(path: str) -> LookError:
    return LookError(f"{path} is a key file, which is never read. Search for the code that uses it.")


def is_in_dependencies(path: str) -> bool:
    return any(name in DEPENDENCY_FOLDERS for name in path.split("/"))


class Tree(Protocol):
    """Paths run from the root, which is "", with forward slashes and no `..`.

    Each method raises `LookError` for a path that is missing or may not be seen.
    """

    def is_folder(self, path: str) -> bool: ...

    def files(self, folder: str) -> Iterator[str]:
        """Every file below the folder that may be read, in order. Links are not among them."""

    def open(self, file: str) -> BinaryIO: ...

    def dependency_folders(self) -> list[str]:
        """Installed dependencies at the top, which `files` gives only when asked for by path."""


class _Location(NamedTuple):
    target: Path
    is_ignored: bool


@dataclass(frozen=True)
class FilteredTree:
    """A tree less the paths that the user excluded."""

    _tree: Tree
    _root: Path
    _is_excluded: Callable[[str], bool]

    def is_folder(self, path: str) -> bool:
        return self._tree.is_folder(self._allowed(path))

    def files(self, folder: str) -> Iterator[str]:
        return (file for file in self._tree.files(self._allowed(folder)) if not self._hides(file))

    def open(self, file: str) -> BinaryIO:
        return self._tree.open(self._allowed(file))

    def dependency_folders(self) -> list[str]:
        return self._tree.dependency_folders()

    def _allowed(self, path: str) -> str:
        if path and self._hides(path):
            raise LookError(f"{path} is excluded from this run, so it cannot be read.")
        return path

    def _hides(self, path: str) -> bool:
        target = os.path.relpath(os.path.realpath(self._root / path), self._root).replace(os.sep, "/")
        return any(map(self._is_excluded, {path, target}))


class NoRules(GitRules):
    def ignore(self, name: str, *, is_folder: bool) -> bool:
        return False


class DiskTree:
    """A folder as it is on disk now, less what git ignores, key files, `.git` and links that lead out."""

    def __init__(self, root: Path, tracked: Collection[Path] = ()) -> None:
        """No ignore rule applies to a file that git has `tracked`."""
        if not root.is_dir():
            raise LookError("The repository's folder is gone. What is not in the evidence stays unchecked.")
        self._root, self._tracked = root.resolve(), tracked
        self._rules = {self._root: GitRules.at(self._root)}
        self._listed: dict[str, Path] = {}

    def is_folder(self, path: str) -> bool:
        return self._located(path).target.is_dir()

    def files(self, folder: str) -> Iterator[str]:
        target, is_ignored = self._located(folder)
        prefix, skipped, found = f"{folder}/".lstrip("/"), len(target.as_posix()) + 1, False
        walked = (
            entry.path
            for entry in walk(target, rules=NoRules() if is_ignored else self._rules[target])
            if entry.kind == "file" and (not is_ignored or self._is_installed(entry.path.as_posix()))
        )
        tracked = sorted(
            path
            for path in self._tracked
            if path.is_relative_to(target) and path.is_file() and path.resolve() == path
        )
        for path, _ in groupby(heapq.merge(walked, tracked)):
            if not is_key_file(whole := path.as_posix()):
                found = True
                self._listed[file := prefix + whole[skipped:]] = path
                yield file
        if is_ignored and not found:
            raise LookError(f"{folder} {_IGNORED}")

    def open(self, file: str) -> BinaryIO:
        return (self._listed.get(file) or self._located(file).target).open("rb")

    def dependency_folders(self) -> list[str]:
        found = [self._root / "node_modules"]
        for marker in self._root.glob("*/pyvenv.cfg"):
            found += (folder for pattern in _SITE_PACKAGES for folder in marker.parent.glob(pattern))
        paths = []
        for path in sorted(folder.relative_to(self._root).as_posix() for folder in found):
            with suppress(LookError):
                if self._located(path).is_ignored:
                    paths.append(path)
        return paths

    def _located(self, path: str) -> _Location:
        """Resolve a path. Both a link and its target must be allowed."""
        target = Path(os.path.realpath(self._root / path))
        if not target.is_relative_to(self._root):
            raise LookError(
                f"{path} leads out of the repository through a link. Only its own files can be read."
            )
        self._check(path, self._root / path)
        return _Location(target, self._check(path, target))

    def _check(self, shown: str, path: Path) -> bool:
        """Refuse what may not be seen. Returns whether git ignores it."""
        place, is_ignored = self._root, False
        for name in path.relative_to(self._root).parts:
            if name == ".git":
                raise LookError("`.git` cannot be read. The files of the working tree can.")
            # By its exact name: where case is ignored, another spelling would slip past git's rules.
            if not place.is_dir() or name not in os.listdir(place):  # noqa: PTH208
                raise NoSuchPathError(f"{shown} does not exist.")
            place /= name
            is_ignored = is_ignored or self._is_ignored(place)
        if not path.exists():
            raise LookError(f"{shown} is a link that leads nowhere.")
        if path.is_dir():
            return is_ignored
        if is_key_file(path.as_posix()):
            raise key_file_error(shown)
        if is_ignored and not (path in self._tracked or self._is_installed(path.as_posix())):
            raise LookError(f"{shown} {_IGNORED}")
        if not stat.S_ISREG(path.stat().st_mode):
            raise LookError(f"{shown} is not a regular file, so it cannot be read.")
        return is_ignored

    def _is_ignored(self, path: Path) -> bool:
        """For a path whose folder is not ignored."""
        rules = self._rules[path.parent]
        if not path.is_dir():
            return rules.ignore(path.name, is_folder=False)
        inside = self._rules[path] = self._rules.get(path) or rules.inside(path)
        # A virtual environment may ignore itself, from within.
        is_environment = (path / "pyvenv.cfg").is_file() and inside.ignore("pyvenv.cfg", is_folder=False)
        return is_environment or rules.ignore(path.name, is_folder=True)

    def _is_installed(self, path: str) -> bool:
        return is_in_dependencies(posixpath.dirname(path[len(self._root.as_posix()) :]))
