"""A run as Markdown fit for a pull request: the verdict first, the debate folded below."""

from collections.abc import Sequence

from madcap_tui.domain import short_name
from madcap_tui.export import wording
from madcap_tui.export.inert import inert
from madcap_tui.export.reports import report
from madcap_tui.export.tables import Table
from madcap_tui.rules.ledger import Entry, ledger
from madcap_tui.run_state import Round, RunState, Turn
from madcap_tui.text import one_line, printable


def as_markdown(state: RunState) -> str:
    return (
        f"{summary(state)}\n\n<details>\n<summary>The debate</summary>\n\n{transcript(state)}\n\n</details>\n"
    )


def summary(state: RunState) -> str:
    question = state.rephrased.text if state.rephrased else state.started.question
    return _joined(
        "## Question",
        quoted(question),
        verdict(state),
        _objections(state),
        *map(_table, report(state)),
        _footer(state),
    )


def verdict(state: RunState) -> str:
    if (decision := state.decision) is None:
        earlier = (
            f"Before the debate was reopened, the verdict was: {inline(state.superseded.answer)}"
            if state.superseded
            else ""
        )
        return _joined(
            "## No verdict", f"The run is unfinished ({state.status}).", quoted(state.error or ""), earlier
        )
    return _joined(
        f"## Verdict: {decision.label.confidence} confidence",
        quoted(f"{decision.answer}\n\n{decision.explanation}"),
        *(f"**{inline(line)}**" for line in wording.standing(state)),
        f"**Still uncertain:** {inline(decision.uncertainty)}" if decision.uncertainty else "",
        wording.label_summary(decision.label),
        "\n".join(f"- {inline(reason)}" for reason in decision.label.reasons),
        *(f"**{caveat}**" for caveat in wording.caveats(state)),
    )


def transcript(state: RunState) -> str:
    return _joined(
        "### As it was asked",
        quoted(state.started.question),
        "\n".join(f"- {inline(line)}" for line in wording.receipt(state.started.attachments.receipt)),
        *(
            f"**{inline(each.question)}** {inline(each.reply or '(skipped)')}"
            for each in state.clarifications
        ),
        _flags(state, 0),
        *(_round(state, each) for each in state.answered_rounds),
        *(
            _spoken(turn)
            for turn in state.turns.values()
            if turn.status == "done" and turn.step not in ("answer", "verdict")
        ),
    )


def inline(text: str) -> str:
    return inert(one_line(text))


def quoted(text: str) -> str:
    """Outside text as a quotation, which also ends any fence that it leaves open."""
    lines = inert(printable(text).strip()).split("\n") if text.strip() else []
    return "\n".join(f"> {line}".rstrip() for line in lines)


def _table(table: Table) -> str:
    def row(cells: Sequence[str]) -> str:
        return "| " + " | ".join(inline(cell).replace("|", "\\|") for cell in cells) + " |"

    grid = [row(table.head), "|" + " --- |" * len(table.head), *map(row, table.rows)] if table.rows else []
    return _joined(
        f"### {inline(table.title)}", "\n".join(grid), "\n".join(f"- {inline(note)}" for note in table.notes)
    )


def _spoken(turn: Turn) -> str:
    if turn.step in wording.PROSE_STEPS:
        parts = [turn.text]
    else:
        parts = wording.arriving_list(turn, "candidates") or [
            wording.arriving(turn, name) for name in ("answer", "reasoning")
        ]
    return (
        _joined(f"### {inline(turn.title)} {wording.activity(turn)}", *map(quoted, parts))
        if any(parts)
        else ""
    )


def _joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _objections(state: RunState) -> str:
    entries = ledger(state)
    return _joined("## Objections", "\n".join(map(_entry, entries))) if entries else ""


def _entry(entry: Entry) -> str:
    objection, outcome = entry.objection, entry.outcome
    lines = [
        f"- **O{objection.number}, {objection.severity}, "
        f"{outcome.status if outcome else 'not ruled on'}.** {inline(objection.text)}"
    ]
    details = {"Against": entry.claim, "Ruling": outcome.reason if outcome else None}
    return "\n".join([*lines, *(f"  - {name}: {inline(text)}" for name, text in details.items() if text)])


def _round(state: RunState, each: Round) -> str:
    claims = each.restated.claims if each.restated else ()
    return _joined(
        f"### Round {each.number}",
        quoted(each.answer or ""),
        "The Critic saw:" if claims else "No Critic read this.",
        "\n".join(f"{number}. {inline(claim)}" for number, claim in enumerate(claims, 1)),
        _flags(state, each.number),
        *(
            f"**O{objection.number}** ({wording.aim(objection)}; raised by "
            f"{inline(wording.raised_by(objection, state))}) " + inline(objection.text)
            for objection in each.objections
        ),
        "No objections." if each.critiqued and not each.objections else "",
    )


def _flags(state: RunState, number: int) -> str:
    return "\n".join(
        f"- Drift, {flag.drift.kind}{' (dismissed)' * (flag in state.dismissed)}: {inline(flag.drift.text)}"
        for flag in state.flags
        if flag.round == number
    )


def _footer(state: RunState) -> str:
    roles = state.seatings[-1].cast.roles if state.seatings else []
    cast = [f"{role.title()} {inline(short_name(seat))}" for role, seat in roles]
    return " · ".join([f"MADCAP {state.started.mode} {state.id}", f"{state.started.at:%Y-%m-%d}", *cast])
