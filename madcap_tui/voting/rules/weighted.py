"""The rules that add up their members' weights."""

from collections.abc import Mapping
from functools import cached_property

from madcap_tui.voting.rules.rule import Count, Rule
from madcap_tui.voting.rules.votes import PeerScores, Vote, Votes


class Majority(Rule):
    name = "majority"

    @cached_property
    def bar(self) -> float:
        size = len(self.panel)
        return (size // 2 + 1) / size


class Quorum(Rule):
    """A Byzantine quorum: any two share an honest member, so long as under a third of the members lie."""

    name = "quorum"

    @cached_property
    def bar(self) -> float:
        size = len(self.panel)
        liars = (size - 1) // 3
        return ((size + liars) // 2 + 1) / size


class StatedConfidence(Rule):
    """Votes weighted by the confidence that each member states (CP-WBFT)."""

    name = "confidence"
    reads_confidence = True

    def count(self, votes: Votes, scores: PeerScores | None = None) -> Count:
        weights = {member: self._weight(member, votes.get(member)) for member in self.panel.members}
        return self._add_up(votes, weights)

    def _weight(self, member: str, vote: Vote | None) -> float:
        if vote is None or vote.answer is None:
            return 1.0
        stated = 1.0 if vote.confidence is None else vote.confidence
        return min(1.0, stated * self.record.standings[member].calibration)


class Calibrated(Rule):
    """Votes weighted by each member's track record, with a probability that the leader is right."""

    name = "calibrated"

    @cached_property
    def weights(self) -> Mapping[str, float]:
        return {member: standing.weight for member, standing in self.record.standings.items()}

    def probability(self, count: Count) -> float | None:
        if count.leader is None:
            return None
        total = sum(self.weights.values())
        first, second, *_ = *count.shares.values(), 0.0
        probability = self.record.curve.probability(first * total, second * total)
        return min(probability, 0.5) if count.tied else probability
