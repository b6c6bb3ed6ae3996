"""A debate on the built-in engine: the time outside the model, and what its prompt cache saves."""

import asyncio
import os
import tempfile
import time
from contextlib import aclosing
from unittest.mock import patch

from platformdirs import user_cache_path

from madcap_tui.core import events
from madcap_tui.core.domain import Attachments
from madcap_tui.llm import attempt
from madcap_tui.service.casting import built_in
from madcap_tui.service.options import RunOptions
from madcap_tui.service.service import Service
from tests.benchmarks.reference import report

QUESTIONS = ["Is 91 a prime number?", "Does TCP guarantee message order?", "Is MD5 safe for passwords?"]


async def measure(home):
    calls, waits, price = [], [], attempt.priced_usage

    def clock(event):
        if isinstance(event, events.Waiting) and event.on == "model":
            waits.append(-time.monotonic())
        elif isinstance(event, events.TurnFinished | events.TryFailed):
            waits.append(time.monotonic())

    environ = os.environ | {"MADCAP_HOME": home, "MADCAP_MODELS": str(user_cache_path("madcap-test-models"))}
    async with aclosing(Service(environ)) as service:
        await service.gateway.prepare(built_in("tiny").cast.seats, lambda _: None)
        began = time.monotonic()
        with patch.object(
            attempt, "priced_usage", lambda endpoint, stats: calls.append(stats) or price(endpoint, stats)
        ):
            for question in QUESTIONS:
                run = service.new_run(question, RunOptions(), Attachments())
                run.listeners.append(clock)
                await service.play(run, built_in("tiny"), None, None)
        seconds = time.monotonic() - began
    report(
        f"Three debates on the tiny model ({seconds:.0f} s): outside the model",
        f"{1 - sum(waits) / seconds:.1%}",
    )
    cached, sent = sum(each.cache_read_tokens for each in calls), sum(each.input_tokens for each in calls)
    report("  prompt tokens read from its cache", f"{cached:,} of {sent:,} ({cached / sent:.0%})")


def main():
    with tempfile.TemporaryDirectory() as home:
        asyncio.run(measure(home))
