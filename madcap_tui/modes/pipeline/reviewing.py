"""The calls of a review of code: a reviewer's on one part, and the challenge of what it found."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from madcap_tui.checks.independence import are_related
from madcap_tui.checks.model_size import is_small
from madcap_tui.checks.quotes import located
from madcap_tui.core.domain import Exhibit, Message
from madcap_tui.core.errors import MadcapError, OverBudgetError
from madcap_tui.core.events import FindingsUpdated, LeftUnreviewed
from madcap_tui.core.panels import CheckedFinding, PipelineStep
from madcap_tui.engine.looking import Sees, ask_with_looks
from madcap_tui.engine.seat import Place, ReplySchema, Seat, SeatError
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.pipeline import prompts, replies
from madcap_tui.modes.pipeline.dividing import BEYOND_THE_BUDGET, Division
from madcap_tui.modes.pipeline.findings import added_to, after_challenge, checked, in_order
from madcap_tui.modes.pipeline.shown_code import ShownCode
from madcap_tui.parsing.json_replies import R
from madcap_tui.tools.git.taking import file_reader


class Assignment(NamedTuple):
    """A step's work on one part of the code."""

    step: PipelineStep
    seat: Seat
    place: Place
    part: int
    """From 1."""
    inputs: Mapping[str, str]
    written: Sequence[Exhibit]
    """The code in those inputs."""


