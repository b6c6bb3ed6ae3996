"""What the command line and the app both call: start, play, resume, rate and delete runs."""

import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from madcap_tui import events
from madcap_tui.casting import CastFlags, Casting, Seating
from madcap_tui.curator import Curator
from madcap_tui.domain import Attachments, Rating, ReceiptLine, RunStatus
from madcap_tui.errors import MadcapError, UsageError
from madcap_tui.limits import MAX_CRITICS, MAX_QUESTION_LENGTH
from madcap_tui.models.gateway import Gateway
from madcap_tui.rules.secrets import masked
from madcap_tui.run_state import Clarification, Journal, RunState
from madcap_tui.seats import OverBudgetError
from madcap_tui.store.attachments import gather
from madcap_tui.store.config import read_config
from madcap_tui.store.history import History
from madcap_tui.store.home import Home
from madcap_tui.store.personas import read_persona
from madcap_tui.store.profile import ProfileStore
from madcap_tui.text import counted, printable

if TYPE_CHECKING:
    from madcap_tui.models.scripted import Transport
    from madcap_tui.protocols.stage import AskUser


@dataclass(frozen=True)
class RunOptions:
    cast: CastFlags = field(default_factory=CastFlags)
    personas: tuple[str, ...] = ()
    rounds: int | None = None
    budget: float | None = None
    use_profile: bool = True
    keep_history: bool = True


@dataclass
class Run(Journal):
    """A run that can be played, steered and played again."""

    earlier: Sequence[RunState] = ()
    kept: bool = True
    """Whether it goes into the history."""
    failure: MadcapError | None = None

    @property
    def conversation(self) -> list[RunState]:
        """What a follow-up to this run remembers."""
        return [*self.earlier, self.state] if self.state.decision else list(self.earlier)

    @property
    def seating(self) -> Seating:
        last = self.state.seatings[-1]
        return Seating(last.cast, last.gate_waived)


