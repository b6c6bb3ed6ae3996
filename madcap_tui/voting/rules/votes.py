"""Types and helpers for votes. Answers arrive clustered: equal strings are one answer."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

_NUMBER = re.compile(
    r"([-+]?(?:(?:[1-9]\d{0,2}(?:,\d{3})+|\d+)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)(?:/([1-9]\d{0,99}))?"
)


class Vote(NamedTuple):
    answer: str | None
    """None for an abstention or a failure."""
    confidence: float | None = None
    """As the member stated it, from 0 to 1."""


Votes: TypeAlias = Mapping[str, Vote]
"""By member. A member that is left out has not been heard."""

PeerScores: TypeAlias = Mapping[str, Mapping[str, Sequence[float]]]
"""`scores[scorer][author]` marks the author's proposal from 0 to 1 on each criterion of one rubric."""


def answers_of(votes: Votes) -> dict[str, str]:
    """Each member's answer, sorted by member so that the order of arrival never matters."""
    return {member: answer for member in sorted(votes) if (answer := votes[member].answer) is not None}


def clusters_of(votes: Votes) -> dict[str, list[str]]:
    """Each answer with its backers."""
    clusters: dict[str, list[str]] = {}
    for member, answer in answers_of(votes).items():
        clusters.setdefault(answer, []).append(member)
    return clusters


def as_number(answer: str) -> float | None:
    """The value of a plain decimal or fraction."""
    match = _NUMBER.fullmatch(answer)
    return float(match[1].replace(",", "")) / float(match[2] or 1) if match else None
