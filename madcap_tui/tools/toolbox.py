"""Runs a seat's looks. Each tool is imported on first use, so a run with no look pays nothing."""

import asyncio
import os
import shutil
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.core import events
from madcap_tui.core.evidence import ToolResult
from madcap_tui.core.settings import ToolSettings
from madcap_tui.core.text import encodable, one_line

if TYPE_CHECKING:
    from madcap_tui.core.changes import GitRevision
    from madcap_tui.tools.files.expressions import Prefilter
    from madcap_tui.tools.files.repository import Repository
    from madcap_tui.tools.files.tree import Tree
    from madcap_tui.tools.git.stored_tree import StoredTree
    from madcap_tui.tools.outside.server import ToolServer

_PYTHON = "source in a subset of Python, with no files or packages; gives its output and last value."
_REPOSITORY_TOOLS = {
    "list": "a folder, a glob such as src/**/*.py, or . for the root; gives the files there.",
    "search": "a regular expression, then optionally path:FOLDER, FILE or GLOB, as in `def parse path:src`; "
    "gives the matching lines.",
    "read": "a file's path from the root, or path:10-80 for those lines; gives its text.",
}
_SANDBOXES = {"linux": "bwrap", "darwin": "sandbox-exec"}
_SCRIPTS_AT_ONCE = 4
_SAMPLE = 'password = "déjà vu"'


def load_sandbox() -> None:
    """Load what the first script would wait for: monty, and the code that masks its result."""
    from madcap_tui.tools.results import finished

    import_module("madcap_tui.tools.python.running")
    finished(ToolResult(outcome="ok", text=_SAMPLE), ())


def warm_up() -> None:
    """Load what the first look at a repository would wait for: the tools, chardet and the sandbox."""
    from madcap_tui.store.decoding import decoded

    for name in ("files.listing", "files.reading", "files.searching", "git.entries"):
        import_module(f"madcap_tui.tools.{name}")
    decoded(_SAMPLE.encode())
    load_sandbox()


