"""Files, folders and piped input, read into exhibits with a receipt."""

import os
import re
import stat
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from madcap_tui.domain import Attachments, Exhibit, ReceiptLine
from madcap_tui.errors import UsageError
from madcap_tui.rules.secrets import is_key_file, is_private_key, masked
from madcap_tui.store.folders import walk
from madcap_tui.store.mentions import completions, mentioned
from madcap_tui.text import counted, printable

__all__ = ["MAX_BYTES", "MAX_FILES", "completions", "gather", "mentioned"]

MAX_BYTES = 8_000_000
MAX_FILES = 5_000

_HEAD_BYTES = 8_192
_NAMES_LISTED = 3
_EMPTY = "empty"
_KEY_FILE = "key file"
_PASSED_OVER = {"link": "link, not followed", "special": "not a regular file", "unreadable": "cannot be read"}
_BINARY = re.compile(rb"[\x00-\x06]|\A%PDF-")
# UTF-16 and UTF-32 are full of NULs, yet their owner needs to hear about the encoding.
_WIDE_TEXT = re.compile(rb"\xff\xfe|\0{0,2}\xfe\xff|\0{0,3}(?:[\t-~]\0{1,3}){4}")
_DIFF = re.compile(r"^(?:diff --git |--- .*\n\+\+\+ .*\n@@ )", re.MULTILINE)
_LANGUAGES = {
    "cc": "cpp",
    "cs": "csharp",
    "h": "c",
    "hpp": "cpp",
    "js": "javascript",
    "kt": "kotlin",
    "log": "",
    "md": "markdown",
    "patch": "diff",
    "ps1": "powershell",
    "py": "python",
    "pyi": "python",
    "rb": "ruby",
    "rs": "rust",
    "sh": "bash",
    "ts": "typescript",
    "txt": "",
    "yml": "yaml",
}


@dataclass(frozen=True)
class _Source:
    label: str
    origin: Path | BinaryIO
    size: int | None
    """None for a pipe."""
    named: bool
    """By the user, who then hears of a fault at once; otherwise found in a folder."""


@dataclass(frozen=True)
class _Text:
    label: str
    content: str
    size: int


class _OverLimitError(Exception):
    pass


def gather(paths: Sequence[str], piped: BinaryIO | None, known_secrets: Sequence[str]) -> Attachments:
    """Read what the user attached. `piped` is standard input, unless that is a terminal."""
    if "-" in paths and piped is None:
        raise UsageError("`-f -` reads a pipe, and there is none. Pipe the text in, or drop `-f -`.")
    items = _read_all(_sources([*paths, "-"], piped))
    empty_pipe = _left_out("stdin", _EMPTY)
    if "-" in paths and empty_pipe in items:
        raise UsageError("`-f -` reads the pipe, which was empty. Check the command before the `|`.")
    if not any(isinstance(item, _Text) for item in items) and (paths or items not in ([], [empty_pipe])):
        reasons = [f"{item.name}: {item.detail}" for item in items if isinstance(item, ReceiptLine)]
        raise UsageError(
            f"Nothing attached can be sent ({_some(reasons, '; ')}). "
            "Attach UTF-8 text that is not a key file, or ask without attachments."
        )

    exhibits, receipt = [], []
    for item in items:
        if isinstance(item, ReceiptLine):
            receipt.append(item)
            continue
        content, secrets = masked(item.content, known_secrets)
        exhibits.append(Exhibit(label=item.label, content=content, language=_language(item)))
        receipt.append(_sent(item, secrets))
    return Attachments(exhibits=tuple(exhibits), receipt=tuple(receipt))


def _sources(paths: Sequence[str], piped: BinaryIO | None) -> list[_Source | ReceiptLine]:
    found: dict[object, _Source | ReceiptLine] = {}
    files = 0
    for typed in dict.fromkeys(paths):
        if typed == "-":
            if piped is not None:
                found[typed] = _Source("stdin", piped, None, named=True)
            continue
        for identity, source in _sources_at(typed):
            files += identity not in found and isinstance(source, _Source)
            if files > MAX_FILES:
                raise UsageError(
                    f"With {printable(typed)} there are more than {MAX_FILES:,} files, which is the limit. "
                    "Attach a smaller folder, or list what is not needed in .gitignore."
                )
            if identity not in found or (isinstance(source, _Source) and source.named):
                found[identity] = source
    return list(found.values())


def _sources_at(typed: str) -> Iterator[tuple[object, _Source | ReceiptLine]]:
    """Each with what tells it from the others, however it was reached."""
    if not typed:
        raise UsageError("The path of an attachment is empty. Name a file or a folder.")
    try:
        path = Path(typed).expanduser()
        status, label = path.stat(), _label(path)
        if stat.S_ISDIR(status.st_mode):
            yield from _sources_in(path.resolve(), label)
        elif is_key_file(path.absolute().as_posix()) or is_key_file(path.resolve().as_posix()):
            yield label, _left_out(label, _KEY_FILE)
        elif stat.S_ISREG(status.st_mode):
            yield path.resolve(), _Source(label, path, status.st_size, named=True)
        elif stat.S_ISFIFO(status.st_mode):
            yield path.resolve(), _Source(label, path, None, named=True)
        else:
            raise UsageError(f"{label} is a device or a socket. Attach a file, a folder or a pipe.")
    except (FileNotFoundError, NotADirectoryError, RuntimeError, ValueError) as error:
        raise UsageError(f"{printable(typed)} does not exist. Check the path and its spelling.") from error
    except OSError as error:
        raise _unreadable(printable(typed), error) from error


