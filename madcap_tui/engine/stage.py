"""Everything that the steps of one run work with: the seats, the question, and what is remembered."""

import asyncio
import random
from collections.abc import Awaitable, Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from typing import TypeVar

from madcap_tui.checks.families import Families, model_identity
from madcap_tui.checks.independence import model_names
from madcap_tui.checks.model_size import is_small
from madcap_tui.checks.proposal import ranked
from madcap_tui.core import events
from madcap_tui.core.domain import Exhibit, Offer, Persona, Role, short_name
from madcap_tui.core.evidence import Look, ToolResult
from madcap_tui.core.journal import Journal
from madcap_tui.core.state import Clarification, RunState, Turn
from madcap_tui.core.steps import Step
from madcap_tui.engine import memory, prompts
from madcap_tui.engine.budget import Budget
from madcap_tui.engine.mode import Mode
from madcap_tui.engine.prompts import Question
from madcap_tui.engine.seat import Place, Seat
from madcap_tui.llm.gateway import Gateway
from madcap_tui.parsing.exhibits import Exhibits
from madcap_tui.profile.rules import Notes
from madcap_tui.profile.store import ProfileStore
from madcap_tui.tools.toolbox import Toolbox
from madcap_tui.voting.rules import Panel, RatedVote, TrackRecord, learn

T = TypeVar("T")
AskUser = Callable[[Clarification], Awaitable[str | None]]


