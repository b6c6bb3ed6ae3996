"""Prints a run's events as plain text."""

import sys
import time
from collections.abc import Iterable

from madcap_tui.cli.findings import print_findings
from madcap_tui.cli.progress import ProgressWriter
from madcap_tui.cli.terminal import out, out_wrapped
from madcap_tui.cli.verdict import print_verdict
from madcap_tui.core import events
from madcap_tui.core.domain import Drift, Objection, SecondReading, short_name
from madcap_tui.core.events import Event
from madcap_tui.core.journal import apply_event
from madcap_tui.core.state import RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.core.text import counted
from madcap_tui.parsing.citations import cited
from madcap_tui.report import phrases
from madcap_tui.report.code_review import place_of
from madcap_tui.report.evidence import quote_line
from madcap_tui.report.result import readable, with_superseded_marked

_ROLE_COLOURS = {"answerer": "cyan", "member": "cyan", "critic": "magenta"}
# The characters of thinking between two updates of its count.
_THINKING_STEP = 200


def print_run(state: RunState, stored: list[Event], record: str | None) -> None:
    """Print a stored run as it looked while it ran."""
    replay = RunState(state.started)
    printer = Printer(replay, final=state)
    # Lines that the user broke may be code.
    (out if "\n" in state.started.question else out_wrapped)(state.started.question + "\n", bold=True)
    for event in stored:
        apply_event(replay, event)
        printer(event)
    printer.close()
    if state.decision:
        print_verdict(state, record)
    elif state.started.change:
        print_findings(state)
        out_wrapped(state.error or "", fg="red")
    else:
        why = f"No verdict: the run is unfinished ({state.status}). {state.error or ''}"
        out_wrapped(why.strip(), fg="red")


