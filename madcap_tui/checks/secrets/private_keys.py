"""Finds PEM and PuTTY private keys."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from madcap_tui.checks.secrets.values import Secret, Span

_KEY_MARKER = re.compile(r"----[- ]?(BEGIN|END) [A-Z0-9 ]{0,24}PRIVATE KEY(?: BLOCK)?[- ]?----")
# Inside a string literal, the lines of a key end in a backslash and an `n`.
_KEY_LINE = re.compile(r"(?:\\+[nr]|[\r\n])*+((?:[^\r\n\\]|\\++(?![nr]))*+)")
# A leading plus stays, since it may belong to a diff.
_FULL_KEY_LINE = re.compile(r"[A-Za-z0-9/][A-Za-z0-9+/]{39,}(?: [A-Za-z0-9+/]+)*=*")
_SHORT_KEY_LINE = re.compile(r"[\s\"'+#>*-]*+(=?[A-Za-z0-9+/]++=*+)[\s\"'+,;\\]*+")
_WORD = re.compile("[a-z]{1,7}")
_KEY_PADDING = re.compile(r"\W*+(?:(?:Proc-Type|DEK-Info|Version|Comment):.*)?")


def is_private_key(text: str) -> bool:
    return text.startswith("PuTTY-User-Key-File-") or bool(_KEY_MARKER.match(text.lstrip()))


def private_keys(text: str) -> Iterator[Secret]:
    """Yield the body of each key, even where a hunk or a log shows only its start or its end."""
    markers = [None, *_KEY_MARKER.finditer(text), None]
    for before, after in pairwise(markers):
        opened, closed = bool(before and before[1] == "BEGIN"), bool(after and after[1] == "END")
        if opened or closed:
            start, end = before.end() if before else 0, after.start() if after else len(text)
            lines = [line.span(1) for line in _KEY_LINE.finditer(text, start, end) if line[1]]
            if body := sorted(_key_body(text, lines if opened else lines[::-1], closed)):
                yield body


def _key_body(text: str, lines: Sequence[Span], closed: bool) -> Iterator[Span]:
    """Stops at the first line that is no part of a key: code may name the markers too."""
    for line in lines:
        if full := [found.span() for found in _FULL_KEY_LINE.finditer(text, *line)]:
            yield from full
        elif (short := _SHORT_KEY_LINE.fullmatch(text, *line)) and (closed or len(short[1]) >= 16):
            if not _WORD.fullmatch(short[1]):
                yield short.span(1)
        elif not _KEY_PADDING.fullmatch(text, *line):
            return
