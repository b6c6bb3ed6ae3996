"""Runs a check in a sandbox, or not at all."""

import asyncio
import shlex
import sys
from asyncio.subprocess import DEVNULL, STDOUT, Process
from collections.abc import Sequence
from contextlib import aclosing, suppress
from pathlib import Path

from madcap_tui.core.evidence import ToolResult
from madcap_tui.core.processes import Watchdog
from madcap_tui.core.text import counted
from madcap_tui.tools.check.installation import find_program, installation
from madcap_tui.tools.check.sandbox import (
    Mounts,
    excluded_paths,
    in_bubblewrap,
    in_sandbox_exec,
    private_paths,
)
from madcap_tui.tools.results import MAX_OUTPUT_BYTES, CannotRunError

MAX_SECONDS = 120.0

_STARTED = b"started\n"
# The first line tells a sandbox that failed from a check that failed.
_LAUNCHER = ("/bin/sh", "-c", 'echo started; exec "$@"', "sh")
_NOT_EXECUTED = (126, 127)


async def run_check(
    command: Sequence[str], roots: Sequence[Path], sandbox: str, search_path: str, exclude: Sequence[str] = ()
) -> ToolResult:
    program, mounts = await asyncio.to_thread(_program_and_mounts, command[0], roots, search_path, exclude)
    try:
        async with aclosing(Watchdog(str(Path(sandbox).parent))) as watchdog:
            if sys.platform == "linux":
                options, scratch = in_bubblewrap(mounts), "/tmp"
            else:
                options, scratch = in_sandbox_exec(mounts, watchdog.folder), str(watchdog.folder)
            path = f"{search_path}:/usr/bin:/bin".lstrip(":")
            process = await watchdog.spawn(
                [sandbox, *options, *_LAUNCHER, str(program), *command[1:]],
                {"PATH": path, "LANG": "C.UTF-8", "HOME": scratch, "TMPDIR": scratch},
                stdin=DEVNULL,
                stderr=STDOUT,
                cwd=mounts.roots[0],
            )
            output, status = await _output_of(process)
    except OSError as error:
        raise CannotRunError(f"The sandbox did not start ({error.strerror}).") from error
    return _result(command, output, status, mounts)


def _result(command: Sequence[str], output: bytes, status: int | None, mounts: Mounts) -> ToolResult:
    before, started, after = output.partition(_STARTED)
    text = (after if started else before).decode(errors="replace").rstrip()
    if not started:
        raise CannotRunError(f"The sandbox did not start ({text[:300]}), and a check never runs without one.")
    if status in _NOT_EXECUTED:
        raise CannotRunError(f"The check needs a program that is not in the sandbox: {text[-300:]}")
    lines = [f"$ {shlex.join(command)}", text]
    if status is None:
        limit = f"printed over {MAX_OUTPUT_BYTES // 10**6} MB"
        cause = limit if len(output) > MAX_OUTPUT_BYTES else f"took over {MAX_SECONDS:g} seconds"
        lines.append(f"[cut here: the check {cause}, and was stopped. It neither passed nor failed.]")
        return ToolResult(outcome="error", text="\n".join(filter(None, lines)), cut=True)
    lines.append(f"Exit status {status}.")
    notes = []
    if status:
        keys = sum(path.name != ".git" for path in mounts.private)
        names = f"`.git` and {counted(keys, 'key file')}" if keys else "`.git`"
        notes.append(f"It ran with no network, the repository read-only, and {names} hidden.")
    if mounts.excluded:
        paths = counted(len(mounts.excluded), "path")
        notes.append(f"It could not see {paths} that the user excluded, which may change its result.")
    return ToolResult(outcome="ok", text="\n".join(filter(None, [*lines, *notes])), echoes=tuple(notes))


def _program_and_mounts(
    name: str, roots: Sequence[Path], search_path: str, exclude: Sequence[str]
) -> tuple[Path, Mounts]:
    roots = [root.resolve() for root in roots]
    if not (program := find_program(name, roots[0], search_path)):
        raise CannotRunError(f"The check's program, {name}, was not found.")
    private = {path for root in roots for path in private_paths(root)}
    excluded = {path for root in roots for path in excluded_paths(root, exclude)}
    return program, Mounts(roots, sorted(installation(program, roots[0], search_path)), private, excluded)


async def _output_of(process: Process) -> tuple[bytes, int | None]:
    """What the process printed, and its exit status, which is None if it passed a limit."""
    assert process.stdout
    output = bytearray()
    with suppress(TimeoutError):
        async with asyncio.timeout(MAX_SECONDS):
            while len(output) <= MAX_OUTPUT_BYTES and (piece := await process.stdout.read(65_536)):
                output += piece
            if process.stdout.at_eof():
                return bytes(output), await process.wait()
    return bytes(output), None
