"""The state of a run, and what can be read from it. `journal.py` builds it from the events."""

from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

from madcap_tui.core import events
from madcap_tui.core.domain import Cast, Decision, Drift, Message, Objection, Rating, Role, RunStatus, Usage
from madcap_tui.core.evidence import Look
from madcap_tui.core.panels import CheckedFinding, Unreviewed
from madcap_tui.core.steps import Step

R = TypeVar("R", bound=events.Result)


@dataclass
class Turn:
    """One call to a model, with its retries."""

    key: str
    step: Step
    seat: str
    role: Role
    title: str
    round: int
    member: int
    status: Literal["live", "done", "stopped", "failed"] = "live"
    text: str = ""
    thinking: str = ""
    prompt: tuple[Message, ...] = ()
    waiting: events.Waiting | None = None
    trouble: str | None = None
    """Why the last try failed."""
    reported_model: str | None = None
    usage: Usage = field(default_factory=Usage)
    requests: list[tuple[Look, ...]] = field(default_factory=list)
    """The looks that it asked for, reply by reply. They outlast a stop."""

    @property
    def is_given(self) -> bool:
        """Whether it is no call, but stands for the answer that the user gave."""
        return not self.seat


@dataclass
class Round:
    number: int
    answer: str | None = None
    restated: events.Restated | None = None
    critiqued: events.Critiqued | None = None
    objections: list[Objection] = field(default_factory=list)

    @property
    def contested(self) -> bool:
        return any(objection.severity == "major" for objection in self.objections)


@dataclass
class Clarification:
    question: str
    options: tuple[str, ...]
    answered: bool = False
    reply: str | None = None


class Flag(NamedTuple):
    """A drift with its round and passage. Round 0 is the rephrased question."""

    round: int
    passage: int
    drift: Drift


