"""A run as Markdown fit for a pull request: the verdict first, the debate folded below."""

from collections.abc import Iterable, Sequence
from textwrap import indent

from madcap_tui.export import wording
from madcap_tui.export.inert import after, inline, joined, quoted
from madcap_tui.export.reports import report
from madcap_tui.export.tables import Table
from madcap_tui.export.transcript import caption, transcript
from madcap_tui.rules.ledger import Entry, ledger
from madcap_tui.run_state import RunState


def as_markdown(state: RunState) -> str:
    fold = f"<details>\n<summary>{caption(state)}</summary>"
    return joined(summary(state), fold, transcript(state), "</details>\n")


def summary(state: RunState) -> str:
    entries, receipt = ledger(state), wording.receipt(state.started.attachments.receipt)
    return joined(
        "## Question",
        quoted(state.rephrased.text if state.rephrased else state.started.question),
        joined("Attachments:", _bullets(receipt)) if receipt else "",
        verdict(state),
        "## Objections" if entries else "",
        *map(_entry, entries),
        *map(_table, report(state)),
        _footer(state),
    )


def verdict(state: RunState) -> str:
    if (decision := state.decision) is None:
        earlier = state.superseded
        return joined(
            "## No verdict",
            f"The run is unfinished ({state.status}).",
            inline(state.error or ""),
            after("Before the debate was reopened, the verdict was:", earlier.answer) if earlier else "",
        )
    notices = [wording.memory_notice(state.recalled), state.rating and f"The user rated it {state.rating}."]
    return joined(
        f"## Verdict: {decision.label.confidence} confidence",
        *(f"**{inline(line)}**" for line in (*wording.caveats(state), *wording.standing(state))),
        quoted(decision.answer),
        quoted(decision.explanation),
        after("**Still uncertain:**", decision.uncertainty) if decision.uncertainty else "",
        wording.label_summary(decision.label),
        _bullets(decision.label.reasons),
        *filter(None, notices),
    )


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {inline(line)}" for line in lines)


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return "| " + " | ".join(inline(cell).replace("|", "\\|") for cell in cells) + " |"

    grid = [row(table.head), "|" + " --- |" * len(table.head), *map(row, table.rows)] if table.rows else []
    return joined(f"### {inline(table.title)}", "\n".join(grid), _bullets(table.notes))


def _entry(entry: Entry) -> str:
    objection, outcome = entry.objection, entry.outcome
    lead = f"**O{objection.number}, {objection.severity}, {outcome.status if outcome else 'not ruled on'}.**"
    details = {"Against": entry.claim, "Ruling": outcome.reason if outcome else None}
    body = joined(
        after(lead, objection.text), _bullets(f"{name}: {text}" for name, text in details.items() if text)
    )
    return "- " + indent(body, "  ").lstrip()


def _footer(state: RunState) -> str:
    cast = [wording.cast_summary(state.cast.roles)] if state.seatings else []
    run = [f"MADCAP {state.started.mode} {state.id}", f"{state.started.at:%Y-%m-%d}"]
    return inline(" · ".join([*run, *cast, wording.spending(state.usage)]))
