"""Puts questions to the rules that live runs use.

A rule sees who agrees with whom and how numbers are ordered, never what an answer says. So votes of
the same shape are counted once, which is what makes a large file quick.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, TypeVar

from madcap_tui.core.domain import Confidence, Record
from madcap_tui.measure.lab.votes_file import RecordedVote
from madcap_tui.voting.rules import Rule, Vote
from madcap_tui.voting.rules.tallying import label
from madcap_tui.voting.rules.votes import Votes, as_number

_REMEMBERED_SHAPES = 20_000

T = TypeVar("T")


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


class _Shape(NamedTuple):
    stand_ins: tuple[str | None, ...]
    """Each member's answer, replaced by one that keeps only what a rule can see."""
    confidences: tuple[float | None, ...]
    originals: dict[str | None, str | None]

    @staticmethod
    def of(votes: Votes, members: Sequence[str]) -> "_Shape":
        answers, confidences = zip(*(votes[member] for member in members), strict=True)
        values = {answer: as_number(answer) for answer in dict.fromkeys(answers) if answer is not None}
        numbers = sorted((value, answer) for answer, value in values.items() if value is not None)
        stand_ins: dict[str | None, str | None] = {None: None}
        stand_ins |= {answer: f"text {index}" for index, answer in enumerate(values)}
        stand_ins |= {answer: str(rank) for rank, (_, answer) in enumerate(numbers)}
        originals = {stand_in: answer for answer, stand_in in stand_ins.items()}
        return _Shape(tuple(map(stand_ins.__getitem__, answers)), confidences, originals)


def _cached_by_shape(rule: Rule, examine: Callable[[Rule, Votes], T]) -> Callable[[_Shape], T]:
    @lru_cache(_REMEMBERED_SHAPES)
    def find(answers: tuple[str | None, ...], confidences: tuple[float | None, ...]) -> T:
        return examine(rule, dict(zip(rule.panel.members, map(Vote, answers, confidences), strict=True)))

    unstated = None if rule.reads_confidence else (None,) * len(rule.panel)
    return lambda shape: find(shape.stand_ins, unstated or shape.confidences)


def measure(
    attack: str, rules: Sequence[Rule], questions: Iterable[RecordedVote], matches: Callable[[str, str], bool]
) -> Iterator[AttackResult]:
    """Score each rule of one panel on the questions. `matches` compares an answer with the gold."""
    results = [_cached_by_shape(rule, lambda rule, votes: rule.count(votes).result) for rule in rules]
    scores = [Counter[str]() for _ in rules]
    asked = labelled = 0
    for _, votes, gold in questions:
        asked += 1
        labelled += gold is not None
        shape = _Shape.of(votes, rules[0].panel.members)
        for result, score in zip(results, scores, strict=True):
            leader, passed = result(shape)
            score["refused"] += not passed
            if gold is not None and (answer := shape.originals[leader]) is not None:
                right = matches(answer, gold)
                score["right"] += right
                score["misled"] += passed and not right
    for rule, score in zip(rules, scores, strict=True):
        yield AttackResult(
            attack=attack,
            rule=rule.name,
            accuracy=score["right"] / labelled if labelled else None,
            refused=score["refused"] / asked,
            misled=score["misled"] / labelled if labelled else None,
        )


def decide(rule: Rule, questions: Iterable[RecordedVote]) -> Iterator[DecisionRow]:
    """Yield the rule's decision on each question."""
    decisions = _cached_by_shape(rule, _decision)
    for question in questions:
        shape = _Shape.of(question.votes, rule.panel.members)
        row = decisions(shape)
        yield row.model_copy(update={"id": question.id, "answer": shape.originals[row.answer]})


def _decision(rule: Rule, votes: Votes) -> DecisionRow:
    count = rule.count(votes)
    return DecisionRow(
        id="",
        answer=count.leader,
        passed=count.passed,
        probability=rule.probability(count),
        confidence=label(rule, votes, count)[0],
        calls=len(heard_thriftily(rule, votes)),
    )


def heard_thriftily(rule: Rule, votes: Votes) -> Votes:
    """The votes that `--thrifty` would have asked for."""
    heard: dict[str, Vote] = {}
    for member in rule.whom_to_ask:
        heard[member] = votes[member]
        if rule.settled(heard):
            break
    return heard
