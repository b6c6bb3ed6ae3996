"""The lab's results, as `--json` prints them."""

from madcap_tui.core.domain import Confidence, Record


class AttackResult(Record):
    """One rule under one attack. Each figure is a share of the questions."""

    attack: str
    rule: str
    accuracy: float | None
    """The leading answer was right, whether or not it passed. None when no question has a gold answer."""
    refused: float
    """No answer passed."""
    misled: float | None
    """A wrong answer passed."""


class AttackTable(Record):
    title: str
    panel: tuple[str, ...]
    attackers: int
    questions: int
    ratings: int
    """How many labelled questions the rules learnt from."""
    cells: tuple[AttackResult, ...]


class DecisionRow(Record):
    id: str | int
    answer: str | None
    """The leading answer, even below the threshold."""
    passed: bool
    probability: float | None
    confidence: Confidence
    calls: int
    """How many members `--thrifty` would have asked. The other fields rest on every member's vote."""


class LabReport(Record):
    scripted: bool
    """Whether the members are scripted, and so say nothing about real models."""
    tables: tuple[AttackTable, ...]
    decisions: tuple[DecisionRow, ...] = ()
