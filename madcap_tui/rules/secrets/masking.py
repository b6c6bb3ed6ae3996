"""Runs every scan, and masks what they find."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from madcap_tui.rules.secrets.assignments import assigned_secrets
from madcap_tui.rules.secrets.diffs import changed_lines_that_differ
from madcap_tui.rules.secrets.key_files import key_file_hunks
from madcap_tui.rules.secrets.manifests import manifest_values
from madcap_tui.rules.secrets.positions import positional_passwords
from madcap_tui.rules.secrets.private_keys import private_keys
from madcap_tui.rules.secrets.tokens import shaped_tokens
from madcap_tui.rules.secrets.values import MASK, Secret

_COLOUR = re.compile(r"(\x1b\[[\d;]*m)")
_SHORTEST_KNOWN = 8
"""Local servers take stand-ins such as `ollama` or `EMPTY`, which are ordinary words."""
_LINE = re.compile(r"[^\r\n]+")


@dataclass(frozen=True)
class MaskedFile:
    text: str
    count: int
    changed_lines: tuple[int, ...]
    """The lines that a diff adds or removes and that masking touched, numbered from 1 in `text`."""


def masked_file(text: str, known: Sequence[str] = (), name: str = "") -> MaskedFile:
    """Mask an attachment, and note where that hides a part of what a diff changes."""
    result, count = masked(text, known, name)
    return MaskedFile(result, count, changed_lines_that_differ(text, result) if count else ())


def masked(text: str, known: Sequence[str] = (), name: str = "") -> tuple[str, int]:
    """The text with each secret replaced and every line kept, and the number of secrets.

    `name` is the file's name or path, if it has one, which tells settings from code.
    """
    secrets = sorted(_secrets_among_colours(text, known))
    count, reach = 0, 0
    for secret in secrets:
        count += secret[0][0] >= reach
        reach = max(reach, secret[-1][1])
    pieces, position = [], 0
    for start, end in sorted(span for secret in secrets for span in secret):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]), count


def _secrets_among_colours(text: str, known: Sequence[str]) -> Iterator[Secret]:
    """Coloured diffs and logs put escape sequences between a name and its value."""
    parts = _COLOUR.split(text)
    plain_ends = list(accumulate(map(len, parts[::2])))
    shifts = [0, *accumulate(map(len, parts[1::2]))]

    def restored(index: int) -> int:
        return index + shifts[bisect_right(plain_ends, index)]

    plain = "".join(parts[::2])
    # Unlike str.lower, this keeps every character in its place.
    lowered = plain.replace("\xa0", " ").encode("ascii", "replace").lower().decode()
    one_liners = [
        *shaped_tokens(plain),
        *manifest_values(plain),
        *positional_passwords(plain, lowered),
        *assigned_secrets(plain, lowered),
    ]
    for secret in (
        *([span] for span in one_liners),
        *_known_values(plain, known),
        *private_keys(plain),
        *key_file_hunks(plain),
    ):
        yield [(restored(start), restored(end - 1) + 1) for start, end in secret]


def _known_values(text: str, known: Sequence[str]) -> Iterator[Secret]:
    for value in map(str.strip, known):
        if len(value) >= _SHORTEST_KNOWN:
            for found in re.finditer(re.escape(value), text):
                yield [line.span() for line in _LINE.finditer(text, *found.span())]