@dataclass
class RunState:
    started: events.RunStarted
    seatings: list[events.Seated] = field(default_factory=list)
    status: RunStatus = "running"
    ended: events.RunEnded | None = None
    preparing: events.Preparing | None = None
    turns: dict[str, Turn] = field(default_factory=dict)
    usage_by_seat: dict[str, Usage] = field(default_factory=dict)
    clarifications: list[Clarification] = field(default_factory=list)
    recalled: events.Recalled | None = None
    rephrased: events.Rephrased | None = None
    notes_sent: tuple[str, ...] | None = None
    rounds: list[Round] = field(default_factory=list)
    rounds_owed: int = 0
    verdict_called: bool = False
    reopenings: int = 0
    """How often the user sent the debate on past a verdict."""
    dismissed: set[Flag] = field(default_factory=set)
    decision: Decision | None = None
    superseded: Decision | None = None
    """The last verdict before the user sent the debate on."""
    noted: events.Noted | None = None
    evidence: list[events.Looked] = field(default_factory=list)
    results: list[events.Result] = field(default_factory=list)
    seconds: float = 0.0

    @property
    def id(self) -> str:
        return self.started.id

    def all(self, kind: type[R]) -> list[R]:
        return [result for result in self.results if isinstance(result, kind)]

    def last(self, kind: type[R]) -> R | None:
        return next(reversed(self.all(kind)), None)

    @property
    def cast(self) -> Cast:
        return self.seatings[-1].cast

    @property
    def rating(self) -> Rating | None:
        return rated.rating if (rated := self.last(events.Rated)) else None

    @property
    def is_debate(self) -> bool:
        return self.started.mode == "debate"

    @property
    def is_vote(self) -> bool:
        """Whether the result is a ballot, which is plain text that no Judge has ruled on."""
        return self.started.mode == "vote"

    @property
    def is_opinion(self) -> bool:
        return self.rephrased is not None and self.rephrased.opinion

    @property
    def final_polls(self) -> list[events.Tallied]:
        """The last poll on each part of the question."""
        latest = {poll.part: poll for poll in self.all(events.Tallied)}
        return [latest[part] for part in sorted(latest)]

    @property
    def findings(self) -> list[CheckedFinding]:
        """All findings so far, the most serious first, refuted and dismissed ones included."""
        dismissed = set(self.started.dismissed_findings)
        by_number: dict[int, CheckedFinding] = {}
        for result in self.results:
            match result:
                case events.FindingsUpdated():
                    by_number |= {each.number: each for each in result.findings}
                case events.FindingsChecked():
                    by_number = dict(enumerate(result.findings))
                case events.FindingsDismissed():
                    toggle = dismissed.update if result.dismissed else dismissed.difference_update
                    toggle(result.reports)
        return [
            each.model_copy(update={"dismissed": dismissed.issuperset(each.dismissals)})
            for each in sorted(by_number.values(), key=lambda each: each.rank)
        ]

    @property
    def standing_findings(self) -> list[CheckedFinding]:
        return [each for each in self.findings if each.stands]

    @property
    def refuted_findings(self) -> list[CheckedFinding]:
        return [each for each in self.findings if each.status == "refuted"]

    @property
    def unreviewed(self) -> tuple[Unreviewed, ...]:
        return left.files if (left := self.last(events.LeftUnreviewed)) else ()

    @property
    def error(self) -> str | None:
        return self.ended.error if self.ended else None

    @property
    def usage(self) -> Usage:
        return sum(self.usage_by_seat.values(), Usage())

    @property
    def next_budget(self) -> float:
        """A budget with which the run can go on after a stop at the budget."""
        return (self.ended and self.ended.enough_budget) or 2 * self.seatings[-1].budget

    @property
    def round_limit(self) -> int:
        return max(self.started.rounds, self.rounds_owed)

    @property
    def answered_rounds(self) -> list[Round]:
        return [each for each in self.rounds if each.answer is not None]

    @property
    def objections(self) -> list[Objection]:
        return [objection for each in self.rounds for objection in each.objections]

    @property
    def steered(self) -> bool:
        """Whether the user has built on the debate so far, which therefore must not start over."""
        return (
            self.verdict_called or self.rounds_owed > 0 or any(not each.critics for each in self.objections)
        )

    @property
    def open_clarification(self) -> Clarification | None:
        return next((each for each in self.clarifications if not each.answered), None)

    @property
    def verdict_key(self) -> str:
        return f"verdict{self.reopenings + 1}"

    @property
    def flags(self) -> list[Flag]:
        found = [Flag(0, 0, drift) for drift in self.rephrased.drift] if self.rephrased else []
        for each in self.rounds:
            for index, passage in enumerate(each.restated.passages if each.restated else ()):
                found += [Flag(each.number, index, drift) for drift in passage.drift]
        return found

    @property
    def firm_flags(self) -> list[Flag]:
        """The flags that cap the label: firm, and not dismissed."""
        return [flag for flag in self.flags if flag.drift.firm and flag not in self.dismissed]

    def dismissals(self, rounds: Container[int]) -> int:
        """How many firm flags of these rounds the user has dismissed."""
        return sum(flag.round in rounds and flag.drift.firm and flag in self.dismissed for flag in self.flags)

    def is_given(self, number: int) -> bool:
        """Whether the answer of this round is the one that the user gave."""
        return number == 1 and bool(self.started.answer)

    def claim_of(self, objection: Objection) -> str | None:
        restated = self.rounds[objection.round - 1].restated
        return restated.claims[objection.claim - 1] if restated and objection.claim else None

    @property
    def stated_call(self) -> events.Looked | None:
        """The program's own run of the call that the question spells out."""
        return next((each for each in self.evidence if not each.seat), None)

    def rebuttal_to(self, objection: Objection) -> str | None:
        return self.rounds[objection.round].answer if objection.round < len(self.rounds) else None

    def reported_models(self, seat: str) -> list[str]:
        """What the server said that it ran, which may not be what was asked for."""
        turns = (turn for turn in self.turns.values() if turn.seat == seat)
        return sorted({turn.reported_model for turn in turns if turn.reported_model})

    @property
    def finished_turns(self) -> list[Turn]:
        return [turn for turn in self.turns.values() if turn.status == "done" and not turn.is_given]

    def finished(self, key: str) -> Turn | None:
        """The turn with this key, if it has finished."""
        return turn if (turn := self.turns.get(key)) and turn.status == "done" else None

    def looks_of(self, turn: Turn) -> dict[Look, events.Looked | None]:
        """Each look that a turn asked for, with its result once that is in."""
        done = {each.look: each for each in self.evidence if each.key == turn.key}
        return {look: done.get(look) for request in turn.requests for look in request}

    def rewriting_turns(self, number: int) -> list[Turn]:
        """The turns that restated the answer of a round, or for round 0 rephrased the question."""
        steps = (Step.REPHRASE, Step.RESTATE, Step.MEND)
        return [turn for turn in self.turns.values() if turn.step in steps and turn.round == number]
