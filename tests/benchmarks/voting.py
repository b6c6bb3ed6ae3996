"""Measures the voting rules on recorded answers of real models, and prints each figure beside its target.

python -m tests.benchmarks.voting DATA_FOLDER
"""

import argparse
import gzip
import json
import math
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from statistics import fmean

from madcap_tui.measure.lab.attacks import ATTACKS, NO_ATTACK, Attack
from madcap_tui.measure.lab.replay import decide, heard_thriftily, measure
from madcap_tui.measure.lab.votes_file import RecordedVote, ratings_of, read_questions
from madcap_tui.voting.rules import RULES, Panel, learn

ZERO_EVAL = (
    "gpt-4o-2024-08-06,claude-3-5-sonnet-20241022,gemini-1.5-pro-exp-0827,Qwen2.5-72B-Instruct,grok-2-1212"
)
PANELS = {
    "mmlu_pro_votes": "gemini-1.5-pro-002,DeepSeek-Coder-V2,Meta-Llama-3.1-70B-Instruct,jamba-1.5-large,"
    "Qwen1.5-110B",
    "boolq_confidence": "gpt-4o,claude-sonnet-4-20250514,gemini-2.5-flash,deepseek-r1,"
    "Meta-Llama-3.1-70B-Instruct",
    "math_l5_votes": ZERO_EVAL,
    "crux_votes": ZERO_EVAL,
    "gsm8k_votes": "gpt-4o-2024-08-06,claude-3-5-sonnet-20241022,gemini-1.5-pro,"
    "Llama-3.1-405B-Inst@sambanova,Mistral-Large-2",
}
COVERAGE = {"mmlu_pro_votes": 20, "math_l5_votes": 35, "crux_votes": 70, "gsm8k_votes": 92}
CALIBRATED = RULES["calibrated"]


