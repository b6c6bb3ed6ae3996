"""Run `worker` in a process of its own, where a native crash or a log line cannot reach the screen."""

import asyncio
import json
import sys
import tempfile
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

from madcap_tui.core.text import one_line
from madcap_tui.llm.call import ModelError

_MAX_LOG_LENGTH = 300


async def start(job: dict[str, object], *, failure: str, remedy: str) -> tuple[Process, Any]:
    """Start a worker on this job. Returns the process, still running, and the job's result."""
    with tempfile.TemporaryFile() as log:
        # -P keeps the working directory's files from being imported.
        # A session of its own keeps the terminal's Ctrl+C from it.
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "madcap_tui.llm.builtin.worker"),
            stdin=PIPE,
            stdout=PIPE,
            stderr=log,
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        try:
            process.stdin.write(json.dumps(job).encode() + b"\n")
            if result := await process.stdout.readline():
                return process, json.loads(result)
            status = await process.wait()
        except BaseException:
            await stop(process)
            raise
        log.seek(0)
        reason = one_line(log.read().decode(errors="replace"))[-_MAX_LOG_LENGTH:] or f"exit status {status}"
    raise ModelError(f"{failure}: {reason.rstrip('.')}. {remedy}")


async def run(job: dict[str, object], *, failure: str, remedy: str) -> Any:
    """The result of a job that ends."""
    process, result = await start(job, failure=failure, remedy=remedy)
    # This closes its input and waits for its exit. On Windows, a kill would wait only for a venv's launcher.
    await process.communicate(b"\n")
    return result


async def stop(process: Process) -> None:
    with suppress(ProcessLookupError):
        process.kill()
    await process.wait()
