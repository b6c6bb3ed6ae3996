"""The files of a commit or of the index, for seats to read."""

import errno
import io
import posixpath
import stat
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import BinaryIO

from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.core.changes import GitRevision
from madcap_tui.store.attachments.contents import MAX_BYTES
from madcap_tui.tools.files.tree import DiskTree, NoSuchPathError, is_in_dependencies, key_file_error
from madcap_tui.tools.git.command import Git, GitError
from madcap_tui.tools.git.entries import ABSENT, LINK, SUBMODULE, blob_id, shown_path
from madcap_tui.tools.results import LookError

_MAX_BATCH, _NEARBY = 1_024, 100
_BATCH_BYTES, _MAX_CACHED_BYTES = 32_000_000, 200_000_000


class StoredTree:
    """All that git holds, less key files, links and submodules. Installed dependencies come from the disk."""

    def __init__(self, git: Git, revision: GitRevision, is_likely: Callable[[str], object] = bool) -> None:
        """Only a file that `is_likely` to be opened is read before it is asked for."""
        self._git, self._revision, self._is_likely = git, revision, is_likely
        self._blobs: dict[str, bytes] = {}
        self._batch_size, self._read_to = 1, 0

    @cached_property
    def entries(self) -> dict[str, tuple[str, str]]:
        """The mode and the object id of each path."""
        try:
            listing = self._git.fields("ls-tree", "-r", "-z", self._revision.commit)
        except GitError:
            raise LookError("The commit under review is no longer in the repository.") from None
        rows = (row.split("\t", 1) for row in listing)
        entries = {shown_path(path): (facts[:6], facts.rpartition(" ")[2]) for facts, path in rows}
        entries |= {path: (mode, blob) for path, mode, blob in self._revision.staged}
        return {path: entry for path, entry in entries.items() if entry[0] != ABSENT}

    def is_folder(self, path: str) -> bool:
        if path in self.entries:
            self._check(path)
            return False
        if not path or path in self._folders:
            return True
        if is_in_dependencies(path):
            return self._disk.is_folder(path)
        for length, letter in enumerate(path):
            if letter == "/" and path[:length] in self.entries:
                self._check(path[:length])
        raise NoSuchPathError(f"{path} does not exist.")

    def files(self, folder: str) -> Iterator[str]:
        if folder and folder not in self._folders:
            self.is_folder(folder)
            return self._disk.files(folder)
        return (path for path in self._files if path.startswith(f"{folder}/".lstrip("/")))

    def open(self, file: str) -> BinaryIO:
        if self.is_folder(file):
            raise LookError(f"{file} is a folder.")
        if file not in self.entries:
            return self._disk.open(file)
        if (blob := self.entries[file][1]) not in self._blobs:
            if (data := self._checked_out(file, blob)) is not None:
                return io.BytesIO(data)
            self._read_from(bisect_left(self._files, file))
        if blob not in self._blobs:
            raise OSError(errno.ENOENT, "it is too large, or this clone lacks it")
        return io.BytesIO(self._blobs[blob])

    def dependency_folders(self) -> list[str]:
        return self._disk.dependency_folders()

    def read_ahead(self) -> None:
        """Read the first files now, since that would double the time of the first search."""
        self._batch_size = _MAX_BATCH
        while self._read_to < len(self._files) and self._cached_bytes < _MAX_CACHED_BYTES - _BATCH_BYTES:
            self._read_from(self._read_to)

    @property
    def _cached_bytes(self) -> int:
        return sum(map(len, self._blobs.values()))

    def _checked_out(self, file: str, blob: str) -> bytes | None:
        """The file on disk, if it is that very object. Reading it there is much quicker than unpacking it."""
        path = self._git.root / file
        with suppress(OSError, ValueError):
            if stat.S_ISREG((found := path.lstat()).st_mode) and found.st_size <= MAX_BYTES:
                data = path.read_bytes()
                return data if blob_id(data, blob) == blob else None
        return None

    def _check(self, path: str) -> None:
        mode, blob = self.entries[path]
        if mode == SUBMODULE:
            raise LookError(f"{path} is a submodule, whose files are not in this repository.")
        if mode == LINK:
            target = self._git.head_of(blob).decode(errors="replace")
            raise LookError(f"{path} is a link to {target}. Ask for that path instead.")
        if self._is_key_file(path):
            raise key_file_error(path)

    def _is_key_file(self, path: str) -> bool:
        return is_key_file(f"{self._git.root.name}/{path}")

    def _read_from(self, index: int) -> None:
        """Read a batch of files, from the disk or else from git. It grows while they are opened in order."""
        is_in_order = 0 <= index - self._read_to < _NEARBY
        self._batch_size = min(self._batch_size * 4, _MAX_BATCH) if is_in_order else 1
        wanted = {
            after: self.entries[file][1]
            for after, file in enumerate(self._files[index : index + self._batch_size], index + 1)
            if after == index + 1 or self._is_likely(file)
        }
        sizes = self._git.sizes(blob for blob in wanted.values() if blob not in self._absent)
        batch, total = {}, 0
        for after, blob in wanted.items():
            self._read_to = after
            if (size := sizes.get(blob, MAX_BYTES + 1)) <= MAX_BYTES:
                batch[blob] = self._checked_out(self._files[after - 1], blob)
                if (total := total + size) > _BATCH_BYTES:
                    break
        if self._cached_bytes > _MAX_CACHED_BYTES:
            self._blobs.clear()
        self._blobs |= {blob: data for blob, data in batch.items() if data is not None}
        self._blobs |= self._git.blobs(blob for blob, data in batch.items() if data is None)

    @cached_property
    def _absent(self) -> set[str]:
        """What a partial clone has not fetched. Git fails if asked for one of them."""
        if not self._git.is_partial:
            return set()
        objects = self._git.line(
            "rev-list", "--objects", "--no-walk", "--missing=print", self._revision.commit
        )
        return {row[1:] for row in objects.split("\n") if row.startswith("?")}

    @cached_property
    def _files(self) -> list[str]:
        return sorted(
            path
            for path, (mode, _) in self.entries.items()
            if mode not in (LINK, SUBMODULE) and not self._is_key_file(path)
        )

    @cached_property
    def _folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self.entries:
            while (path := posixpath.dirname(path).lstrip("/")) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _disk(self) -> DiskTree:
        return DiskTree(self._git.root)
