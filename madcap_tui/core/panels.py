"""The data types of votes, audits, reviews and pipelines."""

from typing import Annotated, Literal, get_args

from pydantic import Field

from madcap_tui.core.domain import Confidence, Quote, Record, Severity
from madcap_tui.core.settings import AnyCase, OneOrMany, Section

DEFAULT_RULE = "calibrated"
DEFAULT_THRESHOLD = 2 / 3
CRITERIA = ("accuracy", "completeness", "safety")

Standing = Literal["shared", "disputed", "single"]
FindingStatus = Literal["confirmed", "unconfirmed", "refuted"]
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
    """The probability that the leader is right, where the rule gives one."""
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


class Dismissal(Record):
    """A report of a defect that the user dismissed."""

    fingerprint: str
    severity: Severity
    text: str

    def may_cover(self, finding: "CheckedFinding") -> bool:
        """Whether the finding is on its line. Dismissing a minor one never hides a major one."""
        return self.fingerprint == finding.fingerprint and self.severity in ("major", finding.severity)


class CheckedFinding(Record):
    """A defect that a reviewer reported. One that 1.0.0 stored has only the first five fields."""

    file: str
    line: int
    """As after the change. A removed line has the number of the next."""
    severity: Severity
    text: str
    located: bool
    """Whether the quoted line exists in what was reviewed, or in the result of a look."""
    number: int = 0
    """It tells the findings of a run apart, and never changes. There may be gaps."""
    title: str = ""
    quote: str = ""
    """The whole line as it stands there, or the reviewer's words if it was not located."""
    removed: bool = False
    """The change removes that line."""
    found_by: tuple[str, ...] = ()
    """The reviewers' seats."""
    status: FindingStatus = "unconfirmed"
    challenger: str | None = None
    """The seat that tried to refute it. None until that has ended."""
    reason: str = ""
    """The challenger's, or why its word did not count."""
    quotes: tuple[Quote, ...] = ()
    """The challenger's evidence."""
    fingerprint: str = ""
    """Of the file and the text of the line, whatever the line's number and the reviewer's wording."""
    same_as: Dismissal | None = None
    """What the user dismissed in an earlier review, if the challenger found this to be the same defect."""
    dismissed: bool = False
    """Set by the run's state, from the user's dismissals."""
    repeats: tuple["CheckedFinding", ...] = ()
    """Other reviewers' findings of the same defect, whole, so that merging loses nothing."""

    @property
    def stands(self) -> bool:
        return self.status != "refuted" and not self.dismissed

    @property
    def dismissals(self) -> tuple[Dismissal, ...]:
        """What to store to dismiss it and its repeats."""
        own = Dismissal(fingerprint=self.fingerprint, severity=self.severity, text=self.text)
        first = self.same_as if self.same_as and self.same_as.may_cover(self) else own
        return (first, *(each for repeat in self.repeats for each in repeat.dismissals))

    @property
    def rank(self) -> tuple[bool, int, str, int, int]:
        """A key that sorts the most serious first."""
        certainty = get_args(FindingStatus).index(self.status)
        return self.severity != "major", certainty, self.file, self.line, self.number


class Unreviewed(Record):
    """A file of a change that no reviewer read, or read only in part."""

    file: str
    reason: str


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
    """It reviews code, and lists the defects that it finds."""
    challenge: bool = False
    """It tries to refute the findings of its inputs."""

    @property
    def reviewed(self) -> tuple[str, ...]:
        """The steps that this one reviews: by default its inputs, but none for an Answerer or a Judge."""
        if self.reviews is not None:
            return self.reviews
        return () if self.role in ("answerer", "judge") else self.inputs


class Pipeline(Section):
    name: str = ""
    steps: tuple[PipelineStep, ...] = Field(min_length=1, max_length=50)

    @property
    def has_challenge(self) -> bool:
        return any(step.challenge for step in self.steps)
