"""Runs the call that a question spells out of its own Python function, before any seat guesses at it."""

import asyncio
from contextlib import suppress

from madcap_tui.core.evidence import Look
from madcap_tui.engine.stage import Stage
from madcap_tui.parsing.borrowing import stated_call
from madcap_tui.tools.toolbox import load_sandbox

# Everyone waits for this call, and the question may be why it is so slow.
_TIMEOUT_SECONDS = 1.5


async def run_stated_call(stage: Stage) -> None:
    state = stage.state
    has_begun = state.evidence or any(turn.step.duty != "clerical" for turn in state.turns.values())
    if has_begun or not stage.tools:
        return
    if script := stated_call(state.started.question, stage.shared_code):
        # Loading the sandbox must not count against the call.
        await asyncio.to_thread(load_sandbox)
        with suppress(TimeoutError):
            async with asyncio.timeout(_TIMEOUT_SECONDS):
                result = await stage.tools.run("python", script)
            if result.outcome == "ok":
                stage.record_look(Look(tool="python", argument=script), result)
