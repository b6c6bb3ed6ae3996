"""The cases that the drift check was tuned on. They are model-written and model-labelled."""

import json
from pathlib import Path
from typing import Any

import pytest

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.check import align, check_rephrasing

KNOWN_MISS = pytest.mark.xfail(reason="the rules are known to miss this", strict=True)


def cases(name: str) -> list[Any]:
    lines = (Path(__file__).parents[1] / "cases" / name).read_text(encoding="utf-8").splitlines()
    return [
        pytest.param(case, id=f"line{number}", marks=[KNOWN_MISS] if case.get("missed") else [])
        for number, case in enumerate(map(json.loads, lines), 1)
    ]


def assert_as_labelled(drift: list[Drift], case: dict[str, Any]) -> None:
    if case["drift"]:
        assert case["drift"] in {each.kind for each in drift}
    else:
        # A free paraphrase may look dropped or added.
        assert [each for each in drift if each.firm or not case.get("free")] == []


@pytest.mark.parametrize("case", cases("drift.jsonl"))
def test_restatement(case: dict[str, Any]) -> None:
    passages = align(case["answer"], case["claims"])
    assert_as_labelled([drift for passage in passages for drift in passage.drift], case)


@pytest.mark.parametrize("case", cases("rephrasings.jsonl"))
def test_rephrasing(case: dict[str, Any]) -> None:
    assert_as_labelled(check_rephrasing(case["question"], case["rephrased"]), case)
