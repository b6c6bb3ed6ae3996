"""Starts, waits for, stops and resumes the runs that an agent asks for, on the user's terms."""

import asyncio
import time
import warnings
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from madcap_tui.core import events
from madcap_tui.core.choices import ModeName
from madcap_tui.core.errors import MadcapError, OverBudgetError, UsageError
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.steps import Step
from madcap_tui.mcp import replies
from madcap_tui.mcp.ceiling import Ceiling
from madcap_tui.mcp.confinement import Confinement
from madcap_tui.mcp.tools import CodeReviewCall, ResultOf, SecondOpinion, ToolCall
from madcap_tui.modes import mode_named
from madcap_tui.service.casting import Seating
from madcap_tui.service.options import cast_flags
from madcap_tui.service.run import Run
from madcap_tui.service.service import Service
from madcap_tui.tools.git.command import Git

ReportProgress = Callable[[str], Awaitable[None]]

# Some clients give up on a call that is silent for long.
_HEARTBEAT_SECONDS = 10


@dataclass
class _Playing:
    """A run from when it starts to play until the agent has been told how it ended."""

    run: Run
    task: asyncio.Task[str]
    """Its result is what went wrong, if anything."""
    waiters: list[asyncio.Event] = field(default_factory=list)

    @property
    def has_result(self) -> bool:
        """Whether it has ended, or has stored its verdict and only writes a profile note now."""
        is_noting = any(turn.step == Step.NOTE for turn in self.run.state.turns.values())
        is_saved = self.run.recorder is not None and self.run.recorder.is_saved
        return self.task.done() or (self.run.state.decision is not None and is_noting and is_saved)

    def wake(self, cause: object) -> None:
        if cause is self.task or isinstance(cause, events.TurnStarted):
            for waiter in self.waiters:
                waiter.set()


