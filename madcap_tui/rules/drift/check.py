"""Finds what a restatement or a rephrased question changed."""

import re
from collections.abc import Sequence

from madcap_tui.domain import Drift, Passage


def align(answer: str, claims: Sequence[str]) -> list[Passage]:
    numbers = tuple(range(1, len(claims) + 1))
    return [Passage(source=answer, claims=numbers, drift=tuple(check_rephrasing(answer, " ".join(claims))))]


def check_rephrasing(question: str, rephrased: str) -> list[Drift]:
    before, after = (set(re.findall(r"\d+", text.replace(",", ""))) for text in (question, rephrased))
    return [Drift(kind="number", text=f"lost the number {number}") for number in sorted(before - after)]
