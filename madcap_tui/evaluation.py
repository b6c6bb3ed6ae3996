"""`madcap eval`: the user's own labelled questions, on live models, mode against mode."""

import asyncio
import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from madcap_tui import events
from madcap_tui.casting import Seating
from madcap_tui.domain import CONFIDENCE_ORDER, PANEL_MODES, Attachments, Confidence, Mode, Usage
from madcap_tui.errors import MadcapError
from madcap_tui.export.tables import Table, percent
from madcap_tui.export.wording import money
from madcap_tui.rules.accuracy import interval, paired_difference
from madcap_tui.run_state import RunState
from madcap_tui.service import RunOptions, Service
from madcap_tui.store.pipelines import read_pipeline
from madcap_tui.store.questions import Labelled

# Past this many failures in a row, the cause is the provider and not the questions.
MOST_FAILURES = 10


@dataclass(frozen=True)
class Trial:
    right: bool
    label: Confidence | None
    """None when the run failed."""
    usage: Usage
    seconds: float
    error: str | None


@dataclass
class Evaluation:
    service: Service
    questions: Sequence[Labelled]
    seatings: Mapping[Mode, Seating]
    options: RunOptions
    trials: dict[tuple[Mode, Labelled], Trial] = field(default_factory=dict)
    _spent: float = 0.0
    _failures: int = 0

    async def run(self, jobs: int, on_trial: Callable[[], None], *, fresh: bool) -> None:
        """Every trial is a stored run, so running this again goes on from where it stopped."""
        wanted = [(mode, question) for question in self.questions for mode in self.seatings]
        if fresh:
            self.service.records.delete(
                [*filter(None, (self.service.history.trial(self._key(*each)) for each in wanted))]
            )
        waiting, budget = iter(wanted), self.options.budget or self.service.config.limits.budget

        async def work() -> None:
            for mode, question in waiting:
                if self._spent >= budget:
                    raise MadcapError(
                        f"This has cost ${self._spent:.2f}, which reaches its budget. Run it again, "
                        "with --budget if you like, to go on."
                    )
                trial = self.trials[mode, question] = await self._try(mode, question)
                on_trial()
                self._failures = self._failures + 1 if trial.error else 0
                if self._failures >= MOST_FAILURES:
                    raise MadcapError(f"{MOST_FAILURES} runs in a row failed. {trial.error}")

        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(jobs):
                    group.create_task(work())
        except* MadcapError as failed:
            raise failed.exceptions[0] from None

    def _key(self, mode: Mode, question: Labelled) -> str:
        options = self.options
        cast = self.seatings[mode].cast.model_copy(update={"mode": mode})
        pipeline = (
            read_pipeline(self.service.home, options.pipeline)
            if mode == "pipeline" and options.pipeline
            else None
        )
        setup = (
            mode,
            question,
            cast.roles,
            options.rounds,
            options.personas,
            pipeline,
            options.voting if mode in PANEL_MODES else None,
        )
        return hashlib.sha256(repr(setup).encode()).hexdigest()

    async def _try(self, mode: Mode, question: Labelled) -> Trial:
        service, key = self.service, self._key(mode, question)
        if stored := service.history.trial(key):
            run = service.open(stored)
        else:
            options = replace(self.options, mode=mode, use_profile=False)
            run = service.new_run(question.question, options, Attachments(), trial=key, gold=question.gold)
        if not run.state.last(events.Graded):
            before = run.state.usage.against_budget
            await service.play(run, self.seatings[mode], None, None)
            self._spent += run.state.usage.against_budget - before
        return _trial(run.state, str(run.failure))

    def summary(self) -> list[dict[str, Any]]:
        """A run that failed counts as wrong. Only questions that every mode has reached are compared."""
        reached = [
            each for each in self.questions if all((mode, each) in self.trials for mode in self.seatings)
        ]
        by_mode = {mode: [self.trials[mode, each] for each in reached] for mode in self.seatings}
        return [_summary(mode, trials, by_mode.get("single")) for mode, trials in by_mode.items() if trials]


def _trial(state: RunState, error: str) -> Trial:
    """Grading is not the mode's own work, so its cost and time are left out."""
    usage = sum((turn.usage for turn in state.turns.values() if not turn.key.startswith("grade")), Usage())
    if (graded := state.last(events.Graded)) and state.decision:
        return Trial(
            graded.right, state.decision.label.confidence, usage, max(0, state.seconds - graded.seconds), None
        )
    return Trial(False, None, usage, state.seconds, error)


def _summary(mode: Mode, trials: Sequence[Trial], single: Sequence[Trial] | None) -> dict[str, Any]:
    right, usage = sum(trial.right for trial in trials), sum((trial.usage for trial in trials), Usage())
    totals = {
        "tokens": usage.input_tokens + usage.output_tokens,
        "cost": usage.cost,
        "seconds": sum(trial.seconds for trial in trials),
    }
    outcomes = [trial.right for trial in trials]
    labelled = {
        label: [trial.right for trial in trials if trial.label == label] for label in CONFIDENCE_ORDER
    }
    return {
        "mode": mode,
        "questions": len(trials),
        "right": right,
        "failed": sum(trial.label is None for trial in trials),
        "accuracy": right / len(trials),
        "interval": interval(right, len(trials)),
        "against_single": paired_difference(outcomes, [trial.right for trial in single])
        if single and mode != "single"
        else None,
        "by_label": {label: {"right": sum(found), "of": len(found)} for label, found in labelled.items()},
        **totals,
        "per_right_answer": {
            name: total / right if right and total is not None else None for name, total in totals.items()
        },
    }


def summary_tables(summary: Sequence[Mapping[str, Any]]) -> Iterator[Table]:
    def accuracy(row: Mapping[str, Any]) -> list[str]:
        against = (
            "{:+.1%} ({:+.0%} to {:+.0%})".format(*row["against_single"]) if row["against_single"] else ""
        )
        spread = "{:.0%} to {:.0%}".format(*row["interval"])
        return [
            row["mode"],
            f"{row['right']} of {row['questions']}",
            f"{percent(row['accuracy'])} ({spread})",
            against,
            str(row["failed"]),
        ]

    def price(row: Mapping[str, Any]) -> list[str]:
        each = row["per_right_answer"]
        spent = (
            [f"{each['tokens']:,.0f}", money(each["cost"]), f"{each['seconds']:.1f} s"]
            if row["right"]
            else ["–"] * 3
        )
        return [row["mode"], *spent]

    notes = ["Intervals are at 95%. One that spans 0 shows no difference. A failed run counts as wrong."]
    yield Table(
        "Accuracy",
        ("Mode", "Right", "Accuracy", "Against single", "Failed"),
        list(map(accuracy, summary)),
        notes,
    )
    labels = [
        [row["mode"], *("{right} of {of}".format(**row["by_label"][label]) for label in CONFIDENCE_ORDER)]
        for row in summary
    ]
    yield Table("Right, by label", ("Mode", *CONFIDENCE_ORDER), labels)
    yield Table("For each right answer", ("Mode", "Tokens", "Cost", "Time"), list(map(price, summary)))
