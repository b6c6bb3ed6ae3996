"""Read JSON from servers that may omit any field, or fill it with null or the wrong type."""

from datetime import datetime
from typing import Any, TypeVar

Json = dict[str, Any]
T = TypeVar("T")

# Above any real count, size or time, and far enough below a float's limit that sums of them stay finite.
_MAX_AMOUNT = 1e16


def pick(kind: type[T], data: Any, *path: str | int) -> T | None:
    try:
        for step in path:
            data = data[step]
    except (LookupError, TypeError):
        return None
    return data if isinstance(data, kind) else None


def amount(data: Any, *path: str | int) -> float | None:
    """A number that is not negative, even if it came as a string."""
    found = pick(object, data, *path)
    try:
        value = float(found) if isinstance(found, int | float | str) else -1
    except (ValueError, OverflowError):
        return None
    return value if 0 <= value < _MAX_AMOUNT else None


def count(data: Any, *path: str | int) -> int:
    return int(amount(data, *path) or 0)


def timestamp(data: Any, *path: str | int) -> float | None:
    """A Unix time, from a number or an ISO date."""
    try:
        return amount(data, *path) or datetime.fromisoformat(pick(str, data, *path) or "").timestamp()
    except (ValueError, OverflowError, OSError):
        return None