class Toolbox:
    def __init__(
        self,
        roots: Sequence[Path],
        checks: Mapping[str, Sequence[str]],
        environ: Mapping[str, str],
        known_secrets: Sequence[str],
        revision: "GitRevision | None" = None,
        exclude: Sequence[str] = (),
    ) -> None:
        """With a revision, seats read that in place of the first root's files on disk."""
        self._revision, self._exclude = revision, exclude
        self._roots, self._checks, self._known_secrets = roots, checks, known_secrets
        # A relative entry would find programs in the repository.
        self._path = [each for each in environ.get("PATH", "").split(os.pathsep) if Path(each).is_absolute()]
        # One thread, so that looks share what was read and do not fight for the interpreter.
        self._reader = ThreadPoolExecutor(1, "repository")
        self._scripts = ThreadPoolExecutor(_SCRIPTS_AT_ONCE, "script")
        self._round: tuple[Repository, Prefilter] | None = None
        self._reading: list[tuple[str, str]] = []
        self._looks: set[asyncio.Task[ToolResult]] = set()
        self._environ = environ
        self._servers: list[ToolServer] = []

    def start_servers(self, chosen: Mapping[str, ToolSettings], report: Callable[[str, str], None]) -> None:
        """They start while the run does other work. `report` gets the name and problem of one that fails."""
        for name, settings in chosen.items():
            from madcap_tui.tools.outside.server import ToolServer

            environ = {**self._environ, "PATH": self._trusted_path}
            self._servers.append(ToolServer(name, settings, environ, self._known_secrets, report))

    async def ready(self, emit: Callable[[events.Preparing], None]) -> None:
        """Wait until each outside server has described its tools, or has failed."""
        for server in self._servers:
            if not server.settled.is_set():
                emit(events.Preparing(doing=f"Starting the tool {server.name}"))
                await server.settled.wait()

    @property
    def descriptions(self) -> dict[str, str]:
        """For each tool that is available, a line for a prompt: its argument, and what it gives."""
        tools = {"python": _PYTHON}
        if self._roots:
            tools |= _REPOSITORY_TOOLS
        if self._roots and self._checks and self._sandbox:
            tools["check"] = f"one of {', '.join(self._checks)}; runs that check, and gives its output."
        for server in self._servers:
            tools |= server.descriptions
        return tools

    async def run(self, tool: str, argument: str) -> ToolResult:
        """Do one look. Bad input gives an error for the seat, and never raises."""
        look = asyncio.create_task(self._look(tool.strip().lower(), encodable(argument)))
        self._looks.add(look)
        look.add_done_callback(self._looks.discard)
        return await look

    async def aclose(self) -> None:
        """Cancel the looks under way, and end their processes."""
        for look in self._looks:
            look.cancel()
        await asyncio.gather(*self._looks, return_exceptions=True)
        await asyncio.gather(*(server.aclose() for server in self._servers))
        for threads in (self._reader, self._scripts):
            threads.shutdown(wait=False, cancel_futures=True)

    async def _look(self, tool: str, argument: str) -> ToolResult:
        await asyncio.to_thread(import_module, "madcap_tui.tools.results")
        from madcap_tui.tools.results import CannotRunError, LookError, finished

        try:
            if tool == "python":
                result = await _in_thread(self._scripts, partial(_run_script, argument))
            elif tool in _REPOSITORY_TOOLS and self._roots:
                result = await self._look_at_repository(tool, argument)
            elif tool == "check" and self._roots and self._checks:
                result = await self._check(argument.strip().strip("`'\""))
            elif server := next((each for each in self._servers if tool in each.allowed), None):
                result = await server.call(tool, argument)
            else:
                raise LookError(
                    f"There is no tool `{one_line(tool)[:60]}`. Use {', '.join(self.descriptions)}."
                )
        except LookError as error:
            result = error.result
        except CannotRunError as error:
            result = ToolResult(outcome="cannot run here", text=str(error))
        except (OSError, ValueError, RecursionError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            result = ToolResult(outcome="error", text=f"That cannot be read ({cause}). Try another path.")
        except Exception as error:  # No argument that a model makes up may end the run.
            result = ToolResult(outcome="cannot run here", text=f"The tool failed ({type(error).__name__}).")
        return await asyncio.to_thread(finished, result, self._known_secrets)

    async def _look_at_repository(self, tool: str, argument: str) -> ToolResult:
        """Looks that overlap share one reading of the files. The next round reads them afresh."""
        self._reading.append((tool, argument))
        try:
            return await _in_thread(self._reader, partial(self._read, tool, argument))
        finally:
            self._reading.remove((tool, argument))
            if not self._reading:
                self._round = None

    def _read(self, tool: str, argument: str, cancelled: threading.Event) -> ToolResult:
        from madcap_tui.tools.files.listing import list_files
        from madcap_tui.tools.files.reading import read_file
        from madcap_tui.tools.files.repository import Deadline, Repository
        from madcap_tui.tools.files.searching import prefilter_for, search

        repository, prefilter = self._round = self._round or (
            Repository(self._roots, self._known_secrets, self._tree_at),
            prefilter_for(lambda: [wanted for name, wanted in self._reading.copy() if name == "search"]),
        )
        if tool == "search":
            return search(repository, argument, Deadline(cancelled), prefilter)
        return (list_files if tool == "list" else read_file)(repository, argument, Deadline(cancelled))

    def read_ahead(self) -> None:
        """Start to read a revision while the first seat thinks. A failure is left for a look to meet."""
        if self._revision:
            with suppress(RuntimeError):  # The run has ended already.
                self._reader.submit(lambda: self._stored_tree.read_ahead())

    def _tree_at(self, root: Path) -> "Tree":
        from madcap_tui.store.attachments.git_rules import excluded_by
        from madcap_tui.tools.files.tree import FilteredTree
        from madcap_tui.tools.git.entries import working_tree

        is_stored = self._revision and root == self._roots[0]
        tree = self._stored_tree if is_stored else working_tree(root)
        return FilteredTree(tree, root, excluded_by(root, root, self._exclude)) if self._exclude else tree

    @cached_property
    def _stored_tree(self) -> "StoredTree":
        """A revision never changes, so what was read of it serves later rounds too."""
        from madcap_tui.tools.git.command import Git
        from madcap_tui.tools.git.stored_tree import StoredTree

        assert self._revision
        return StoredTree(Git(self._roots[0]), self._revision)

    def _is_checked_out(self) -> bool:
        from madcap_tui.tools.git.command import Git
        from madcap_tui.tools.git.entries import is_checked_out

        return not self._revision or is_checked_out(Git(self._roots[0]), self._revision)

    async def _check(self, name: str) -> ToolResult:
        await asyncio.to_thread(import_module, "madcap_tui.tools.check.running")
        from madcap_tui.tools.check.running import run_check
        from madcap_tui.tools.results import CannotRunError, LookError

        if name not in self._checks:
            raise LookError(
                f"There is no such check. Give just one of these names: {', '.join(self._checks)}."
            )
        if not self._sandbox:
            raise CannotRunError("A check runs only in bubblewrap (Linux) or sandbox-exec (macOS).")
        if not await asyncio.to_thread(self._is_checked_out):
            raise CannotRunError("A check runs on the working tree, which is not the code under review.")
        path = os.pathsep.join(self._path)
        return await run_check(self._checks[name], self._roots, self._sandbox, path, self._exclude)

    @cached_property
    def _trusted_path(self) -> str:
        """For what runs outside the sandbox: never the repository, whose `.venv/bin` may be on the PATH."""
        return os.pathsep.join(
            each for each in self._path if not any(map(Path(each).resolve().is_relative_to, self._roots))
        )

    @cached_property
    def _sandbox(self) -> str | None:
        name = _SANDBOXES.get(sys.platform)
        return shutil.which(name, path=self._trusted_path) if name else None


def _run_script(source: str, cancelled: threading.Event) -> ToolResult:
    from madcap_tui.tools.python.running import run_script

    return run_script(source, cancelled)


async def _in_thread(
    threads: ThreadPoolExecutor, work: Callable[[threading.Event], ToolResult]
) -> ToolResult:
    """The work is told when nobody waits for it any more."""
    cancelled = threading.Event()
    try:
        return await asyncio.get_running_loop().run_in_executor(threads, work, cancelled)
    finally:
        cancelled.set()
