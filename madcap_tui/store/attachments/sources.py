"""Expands attached paths into files to read, skipping key files, lock files and generated files."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from madcap_tui.checks.secrets.key_files import is_key_file
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import first_few, printable
from madcap_tui.store.attachments.file_kinds import is_generated, is_image, is_lock_file
from madcap_tui.store.attachments.folders import FolderEntry, walk

MAX_FILES = 5_000

EMPTY, KEY_FILE, GENERATED, UNREADABLE = "empty", "key file", "generated", "cannot be read"
_LINK, _LINK_OUT = "link, not followed", "link that leads out of the folder, not followed"


@dataclass(frozen=True)
class LeftOut:
    label: str
    reason: str
    folder: str | None = None
    """The attached folder in which it was found. None if the user named it."""
    unread: bool = False


@dataclass(frozen=True)
class Source:
    label: str
    origin: Path | BinaryIO
    size: int | None
    """None for a pipe."""
    folder: str | None = None
    """The attached folder in which it was found. None if the user named it."""
    maybe_generated: bool = False
    """It is left out if its text shows that a program wrote it."""

    @property
    def named(self) -> bool:
        return self.folder is None

    def left_out(self, reason: str, *, unread: bool) -> LeftOut:
        return LeftOut(self.label, reason, self.folder, unread)


def find_sources(
    paths: Sequence[str], piped: BinaryIO | None, exclude: Sequence[str]
) -> list[Source | LeftOut]:
    found: dict[object, Source | LeftOut] = {}
    links_out: dict[object, Path] = {}
    for typed in dict.fromkeys(paths):
        if typed == "-":
            if piped is not None:
                found[typed] = Source("stdin", piped, None)
            continue
        for identity, source in _sources_at(typed, exclude):
            if identity not in found or source.folder is None:
                found[identity] = source
            if isinstance(source, LeftOut) and source.reason == _LINK_OUT:
                links_out[identity] = Path(os.path.realpath(str(identity)))
            if len(found) > MAX_FILES:
                raise UsageError(
                    f"With {printable(typed)} there are more than {MAX_FILES:,} files, which is the limit. "
                    "Open the folder with --repo, so that seats search and read what they need. "
                    "Or attach a smaller one, or leave out files with --exclude."
                )
    attached = {Path(typed).expanduser().resolve() for typed in paths} if links_out else set()
    for identity, target in links_out.items():
        if attached.intersection((target, *target.parents)):
            found[identity] = LeftOut(found[identity].label, _LINK, found[identity].folder)
    return list(found.values())


def _sources_at(typed: str, exclude: Sequence[str]) -> Iterator[tuple[object, Source | LeftOut]]:
    """Yield the files at a path, each with a key that is the same however the file was reached."""
    if not typed:
        raise UsageError("The path of an attachment is empty. Name a file or a folder.")
    try:
        path = Path(typed).expanduser()
        status, label = path.stat(), _label(path)
        if stat.S_ISDIR(status.st_mode):
            yield from _sources_in(path.resolve(), label, exclude)
        elif is_key_file(path.absolute().as_posix()) or is_key_file(path.resolve().as_posix()):
            yield path.parent.resolve() / path.name, LeftOut(label, KEY_FILE, unread=True)
        elif stat.S_ISREG(status.st_mode):
            yield path.resolve(), Source(label, path, status.st_size)
        elif stat.S_ISFIFO(status.st_mode):
            yield path.resolve(), Source(label, path, None)
        else:
            raise UsageError(f"{label} is a device or a socket. Attach a file, a folder or a pipe.")
    except (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError) as error:
        raise UsageError(f"{printable(typed)} does not exist. Check the path and its spelling.") from error
    except OSError as error:
        raise unreadable(printable(typed), error) from error


def _sources_in(
    folder: Path, folder_label: str, exclude: Sequence[str]
) -> Iterator[tuple[object, Source | LeftOut]]:
    prefix = "" if folder_label == "." else folder_label.rstrip("/") + "/"
    shown, depth, is_empty = prefix or "./", len(folder.parts), True
    skipped: dict[str, list[str]] = {"ignored by git": [], "excluded": []}
    for entry in walk(folder, exclude):
        is_empty = False
        name = _printable_name("/".join(entry.path.parts[depth:]))
        if entry.kind in ("ignored", "excluded"):
            skipped["excluded" if entry.kind == "excluded" else "ignored by git"].append(name)
        else:
            yield entry.path, _source_of(entry, prefix + name, shown)
    for reason, names in skipped.items():
        if names:
            yield (
                (folder, reason),
                LeftOut(shown, f"{len(names):,} {reason}: {first_few(names, ', ')}", shown),
            )
    if is_empty:
        yield folder, LeftOut(shown, EMPTY)


def _source_of(entry: FolderEntry, label: str, folder: str) -> Source | LeftOut:
    if reason := _reason_to_skip(entry):
        return LeftOut(label, reason, folder)
    if entry.kind == "link":
        return LeftOut(label, _LINK_OUT, folder, unread=True)
    if entry.kind == "file":
        with suppress(OSError):
            return Source(label, entry.path, entry.path.stat().st_size, folder, entry.generated is None)
    return LeftOut(label, UNREADABLE, folder, unread=True)


def _reason_to_skip(entry: FolderEntry) -> str | None:
    """Why a folder's entry is skipped, going by its name. None if it is to be read."""
    name = entry.path.name
    if entry.kind == "special":
        return "not a regular file"
    if entry.kind != "unreadable" and is_key_file(entry.path.as_posix()):
        return KEY_FILE
    if is_lock_file(name, entry.generated):
        return "lock file"
    if is_generated(name, entry.generated):
        return GENERATED
    if entry.kind == "link" and (is_image(name) or not os.path.exists(entry.path)):  # noqa: PTH110 - never raises
        return _LINK
    return None


def _label(path: Path) -> str:
    """The path as seats see it: relative to the working folder, or else with `~` for the home folder."""
    absolute = Path(os.path.normpath(path.absolute()))
    if absolute.is_relative_to(Path.cwd()) and Path.cwd().parent != Path.cwd():
        path = absolute.relative_to(Path.cwd())
    elif path.is_absolute() and absolute.is_relative_to(Path.home()):
        path = "~" / absolute.relative_to(Path.home())
    return _printable_name(path.as_posix())


def _printable_name(name: str) -> str:
    return printable(name).replace("\n", " ")


def unreadable(name: str, error: OSError) -> UsageError:
    return UsageError(f"{name} cannot be read: {error.strerror}. Check the path and its permissions.")
