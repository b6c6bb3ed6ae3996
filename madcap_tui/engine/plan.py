"""The calls that a run will make, and about how long each is: what every estimate of its cost rests on."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import cycle, islice

from madcap_tui.core import events, pipelines
from madcap_tui.core.domain import Cast, Offer
from madcap_tui.core.panels import Pipeline
from madcap_tui.core.state import RunState
from madcap_tui.core.steps import Step

INSTRUCTION_TOKENS = 600
USUAL_ROUNDS = 2
"""An answer, and one rebuttal."""
_USUAL_PERSPECTIVES = 3


@dataclass(frozen=True)
class PlannedCall:
    seat: str
    step: Step
    round: int = 0
    member: int = 0
    heard: int = 0
    """The tokens of other replies in its prompt."""
    optional: bool = False
    """A run may reach its verdict without it."""


@dataclass(frozen=True)
class Plan:
    cast: Cast
    round_limit: int = USUAL_ROUNDS
    personas: int = 0
    parts: int = 1
    pipeline: Pipeline | None = None
    graded: bool = False

    @classmethod
    def of(cls, state: RunState, cast: Cast) -> "Plan":
        started, parts = state.started, len(state.rephrased.parts) if state.rephrased else 0
        graded = started.gold is not None
        return cls(cast, state.round_limit, len(started.personas), parts or 1, started.pipeline, graded)

    @property
    def verdict(self) -> PlannedCall | None:
        """The call that writes the result. A vote and the baselines have none."""
        return next((call for call in self.calls(1) if call.step in (Step.VERDICT, Step.REPORT)), None)

    def calls(self, rounds: int) -> list[PlannedCall]:
        """In order, for a run that ends in this round. One past the limit is the last reply to a critique."""
        cast = self.cast
        own_calls = {
            "debate": self._debate,
            "single": self._baseline,
            "self-refine": self._baseline,
            "vote": self._vote,
            "roundtable": self._roundtable,
            "audit": self._audit,
            "review": self._review,
            "pipeline": self._pipeline if self.pipeline else self._debate,
        }[cast.mode]
        calls = [
            PlannedCall(cast.judge, Step.REPHRASE),
            self._reading(0, Step.REPHRASE, optional=True),
            *own_calls(min(rounds, self.round_limit + 1)),
            self._reading(0, Step.VERDICT, optional=True),
        ]
        if self.graded:
            calls.append(PlannedCall(cast.judge, Step.GRADE, heard=_tokens(Step.VERDICT), optional=True))
        return calls

    def _reading(self, number: int, step: Step, *, optional: bool = False) -> PlannedCall:
        cast = self.cast
        seat = cast.reader or next((each for each in cast.seats if each != cast.judge), cast.judge)
        return PlannedCall(seat, Step.READ, number, heard=2 * _tokens(step), optional=optional)

    def _seats(self, seats: tuple[str, ...], personas: int) -> list[tuple[int, str]]:
        return list(enumerate(islice(cycle(seats), max(len(seats), personas)), 1))

    def _debate(self, rounds: int) -> Iterator[PlannedCall]:
        cast, critics = self.cast, self._seats(self.cast.critics, self.personas)
        exchange = _tokens(Step.ANSWER) + len(critics) * _tokens(Step.CRITIQUE)
        for number in range(1, rounds + 1):
            yield PlannedCall(cast.answerer, Step.ANSWER, number, heard=(number - 1) * exchange)
            if number <= self.round_limit:
                yield PlannedCall(
                    cast.restater or cast.judge, Step.RESTATE, number, heard=_tokens(Step.ANSWER)
                )
                yield self._reading(number, Step.ANSWER, optional=True)
                for member, seat in critics:
                    yield PlannedCall(
                        seat, Step.CRITIQUE, number, member, number * _tokens(Step.RESTATE, Step.CRITIQUE)
                    )
        yield PlannedCall(cast.judge, Step.VERDICT, heard=rounds * exchange)
        yield PlannedCall(cast.judge, Step.NOTE, heard=_tokens(Step.CRITIQUE), optional=True)

    def _baseline(self, rounds: int) -> Iterator[PlannedCall]:
        refines, seat = self.cast.mode == "self-refine", self.cast.answerer
        for number in range(1, rounds + 1) if refines else [1]:
            heard = (number - 1) * _tokens(Step.ANSWER, Step.FEEDBACK)
            yield PlannedCall(seat, Step.ANSWER, number, heard=heard)
            if refines and number <= self.round_limit:
                yield PlannedCall(seat, Step.FEEDBACK, number, heard=heard + _tokens(Step.ANSWER))

    def _poll(self, number: int, needed: int) -> Iterator[PlannedCall]:
        members = self.cast.members.values()
        ballots = len(members) * _tokens(Step.BALLOT)
        for member, seat in enumerate(members, 1):
            yield PlannedCall(
                seat, Step.BALLOT, number, member, ballots if number > 1 else 0, member > needed
            )
        yield PlannedCall(self.cast.embedder or self.cast.judge, Step.CLUSTER, number, optional=True)

    def _vote(self, rounds: int) -> Iterator[PlannedCall]:
        majority = len(self.cast.members) // 2 + 1
        for _ in range(self.parts):
            # Only an open-ended question is polled again.
            for number in (1, 2) if rounds > USUAL_ROUNDS else (1,):
                yield from self._poll(number, majority)
            if self.cast.verifier:
                yield PlannedCall(self.cast.verifier, Step.VERIFY, optional=True)

    def _roundtable(self, rounds: int) -> Iterator[PlannedCall]:
        members = len(self.cast.members)
        for number in range(1, rounds + 1):
            yield from self._poll(number, members)
        yield PlannedCall(self.cast.judge, Step.VERDICT, heard=members * _tokens(Step.BALLOT))

    def _audit(self, rounds: int) -> Iterator[PlannedCall]:
        auditors = self._seats(tuple(self.cast.members.values()), self.personas or _USUAL_PERSPECTIVES)
        alone, draft = len({seat for _, seat in auditors}) == 1, _tokens(Step.DRAFT)
        crossings = [
            PlannedCall(seat, Step.CROSS, 1, member, draft)
            for author, authors_seat in auditors
            for member, seat in auditors
            if member != author and (seat != authors_seat or alone)
        ]
        yield from (PlannedCall(seat, Step.DRAFT, 1, member) for member, seat in auditors)
        yield from crossings
        for number in range(1, rounds + 1):
            if number > 1:
                yield from (
                    PlannedCall(seat, Step.REVISE, number, member, draft) for member, seat in auditors
                )
            heard = len(auditors) * draft + (len(crossings) * _tokens(Step.CROSS) if number == 1 else 0)
            yield PlannedCall(self.cast.judge, Step.REPORT, number, heard=heard)
            for member, seat in auditors:
                yield PlannedCall(seat, Step.MARK, number, member, _tokens(Step.DRAFT, Step.REPORT))
        yield PlannedCall(
            self.cast.judge, Step.NOTE, heard=len(crossings) * _tokens(Step.CROSS), optional=True
        )

    def _review(self, rounds: int) -> Iterator[PlannedCall]:
        critics = self._seats(self.cast.critics, self.personas)
        scored = _tokens(Step.PROPOSE) + len(critics) * _tokens(Step.SCORE)
        for number in range(1, min(rounds, self.round_limit) + 1):
            earlier = scored if number > 1 else 0
            yield PlannedCall(self.cast.answerer, Step.PROPOSE, number, heard=earlier)
            for member, seat in critics:
                yield PlannedCall(seat, Step.SCORE, number, member, earlier + _tokens(Step.PROPOSE))
            yield PlannedCall(self.cast.judge, Step.VERDICT, number, heard=scored)

    def _pipeline(self, _rounds: int) -> Iterator[PlannedCall]:
        assert self.pipeline
        depths, (last,) = pipelines.depths(self.pipeline), pipelines.ends(self.pipeline)
        for member, step in sorted(enumerate(self.pipeline.steps, 1), key=lambda each: depths[each[1].name]):
            seat, heard = pipelines.seat_of(step, self.cast), len(step.inputs) * _tokens(Step.WORK)
            if step is last:
                yield PlannedCall(seat, Step.VERDICT, heard=heard)
            else:
                yield PlannedCall(seat, Step.WORK, depths[step.name], member, heard)


def calls_left(state: RunState, cast: Cast, rounds: int) -> list[PlannedCall]:
    """What is still to be paid for, if the run ends in this round or as soon after it as it can."""
    plan = Plan.of(state, cast)
    if state.decision:
        return [call for call in plan.calls(1) if call.step == Step.GRADE]
    reached = _round_reached(state)
    done = Counter(
        (turn.step, turn.round, turn.member)
        for turn in state.turns.values()
        if turn.status == "done" and (cast.mode != "debate" or turn.step != Step.VERDICT)
    )
    left = []
    for call in plan.calls(max(rounds, reached)):
        if done[place := (call.step, call.round, call.member)]:
            done[place] -= 1
        elif not (0 < call.round < reached or _is_passed(call, state)):
            left.append(call)
    return left


def _round_reached(state: RunState) -> int:
    if state.started.mode == "pipeline":
        return 1
    contested = bool(state.rounds) and state.rounds[-1].contested
    begun = (turn.round for turn in state.turns.values())
    return max(1, state.rounds_owed, len(state.rounds) + contested, *begun)


def _is_passed(call: PlannedCall, state: RunState) -> bool:
    """Whether the run has no more need of a call, though it may never have finished."""
    if call.step == Step.REPHRASE:
        return bool(state.rephrased or state.started.corrected_question)
    if call.step == Step.BALLOT:
        tallied = any(poll.round == call.round for poll in state.all(events.Tallied))
        return tallied or (call.round == 1 and bool(state.started.carried))
    if state.started.mode == "debate" and call.round:
        return state.verdict_called or any(each.critiqued for each in state.rounds[call.round - 1 :])
    return False


def typical_cost(cast: Cast, offers: Mapping[str, Offer]) -> float | None:
    """Of a short question with no attachments. None if a seat has no price."""
    total = 0.0
    for call in Plan(cast).calls(USUAL_ROUNDS):
        if call.seat not in cast.seats:
            continue
        offer = offers.get(call.seat)
        if offer is None or offer.input_price is None or offer.output_price is None:
            return None
        total += (
            INSTRUCTION_TOKENS + call.heard
        ) * offer.input_price + call.step.usual_tokens * offer.output_price
    return total / 1e6


def _tokens(*steps: Step) -> int:
    return sum(step.usual_tokens for step in steps)
