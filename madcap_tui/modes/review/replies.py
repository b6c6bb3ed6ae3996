"""The JSON replies of a review, and their schemas."""

from pydantic import Field

from madcap_tui.core.replies import Number, Prose, Reply, SomeWords, Verdict
from madcap_tui.engine.schemas import STANCE, narrowed, one_of, verdict_schema
from madcap_tui.engine.seat import ReplySchema

CANDIDATES = 3


class Candidates(Reply):
    explanation: Prose = ""
    """No other seat sees it."""
    candidates: list[SomeWords] = Field(min_length=1)


class Arbitration(Verdict):
    candidate: Number = 0
    another_round: bool = False


def candidates() -> ReplySchema[Candidates]:
    return narrowed(Candidates, candidates={"maxItems": CANDIDATES})


def arbitration(candidates: int) -> ReplySchema[Arbitration]:
    return verdict_schema(Arbitration, candidate=one_of(range(1, candidates + 1)), stance=STANCE)
