"""Starts other programs so that they get none of the user's keys, and never outlive MADCAP."""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from madcap_tui.core.nesting import SEAT_MARK

# What a program needs to start, to find its own sign-in, and to reach the network.
INHERITED = (
    *("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "TMPDIR"),
    *("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"),
    *("DBUS_SESSION_BUS_ADDRESS", "VOLTA_HOME", "ASDF_DATA_DIR", "MISE_DATA_DIR"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
    *("http_proxy", "https_proxy", "all_proxy", "no_proxy"),
    *("SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS"),
)
SECONDS_TO_CLOSE_PIPES = 1

# It reads the process group, then waits for its input to close. Its waits are in twentieths of a second.
_WATCHDOG = """
read group; read grace
outlasts() {
    left=$1
    while kill -s 0 -- "-$group"; do
        [ "$left" -gt 0 ] || return 0
        sleep 0.05; left=$((left - 1))
    done
    return 1
}
if [ -n "$group" ] && outlasts "${grace:-0}"; then
    kill -s TERM -- "-$group"
    outlasts 40 && kill -s KILL -- "-$group"
fi
rm -rf "$1"
"""


def find_on_path(command: str, environ: Mapping[str, str]) -> str | None:
    """Find a program. A relative entry of PATH is skipped: it could name a file under review."""
    folders = filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep))
    return shutil.which(command, path=os.pathsep.join(folders))


def child_environment(environ: Mapping[str, str], extra: Sequence[str]) -> dict[str, str]:
    """The variables that any program needs, and the extra ones that are named."""
    return {name: environ[name] for name in (*INHERITED, *extra) if name in environ} | {SEAT_MARK: "1"}


class Watchdog:
    """A shell that kills one program's process group, and deletes its temporary `folder`.

    It does so when its input closes, which happens even if MADCAP is killed.
    """

    def __init__(self, search_path: str) -> None:
        self.folder = Path(tempfile.gettempdir(), f"madcap-{os.urandom(8).hex()}")
        self._process: Process | None = None
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "madcap-watchdog", self.folder],
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            cwd="/",
            env={"PATH": os.pathsep.join([os.defpath, search_path])},
            start_new_session=True,
        )
        assert self._shell.stdin
        self._input = self._shell.stdin
        # Made last, so that it never exists unwatched.
        self.folder.mkdir(mode=0o700)

    async def spawn(
        self,
        command: Sequence[str],
        environ: Mapping[str, str],
        *,
        stderr: int,
        stdin: int = PIPE,
        cwd: Path | None = None,
        longest_line: int = 2**16,
    ) -> Process:
        """Start the program, by default in an empty folder."""
        if cwd is None:
            (cwd := self.folder / "empty").mkdir()
        self._process = await asyncio.create_subprocess_exec(
            *command,
            stdin=stdin,
            stdout=PIPE,
            stderr=stderr,
            cwd=cwd,
            env=environ,
            start_new_session=True,
            limit=longest_line,
        )
        self._tell(self._process.pid)
        return self._process

    def release(self, *, grace_seconds: int = 0) -> None:
        """Have the program killed, unless it exits within the grace period."""
        if grace_seconds and self._process and not self._input.closed:
            self._tell(20 * grace_seconds)
        self._input.close()

    async def wait(self) -> None:
        # Polled, since a waiting thread for each seat would fill the pool.
        while self._shell.poll() is None:  # noqa: ASYNC110
            await asyncio.sleep(0.005)

    def close(self) -> None:
        """Release it, and block until the folder is gone."""
        self.release()
        self._shell.wait()

    async def aclose(self) -> None:
        """Kill the program, and drain its output, since its pipes close only then."""
        self.release()
        await self.wait()
        if self._process:
            with suppress(TimeoutError):
                async with asyncio.timeout(SECONDS_TO_CLOSE_PIPES):
                    await self._process.communicate()

    def _tell(self, number: int) -> None:
        with suppress(BrokenPipeError):
            self._input.write(b"%d\n" % number)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is deleted even if MADCAP is killed, except on Windows, which has no shell."""
    if sys.platform == "win32":
        with tempfile.TemporaryDirectory(prefix="madcap-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
    else:
        with closing(Watchdog(os.environ.get("PATH", ""))) as watchdog:
            yield watchdog.folder
