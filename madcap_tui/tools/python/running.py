"""Runs a script in a process that has no files and no network."""

import os
import re
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import pydantic_monty as monty

from madcap_tui.checks.secrets.values import MASK
from madcap_tui.core.evidence import ToolResult
from madcap_tui.parsing.scripts import source_of, without_comments
from madcap_tui.tools.python.gaps import Script
from madcap_tui.tools.python.shims import CAUGHT, PRELUDE, SET_ORDER
from madcap_tui.tools.results import MAX_OUTPUT_BYTES, CannotRunError, LookError

MAX_SECONDS = 5.0
MAX_MEMORY = 256_000_000

_STDERR = 2
_STARTING = threading.Lock()
_MAX_SOURCE = 50_000
_MIN_RECURSION = 900
"""Python stops at 1,000 frames. Monty stops far sooner where the calls go through `map` or a `key`."""
_OVER_LIMIT = re.compile(
    r"TimeoutError: .*limit exceeded|MemoryError: .*memory limit|RuntimeError: .*suspension"
)
_STARTS_EMPTY = (
    "[A script sees no file or earlier script, and gets a function of an exhibit only if there is one "
    "version of it. Copy in the code that it needs.]"
)
_WHAT_WORKS = (
    "This says nothing about the code. Plain functions and built-in types work, with math, re, json, "
    "datetime, decimal, itertools, functools and collections; there are no files, packages or network."
)


def run_script(argument: str, cancelled: threading.Event) -> ToolResult:
    if not 0 < len(argument.strip()) <= _MAX_SOURCE:
        raise LookError(f"Give Python source of up to {_MAX_SOURCE:,} characters, such as `print(2 ** 10)`.")
    source = source_of(argument)
    if MASK in source:
        raise CannotRunError(f"The script holds {MASK}, which is not the real value. Use one of your own.")
    script = _parsed(source)
    if gap := script.silent_gap():
        raise CannotRunError(f"In this sandbox {gap}. {_WHAT_WORKS}")
    result, took_a_set = _run(script, source, cancelled)
    # Monty's sets keep the order of insertion, which would pass for proof that Python's do.
    if script.shows_a_set(result.text) or (
        took_a_set and _run(script, source, cancelled, reverse_sets=True)[0] != result
    ):
        raise _unsupported("the result depends on the order of a set, which differs in monty; sort it")
    return result


def _run(
    script: Script, source: str, cancelled: threading.Event, *, reverse_sets: bool = False
) -> tuple[ToolResult, bool]:
    """The result, and whether the script took the items of a set one by one."""
    printed = monty.CollectString(MAX_OUTPUT_BYTES)
    echoes: tuple[str, ...] = ()
    with _session(cancelled) as session:
        # Without a callback, monty prints on the terminal.
        feed = partial(session.feed_run, print_callback=printed)
        feed(f"{PRELUDE}{SET_ORDER}['reverse'] = {reverse_sets}")
        try:
            # A `return` at the top level, or a script's own `repr`, can give a value of any type.
            value = feed(script.code)
            ending = "" if value is None else str(value)
        except (monty.MontyRuntimeError, monty.MontySyntaxError) as error:
            ending, echoes = _traceback(error, script, source)
        for caught in sorted(feed(CAUGHT)):
            if _OVER_LIMIT.match(caught):
                raise _over_limit()
            if script.is_gap(caught):
                raise _unsupported(caught)
        took_a_set = feed(f"{SET_ORDER}['took']")
    text = "\n".join(filter(None, (printed.output.removesuffix("\n"), ending)))
    if not text and script.only_defines:
        raise LookError("The script calls nothing that it defines, so it tested nothing. Add the call.")
    return ToolResult(
        outcome="ok", text=text or "The script ended and printed nothing.", echoes=echoes
    ), took_a_set


def _parsed(source: str) -> Script:
    try:
        return Script(source)
    except SyntaxError as error:
        raise LookError(
            f"The script did not run: {error.msg} at line {error.lineno or 1}. Send Python source alone, "
            "with real line breaks."
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise LookError("The script is too deeply nested, or too odd, to run. Send a simpler one.") from None


@contextmanager
def _session(cancelled: threading.Event) -> Iterator[monty.MontySession]:
    """The blocking interface, since the asynchronous one can abort the interpreter as it exits."""
    limits = monty.ResourceLimits(
        max_feed_duration_secs=MAX_SECONDS, max_total_sleep_secs=MAX_SECONDS, max_memory=MAX_MEMORY
    )
    ended = threading.Event()

    def kill_if_cancelled(worker: int | None) -> None:
        while worker and not ended.wait(0.02):
            if cancelled.is_set():
                with suppress(OSError):
                    os.kill(worker, signal.SIGTERM)
                return

    try:
        with (
            monty.Monty(min_processes=0, max_processes=1, request_timeout=2 * MAX_SECONDS) as pool,
            ExitStack() as stack,
        ):
            with _stderr_withheld():
                session = stack.enter_context(pool.checkout(limits=limits))
            threading.Thread(target=kill_if_cancelled, args=[session.worker_pid], daemon=True).start()
            try:
                yield session
            finally:
                ended.set()
    except monty.MontyCrashedError as error:
        raise _over_limit() from error
    except (monty.MontyError, OSError, RuntimeError) as error:
        raise CannotRunError(f"The sandbox for scripts failed ({error}).") from error


@contextmanager
def _stderr_withheld() -> Iterator[None]:
    """Keep a worker that starts now from inheriting standard error, where it would report its own crash.

    Monty has no option for this, and redirecting the stream would lose what the app draws meanwhile.
    """
    with _STARTING:
        was_inheritable = os.get_inheritable(_STDERR)
        os.set_inheritable(_STDERR, False)
        try:
            yield
        finally:
            os.set_inheritable(_STDERR, was_inheritable)


def _traceback(
    error: monty.MontyRuntimeError | monty.MontySyntaxError, script: Script, source: str
) -> tuple[str, tuple[str, ...]]:
    """The traceback, if Python would have raised this too, and its lines that are no evidence."""
    message, frames = error.display("type-msg"), error.traceback()
    if _OVER_LIMIT.match(message):
        raise _over_limit()
    if isinstance(error, monty.MontySyntaxError) or script.is_gap(message):
        raise _unsupported(message)
    if message.startswith("RecursionError") and len(frames) < _MIN_RECURSION:
        raise _unsupported(f"{message}, sooner than in Python")
    frames = [frame for frame in frames if frames[0].filename == frame.filename]
    numbers = (script.line_of(frame.line) for frame in frames)
    lines = {number: "".join(source.split("\n")[number - 1 : number]).strip() for number in numbers}
    # Other seats read this too, and a comment must not reach them.
    places = [f"  line {at}: {without_comments(line) if '#' in line else line}" for at, line in lines.items()]
    remedy = [_STARTS_EMPTY] if message.startswith("NameError") else []
    preamble = (*remedy, "Traceback (most recent call last):", *places)
    return "\n".join([*preamble, message]), preamble


def _unsupported(message: str) -> CannotRunError:
    return CannotRunError(f"The sandbox runs only a part of Python ({message[:300]}). {_WHAT_WORKS}")


def _over_limit() -> LookError:
    return LookError(
        f"The script was stopped: it may take {MAX_SECONDS:g} seconds and {MAX_MEMORY // 10**6} MB, and "
        f"print {MAX_OUTPUT_BYTES // 10**6} MB. Try a smaller case."
    )
