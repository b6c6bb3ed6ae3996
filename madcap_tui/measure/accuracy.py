"""Intervals for an accuracy, and for the difference between two on the same questions. All are at 95%."""

import math
from collections.abc import Sequence

_Z = 1.96


def interval(right: int, of: int) -> tuple[float, float]:
    """Wilson's score interval, which holds for few questions and for shares near 0 or 1."""
    centre = (right + _Z**2 / 2) / (of + _Z**2)
    half = _Z * math.sqrt(right * (of - right) / of + _Z**2 / 4) / (of + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)


def paired_difference(one: Sequence[bool], other: Sequence[bool]) -> tuple[float, float, float]:
    """The difference, with Agresti and Min's interval, which is never of zero width."""
    gained = sum(a and not b for a, b in zip(one, other, strict=True))
    lost = sum(b and not a for a, b in zip(one, other, strict=True))
    size = len(one) + 2
    centre = (gained - lost) / size
    half = _Z * math.sqrt(gained + lost + 1 - (gained - lost) ** 2 / size) / size
    return (gained - lost) / len(one), max(-1.0, centre - half), min(1.0, centre + half)
