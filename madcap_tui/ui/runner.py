"""Holds the run on show and its cast, and starts, steers and stops it."""

import asyncio
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Attachments
from madcap_tui.core.errors import MadcapError, UsageError
from madcap_tui.core.events import Event, Notice, ToolServerFailed
from madcap_tui.core.state import Clarification, RunState
from madcap_tui.modes import mode_named
from madcap_tui.report.evidence import facts_of
from madcap_tui.service.casting import Seating
from madcap_tui.service.new_run import checked_repos
from madcap_tui.service.options import CastFlags, RunOptions
from madcap_tui.service.run import Run
from madcap_tui.service.service import Service
from madcap_tui.ui.panes.restatement import shown_flags


def _steerable(state: RunState) -> bool:
    return state.is_debate and bool(state.answered_rounds)


def _has_sources(state: RunState) -> bool:
    quotes = [each.quote for each in facts_of(state).checked]
    quotes += (quote for each in state.objections for quote in each.quotes)
    if state.evidence or any(quote.verified for quote in quotes):
        return True
    return any(each.located and each.quote for each in state.standing_findings)


_ON_A_VERDICT = "view", "leave_result", "rate_right", "rate_wrong", "copy_verdict"
_NEEDS: dict[str, Callable[[RunState], object]] = {
    "resume": lambda state: state.decision is None,
    "correct": lambda state: state.rephrased,
    "object": _steerable,
    "another_round": _steerable,
    "verdict_now": lambda state: _steerable(state) and state.decision is None,
    "dismiss_flag": shown_flags,
    "prompt": lambda state: state.turns,
    "source": _has_sources,
    "thinking": lambda state: any(turn.thinking for turn in state.turns.values()),
    "changes": lambda state: state.answered_rounds,
    **dict.fromkeys(_ON_A_VERDICT, lambda state: state.decision),
    "copy_code": lambda state: state.turns,
    "to_roundtable": lambda state: state.decision and state.is_vote,
    "to_debate": lambda state: state.decision and state.started.mode in ("vote", "roundtable"),
    "decide": lambda state: state.decision and state.started.mode == "audit",
    "export": lambda state: state.seatings,
    **dict.fromkeys(("details", "jump", "zoom"), lambda state: True),
}


@dataclass(frozen=True)
class Launch:
    options: RunOptions = field(default_factory=RunOptions)
    question: str | None = None
    attachments: Attachments = field(default_factory=Attachments)
    """For the first question."""
    run: Run | None = None
    """To show, and go on from."""
    play: bool = False
    """Whether to play that run at once."""
    scripted: bool = False


