"""Rated votes, and the track record that is learnt from them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from madcap_tui.voting.rules.votes import Panel, Votes

MAX_RATINGS = 5000
"""How many of the latest ratings are read, which bounds the wait before a vote."""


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


def learn(panel: Panel, ratings: Sequence[RatedVote] = ()) -> TrackRecord:
    """Fit a track record to ratings, given oldest first. Votes from outside this panel are ignored."""
    relevant = [rating for rating in ratings if not rating.votes.keys().isdisjoint(panel.members)]
    if not relevant:
        standings = {member: MemberRecord(share) for member, share in panel.family_shares().items()}
        return TrackRecord(panel, standings, Curve(), ratings=0)

    # numpy is slow to import, and a vote with no record has no use for it.
    from madcap_tui.voting.rules.fitting import fit

    return fit(panel, relevant[-MAX_RATINGS:])
