"""The result of a run as plain text."""

import re
import sys
from collections.abc import Iterator

from madcap_tui.checks.ledger import ledger
from madcap_tui.cli.terminal import say, show, show_tables, width_of
from madcap_tui.core.state import RunState
from madcap_tui.parsing.citations import block
from madcap_tui.parsing.markdown.parser import markdown
from madcap_tui.report import phrases
from madcap_tui.report.panel_tables import report
from madcap_tui.report.result import ResultParts, readable, result_parts
from madcap_tui.report.tables import Table

_COLOURS = {"high": "green", "medium": "yellow", "low": "red"}


def show_verdict(state: RunState, record: str | None) -> None:
    result = result_parts(state)
    assert result
    if result.question:
        say(f"Question: {result.question}\n", dim=True)
    # A ballot may be a line of code, with no backticks to say so.
    (show if state.is_vote else say)(result.answer.strip("\n"), bold=True)
    for line in phrases.standing(state):
        say(line, fg="yellow")
    if result.explanation:
        say()
        _prose(result.explanation)
    _section("Objections that the Judge accepted", "\n".join(f"  - {each}" for each in result.accepted))
    _section(result.position_title, result.position)
    if tables := report(state):
        say()
        show_tables(tables)
    _section("Still uncertain", result.uncertainty)
    _objections(state)
    for exhibit in result.exhibits:
        say(f"\n{exhibit.label}:", bold=True)
        _prose(block(exhibit))
    _label(result, state, record)


def _section(title: str, text: str) -> None:
    if text:
        say(f"\n{title}:", bold=True)
        _prose(text)


def _prose(text: str) -> None:
    """A terminal gets each table in columns that fit it. A file or a pipe gets the Markdown as written."""
    text = text.strip("\n")
    if not width_of(sys.stdout):
        show(text)
        return
    lines, done = re.split(r"\r\n?|\n", text), 0
    for first, end, table in _tables(text):
        if before := lines[done:first]:
            say("\n".join(before))
        show_tables([table])
        done = end
    if rest := lines[done:]:
        say("\n".join(rest))


def _tables(text: str) -> Iterator[tuple[int, int, Table]]:
    """Each table that stands outside a list or quotation, with the lines that it takes."""
    rows: list[list[str]] = []
    lines = None
    for token in markdown().parse(text):
        if token.type == "table_open" and token.level == 0:
            rows, lines = [], token.map
        elif lines and token.type == "tr_open":
            rows.append([])
        elif lines and token.type == "inline":
            rows[-1].append(token.content)
        elif lines and token.type == "table_close":
            if rows[1:]:
                yield lines[0], lines[1], Table("", rows[0], rows[1:])
            lines = None


def _objections(state: RunState) -> None:
    """Those that were accepted stand with the ruling."""
    ruled = [(each.objection, each.outcome.status) for each in ledger(state) if each.outcome]
    if others := [(objection, status) for objection, status in ruled if status != "accepted"]:
        say("\nObjections:", bold=True)
    for objection, status in others:
        say(
            f"  O{objection.number} {objection.severity}, {status}: {readable(objection.text, state)}",
            fg="red" if status == "open" else None,
        )


def _label(result: ResultParts, state: RunState, record: str | None) -> None:
    """It comes last, so that it is in view however long the rest."""
    confidence = result.label.confidence
    say(f"\nConfidence: {phrases.badge(confidence)}", fg=_COLOURS[confidence], bold=True)
    say(phrases.label_summary(result.label))
    for holds, line in phrases.chain(state):
        say(f"  {line}" if result.chain else f"  - {line}", dim=holds)
    if record:
        say(f"By your ratings, {record}.")
    for caveat in phrases.caveats(state):
        say(caveat, fg="yellow")
