"""Reads one attached file or pipe into text, or into an image."""

import re
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from madcap_tui.checks.secrets.key_files import is_private_key
from madcap_tui.core.text import counted, first_few, without_escapes
from madcap_tui.store.attachments import file_kinds, images, sources
from madcap_tui.store.attachments.document_worker import IMAGE_MARK
from madcap_tui.store.attachments.documents import DocumentError, DocumentReader, document_format
from madcap_tui.store.attachments.images import ImageFile
from madcap_tui.store.attachments.notebooks import may_be_notebook, notebook_text
from madcap_tui.store.attachments.sources import LeftOut, Source, unreadable
from madcap_tui.store.decoding import decoded

MAX_BYTES = 8_000_000
MAX_DOCUMENT_BYTES = 100_000_000

_LOW_CONFIDENCE, _FEW_CHARACTERS = 0.05, 20
_HEAD_BYTES, _PIECE_BYTES = 8_192, 65_536
_UNREMARKABLE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig")
_NUL_RUN = re.compile(rb"\0{8,}+|\0++\Z")


@dataclass(frozen=True)
class Content:
    label: str
    text: str
    size: int
    language: str = ""
    notes: Sequence[str] = ()
    """How the text was got from the file."""
    missing: str = ""
    """The part of the file that could not be read, in words."""


class OverLimitError(Exception):
    """The text would take the attachments over their size limit."""


def read_content(
    source: Source | LeftOut, bytes_left: int, documents: DocumentReader
) -> Content | ImageFile | LeftOut:
    """Read a source, unless it is left out already. Raises `OverLimitError` for text past `bytes_left`."""
    if isinstance(source, LeftOut):
        return source
    origin = source.origin
    try:
        with origin.open("rb") if isinstance(origin, Path) else nullcontext(origin) as stream:
            head = stream.read(_HEAD_BYTES)
            if source.named and images.has_image_signature(head):
                return images.read_image(
                    source.label, _read_rest(source, head, stream, images.MAX_FILE_BYTES)
                )
            if kind := document_format(head, file_kinds.suffix_of(source.label)):
                content = _document(
                    source, kind, _read_rest(source, head, stream, MAX_DOCUMENT_BYTES), documents
                )
            else:
                content = _text(source, head, stream, bytes_left)
    except OSError as error:
        if source.named:
            raise unreadable(source.label, error) from error
        return source.left_out(sources.UNREADABLE, unread=not file_kinds.is_image(source.label))
    if isinstance(content, LeftOut):
        return content
    # Before any look for secrets, which a colour code could split or hide.
    plain = without_escapes(content.text)
    if not plain.strip():
        return source.left_out(sources.EMPTY, unread=False)
    if is_private_key(plain):
        return source.left_out(sources.KEY_FILE, unread=source.named)
    if plain == content.text:
        return content
    language = content.language or file_kinds.language_of("", plain)
    return replace(content, text=plain, language=language, notes=(*content.notes, "colour codes removed"))


def _text(source: Source, head: bytes, stream: BinaryIO, bytes_left: int) -> Content | LeftOut:
    """Read a text file. Its first bytes decide whether it is skipped, so a huge binary is never read."""
    starts_with_nuls = not head.strip(b"\0") and (source.size or 0) <= bytes_left
    if (found := decoded(b"" if starts_with_nuls else _without_nul_runs(head))) is None:
        return _binary(source)
    if source.maybe_generated and file_kinds.looks_generated(source.label, found.text):
        return source.left_out(sources.GENERATED, unread=False)
    is_notebook = may_be_notebook(found.text, file_kinds.suffix_of(source.label))
    if (data := _read_rest(source, head, stream, MAX_DOCUMENT_BYTES if is_notebook else bytes_left)) is None:
        raise OverLimitError
    kept = _without_nul_runs(data)
    if (len(data) > len(head) or starts_with_nuls) and (found := decoded(kept)) is None:
        return _binary(source)
    notes = [] if found.encoding in _UNREMARKABLE_ENCODINGS else [f"read as {found.encoding}"]
    if len(kept) < len(data):
        notes.append(f"{counted(len(data) - len(kept), 'NUL byte')} dropped")
    if bad := found.text.count("\ufffd") - data.count("\ufffd".encode()):
        notes.append(f"{counted(bad, 'unreadable character')} replaced")
    if is_notebook and (cells := notebook_text(found.text)) is not None:
        notes.append("the notebook's cells and text outputs")
        return Content(source.label, cells, len(cells.encode()), notes=notes)
    foreign = len(found.text) - len(found.text.encode("ascii", "ignore"))
    is_garbled = found.confidence < _LOW_CONFIDENCE and foreign > _FEW_CHARACTERS
    missing = f"{foreign:,} characters in no clear encoding (save it as UTF-8)" if is_garbled else ""
    language = file_kinds.language_of(source.label, found.text)
    return Content(source.label, found.text, len(data), language, notes, missing)


def _without_nul_runs(data: bytes) -> bytes:
    """Drop the runs of NULs that a crash or a rotation leaves in a log. Other files have lone ones too."""
    rest = _NUL_RUN.sub(b"", data) if b"\0" * 8 in data else data
    return rest if rest and b"\0" not in rest else data


def _binary(source: Source) -> LeftOut:
    if file_kinds.is_image(source.label):
        if source.named:
            raise images.unusable(source.label)
        return source.left_out("image", unread=False)
    if source.named or file_kinds.is_meant_for_reading(source.label):
        return source.left_out("binary, in a format that cannot be read as text", unread=True)
    return source.left_out("binary", unread=False)


def _document(source: Source, kind: str, data: bytes | None, documents: DocumentReader) -> Content | LeftOut:
    if data is None:
        limit = size_in_words(MAX_DOCUMENT_BYTES)
        return source.left_out(f"{kind} larger than the limit of {limit}", unread=True)
    try:
        text, scanned_pages = documents.read(kind, data, MAX_BYTES)
    except DocumentError as error:
        return source.left_out(str(error), unread=True)
    missing = ""
    if pages := [str(number) for number in scanned_pages]:
        missing = (
            f"{counted(len(pages), 'page')} scanned or drawn, with no text to send ({first_few(pages, ', ')})"
        )
    notes = (f"the text of the {kind}" + (", without its pictures" if IMAGE_MARK in text else ""),)
    return Content(source.label, text, len(text.encode()), notes=notes, missing=missing)


def _read_rest(source: Source, head: bytes, stream: BinaryIO, max_bytes: int) -> bytes | None:
    """Read the rest of the stream, or return None as soon as it passes `max_bytes`."""
    if (source.size or 0) > max_bytes:
        return None
    # In pieces: asking for all the room at once allocates it, for every small file.
    pieces, size = [head], len(head)
    while size <= max_bytes and (piece := stream.read(_PIECE_BYTES)):
        pieces.append(piece)
        size += len(piece)
    return b"".join(pieces) if size <= max_bytes else None


def size_in_words(size: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if size >= scale:
            return f"{size / scale:.1f}".removesuffix(".0") + f" {unit}"
    return counted(size, "byte")
