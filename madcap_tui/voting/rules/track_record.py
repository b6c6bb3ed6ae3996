"""Rated votes, and what is learnt from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from madcap_tui.voting.rules.panel import Panel
from madcap_tui.voting.rules.votes import Votes


class RatedVote(NamedTuple):
    """A past vote, of any panel, with what became known: the right answer, or only a wrong one."""

    votes: Votes
    answer: str
    right: bool = True
    """A right answer makes every other wrong, and may be one that nobody gave."""


class MemberRecord(NamedTuple):
    weight: float
    """What the member's backing adds to an answer's log-odds. Members who err together share theirs."""
    reliability: float = 0.5
    """The share of its recent answers that were right."""
    calibration: float = 1.0
    """Right answers for each unit of confidence that it stated: below 1 if it is overconfident."""


class Curve(NamedTuple):
    """A logistic curve from the weights of the top two answers to the chance that the first is right.

    Before any rating, three families agreeing give 0.90, five give 0.95, and two against one give 0.70.
    """

    base: float = -0.55
    first_support: float = 1.6
    further_support: float = 0.0
    dissent: float = 0.85

    @staticmethod
    def terms(leader: float, runner_up: float) -> tuple[float, ...]:
        # Roots, because models share their errors: the first backer or dissenter says the most.
        return 1.0, math.sqrt(leader), leader, -math.sqrt(runner_up)

    def probability(self, leader: float, runner_up: float) -> float:
        log_odds = sum(slope * term for slope, term in zip(self, self.terms(leader, runner_up), strict=True))
        return (1 + math.tanh(log_odds / 2)) / 2


@dataclass(frozen=True)
class TrackRecord:
    panel: Panel
    standings: Mapping[str, MemberRecord]
    curve: Curve
    ratings: int
    """How many rated votes it rests on: those in which most of this panel answered."""
