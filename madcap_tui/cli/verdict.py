"""A verdict as plain text."""

from madcap_tui.cli.terminal import say, show_tables
from madcap_tui.export import wording
from madcap_tui.export.reports import report
from madcap_tui.rules.ledger import ledger
from madcap_tui.run_state import RunState

_COLOURS = {"high": "green", "medium": "yellow", "low": "red"}


def show_verdict(state: RunState, record: str | None) -> None:
    assert state.decision
    decision = state.decision
    say(decision.answer, bold=True)
    for line in wording.standing(state):
        say(line, fg="yellow")
    if decision.explanation:
        say(f"\n{decision.explanation}")
    say(
        f"\nConfidence: {wording.badge(decision.label.confidence)}",
        fg=_COLOURS[decision.label.confidence],
        bold=True,
    )
    say(wording.label_summary(decision.label))
    for reason in decision.label.reasons:
        say(f"  - {reason}")
    if record:
        say(f"By your ratings, {record}.")
    for caveat in wording.caveats(state):
        say(caveat, fg="yellow")
    if decision.uncertainty:
        say(f"\nStill uncertain: {decision.uncertainty}")
    if tables := report(state):
        say()
        show_tables(tables)
    if entries := ledger(state):
        say("\nObjections:")
    for entry in entries:
        status = decision.outcomes[entry.objection.number].status
        say(
            f"  O{entry.objection.number} {entry.objection.severity}, {status}: {entry.objection.text}",
            fg="red" if status == "open" else None,
        )
