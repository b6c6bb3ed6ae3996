"""What the user can do to a debate. Each is an event, which the debate finds when it goes on."""

from madcap_tui.checks.label import earned_label
from madcap_tui.core import events
from madcap_tui.core.domain import Objection
from madcap_tui.core.errors import UsageError
from madcap_tui.core.state import Flag, Journal, RunState
from madcap_tui.core.text import printable
from madcap_tui.modes import mode_named


def check_answered(state: RunState) -> None:
    if not state.answered_rounds:
        raise UsageError("Wait for the first answer.")


def object_to(journal: Journal, text: str) -> None:
    state = journal.state
    check_answered(state)
    objection = Objection(
        number=len(state.objections) + 1,
        round=len(state.rounds),
        claim=None,
        text=printable(text),
        severity="major",
    )
    journal.emit(events.UserObjected(objection=objection))


def add_round(journal: Journal) -> None:
    state = journal.state
    check_answered(state)
    last = state.rounds[-1]
    unread = state.decision is not None and last.critiqued is None
    journal.emit(events.RoundAdded(round=last.number if unread else max(last.number, state.rounds_owed) + 1))


def call_verdict(journal: Journal) -> None:
    check_answered(journal.state)
    journal.emit(events.VerdictCalled())


def toggle_flag(journal: Journal, flag: Flag) -> None:
    """The Judge's words stand, but the label follows the flags."""
    state = journal.state
    journal.emit(events.FlagToggled(round=flag.round, passage=flag.passage, drift=flag.drift))
    if decision := state.decision:
        label = earned_label(
            decision.label.judged, decision.outcomes, state, mode_named(state.started.mode).caps
        )
        journal.emit(events.Ruled(decision=decision.model_copy(update={"label": label})))
