"""Lists the files that differ between two states of a repository."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from madcap_tui.core.changes import GitRevision
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import printable
from madcap_tui.tools.files.tree import DiskTree
from madcap_tui.tools.git.command import Git

LINK, SUBMODULE, EXECUTABLE, PLAIN, ABSENT = "120000", "160000", "100755", "100644", "000000"

# With `dirty`, git starts no git in a submodule, whose settings are its own.
_OPTIONS = ("-z", "--raw", "--no-abbrev", "--find-renames", "-l1000", "--ignore-submodules=dirty")


@dataclass(frozen=True)
class Version:
    """One side of a changed file."""

    path: str
    mode: str
    id: str = ""
    """Empty for a file on disk that has not been hashed."""
    on_disk: bool = False
    filter: str = ""
    """The program that git would put the file on disk through."""


class ChangedEntry(NamedTuple):
    old: Version | None
    new: Version | None

    @property
    def versions(self) -> list[Version]:
        return [version for version in self if version]

    @property
    def path(self) -> str:
        return self.versions[-1].path


def shown_path(path: str) -> str:
    """The path as it is stored and shown. What cannot be printed is escaped, so no two paths look alike."""
    if path.isprintable():
        return path
    text = os.fsencode(path).decode(errors="backslashreplace")
    return "".join(each if printable(each) and each not in "\t\n" else ascii(each)[1:-1] for each in text)


def between_commits(git: Git, old: str, new: str) -> list[ChangedEntry]:
    return list(_entries(git.fields("diff-tree", "-r", *_OPTIONS, old, new, "--")))


def in_index(git: Git, old: str) -> list[ChangedEntry]:
    return list(
        _entries(git.fields("diff-index", "--cached", "--ita-invisible-in-index", *_OPTIONS, old, "--"))
    )


def revision_of(commit: str, entries: Sequence[ChangedEntry]) -> GitRevision:
    """The commit with these changes on top."""
    files = {old.path: (ABSENT, "") for old, _ in entries if old}
    files |= {new.path: (new.mode, new.id) for _, new in entries if new}
    return GitRevision(
        commit=commit, staged=tuple((shown_path(path), *files[path]) for path in sorted(files))
    )


def in_working_tree(
    git: Git, old: str, is_wanted: Callable[[ChangedEntry], bool] = bool, *, untracked: bool = True
) -> list[ChangedEntry]:
    """What `git add --all` would stage."""
    entries = [_as_on_disk(git, entry) for entry in _entries(git.fields("diff-index", *_OPTIONS, old, "--"))]
    if untracked:
        gone = {old.path: old for old, new in entries if old and not new}
        paths = git.fields("ls-files", "-z", "--others", "--exclude-standard")
        found = [ChangedEntry(gone.pop(path, None), _untracked(git, path)) for path in paths]
        entries = [entry for entry in entries if entry.new or entry.path in gone] + found
    entries = _with_ids(git, list(filter(is_wanted, entries)))
    return _with_moves([entry for entry in entries if not _is_unchanged(git, entry)])


def is_checked_out(git: Git, revision: GitRevision) -> bool:
    """Whether each file that git tracks is on disk as it is in the revision."""
    return revision_of(revision.commit, in_working_tree(git, revision.commit, untracked=False)) == revision


def working_tree(folder: Path) -> DiskTree:
    """The folder on disk, with the files that an ignore rule matches in vain, since git tracks them."""
    tracked: set[Path] = set()
    with suppress(UsageError):  # It may be no repository.
        git = Git(folder)
        paths = git.fields("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
        tracked = {git.root / path for path in paths}
    return DiskTree(folder, tracked)


def blob_id(data: bytes, like: str) -> str:
    """The id that git gives these bytes, by the same hash as that of `like`."""
    name = "sha1" if len(like) == 40 else "sha256"
    return hashlib.new(name, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def is_readable(git: Git, version: Version) -> bool:
    """For a file on disk. To open a named pipe would be to wait for ever."""
    path = git.root / version.path
    return os.path.islink(path) or (os.path.isfile(path) and os.access(path, os.R_OK))  # noqa: PTH113, PTH114


def _entries(fields: Sequence[str]) -> Iterator[ChangedEntry]:
    rest = iter(fields)
    for record in rest:
        old_mode, new_mode, old_id, new_id, status = record.removeprefix(":").split()
        old_path = next(rest)
        new_path = next(rest) if status.startswith("R") else old_path
        on_disk = not new_id.strip("0")
        yield ChangedEntry(
            None if old_mode == ABSENT else Version(old_path, old_mode, old_id),
            None if new_mode == ABSENT else Version(new_path, new_mode, "" if on_disk else new_id, on_disk),
        )


def _as_on_disk(git: Git, entry: ChangedEntry) -> ChangedEntry:
    """To find renames, git gives new files on disk the ids of objects that it does not hold."""
    old, new = entry
    if new and (not old or old.path != new.path) and os.path.lexists(git.root / new.path):
        return ChangedEntry(old, replace(new, on_disk=True))
    return entry


def _untracked(git: Git, path: str) -> Version:
    if path.endswith("/"):
        return Version(path.removesuffix("/"), SUBMODULE, on_disk=True)
    mode = (git.root / path).lstat().st_mode
    kind = LINK if stat.S_ISLNK(mode) else EXECUTABLE if mode & stat.S_IXUSR else PLAIN
    return Version(path, kind, on_disk=True)


def _with_ids(git: Git, entries: list[ChangedEntry]) -> list[ChangedEntry]:
    """Give files on disk the ids that git would. It lists any file whose date differs from the index's."""
    files = [new for _, new in entries if new and new.on_disk and new.mode in (PLAIN, EXECUTABLE)]
    filters: dict[str, str] = {}
    if git.filters:
        paths = b"".join(os.fsencode(file.path) + b"\0" for file in files)
        rows = git.fields("check-attr", "-z", "--stdin", "filter", stdin=paths)
        filters = {
            path: name for path, name in zip(rows[::3], rows[2::3], strict=True) if name in git.filters
        }
    # A new file needs an id only if it may be a deleted one that has moved.
    sizes = set(
        git.sizes(old.id for old, new in entries if old and not new and old.mode != SUBMODULE).values()
    )
    stored = {new.path: old.id for old, new in entries if old and new}
    hashed = [
        file.path
        for file in files
        if is_readable(git, file) and (file.path in stored or (git.root / file.path).stat().st_size in sizes)
    ]
    # As it stands first: git converts no line ends in a file that was committed with CRLF.
    ids = _hashed(git, hashed, "--no-filters")
    ids |= _hashed(git, [path for path in hashed if ids[path] != stored.get(path) and path not in filters])
    return [
        ChangedEntry(
            old, new and replace(new, id=ids.get(new.path, new.id), filter=filters.get(new.path, ""))
        )
        for old, new in entries
    ]


