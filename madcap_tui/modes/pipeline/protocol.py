"""A pipeline: a graph of steps, each started when its own inputs are ready. The last gives the verdict."""

import asyncio
from collections.abc import Coroutine, Iterable, Iterator
from itertools import count
from typing import Any

from madcap_tui.checks.model_size import is_small
from madcap_tui.core import events, pipelines
from madcap_tui.core.domain import Decision, Exhibit, Label, Link, Role
from madcap_tui.core.panels import Pipeline, PipelineStep
from madcap_tui.core.replies import Verdict
from madcap_tui.core.steps import Step
from madcap_tui.core.text import estimate_tokens
from madcap_tui.engine import schemas
from madcap_tui.engine.concluding import conclude
from madcap_tui.engine.gather import gather_all
from madcap_tui.engine.looking import ask_with_looks, say_with_looks
from madcap_tui.engine.seat import Place, Seat
from madcap_tui.engine.sections import ExhibitsOnce
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.pipeline import prompts, replies
from madcap_tui.modes.pipeline.dividing import divided, room_for_code, text_of
from madcap_tui.modes.pipeline.findings import (
    added_to,
    checked,
    refuted_majors,
    with_reopened,
    without_repeats,
)
from madcap_tui.modes.pipeline.reviewing import Assignment, CodeReview, given_code
from madcap_tui.modes.pipeline.shown_code import ShownCode
from madcap_tui.report.code_review import review_of


async def play(stage: Stage) -> None:
    graph = stage.state.started.pipeline
    assert graph
    review = CodeReview(stage, await divided(stage, graph))
    review.record_gaps()
    if review.division.parts:
        await _Flow(stage, graph, review).run()
    elif not stage.state.decision:
        stage.emit(events.Ruled(decision=_with_nothing_to_read(review_of(stage.state).obstacle)))


def _with_nothing_to_read(obstacle: str) -> Decision:
    """For a change of only such files as are left out. It passes as they would beside any other file."""
    why = "No model was called, since every changed file is left out."
    link = Link(name="input", ceiling="low", text=why)
    return Decision(
        answer=obstacle or "There is nothing to review.",
        explanation="A lock file or a generated file is reviewed if you name it.",
        uncertainty="",
        outcomes={},
        label=Label(confidence="low", judged=None, reasons=(why,), chain=(link,)),
    )


