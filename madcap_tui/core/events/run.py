"""Events of a run in any mode: its start, its question, its verdict and its end."""

from datetime import datetime

from madcap_tui.core.changes import CodeChange
from madcap_tui.core.choices import Effort, ModeName
from madcap_tui.core.domain import (
    Attachments,
    Cast,
    CheckedFact,
    Decision,
    Drift,
    Exhibit,
    Persona,
    Rating,
    RunStatus,
    SecondReading,
    Stance,
)
from madcap_tui.core.events.base import Event, Result, Transient
from madcap_tui.core.panels import Dismissal, Pipeline, Position, Voting


class Rephrased(Event):
    """The rephrased question. Emitted again once `checked`; a change then discards the debaters' work."""

    text: str
    drift: tuple[Drift, ...] = ()
    opinion: bool = False
    open_ended: bool = False
    parts: tuple[str, ...] = ()
    exhibits: tuple[Exhibit, ...] = ()
    """What the user pasted into the conversation's questions, so that a label can come with its block."""
    mendable: bool = True
    """False if 1.0.0 stored it, which mended a rephrasing before any call was made on it."""
    checked: bool = False
    reading: SecondReading | None = None
    """None until it is checked, and also where the text is the user's own."""
    mended: tuple[Drift, ...] = ()
    own_words: str = ""
    """What the user said, for the debaters, when the rephrasing lost substance even after its mend."""

    @property
    def content(self) -> object:
        """The fields that the debaters get, to tell whether a mend changed anything for them."""
        return self.text, self.own_words, self.parts, self.opinion, self.open_ended


class RunStarted(Event):
    id: str
    at: datetime
    mode: ModeName = "debate"
    question: str
    answer: str = ""
    """An answer that the user gave, which is attacked in place of the Answerer's first."""
    attachments: Attachments = Attachments.model_construct()
    earlier: tuple[str, ...] = ()
    """The runs of the conversation so far, oldest first."""
    corrects: str | None = None
    """The run whose rephrasing the user replaced by `corrected_question`."""
    corrected_question: str | None = None
    inherited: Rephrased | None = None
    """The linked run's rephrasing, when only the mode changed, with the record of its check."""
    opinion: bool = False
    """Whether the linked run found the question a matter of opinion."""
    carried: tuple[Position, ...] = ()
    """The ballots of the linked vote, from which a round table starts."""
    rounds: int
    personas: tuple[Persona, ...] = ()
    """The Critics' personas, or an audit's perspectives."""
    use_profile: bool = True
    use_tools: bool = False
    use_checks: bool = True
    repos: tuple[str, ...] = ()
    """The absolute paths of the repositories that seats may read."""
    exclude: tuple[str, ...] = ()
    """The globs of what they may not read there."""
    tool_servers: tuple[str, ...] = ()
    """The names under [tools] that seats may call."""
    voting: Voting = Voting.model_construct()
    pipeline: Pipeline | None = None
    change: CodeChange | None = None
    """What `madcap code-review` took from git."""
    dismissed_findings: tuple[Dismissal, ...] = ()
    """What the user dismissed in earlier reviews."""
    served_from: str | None = None
    """The folder of the MCP server through which an agent began it."""
    trial: str | None = None
    """Marks a run of `madcap eval`, and finds it again."""
    gold: str | None = None

    @property
    def has_sources(self) -> bool:
        """Whether the user opened a repository or an outside tool to the seats."""
        return bool(self.repos or self.tool_servers)


class Seated(Event):
    """The run starts or goes on, with this cast."""

    cast: Cast
    remote: tuple[str, ...]
    allow_echo: bool
    gate_waived: bool
    """The cast fails the gate, and runs only because of `allow_echo`."""
    budget: float
    effort: Effort | None = None


class Preparing(Transient):
    doing: str
    done_bytes: int | None = None
    total_bytes: int | None = None


class Notice(Transient):
    """What the user must know of a seat's provider."""

    text: str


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
    unread: tuple[str, ...] = ()
    """What the user attached to this question or an earlier one, and was not sent."""


class RelatedModelsServed(Result):
    """Related models answered for seats that must be of different families, as a router may cause."""

    models: tuple[str, str]


class LineagesChecked(Result):
    """The families of the seats that had to be independent. One that is unknown has none."""

    families: dict[str, tuple[str, ...]]
    judge_related: bool = False
    """Whether the Judge is of the Answerer's family."""


class VerdictChecked(Result):
    """How the ruling compares with what the Critics or the members had before them."""

    verdict: str
    """The key of the verdict's turn, since a debate that is sent on gets another verdict."""
    stance: Stance | None
    wants_stance: bool
    unchecked: tuple[str, ...] | None
    """None when the Judge left the list out."""
    facts: tuple[CheckedFact, ...] = ()
    novelties: tuple[str, ...]
    """Code and figures that are nowhere in the record, in plain words."""
    reading: SecondReading | None = None
    """None when the label was not going to be high anyway."""
    changes: tuple[Drift, ...] = ()


class Ruled(Event):
    decision: Decision


class Rated(Result):
    rating: Rating | None
    right_answer: str | None = None


class Graded(Result):
    answer: str | None
    right: bool
    seconds: float


class RunEnded(Event):
    status: RunStatus
    error: str | None = None
    seconds: float
    over_budget: bool = False
    enough_budget: float | None = None
    """After a stop or a refusal at the budget: one that would see the run through."""