@dataclass
class Recording:
    name: str
    members: Sequence[str]
    panel: Panel
    questions: list[RecordedVote]

    @classmethod
    def load(cls, folder: Path, name: str, members: Sequence[str]) -> "Recording":
        vendors = json.loads((folder / "families.json").read_text())
        panel = Panel({member: frozenset({vendors[member]}) for member in members})
        return cls(name, members, panel, read_questions(folder / f"{name}.jsonl.gz", members))

    def under(self, name: str) -> "Recording":
        attack = Attack(name, self.members[-2:])
        questions = list(attack.on_questions(self.questions))
        return Recording(self.name, self.members, attack.on_panel(self.panel), questions)

    def halves(self, splits: int) -> Iterator[tuple[list[RecordedVote], list[RecordedVote]]]:
        for seed in range(splits):
            shuffled = Random(seed).sample(self.questions, len(self.questions))
            first, second = shuffled[: len(shuffled) // 2], shuffled[len(shuffled) // 2 :]
            yield from ((first, second), (second, first))


@dataclass
class Figures:
    """In percent, averaged over the halves scored."""

    samples: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    size: int = 0

    def __getitem__(self, name: str) -> float:
        return 100 * fmean(self.samples[name])

    def add(self, recording: Recording, past: list[RecordedVote], present: list[RecordedVote]) -> None:
        self.size = len(recording.questions)
        rows = list(decide(CALIBRATED(learn(recording.panel, ratings_of(past))), present))
        right = [row.answer == question.gold for row, question in zip(rows, present, strict=True)]
        high = [row.confidence == "high" for row in rows]
        gaps = Counter()
        for row, hit in zip(rows, right, strict=True):
            probability = row.probability or 0
            gaps[min(9, int(probability * 10))] += probability - hit
        best = max(recording.members, key=lambda member: accuracy(member, past))
        for name, value in {
            "accuracy": fmean(right),
            "best": accuracy(best, present),
            "high": fmean(high),
            "high and right": fmean(map(min, high, right)),
            "calibration": sum(map(abs, gaps.values())) / len(rows),
            "saved": 1 - fmean(row.calls for row in rows) / len(recording.members),
        }.items():
            self.samples[name].append(value)

    @property
    def gain(self) -> float:
        return self["accuracy"] - self["best"]

    @property
    def precision(self) -> tuple[float, float] | None:
        """How often "high" was right, and 90% less two standard errors."""
        if not self["high"]:
            return None
        labelled_high = self.size * self["high"] / 100
        return 100 * self["high and right"] / self["high"], 90 - 200 * math.sqrt(0.09 / labelled_high)


def accuracy(member: str, questions: list[RecordedVote]) -> float:
    return sum(votes[member].answer == gold for _, votes, gold in questions) / max(1, len(questions))


def cross_validate(recording: Recording, splits: int, ratings: int | None = None) -> Figures:
    figures = Figures()
    for past, present in recording.halves(splits):
        figures.add(recording, past[:ratings], present)
    return figures


def show(name: str, value: float, target: float | None = None, *, at_most: bool = False) -> None:
    verdict = ""
    if target is not None:
        met = value <= target if at_most else value >= target
        verdict = f"{'<=' if at_most else '>='} {target:5.1f}  {'met' if met else 'MISSED'}"
    print(f"  {name:64}{value:6.1f}  {verdict}")


def show_high(name: str, figures: Figures) -> None:
    if figures.precision:
        show(f'{name}: "high" is right (covers {figures["high"]:.1f})', *figures.precision)
    else:
        print(f'  {name}: never "high"')


def show_means(results: list[Figures], *, targets: bool) -> None:
    for name, values, target in (
        ("gain over the best member", [figures.gain for figures in results], 1.8),
        ("calibration error", [figures["calibration"] for figures in results], 4),
        ("calls saved by --thrifty", [figures["saved"] for figures in results], 30),
    ):
        show(f"mean {name}", fmean(values), target if targets else None, at_most=name == "calibration error")


def honest_panels(recordings: list[Recording], splits: int) -> None:
    print("Reference panels")
    results = [cross_validate(recording, splits) for recording in recordings]
    for recording, figures in zip(recordings, results, strict=True):
        name = recording.name
        versus = f"{figures['accuracy']:.1f} against {figures['best']:.1f}"
        show(f"{name}: gain ({versus})", figures.gain, 1 if name == "mmlu_pro_votes" else None)
        show_high(name, figures)
        show(f'{name}: "high" covers', figures["high"], COVERAGE.get(name))
        show(f"{name}: calibration error", figures["calibration"])
        show(f"{name}: calls saved by --thrifty", figures["saved"])
    show_means(results, targets=True)
    changed = 0
    for recording in recordings:
        past, present = next(recording.halves(1))
        rule = CALIBRATED(learn(recording.panel, ratings_of(past)))
        changed += sum(
            rule.count(heard_thriftily(rule, votes)).result != rule.count(votes).result
            for _, votes, _ in present
        )
    show("results that --thrifty changed", changed, 0, at_most=True)


def attacked_panels(recordings: list[Recording], splits: int) -> None:
    print("The last two members attack")
    for recording in recordings:
        for attack in ATTACKS:
            figures = cross_validate(recording.under(attack), splits)
            if (recording.name, attack) == ("mmlu_pro_votes", "byzantine"):
                show(f"{recording.name}, {attack}: accuracy", figures["accuracy"], figures["best"])
            show_high(f"{recording.name}, {attack}", figures)


def turncoats(recordings: list[Recording], splits: int) -> None:
    print("The two most trusted members turn liar")
    for recording in recordings:
        for ratings in (0, 10, 30) if recording.name == "mmlu_pro_votes" else (30,):
            figures = Figures()
            for past, present in recording.halves(splits):
                trusted = CALIBRATED(learn(recording.panel, ratings_of(past))).whom_to_ask[:2]
                spoilt = list(Attack("byzantine", trusted).on_questions(present))
                figures.add(recording, past + spoilt[:ratings], spoilt[ratings:])
            name = f"{recording.name}, {ratings} ratings"
            target = 62 if (recording.name, ratings) == ("mmlu_pro_votes", 30) else None
            show(f"{name}: accuracy", figures["accuracy"], target)
            if ratings == 30:
                show_high(name, figures)


def short_records(recordings: list[Recording], splits: int) -> None:
    print("Short records")
    for ratings in (0, 20, 50):
        results = [cross_validate(recording, splits, ratings) for recording in recordings]
        show(f"{ratings} ratings: mean accuracy", fmean(figures["accuracy"] for figures in results))
        show(f"{ratings} ratings: calibration error", fmean(figures["calibration"] for figures in results))
        show(f"{ratings} ratings: calls saved by --thrifty", fmean(figures["saved"] for figures in results))
        precisions = [figures.precision[0] for figures in results if figures.precision]
        show(f'{ratings} ratings: "high" is right, on the worst set', min(precisions))


def other_panels(folder: Path, splits: int) -> None:
    print("Random panels of three, five and seven")
    random, results = Random(0), []
    for name in (*PANELS, "mc_confidence"):
        with gzip.open(folder / f"{name}.jsonl.gz") as file:
            models = sorted(json.loads(file.readline())["answers"])
        panels = [random.sample(models, size) for size in (3, 3, 5, 5, 5, 7)]
        results += [cross_validate(Recording.load(folder, name, members), splits) for members in panels]
    show_means(results, targets=False)
    show("worst gain over the best member", min(figures.gain for figures in results))
    highs = [figures.precision for figures in results if figures.precision]
    show(f'panels of {len(results)} where "high" falls short', sum(got < due for got, due in highs))


def attack_by_rule(recording: Recording, splits: int) -> None:
    print(f"Attack by rule on {recording.name}: accuracy / refused / misled")
    print(f"| attack | {' | '.join(RULES)} |")
    for attack in (NO_ATTACK, *ATTACKS):
        spoilt, cells = recording.under(attack), defaultdict(list)
        for past, present in spoilt.halves(splits):
            record = learn(spoilt.panel, ratings_of(past))
            for cell in measure(attack, [rule(record) for rule in RULES.values()], present, str.__eq__):
                cells[cell.rule].append((cell.accuracy, cell.refused, cell.misled))
        means = (" / ".join(f"{100 * fmean(x):.0f}" for x in zip(*c, strict=True)) for c in cells.values())
        print(f"| {attack} | {' | '.join(means)} |")


def learning_time(recording: Recording) -> None:
    ratings = ratings_of(recording.questions[:3000])
    start = time.process_time()
    learn(recording.panel, ratings)
    show(f"milliseconds to learn from {len(ratings):,} ratings", 1000 * (time.process_time() - start))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds NAME.jsonl.gz for each set, and families.json")
    parser.add_argument("--splits", type=int, default=20)
    arguments = parser.parse_args()
    folder, splits = arguments.folder, arguments.splits
    recordings = [Recording.load(folder, name, members.split(",")) for name, members in PANELS.items()]
    honest_panels(recordings, splits)
    learning_time(recordings[0])
    attacked_panels(recordings, splits)
    turncoats(recordings, splits)
    short_records(recordings, splits)
    other_panels(folder, max(1, splits // 5))
    attack_by_rule(recordings[0], splits)


if __name__ == "__main__":
    main()
