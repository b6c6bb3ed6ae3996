"""Puts stand-ins for both agents in a folder, to be the whole of PATH."""

import json
import os
import sys
import time
from pathlib import Path

from tests.agents.hiding import COMMANDS
from tests.debaters import DEFAULTS

CLAUDE, CODEX = "claude-code/sonnet", "codex/gpt-5"
REPLIES = {kind: reply for kind, reply in DEFAULTS.items() if not callable(reply)}


class StandIns:
    def __init__(self, folder: Path):
        self.home, self.bin, self.temporary = folder / "user", folder / "bin", folder / "temporary"
        for each in (self.home, self.bin, self.temporary):
            each.mkdir()
        source = Path(__file__).with_name("stand_in.py").read_text(encoding="utf-8")
        for command in COMMANDS:
            (self.bin / command).write_text(f"#!{sys.executable} -IS\n{source}", encoding="utf-8")
            (self.bin / command).chmod(0o755)
        self.environ = {"PATH": str(self.bin), "HOME": str(self.home), "TMPDIR": str(self.temporary)}
        self.play()

    def play(self, claude=None, codex=None, **replies):
        script = {"claude": claude or {}, "codex": codex or {}, "replies": REPLIES | replies}
        (self.home / "script.json").write_text(json.dumps(script), encoding="utf-8")

    @property
    def runs(self):
        log = self.home / "runs.jsonl"
        lines = log.read_text(encoding="utf-8").split("\n")[:-1] if log.exists() else []
        return list(map(json.loads, lines))

    @property
    def calls(self):
        """The runs that asked a model."""
        return [run for run in self.runs if "prompt" in run]

    @property
    def left_behind(self):
        """Processes and folders."""
        pids = [pid for call in self.calls for pid in call["pids"]]
        return [
            *filter(is_running, pids),
            *(run["folder"] for run in self.runs if Path(run["folder"]).exists()),
        ]


def is_running(pid):
    """An orphan that nobody reaps is dead all the same."""
    try:
        os.kill(pid, 0)
        return sys.platform != "linux" or ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
