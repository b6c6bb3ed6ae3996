"""Prints the result of a run as plain text."""

import re
import sys
import textwrap
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

from madcap_tui.checks.ledger import ledger
from madcap_tui.cli.findings import print_findings
from madcap_tui.cli.terminal import out, out_tables, out_wrapped, width_of
from madcap_tui.core.domain import Quote
from madcap_tui.core.state import RunState
from madcap_tui.core.text import one_line
from madcap_tui.parsing.citations import block
from madcap_tui.parsing.markdown.parser import markdown
from madcap_tui.report import evidence, phrases
from madcap_tui.report.panel_tables import all_tables
from madcap_tui.report.result import ResultParts, readable, result_parts
from madcap_tui.report.tables import Table

_COLOURS = {"high": "green", "medium": "yellow", "low": "red"}


def print_verdict(state: RunState, record: str | None) -> None:
    result = result_parts(state)
    assert result
    if state.started.change:
        print_findings(state)
    else:
        _ruling(result, state)
    _label(result, state, record)


def _ruling(result: ResultParts, state: RunState) -> None:
    _given(result, state)
    if result.question:
        out_wrapped(f"Question: {result.question}\n", dim=True)
    # A ballot may be a line of code, with no backticks to say so.
    (out if state.is_vote else out_wrapped)(result.answer.strip("\n"), bold=True)
    for line in phrases.result_notices(state):
        out_wrapped(line, fg="yellow")
    if result.explanation:
        out_wrapped()
        _prose(result.explanation)
    _section("Objections that the Judge accepted", "\n".join(f"  - {each}" for each in result.accepted))
    _section(result.position_title, result.position)
    if tables := all_tables(state):
        out_wrapped()
        out_tables(tables)
    _facts(state)
    _section(phrases.UNCERTAIN_TITLE, result.uncertainty)
    _objections(state)
    for exhibit in result.exhibits:
        out_wrapped(f"\n{exhibit.label}:", bold=True)
        _prose(block(exhibit))


def _given(result: ResultParts, state: RunState) -> None:
    if result.given and state.decision:
        stood = state.decision.given_answer == "stood"
        out_wrapped(f"{result.given}\n", fg="green" if stood else "red", bold=True)


def _section(title: str, text: str) -> None:
    if text:
        out_wrapped(f"\n{title}:", bold=True)
        _prose(text)


def _prose(text: str) -> None:
    """Print Markdown as written, except that a terminal gets each table in columns that fit it."""
    text = text.strip("\n")
    if not width_of(sys.stdout):
        out(text)
        return
    lines, done = re.split(r"\r\n?|\n", text), 0
    for first, end, table in _tables(text):
        if before := lines[done:first]:
            out_wrapped("\n".join(before))
        out_tables([table])
        done = end
    if rest := lines[done:]:
        out_wrapped("\n".join(rest))


def _tables(text: str) -> Iterator[tuple[int, int, Table]]:
    """Find each table that stands outside a list or quotation, with the lines that it takes."""
    for node in SyntaxTreeNode(markdown().parse(text)).children:
        if node.type == "table" and node.map and len(node.children) > 1:
            rows = (row for part in node.children for row in part.children)
            head, *body = ([cell.children[0].content for cell in row.children] for row in rows)
            yield *node.map, Table("", head, body)


def _facts(state: RunState) -> None:
    facts = evidence.facts_of(state)
    if facts.checked:
        out_wrapped(f"\n{evidence.CHECKED_TITLE}:", bold=True)
    scripts = evidence.scripts_once((each.quote for each in facts.checked), state)
    for each, script in zip(facts.checked, scripts, strict=True):
        out_wrapped(f"  - {one_line(each.fact)}")
        _quote(each.quote, script, state)
    if facts.recalled:
        out_wrapped(f"\n{evidence.RECALLED_TITLE}:", bold=True)
    for line in facts.recalled:
        out_wrapped(f"  - {one_line(line)}")


def _quote(quote: Quote, script: str, state: RunState) -> None:
    out_wrapped(f"    {evidence.quote_line(quote, state)}", fg=None if quote.verified else "yellow")
    if script:
        out(textwrap.indent(script, "      "), dim=True)


def _objections(state: RunState) -> None:
    """Print the objections and their rulings, bar the accepted ones, which stand with the verdict."""
    ruled = [(each.objection, each.outcome.status) for each in ledger(state) if each.outcome]
    if others := [(objection, status) for objection, status in ruled if status != "accepted"]:
        out_wrapped("\nObjections:", bold=True)
    for objection, status in others:
        line = f"  O{objection.number} {objection.severity}, {status}: {readable(objection.text, state)}"
        out_wrapped(line, fg="red" if status == "open" else None)
        scripts = evidence.scripts_once(objection.quotes, state)
        for quote, script in zip(objection.quotes, scripts, strict=True):
            _quote(quote, script, state)


def _label(result: ResultParts, state: RunState, record: str | None) -> None:
    """Print the label. It comes last, so that it is in view however long the rest."""
    confidence = result.label.confidence
    out_wrapped()
    _given(result, state)
    out_wrapped(f"Confidence: {phrases.badge(confidence)}", fg=_COLOURS[confidence], bold=True)
    out_wrapped(phrases.label_summary(result.label, result.uncertainty))
    for holds, line in phrases.chain(state):
        out_wrapped(f"  {line}" if result.label.chain else f"  - {line}", dim=holds)
    if record:
        out_wrapped(f"By your ratings, {record}.")
    for caveat in phrases.caveats(state):
        out_wrapped(caveat, fg="yellow")
