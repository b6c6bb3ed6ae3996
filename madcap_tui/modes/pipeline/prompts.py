"""The prompts of a pipeline. A function's parameters are all that its seat can see."""

from collections.abc import Mapping

from madcap_tui.core.domain import Message
from madcap_tui.core.panels import PipelineStep
from madcap_tui.engine.prompts import verdict_instructions
from madcap_tui.engine.sections import briefing, from_a_seat, instructions_of, section

instructions = instructions_of(__package__)


def for_step(setting: str, step: PipelineStep, inputs: Mapping[str, str], *, last: bool) -> list[Message]:
    task = section("your_task", step.focus)
    fields = [instructions("findings_field")] if step.findings else []
    system = verdict_instructions(task, *fields) if last else f"{instructions('step')}\n\n{task}"
    return briefing(
        system,
        setting,
        *(from_a_seat("earlier_step", f"Step: {name}", text) for name, text in inputs.items()),
    )