class _Flow:
    def __init__(self, stage: Stage, graph: Pipeline, review: CodeReview) -> None:
        self._stage, self._graph, self._review = stage, graph, review
        self._steps = {step.name: step for step in graph.steps}
        self._depths, self._seats = pipelines.depths(graph), pipelines.seats_of(graph, stage.state.cast)
        self._parts = range(1, len(review.division.parts) + 1)
        self._tasks: dict[str, list[asyncio.Task[None]]] = {}
        """A reviewer has one for each part."""
        self._prose: dict[str, str] = {}

    async def run(self) -> None:
        (last,) = pipelines.ends(self._graph)
        # Inputs first: a task may start the moment that it is made, and looks theirs up.
        for step in sorted(self._graph.steps, key=lambda each: self._depths[each.name]):
            if step is not last:
                self._tasks[step.name] = list(map(asyncio.create_task, self._calls_of(step)))
        await gather_all(task for tasks in self._tasks.values() for task in tasks)
        self._review.record_gaps()
        await (self._rule_on_findings(last) if self._graph.has_challenge else self._rule(last))

    def _calls_of(self, step: PipelineStep) -> Iterator[Coroutine[Any, Any, None]]:
        if step.findings:
            yield from (self._find(step, part) for part in self._parts)
        elif step.challenge:
            for reviewer in pipelines.reviewers_of(step, self._graph):
                yield from (self._challenge(step, reviewer, part) for part in self._parts)
        else:
            yield self._write(step)

    async def _write(self, step: PipelineStep) -> None:
        inputs = await self._texts(step.inputs)
        prompt = prompts.for_step(self._setting(step), step, inputs, last=False)
        place = self._place(step, Step.WORK, f"step/{step.name}")
        self._prose[step.name] = await say_with_looks(
            self._stage, self._seat(step), place, prompt, lambda turn: turn.title in inputs
        )

    async def _find(self, step: PipelineStep, part: int) -> None:
        place = self._place(step, Step.FIND, _key(step, part))
        inputs = await self._with_labelled_code(step.inputs)
        # Each call has numbers of its own, so that they do not depend on which call ends first.
        calls = [(each, at) for each in self._graph.steps if each.findings for at in self._parts]
        numbers = count(calls.index((step, part)) + 1, len(calls))
        await self._review.find(Assignment(step, self._seat(step), place, part, *inputs), numbers)

    async def _challenge(self, step: PipelineStep, reviewer: PipelineStep, part: int) -> None:
        await self._tasks[reviewer.name][part - 1]
        place = self._place(step, Step.CHALLENGE, f"{_key(reviewer, part)}/challenge")
        # It must see the code that the reviewer saw.
        names = (name for name in (*reviewer.inputs, *step.inputs) if self._is_prose(name))
        inputs = await self._with_labelled_code(names)
        task = Assignment(step, self._seat(step), place, part, *inputs)
        await self._review.challenge(task, _key(reviewer, part))

    async def _rule(self, last: PipelineStep) -> None:
        stage, seat = self._stage, self._seat(last)
        inputs, written = await self._with_labelled_code(last.inputs)
        prompt = prompts.for_step(stage.setting, last, inputs, last=True)
        verdict: Verdict
        if last.findings:
            schema = replies.verdict_with_findings()
            verdict = reply = await ask_with_looks(stage, seat, stage.verdict_place, prompt, schema)
            if not stage.state.last(events.FindingsChecked):
                code = ShownCode([*given_code(stage), *written], evidence=stage.state.evidence)
                found = added_to([], (checked(each, code, seat.name) for each in reply.findings), count(1))
                stage.emit(events.FindingsChecked(findings=tuple(found)))
        else:
            verdict = await ask_with_looks(stage, seat, stage.verdict_place, prompt, schemas.conclusion())
        await conclude(stage, verdict, basis="\n\n".join(self._prose[name] for name in last.inputs))

    async def _rule_on_findings(self, last: PipelineStep) -> None:
        """The Judge gets every finding, whichever steps it takes. No look of its could change one."""
        stage, state, seat = self._stage, self._stage.state, self._seat(last)
        names = list(filter(self._is_prose, last.inputs))
        inputs, _ = await self._with_labelled_code(names)
        room = room_for_code(stage, seat.name) // 3
        findings = self._review.findings
        record = prompts.record(findings, state.unreviewed, room)
        standing = len(state.standing_findings)
        refuted = [] if is_small(stage.offers[seat.name]) else refuted_majors(findings)
        prompt = prompts.for_judge(
            self._setting(last), last, inputs, record, may_merge=standing > 1, may_reopen=bool(refuted)
        )
        verdict = await seat.ask(stage.verdict_place, prompt, replies.verdict_on_findings(standing, refuted))
        if not state.last(events.FindingsChecked):
            reopened = set(verdict.reopened).intersection(refuted)
            ruled = without_repeats(with_reopened(self._review.findings, reopened), verdict.repeats)
            stage.emit(events.FindingsChecked(findings=tuple(ruled)))
        if blocked := review_of(state).obstacle:
            verdict = verdict.model_copy(update={"answer": blocked})
        basis = [
            *(self._prose[name] for name in names),
            blocked,
            prompts.record(self._review.findings, state.unreviewed, room),
        ]
        await conclude(stage, verdict, basis="\n\n".join(filter(None, basis)))

    async def _texts(self, names: Iterable[str]) -> dict[str, str]:
        """What these steps gave, once they have ended."""
        texts = {}
        for name in names:
            for task in self._tasks[name]:
                await task
            step = self._steps[name]
            reviewers = pipelines.reviewers_of(step, self._graph) or [step]
            reviews = [_key(each, part) for each in reviewers for part in self._parts]
            texts[name] = self._prose.get(name) or prompts.listed(self._review.reported_by(reviews))
        return texts

    async def _with_labelled_code(self, names: Iterable[str]) -> tuple[dict[str, str], list[Exhibit]]:
        """Code that a step wrote gets a label, so that a finding can point into it."""
        texts, written, shown = await self._texts(names), [], ExhibitsOnce()
        shown(self._stage.question.exhibits)
        for name in filter(self._is_prose, texts):
            text, lifted = self._stage.exhibits.lift_from_answer(texts[name])
            texts[name] = f"{text}\n\n{shown(lifted)}".strip()
            written += lifted
        return texts, written

    def _setting(self, step: PipelineStep) -> str:
        """For a step that is called once: the change if it is one part and fits, and else its title."""
        stage, division = self._stage, self._review.division
        if not (change := stage.state.started.change):
            return stage.setting
        part, room = division.parts[0], room_for_code(stage, self._seats[step.name])
        if division.is_whole and estimate_tokens(text_of(part)) <= room:
            return prompts.with_change(stage.setting, part.exhibits)
        return prompts.with_title(stage.setting, change)

    def _is_prose(self, name: str) -> bool:
        return not (self._steps[name].findings or self._steps[name].challenge)

    def _place(self, step: PipelineStep, kind: Step, key: str) -> Place:
        return Place(key, kind, self._depths[step.name], self._graph.steps.index(step) + 1)

    def _seat(self, step: PipelineStep) -> Seat:
        role: Role = "critic" if step.role == "critic2" else step.role or "member"
        return self._stage.seat(self._seats[step.name], role, step.name)


def _key(reviewer: PipelineStep, part: int) -> str:
    return f"step/{reviewer.name}/part{part}"
