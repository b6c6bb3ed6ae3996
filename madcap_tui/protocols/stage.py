"""Everything that the steps of one run work with."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice

from madcap_tui.domain import Offer, Persona
from madcap_tui.models.gateway import Gateway
from madcap_tui.protocols import memory
from madcap_tui.protocols.briefs import Exchange, Question
from madcap_tui.rules.exhibits import Exhibits
from madcap_tui.run_state import Clarification, Journal, RunState
from madcap_tui.seats import Seat

AskUser = Callable[[Clarification], Awaitable[str | None]]


class Stage:
    def __init__(
        self,
        journal: Journal,
        gateway: Gateway,
        offers: Mapping[str, Offer],
        earlier: Sequence[RunState],
        ask_user: AskUser | None,
    ) -> None:
        self.state, self.emit, self.ask_user = journal.state, journal.emit, ask_user

        cast = self.state.seatings[-1].cast
        self.answerer = Seat(cast.answerer, "Answerer", gateway, journal)
        self.judge = Seat(cast.judge, "Judge", gateway, journal)
        self.restater = Seat(cast.restater, "restater", gateway, journal) if cast.restater else self.judge
        # Each Critic and each persona gets a turn: the shorter list goes round again.
        personas: Sequence[Persona | None] = self.state.started.personas or [None]
        critics = (Seat(name, "Critic", gateway, journal) for name in cycle(cast.critics))
        self.critics = list(islice(zip(critics, cycle(personas)), max(len(cast.critics), len(personas))))

        self.exhibits = Exhibits()
        debates = memory.earlier_debates(earlier, self.exhibits)
        self.asked, self.evidence = memory.evidence(self.state, self.exhibits)
        fit = memory.recall(
            Question(self.asked, self.evidence), debates, offers[cast.answerer], offers.values()
        )
        if fit != self.state.recalled:
            self.emit(fit)
        self.earlier = memory.recalled(debates, fit)

    @property
    def question(self) -> Question:
        assert self.state.rephrased, "a debate starts with its rephrasing"
        return Question(self.state.rephrased.text, self.evidence)

    @property
    def earlier_questions(self) -> list[Question]:
        return [debate.question for debate in self.earlier]

    def lifted_exchanges(self) -> list[Exchange]:
        """This debate's exchanges, each with its code lifted out. Lifting in order keeps labels stable."""
        return [
            replace(exchange, answer=prose, exhibits=exhibits)
            for exchange in memory.exchanges(self.state)
            for prose, exhibits in [self.exhibits.lift_from_answer(exchange.answer)]
        ]
