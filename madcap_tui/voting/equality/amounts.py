"""A number with its unit, and when two of them certainly differ."""

import re
from fractions import Fraction
from itertools import permutations, product
from typing import NamedTuple

from madcap_tui.parsing.words.units import UNITS, Scale

_Magnitude = tuple[Fraction, str]
"""A size and its dimension."""

_SMALL = {"n": 1e-9, "μ": 1e-6, "m": 1e-3}
_LARGE = {"k": 1e3, "M": 1e6, "G": 1e9}
_SI = {
    "m": "metres",
    "g": "grams",
    "L": "litres",
    "W": "watts",
    "Hz": "frequency",
    "V": "volts",
    "J": "joules",
}
# In a symbol, case is meaning: Mb is not MB, nor mW MW.
_SYMBOLS: dict[str, tuple[Scale, ...]] = {
    **{
        prefix + symbol: (Scale(dimension, factor),)
        for (prefix, factor), (symbol, dimension) in product((_SMALL | {"": 1} | _LARGE).items(), _SI.items())
    },
    **{f"{prefix}B": UNITS[f"{prefix.lower()}b"] for prefix in "kKMGTP"},
    **{f"{prefix}iB": (Scale("binary", 1024**power),) for power, prefix in enumerate("KMGTP", 1)},
    **{f"{prefix}b": (Scale("bits", factor),) for prefix, factor in _LARGE.items() if prefix != "k"},
    **{f"{prefix}bps": (Scale("bandwidth", factor),) for prefix, factor in _LARGE.items()},
    "Nm": (Scale("torque", 1),),
}
# The table of units is lenient where an answer cannot be: a mile is not mph, and "mb" may be bits.
_LOOSE = re.compile(r"[kmgtp](?:i?b|bps)|mph|megabit|gigabit|\w+ day|quarter|ton|[x×]")
_NAMES = {name: scales for name, scales in UNITS.items() if not _LOOSE.fullmatch(name)}
_IN_ANY_CASE = re.compile(r".{4,}|usd|eur|gbp|krw|day|°[cf]", re.IGNORECASE)
SPELLINGS = _NAMES.keys() | {symbol.lower() for symbol in _SYMBOLS}


def scales_of(unit: str) -> tuple[Scale, ...]:
    """Look up a unit. Empty if unknown; several where usage differs: a month is 30 days, and 1/12 year."""
    if unit in _SYMBOLS:
        return _SYMBOLS[unit]
    singular = unit[:-1] if len(unit) > 2 and unit.endswith("s") else unit
    names = (name.lower() if _IN_ANY_CASE.fullmatch(name) else name for name in (unit, singular))
    return next((_NAMES[name] for name in names if name in _NAMES), ())


class Amount(NamedTuple):
    value: Fraction
    unit: str = ""
    """As it was written."""
    digits: str = ""
    """The number as it was written, without its sign."""

    @property
    def key(self) -> object:
        """Equal for amounts that are certainly the same."""
        scales = scales_of(self.unit)
        # Only the question can tell whether 3.10 is 3.1, and only the language whether 1.500 is 1500.
        if len(self._readings) > 1 or (not self.unit and re.fullmatch(r"[1-9]\d?\.[1-4]0", self.digits)):
            return self
        if len(scales) != 1:
            return self.value, scales or self.unit
        size, dimension = _measure(self.value, scales[0])
        return (size / 100, "") if dimension == "percent" else (size, dimension)

    def differs_from(self, other: "Amount") -> bool:
        """Whether no unit, rounding or way to write numbers makes the two one amount."""
        if self._rounds(other) or other._rounds(self):
            return self.value == other.value and self._differs_in_unit(other)
        if self.unit == other.unit:
            return self._readings.isdisjoint(other._readings)
        if self.unit and other.unit:
            return self._differs_in_unit(other)
        # The bare number may be in the unit that the question asked for: 120 is 2 hours, and 2.5 is $2.5M.
        pairs = product(self._readings, other._readings)
        return not any(
            whole * part == 0 or whole % part == 0 for pair in pairs for whole, part in permutations(pair)
        )

    def _differs_in_unit(self, other: "Amount") -> bool:
        pairs = list(product(self._measures, other._measures))
        # A conversion may be inexact: 20 minutes is 0.33 hours, and 12 months is 365 days.
        slack = Fraction(1, 50) if "." in self.digits + other.digits or len(pairs) > 1 else 0
        if sizes := [(one, two) for (one, dimension), (two, rival) in pairs if dimension == rival]:
            return all(abs(one - two) > slack * abs(one) for one, two in sizes)
        # 5 miles may be 8 km, but not 5 km.
        return bool(pairs) and self.value == other.value > 0

    def _rounds(self, other: "Amount") -> bool:
        """0.33 may stand for 1/3, and 33.3% too. A whole number is taken as exact."""
        decimals = re.fullmatch(r"[\d,]*\.(\d+)", self.digits)
        if not decimals or len(self.digits.lstrip("0.").replace(".", "")) < 2:
            return False
        factor = {("%", ""): Fraction(100), ("", "%"): Fraction(1, 100)}.get((self.unit, other.unit), 1)
        return round(other.value * factor, len(decimals[1])) == self.value

    @property
    def _readings(self) -> set[Fraction]:
        if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", self.digits):
            return {self.value, self.value * 1000}
        return {self.value}

    @property
    def _measures(self) -> list[_Magnitude]:
        # "m" is also minutes, and "GB" is often meant as GiB.
        scales = UNITS["m"] if self.unit == "m" else scales_of(self.unit)
        return [_measure(value, scale) for value in self._readings for scale in scales]


def _measure(value: Fraction, scale: Scale) -> _Magnitude:
    return value * Fraction(str(scale.factor)), scale.dimension
