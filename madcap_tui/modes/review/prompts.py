"""The prompts of a review. A function's parameters are all that its seat can see."""

from collections.abc import Sequence

from madcap_tui.core.domain import Message
from madcap_tui.core.panels import Candidate
from madcap_tui.engine.prompts import scored_section, verdict_instructions
from madcap_tui.engine.sections import briefing, instructions_of, section

instructions = instructions_of(__package__)


def for_actor(setting: str, earlier: Sequence[Candidate], wanted: str) -> list[Message]:
    return briefing(
        instructions("propose"),
        setting,
        section("last_round", scored_section(earlier)),
        section("the_arbiter_asks", wanted),
        instructions("propose_again") if earlier else "",
    )


def for_arbiter(setting: str, candidates: Sequence[Candidate]) -> list[Message]:
    return briefing(
        verdict_instructions(
            instructions("arbitrate"), instructions("another_round_field"), on_a_position=True
        ),
        setting,
        scored_section(candidates),
    )
