"""A run's events as plain text."""

import sys
import time
from collections.abc import Collection
from typing import Any

from madcap_tui import events
from madcap_tui.cli.terminal import say, show, tell, width_of
from madcap_tui.cli.verdict import show_verdict
from madcap_tui.cli.wrapping import Wrapper
from madcap_tui.domain import Cast, Objection
from madcap_tui.events import Event
from madcap_tui.export import wording
from madcap_tui.run_state import RunState, Turn
from madcap_tui.text import counted

_ROLE_COLOURS = {"answerer": "cyan", "member": "cyan", "critic": "magenta"}


def describe_cast(cast: Cast, remote: Collection[str]) -> list[str]:
    return [f"{role.title():<9}{seat}{' (remote)' * (seat in remote)}" for role, seat in cast.roles]


def show_run(state: RunState, stored: list[Event], record: str | None) -> None:
    """A stored run, as it looked while it ran."""
    replay = RunState(state.started)
    printer = Printer(replay, to_stdout=True)
    say(state.started.question + "\n", bold=True)
    for event in stored:
        replay.apply(event)
        printer(event)
    if state.decision:
        show_verdict(state, record)
    else:
        say(f"No verdict: the run is unfinished ({state.status}). {state.error or ''}".strip(), fg="red")


class Printer:
    """Progress. Only the Answerer streams, since Critics write side by side."""

    def __init__(self, state: RunState, *, to_stdout: bool = False) -> None:
        self._state, self._send = state, show if to_stdout else tell
        width = width_of(sys.stdout if to_stdout else sys.stderr)
        self._wrapper = Wrapper(width) if width else None
        self._mid_line = self._after_heading = False
        self._streamed = self._restating = False
        self._last_progress = ("", -1)

    def __call__(self, event: Event) -> None:
        match event:
            case events.Seated():
                self._seated(event)
            case events.Preparing():
                self._preparing(event)
            case (
                events.TurnStarted()
                | events.Waiting()
                | events.Streamed()
                | events.TryFailed()
                | events.TurnFinished()
                | events.TurnBroke()
            ):
                self._turn(self._state.turns[event.key], event)
            case events.RunEnded():
                self._ended()
            case _:
                self._result(event)

    def _line(self, text: str = "", **style: Any) -> None:
        if self._mid_line:
            self._write("\n")
        self._write(text + "\n", **style)
        self._mid_line = False

    def _write(self, text: str, **style: Any) -> None:
        self._after_heading = False
        self._send(self._wrapper.feed(text, more_to_come=True) if self._wrapper else text, end="", **style)

    def _seated(self, event: events.Seated) -> None:
        for line in (
            *describe_cast(event.cast, event.remote),
            *wording.receipt(self._state.started.attachments.receipt),
        ):
            self._line(line, dim=True)

    def _preparing(self, event: events.Preparing) -> None:
        steps = 100 if sys.stderr.isatty() else 10
        progress = event.doing, (event.done_bytes or 0) * steps // (event.total_bytes or 1)
        if progress == self._last_progress:
            return
        if self._mid_line:
            sys.stderr.write("\r" if sys.stderr.isatty() and event.doing == self._last_progress[0] else "\n")
        tell(wording.preparation(event), end="", dim=True)
        self._mid_line, self._last_progress = True, progress

    def _turn(self, turn: Turn, event: Event) -> None:
        who = turn.title
        match event:
            case events.TurnStarted(step="restate") if (
                self._state.rounds[-1].answer is None or self._restating
            ):
                pass  # One heading does for all the parts of a restatement, and none breaks into the answer.
            case events.TurnStarted():
                self._restating = turn.step == "restate"
                where = f"{wording.round_title(turn.round, self._state)} · " if turn.step == "answer" else ""
                self._line(
                    "\n" * (not self._after_heading) + f"{where}{who} {wording.activity(turn)}",
                    fg=_ROLE_COLOURS.get(turn.role, "yellow"),
                    bold=True,
                )
                self._streamed, self._after_heading = False, True
            case events.Waiting(on="queued"):
                self._line(f"{who} is queued.", dim=True)
            case events.Waiting(on="retry"):
                self._line(f"Trying again in {max(0, event.until - time.time()):.0f} s.", dim=True)
            case events.Streamed(restart=True) if turn.step == "answer":
                self._line("(That was thinking, which no other seat sees. The answer follows.)", dim=True)
            case events.Streamed(text=text) if turn.step == "answer" and text:
                self._write(text)
                self._mid_line, self._streamed = not text.endswith("\n"), True
            case events.TryFailed():
                self._line(f"{who}: {event.reason}", fg="yellow")
            case events.TurnBroke(error=str(error)):
                self._line(f"{who} failed: {error}", fg="red")
            case events.TurnFinished():
                self._finished(turn)

    def _finished(self, turn: Turn) -> None:
        self._after_heading = False
        if turn.step == "answer" and not self._streamed:
            self._line(turn.text)
        elif turn.step in ("ballot", "verify"):
            self._line(f"{turn.title}: {wording.arriving(turn, 'answer') or 'abstains'}")
        elif turn.step != "answer" and turn.step in wording.PROSE_STEPS:
            self._line(f"\n{turn.title} {wording.activity(turn)}:", bold=True)
            self._line(turn.text)

    def _result(self, event: Event) -> None:
        match event:
            case events.Recalled() if notice := wording.memory_notice(event):
                self._line(notice, fg="yellow")
            case events.ClarificationAnswered():
                self._line(
                    f"{self._state.clarifications[-1].question} → {event.reply or '(skipped)'}", dim=True
                )
            case events.Rephrased():
                self._line(event.text)
                self._flags(0)
            case events.Restated():
                self._line(
                    "\n".join(f"{number:>2}. {claim}" for number, claim in enumerate(event.claims, 1)),
                    dim=True,
                )
                self._line(wording.restatement_summary(event, self._state), dim=True)
                self._flags(event.round)
            case events.Critiqued():
                self._critiqued(event)
            case events.UserObjected():
                self._objection(event.objection)
            case events.Noted() if event.outcome != "none":
                self._line(
                    f"Profile: {event.text} {event.summary}" if event.text else event.summary, dim=True
                )

    def _flags(self, number: int) -> None:
        for flag in self._state.flags:
            if flag.round == number and flag.drift.firm:
                self._line(f"  ⚠ {flag.drift.text}", fg="yellow")

    def _critiqued(self, event: events.Critiqued) -> None:
        for objection in event.objections:
            self._objection(objection)
        if not event.objections:
            self._line("No objections.")

    def _objection(self, objection: Objection) -> None:
        who = wording.raised_by(objection, self._state)
        self._line(f"O{objection.number} ({wording.aim(objection)}; {who}): {objection.text}")

    def _ended(self) -> None:
        state = self._state
        self._line()
        if len(state.usage_by_seat) > 1:
            for seat, usage in state.usage_by_seat.items():
                self._line(f"{seat}: {wording.spending(usage)}", dim=True)
        totals = (
            f"{counted(state.usage.calls, 'call')} · {wording.spending(state.usage)} · {state.seconds:.1f} s"
        )
        self._line(f"Run {state.id}: {totals}\n", dim=True)