class ServedRuns:
    def __init__(self, folder: Path, given: Mapping[str, Any], environ: Mapping[str, str]) -> None:
        self._given, self._environ = given, environ
        self._confinement, self._ceiling = Confinement(folder), Ceiling(given["ceiling"])
        self._service: Service | None = None
        self._playing: dict[str, _Playing] = {}
        self._unreported: dict[str, None] = {}
        """The runs whose ids the agent has not been given, since their calls were cut off."""

    async def answer(self, call: ToolCall, report: ReportProgress) -> replies.ToolReply:
        deadline = time.monotonic() + self._given["wait"]
        with self._open_service() as service:
            if isinstance(call, ResultOf):
                run_id = next(reversed(self._unreported), "") if call.id == "last" else call.id.strip()
                if finished := await self._resume(service, run_id):
                    self._unreported.pop(run_id, None)
                    return replies.ended(finished.state)
            else:
                run_id = await self._start(service, call)
        reply = await self._wait(self._playing[run_id], deadline, report)
        self._unreported.pop(run_id, None)
        return reply

    async def aclose(self) -> None:
        tasks = [playing.task for playing in self._playing.values()]
        for task in tasks:
            if not task.cancelling():
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._service:
            await self._service.aclose()

    @contextmanager
    def _open_service(self) -> Iterator[Service]:
        """Give the service. Until a cast is seated it reads the settings anew, so a fix needs no restart."""
        service = self._service or Service(self._environ)
        try:
            yield service
        finally:
            if service is not self._service:
                service.close()

    async def _start(self, service: Service, call: SecondOpinion | CodeReviewCall) -> str:
        # Refuse a missing cast before any file is read.
        self._seating(service, call.mode if isinstance(call, SecondOpinion) else "pipeline")
        run = await asyncio.to_thread(self._new_run, service, call)
        folder = str(self._confinement.folder)
        self._play(service, service.marked(run, served_from=folder, use_checks=self._given["checks"]))
        self._unreported[run.state.id] = None
        return run.state.id

    async def _resume(self, service: Service, run_id: str) -> Run | None:
        """Have a run play again, unless it still does. Return it instead if it has its verdict."""
        if (playing := self._playing.get(run_id)) and playing.task.cancelling():
            await asyncio.wait([playing.task])
        if run_id not in self._playing:
            if (run := self._open_run(service, run_id)).state.decision:
                return run
            self._check_resumable(run.state.started)
            self._play(service, run)
        return None

    def _new_run(self, service: Service, call: SecondOpinion | CodeReviewCall) -> Run:
        checked, tools = self._confinement.checked, self._given["tools"]
        if isinstance(call, CodeReviewCall):
            self._check_repository()
            selection = {name: value for name, value in call if value}
            return service.reviews.start({**selection, "tools": tools}, warnings.warn)
        asked = {
            "mode": call.mode,
            "answer": call.answer or None,
            "files": list(map(checked, call.files)),
            "repos": [checked(call.repo)] if call.repo else [],
            "tools": tools if "repos" in mode_named(call.mode).options else (),
        }
        return service.start(call.question, asked, warnings.warn)

    def _check_repository(self) -> None:
        folder = Path(self._confinement.checked("."))
        if (git := Git(folder)).root != folder:
            raise UsageError(
                f"A review reads the whole git repository, but MADCAP may read only {folder}, which is a "
                "part of it. Attach the changed files to `second_opinion`, or ask the user to start the "
                "agent at the repository's root."
            )
        # A `.git` file can name any repository. That of a worktree or a submodule names the folder in turn.
        store = (folder / git.line("rev-parse", "--git-common-dir")).resolve()
        is_worktree = (
            f"worktree {folder.as_posix()}" in git.line("worktree", "list", "--porcelain").split("\n")[1:]
        )
        named = git.line("config", "--file", str(store / "config"), "core.worktree", statuses=(0, 1))
        if not (store.is_relative_to(folder) or is_worktree or (store / named).resolve() == folder):
            raise UsageError(
                f"The git data of {folder} lies outside it, in a repository that does not name it as a "
                "worktree or a submodule. Ask the user to run `madcap code-review` there."
            )

    def _open_run(self, service: Service, run_id: str) -> Run:
        run = service.open(run_id) if run_id.isalnum() and service.history.has(run_id) else None
        if not run or run.state.started.served_from != str(self._confinement.folder):
            raise UsageError(
                "No run with that id was begun by an agent in this folder. Give the whole id that "
                "second_opinion or code_review returned, or ask again."
            )
        return run

    def _check_resumable(self, started: events.RunStarted) -> None:
        """Refuse a run that an earlier server allowed more, or whose repository now leads elsewhere."""
        for repo in started.repos:
            self._confinement.checked(repo)
        lacking = [f"--tool {name}" for name in started.tool_servers if name not in self._given["tools"]]
        if started.use_checks and not self._given["checks"]:
            lacking.append("--checks")
        if lacking:
            raise UsageError(
                f"This run began with {' and '.join(lacking)}, which this server was not given. Ask again, "
                f"or have the user run `madcap resume {started.id}`."
            )

    def _seating(self, service: Service, mode: ModeName, pipeline: Pipeline | None = None) -> Seating:
        """Give the cast that the user has set. None is ever discovered, and no model is downloaded."""
        seating = service.casts.chosen(cast_flags(self._given), None, mode)
        if seating is None:
            raise UsageError(
                "No cast is set, and an agent may not choose one. Ask the user to run `madcap` and pick the "
                "models with F4, or to name an answerer, a critic and a judge under [cast] in "
                f"{service.home.config / 'config.toml'}. Then call again."
            )
        seating = seating.for_mode(mode, pipeline)
        try:
            service.casts.check_names(seating.cast.seats)
        except UsageError as error:
            raise UsageError(
                f"{error} If a variable is missing, ask the user to run `madcap mcp setup` for this client "
                "where it is set, and to restart the client: the server has only those that are passed on."
            ) from None
        if missing := service.gateway.not_fetched(seating.cast.seats):
            raise UsageError(
                f"{missing[0]} is not on this machine yet, and an agent may not start a download. Ask the "
                "user to run one question with this cast in `madcap`. Then call again."
            )
        self._service = service
        return seating

    def _play(self, service: Service, run: Run) -> None:
        run_id, started = run.state.id, run.state.started
        seating = self._seating(service, started.mode, started.pipeline)
        self._playing[run_id] = playing = _Playing(
            run, asyncio.create_task(self._play_within_ceiling(service, run, seating))
        )
        run.listeners.append(playing.wake)
        playing.task.add_done_callback(playing.wake)
        playing.task.add_done_callback(lambda task: task.cancelled() and self._playing.pop(run_id, None))

    async def _play_within_ceiling(self, service: Service, run: Run, seating: Seating) -> str:
        """Play a run under the ceiling, and return what went wrong, if anything."""
        budget = self._given["budget"] or service.config.limits.budget
        # A run that has given its verdict holds its share until its note is written.
        noting = [each.task for each in self._playing.values() if each.has_result]
        if noting and self._ceiling.room < budget:
            await asyncio.wait(noting)
        try:
            with self._ceiling.holding(budget, lambda: run.state.usage.against_budget) as granted:
                await service.play(run, seating, granted, None, effort=self._given["effort"])
        except MadcapError as error:
            return str(error)
        if not isinstance(run.failure, OverBudgetError):
            return str(run.failure or "")
        if granted < budget:
            return self._ceiling.refusal
        return f"{run.failure} Only the user can raise the budget, or finish the run with `madcap resume`."

    async def _wait(self, playing: _Playing, deadline: float, report: ReportProgress) -> replies.ToolReply:
        """Report progress until there is a result or the time is up. If cancelled, stop the run."""
        state, task, changed = playing.run.state, playing.task, asyncio.Event()
        playing.waiters.append(changed)
        try:
            while not playing.has_result and (seconds := deadline - time.monotonic()) > 0:
                await report(f"Run {state.id}: {replies.progress(state)}")
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(seconds, _HEARTBEAT_SECONDS)):
                        await changed.wait()
                changed.clear()
        except asyncio.CancelledError:
            if playing.waiters == [changed] and not task.cancelling():
                task.cancel()
            raise
        finally:
            playing.waiters.remove(changed)
        if not task.done():
            if not state.decision:
                return replies.running(state)
            task.add_done_callback(lambda _: self._playing.pop(state.id, None))
            return replies.ended(state)
        if self._playing.get(state.id) is playing:
            del self._playing[state.id]
        return replies.ended(state, "" if task.cancelled() else task.result())
