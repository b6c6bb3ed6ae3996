"""Choose among the GGUF files of a repository or folder."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import one_line

_SPLIT = re.compile(r"-\d{5}-of-(\d{5})(?=\.gguf$)", re.IGNORECASE)
_QUANTISATION = re.compile(
    r"(?<![A-Z0-9])(?:UD-)?(?:[IT]?Q|B?FP?|MXFP|NVFP)(\d{1,2})(?:_[A-Z0-9]+)*(?=[-.]|$)"
)
# Image encoders, calibration data and draft models lie beside the model itself.
_COMPANION = re.compile(r"mmproj|^(mtp|eagle3?|dflash)-|imatrix\.gguf$", re.IGNORECASE)
_PREFERRED = ("Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q8_0")
_USUAL_BITS = 4
_MAX_LISTED = 30


@dataclass(frozen=True)
class _Variant:
    path: str
    """Without the numbering of a split file."""
    parts: list[str]

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def quantisation(self) -> str:
        return self._marks[0]

    @property
    def rank(self) -> tuple[bool, int, int, str]:
        """Four bits, else the fewest above four, else the most below."""
        quantisation, bits = self._marks
        place = _PREFERRED.index(quantisation) if quantisation in _PREFERRED else len(_PREFERRED)
        return bits < _USUAL_BITS, abs(bits - _USUAL_BITS), place, quantisation

    @property
    def _marks(self) -> tuple[str, int]:
        *_, last = None, *_QUANTISATION.finditer(self.name.upper())
        return (last[0], int(last[1])) if last else ("", 16)


def choose(paths: Iterable[str], wanted: str | None, source: str) -> list[str]:
    """The parts, in order, of the quantisation or file that is wanted. Empty if no file is a GGUF model."""
    if not (variants := _variants(paths)):
        return []
    if wanted:
        name = _SPLIT.sub("", wanted).upper()
        found = [each for each in variants if name in (each.quantisation, each.name.upper())]
        found = found or [each for each in variants if each.quantisation == f"UD-{name}"]
    else:
        best = min(each.rank for each in variants)
        found = [each for each in variants if each.rank == best]
    if not found:
        offered = _listed(each.quantisation or each.name for each in variants)
        raise UsageError(f"{source} has no quantisation {wanted}. Name one of {offered}.")
    if len({each.name for each in found}) > 1:
        raise UsageError(
            f"{source} has several models. Name one after a colon: {_listed(each.name for each in found)}."
        )
    parts = found[0].parts
    if (split := _SPLIT.search(parts[0])) and len(parts) != int(split[1]):
        raise UsageError(
            f"{source} has {len(parts)} of the {int(split[1])} parts of {found[0].name}. "
            "Add the rest, or name another quantisation."
        )
    return parts


def _variants(paths: Iterable[str]) -> list[_Variant]:
    """A model that is offered both whole and split is taken whole."""
    parts = defaultdict(list)
    for path in sorted(paths):
        if path.lower().endswith(".gguf") and not _COMPANION.search(PurePosixPath(path).name):
            parts[_SPLIT.sub("", path)].append(path)
    return [_Variant(path, [path] if path in each else each) for path, each in parts.items()]


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _MAX_LISTED} more" if distinct[_MAX_LISTED:] else ""
    return one_line(", ".join(distinct[:_MAX_LISTED])) + more
