"""Whole runs on the thinking timing, and what they pay to read an attachment."""

from tests.benchmarks.cache import readings
from tests.benchmarks.reference import FIRST_TOKEN, RATE, panel, report
from tests.benchmarks.schedule import FLOOR, run

THINKING = 400
# The answer, the rebuttal, both critiques and the verdict need thought. The second critique is ten tokens.
DEBATE_FLOOR = FLOOR + FIRST_TOKEN + (10 + 5 * THINKING) / RATE
VOTE_FLOOR = 2 * FIRST_TOKEN + (40 + THINKING + 250) / RATE


def main():
    for name, options, floor, target in (
        ("Debate", (), DEBATE_FLOOR, 1.1),
        ("Vote of three", ("--panel", panel(3)), VOTE_FLOOR, 1.05),
    ):
        seconds = run(*options, "--effort", "high", thinking=THINKING)[0].to_verdict
        report(
            f"{name}, to the verdict",
            f"{seconds:.1f} s, {seconds / floor:.2f} × floor",
            f"at most {target} ×",
        )
    report("Readings of an attachment paid for in a two-round debate", f"{readings():.2f}", "at most 3.7")
