"""Finds and masks secrets in text, leaving the code and prose around them intact.

Every scan starts from a literal, which `re` finds many times faster than an alternation, and either consumes
what it reads or reads a bounded stretch, which keeps the time linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

from madcap_tui.checks.secrets.assignments import assigned_secrets
from madcap_tui.checks.secrets.commands import command_secrets, positional_passwords
from madcap_tui.checks.secrets.key_files import key_file_hunks, private_keys
from madcap_tui.checks.secrets.manifests import json_manifest_values, paired_values, yaml_manifest_values
from madcap_tui.checks.secrets.regions import changed_lines_that_differ, regions
from madcap_tui.checks.secrets.settings import setting_values
from madcap_tui.checks.secrets.tables import copied_values, inserted_values, table_values
from madcap_tui.checks.secrets.tokens import vendor_tokens
from madcap_tui.checks.secrets.values import MASK, Secret

_TABLE_SCANS = (paired_values, table_values, inserted_values, copied_values)
_REGION_SCANS = (positional_passwords, command_secrets, *_TABLE_SCANS)
_COLOUR = re.compile(r"(\x1b\[[\d;]*m)")
_MIN_KNOWN_LENGTH = 8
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
    secrets = sorted(_secrets_ignoring_colours(text, known, name))
    count, scanned_to = 0, 0
    for secret in secrets:
        count += secret[0][0] >= scanned_to
        scanned_to = max(scanned_to, secret[-1][1])
    pieces, position = [], 0
    for start, end in sorted(span for secret in secrets for span in secret):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]]), count


def _secrets_ignoring_colours(text: str, known: Sequence[str], name: str) -> Iterator[Secret]:
    """Coloured diffs and logs put escape sequences between a name and its value."""
    parts = _COLOUR.split(text)
    plain_ends = list(accumulate(map(len, parts[::2])))
    shifts = [0, *accumulate(map(len, parts[1::2]))]

    def restored(index: int) -> int:
        return index + shifts[bisect_right(plain_ends, index)]

    plain = "".join(parts[::2])
    for secret in _secrets(plain, known, name):
        if lines := [line.span() for span in secret for line in _LINE.finditer(plain, *span)]:
            yield [(restored(start), restored(end - 1) + 1) for start, end in lines]


def _secrets(text: str, known: Sequence[str], name: str) -> Iterator[Secret]:
    for scan in (vendor_tokens, yaml_manifest_values, json_manifest_values):
        yield from ([span] for span in scan(text))
    for value in map(str.strip, known):
        if len(value) >= _MIN_KNOWN_LENGTH:
            yield from ([found.span()] for found in re.finditer(re.escape(value), text))
    yield from private_keys(text)
    yield from key_file_hunks(text)
    for region in regions(text, name):
        spans = (span for scan in _REGION_SCANS for span in scan(region))
        for secret in chain(([span] for span in spans), setting_values(region), assigned_secrets(region)):
            yield [(region.start + start, region.start + end) for start, end in secret]
