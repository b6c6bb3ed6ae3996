"""What the command line and the app both call: make a run, open one, and play it."""

import asyncio
import secrets
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, BinaryIO

from madcap_tui.core import events
from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import MadcapError, OverBudgetError, UsageError
from madcap_tui.core.state import Clarification, Journal, RunState
from madcap_tui.core.steps import Step
from madcap_tui.llm.gateway import Gateway
from madcap_tui.modes import mode_named
from madcap_tui.service.casting import CastFlags, Casting, Seating
from madcap_tui.service.new_run import Drafting, RunOptions
from madcap_tui.store.config import read_config
from madcap_tui.store.history.runs import History
from madcap_tui.store.home import Home

if TYPE_CHECKING:
    from madcap_tui.engine.estimate import Estimate
    from madcap_tui.engine.stage import AskUser
    from madcap_tui.llm.backends.http import Transport
    from madcap_tui.profile.curator import Curator
    from madcap_tui.profile.store import ProfileStore
    from madcap_tui.service.records import Records
    from madcap_tui.store.history.recorder import Recorder
    from madcap_tui.tracing import Tracing
    from madcap_tui.voting.rules import RatedVote

__all__ = ["Run", "RunOptions", "Service"]


@dataclass
class Run(Journal):
    """A run that can be played, steered and played again."""

    earlier: Sequence[RunState] = ()
    recorder: "Recorder | None" = None
    failure: MadcapError | None = None

    @property
    def kept(self) -> bool:
        """Whether it goes into the history."""
        return self.recorder is not None

    @property
    def is_stale(self) -> bool:
        """Whether another process has added to it since it was opened."""
        return self.recorder is not None and self.recorder.is_stale

    @property
    def conversation(self) -> list[RunState]:
        """What a follow-up to this run remembers."""
        return [*self.earlier, self.state] if self.state.decision else list(self.earlier)

    @property
    def seating(self) -> Seating:
        last = self.state.seatings[-1]
        return Seating(last.cast, last.allow_echo)


