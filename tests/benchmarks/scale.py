"""Ten times the input, through the command line, on models that take no time."""

import json
import random
import statistics
import time
from contextlib import contextmanager
from pathlib import Path

from madcap_tui.store.history.runs import History
from madcap_tui.ui.screens.history import MAX_SHOWN
from tests.benchmarks.reference import Reference, home_for, madcap, panel, prose, report
from tests.benchmarks.stored import converse, multiply


@contextmanager
def instant(**settings):
    with Reference(rate=1e9, first_token=0, **settings) as server, home_for(server) as environ:
        yield environ, Path(environ["MADCAP_HOME"])


def reply(characters):
    with instant(answer=prose(characters // 4, characters // 400)) as (environ, _):
        return madcap(environ, "ask", "Which queue?")


def folder(files):
    with instant() as (environ, home):
        for number in range(files):
            (path := home / "project" / str(number % 40) / f"{number}.py").parent.mkdir(
                parents=True, exist_ok=True
            )
            path.write_text("".join(f"value_{line} = compute({number}, {line})\n" for line in range(40)))
        return madcap(environ, "ask", "Which queue?", "-f", home / "project")


def conversation(questions):
    with instant() as (environ, _):
        converse(environ, questions - 1)
        return madcap(environ, "ask", "Which queue?", "--continue")


def members(size):
    with instant() as (environ, _):
        return madcap(environ, "ask", "Which queue?", "--panel", panel(size))


def history(runs):
    with instant() as (environ, home):
        converse(environ, 1)
        multiply(environ, runs)
        for what, query in (("Open", ""), ("Search", "베이스 nowhere")) if runs == 10_000 else ():
            report(
                f"{what} a history of 10,000 runs",
                f"{median_ms(lambda query=query: History(home).search(query, MAX_SHOWN)):.0f} ms",
                "under 100 ms",
            )
        return madcap(environ, "history", "search", "베이스", "--json")


def lab(rows):
    with instant() as (environ, home):
        chance = random.Random(1)
        lines = (
            {"id": at, "gold": "A", "answers": {name: chance.choice("AAAABCD") for name in "abcde"}}
            for at in range(rows)
        )
        (home / "votes.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        return madcap(environ, "lab", home / "votes.jsonl", "--panel", "a,b,c,d,e")


def evaluation(questions):
    with instant(ballot_tokens=50) as (environ, home):
        (home / "questions.csv").write_text(
            "question,gold\n" + "".join(f"Which {'q' * at}?,42\n" for at in range(questions))
        )
        return madcap(environ, "eval", home / "questions.csv", "--mode", "vote")


def median_ms(work):
    def once():
        began = time.perf_counter()
        work()
        return (time.perf_counter() - began) * 1000

    return statistics.median(once() for _ in range(7))


def main():
    for what, measure, large in (
        ("characters of reply", reply, 20_000),
        ("files in a folder", folder, 2_000),
        ("questions in a conversation", conversation, 50),
        ("members of a panel", members, 30),
        ("stored runs", history, 10_000),
        ("rows of a lab file", lab, 100_000),
        ("questions of an eval", evaluation, 500),
    ):
        few, many = measure(large // 10), measure(large)
        figures = f"{few.seconds:.1f} → {many.seconds:.1f} s, {few.megabytes:.0f} → {many.megabytes:.0f} MB"
        report(f"{large // 10:,} → {large:,} {what}", figures, "at most about 10 ×")
    with instant() as (environ, home):
        (home / "huge.log").write_bytes(b"a line of a log\n" * (180_000_000 // 16))
        report(
            "A 180 MB attachment is refused",
            f"{madcap(environ, 'ask', 'Why?', '-f', home / 'huge.log', expect=2).seconds:.2f} s",
            "at once",
        )
