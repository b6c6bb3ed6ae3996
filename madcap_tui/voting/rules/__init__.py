"""The voting rules, shared by live runs and the lab.

record = learn(Panel.of(seats, families), ratings)
rule = RULES["calibrated"](record, threshold)
rule.whom_to_ask, rule.settled(votes), rule.wants_scores(votes)
tally(rule, votes, scores)
"""

from madcap_tui.voting.rules.rule import Calibrated, Majority, Quorum, Rule, StatedConfidence
from madcap_tui.voting.rules.scored import Median, Trust
from madcap_tui.voting.rules.tallying import tally
from madcap_tui.voting.rules.track_record import RatedVote, TrackRecord, learn
from madcap_tui.voting.rules.votes import Panel, PeerScores, Vote

RULES: dict[str, type[Rule]] = {
    rule.name: rule for rule in (Majority, Quorum, StatedConfidence, Median, Trust, Calibrated)
}

__all__ = ["RULES", "Panel", "PeerScores", "RatedVote", "Rule", "TrackRecord", "Vote", "learn", "tally"]