class Service:
    def __init__(self, environ: Mapping[str, str], transport: "Transport | None" = None) -> None:
        self.home = Home.locate(environ)
        self.config = read_config(self.home)
        self.gateway = Gateway(self.config, environ, self.home.models, transport=transport)
        self.casting = Casting(self.home, self.config, self.gateway)
        self.history = History(self.home.data)
        self._drafting = Drafting(self.home, self.config, self.gateway.secrets)
        self._environ = environ
        self._behind: list[Recorder] = []

    # These four load on first use, which keeps their rules out of start-up.

    @cached_property
    def profile(self) -> "ProfileStore":
        from madcap_tui.profile.store import ProfileStore

        return ProfileStore(self.home.data)

    @cached_property
    def curator(self) -> "Curator":
        from madcap_tui.profile.curator import Curator

        return Curator(self.profile)

    @cached_property
    def records(self) -> "Records":
        from madcap_tui.service.records import Records

        return Records(self.history, self.profile, lambda: self.casting.families)

    @cached_property
    def _tracing(self) -> "Tracing | None":
        from madcap_tui.tracing import Tracing

        return Tracing.from_environment(self._environ)

    def attach(
        self, paths: Sequence[str], piped: BinaryIO | None = None, exclude: Sequence[str] = ()
    ) -> Attachments:
        if not paths and piped is None:
            return Attachments()
        from madcap_tui.store.attachments.gathering import gather

        return gather(paths, piped, self.gateway.secrets(), exclude)

    def without_secrets(self, text: str) -> str:
        return self._drafting.without_secrets(text)

    def typed(self, text: str) -> str:
        return self._drafting.typed(text)

    def new_run(
        self,
        question: str,
        options: RunOptions,
        attachments: Attachments,
        earlier: Sequence[RunState] = (),
        **marks: str,
    ) -> Run:
        ids = tuple(state.id for state in earlier)
        started = self._drafting.started(
            question, options, attachments, earlier=ids, **_new_identity(), **marks
        )
        return self._run(RunState(started), earlier, kept=options.keep_history)

    async def estimate(
        self,
        options: RunOptions,
        seating: Seating,
        attachments: Attachments,
        question: str = "",
        earlier: Sequence[RunState] = (),
    ) -> "Estimate | None":
        """Of a run that has not begun, with no network. None if it is free, or could not start as it is."""

        def work() -> "Estimate":
            from madcap_tui.engine.estimate import estimate

            started = self._drafting.started(question.strip() or "?", options, attachments, **_new_identity())
            cast = seating.for_mode(started.mode, started.pipeline).cast
            budget = options.budget or self.config.limits.budget
            return estimate(mode_named(started.mode), RunState(started), cast, earlier, self.gateway, budget)

        with suppress(MadcapError):
            if (found := await asyncio.to_thread(work)).cost:
                return found
        return None

    def linked(self, run: Run, question: str, mode: ModeName | None = None) -> Run:
        """A new run on `question` as it stands, in the place of `run`: corrected, or in another mode."""
        started = self._drafting.linked(run.state, question, mode, **_new_identity())
        return self._run(RunState(started), run.earlier, kept=run.kept)

    def open(self, run_id: str) -> Run:
        self._catch_up()
        run_id = self.history.resolve(run_id)
        # Counted first: an event that arrives in between then makes the run stale, and is not overlooked.
        stored = self.history.length(run_id)
        state = self.history.load(run_id)
        earlier = [
            self.history.load(each, prompts=False) for each in state.started.earlier if self.history.has(each)
        ]
        return self._run(state, earlier, kept=True, stored=stored)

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
        """Take a run to its verdict. A failure after the first event ends up in the run, not raised,
        bar the `NotSavedError` of one that has ended and could not all be stored."""
        state = run.state
        seating = seating.for_mode(state.started.mode, state.started.pipeline)
        waived = await self.casting.check(seating, state.started.pipeline)
        members = dict(enumerate(seating.cast.members.values(), 1))
        ballots = [
            turn for turn in state.turns.values() if turn.step == Step.BALLOT and turn.status == "done"
        ]
        if ballots and (
            len(members) != len(state.cast.members)
            or any(members[turn.member] != turn.seat for turn in ballots)
        ):
            raise UsageError(
                "Members who have voted keep their places. In --panel, replace only one that has not."
            )
        seated = events.Seated(
            cast=seating.cast,
            remote=tuple(self.remote_seats(seating.cast.seats)),
            allow_echo=seating.allow_echo,
            gate_waived=waived,
            budget=budget or (state.seatings[-1].budget if state.seatings else self.config.limits.budget),
        )
        if state.started.use_profile and mode_named(state.started.mode).uses_profile:
            with _unless(run, "--no-profile"):
                self.profile.read()
        self._catch_up()
        with ExitStack() as stack:
            if run.recorder:
                with _unless(run, "--no-history"):
                    stack.enter_context(run.recorder.playing(seated))
                stack.callback(self._behind.append, run.recorder)
            run.emit(seated)
            began, run.failure = time.monotonic(), None
            try:
                await self._perform(run, ask_user)
            except MadcapError as error:
                run.failure = error
            finally:
                run.emit(_ending(run, time.monotonic() - began))

    async def warm(self, seating: Seating) -> None:
        """Get the local models ready, the Judge first. Whatever is wrong with them, the run will say."""
        with suppress(MadcapError):
            await self.gateway.warm(list(dict.fromkeys([seating.cast.judge, *seating.cast.seats])))

    async def aclose(self) -> None:
        await self.gateway.aclose()
        self._catch_up()
        self.history.close()
        if tracing := vars(self).get("_tracing"):
            tracing.close()

    def _catch_up(self) -> None:
        """A run that ended on a full disk is stored after all, if there is room by now."""
        self._behind[:] = [recorder for recorder in self._behind if not recorder.catch_up()]

    def _run(self, state: RunState, earlier: Sequence[RunState], *, kept: bool, stored: int = 0) -> Run:
        recorder = self.records.recorder(state, stored) if kept else None
        run = Run(state, [recorder] if recorder else [], earlier, recorder)
        if self._tracing:
            run.listeners.append(self._tracing.listener(state, partial(self.records.figures, state)))
        return run

    @cached_property
    def _ratings_before_the_trial(self) -> list["RatedVote"]:
        """Every question of an eval faces the same weights, whichever finishes first."""
        return self.records.ratings()

    def _ratings(self, run: Run) -> list["RatedVote"]:
        try:
            return self._ratings_before_the_trial if run.state.started.trial else self.records.ratings()
        except MadcapError:
            if run.kept:
                raise
            # `--no-history` is the way round a history that cannot be read.
            return []

    async def _perform(self, run: Run, ask_user: "AskUser | None") -> None:
        from madcap_tui.engine.run import perform
        from madcap_tui.engine.stage import Stage, Surroundings

        async def ask_safely(clarification: Clarification) -> str | None:
            reply = await ask_user(clarification) if ask_user else None
            return self.typed(reply or "") or None

        started, seats = run.state.started, run.state.cast.seats
        offers = await self.gateway.prepare(
            seats, lambda progress: run.emit(events.Preparing(**vars(progress)))
        )
        surroundings = Surroundings(
            mode=mode_named(started.mode),
            gateway=self.gateway,
            offers=dict(zip(seats, offers, strict=True)),
            families=self.casting.families,
            earlier=run.earlier,
            ask_user=ask_user and ask_safely,
            profile=self.profile if started.use_profile else None,
            learns=run.kept,
            without_secrets=self.without_secrets,
            ratings=partial(self._ratings, run),
        )
        stage = Stage(run, surroundings)
        if stage.recalled != run.state.recalled:
            run.emit(stage.recalled)
        if not (before := self._estimate_of(run)).fits:
            raise before.refusal()
        try:
            await perform(stage)
        except OverBudgetError:
            raise self._estimate_of(run).stop() from None

    def _estimate_of(self, run: Run) -> "Estimate":
        from madcap_tui.engine.estimate import estimate

        state = run.state
        return estimate(
            mode_named(state.started.mode),
            state,
            state.cast,
            run.earlier,
            self.gateway,
            state.seatings[-1].budget,
        )


@contextmanager
def _unless(run: Run, flag: str) -> Iterator[None]:
    """Name the flag with which a new question can do without the file that failed."""
    try:
        yield
    except MadcapError as error:
        if run.state.seatings or run.state.started.trial:
            raise
        raise type(error)(f"{error} {flag} runs without it.") from None


def _new_identity() -> dict[str, Any]:
    return {"id": secrets.token_hex(5), "at": datetime.now(UTC)}


def _ending(run: Run, seconds: float) -> events.RunEnded:
    """With no verdict and no failure, the run was cancelled."""
    if decision := run.state.decision:
        waits = decision.needs_human and not run.state.last(events.UserDecided)
        return events.RunEnded(status="needs_human" if waits else "done", seconds=seconds)
    failure = run.failure
    if isinstance(failure, OverBudgetError):
        return events.RunEnded(
            status="stopped",
            error=str(failure),
            seconds=seconds,
            over_budget=True,
            enough_budget=failure.enough,
        )
    if failure:
        return events.RunEnded(status="failed", error=str(failure), seconds=seconds)
    return events.RunEnded(status="stopped", seconds=seconds)
