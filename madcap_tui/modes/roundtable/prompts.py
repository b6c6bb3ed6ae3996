"""The prompts of a round table. A function's parameters are all that its seat can see."""

from collections.abc import Sequence

from madcap_tui.core.domain import Message
from madcap_tui.core.panels import Position
from madcap_tui.core.replies import Ballot
from madcap_tui.engine.prompts import verdict_instructions
from madcap_tui.engine.sections import briefing, followed_by, from_a_seat, instructions_of
from madcap_tui.modes.vote.prompts import for_voter

instructions = instructions_of(__package__)


def for_reconsiderer(setting: str, own: Position, others: Sequence[Position]) -> list[Message]:
    said = Ballot(explanation=own.reasoning, answer=own.answer, confidence=own.confidence)
    reply = Message(role="assistant", content=said.model_dump_json(exclude={"new_reason"}))
    start = [*for_voter(setting, None), reply]
    return followed_by(start, _positions(others), instructions("reconsider_position"))


def for_synthesis(setting: str, positions: Sequence[Position]) -> list[Message]:
    return briefing(
        verdict_instructions(instructions("synthesis"), instructions("departs_field")),
        setting,
        _positions(positions),
    )


def _positions(positions: Sequence[Position]) -> str:
    return "\n\n".join(
        from_a_seat("position", f"Answer: {each.answer}", each.reasoning) for each in positions if each.answer
    )
