"""The JSON replies of a vote, and their schemas."""

from madcap_tui.core.replies import Ballot
from madcap_tui.engine.schemas import NUMBER, TEXT_OR_NULL, narrowed
from madcap_tui.engine.seat import ReplySchema


def ballot(*, reconsidered: bool = False) -> ReplySchema[Ballot]:
    return narrowed(Ballot, new_reason={} if reconsidered else None, answer=TEXT_OR_NULL, confidence=NUMBER)


def choice(proposals: int) -> ReplySchema[Ballot]:
    numbers = {"type": "string", "enum": [str(number) for number in range(1, proposals + 1)]}
    return narrowed(Ballot, new_reason=None, answer=numbers, confidence=NUMBER)
