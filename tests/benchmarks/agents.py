"""What a coding agent's seat adds to the program's own time."""

import asyncio
import json
import subprocess
import tempfile
import time
from contextlib import aclosing
from pathlib import Path
from statistics import median

from madcap_tui.core.domain import Message
from madcap_tui.core.settings import Config
from madcap_tui.llm.call import Request
from madcap_tui.llm.gateway import Gateway
from tests.agents.standing_in import CLAUDE, CODEX, StandIns
from tests.benchmarks.reference import prose, report

_CALLS = 21


def alone(agents, seat, text):
    """Seconds until the stand-in, run directly, has printed its last line."""
    (instructions := agents.home / "instructions.txt").write_text("Be brief.")
    if seat == CLAUDE:
        command = [agents.bin / "claude", f"--system-prompt-file={instructions}"]
        text = json.dumps({"type": "user", "message": {"content": text}})
    else:
        command = [agents.bin / "codex", "exec", f'model_instructions_file="{instructions}"']
    began = time.monotonic()
    with subprocess.Popen(
        command, env=agents.environ, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as program:
        program.stdin.write(text.encode())
        program.stdin.close()
        return [time.monotonic() - began for _ in program.stdout][-1]


async def added(agents, seat, text):
    async with aclosing(Gateway(Config(), agents.environ, agents.home)) as gateway:
        await gateway.prepare([seat], lambda _: None)
        request, differences = Request([Message(role="user", content=text)]), []
        for _ in range(_CALLS):
            began = time.monotonic()
            async for _piece in gateway.stream(seat, request):
                pass
            seated = time.monotonic() - began
            differences.append(seated - await asyncio.to_thread(alone, agents, seat, text))
    return median(differences)


def main():
    with tempfile.TemporaryDirectory() as folder:
        agents = StandIns(Path(folder))
        for seat in (CLAUDE, CODEX):
            for size, tokens in (("1 kB", 250), ("1 MB", 250_000)):
                seconds = asyncio.run(added(agents, seat, prose(tokens)))
                report(f"Added to a call of {seat}, with a prompt of {size}", f"{seconds:.3f} s", "0.1 s")
