"""The prompts of self-refinement. A function's parameters are all that its seat can see."""

from collections.abc import Sequence

from madcap_tui.core.domain import Message
from madcap_tui.engine.sections import bulleted, followed_by, instructions_of

instructions = instructions_of(__package__)


def for_feedback(prompt: Sequence[Message], answer: str) -> list[Message]:
    return followed_by([*prompt, Message(role="assistant", content=answer)], instructions("feedback"))


def for_refining(prompt: Sequence[Message], answer: str, faults: Sequence[str]) -> list[Message]:
    answered = [*prompt, Message(role="assistant", content=answer)]
    return followed_by(answered, bulleted(faults), instructions("refine"))
