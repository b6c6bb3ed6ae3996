"""Words what a diff's lines do not show: a change of mode, encoding or line ends, and what was masked."""

from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from madcap_tui.checks.secrets.values import MASK
from madcap_tui.core.changes import Hunk
from madcap_tui.core.text import counted, first_few, printable
from madcap_tui.tools.git.entries import EXECUTABLE, LINK, SUBMODULE, ChangedEntry, Version, blob_id


class DecodedFile(NamedTuple):
    data: bytes
    text: str
    encoding: str


def encoding_notes(old: DecodedFile, new: DecodedFile, version: Version) -> Iterator[str]:
    """`version` is that of the new file. Neither text may be empty."""
    # Git may convert a file on disk as it stores it, and what it would undo is no change.
    if not version.on_disk or not version.id or blob_id(new.data, version.id) == version.id:
        if old.encoding != new.encoding:
            yield f"was in {old.encoding}"
        if (was := _line_ends(old.data)) != (now := _line_ends(new.data)):
            yield f"line ends changed from {was} to {now}"
    if (has_mark := new.data.startswith(BOM_UTF8)) != old.data.startswith(BOM_UTF8):
        yield f"byte order mark {'added' if has_mark else 'removed'}"
    if (has_newline := new.text.endswith("\n")) != old.text.endswith("\n"):
        yield f"final newline {'added' if has_newline else 'removed'}"


def _line_ends(data: bytes) -> str:
    pairs = data.count(b"\r\n") + data.count(b"\r\0\n")
    return "LF" if not pairs else "CRLF" if pairs >= data.count(b"\n") else "mixed"


def mode_notes(entry: ChangedEntry) -> Iterator[str]:
    old, new = entry
    was, now = old and old.mode, new and new.mode
    if old and new and was == now == SUBMODULE:
        yield f"moved from {old.id[:7]} to {new.id[:7] or 'another commit'}"
    elif entry.versions[-1].mode == LINK:
        yield "a symbolic link, whose text is its target"
    elif now and was in (LINK, SUBMODULE):
        yield f"was a {'symbolic link' if was == LINK else 'submodule'}"
    elif now and was != now and EXECUTABLE in (was, now):
        yield "made executable" if now == EXECUTABLE else "no longer executable"


def masking_notes(plain: Sequence[Hunk], masked: Sequence[Hunk]) -> Iterator[str]:
    """Say where a changed line is not shown as it stands."""
    pairs = [
        (line, safe.text)
        for one, other in zip(plain, masked, strict=True)
        for line, safe in zip(one.numbered(), other.numbered(), strict=True)
        if line.margin != " "
    ]
    if secrets := sum(safe.count(MASK) > line.text.count(MASK) for line, safe in pairs):
        yield f"{MASK} hides a secret on {counted(secrets, 'changed line')}"
    if numbers := [
        str(line.number) for line, _ in pairs if line.margin == "+" and printable(line.text) != line.text
    ]:
        yield f"control characters or marks that reorder text are not shown (line {first_few(numbers, ', ')})"
