"""A model's lineage, and the gate that keeps models from judging their own kind."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from madcap_tui.domain import Cast


def model_identity(seat: str) -> str:
    """The model, whoever serves it and however it is spelled or quantised."""
    name = re.split(r"[/\\]", seat)[-1].lower()
    name = re.sub(r"\.gguf$|[:-](latest|cloud|free)$", "", name)
    return re.sub(r"[-_.:](i?q\d\w*|b?f16|fp\d+)$|[-_: ]", "", name)


@dataclass(frozen=True)
class Families:
    patterns: Mapping[str, Sequence[str]]
    overrides: Mapping[str, Sequence[str]]

    def of(self, seat: str) -> frozenset[str]:
        """Empty when unknown. A distil has two."""
        if seat in self.overrides:
            return frozenset(family.lower() for family in self.overrides[seat])
        name = re.split(r"[/\\]", seat)[-1].lower()
        return frozenset(
            family
            for family, patterns in self.patterns.items()
            if any(re.search(f"(?<![a-z])(?:{pattern})", name) for pattern in patterns)
        )

    def name(self, seat: str) -> str:
        return "+".join(sorted(self.of(seat))) or "unknown"

    def related(self, one: str, other: str) -> bool:
        return model_identity(one) == model_identity(other) or bool(self.of(one) & self.of(other))


@dataclass(frozen=True)
class Breach:
    rule: str
    role: str
    """The seat to change."""


def breaches(cast: Cast, families: Families) -> list[Breach]:
    found = [
        Breach(
            f"A Critic must be of another family than the Answerer, but {critic} and {cast.answerer} are "
            + (f"both {min(shared)}." if shared else "one model."),
            "critic",
        )
        for critic in dict.fromkeys(cast.critics)
        if families.related(critic, cast.answerer)
        for shared in [families.of(critic) & families.of(cast.answerer)]
    ]
    if model_identity(cast.judge) == model_identity(cast.answerer):
        found.append(
            Breach(f"The Judge must not be the Answerer's model, but both are {cast.judge}.", "judge")
        )
    return found
