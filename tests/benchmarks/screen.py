"""The app in a real terminal device, 160 by 45."""

import os
import statistics
import sys
import time
from pathlib import Path

from tests.benchmarks.reference import MADCAP, Reference, home_for, panel, peak_megabytes, prose, report
from tests.benchmarks.stored import converse, multiply
from tests.ui.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Type a question")
Empty().run()
"""


def cpu_seconds(screen):
    fields = Path(f"/proc/{screen.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def megabytes(screen):
    return peak_megabytes(Path(f"/proc/{screen.process.pid}/status").read_text())


def first_frame():
    def launch(command, environ):
        with Terminal(command, environ) as screen:
            return screen.shows("Type a question") - screen.launched

    with Reference() as server, home_for(server) as environ:
        pairs = [
            (launch(MADCAP, environ), launch([sys.executable, "-c", EMPTY_APP], environ)) for _ in range(11)
        ]
    ours, empty = map(statistics.median, zip(*pairs, strict=True))
    report(
        "First frame, against an empty Textual app", f"{ours:.2f} s, {ours / empty:.2f} ×", "at most 2.2 ×"
    )


def first_words():
    with Reference() as server, home_for(server) as environ, Terminal(MADCAP, environ) as screen:
        screen.shows("Type a question")
        for letter in "Which queue?":
            screen.type(letter)
            screen.idle(0.1)
        entered = screen.type("\r")
        rephrasing, answer = screen.shows("Neutral"), screen.shows("Opening")
        # The words of a rephrasing start after the JSON that opens it, a sixth of the way in.
        written = server.calls[0].first_token + 8 / server.rate
        report(
            "First words on screen, after the model wrote them",
            f"{rephrasing - written:.2f} s",
            "at most 0.1 s",
        )
        report("First words of the answer, after Enter", f"{answer - entered:.2f} s", "at most 1.7 s")
        report(
            "Debate in the app, from Enter to the verdict",
            f"{screen.shows('HIGH') - entered:.1f} s",
            "at most 21.3 s",
        )


def vote():
    with (
        Reference(slower={"gemma": 10}) as server,
        home_for(server) as environ,
        Terminal([*MADCAP, "--panel", panel(5)], environ) as screen,
    ):
        screen.shows("Type a question")
        screen.type("Which queue?")
        screen.idle(1)
        entered = screen.type("\r")
        report(
            "Vote of five in the app, one of them 10 s slower",
            f"{screen.shows('HIGH') - entered:.2f} s",
            "at most 6.2 s",
        )


def typing_while(what, environ, args, marker, target):
    with Terminal([*MADCAP, *args], environ) as screen:
        screen.shows(marker)
        screen.idle(1)
        began, used, delays = time.monotonic(), cpu_seconds(screen), []
        # Letters that nothing else on the screen holds.
        for letter in map(chr, range(0x430, 0x430 + 32)):
            for key in (letter, letter.upper()):
                sent = screen.type(key)
                delays.append(screen.shows(key) - sent)
                screen.idle(0.137)
        share = (cpu_seconds(screen) - used) / (time.monotonic() - began)
        echo = statistics.quantiles(delays, n=20)[-1]
        report(what, f"{echo * 1000:.0f} ms, {share:.0%} of a core, {megabytes(screen):.0f} MB", target)


def keys():
    with Reference(rate=1e9, first_token=0, ballot_tokens=2000) as server, home_for(server) as environ:
        converse(environ, debates=56)
        server.rate = 100
        args = ["Which queue?", "--continue", "--panel", panel(5)]
        typing_while(
            "Key to echo (p95), five streams over 500 finished turns",
            environ,
            args,
            "votes",
            "50 ms, 35%, 150 MB",
        )
    with Reference(rate=400, answer="Opening " + prose(5000, 50)) as server, home_for(server) as environ:
        typing_while(
            "Key to echo (p95), a 20,000-character reply at 400 tokens/s",
            environ,
            ["Which queue?"],
            "Opening",
            "",
        )


def open_and_search_the_history(environ):
    with Terminal(MADCAP, environ) as screen:
        screen.shows("Type a question")
        screen.idle(1.5)
        pressed = screen.type("\x1bOR")
        opened = screen.shows("9999") - pressed
        screen.type("/")
        screen.idle(0.5)
        pressed = screen.type("4321")
        return opened, screen.shows("question 4321") - pressed


def large_screens():
    with Reference(rate=1e9, first_token=0, ballot_tokens=2000) as server, home_for(server) as environ:
        converse(environ, debates=1)
        multiply(environ, runs=10_000)
        trials = [open_and_search_the_history(environ) for _ in range(9)]
        for what, times in zip(("open", "search"), zip(*trials, strict=True), strict=True):
            report(
                f"History of 10,000 runs in the app: {what}, median of nine",
                f"{statistics.median(times):.2f} s, slowest {max(times):.2f}",
                "0.1 s",
            )
        server.rate = 60
        typing_while(
            "Key to echo (p95), fifteen streams", environ, ["Which queue?", "--panel", panel(15)], "votes", ""
        )


def main():
    first_frame()
    first_words()
    vote()
    keys()
    large_screens()
