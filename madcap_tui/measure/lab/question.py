"""What the lab replays."""

from collections.abc import Iterable
from typing import NamedTuple

from madcap_tui.voting.rules import RatedVote, Votes


class RecordedVote(NamedTuple):
    id: str | int
    votes: Votes
    """Of every member, in the panel's order."""
    gold: str | None


def ratings_of(questions: Iterable[RecordedVote]) -> list[RatedVote]:
    return [RatedVote(question.votes, question.gold) for question in questions if question.gold is not None]