@dataclass(kw_only=True, eq=False, repr=False)
class Stage:
    """The context of a mode's protocol. The service fills the fields, and all else is derived from them."""

    journal: Journal
    mode: Mode
    gateway: Gateway
    offers: Mapping[str, Offer]
    families: Families
    earlier_runs: Sequence[RunState]
    ask_user: AskUser | None
    profile: ProfileStore | None
    learns: bool
    """Whether the run may add to the profile."""
    without_secrets: Callable[[str], str]
    tools: Toolbox | None
    ratings: Callable[[], Sequence[RatedVote]]

    def __post_init__(self) -> None:
        self.state, self.emit = self.journal.state, self.journal.emit
        self.remote = any(offer.remote for offer in self.offers.values())

        cast = self.state.cast
        self.exhibits = Exhibits()
        debates = memory.earlier_debates(self.earlier_runs, self.exhibits, self.without_secrets)
        self.asked = memory.as_asked(self.state, self.exhibits, self.without_secrets)
        self._exhibits_of_questions = deepcopy(self.exhibits)
        self.question_is_final = asyncio.Event()
        """Clear while the rephrasing is being checked beside the debate."""
        self.question_is_final.set()
        readers = [offer for seat, offer in self.offers.items() if seat != cast.embedder]
        fit = memory.fit_conversation(
            self.asked,
            debates,
            self.offers.get(cast.answerer, readers[0]),
            readers,
            self.state.started.answer,
        )
        self.recalled = fit.model_copy(update={"unread": memory.unread([*self.earlier_runs, self.state])})
        self.earlier = memory.trim_conversation(debates, fit)
        self.images = memory.images_of([*self.earlier_questions, self.asked])
        self._budget = Budget(self.journal, self.mode, self.gateway, self.images)

        self.answerer = self.seat(cast.answerer, "answerer")
        self.judge = self.seat(cast.judge, "judge")
        self.restater = self.seat(cast.restater, "restater") if cast.restater else self.judge
        self.verifier = self.seat(cast.verifier, "verifier") if cast.verifier else None
        self.embedder = self.seat(cast.embedder, "embedder") if cast.embedder else None
        self.members = {
            name: self.seat(seat, "member", short_name(name)) for name, seat in cast.members.items()
        }

    @cached_property
    def critics(self) -> list[tuple[Seat, Persona | None]]:
        pairs = paired(self.state.cast.critics, self.state.started.personas or [None])
        critics = []
        for number, (seat, persona) in enumerate(pairs, 1):
            title = f"Critic {number}" if len(pairs) > 1 else "Critic"
            if persona:
                title += f" ({persona.name})"
            critics.append((self.seat(seat, "critic", title), persona))
        return critics

    @cached_property
    def grader(self) -> Seat:
        """The strongest seat of the run. Where nothing tells them apart, the Answerer or first member."""
        offers = [self.offers[seat] for role, seat in self.state.cast.roles if role != "embedder"]
        return self.seat(ranked(offers, self.families)[0], "judge", "Grader")

    def reader_of(self, written: Sequence[Turn]) -> Seat | None:
        """Choose a second reader: the named one, else the first seat that is neither writer nor small."""
        cast = self.state.cast
        writers = model_names(written)
        able = [seat for role, seat in cast.roles if role != "embedder" and not is_small(self.offers[seat])]
        others = (seat for seat in (cast.reader, *able) if seat and model_identity(seat) not in writers)
        name = next(others, cast.reader)
        return self.seat(name, "reader", "Second reader") if name else None

    def take_question(self, rephrased: events.Rephrased) -> None:
        """Publish the checked rephrasing, and discard what was built on an earlier wording."""
        if rephrased.content != self.rephrased.content:
            self.exhibits = deepcopy(self._exhibits_of_questions)
            vars(self).pop("setting", None)
        self.emit(rephrased)
        self.question_is_final.set()

    @cached_property
    def track_record(self) -> TrackRecord:
        lineages = {name: self.families.of(seat.name) for name, seat in self.members.items()}
        return learn(Panel(lineages), self.ratings())

    @property
    def rephrased(self) -> events.Rephrased:
        assert self.state.rephrased, "every mode starts with its rephrasing"
        return self.state.rephrased

    @property
    def question(self) -> Question:
        return memory.as_debated(self.asked, self.rephrased)

    @property
    def earlier_questions(self) -> list[Question]:
        return [debate.question for debate in self.earlier]

    @property
    def given_exhibits(self) -> list[Exhibit]:
        """All that the user attached or pasted in this conversation, oldest first."""
        return [each for question in (*self.earlier_questions, self.question) for each in question.exhibits]

    @property
    def shared_code(self) -> list[str]:
        """The text of the exhibits that every seat has: the user's, and those of the latest answer."""
        answers = [each.restated.exhibits for each in self.state.rounds if each.restated]
        return [each.content for each in (*self.given_exhibits, *(answers[-1] if answers else ()))]

    @cached_property
    def setting(self) -> str:
        """The question with its evidence and the earlier questions, as panel members get it."""
        return prompts.setting(self.question, self.earlier_questions)

    @property
    def verdict_place(self) -> Place:
        return Place(self.state.verdict_key, Step.VERDICT)

    def notes(self) -> Notes:
        """The profile's notes with secrets masked, since the user edits that file."""
        notes = self.profile.read() if self.profile else []
        return [note.model_copy(update={"text": self.without_secrets(note.text)}) for note in notes]

    def shuffled(self, items: Sequence[T], reader: int = 0) -> list[T]:
        """Shuffle by the run's id, so that a resume repeats it; rotate by `reader`, so that bias cancels."""
        order = random.Random(self.state.id).sample(list(items), len(items))
        turn = reader % len(order)
        return order[turn:] + order[:turn]

    def emit_once(self, result: events.Result) -> None:
        """Emit a result, unless this is a replay and the run has it already."""
        if result not in self.state.results:
            self.emit(result)

    def record_look(self, look: Look, result: ToolResult, **asker: str) -> None:
        """Emit the result of a look, under the next number."""
        number = max((each.id for each in self.state.evidence), default=0) + 1
        self.emit(events.Looked(id=number, look=look, result=result, **asker))

    def seat(self, name: str, role: Role, title: str | None = None) -> Seat:
        title = title or self.mode.titles.get(role, role.title())
        return Seat(name, role, title, self.gateway, self.journal, self._budget, self.images)


def paired(seats: Sequence[str], personas: Sequence[T]) -> list[tuple[str, T]]:
    """Pair seats with personas, repeating the shorter list."""
    return list(islice(zip(cycle(seats), cycle(personas)), max(len(seats), len(personas))))
