"""Learns a panel's track record from rated votes."""

from collections.abc import Sequence

from madcap_tui.voting.rules.panel import Panel
from madcap_tui.voting.rules.track_record import Curve, MemberRecord, RatedVote, TrackRecord

MAX_RATINGS = 5000
"""How many of the latest ratings are read, which bounds the wait before a vote."""


def learn(panel: Panel, ratings: Sequence[RatedVote] = ()) -> TrackRecord:
    """Fit a track record to ratings, given oldest first. Votes from outside this panel are ignored."""
    relevant = [rating for rating in ratings if not rating.votes.keys().isdisjoint(panel.members)]
    if not relevant:
        standings = {member: MemberRecord(share) for member, share in panel.family_shares().items()}
        return TrackRecord(panel, standings, Curve(), ratings=0)

    # numpy is slow to import, and a vote with no record has no use for it.
    from madcap_tui.voting.rules.fitting import fit

    return fit(panel, relevant[-MAX_RATINGS:])
