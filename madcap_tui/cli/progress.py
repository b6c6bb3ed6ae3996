"""Writes lines of progress so that none breaks into a reply that is streaming."""

import sys
from typing import Any

from madcap_tui.cli.terminal import err, out, width_of
from madcap_tui.cli.wrapping import Wrapper


class ProgressWriter:
    def __init__(self, *, to_stdout: bool) -> None:
        self._send = out if to_stdout else err
        self._width = width_of(sys.stdout if to_stdout else sys.stderr)
        self._wrapper: Wrapper | None = None
        self._held: list[tuple[str, dict[str, Any]]] | None = None
        self._mid_line = self._after_heading = False
        self._status_length = 0

    def line(self, text: str = "", **style: Any) -> None:
        """Write a line now, or hold it until the streaming reply has ended."""
        if self._held is None:
            self.interject(text, **style)
        else:
            self._held.append((text, style))
            self._after_heading = False

    def heading(self, text: str, **style: Any) -> None:
        self.line(text if self._after_heading else f"\n{text}", bold=True, **style)
        self._after_heading = True

    def interject(self, text: str, **style: Any) -> None:
        """Write a line at once, even in the middle of a reply."""
        self._end_line()
        self._send(Wrapper(self._width).feed(text) if self._width else text, **style)
        self._after_heading = False

    def status(self, text: str, *, replaces_last: bool) -> None:
        """Write a line to stderr that the next may overwrite. It is dropped while a reply streams."""
        if self._wrapper:
            return
        if self._mid_line:
            overwrites = replaces_last and sys.stderr.isatty()
            sys.stderr.write("\r" if overwrites else "\n")
            text = text.ljust(self._status_length if overwrites else 0)
        self._status_length = len(text)
        err(text, end="", dim=True)
        self._mid_line = True

    def begin_reply(self) -> None:
        self._held, self._after_heading = self._held or [], False

    def stream(self, text: str) -> None:
        if not self._wrapper:
            self._end_line()
            self._wrapper = Wrapper(self._width or sys.maxsize)
        self._send(self._wrapper.feed(text, more_to_come=True) if self._width else text, end="")
        self._mid_line = not text.endswith("\n")

    def end_reply(self) -> None:
        held, self._held, after_heading = self._held or [], None, self._after_heading
        self._end_line()
        for text, style in held:
            self.interject(text, **style)
        self._after_heading = after_heading

    def _end_line(self) -> None:
        if self._mid_line:
            self._send(self._wrapper.feed("") if self._wrapper else "")
        self._wrapper, self._mid_line = None, False
