"""The prompts of a vote. A function's parameters are all that its seat can see."""

from collections.abc import Sequence

from madcap_tui.core.domain import Message
from madcap_tui.engine.prompts import proposals_section
from madcap_tui.engine.sections import briefing, followed_by, from_a_seat, instructions_of, section

instructions = instructions_of(__package__)


def for_voter(setting: str, part: str | None) -> list[Message]:
    return briefing(instructions("ballot"), setting, section("answer_only_this_part", part or ""))


def for_chooser(setting: str, part: str | None, proposals: Sequence[str]) -> list[Message]:
    return followed_by(for_voter(setting, part), proposals_section(proposals), instructions("choose"))


def for_verifier(setting: str, part: str | None, winner: str) -> list[Message]:
    return followed_by(
        for_voter(setting, part), from_a_seat("proposed_answer", winner), instructions("verify")
    )
