"""The data types of votes, audits, reviews and pipelines."""

from typing import Annotated, Literal

from pydantic import Field

from madcap_tui.core.domain import Confidence, Record, Severity
from madcap_tui.core.settings import AnyCase, OneOrMany, Section

DEFAULT_RULE = "calibrated"
DEFAULT_THRESHOLD = 2 / 3
CRITERIA = ("accuracy", "completeness", "safety")

Standing = Literal["shared", "disputed", "single"]
StepRole = Literal["answerer", "critic", "critic2", "judge"]


class Voting(Record):
    rule: str = DEFAULT_RULE
    threshold: float = DEFAULT_THRESHOLD
    thrifty: bool = False


class Position(Record):
    """One member's ballot, as it was counted."""

    member: str
    seat: str
    status: Literal["voted", "abstained", "failed", "not waited for"]
    answer: str | None = None
    cluster: str | None = None
    """The wording that stands for every answer equal to this one."""
    confidence: float | None = None
    reasoning: str = ""
    new_reason: str = ""
    shown: tuple[str, ...] = ()
    """Whose proposals it read, in the order in which it read them."""


class Cluster(Record):
    answer: str
    members: tuple[str, ...]
    """Most trusted first."""
    share: float
    """Of the whole panel's weight."""
    score: float | None = None
    """From 0 to 1, where the rule scored the proposals."""


class Tally(Record):
    """The result of counting a poll under one rule."""

    rule: str
    clusters: tuple[Cluster, ...]
    """From the leader down."""
    tied: bool
    passed: bool
    bar: float
    """The share that a winner needs; under `median`, the score that it must exceed."""
    probability: float | None
    """That the leader is right, where the rule gives one."""
    confidence: Confidence
    reasons: tuple[str, ...]
    weights: dict[str, float]
    survives_liars: int
    """How many of the leader's weightiest backers could change sides with it still passing."""

    @property
    def leader(self) -> str | None:
        """The leading answer, even in a tie or below the bar. None when nobody answered."""
        return self.clusters[0].answer if self.clusters else None

    @property
    def top_backer(self) -> str | None:
        """The leader's most trusted backer."""
        return self.clusters[0].members[0] if self.clusters else None


class Mark(Record):
    """One auditor's agreement or dissent on a point."""

    member: str
    seat: str
    agrees: bool
    reason: str


class AuditPoint(Record):
    text: str
    standing: Standing
    """As the Judge found it in the drafts. The marks say how it stands now."""
    marks: tuple[Mark, ...]

    @property
    def agreed(self) -> bool:
        return all(mark.agrees for mark in self.marks)


class Assessment(Record):
    """One reader's scores for one candidate."""

    critic: str
    scores: tuple[float, ...]
    """One for each of the `CRITERIA`, from 0 to 10."""
    suggestion: str


class Candidate(Record):
    text: str
    marks: tuple[Assessment, ...]
    combined: tuple[float, ...]


class CheckedFinding(Record):
    file: str
    line: int
    severity: Severity
    text: str
    located: bool
    """Whether that line exists in what was reviewed."""


class PipelineStep(Section):
    name: str = Field(min_length=1, max_length=40)
    role: Annotated[StepRole | None, AnyCase] = None
    seat: str | None = None
    focus: str = Field(min_length=1)
    inputs: OneOrMany = ()
    reviews: OneOrMany | None = None
    unless_attached: bool = False
    """Skip this step when the question comes with attachments."""
    findings: bool = False

    @property
    def reviewed(self) -> tuple[str, ...]:
        """The steps that this one reviews: by default its inputs, but none for an Answerer or a Judge."""
        if self.reviews is not None:
            return self.reviews
        return () if self.role in ("answerer", "judge") else self.inputs


class Pipeline(Section):
    name: str = ""
    steps: tuple[PipelineStep, ...] = Field(min_length=1, max_length=50)
