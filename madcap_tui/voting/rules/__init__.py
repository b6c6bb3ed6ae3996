"""The voting rules, shared by live runs and the lab.

record = learn(Panel.of(seats, families), ratings)
rule = RULES["calibrated"](record, threshold)
rule.whom_to_ask, rule.settled(votes), rule.wants_scores(votes)
tally(rule, votes, scores)
"""

from collections.abc import Mapping

from madcap_tui.voting.rules.learning import learn
from madcap_tui.voting.rules.panel import Panel
from madcap_tui.voting.rules.rule import Rule
from madcap_tui.voting.rules.scored import Median, Trust
from madcap_tui.voting.rules.tallying import tally
from madcap_tui.voting.rules.track_record import RatedVote, TrackRecord
from madcap_tui.voting.rules.votes import PeerScores, Vote
from madcap_tui.voting.rules.weighted import Calibrated, Majority, Quorum, StatedConfidence

RULES: Mapping[str, type[Rule]] = {
    rule.name: rule for rule in (Majority, Quorum, StatedConfidence, Median, Trust, Calibrated)
}

__all__ = ["RULES", "Panel", "PeerScores", "RatedVote", "Rule", "TrackRecord", "Vote", "learn", "tally"]
