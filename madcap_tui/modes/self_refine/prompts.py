"""The prompts of self-refinement. A function's parameters are all that its seat can see."""

from collections.abc import Sequence

from madcap_tui.core.domain import Message
from madcap_tui.engine.sections import bulleted, instructions_of, messages

instructions = instructions_of(__package__)


def for_feedback(prompt: Sequence[Message], answer: str) -> list[Message]:
    return [*prompt, *messages([("assistant", answer), ("user", instructions("feedback"))])]


def for_refining(prompt: Sequence[Message], answer: str, faults: Sequence[str]) -> list[Message]:
    return [
        *prompt,
        *messages([("assistant", answer), ("user", bulleted(faults)), ("user", instructions("refine"))]),
    ]
