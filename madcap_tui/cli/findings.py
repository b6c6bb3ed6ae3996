"""Prints what a code review found as plain text."""

import textwrap

from madcap_tui.cli.terminal import out, out_wrapped
from madcap_tui.core.panels import CheckedFinding
from madcap_tui.core.state import RunState
from madcap_tui.core.text import clipped, one_line
from madcap_tui.report import code_review

_MAX_LINE_LENGTH = 200


def print_findings(state: RunState) -> None:
    change, review = state.started.change, code_review.review_of(state)
    assert change
    out_wrapped(review.headline, fg="red" if review.blocks else "green", bold=True)
    out_wrapped(code_review.scope_of(change), dim=True)
    for finding in review.standing:
        _finding(finding, state)
    if review.not_reviewed:
        out_wrapped("\nNot reviewed:", fg="yellow", bold=True)
        out_wrapped("\n".join(f"  - {each}" for each in review.not_reviewed))
    if rest := f"{review.set_aside} {code_review.left_out(change)}".strip():
        out_wrapped(f"\n{rest}", dim=True)
    if ruling := code_review.ruling_of(state):
        out_wrapped(f"\nThe Judge's advice: {ruling}")


def _finding(finding: CheckedFinding, state: RunState) -> None:
    out(f"\n{code_review.place_of(finding)}", end="  ", bold=True)
    out(code_review.standing_of(finding), fg="red" if finding.severity == "major" else "yellow")
    _code(finding.quote, "  ")
    if title := code_review.title_of(finding):
        out_wrapped(f"  {title}", bold=True)
    out_wrapped(f"  {one_line(finding.text)}")
    for repeat in finding.repeats:
        out_wrapped(f"  {code_review.repeat_line(repeat, finding)}", dim=True)
    out_wrapped(f"  {'✓' if finding.status == 'confirmed' else '–'} {code_review.challenge_line(finding)}")
    for quote in code_review.evidence_for(finding):
        out(f"    {code_review.source_line(quote, state)}", dim=True)
        _code(quote.text, "    ")


def _code(text: str, margin: str) -> None:
    for line in textwrap.dedent(text).strip("\n").splitlines():
        out(f"{margin}│ {clipped(line, _MAX_LINE_LENGTH)}", fg="cyan")
