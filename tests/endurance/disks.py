"""A full disk and a read-only home."""

import errno
import os
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.endurance.damage import ASK, CHANGE_NOTES, READ_THE_RUNS, furnish
from tests.endurance.harness import fresh_home, report

READS = [*READ_THE_RUNS, ("history", "show", "last"), ("history", "export", "last"), ("profile", "list")]
WRITES = [
    ASK,
    ("eval", "QUESTIONS"),
    ("history", "rate", "last", "right"),
    ("decide", "last", "Wait."),
    *CHANGE_NOTES,
]
# Less the second reader's, which run beside them.
DEBATE_CALLS = 9
# Root passes over permissions, unless it gives up its privileges.
UNPRIVILEGED = ("setpriv", "--bounding-set=-all", "--inh-caps=-all") if os.geteuid() == 0 else ()


@contextmanager
def _small_disk():
    with tempfile.TemporaryDirectory() as folder:
        if subprocess.run(
            ["mount", "-t", "tmpfs", "-o", "size=8m", "madcap", folder], check=False
        ).returncode:
            yield None
            return
        try:
            yield Path(folder)
        finally:
            subprocess.run(["umount", folder], check=True)


def _fill(disk):
    with (disk / "filler").open("ab", buffering=0) as file:
        try:
            while True:
                file.write(bytes(65536))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise


def _reads_and_does_not_write(home, names, **how):
    before = home.contents()
    for command in (*READS, (*ASK, "--no-history")):
        ran = home.run(*command, **how)
        assert ran.status == 0, (command, ran)
    home.models.calls.clear()
    for command in WRITES:
        ran = home.run(*(names.get(word, word) for word in command), **how)
        assert (ran.status, str(home.path) in ran.err, "Check " in ran.err) == (1, True, True), (command, ran)
    assert (home.contents(), home.models.calls) == (before, [])
    return f"{len(READS) + 1} work; {len(WRITES)} name the file and change nothing"


def _full_in_a_run(home, disk, nth, *, freed):
    """The verdict arrives. If room is made before the end, all of the run is stored after all."""
    calls, filler = home.models.calls, disk / "filler"
    calls.clear()
    home.models.on_call = lambda call: (
        _fill(disk) if len(home.models.kinds) == nth else freed and call.kind == "Verdict" and filler.unlink()
    )
    ran = home.run(*ASK, "--json")
    home.models.on_call = lambda _call: None
    filler.unlink(missing_ok=True)
    assert ran.json["verdict"]["answer"] == "Use the database.", ran
    assert (ran.status, "not saved" in ran.err) == ((0, False) if freed else (1, True)), ran
    home.assert_intact()
    calls.clear()
    assert home.done("resume", "last", "--json").json["verdict"] == ran.json["verdict"]
    assert len(home.models.kinds) <= (0 if freed else DEBATE_CALLS - nth + 1)


def main(_chance):
    with fresh_home() as home:
        names = furnish(home, home.run)
        for files_too in (False, True):
            for path in (home.path, home.path / "running", *(home.path.glob("*.*") if files_too else ())):
                path.chmod(0o500 if path.is_dir() else 0o400)
            found = _reads_and_does_not_write(home, names, under=UNPRIVILEGED)
            report(f"A read-only folder{' and files' * files_too}: commands", found)
    with _small_disk() as disk:
        if disk is None:
            report("A full disk", "not measured: this user cannot mount a tmpfs")
            return
        with fresh_home(inside=disk) as home:
            _fill(disk)
            ran = home.run(*ASK)
            assert (ran.status, "free space" in ran.err, home.models.calls) == (1, True, []), ran
            (disk / "filler").unlink()
            names = furnish(home, home.run)
            _fill(disk)
            report("A full disk: commands", _reads_and_does_not_write(home, names))
            with (disk / "export.md").open("w") as output:
                ran = home.run("history", "export", "last", stdout=output)
            assert (ran.status, "No space" in ran.err) == (1, True), ran
            (disk / "filler").unlink()
            for freed, last in ((False, DEBATE_CALLS), (True, DEBATE_CALLS - 2)):
                for nth in range(1, last + 1):
                    _full_in_a_run(home, disk, nth, freed=freed)
                what = (
                    "freed before the end: stored whole"
                    if freed
                    else "for good: verdict shown, and said unsaved"
                )
                report(f"Full from each call of a debate, {what}", f"{last} of {last}")