def _sources_in(folder: Path, folder_label: str) -> Iterator[tuple[object, _Source | ReceiptLine]]:
    prefix = "" if folder_label == "." else folder_label.rstrip("/") + "/"
    depth, ignored, is_empty = len(folder.parts), [], True
    for entry in walk(folder):
        is_empty = False
        name = _shown("/".join(entry.path.parts[depth:]))
        label = prefix + name
        if entry.kind == "ignored":
            ignored.append(name)
        elif entry.kind != "file":
            yield label, _left_out(label, _PASSED_OVER[entry.kind])
        elif is_key_file(entry.path.as_posix()):
            yield label, _left_out(label, _KEY_FILE)
        else:
            try:
                yield entry.path, _Source(label, entry.path, entry.path.stat().st_size, named=False)
            except OSError:
                yield label, _left_out(label, _PASSED_OVER["unreadable"])
    if ignored or is_empty:
        detail = f"{len(ignored):,} ignored by git: {_some(ignored, ', ')}" if ignored else _EMPTY
        yield folder, _left_out(prefix or "./", detail)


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


def _read_all(sources: list[_Source | ReceiptLine]) -> list[_Text | ReceiptLine]:
    items: list[_Text | ReceiptLine] = []
    room = MAX_BYTES
    for index, source in enumerate(sources):
        try:
            item = _read(source, room) if isinstance(source, _Source) else source
        except _OverLimitError:
            raise _too_large([*items, *sources[index:]], sources[index]) from None
        items.append(item)
        room -= item.size if isinstance(item, _Text) else 0
    return items


def _read(source: _Source, room: int) -> _Text | ReceiptLine:
    try:
        data = _bytes_unless_binary(source, room)
        if data is None:
            return _left_out(source.label, f"binary, {_size(source.size)}" if source.size else "binary")
        content = _decoded(data)
    except OSError as error:
        if source.named:
            raise _unreadable(source.label, error) from error
        return _left_out(source.label, _PASSED_OVER["unreadable"])
    if content is None:
        if source.named:
            raise UsageError(
                f"{source.label} is not UTF-8 text; it may be UTF-16, cp1252 or cp949. Save it as UTF-8, "
                "or convert it with `iconv -f ENCODING -t UTF-8`."
            )
        return _left_out(source.label, "not UTF-8; save it as UTF-8")
    if not content.strip():
        return _left_out(source.label, _EMPTY)
    if is_private_key(content):
        return _left_out(source.label, _KEY_FILE)
    return _Text(source.label, content, len(data))


def _bytes_unless_binary(source: _Source, room: int) -> bytes | None:
    origin = source.origin
    with origin.open("rb") if isinstance(origin, Path) else nullcontext(origin) as stream:
        data = stream.read(_HEAD_BYTES)
        if _BINARY.search(data) and not _WIDE_TEXT.match(data):
            return None
        if (source.size or 0) > room:
            raise _OverLimitError
        # In pieces: asking for all the room at once allocates it, for every small file.
        pieces, size = [data], len(data)
        while size <= room and (piece := stream.read(8 * _HEAD_BYTES)):
            pieces.append(piece)
            size += len(piece)
    if size > room:
        raise _OverLimitError
    return b"".join(pieces)


def _decoded(data: bytes) -> str | None:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return None
    return None if _WIDE_TEXT.match(data) else text.replace("\r\n", "\n").replace("\r", "\n")


def _language(text: _Text) -> str:
    suffix = PurePosixPath(text.label).suffix[1:].lower()
    language = _LANGUAGES.get(suffix, suffix if suffix.isalnum() and not suffix.isdigit() else "")
    return language or ("diff" if _DIFF.search(text.content, 0, _HEAD_BYTES) else "")


def _sent(text: _Text, secrets: int) -> ReceiptLine:
    lines = counted(text.content.removesuffix("\n").count("\n") + 1, "line")
    if secrets:
        detail = f"{counted(secrets, 'secret')} masked; {lines}"
        return ReceiptLine(name=text.label, outcome="masked", detail=detail)
    return ReceiptLine(name=text.label, outcome="sent", detail=f"{lines}, {_size(text.size)}")


def _left_out(name: str, reason: str) -> ReceiptLine:
    return ReceiptLine(name=name, outcome="left out", detail=reason)


def _unreadable(name: str, error: OSError) -> UsageError:
    return UsageError(f"{name} cannot be read: {error.strerror}. Check the path and its permissions.")


def _too_large(items: Sequence[_Text | _Source | ReceiptLine], last: _Source | ReceiptLine) -> UsageError:
    sizes = sorted(
        ((item.size, item.label) for item in items if not isinstance(item, ReceiptLine) and item.size),
        reverse=True,
    )
    total = sum(size for size, _ in sizes)
    parts = [f"{label} {_size(size)}" for size, label in sizes]
    if isinstance(last, _Source) and not last.size:
        amount, parts = f"more than {_size(MAX_BYTES)}", [f"{last.label} was not read to its end", *parts]
    else:
        amount = _size(total) if _size(total) != _size(MAX_BYTES) else counted(total, "byte")
    return UsageError(
        f"The attachments come to {amount} ({_some(parts, ', ')}), and the limit is {_size(MAX_BYTES)} "
        "of text. Attach only the part that matters, for example with `tail` or `grep`."
    )


def _some(names: Sequence[str], separator: str) -> str:
    rest = len(names) - _NAMES_LISTED
    return separator.join(names[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def _size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"
    return counted(size, "byte")
