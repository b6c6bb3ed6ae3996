"""Eight processes on one home, from before it has any file."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.endurance.harness import HABIT, ended, fresh_home, report

PROCESSES = 8


def _together(work):
    with ThreadPoolExecutor(PROCESSES) as pool:
        return list(pool.map(work, range(PROCESSES)))


def _first_runs(home):
    """Each waits for the end of its standard input, which lets them all go at one moment."""
    waiting = [home.start("ask", "Which queue?", "--json", stdin=subprocess.PIPE) for _ in range(PROCESSES)]
    for process in waiting:
        assert "Waiting" in process.stderr.readline()
    return [ran.json["id"] for ran in _together(lambda number: ended(waiting[number]))]


def _at_work(home, first):
    home.done("history", "rate", first, "right")
    home.done("profile", "add", HABIT)
    home.done("history", "list")
    home.done("history", "rate", home.done("ask", "Which queue?", "--json").json["id"], "wrong")


def on_one_home(home):
    firsts = _first_runs(home)
    _together(lambda number: _at_work(home, firsts[number]))
    home.assert_intact()
    assert home.sql("SELECT status, rating, count(*) FROM runs GROUP BY 1, 2") == [
        ("done", "right", PROCESSES),
        ("done", "wrong", PROCESSES),
    ]
    (note,) = home.notes()
    assert (note.count, len({each.run for each in note.evidence})) == (3 * PROCESSES, 2 * PROCESSES)


def on_one_run(home):
    """One of them finishes it. The others are told so, or find it done."""
    process = home.start("ask", "Which queue?")
    home.models.on_call = lambda call: call.kind == "Critique" and process.kill()
    ended(process)
    home.models.on_call = lambda _call: None
    home.models.calls.clear()
    for ran in _together(lambda _: home.run("resume", "last")):
        assert ran.status == 0 or "still going on" in ran.err or "Another process has changed" in ran.err, ran
    assert home.models.kinds == ["Critique", "Answer", "Restatement", "Critique", "Verdict", "Note"]
    home.assert_intact()


def main(_chance, homes=5):
    for _ in range(homes):
        with fresh_home(0.02) as home:
            on_one_home(home)
            on_one_run(home)
    each = homes * PROCESSES
    report(
        f"{PROCESSES} at once on {homes} new homes: runs, ratings and counts kept",
        f"{2 * each}, {2 * each}, {3 * each}: all",
    )
    report(f"{PROCESSES} resumes of one killed run at once, {homes} times: calls made twice", 0)
