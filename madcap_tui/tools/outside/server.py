"""One server for the length of a run. Whatever it does, a seat gets a short result and the run goes on."""

import asyncio
from asyncio.subprocess import DEVNULL, Process
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, closing, suppress
from importlib import import_module
from typing import TYPE_CHECKING

from madcap_tui.checks.arguments import masked_arguments, read_arguments
from madcap_tui.core.evidence import ToolResult
from madcap_tui.core.processes import Watchdog, child_environment
from madcap_tui.core.settings import ToolSettings
from madcap_tui.core.text import clipped, one_line
from madcap_tui.tools.outside import program_of
from madcap_tui.tools.outside.signatures import Signature
from madcap_tui.tools.results import MAX_OUTPUT_BYTES, CannotRunError, LookError, cleaned

if TYPE_CHECKING:
    from madcap_tui.tools.outside.client import Connection

MAX_ARGUMENT_CHARACTERS = 4_000
SECONDS_TO_START = 60.0
_MAX_DESCRIPTION_LENGTH = 1_000
_MAX_PROBLEM_LENGTH = 400


class ToolServer:
    """It starts when it is made. `report` is told why, if it cannot start, lacks a tool or ends early."""

    def __init__(
        self,
        name: str,
        settings: ToolSettings,
        environ: Mapping[str, str],
        known_secrets: Sequence[str],
        report: Callable[[str, str], None],
    ) -> None:
        self.name, self._settings, self._environ = name, settings, environ
        self._known_secrets, self._report = known_secrets, report
        self.allowed = {f"{name}.{tool}".lower(): tool for tool in settings.allow}
        """Each listed tool, by its name in a look."""
        self._signatures: dict[str, Signature] = {}
        self._connection: Connection | None = None
        self._problem = ""
        self.settled = asyncio.Event()
        """Set once it has listed its tools, or has failed."""
        self._task = asyncio.create_task(self._run())

    @property
    def descriptions(self) -> dict[str, str]:
        return {
            look: self._brief(self._signatures[tool].description, _MAX_DESCRIPTION_LENGTH)
            if tool in self._signatures
            else "not available in this run."
            for look, tool in self.allowed.items()
        }

    async def call(self, look: str, argument: str) -> ToolResult:
        await self.settled.wait()
        tool = self.allowed[look]
        if not self._connection or tool not in self._signatures:
            raise CannotRunError(f"The server {self.name} failed. {self._problem}")
        if len(argument) > MAX_ARGUMENT_CHARACTERS:
            raise LookError(f"Nothing was sent. Give at most {MAX_ARGUMENT_CHARACTERS:,} characters.")
        signature = self._signatures[tool]
        arguments = read_arguments(masked_arguments(argument, self._known_secrets))
        if arguments is None or not arguments.keys() >= set(signature.required):
            shape = self._brief(signature.shape, _MAX_DESCRIPTION_LENGTH)
            raise LookError(f"Nothing was sent. The argument must be one JSON object: {shape}")
        try:
            async with asyncio.timeout(seconds := self._settings.timeout_seconds):
                return await self._connection.call(tool, arguments)
        except TimeoutError:
            raise CannotRunError(f"The server {self.name} did not answer in {seconds:g} seconds.") from None

    async def aclose(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _run(self) -> None:
        """One task holds the connection from start to end, as the SDK requires."""
        settings = self._settings
        if not (program := program_of(settings, self._environ)):
            self._fail(f"Its program, {settings.command[0]}, is not on the PATH (outside any --repo).")
            return
        command, environ = [program, *settings.command[1:]], child_environment(self._environ, settings.env)
        try:
            async with aclosing(Watchdog(environ["PATH"])) as watchdog:
                process = await watchdog.spawn(
                    command, environ, stderr=DEVNULL, longest_line=MAX_OUTPUT_BYTES
                )
                assert process.stdin
                with closing(process.stdin):
                    await self._serve(process)
        except Exception as error:  # No server may end the run.
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            self._fail(f"It did not start: {error.strerror if isinstance(error, OSError) else error}")

    async def _serve(self, process: Process) -> None:
        """The SDK loads while the server does."""
        await asyncio.to_thread(import_module, "madcap_tui.tools.outside.client")
        from madcap_tui.tools.outside.client import Connection

        connection = Connection(process, self._fail)
        seconds = max(SECONDS_TO_START, self._settings.timeout_seconds)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds) as limit, connection.open():
                offered = await connection.signatures()
                limit.reschedule(None)
                if missing := [tool for tool in self._settings.allow if tool not in offered]:
                    self._fail(f"It has no {', '.join(missing)}. `allow` may list: {', '.join(offered)}.")
                self._connection, self._signatures = connection, offered
                self.settled.set()
                await asyncio.Future()
        self._fail(f"It did not start in {seconds:g} seconds. Try again, or raise its timeout_seconds.")

    def _fail(self, problem: str) -> None:
        """Only the first problem is told, since the others follow from it."""
        if not self._problem and not self._task.cancelling():
            self._problem = self._brief(problem, _MAX_PROBLEM_LENGTH)
            self._report(self.name, self._problem)
        self.settled.set()

    def _brief(self, text: str, length: int) -> str:
        return clipped(one_line(cleaned(text[: 10 * length], self._known_secrets)), length)
