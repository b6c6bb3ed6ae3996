"""Files, folders and piped input, read into exhibits with a receipt."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import BinaryIO

from madcap_tui.domain import Attachments, Exhibit, ReceiptLine
from madcap_tui.errors import UsageError
from madcap_tui.rules.secrets import is_private_key, masked
from madcap_tui.store.sources import (
    EMPTY,
    KEY_FILE,
    UNREADABLE,
    Source,
    find_sources,
    left_out,
    some,
    unreadable,
)
from madcap_tui.text import counted, without_escapes

MAX_BYTES = 8_000_000

_HEAD_BYTES = 8_192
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
class _Text:
    label: str
    content: str
    size: int
    had_escapes: bool


class _OverLimitError(Exception):
    pass


def gather(
    paths: Sequence[str], piped: BinaryIO | None, known_secrets: Sequence[str], exclude: Sequence[str] = ()
) -> Attachments:
    """Read what the user attached. `piped` is standard input, unless that is a terminal."""
    if "-" in paths and piped is None:
        raise UsageError("`-f -` reads a pipe, and there is none. Pipe the text in, or drop `-f -`.")
    items = _read_all(find_sources([*paths, "-"], piped, exclude))
    empty_pipe = left_out("stdin", EMPTY)
    if "-" in paths and empty_pipe in items:
        raise UsageError("`-f -` reads the pipe, which was empty. Check the command before the `|`.")
    if not any(isinstance(item, _Text) for item in items) and (paths or items not in ([], [empty_pipe])):
        reasons = [f"{item.name}: {item.detail}" for item in items if isinstance(item, ReceiptLine)]
        raise UsageError(
            f"Nothing attached can be sent ({some(reasons, '; ')}). "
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


def _read_all(sources: list[Source | ReceiptLine]) -> list[_Text | ReceiptLine]:
    items: list[_Text | ReceiptLine] = []
    room = MAX_BYTES
    for index, source in enumerate(sources):
        try:
            item = _read(source, room) if isinstance(source, Source) else source
        except _OverLimitError:
            raise _too_large([*items, *sources[index:]], sources[index]) from None
        items.append(item)
        room -= item.size if isinstance(item, _Text) else 0
    return items


def _read(source: Source, room: int) -> _Text | ReceiptLine:
    try:
        data = _bytes_unless_binary(source, room)
        if data is None:
            return left_out(source.label, f"binary, {_size(source.size)}" if source.size else "binary")
        content = _decoded(data)
    except OSError as error:
        if source.named:
            raise unreadable(source.label, error) from error
        return left_out(source.label, UNREADABLE)
    if content is None:
        if source.named:
            raise UsageError(
                f"{source.label} is not UTF-8 text; it may be UTF-16, cp1252 or cp949. Save it as UTF-8, "
                "or convert it with `iconv -f ENCODING -t UTF-8`."
            )
        return left_out(source.label, "not UTF-8; save it as UTF-8")
    # Before any look for secrets, which a colour code could split or hide.
    plain = without_escapes(content)
    if not plain.strip():
        return left_out(source.label, EMPTY)
    if is_private_key(plain):
        return left_out(source.label, KEY_FILE)
    return _Text(source.label, plain, len(data), had_escapes=plain != content)


def _bytes_unless_binary(source: Source, room: int) -> bytes | None:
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
    removed = "; colour codes removed" * text.had_escapes
    if secrets:
        detail = f"{counted(secrets, 'secret')} masked; {lines}{removed}"
        return ReceiptLine(name=text.label, outcome="masked", detail=detail)
    return ReceiptLine(name=text.label, outcome="sent", detail=f"{lines}, {_size(text.size)}{removed}")


def _too_large(items: Sequence[_Text | Source | ReceiptLine], last: Source | ReceiptLine) -> UsageError:
    sizes = sorted(
        ((item.size, item.label) for item in items if not isinstance(item, ReceiptLine) and item.size),
        reverse=True,
    )
    total = sum(size for size, _ in sizes)
    parts = [f"{label} {_size(size)}" for size, label in sizes]
    if isinstance(last, Source) and not last.size:
        amount, parts = f"more than {_size(MAX_BYTES)}", [f"{last.label} was not read to its end", *parts]
    else:
        amount = _size(total) if _size(total) != _size(MAX_BYTES) else counted(total, "byte")
    return UsageError(
        f"The attachments come to {amount} ({some(parts, ', ')}), and the limit is {_size(MAX_BYTES)} "
        "of text. Attach only the part that matters, for example with `tail` or `grep`."
    )


def _size(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"
    return counted(size, "byte")
