"""The drift check and the style filter on cases that they were not tuned to.

python -m tests.benchmarks.language
"""

import json
from pathlib import Path

from madcap_tui.rules.drift.check import align, check_rephrasing
from madcap_tui.rules.note_style import is_style

HELD_OUT = Path(__file__).parent.parent / "cases" / "held_out"


def cases(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def report(what, outcomes, target):
    count = f"{sum(outcomes):>4} of {len(outcomes):<4}"
    print(f"{what:<46}{count}{sum(outcomes) / len(outcomes):>7.1%}   target {target}")


def report_drift(name, checked):
    found = [case["drift"] in {drift.kind for drift in drifts} for case, drifts in checked if case["drift"]]
    alarms = [any(drift.firm for drift in drifts) for case, drifts in checked if not case["drift"]]
    if found:
        report(f"{name}: drift found, with its kind", found, "at least 90%")
    report(f"{name}: faithful, yet a firm flag", alarms, "at most 5%")


def restatements(path):
    return [
        (case, [drift for passage in align(case["answer"], case["claims"]) for drift in passage.drift])
        for case in cases(path)
    ]


def main(folder):
    report_drift("Restatements", restatements(folder / "drift.jsonl"))
    report_drift("Figurative", restatements(folder / "figurative.jsonl"))
    rephrasings = cases(folder / "rephrasings.jsonl")
    report_drift(
        "Questions", [(case, check_rephrasing(case["question"], case["rephrased"])) for case in rephrasings]
    )
    notes = cases(folder / "notes.jsonl")
    report(
        "Notes sorted rightly",
        [is_style(case["text"]) == (case["kind"] == "style") for case in notes],
        "at least 90%",
    )


if __name__ == "__main__":
    main(HELD_OUT)