class Printer:
    """Prints progress. Only the Answerer streams, since Critics write side by side."""

    def __init__(self, state: RunState, *, final: RunState | None = None) -> None:
        """`final` is the last state of a stored run. Such a run is a result, and so goes to stdout."""
        self._state, self._final = state, final
        self._writer = ProgressWriter(to_stdout=final is not None)
        self._streamed = False
        self._last_progress = ("", -1)
        self._thinking_shown: dict[str, int] = {}
        self._rephrased = state.rephrased
        self._restated = {each.number: each.restated for each in state.rounds if each.restated}
        self._turns_begun = set(state.turns)
        self._queued: set[str] = set()
        self._rounds_restating: set[int] = set()
        self._flags_shown = {(flag.round, flag.drift) for flag in state.flags}

    def __call__(self, event: Event) -> None:
        match event:
            case events.Seated():
                self._seated(event)
            case events.Preparing():
                self._preparing(event)
            case events.Notice():
                self._writer.line(event.text, dim=True)
            case events.TurnStarted() | events.Waiting() | events.Streamed():
                self._turn(self._state.turns[event.key], event)
            case events.TryFailed() | events.TurnFinished() | events.TurnFailed():
                self._turn(self._state.turns[event.key], event)
            case events.Looked():
                self._writer.line(f"  {event.by}: {phrases.look_line(event.look, event)}", dim=True)
            case events.RunEnded():
                self._ended()
            case _:
                self._result(event)

    def close(self) -> None:
        """Print what waits for an answer that will not end, as in a run that was killed."""
        self._writer.end_reply()

    def _seated(self, event: events.Seated) -> None:
        self.close()
        receipt = phrases.receipt(self._state.started.attachments.receipt)
        repos = phrases.describe_repos(self._state.started.repos)
        tools = phrases.describe_tools(self._state.started.tool_servers)
        cast = phrases.describe_cast(event.cast, event.remote, self._state.started)
        for line in (*cast, *repos, *tools, *receipt):
            self._writer.line(line, dim=True)

    def _preparing(self, event: events.Preparing) -> None:
        steps = 100 if sys.stderr.isatty() else 10
        progress = event.doing, (event.done_bytes or 0) * steps // (event.total_bytes or 1)
        if progress != self._last_progress:
            same_step = event.doing == self._last_progress[0]
            self._writer.status(phrases.preparation(event), replaces_last=same_step)
            self._last_progress = progress

    def _turn(self, turn: Turn, event: Event) -> None:
        is_answer = turn.step == Step.ANSWER
        line = self._writer.interject if is_answer else self._writer.line
        match event:
            case events.TurnStarted():
                self._started(turn)
            case events.Waiting(on="queued") if turn.step != Step.READ and turn.title not in self._queued:
                self._queued.add(turn.title)
                line(f"{turn.title} is queued.", dim=True)
            case events.Waiting(on="retry"):
                line(f"Trying again in {max(0, event.until - time.time()):.0f} s.", dim=True)
            case events.Streamed():
                self._streamed_piece(turn, event)
            case events.TryFailed():
                self._thinking_shown.pop(turn.key, None)
                line(f"{turn.title}: {event.reason}", fg="yellow")
            case events.TurnFailed(error=str(error)):
                line(f"{turn.title} failed: {error}", fg="red")
            case events.TurnFinished():
                self._finished(turn)
        if is_answer and turn.status != "live":
            self._writer.end_reply()

    def _streamed_piece(self, turn: Turn, event: events.Streamed) -> None:
        if turn.step == Step.ANSWER and event.restart:
            self._writer.interject(
                "(That was thinking, which no other seat sees. The answer follows.)", dim=True
            )
            self._streamed = False
        elif turn.step == Step.ANSWER and event.text:
            self._writer.stream(event.text)
            self._streamed = True
        elif phrases.is_thinking(turn) and turn.step != Step.READ:
            self._thinking(turn)

    def _thinking(self, turn: Turn) -> None:
        """Say that a seat is thinking: once, or on a terminal as a count that grows."""
        shown, on_terminal = self._thinking_shown.get(turn.key), sys.stderr.isatty()
        if shown is None or (on_terminal and len(turn.thinking) - shown >= _THINKING_STEP):
            self._thinking_shown[turn.key] = len(turn.thinking)
            doing = phrases.thinking_so_far(turn) if on_terminal else "thinking."
            self._writer.status(f"{turn.title} is {doing}", replaces_last=True)

    def _started(self, turn: Turn) -> None:
        self._turns_begun.add(turn.key)
        # A reader works beside another seat, and one heading does for all the parts of a restatement.
        if turn.step == Step.READ or (turn.step == Step.RESTATE and turn.round in self._rounds_restating):
            return
        if turn.step == Step.RESTATE:
            self._rounds_restating.add(turn.round)
        where = f"{phrases.round_title(turn.round, self._state)} · " if turn.step == Step.ANSWER else ""
        colour = _ROLE_COLOURS.get(turn.role, "yellow")
        self._writer.heading(f"{where}{turn.title} {phrases.activity(turn)}", fg=colour)
        if turn.step == Step.ANSWER:
            self._writer.begin_reply()
            self._streamed = False

    def _answered(self, turn: Turn) -> None:
        state, text = self._state, turn.text
        if self._streamed:
            written = (each for earlier in self._restated.values() for each in earlier.exhibits)
            for exhibit in cited(text, [*(state.rephrased.exhibits if state.rephrased else ()), *written]):
                self._writer.interject(exhibit.legend, dim=True)
            return
        if self._final:
            text = with_superseded_marked(state.rounds[turn.round - 1], self._final)
        self._writer.interject(readable(text, state))

    def _finished(self, turn: Turn) -> None:
        if turn.step == Step.ANSWER:
            self._answered(turn)
        elif turn.step in (Step.BALLOT, Step.VERIFY):
            self._line(f"{turn.title}: {phrases.partial_text(turn, 'answer') or 'abstains'}")
        elif turn.step.is_prose:
            self._line(f"\n{turn.title} {phrases.activity(turn)}:", bold=True)
            self._line(turn.text)

    def _line(self, text: str, **style: object) -> None:
        self._writer.line(readable(text, self._state), **style)

    def _result(self, event: Event) -> None:
        match event:
            case events.Recalled() if notice := phrases.memory_notice(event):
                self._line(notice, fg="yellow")
            case events.ToolServerFailed():
                self._line(event.text, fg="yellow")
            case events.ClarificationAnswered():
                asked = self._state.clarifications[-1].question
                self._line(f"{asked} → {event.reply or '(skipped)'}", dim=True)
            case events.Rephrased():
                self._question(event)
            case events.Restated():
                self._claims(event)
            case events.Critiqued():
                self._critiqued(event)
            case events.FindingsUpdated():
                self._findings(event)
            case events.UserObjected():
                self._objection(event.objection)
            case events.Noted() if event.outcome != "none":
                note = f"Profile: {event.text} " if event.text else ""
                self._line(note + event.summary, dim=True)

    def _question(self, event: events.Rephrased) -> None:
        first, self._rephrased = self._rephrased, event
        if first is None:
            self._line(event.text)
        elif first.content != event.content:
            self._writer.end_reply()
            self._flags(0, event.mended)
            if first.text != event.text:
                self._line(f"The question was mended: {event.text}")
            self._flags(0, event.drift)
            if event.own_words:
                self._line(
                    "The rephrasing may have lost substance, so your own words go with it.", fg="yellow"
                )
            if self._dropped_turns():
                self._line("The work on the first wording is dropped, and starts over.", fg="yellow")
            self._restated.clear()
            self._rounds_restating.clear()
            self._flags_shown = {each for each in self._flags_shown if not each[0]}
        self._flags(0, event.drift)
        self._reading(event.reading, event.drift, "the rephrased question")
        if first is None and self._state.is_given(1):
            given = self._state.turns["round1/answer"]
            self._started(given)
            self._answered(given)
            self._writer.end_reply()

    def _claims(self, event: events.Restated) -> None:
        first, self._restated[event.round] = self._restated.get(event.round), event
        if first is None or first.content != event.content:
            if first:
                self._flags(event.round, event.mended)
                self._line("The claims were mended. These are new:", fg="yellow")
            seen = set(enumerate(first.claims, 1)) if first else set()
            for number, claim in enumerate(event.claims, 1):
                if (number, claim) not in seen:
                    self._line(f"{number:>2}. {claim}", dim=True)
            self._line(phrases.restatement_summary(event, self._state), dim=True)
            if first and self._dropped_turns():
                self._line("The attack on the first claims is dropped, and starts over.", fg="yellow")
        self._flags(event.round, event.drift)
        self._reading(event.reading, event.drift, "the claims")

    def _dropped_turns(self) -> bool:
        """Whether a mend has just taken turns out of the run."""
        begun, self._turns_begun = self._turns_begun, set(self._state.turns)
        return bool(begun - self._turns_begun)

    def _flags(self, number: int, drift: Iterable[Drift]) -> None:
        for each in drift:
            if each.firm and (number, each) not in self._flags_shown:
                self._flags_shown.add((number, each))
                self._line(f"  ⚠ {phrases.flag(each)}", fg="yellow")

    def _reading(self, reading: SecondReading | None, drift: Iterable[Drift], subject: str) -> None:
        """Report a second reading that found no change. One that did shows in the flags."""
        if reading and reading.outcome == "read" and not any(each.firm for each in drift):
            self._line(f"{short_name(reading.reader or '')} found the same meaning in {subject}.", dim=True)

    def _critiqued(self, event: events.Critiqued) -> None:
        for objection in event.objections:
            self._objection(objection)
        if not event.objections:
            self._line("No objections.")

    def _findings(self, event: events.FindingsUpdated) -> None:
        turn = self._state.turns.get(event.key)
        if turn and turn.step == Step.FIND:
            self._writer.line(f"{turn.title}: {counted(len(event.findings), 'finding')}", dim=True)
        elif turn:
            for each in event.findings:
                self._writer.line(f"{turn.title}: {place_of(each)} is {each.status}", dim=True)

    def _objection(self, objection: Objection) -> None:
        aim, who = phrases.aim(objection, self._state), phrases.raised_by(objection, self._state)
        self._line(f"O{objection.number} ({aim}; {who}): {objection.text}")
        for quote in objection.quotes:
            self._writer.line(
                f"    {quote_line(quote, self._state)}", fg=None if quote.verified else "yellow"
            )

    def _ended(self) -> None:
        state = self._state
        self._writer.end_reply()
        self._writer.line()
        if len(state.usage_by_seat) > 1:
            for seat, usage in state.usage_by_seat.items():
                self._writer.line(f"{seat}: {phrases.spending(usage)}", dim=True)
        totals = f"{counted(state.usage.calls, 'call')} · {phrases.spending(state.usage)}"
        self._writer.line(f"Run {state.id}: {totals} · {state.seconds:.1f} s\n", dim=True)
