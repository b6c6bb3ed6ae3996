"""From the paths that the user attached to the files behind them, less those that stay home unread."""

import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from madcap_tui.domain import ReceiptLine
from madcap_tui.errors import UsageError
from madcap_tui.rules.secrets import is_key_file
from madcap_tui.store.folders import walk
from madcap_tui.text import printable

MAX_FILES = 5_000

EMPTY, KEY_FILE, UNREADABLE = "empty", "key file", "cannot be read"
_PASSED_OVER = {"link": "link, not followed", "special": "not a regular file", "unreadable": UNREADABLE}
_NAMES_LISTED = 3


@dataclass(frozen=True)
class Source:
    label: str
    origin: Path | BinaryIO
    size: int | None
    """None for a pipe."""
    named: bool
    """By the user, who then hears of a fault at once; otherwise found in a folder."""


def find_sources(
    paths: Sequence[str], piped: BinaryIO | None, exclude: Sequence[str]
) -> list[Source | ReceiptLine]:
    found: dict[object, Source | ReceiptLine] = {}
    for typed in dict.fromkeys(paths):
        if typed == "-":
            if piped is not None:
                found[typed] = Source("stdin", piped, None, named=True)
            continue
        for identity, source in _sources_at(typed):
            if identity not in found or (isinstance(source, Source) and source.named):
                found[identity] = source
            if len(found) > MAX_FILES:
                raise UsageError(
                    f"With {printable(typed)} there are more than {MAX_FILES:,} files, which is the limit. "
                    "Attach a smaller folder, or list what is not needed in .gitignore."
                )
    return list(found.values())


def _sources_at(typed: str) -> Iterator[tuple[object, Source | ReceiptLine]]:
    """Each with what tells it from the others, however it was reached."""
    if not typed:
        raise UsageError("The path of an attachment is empty. Name a file or a folder.")
    try:
        path = Path(typed).expanduser()
        status, label = path.stat(), _label(path)
        if stat.S_ISDIR(status.st_mode):
            yield from _sources_in(path.resolve(), label)
        elif is_key_file(path.absolute().as_posix()) or is_key_file(path.resolve().as_posix()):
            yield label, left_out(label, KEY_FILE)
        elif stat.S_ISREG(status.st_mode):
            yield path.resolve(), Source(label, path, status.st_size, named=True)
        elif stat.S_ISFIFO(status.st_mode):
            yield path.resolve(), Source(label, path, None, named=True)
        else:
            raise UsageError(f"{label} is a device or a socket. Attach a file, a folder or a pipe.")
    except (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError) as error:
        raise UsageError(f"{printable(typed)} does not exist. Check the path and its spelling.") from error
    except OSError as error:
        raise unreadable(printable(typed), error) from error


def _sources_in(folder: Path, folder_label: str) -> Iterator[tuple[object, Source | ReceiptLine]]:
    prefix = "" if folder_label == "." else folder_label.rstrip("/") + "/"
    depth, ignored, is_empty = len(folder.parts), [], True
    for entry in walk(folder):
        is_empty = False
        name = _shown("/".join(entry.path.parts[depth:]))
        label = prefix + name
        if entry.kind == "ignored":
            ignored.append(name)
        elif entry.kind != "file":
            yield label, left_out(label, _PASSED_OVER[entry.kind])
        elif is_key_file(entry.path.as_posix()):
            yield label, left_out(label, KEY_FILE)
        else:
            try:
                yield entry.path, Source(label, entry.path, entry.path.stat().st_size, named=False)
            except OSError:
                yield label, left_out(label, UNREADABLE)
    if ignored or is_empty:
        detail = f"{len(ignored):,} ignored by git: {some(ignored, ', ')}" if ignored else EMPTY
        yield folder, left_out(prefix or "./", detail)


def _label(path: Path) -> str:
    """Relative where that is natural, and otherwise without the user's name."""
    absolute = Path(os.path.normpath(path.absolute()))
    if absolute.is_relative_to(Path.cwd()) and Path.cwd().parent != Path.cwd():
        path = absolute.relative_to(Path.cwd())
    elif path.is_absolute() and absolute.is_relative_to(Path.home()):
        path = "~" / absolute.relative_to(Path.home())
    return _shown(path.as_posix())


def _shown(name: str) -> str:
    return printable(name).replace("\n", " ")


def left_out(name: str, reason: str) -> ReceiptLine:
    return ReceiptLine(name=name, outcome="left out", detail=reason)


def unreadable(name: str, error: OSError) -> UsageError:
    return UsageError(f"{name} cannot be read: {error.strerror}. Check the path and its permissions.")


def some(names: Sequence[str], separator: str) -> str:
    rest = len(names) - _NAMES_LISTED
    return separator.join(names[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")
