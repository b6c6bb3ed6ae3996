"""Exports a run as Markdown: a short note for a pull request or, in full, with the debate folded below."""

import re
from collections.abc import Iterable

from madcap_tui.checks.ledger import LedgerEntry, ledger
from madcap_tui.core.domain import Exhibit
from madcap_tui.core.state import RunState
from madcap_tui.report import phrases
from madcap_tui.report.escape import after, code_block, grid, inline, item, joined, plain, quoted
from madcap_tui.report.panel_tables import all_tables, result_tables
from madcap_tui.report.prose import prose
from madcap_tui.report.result import ResultParts, readable, result_parts
from madcap_tui.report.tables import Table
from madcap_tui.report.transcript import caption, transcript

# Matched by its words, since a verdict of 1.0.0 has reasons and no named links.
_DRIFT_DETAILS = re.compile("(?<=The rephrased question drifted):.*", re.DOTALL)


def as_markdown(state: RunState, *, full: bool = False) -> str:
    if not full:
        return note(state) + "\n"
    fold = f"<details>\n<summary>{caption(state)}</summary>"
    return joined(note(state, full=True), fold, transcript(state), "</details>\n")


def note(state: RunState, *, full: bool = False) -> str:
    return joined(result_markdown(state, full=full), _footer(state))


def result_markdown(state: RunState, *, full: bool = False) -> str:
    """Write the debated question and the result. The user's own words are in it only if `full`."""
    if (result := result_parts(state)) is None:
        return _unfinished(state, full=full)
    notices = [phrases.memory_notice(state.recalled), state.rating and f"The user rated it {state.rating}."]
    return joined(
        _question(result.question, state, full=full),
        f"## Verdict: {result.label.confidence} confidence",
        *(f"**{inline(line)}**" for line in (*phrases.caveats(state), *phrases.result_notices(state))),
        plain(result.answer) if state.is_vote else prose(result.answer),
        prose(result.explanation),
        _section(
            "Objections that the Judge accepted",
            "\n".join(item("-", plain(each)) for each in result.accepted),
        ),
        _section(result.position_title, prose(result.position)),
        *map(_table, all_tables(state) if full else result_tables(state)),
        _section("Still uncertain", prose(result.uncertainty)),
        _objections(state, full=full),
        _section("What was checked", _chain(result, state, full=full)),
        *filter(None, notices),
        *map(_exhibit, result.exhibits),
    )


def _unfinished(state: RunState, *, full: bool) -> str:
    question = _question(readable(state.rephrased.text, state) if state.rephrased else "", state, full=full)
    ending = joined("## No verdict", f"The run is unfinished ({state.status}).")
    if not full:
        # A server's error may quote the request.
        return joined(question, ending)
    earlier = prose(readable(state.superseded.answer, state)) if state.superseded else ""
    return joined(
        question,
        ending,
        inline(state.error or ""),
        _section("The verdict before the debate was reopened", earlier),
        *map(_table, all_tables(state)),
        _objections(state, full=True),
    )


def _question(question: str, state: RunState, *, full: bool) -> str:
    attached = state.started.attachments.receipt
    receipt = phrases.receipt(tuple(line for line in attached if full or line.unread or line.tell_seats))
    body = joined(quoted(plain(question)), joined("Attachments:", _bullets(receipt)) if receipt else "")
    return joined("## Question", body) if body else ""


def _chain(result: ResultParts, state: RunState, *, full: bool) -> str:
    """List the label's links. Only `full` has the question's drift, which quotes the user."""
    lines = (line if full else _DRIFT_DETAILS.sub(".", line) for _, line in phrases.chain(state))
    return joined(phrases.label_summary(result.label), _bullets(lines))


def _objections(state: RunState, *, full: bool) -> str:
    """List the objections. A short note has only those that still stand against the result."""
    entries = [each for each in ledger(state) if full or (each.outcome and each.outcome.status == "open")]
    listed = joined(*(_entry(each, state, full=full) for each in entries))
    return _section("Objections" if full else "Open objections", listed)


def _entry(entry: LedgerEntry, state: RunState, *, full: bool) -> str:
    objection, outcome = entry.objection, entry.outcome
    lead = f"**O{objection.number}, {objection.severity}, {outcome.status if outcome else 'not ruled on'}.**"
    if not full:
        return item(
            "-", after(lead, readable(objection.text, state) if objection.critics else "Raised by the user.")
        )
    details = {"Against": entry.claim or objection.exhibit, "Ruling": outcome.reason if outcome else None}
    bullets = _bullets(f"{name}: {readable(text, state)}" for name, text in details.items() if text)
    return item("-", joined(after(lead, readable(objection.text, state)), bullets))


def _exhibit(exhibit: Exhibit) -> str:
    content = exhibit.content
    return _section(
        exhibit.label, prose(content) if exhibit.is_table else code_block(content, exhibit.language)
    )


def _section(title: str, body: str) -> str:
    return joined(f"### {inline(title)}", body) if body else ""


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {inline(line)}" for line in lines)


def _table(table: Table) -> str:
    rows = [list(map(inline, row)) for row in table.rows]
    return _section(
        table.title, joined(grid(list(map(inline, table.head)), rows) if rows else "", _bullets(table.notes))
    )


def _footer(state: RunState) -> str:
    cast = [phrases.cast_summary(state.cast.roles)] if state.seatings else []
    run = [f"MADCAP {state.started.mode} {state.id}", f"{state.started.at:%Y-%m-%d}"]
    return inline(" · ".join([*run, *cast, phrases.spending(state.usage)]))
