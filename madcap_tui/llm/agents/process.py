"""Run an agent's program under a watchdog, and read its output line by line."""

import asyncio
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from madcap_tui.core.processes import SECONDS_TO_CLOSE_PIPES, Watchdog, child_environment
from madcap_tui.core.text import encodable
from madcap_tui.llm.wire.fields import Json
from madcap_tui.llm.wire.frames import parse

# A program that has done its work may still be saving a renewed sign-in.
_GRACE_SECONDS = 3
_MAX_LINE_LENGTH = 32 * 2**20


@dataclass(frozen=True)
class Line:
    text: str
    frame: Json
    """The JSON object on a line of standard output, and empty for any other line."""


class Child:
    """One run of a program. Its files lie beside the empty folder in which it runs."""

    def __init__(self, path: str, environ: Mapping[str, str], watchdog: Watchdog) -> None:
        self.folder = watchdog.folder
        self.status: int | None = None
        """The exit status, once all its lines are read."""
        self.last_log_line = ""
        self.sent_frames = False
        self._path, self._environ, self._watchdog = path, environ, watchdog
        self._lines: asyncio.Queue[Line | None] = asyncio.Queue()
        self._io_task: asyncio.Task[None] | None = None

    def file(self, name: str, text: str) -> str:
        (path := self.folder / name).write_text(encodable(text), encoding="utf-8")
        return str(path)

    async def start(self, arguments: Sequence[str], variables: Mapping[str, str], stdin: str = "") -> None:
        process = await self._watchdog.spawn(
            [self._path, *arguments],
            {**self._environ, **variables},
            stderr=PIPE,
            longest_line=_MAX_LINE_LENGTH,
        )
        self._io_task = asyncio.create_task(self._communicate(process, encodable(stdin).encode()))

    def __aiter__(self) -> "Child":
        return self

    async def __anext__(self) -> Line:
        if (line := await self._lines.get()) is None:
            raise StopAsyncIteration
        if line.frame:
            self.sent_frames = True
        elif line.text.strip():
            self.last_log_line = line.text.strip()
        return line

    def release(self, *, done: bool) -> None:
        """End the program: at once, or in a moment if its work is done."""
        self._watchdog.release(grace_seconds=_GRACE_SECONDS if done else 0)

    async def wait(self) -> None:
        await self._watchdog.wait()
        if self._io_task:
            with suppress(TimeoutError):
                async with asyncio.timeout(SECONDS_TO_CLOSE_PIPES):
                    await self._io_task

    async def _communicate(self, process: Process, stdin: bytes) -> None:
        assert process.stdin
        process.stdin.write(stdin)
        process.stdin.close()
        try:
            await asyncio.gather(self._read(process.stdout, True), self._read(process.stderr, False))
            self.status = await process.wait()
        except ValueError:
            self._lines.put_nowait(Line("it printed a line too long to read", {}))
        finally:
            self._lines.put_nowait(None)

    async def _read(self, stream: asyncio.StreamReader | None, has_frames: bool) -> None:
        assert stream
        async for line in stream:
            frame = parse(line) if has_frames else None
            self._lines.put_nowait(Line(line.decode(errors="replace"), frame or {}))


class Launcher:
    """Starts children. Its `aclose` waits for those that are still ending."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ
        self._ending: set[asyncio.Task[None]] = set()

    @asynccontextmanager
    async def child(self, path: str, own_variables: Sequence[str]) -> AsyncIterator[Child]:
        """Leaving the block ends the program, and does not wait for that."""
        environ = child_environment(self.environ, own_variables)
        child, done = Child(path, environ, Watchdog(environ["PATH"])), False
        try:
            yield child
            done = True
        finally:
            child.release(done=done)
            self._ending.add(ending := asyncio.create_task(child.wait()))
            ending.add_done_callback(self._ending.discard)

    async def aclose(self) -> None:
        await asyncio.gather(*self._ending)
