"""Finds figures and identifiers that a rewrite lost or replaced, which a program can be sure of."""

import re
from collections.abc import Iterable, Iterator, Sequence

from madcap_tui.checks.fidelity.sentences import Statement
from madcap_tui.core.domain import Drift
from madcap_tui.parsing.words.quantities import Quantity

_IDENTIFIER = re.compile(r"(?<![\w-])(?:--[a-z][\w-]*+|[A-Za-z\d]++(?:_[A-Za-z\d]++)++)", re.ASCII)


class FactIndex:
    """The figures and identifiers that some statements hold, however they are written."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self._amounts = {key for each in statements for figure in each.quantities for key in figure.offers}
        self._identifiers = {_spelling(name) for name in _identifiers(statements)}

    def missing_figures(self, statements: Iterable[Statement]) -> list[Quantity]:
        """The figures of `statements` that are not among these, each once."""
        figures = (figure for each in statements for figure in each.quantities if figure.sure)
        missing = {each.offers: each for each in figures if each.accepts.isdisjoint(self._amounts)}
        return list(missing.values())

    def missing_identifiers(self, statements: Iterable[Statement]) -> list[str]:
        """The identifiers of `statements` that are not among these, each once."""
        return [name for name in _identifiers(statements) if _spelling(name) not in self._identifiers]


def replacements(
    source: Sequence[Statement], claims: Sequence[Statement], given: FactIndex, claimed: FactIndex
) -> Iterator[Drift]:
    """Flag each figure or identifier of a passage that its claims replaced with one found nowhere else."""
    invented = {_kind(each): each for each in given.missing_figures(claims) if _digits(each)}
    for old in claimed.missing_figures(source):
        new = invented.get(_kind(old))
        # 1.500 and 1,500 each mean two things around the world.
        if new and _digits(old) not in ("", _digits(new)):
            del invented[_kind(old)]
            yield Drift(kind="number", text=f"{old.text} became {new.text}", quote=new.text)
    for lost, made_up in zip(
        claimed.missing_identifiers(source), given.missing_identifiers(claims), strict=False
    ):
        yield Drift(kind="name", text=f"{lost} became {made_up}", quote=made_up)


def _kind(figure: Quantity) -> tuple[str, str]:
    """Its dimension, or else what it counts. Figures in two unknown units may be one amount."""
    return figure.dimension, "" if figure.dimension else figure.noun


def _digits(figure: Quantity) -> str:
    """Empty for a figure in words, or a fraction: "to a tenth" may be put as "by 90%"."""
    is_fraction = figure.dimension == "percent" and "%" not in figure.text
    return "" if is_fraction else re.sub(r"\D", "", figure.text)


def _identifiers(statements: Iterable[Statement]) -> Iterable[str]:
    return dict.fromkeys(name for each in statements for name in _IDENTIFIER.findall(each.text))


def _spelling(identifier: str) -> str:
    return re.sub("[-_]", "", identifier).casefold()
