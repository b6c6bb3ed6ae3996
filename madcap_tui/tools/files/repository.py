"""The open roots as one set of paths, with the masked text of their files."""

import io
import posixpath
import re
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import re2
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from madcap_tui.checks.secrets import masked
from madcap_tui.checks.secrets.values import MASK
from madcap_tui.store.attachments.contents import (
    MAX_BYTES,
    Content,
    OverLimitError,
    read_content,
    size_in_words,
)
from madcap_tui.store.attachments.documents import DocumentReader, document_format
from madcap_tui.store.attachments.sources import EMPTY, LeftOut, Source
from madcap_tui.tools.files.tree import DiskTree, NoSuchPathError, Tree
from madcap_tui.tools.results import AbsenceError, LookError, cleaned

MAX_SECONDS = 10.0

T = TypeVar("T")

_HEAD_BYTES = 8_192
_MAX_CACHED_BYTES = 200_000_000
_UTF_16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_WILDCARD = re.compile(r"[*?\[]")
_BRACES = re.compile(r"(.*?)\{([^{}]*,[^{}]*)\}([^{}]*)")


@dataclass
class Deadline:
    """Ends a look that has run too long, or that nobody waits for any more."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    ends: float = field(default_factory=lambda: time.monotonic() + MAX_SECONDS)

    def over(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item

    def check(self) -> None:
        if self.cancelled.is_set() or time.monotonic() > self.ends:
            raise LookError(
                f"Stopped after {MAX_SECONDS:g} seconds. Name a smaller folder, or a simpler expression."
            )


class UnreadableError(LookError):
    """A file that holds no text, or a key."""


class FileText(NamedTuple):
    lines: list[str]
    notes: Sequence[str] = ()


class Repository:
    """Remembers what it has read, so it serves one round of looks, on one thread."""

    def __init__(
        self, roots: Sequence[Path], known_secrets: Sequence[str], tree_at: Callable[[Path], Tree] = DiskTree
    ) -> None:
        self._roots = dict(zip(_names(roots), roots, strict=True))
        self._known_secrets = known_secrets
        self._tree_at = tree_at
        self._files: dict[str, list[str]] = {}
        self._texts: dict[str, FileText] = {}
        self._cached_bytes = 0

    @cached_property
    def _trees(self) -> dict[str, Tree]:
        return {name: self._tree_at(root) for name, root in self._roots.items()}

    def path_of(self, typed: str) -> str:
        """The path from the root, however a seat wrote it. A masked name becomes a glob."""
        path = posixpath.normpath(typed.strip().strip("`'\"").replace("\\", "/").replace(MASK, "*"))
        for name, root in self._roots.items():
            if Path(path).is_relative_to(root):
                path = posixpath.normpath(posixpath.join(name, Path(path).relative_to(root).as_posix()))
        if path in (".", "/"):
            return ""
        if Path(path).anchor or path.partition("/")[0] in ("..", "~"):
            raise LookError(f"{path} is outside the repository. Give a path from its root, as `list` shows.")
        return path

    def is_folder(self, path: str) -> bool:
        if not path:
            return True
        name, inner = self._split(path)
        return self._trees[name].is_folder(inner)

    def files(self, path: str, deadline: Deadline) -> list[str]:
        """The file, the files below the folder, or those that a glob names, as in .gitignore."""
        try:
            return self._below(path, deadline) if self.is_folder(path) else [path]
        except NoSuchPathError:
            if not _WILDCARD.search(path) and not _BRACES.fullmatch(path):
                raise self._missing(path, deadline) from None
        if braces := _BRACES.fullmatch(path):
            start, choices, end = braces.groups()
            globs = (start + choice + end for choice in choices.split(","))
            return sorted({file for glob in globs for file in self.files(self.path_of(glob), deadline)})
        folder = _WILDCARD.split(path)[0].rpartition("/")[0]
        pattern = _glob(path)
        found = [file for file in deadline.over(self.files(folder, deadline)) if pattern.search(file)]
        # It must match the masked name too, or globs could guess a secret letter by letter.
        listing = "\n".join(file.replace("\n", " ") for file in found)
        names = masked(listing, self._known_secrets)[0].split("\n")
        return [
            file for file, name in zip(found, names, strict=False) if MASK not in name or pattern.search(name)
        ]

    def _missing(self, path: str, deadline: Deadline) -> LookError:
        name = posixpath.basename(path).lower()
        alike = [file for file in self._below("", deadline) if posixpath.basename(file).lower() == name]
        return AbsenceError(path, alike)

    def dependencies_note(self) -> list[str]:
        """Names the installed dependencies, lest they be taken for absent."""
        trees = self._trees.items()
        folders = [posixpath.join(name, each) for name, tree in trees for each in tree.dependency_folders()]
        return (
            [f"Installed dependencies, listed and searched only by path: {', '.join(folders)}"]
            if folders
            else []
        )

    def raw(self, file: str) -> bytes | None:
        """The unmasked bytes, which must never reach a seat. Empty unless text, and None if too large."""
        name, inner = self._split(file)
        with self._trees[name].open(inner) as stream:
            head = stream.read(_HEAD_BYTES)
            has_utf_16 = head.startswith(_UTF_16_MARKS) or b"\r\0\n\0" in head
            if (b"\0" in head and not has_utf_16) or document_format(head, ""):
                return b""
            if len(head) < _HEAD_BYTES:
                return head
            if stream.seek(0, io.SEEK_END) > MAX_BYTES:
                return None
            stream.seek(0)
            return stream.read()

    def text(self, file: str) -> FileText:
        """The file's lines, read and masked as an attachment's are."""
        if file in self._texts:
            return self._texts[file]
        content = self._content(file)
        if isinstance(content, LeftOut):
            if content.reason == EMPTY:
                return FileText([])
            raise UnreadableError(f"{file} cannot be read ({content.reason}). Only text and documents can.")
        lines = cleaned(content.text, self._known_secrets, file).removesuffix("\n").split("\n")
        text = FileText(lines, [note for note in (*content.notes, content.missing) if note])
        self._cached_bytes += 3 * content.size
        if self._cached_bytes <= _MAX_CACHED_BYTES:
            self._texts[file] = text
        return text

    def lines_if_readable(self, file: str) -> list[str]:
        with suppress(LookError, OSError):
            return self.text(file).lines
        return []

    def _content(self, file: str) -> Content | LeftOut:
        name, inner = self._split(file)
        with self._trees[name].open(inner) as stream, closing(DocumentReader()) as documents:
            try:
                content = read_content(Source(file, stream, None, folder=name), MAX_BYTES, documents)
            except OverLimitError:
                limit = size_in_words(MAX_BYTES)
                raise LookError(f"{file} is larger than {limit}, the limit. Choose another file.") from None
        assert isinstance(content, Content | LeftOut), "an image in a folder is left out"
        return content

    def _below(self, folder: str, deadline: Deadline) -> list[str]:
        if folder not in self._files:
            places = [self._split(folder)] if folder else [(name, "") for name in self._roots]
            self._files[folder] = [
                f"{name}/{file}" if name else file
                for name, inner in places
                for file in deadline.over(self._trees[name].files(inner))
            ]
        return self._files[folder]

    def _split(self, path: str) -> tuple[str, str]:
        """The name of the root, and the path within it."""
        if "" in self._roots:
            return "", path
        name, _, inner = path.partition("/")
        if name not in self._roots:
            raise NoSuchPathError(f"{path} does not exist.")
        return name, inner


def re2_options() -> re2.Options:
    options = re2.Options()
    options.log_errors, options.never_capture, options.never_nl = False, True, True
    return options


def _glob(glob: str) -> re2._Regexp:
    """Matched by RE2, since many stars in a row would keep a backtracking engine busy for hours."""
    with suppress(ValueError, re2.error):
        expression, includes = GitIgnoreSpecPattern.pattern_to_regex(glob)
        if includes:
            return re2.compile(expression, re2_options())
    raise LookError(f"{glob} is no glob. Write one as in .gitignore, such as src/**/*.py.")


def _names(roots: Sequence[Path]) -> Iterator[str]:
    """A single root needs no name. Of several with one name, the later ones are numbered."""
    seen: Counter[str] = Counter()
    for root in roots:
        seen[root.name] += 1
        yield "" if len(roots) == 1 else root.name + (f"#{seen[root.name]}" if seen[root.name] > 1 else "")