@dataclass
class CodeReview:
    """A call that fails leaves a gap on record, and the others go on."""

    stage: Stage
    division: Division
    _reviewed: set[int] = field(default_factory=set)
    _errors: dict[int, MadcapError] = field(default_factory=dict)

    @property
    def findings(self) -> list[CheckedFinding]:
        """In the order in which prompts number them."""
        return in_order(self.stage.state.findings, self.stage.state.started.dismissed_findings)

    async def find(self, task: Assignment, numbers: Iterator[int]) -> None:
        state, key = self.stage.state, task.place.key
        prompt = prompts.for_reviewer(self._setting(task), task.step, task.inputs)
        reply = await self._ask(task, prompt, replies.findings(), lambda turn: turn.title in task.inputs)
        if isinstance(reply, MadcapError):
            self._errors[task.part] = reply
            return
        self._reviewed.add(task.part)
        if not self._update_of(key):
            code, seat = self._code(task), state.turns[key].seat
            reported = await asyncio.to_thread(lambda: [checked(each, code, seat) for each in reply.findings])
            findings = added_to(state.findings, reported, numbers)
            self.stage.emit(FindingsUpdated(key=key, findings=tuple(findings)))

    async def challenge(self, task: Assignment, review: str) -> None:
        """Try to refute what the turn with the key `review` was the first to find."""
        stage, key = self.stage, task.place.key
        if not (findings := self._to_challenge(review)) or self._update_of(key):
            return
        # A small model cannot tell two defects apart, and its mistake would let one pass.
        earlier = () if is_small(stage.offers[task.seat.name]) else stage.state.started.dismissed_findings
        cases = [(finding, [each for each in earlier if each.may_cover(finding)]) for finding in findings]
        prompt = prompts.for_challenger(self._setting(task), task.step, task.inputs, cases)
        schema = replies.challenge(len(cases), max(len(dismissed) for _, dismissed in cases))
        reply = await self._ask(task, prompt, schema, lambda turn: turn.key == review)
        if isinstance(reply, MadcapError) and self._is_ruled:
            return
        turn = stage.state.turns[key]
        if isinstance(reply, MadcapError):
            failure = "was beyond the budget" if isinstance(reply, OverBudgetError) else "failed"
            key = f"{key}/failed"
            ruled = [each.model_copy(update={"reason": f"The challenge {failure}."}) for each in findings]
        else:
            code, exhibits = self._code(task), self._exhibits(task)
            independent = not are_related(turn, stage.state.turns[review], stage.families)
            elsewhere = partial(located, evidence=list(stage.state.evidence), exhibits=exhibits)
            reported = replies.Findings.model_validate_json(stage.state.turns[review].text).findings
            outcomes = (
                after_challenge(
                    finding,
                    reported,
                    [each for each in reply.rulings if each.finding == number],
                    code,
                    elsewhere,
                    dismissed,
                    independent=independent,
                )
                for number, (finding, dismissed) in enumerate(cases, 1)
            )
            ruled = await asyncio.to_thread(lambda: list(outcomes))
        # Another reviewer may have joined one of them in the meantime.
        now = {
            each.number: each.model_dump(include={"found_by", "severity"}) for each in stage.state.findings
        }
        updated = (each.model_copy(update={**now[each.number], "challenger": turn.seat}) for each in ruled)
        stage.emit(FindingsUpdated(key=key, findings=tuple(updated)))

    def record_gaps(self) -> None:
        """Record what a reviewer has not read, and will not. Raises if none read anything."""
        if self._errors and not self._reviewed:
            raise next(iter(self._errors.values()))
        files = self.division.unreviewed({part: self._why_unread(part) for part in self._errors})
        if files != self.stage.state.unreviewed and not self._is_ruled:
            self.stage.emit(LeftUnreviewed(files=files))

    def reported_by(self, reviews: Sequence[str]) -> list[CheckedFinding]:
        """The findings of the turns with these keys, as they stand now."""
        updates = filter(None, map(self._update_of, reviews))
        numbers = {each.number for update in updates for each in update.findings}
        return [each for each in self.findings if each.number in numbers]

    async def _ask(
        self, task: Assignment, prompt: Sequence[Message], schema: ReplySchema[R], sees: Sees
    ) -> R | MadcapError:
        if self._is_ruled and not self.stage.state.finished(task.place.key):
            return SeatError("The Judge has ruled without it.")
        reminder = prompts.reminder_of_findings if task.step.findings else None
        try:
            return await ask_with_looks(
                self.stage, task.seat, task.place, prompt, schema, sees=sees, reminder=reminder
            )
        except SeatError as error:
            return error
        except OverBudgetError as error:
            # A review in one part stops instead, to be resumed whole with a larger budget.
            if self.division.is_whole:
                raise
            return error

    def _why_unread(self, part: int) -> str:
        is_unpaid = isinstance(self._errors[part], OverBudgetError)
        if part in self._reviewed:
            return f"one of its reviews {'was ' + BEYOND_THE_BUDGET if is_unpaid else 'failed'}"
        return BEYOND_THE_BUDGET if is_unpaid else "every reviewer failed"

    @property
    def _is_ruled(self) -> bool:
        """Whether the Judge has replied, after which a resume must not change what it ruled on."""
        return self.stage.state.finished(self.stage.state.verdict_key) is not None

    def _update_of(self, key: str) -> FindingsUpdated | None:
        return next((each for each in self.stage.state.all(FindingsUpdated) if each.key == key), None)

    def _to_challenge(self, review: str) -> list[CheckedFinding]:
        """From stored events alone, since a challenge refers to this list by number."""
        state, earlier = self.stage.state, set[int]()
        for update in state.all(FindingsUpdated):
            if update.key == review:
                dismissed = state.started.dismissed_findings
                new = (each for each in update.findings if each.number not in earlier)
                return [each for each in new if not set(each.dismissals).issubset(dismissed)]
            earlier |= {each.number for each in update.findings}
        return []

    def _setting(self, task: Assignment) -> str:
        exhibits = self.division.parts[task.part - 1].exhibits
        return prompts.with_change(self.stage.setting, exhibits, is_a_part=not self.division.is_whole)

    def _exhibits(self, task: Assignment) -> list[Exhibit]:
        return [*given_code(self.stage), *task.written, *self.division.parts[task.part - 1].exhibits]

    def _code(self, task: Assignment) -> ShownCode:
        state, paths = self.stage.state, self.division.parts[task.part - 1].paths
        exhibits = [*given_code(self.stage), *task.written]
        if not (change := state.started.change):
            return ShownCode(exhibits, evidence=state.evidence)
        files = [file for file in change.files if file.path in paths]
        return ShownCode(exhibits, files, state.evidence, file_reader(change, self.stage.gateway.secrets()))


def given_code(stage: Stage) -> list[Exhibit]:
    """What the user attached or pasted, to this question first."""
    return [each for question in (stage.question, *stage.earlier_questions) for each in question.exhibits]
