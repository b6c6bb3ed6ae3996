"""Text helpers: sanitising outside text, plurals, token estimates and digests."""

import hashlib
import math
import re
from collections.abc import Sequence
from contextlib import suppress

# Terminal controls, and the marks that reorder a line. Matching single characters also defuses
# a sequence that arrives split over two chunks.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Whole sequences: colours and cursor moves, links and titles, and the choice of a character set.
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-Z])")
_NAMES_LISTED = 3


def encodable(text: str) -> str:
    """Join surrogate pairs and replace lone surrogates, which UTF-8 cannot hold."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """Remove control characters and the marks that reorder a line."""
    return _CONTROLS.sub("", encodable(text))


def without_escapes(text: str) -> str:
    """Remove terminal escape sequences, such as colours."""
    return _ESCAPES.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def clipped(text: str, length: int) -> str:
    """At most `length` characters, of which the last is an ellipsis if any were cut."""
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def first_few(names: Sequence[str], separator: str) -> str:
    rest = len(names) - _NAMES_LISTED
    return separator.join(names[:_NAMES_LISTED]) + (f" and {rest:,} more" if rest > 0 else "")


def as_budget(typed: str) -> float | None:
    """Parse an amount of dollars above 0. None for anything else."""
    with suppress(ValueError):
        if 0 < (dollars := float(typed.removeprefix("$"))) < math.inf:
            return dollars
    return None


def as_share(typed: str) -> float | None:
    """A share above 0 and up to 1, or None. 0.66 and 0.67 are how people write two thirds."""
    with suppress(ValueError, ZeroDivisionError):
        top, _, bottom = typed.replace("%", "/100").partition("/")
        if 0 < (part := float(top) / float(bottom or 1)) <= 1:
            return 2 / 3 if 0.66 <= part <= 0.67 else part
    return None


def estimate_tokens(text: str) -> int:
    """Estimate a token count from bytes, so that Korean and other scripts are not undercounted."""
    return len(text.encode(errors="replace")) * 2 // 7 + 1


def digest(*texts: str) -> str:
    """A short, stable hash of the texts."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:8]
