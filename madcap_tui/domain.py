"""The things that a debate is made of."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

Role = Literal["answerer", "critic", "judge", "restater"]
Confidence = Literal["low", "medium", "high"]
Severity = Literal["minor", "major"]
RulingStatus = Literal["conceded", "rebutted", "open"]
DriftKind = Literal["dropped", "added", "number", "name", "negation", "condition"]
Step = Literal["rephrase", "answer", "restate", "mend", "critique", "merge", "verdict", "note", "match"]
Rating = Literal["right", "wrong"]
RunStatus = Literal["running", "done", "needs_human", "stopped", "failed"]

CONFIDENCE_ORDER: tuple[Confidence, ...] = ("low", "medium", "high")


class Record(BaseModel):
    # Validators are built on first use, which keeps them out of start-up.
    model_config = ConfigDict(frozen=True, defer_build=True)


class Message(Record):
    role: Literal["system", "user", "assistant"]
    content: str


class Usage(Record):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    known_cost: float = 0.0
    """In US dollars, over the calls that have a price."""
    unpriced_calls: int = 0

    @property
    def cost(self) -> float | None:
        return None if self.unpriced_calls else self.known_cost

    def __add__(self, other: Self) -> Self:
        return type(self)(**{name: value + getattr(other, name) for name, value in self})


class Cast(Record):
    """Who sits where. A seat is `provider/model`; the model part may hold slashes and colons."""

    answerer: str
    critics: tuple[str, ...]
    judge: str
    restater: str | None = None
    """Restates in the Judge's place, when that should be cheaper."""

    @property
    def roles(self) -> list[tuple[Role, str]]:
        critics: list[tuple[Role, str]] = [("critic", seat) for seat in self.critics]
        restater = self.restater or self.judge
        return [("answerer", self.answerer), *critics, ("judge", self.judge), ("restater", restater)]

    @property
    def named_roles(self) -> list[tuple[Role, str]]:
        return self.roles if self.restater else self.roles[:-1]

    @property
    def seats(self) -> list[str]:
        return list(dict.fromkeys(seat for _, seat in self.roles))


class Offer(Record):
    """A model that could take a seat."""

    seat: str
    remote: bool
    """Whether text sent to it leaves this machine."""
    context_tokens: int | None = None
    size_bytes: int | None = None
    """Of a local model's weights."""
    released: float | None = None
    """As a Unix time, where the provider says."""
    input_price: float | None = None
    """US dollars for a million tokens; None when unknown."""
    output_price: float | None = None


class Exhibit(Record):
    """Evidence that passes every barrier unchanged: a fenced block of code, or an attachment."""

    label: str
    content: str
    language: str = ""


class ReceiptLine(Record):
    """What became of one thing that the user attached."""

    name: str
    outcome: Literal["sent", "masked", "left out"]
    detail: str


class Attachments(Record):
    exhibits: tuple[Exhibit, ...] = ()
    receipt: tuple[ReceiptLine, ...] = ()


class Persona(Record):
    name: str
    focus: str


class Drift(Record):
    kind: DriftKind
    text: str
    """What changed, in plain words."""

    @property
    def firm(self) -> bool:
        """A faithful paraphrase can look dropped or added; the other kinds change the meaning."""
        return self.kind not in ("dropped", "added")


class Passage(Record):
    """Sentences of an answer beside the claims made from them. Either side may be empty."""

    source: str
    claims: tuple[int, ...]
    """Claim numbers, from 1."""
    drift: tuple[Drift, ...] = ()


class Objection(Record):
    number: int
    """From 1, across the whole debate."""
    round: int
    claim: int | None
    """None for the user's own, which may attack anything."""
    text: str
    severity: Severity
    critics: tuple[int, ...] = ()
    """The Critics who raised it, from 1; none when the user did."""
    other_wordings: tuple[str, ...] = ()
    """How the other Critics put it, so that merging loses nothing."""


class Outcome(Record):
    """How the Judge ruled on an objection."""

    status: RulingStatus
    reason: str = ""


class Label(Record):
    confidence: Confidence
    judged: Confidence
    """The Judge's own label, which is only a ceiling."""
    reasons: tuple[str, ...]


class Decision(Record):
    """A verdict with the label that it earned."""

    answer: str
    explanation: str
    uncertainty: str
    outcomes: dict[int, Outcome]
    label: Label
