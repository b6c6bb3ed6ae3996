"""The built-in engine beside Ollama on one file: python -m tests.benchmarks.ollama GGUF_FILE

Ollama must be on PATH. The two take turns, so that both meet the same load.
"""

import asyncio
import os
import re
import sys
import time
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path
from statistics import median

from madcap_tui.core.domain import Message
from madcap_tui.core.settings import Config
from madcap_tui.llm.call import Finished, Request, Text
from madcap_tui.llm.gateway import Gateway
from madcap_tui.modes.debate import prompts, replies
from tests.benchmarks.reference import report
from tests.llm.calls import ask, ignore
from tests.real.ollama_server import ollama_serving

TURNS = 5
LIMITS = {"context_tokens": 8192, "max_tokens": 80}
PAGES = sorted((Path(__file__).parents[2] / "docs").glob("*.md"), key=lambda page: -page.stat().st_size)


def requests(page):
    text = page.read_text()
    story = f"{text[:4000]}\n\nNow write a long story about a lighthouse."
    answer = " ".join(re.findall(r"(?m)^[A-Za-z].*", text))[:700]
    return {
        "prose": Request([Message(role="user", content=story)]),
        "claims": Request(prompts.for_restater(page.stem, answer), replies.restatement(answer).schema),
    }


async def speeds(gateway, seat, request):
    """Tokens a second: of the prompt until the first word, and of the reply from then on."""
    began, first = time.monotonic(), None
    async for piece in gateway.stream(seat, request):
        if isinstance(piece, Text):
            first = first or time.monotonic()
        elif isinstance(piece, Finished):
            usage = piece.usage
    return usage.input_tokens / (first - began), (usage.output_tokens - 1) / (time.monotonic() - first)


async def measure(weights, address):
    providers = {"local": LIMITS, "other": LIMITS | {"api": "ollama", "base_url": address}}
    config = Config.model_validate({"discover": "other", "providers": providers})
    seats, rates = [f"local/{weights}", "other/same"], defaultdict(lambda: defaultdict(list))
    async with aclosing(Gateway(config, os.environ, weights.parent)) as gateway:
        await gateway.prepare(seats, ignore)
        for seat in seats:
            await ask(gateway, seat)
        for page in PAGES[:TURNS]:
            for kind, request in requests(page).items():
                for seat in seats:
                    reading, writing = await speeds(gateway, seat, request)
                    if kind == "prose":
                        rates["Reading 4,000 characters"][seat].append(reading)
                    rates[f"Writing {kind}"][seat].append(writing)
            seats.reverse()
    for work, of_seat in rates.items():
        ours, theirs = (median(of_seat[seat]) for seat in sorted(seats))
        report(f"{work}, tokens a second", f"{ours:.1f} to {theirs:.1f}: {ours / theirs:.2f} x", "1 x")


if __name__ == "__main__":
    file = Path(sys.argv[1]).resolve()
    with ollama_serving(file, "same") as served_at:
        asyncio.run(measure(file, served_at))
