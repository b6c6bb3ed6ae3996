"""An answer, reduced to what can be compared."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple


class Amount(NamedTuple):
    value: Fraction | str
    """A string for what is not a quantity, such as version 3.10."""
    dimension: str = ""
    face: Fraction | None = None
    """The number as written, before its unit was converted."""
    roughly: frozenset[tuple[Fraction, str]] = frozenset()
    """What usage also takes it for: a month is 30 days, and a gigabyte 1,000 or 1,024 megabytes."""

    def agrees_with(self, other: "Amount") -> bool:
        """A unit may be left unsaid."""
        if bool(self.dimension) == bool(other.dimension):
            return not {self[:2], *self.roughly}.isdisjoint({other[:2], *other.roughly})
        return self.face is not None and self.face == other.face


@dataclass(frozen=True)
class Form:
    text: str
    tokens: tuple[str | Amount, ...]
    """Equal for all ways to write one answer."""
    gists: frozenset[str] = frozenset()
    """The shorter answers that this one states: "Paris" for "The capital is Paris"."""
    amounts: tuple[Amount, ...] = ()
    leanings: Mapping[str, object] = field(default_factory=dict)
    literals: tuple[str, ...] = ()
    negations: int = 0
    denied: frozenset[str] = frozenset()
    """The word after each negation."""
    affirmed: frozenset[str] = frozenset()
    choice: str = ""
    """An option's letter, "yes" or "no"."""
    bare: bool = False
    """Whether the choice is all there is."""

    @property
    def key(self) -> tuple[object, ...]:
        return tuple(token[:2] if isinstance(token, Amount) else token for token in self.tokens)
