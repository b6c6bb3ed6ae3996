"""Measures what is settled with no model call: python -m tests.benchmarks.clustering DATA_FOLDER"""

import gzip
import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path

from madcap_tui.voting.clustering import could_merge
from madcap_tui.voting.equality import same_answer

LABELLED = ("equivalence_evouna", "equivalence_nq301")
VOTES = ("gsm8k_votes", "math_l5_votes", "crux_votes")

Case = tuple[str, bool, int]
"""What the program does with a pair, whether the data calls it equal, and how often it occurs."""


def rows_of(folder: Path, name: str) -> list[dict]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def outcome(answer: str, others: list[str]) -> str:
    if any(same_answer(answer, other) for other in others):
        return "merged"
    return "left" if any(could_merge(answer, other) for other in others) else "apart"


def against_gold(rows: list[dict]) -> Iterator[Case]:
    """Each candidate against the gold's aliases."""
    for row in rows:
        aliases = row["gold"].split("/") if isinstance(row["gold"], str) else row["gold"]
        for candidate in row["candidates"]:
            yield outcome(candidate["answer"], aliases), bool(candidate["correct"]), 1


def among_ballots(rows: list[dict]) -> Iterator[Case]:
    """Pairs of answers as the models wrote them, against the data's own normalised answers.

    Pairs written alike are left out: they would flatter the figures.
    """
    for row in rows:
        ballots = Counter(
            (row.get("raw", {}).get(model, answer), answer)
            for model, answer in row["answers"].items()
            if answer is not None
        )
        for one, other in combinations(ballots, 2):
            if one[0] != other[0]:
                yield outcome(one[0], [other[0]]), one[1] == other[1], ballots[one] * ballots[other]


def report(name: str, cases: Iterable[Case]) -> None:
    counts = Counter()
    for done, equal, times in cases:
        counts[done, equal] += times
    equal = sum(times for (_, is_equal), times in counts.items() if is_equal)
    merged, false = counts["merged", True], counts["merged", False]
    print(
        f"{name:20}of {equal:6} equal: merged {merged / equal:6.1%}, left to the Judge"
        f" {counts['left', True] / equal:6.1%}, kept apart {counts['apart', True] / equal:6.1%}"
        f" | of {counts.total() - equal:6} unequal: merged {false:4},"
        f" left to the Judge {counts['left', False] / (counts.total() - equal):6.1%}"
        f" | precision {merged / (merged + false):6.1%}"
    )


def main(folder: Path) -> None:
    for name in LABELLED:
        report(name, against_gold(rows_of(folder, name)))
    for name in VOTES:
        report(name, among_ballots(rows_of(folder, name)))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