class Runner:
    def __init__(self, service: Service, options: RunOptions, run: Run | None) -> None:
        self.service = service
        self.on_change: Callable[[], None] = lambda: None
        self.on_notice: Callable[[str], None] = lambda _: None
        self.seating = service.casts.chosen(options.cast, run.seating if run else None, options.mode)
        self.run: Run | None = None
        self.problem: str | None = None
        """Why the run could not start, or could not be stored."""
        self._task: asyncio.Task[None] | None = None
        self._reply: asyncio.Future[str | None] | None = None
        self._began = self._seconds_before = 0.0
        self._own_tools = options.tools
        self._own_repos = options.repos or ()
        """Those that the user opened, for a new conversation."""
        self.options = replace(options, repos=options.repos or (run.state.started.repos if run else ()))
        self._show(run)

    @property
    def state(self) -> RunState | None:
        return self.run.state if self.run else None

    @property
    def conversation(self) -> list[RunState]:
        """The runs that the next question would follow up."""
        return self.run.conversation if self.run else []

    @property
    def shows_review(self) -> bool:
        return bool(self.state and self.state.started.change)

    @property
    def can_look(self) -> bool:
        return self.options.use_tools and "repos" in mode_named(self.options.mode).options

    @property
    def repos(self) -> tuple[str, ...]:
        """The repositories open to the seats: of the next question, and of a run that may yet go on."""
        unfinished = self.state.started.repos if self.state and not self.state.decision else ()
        inherited = self.state.started.repos if self.state and self.options.repos is None else ()
        chosen = map(os.path.realpath, map(os.path.expanduser, self.options.repos or inherited))
        return tuple(dict.fromkeys([*unfinished, *(chosen if self.can_look else ())]))

    @property
    def tools(self) -> tuple[str, ...]:
        """The outside servers open to the seats, likewise."""
        shown = self.state.started.tool_servers if self.state else ()
        return tuple(dict.fromkeys([*shown, *(self.options.tools if self.can_look else ())]))

    @property
    def running(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def seconds(self) -> float:
        if self.running:
            return self._seconds_before + time.monotonic() - self._began
        return self.state.seconds if self.state else 0.0

    @property
    def asking(self) -> bool:
        return self._reply is not None and not self._reply.done()

    def allows(self, action: str) -> bool:
        """Whether the run on show is in a state for this action, if it needs a run at all."""
        if action == "resume" and self.running:
            return False
        return action not in _NEEDS or bool(self.state and _NEEDS[action](self.state))

    def refuse_while_running(self, stop_key: str) -> None:
        if self.running:
            raise UsageError(f"A run is under way. Press {stop_key} to stop it first.")

    def seat(self, seating: Seating) -> None:
        """Use this cast from now on, even if the command line named another."""
        self.seating, self.options = seating, replace(self.options, cast=CastFlags())
        self.on_change()
        self.service.casts.accept(seating)

    def set_mode(self, mode: ModeName, pipeline: str | None = None) -> None:
        self.options = replace(self.options, mode=mode, pipeline=pipeline or self.options.pipeline)
        kept = self.seating and self.seating.for_mode(mode)
        self.seating = kept or self.service.casts.chosen(self.options.cast, mode=mode)
        self.on_change()

    def set_repos(self, paths: Sequence[str]) -> None:
        """Open these repositories from the next question on, and no others."""
        repos = checked_repos(paths)
        self.options = replace(self.options, repos=repos)
        usual = self.service.casts.chosen(self.options.cast, mode=self.options.mode)
        # What was opened to a stored run's cast is not thereby opened to the usual one.
        others = usual and self.seating and set(usual.cast.seats) - set(self.seating.cast.seats)
        self._own_repos = () if others else repos
        self.on_change()

    def give_answer(self, text: str | None) -> None:
        """Have the next question attack this answer, in place of a first one."""
        self.options = replace(self.options, answer=text)
        self.on_change()

    def linked(self, question: str, mode: ModeName | None = None) -> Run:
        return self.service.linked(self.current(), question, mode, self.options.repos)

    def current(self) -> Run:
        """The run on show, read again first if another process has added to it."""
        assert self.run, "an action on a run is offered only while there is one"
        if not self.running and self.run.is_stale:
            self._show(self.service.open(self.run.state.id))
        return self.run

    async def open(self, run: Run | None) -> None:
        """Show a run with its own cast and repositories, so that what local models got goes nowhere else."""
        await self.stop()
        self.options = replace(self.options, repos=run.state.started.repos if run else self._own_repos)
        self.options = replace(self.options, tools=() if run else self._own_tools)
        if run:
            started = run.state.started
            pipeline = self.options.pipeline or (started.pipeline.name if started.pipeline else None)
            self.options = replace(self.options, mode=started.mode, pipeline=pipeline)
        self.seating = (
            run.seating if run else self.service.casts.chosen(self.options.cast, mode=self.options.mode)
        )
        self._show(run)

    async def forget_deleted(self) -> None:
        """Drop deleted runs from the conversation, so that no model is told of them."""
        if self.run and self.service.forget_deleted(self.run):
            await self.open(None)

    async def start(self, run: Run) -> None:
        await self.stop()
        self._show(run)
        self.play(self.options.budget)

    def play(self, budget: float | None = None) -> None:
        assert self.run
        assert self.seating
        self.problem, self._began, self._seconds_before = None, time.monotonic(), self.run.state.seconds
        self._task = asyncio.create_task(self._play(self.run, self.seating, budget))
        self._task.add_done_callback(lambda _: self.on_change())
        self.on_change()

    async def steer(self, change: Callable[[Run], None], *, interrupt: bool) -> None:
        """Change the course of the debate, and play it on if it had ended."""
        run = self.current()
        if interrupt or run.state.verdict_key in run.state.turns:
            await self.stop()
        change(run)
        if not self.running:
            self.play()

    def reply(self, text: str | None) -> None:
        if self._reply and self.asking:
            self._reply.set_result(text)

    async def stop(self) -> None:
        if self._task and self.running and not self._task.cancelling():
            self._task.cancel()
        await self.finished()

    async def finished(self) -> None:
        if self._task:
            await asyncio.wait([self._task])

    def raise_if_crashed(self) -> None:
        if self._task and self._task.done() and not self._task.cancelled():
            self._task.result()

    def _show(self, run: Run | None) -> None:
        self.run, self.problem = run, None
        if run:
            run.listeners.append(self._changed)
        if self.shows_review:
            # A question after a review is debated, and has the repository only on the review's own terms.
            self.options = replace(self.options, repos=None)
            self.set_mode("debate")
        self.on_change()

    def _changed(self, event: Event) -> None:
        if isinstance(event, Notice | ToolServerFailed):
            self.on_notice(event.text)
        self.on_change()

    async def _play(self, run: Run, seating: Seating, budget: float | None) -> None:
        try:
            await self.service.play(run, seating, budget, self._ask_user, effort=self.options.effort)
        except MadcapError as error:
            self.problem = str(error)

    async def _ask_user(self, _clarification: Clarification) -> str | None:
        self._reply = asyncio.get_running_loop().create_future()
        self.on_change()
        return await self._reply
