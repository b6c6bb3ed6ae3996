"""The app in a terminal device of its own, as a user has it. POSIX only."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time
from contextlib import suppress


class Terminal:
    """Use as a context manager."""

    def __init__(self, command, environ, size=(160, 45)):
        self._near, self._far = pty.openpty()
        self.resize(*size)
        self._settings = termios.tcgetattr(self._far)
        self.written = bytearray()
        environ = {name: value for name, value in environ.items() if name not in ("COLUMNS", "LINES")}
        self.launched = time.monotonic()
        self.process = subprocess.Popen(
            command,
            env=environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"},
            stdin=self._far,
            stdout=self._far,
            stderr=self._far,
            start_new_session=True,
            # As its controlling terminal, this sends the app SIGWINCH and SIGHUP.
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.hang_up()
        self.process.wait()
        os.close(self._far)

    def type(self, text):
        os.write(self._near, text.encode())
        return time.monotonic()

    def resize(self, width, height):
        fcntl.ioctl(self._near, termios.TIOCSWINSZ, struct.pack("HHHH", height, width, 0, 0))

    def hang_up(self):
        """Close the window."""
        if self._near is not None:
            os.close(self._near)
            self._near = None

    def shows(self, text, seconds=60):
        since, deadline = len(self.written), time.monotonic() + seconds
        while self.written.find(text.encode(), since) < 0:
            since = max(since, len(self.written) - len(text.encode()))
            if time.monotonic() > deadline or not self._read(deadline - time.monotonic()):
                raise TimeoutError(text)
        return time.monotonic()

    def idle(self, seconds):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            self._read(left)

    def exit_status(self, seconds=30):
        deadline = time.monotonic() + seconds
        while self._near is not None and time.monotonic() < deadline:
            running = self.process.poll() is None
            if not self._read(0.02) and not running:
                break
        return self.process.wait(max(0, deadline - time.monotonic()))

    @property
    def is_as_it_was(self):
        """Echo is back on, the cursor shows, and the alternate screen and the mouse are off."""
        undone = [(b"?25l", b"?25h"), (b"?1049h", b"?1049l"), (b"?1000h", b"?1000l"), (b"?2004h", b"?2004l")]
        return termios.tcgetattr(self._near) == self._settings and all(
            self.written.rfind(done) < self.written.rfind(undo) for done, undo in undone
        )

    def _read(self, seconds):
        before = len(self.written)
        if select.select([self._near], [], [], max(0, seconds))[0]:
            with suppress(OSError):
                self.written += os.read(self._near, 1 << 16)
        return len(self.written) > before
