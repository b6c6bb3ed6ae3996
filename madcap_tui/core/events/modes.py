"""Events that belong to one mode: the rounds of a debate, polls, audits, reviews and findings."""

from typing import Literal

from madcap_tui.core.domain import Drift, Exhibit, NoteStatus, Objection, Passage, SecondReading
from madcap_tui.core.events.base import Event, Result
from madcap_tui.core.panels import (
    AuditPoint,
    Candidate,
    CheckedFinding,
    Dismissal,
    Position,
    Tally,
    Unreviewed,
)


class NotesSent(Event):
    notes: tuple[str, ...]


class AnswerCut(Result):
    """Part of an answer went to the restater early. Where the cut fell depended on timing."""

    round: int
    start: int
    end: int
    digest: str
    """The digest of the answer up to `end`."""


class Restated(Event):
    """An answer as claims. Emitted again with its `reading`; a change then discards the critiques."""

    round: int
    claims: tuple[str, ...]
    exhibits: tuple[Exhibit, ...]
    passages: tuple[Passage, ...]
    mended: tuple[Drift, ...]
    reading: SecondReading | None = None

    @property
    def content(self) -> object:
        """The fields that the Critics get, to tell whether a mend changed anything for them."""
        return self.claims

    @property
    def drift(self) -> tuple[Drift, ...]:
        return tuple(drift for passage in self.passages for drift in passage.drift)


class Critiqued(Event):
    """The Critics' objections of one round, with repeats merged."""

    round: int
    objections: tuple[Objection, ...]
    only_copied: tuple[int, ...] = ()
    """The Critics, from 1, whose every objection merely copied a claim."""


class Noted(Event):
    """The outcome of trying to write a profile note."""

    outcome: NoteStatus | Literal["none", "refused", "failed"]
    summary: str
    text: str = ""


class UserObjected(Event):
    objection: Objection


class RoundAdded(Event):
    round: int
    """The Critics are to read the answer of this round, whatever they said before."""


class VerdictCalled(Event):
    """The user asked for the verdict now, with no further round."""


class FlagToggled(Event):
    """The user dismissed a drift flag, or brought it back. Round 0 is the rephrased question."""

    round: int
    passage: int
    drift: Drift


class Tallied(Result):
    """A poll was counted."""

    round: int
    part: int
    question: str | None
    """This part, when the question has several."""
    positions: tuple[Position, ...]
    tally: Tally
    by_a_models_word: bool
    """It would not pass, or its label would be lower, had a model not called different wordings equal."""
    other_rules: dict[str, str | None]
    """The answer that each would have passed."""


class Verified(Result):
    part: int
    answer: str | None
    agrees: bool


class JudgeDeparted(Result):
    """A round table's synthesis gives another answer than its members did."""


class MemorySent(Result):
    """The lessons and precedents from the profile that the auditors were given."""

    lessons: tuple[str, ...]
    precedents: tuple[str, ...]
    sources: tuple[str, ...]
    """The runs that the precedents come from."""
    local_only: bool


class Audited(Result):
    round: int
    points: tuple[AuditPoint, ...]
    """The first is the conclusion."""


class UserDecided(Result):
    text: str


class Scored(Result):
    round: int
    candidates: tuple[Candidate, ...]


class Arbitrated(Result):
    chosen: Candidate
    wanted_another_round: bool


class ChangeDivided(Result):
    """The size and number of the parts in which a change is reviewed, which a resume keeps."""

    part_tokens: int
    parts: int
    """How many of them the budget can pay for."""
    usual_tokens: int
    """Their mean size, where `part_tokens` is the most that one may take."""


class FindingsUpdated(Result):
    """A review or a challenge ended. Each finding is new, or replaces the one of its number."""

    key: str
    """The key of that turn."""
    findings: tuple[CheckedFinding, ...]


class LeftUnreviewed(Result):
    """All that no reviewer has read. It replaces any earlier list."""

    files: tuple[Unreviewed, ...]


class FindingsChecked(Result):
    findings: tuple[CheckedFinding, ...]


class FindingsDismissed(Result):
    """The user dismissed these reports, or brought them back."""

    reports: tuple[Dismissal, ...]
    dismissed: bool = True
