"""The typed events of a run. The screen, the printer, the history and resume all read this one stream."""

from datetime import datetime
from typing import Literal

from madcap_tui.domain import (
    Attachments,
    Cast,
    Decision,
    Drift,
    Exhibit,
    Message,
    Objection,
    Passage,
    Persona,
    Rating,
    Record,
    RunStatus,
    Step,
    Usage,
)
from madcap_tui.profile import NoteStatus


class Event(Record):
    """Stored under its class name as it happens."""


class Transient(Event):
    """Shown and never stored."""


class RunStarted(Event):
    id: str
    at: datetime
    mode: Literal["debate"] = "debate"
    question: str
    attachments: Attachments = Attachments.model_construct()
    earlier: tuple[str, ...] = ()
    """The runs of the conversation so far, oldest first."""
    corrects: str | None = None
    """The run whose rephrasing the user replaced by `corrected_question`."""
    corrected_question: str | None = None
    rounds: int
    personas: tuple[Persona, ...] = ()
    use_profile: bool = True


class Seated(Event):
    """The run starts or goes on, with this cast."""

    cast: Cast
    remote: tuple[str, ...]
    gate_waived: bool
    budget: float


class Preparing(Transient):
    doing: str
    done_bytes: int | None = None
    total_bytes: int | None = None


class TurnStarted(Event):
    key: str
    """The call's place in the run, such as `round2/critic1`."""
    step: Step
    seat: str
    round: int = 0
    critic: int = 0


class Prompted(Event):
    key: str
    messages: tuple[Message, ...]


class Waiting(Transient):
    key: str
    on: Literal["queued", "model", "retry"]
    until: float = 0.0
    """When the retry is due, as a Unix time."""


class Streamed(Transient):
    key: str
    text: str = ""
    thinking: str = ""
    restart: bool = False
    """What was streamed so far no longer counts as text."""


class TryFailed(Event):
    key: str
    reason: str
    usage: Usage


class TurnFinished(Event):
    key: str
    text: str
    thinking: str
    usage: Usage
    reported_model: str | None


class TurnBroke(Event):
    """The call was stopped, or failed for good. `text` is what had arrived."""

    key: str
    text: str
    error: str | None
    usage: Usage


class ClarificationAsked(Event):
    question: str
    options: tuple[str, ...]


class ClarificationAnswered(Event):
    reply: str | None
    """None when the user skipped it."""


class Recalled(Event):
    """How much of the conversation fits: the oldest debates are left out, and the next shrink."""

    forgotten: int
    shrunk: int


class Rephrased(Event):
    text: str
    drift: tuple[Drift, ...]


class NotesSent(Event):
    notes: tuple[str, ...]


class Restated(Event):
    round: int
    claims: tuple[str, ...]
    exhibits: tuple[Exhibit, ...]
    passages: tuple[Passage, ...]
    mended: tuple[Drift, ...]


class Critiqued(Event):
    round: int
    objections: tuple[Objection, ...]
    absent: tuple[int, ...] = ()
    """The Critics who failed, from 1."""


class Ruled(Event):
    decision: Decision


class Noted(Event):
    outcome: NoteStatus | Literal["none", "refused", "failed"]
    summary: str
    text: str = ""


class UserObjected(Event):
    objection: Objection


class RoundAdded(Event):
    round: int
    """The Critics are to read the answer of this round, whatever they said before."""


class VerdictCalled(Event):
    pass


class FlagToggled(Event):
    """The user dismissed a drift flag, or brought it back. Round 0 is the rephrased question."""

    round: int
    passage: int
    drift: Drift


class Rated(Event):
    rating: Rating | None


class RunEnded(Event):
    status: RunStatus
    error: str | None = None
    seconds: float
    over_budget: bool = False