def _hashed(git: Git, paths: Sequence[str], *options: str) -> dict[str, str]:
    quoted = (b'"%b"\n' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path)) for path in paths)
    ids = git.run("hash-object", *options, "--stdin-paths", stdin=b"".join(quoted)).decode().split()
    return dict(zip(paths, ids, strict=True))


def _is_unchanged(git: Git, entry: ChangedEntry) -> bool:
    old, new = entry
    if not (old and new) or (old.path, old.mode) != (new.path, new.mode):
        return False
    if old.id == new.id or not new.on_disk or new.mode == SUBMODULE or not is_readable(git, new):
        return old.id == new.id
    path = git.root / new.path
    if path.is_symlink():
        return blob_id(os.fsencode(os.readlink(path)), old.id) == old.id  # noqa: PTH115 - the exact text
    if new.filter == "lfs" and b"\noid sha256:" in (pointer := git.head_of(old.id)):
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest().encode() in pointer
    return False


def _with_moves(entries: list[ChangedEntry]) -> list[ChangedEntry]:
    """Pair each deleted file with an untracked one that has the same bytes, as after a plain `mv`."""
    gone = {old.id: old for old, new in entries if old and not new}
    moved = {new.path: gone.pop(new.id) for old, new in entries if new and not old and new.id in gone}
    sources = set(moved.values())
    return [
        ChangedEntry(moved.get(new.path, old), new) if new else ChangedEntry(old, new)
        for old, new in entries
        if new or old not in sources
    ]
