"""Leaving cleanly when the terminal is closed or the process is told to end.

Windows has neither signal: it ends the process, whose run is then found stopped, as after a kill.
"""

import asyncio
import io
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

if sys.platform == "win32":

    def on_exit_signal(callback: Callable[[], object]) -> None:
        pass

    @contextmanager
    def surviving_hang_up() -> Iterator[None]:
        yield

else:

    def on_exit_signal(callback: Callable[[], object]) -> None:
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, callback)

    class _Terminal(io.FileIO):
        def write(self, data: "ReadableBuffer", /) -> int:
            try:
                return super().write(data)
            except OSError:
                # Not every shell passes the terminal's own signal on.
                os.kill(os.getpid(), signal.SIGHUP)
                return memoryview(data).nbytes

    @contextmanager
    def surviving_hang_up() -> Iterator[None]:
        """Ignore failed writes to the terminal, which would end Textual's writer thread and hang it."""
        usual = sys.__stderr__
        assert usual
        terminal = io.BufferedWriter(_Terminal(usual.fileno(), "w", closefd=False))
        sys.__stderr__ = io.TextIOWrapper(terminal, usual.encoding, usual.errors)  # type: ignore[misc]
        try:
            yield
        finally:
            sys.__stderr__ = usual  # type: ignore[misc]
