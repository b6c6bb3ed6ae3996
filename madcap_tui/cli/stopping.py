"""Stops a run on Ctrl+C or SIGTERM, so that it can be resumed."""

import asyncio
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from typing import Any

from madcap_tui.cli.terminal import err, read_reply


def run_until_stopped(work: Awaitable[None]) -> None:
    """Run `work`. If a signal stops it, raise KeyboardInterrupt once it has wound up."""

    async def stoppable() -> None:
        task = asyncio.ensure_future(work)
        with _handling(signal.SIGTERM, lambda *_: task.get_loop().call_soon_threadsafe(task.cancel)):
            await task

    try:
        asyncio.run(stoppable())
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None


def read_line(prompt: str) -> str:
    """Prompt for a reply. This blocks the event loop, so a signal must interrupt the read itself."""
    err(prompt, end=" ", bold=True)
    interrupt = signal.default_int_handler
    with _handling(signal.SIGINT, interrupt), _handling(signal.SIGTERM, interrupt):
        try:
            return read_reply()
        except KeyboardInterrupt:
            raise asyncio.CancelledError from None


@contextmanager
def _handling(number: signal.Signals, handler: Callable[..., Any]) -> Iterator[None]:
    before = signal.signal(number, handler)
    try:
        yield
    finally:
        signal.signal(number, before)
