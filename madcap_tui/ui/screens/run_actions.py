"""What the user can do with the run on show: steer it, look into it, rate it, take it away."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from textual.screen import Screen

from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Rating
from madcap_tui.core.errors import UsageError
from madcap_tui.core.state import Flag, RunState
from madcap_tui.core.text import as_budget, counted
from madcap_tui.service.service import Run
from madcap_tui.ui.driver import Driver
from madcap_tui.ui.screens.dialogs import Choose, Reader, Write, ask_for_new_file, flow, say
from madcap_tui.ui.sheet import plain

if TYPE_CHECKING:
    from madcap_tui.ui.screens.board import Board


def _steerable(state: RunState) -> bool:
    return state.is_debate and bool(state.answered_rounds)


_NEEDS: dict[str, Callable[[RunState], object]] = {
    "resume": lambda state: state.decision is None,
    "correct": lambda state: state.rephrased,
    "object": _steerable,
    "another_round": _steerable,
    "verdict_now": lambda state: _steerable(state) and state.decision is None,
    "dismiss_flag": lambda state: state.flags,
    "prompt": lambda state: state.turns,
    "thinking": lambda state: any(turn.thinking for turn in state.turns.values()),
    "changes": lambda state: state.answered_rounds,
    "view": lambda state: state.decision,
    "leave_result": lambda state: state.decision,
    "rate_right": lambda state: state.decision,
    "rate_wrong": lambda state: state.decision,
    "copy_verdict": lambda state: state.decision,
    "copy_code": lambda state: state.turns,
    "to_roundtable": lambda state: state.decision and state.is_vote,
    "to_debate": lambda state: state.decision and state.started.mode in ("vote", "roundtable"),
    "decide": lambda state: state.decision and state.started.mode == "audit",
    "export": lambda state: state.seatings,
    "details": lambda state: True,
    "jump": lambda state: True,
    "zoom": lambda state: True,
}
_EXPORTS = {
    False: ("Short note", "the debated question and the result, for a pull request"),
    True: ("In full", "also the transcript, and your own words"),
}


class RunActions(Screen[None]):
    def __init__(self, driver: Driver) -> None:
        super().__init__()
        self.driver = driver

    @cached_property
    def board(self) -> "Board":
        """Built for the first run, so that the panes are no part of start-up."""
        from madcap_tui.ui.screens.board import Board

        return Board(self.driver)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        state, needs = self.driver.state, _NEEDS.get(action)
        if action == "resume" and self.driver.running:
            return False
        return needs is None or bool(state and needs(state))

    @property
    def _run(self) -> Run:
        return self.driver.current()

    async def ready_to_play(self) -> bool:
        """Whether there is a cast that passes the gate. If not, the user is asked for one first."""
        seating = self.driver.seating
        return (
            seating is not None and self.driver.service.casting.passes(seating)
        ) or await self.pick_models()

    async def pick_models(self) -> bool:
        from madcap_tui.ui.screens.models import ModelsScreen

        driver = self.driver
        seating = await self.app.push_screen_wait(
            ModelsScreen(driver.service, driver.options, driver.seating)
        )
        if seating:
            driver.seat(seating)
        return seating is not None

    @flow
    async def action_resume(self) -> None:
        state, budget = self._run.state, None
        if state.ended and state.ended.over_budget:
            enough = f"{state.next_budget:g}"
            if (
                typed := await self.app.push_screen_wait(
                    Write("New budget, in US dollars", enough, state.error or "")
                )
            ) is None:
                return
            budget = _dollars(typed)
        if await self.ready_to_play():
            self.driver.play(budget)

    @flow
    async def action_correct(self) -> None:
        run = self._run
        assert run.state.rephrased
        note = "The debaters get this as it stands, in a new run."
        if text := await self.app.push_screen_wait(
            Write("Debate this instead", run.state.rephrased.text, note)
        ):
            await self.driver.start(self.driver.service.linked(run, text))

    @flow
    async def action_object(self) -> None:
        from madcap_tui.service import steering

        note = "The Answerer must reply to it, and is not told that it is yours."
        if text := await self.app.push_screen_wait(Write("Your objection", note=note)):
            text = self.driver.service.typed(text)
            await self.driver.steer(lambda run: steering.object_to(run, text), interrupt=False)

    @flow
    async def action_another_round(self) -> None:
        from madcap_tui.service import steering

        await self.driver.steer(steering.add_round, interrupt=False)
        say(self, f"The Critic will read round {self._run.state.rounds_owed}.")

    @flow
    async def action_verdict_now(self) -> None:
        from madcap_tui.service import steering

        turn = self._run.state.turns.get(self._run.state.verdict_key)
        if not (turn and turn.status == "live"):
            await self.driver.steer(steering.call_verdict, interrupt=True)

    @flow
    async def action_dismiss_flag(self) -> None:
        from madcap_tui.service import steering

        state = self._run.state
        flags = sorted(state.flags, key=lambda flag: not flag.drift.firm)
        choices = {flag: plain(_described(flag, state)) for flag in flags}
        flag = (
            flags[0] if len(flags) == 1 else await self.app.push_screen_wait(Choose("Which flag?", choices))
        )
        if flag:
            steering.toggle_flag(self._run, flag)

    def action_to_roundtable(self) -> None:
        self._take_to("roundtable")

    def action_to_debate(self) -> None:
        self._take_to("debate")

    @flow
    async def _take_to(self, mode: ModeName) -> None:
        run = self._run
        assert run.state.rephrased
        self.driver.set_mode(mode)
        if await self.ready_to_play():
            await self.driver.start(self.driver.service.linked(run, run.state.rephrased.text, mode))

    @flow
    async def action_decide(self) -> None:
        service, note = self.driver.service, "Later audits of similar questions are told of it."
        if text := await self.app.push_screen_wait(Write("What do you decide, and why?", note=note)):
            run = self._run
            service.records.decide(
                run, service.typed(text), as_precedent=run.kept and run.state.started.use_profile
            )

    @flow
    async def action_jump(self, number: int) -> None:
        if number <= len(objections := self._run.state.objections):
            self.board.jump(objections[number - 1], "objection")

    def action_prompt(self) -> None:
        from madcap_tui.ui.screens import views

        if turn := self.board.selected_turn:
            title = f"What {turn.title} was sent · {turn.key} · {turn.seat}"
            self.app.push_screen(Reader(title, views.prompt_sheet(turn)))

    def action_thinking(self) -> None:
        self.board.transcript.thinking_shown ^= True
        if self.board.shows_result:
            self.board.switch_view()
        self.board.show()

    @flow
    async def action_changes(self) -> None:
        from madcap_tui.ui.screens import views

        if len(self._run.state.answered_rounds) == 1:
            say(self, "Nothing changed: the first answer is also the last.")
        else:
            self.app.push_screen(Reader("What changed", views.changes_sheet(self._run.state)))

    @flow
    async def action_details(self) -> None:
        from madcap_tui.ui.screens import views

        self.app.push_screen(
            Reader("Usage and attachments", views.details_sheet(self._run.state), wide=False)
        )

    def action_rate_right(self) -> None:
        self._rate("right")

    def action_rate_wrong(self) -> None:
        self._rate("wrong")

    @flow
    async def _rate(self, rating: Rating) -> None:
        """The same key again takes the rating back."""
        if not self._run.kept:
            raise UsageError("With --no-history, ratings are not kept.")
        run, records = self._run, self.driver.service.records
        records.rate(run, None if run.state.rating == rating else rating)
        if run.state.rating == "wrong" and len(run.state.final_polls) == 1 and not run.state.is_opinion:
            asking = Write("The right answer, if you know it", note="Votes learn most from this.")
            if answer := await self.app.push_screen_wait(asking):
                records.rate(run, "wrong", answer)

    @flow
    async def action_copy_verdict(self) -> None:
        from madcap_tui.report.as_markdown import result_markdown

        self._copy(result_markdown(self._run.state), "the result")

    @flow
    async def action_copy_code(self) -> None:
        from madcap_tui.ui.code import code_of, described

        if not (blocks := code_of(self._run.state)):
            raise UsageError("This debate holds no code block.")
        choices = {block: described(block) for block in blocks}
        if (
            block := blocks[0]
            if len(blocks) == 1
            else await self.app.push_screen_wait(Choose("Which code?", choices))
        ):
            lines = counted(len(block.code.splitlines()), "line")
            self._copy(block.code, f"{lines} of code ({block.standing})")

    @flow
    async def action_export(self) -> None:
        from madcap_tui.report.formats import save

        state = self._run.state
        forms = {
            form: plain(f"{name:<12}", "bold") + plain(holds, "$muted")
            for form, (name, holds) in _EXPORTS.items()
        }
        if (full := await self.app.push_screen_wait(Choose("Export", forms))) is None:
            return
        note = "End the name in .md for Markdown, .html for one page, or .json, which is always in full."
        if path := await ask_for_new_file(self, "Export to", f"madcap-{state.id}.md", note):
            save(state, path, full=full)
            say(self, f"Wrote {path}.")

    def _copy(self, text: str, what: str) -> None:
        # This asks the terminal itself (OSC 52), which is why it works over SSH.
        self.app.copy_to_clipboard(text)
        say(self, f"Sent {what} to the terminal's clipboard.")


def _described(flag: Flag, state: RunState) -> str:
    from madcap_tui.report.result import readable

    where = f"round {flag.round}" if flag.round else "the question"
    choice = "Bring back" if flag in state.dismissed else "Dismiss"
    return f"{choice} · {where} · {readable(flag.drift.text, state)}"


def _dollars(typed: str) -> float:
    if dollars := as_budget(typed):
        return dollars
    raise UsageError("Give a sum above 0, such as 2.50.")