class Service:
    def __init__(self, environ: Mapping[str, str], transport: "Transport | None" = None) -> None:
        self.home = Home.locate(environ)
        self.config = read_config(self.home)
        self.gateway = Gateway(self.config, environ, self.home.models, transport=transport)
        self.casting = Casting(self.home, self.config, self.gateway)
        self.history = History(self.home.data)
        self.profile = ProfileStore(self.home.data)
        self.curator = Curator(self.profile)

    def attach(self, paths: Sequence[str], piped: BinaryIO | None = None) -> Attachments:
        return gather(paths, piped, self.gateway.secrets())

    def without_secrets(self, text: str) -> str:
        return masked(printable(text), self.gateway.secrets())[0].strip()

    def new_run(
        self, question: str, options: RunOptions, attachments: Attachments, earlier: Sequence[RunState] = ()
    ) -> Run:
        if not question.strip():
            raise UsageError("The question is empty. Say what you want debated.")
        if len(question) > MAX_QUESTION_LENGTH:
            raise UsageError(
                f"A question holds at most {MAX_QUESTION_LENGTH:,} characters. Attach the rest as a file."
            )
        question, hidden = masked(printable(question).strip(), self.gateway.secrets())
        if hidden:
            line = ReceiptLine(
                name="the question", outcome="masked", detail=f"{counted(hidden, 'secret')} masked"
            )
            attachments = attachments.model_copy(update={"receipt": (*attachments.receipt, line)})
        started = events.RunStarted(
            **_new_identity(),
            question=question,
            attachments=attachments,
            earlier=tuple(state.id for state in earlier),
            rounds=options.rounds or self.config.limits.rounds,
            personas=tuple(read_persona(self.home, name) for name in options.personas),
            use_profile=options.use_profile,
        )
        return self._run(RunState(started), earlier, kept=options.keep_history)

    def corrected(self, run: Run, question: str) -> Run:
        """A new run, linked to `run`, that debates the user's own version of the rephrased question."""
        link = {"corrects": run.state.id, "corrected_question": self.without_secrets(question)}
        started = run.state.started.model_copy(update={**_new_identity(), **link})
        return self._run(RunState(started), run.earlier, kept=run.kept)

    def open(self, run_id: str) -> Run:
        state = self.history.load(self.history.resolve(run_id))
        earlier = [self.history.load(each) for each in state.started.earlier if self.history.has(each)]
        return self._run(state, earlier, kept=True)

    def latest(self) -> Run:
        if run_id := self.history.last_decided():
            return self.open(run_id)
        raise UsageError("There is no debate to continue. Ask a first question without --continue.")

    def remote_seats(self, seats: Sequence[str]) -> Iterator[str]:
        for seat in seats:
            with suppress(UsageError):
                if self.gateway.offer(seat).remote:
                    yield seat

    def usual_answerer(self) -> str | None:
        if named := self.casting.named(CastFlags())[0].answerer:
            return named
        return self.latest().seating.cast.answerer if self.history.last_decided() else None

    async def play(
        self, run: Run, seating: Seating, budget: float | None, ask_user: "AskUser | None"
    ) -> None:
        """Take a run to its verdict. A failure after the first event ends up in the run, not raised."""
        if max(len(seating.cast.critics), len(run.state.started.personas)) > MAX_CRITICS:
            raise UsageError(f"A debate has at most {MAX_CRITICS} Critics or personas. Name fewer.")
        waived = await self.casting.check(seating)
        with self._claim(run):
            self._seat(run, seating, waived, budget)
            began, run.failure = time.monotonic(), None
            try:
                await self._debate(run, ask_user)
            except MadcapError as error:
                run.failure = error
            finally:
                run.emit(_ending(run, time.monotonic() - began))

    def rate(self, run: Run, rating: Rating | None) -> None:
        if run.state.decision is None:
            raise UsageError(f"Run {run.state.id} has no verdict to rate.")
        run.emit(events.Rated(rating=rating))

    def track_record(self, state: RunState) -> str | None:
        """How this run's label has done on the verdicts that the user rated."""
        if state.decision is None:
            return None
        confidence = state.decision.label.confidence
        right, rated = self.history.record(confidence)
        return f"{confidence}: right {counted(right, 'time')} of {rated}" if rated else None

    def delete(self, run_ids: Sequence[str]) -> None:
        runs = {self.history.resolve(each) for each in run_ids}
        with ExitStack() as claims:
            for run in runs:
                claims.enter_context(self.history.claim(run))
            self.profile.forget(runs)
            self.history.delete(runs)

    async def aclose(self) -> None:
        await self.gateway.aclose()
        self.history.close()

    def _run(self, state: RunState, earlier: Sequence[RunState], *, kept: bool) -> Run:
        return Run(state, [partial(self.history.append, state)] if kept else [], earlier, kept)

    def _claim(self, run: Run) -> AbstractContextManager[None]:
        return self.history.claim(run.state.id) if run.kept else nullcontext()

    def _seat(self, run: Run, seating: Seating, waived: bool, budget: float | None) -> None:
        state, cast = run.state, seating.cast
        if run.kept and not state.seatings:
            self.history.append(state, state.started)
        budget = budget or (state.seatings[-1].budget if state.seatings else self.config.limits.budget)
        remote = tuple(self.remote_seats(cast.seats))
        run.emit(events.Seated(cast=cast, remote=remote, gate_waived=waived, budget=budget))

    async def _debate(self, run: Run, ask_user: "AskUser | None") -> None:
        from madcap_tui.protocols.debate import debate
        from madcap_tui.protocols.stage import Stage

        seats = run.state.seatings[-1].cast.seats
        offers = await self.gateway.prepare(
            seats, lambda progress: run.emit(events.Preparing(**vars(progress)))
        )

        async def ask_safely(clarification: Clarification) -> str | None:
            reply = await ask_user(clarification) if ask_user else None
            return self.without_secrets(reply or "") or None

        stage = Stage(
            run, self.gateway, dict(zip(seats, offers, strict=True)), run.earlier, ask_user and ask_safely
        )
        await debate(stage, self.profile if run.state.started.use_profile else None, learn=run.kept)


def _new_identity() -> dict[str, Any]:
    return {"id": secrets.token_hex(5), "at": datetime.now(UTC)}


def _ending(run: Run, seconds: float) -> events.RunEnded:
    """With no verdict and no failure, the run was cancelled."""
    if run.state.decision:
        return events.RunEnded(status="done", seconds=seconds)
    over_budget = isinstance(run.failure, OverBudgetError)
    status: RunStatus = "failed" if run.failure and not over_budget else "stopped"
    error = str(run.failure) if run.failure else None
    return events.RunEnded(status=status, error=error, seconds=seconds, over_budget=over_budget)
