"""Measures clustering with no model call: python -m tests.benchmarks.clustering DATA_FOLDER"""

import gzip
import json
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

from madcap_tui.rules.canonical import same_answer

TARGETS = {"equivalence_evouna": (0.99, 0.30), "equivalence_nq301": (0.93, 0.45)}
VOTES = ("gsm8k_votes", "math_l5_votes", "crux_votes")


def rows_of(folder: Path, name: str) -> list[dict]:
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def against_gold(rows: list[dict]) -> tuple[float, float]:
    """Precision and recall of "the candidate is the same as one of the gold aliases"."""
    outcomes = Counter()
    for row in rows:
        aliases = row["gold"].split("/") if isinstance(row["gold"], str) else row["gold"]
        for candidate in row["candidates"]:
            matched = any(same_answer(candidate["answer"], alias) for alias in aliases)
            outcomes[matched, bool(candidate["correct"])] += 1
    return _shares(outcomes)


def among_ballots(rows: list[dict]) -> tuple[float, float]:
    """The same for pairs of answers as the models wrote them, against the data's own normalised answers.

    Pairs written alike are left out: they would flatter both figures.
    """
    outcomes = Counter()
    for row in rows:
        ballots = Counter(
            (row.get("raw", {}).get(model, answer), answer)
            for model, answer in row["answers"].items()
            if answer is not None
        )
        for one, other in combinations(ballots, 2):
            if one[0] != other[0]:
                outcomes[same_answer(one[0], other[0]), one[1] == other[1]] += ballots[one] * ballots[other]
    return _shares(outcomes)


def _shares(outcomes: Counter) -> tuple[float, float]:
    hits = outcomes[True, True]
    return hits / (hits + outcomes[True, False]), hits / (hits + outcomes[False, True])


def main(folder: Path) -> None:
    for name, (least_precision, least_recall) in TARGETS.items():
        rows = rows_of(folder, name)
        for part, chosen in {"tuned on": rows[::2], "held out": rows[1::2], "all": rows}.items():
            precision, recall = against_gold(chosen)
            print(
                f"{name:20}{part:10}precision {precision:6.1%} (target {least_precision:.0%})"
                f"   recall {recall:6.1%} (target {least_recall:.0%})"
            )
    for name in VOTES:
        precision, recall = among_ballots(rows_of(folder, name))
        print(
            f"{name:20}{'pairs':10}precision {precision:6.1%} (no target)    recall {recall:6.1%} (no target)"
        )


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
