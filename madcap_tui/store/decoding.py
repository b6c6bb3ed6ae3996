"""Detects the encoding of a file, and decodes it."""

import re
from pathlib import Path
from typing import NamedTuple

from madcap_tui.core.errors import UsageError
from madcap_tui.store.home import MAX_FILE_BYTES, read_bytes

# chardet takes a log that is full of a terminal's controls for a binary file.
_BLANK_CONTROLS = bytes.maketrans(b"\a\b\x1b", b"   ")
# What a crash leaves in a log.
_GAP = re.compile(rb"\0{16,}")
# Windows PowerShell's `>>` appends UTF-16 to any file. These are the other lines: they hold no NUL,
# and whole pairs of bytes follow them, up to the end of a line in UTF-16. (`\nN` is UTF-16 for 上.)
_NARROW_LINES = re.compile(
    rb"(?:\A|(?<=\r\0\n\0))(?=[^\0]*?[ -~]{3})((?>[^\0]*\n(?!\0|N[^\0]))(?:[ -~]{8,}+\Z)?)"
    rb"(?=(?:(?!.?\n\0)..)*+\n\0|(?:.\0)*+\Z)",
    re.DOTALL,
)
# On a few lone bytes, such as `£` or `°`, chardet's pick is chance, and cp1252 is the likeliest.
_MERE_GUESS = 0.06
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{2}|[\x81-\x90\x98-\x9f\xd0\xdd\xde\xf0\xfd\xfe]")


class Decoded(NamedTuple):
    text: str
    encoding: str


def decoded(data: bytes) -> Decoded | None:
    """The text, with no byte order mark and with plain line ends. None if the data is binary."""
    if b"\0" in data and data.strip(b"\0") and b"\0" not in (marked := _GAP.sub(_gap_mark, data)):
        data = marked
    parts = [part for part in _NARROW_LINES.split(data) if part] if b"\0" in data else [data]
    texts, encodings = [], []
    for part in parts:
        is_wide = len(parts) > 1 and b"\r\0\n\0" in part
        if (encoding := "utf-16" if is_wide else _encoding_of(part)) is None:
            return None
        text = part.decode(encoding, "replace")
        if "\0" in text:  # What is left of UTF-16 would hide a secret from masking.
            text = re.sub(r"(?:[^\0]\0){4,}", lambda run: run[0][::2], text)
        texts.append(text.replace("\r\n", "\n").replace("\r", "\n"))
        encodings.append(encoding)
    return Decoded("".join(texts), " and ".join(dict.fromkeys(encodings)))


def _gap_mark(gap: re.Match[bytes]) -> bytes:
    return b"[%d NUL bytes]" % len(gap[0])


def _encoding_of(data: bytes) -> str | None:
    import chardet

    guess = chardet.detect(
        data.translate(_BLANK_CONTROLS),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data) + 1,
        compat_names=False,
    )
    encoding = guess["encoding"]
    if encoding is None or encoding.startswith("utf") or data.isascii():
        return encoding
    # For chardet one bad byte rules UTF-8 out, and no option changes that.
    text = data.decode("utf-8", "replace")
    if len(text) - len(text.encode("ascii", "ignore")) > 2 * text.count("\ufffd"):
        return "utf-8"
    return "cp1252" if guess["confidence"] < _MERE_GUESS and not _NOT_WESTERN.search(data) else encoding


def read_decoded(path: Path, max_bytes: int = MAX_FILE_BYTES, saved_as: str = "plain text") -> str:
    """The text of a file that the user wrote, in any encoding."""
    if (found := decoded(read_bytes(path, max_bytes))) is None:
        raise UsageError(f"{path} is not a text file. Save it as {saved_as}.")
    return found.text
