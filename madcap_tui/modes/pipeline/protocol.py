"""A pipeline: a graph of steps, each started when its own inputs are ready. The last gives the verdict."""

import asyncio

from madcap_tui.core import events, pipelines
from madcap_tui.core.domain import Role
from madcap_tui.core.panels import PipelineStep
from madcap_tui.core.replies import Verdict
from madcap_tui.core.steps import Step
from madcap_tui.engine import schemas
from madcap_tui.engine.concluding import conclude
from madcap_tui.engine.gather import gather_all
from madcap_tui.engine.looking import ask_with_looks, say_with_looks
from madcap_tui.engine.seat import Place, Seat
from madcap_tui.engine.sections import ExhibitsOnce
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.pipeline import prompts, replies
from madcap_tui.modes.pipeline.findings import checked


async def play(stage: Stage) -> None:
    graph = stage.state.started.pipeline
    assert graph
    depths, (last,) = pipelines.depths(graph), pipelines.ends(graph)
    work: dict[str, asyncio.Task[str]] = {}

    async def run(step: PipelineStep, number: int) -> str:
        inputs = {name: await work[name] for name in step.inputs}
        place = Place(f"step/{step.name}", Step.WORK, depths[step.name], number)
        prompt = prompts.for_step(stage.setting, step, inputs, last=False)
        return await say_with_looks(
            stage, _seat_for(stage, step), place, prompt, lambda turn: turn.title in inputs
        )

    # Inputs first: a task may start the moment that it is made, and looks theirs up.
    for number, step in sorted(enumerate(graph.steps, 1), key=lambda each: depths[each[1].name]):
        if step is not last:
            work[step.name] = asyncio.create_task(run(step, number))
    await gather_all(work.values())

    # Code that a step wrote gets a label, so that a finding can point into it.
    exhibits, inputs, shown = stage.question.exhibits, {}, ExhibitsOnce()
    shown(exhibits)
    for name in last.inputs:
        text, lifted = stage.exhibits.lift_from_answer(work[name].result())
        inputs[name] = f"{text}\n\n{shown(lifted)}".strip()
        exhibits += lifted
    seat, prompt = _seat_for(stage, last), prompts.for_step(stage.setting, last, inputs, last=True)
    verdict: Verdict
    if last.findings:
        verdict = found = await ask_with_looks(stage, seat, stage.verdict_place, prompt, replies.findings())
        stage.emit_once(events.FindingsChecked(findings=tuple(checked(found.findings, exhibits))))
    else:
        verdict = await ask_with_looks(stage, seat, stage.verdict_place, prompt, schemas.conclusion())
    await conclude(stage, verdict, basis="\n\n".join(work[name].result() for name in last.inputs))


def _seat_for(stage: Stage, step: PipelineStep) -> Seat:
    role: Role = "critic" if step.role == "critic2" else step.role or "member"
    return stage.seat(pipelines.seat_of(step, stage.state.cast), role, step.name)
