"""The loop of looks: a seat asks for tools, the program runs them, and the seat is asked again."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from madcap_tui.checks.arguments import masked_arguments
from madcap_tui.checks.model_size import is_small, is_very_small
from madcap_tui.core import events
from madcap_tui.core.domain import Exhibit, Message
from madcap_tui.core.evidence import Look
from madcap_tui.core.replies import Looks, Verdict
from madcap_tui.core.state import Turn
from madcap_tui.core.steps import Step
from madcap_tui.core.text import estimate_tokens, one_line
from madcap_tui.engine import schemas
from madcap_tui.engine.memory import context_size
from madcap_tui.engine.seat import Place, ReplySchema, Seat, SeatError
from madcap_tui.engine.sections import ExhibitsOnce, bulleted, followed_by, instructions, section
from madcap_tui.engine.stage import Stage
from madcap_tui.llm.tokens import most_tokens
from madcap_tui.parsing.borrowing import with_definitions
from madcap_tui.parsing.json_replies import R
from madcap_tui.parsing.scripts import without_comments

MAX_LOOK_ROUNDS = 4
MAX_EVIDENCE_TOKENS = 40_000
# Kept free in a context for the reply. With less than this again to spare, no look is offered.
_REPLY_TOKENS = 1000

Sees = Callable[[Turn], bool]
Reminder = Callable[[Iterable[str]], str]
"""What to tell a seat of the replies in which it asked for looks, since nothing else of them is kept."""


async def ask_with_looks(
    stage: Stage,
    seat: Seat,
    place: Place,
    prompt: Sequence[Message],
    schema: ReplySchema[R],
    *,
    sees: Sees | None = None,
    may_look: bool = True,
    reminder: Reminder | None = None,
) -> R:
    """Ask for JSON, with the evidence that the seat may see. One that needs no look costs no extra call."""
    loop = _LookLoop(stage, seat, place, prompt, schema, sees, may_look, reminder)
    loop.record_if_withheld()
    return schema.shape.model_validate_json(await loop.ask())


async def say_with_looks(
    stage: Stage, seat: Seat, place: Place, prompt: Sequence[Message], sees: Sees | None = None
) -> str:
    """Ask for prose. With a repository or an outside tool, the seat first gets a turn for its looks."""
    before = replace(place, key=f"{place.key}/look", step=Step.LOOK)
    looking = _LookLoop(stage, seat, before, prompt, schemas.narrowed(Looks), sees)
    begun = place.key in stage.state.turns
    if stage.state.started.has_sources and not begun and (looking.is_under_way or looking.offers_looks):
        # The seat can still answer without them, and the label says that it could not look.
        with suppress(SeatError):
            await looking.ask()
    elif not begun:
        looking.record_if_withheld()
    return await seat.say(place, looking.with_evidence(prompt), lasting=prompt[-1].content)


@dataclass(frozen=True)
class _LookLoop:
    """The calls of one turn, built from the run's events, so that a resume goes on where it was."""

    stage: Stage
    seat: Seat
    place: Place
    prompt: Sequence[Message]
    schema: ReplySchema[Any]
    sees: Sees | None = None
    may_look: bool = True
    reminder: Reminder | None = None
    _replies: set[str] = field(default_factory=set)
    """Those that asked for looks. They are not stored, so a resumed seat must think again."""

    async def ask(self) -> str:
        return await self.seat.ask_in_rounds(
            self.place, self._next_call, self.prompt[-1].content, self._completed
        )

    def _completed(self, look: Look) -> Look:
        """The look as it is run, stored and shown. A script gets the exhibits' functions that it calls."""
        self._replies.add(self.stage.state.turns[self.place.key].text)
        if look.server:
            return Look(
                tool=look.tool, argument=masked_arguments(look.argument, self.stage.gateway.secrets())
            )
        if look.tool != "python":
            return look
        return Look(tool="python", argument=with_definitions(look.argument, self.stage.shared_code))

    async def _next_call(self) -> tuple[Sequence[Message], ReplySchema[Any]] | None:
        """Do the looks that are waiting, and build the next call. None ends a turn that is only for looks."""
        turn, tools = self.stage.state.turns[self.place.key], self.stage.tools
        waiting = [look for look, done in self.stage.state.looks_of(turn).items() if not done]
        await asyncio.gather(*map(self._look, waiting))
        prompt, schema, only_looks = self.with_evidence(self.prompt), self.schema, turn.step == Step.LOOK
        if self.reminder:
            prompt = followed_by(prompt, self.reminder(sorted(self._replies)))
        if issubclass(schema.shape, Verdict) and self._visible:
            prompt = followed_by(prompt, instructions("checked_field"))
            schema = schemas.with_checked_facts(schema)
        if tools and self._has_rounds_left and self._has_budget_and_room(prompt):
            await tools.ready(self.stage.emit)
            prompt = followed_by(
                self._with_tool_instructions(prompt), instructions("look_first") if only_looks else ""
            )
            if not is_small(
                self.stage.offers[self.seat.name]
            ):  # A small one would leave them empty in its answer too.
                schema = schemas.with_fields_optional(schema)
            return prompt, schemas.with_looks(schema, list(tools.descriptions))
        if only_looks:
            return None
        if turn.requests:  # It starts as its earlier calls did, so that their cache serves it.
            prompt = followed_by(self._with_tool_instructions(prompt), instructions("no_more_looks"))
        return prompt, schema

    def record_if_withheld(self) -> None:
        """Record that the run has sources, and that no seat so far could be offered a look at them."""
        state = self.stage.state
        turns = state.turns.values()
        had_a_chance = any(
            each.key == self.place.key or each.requests or each.step == Step.LOOK for each in turns
        )
        is_due = state.started.has_sources and self.may_look and not state.last(events.LooksWithheld)
        if is_due and not had_a_chance and not self.offers_looks:
            self.stage.emit(events.LooksWithheld(title=self.seat.title))

    @property
    def is_under_way(self) -> bool:
        return bool((turn := self.stage.state.turns.get(self.place.key)) and turn.requests)

    @property
    def offers_looks(self) -> bool:
        return self._has_rounds_left and self._has_budget_and_room(self.with_evidence(self.prompt))

    @property
    def _has_rounds_left(self) -> bool:
        turn = self.stage.state.turns.get(self.place.key)
        requests = turn.requests if turn else []
        *earlier, last = requests or [()]
        # A weak model asks for the same again and again.
        repeats = bool(last) and set(last) <= {look for request in earlier for look in request}
        results = self.stage.state.looks_of(turn).values() if turn else ()
        only_errors = bool(earlier) and all(each and each.result.outcome == "error" for each in results)
        is_able = self.stage.state.started.has_sources or not is_very_small(self.stage.offers[self.seat.name])
        return (
            self.may_look and is_able and len(requests) < MAX_LOOK_ROUNDS and not repeats and not only_errors
        )

    def _has_budget_and_room(self, prompt: Sequence[Message]) -> bool:
        affordable = self.seat.budget.can_afford_looks(self.seat.name, prompt)
        return affordable and self._room(prompt) >= _REPLY_TOKENS

    def with_evidence(self, prompt: Sequence[Message]) -> list[Message]:
        """The prompt with the results that this seat may see. The longest are cut if room is short."""
        exhibits = [exhibit for each in self._visible for exhibit in self._exhibits(each)]
        room: float = min(self._room(prompt), MAX_EVIDENCE_TOKENS)
        if whole := "".join(each.content for each in exhibits):
            paid_for = self.seat.budget.room_for_evidence() / most_tokens(whole)
            room = min(room, paid_for * estimate_tokens(whole))
        shown = ExhibitsOnce()(_fitted(exhibits, int(room)))
        return followed_by(prompt, section("evidence", shown))

    async def _look(self, look: Look) -> None:
        assert self.stage.tools, "looks are offered only with tools"
        result = await self.stage.tools.run(look.tool, look.argument)
        self.stage.record_look(look, result, key=self.place.key, seat=self.seat.name, by=self.seat.title)

    @property
    def _visible(self) -> list[events.Looked]:
        """The results of its own looks, after the program's and those of the turns that it follows."""
        state, place = self.stage.state, self.place
        turns = [
            turn
            for turn in state.turns.values()
            if turn.key != place.key and (self.sees or self._follows)(turn)
        ]
        turns.sort(key=lambda turn: (turn.round or len(state.turns), turn.member, turn.key))
        turns += filter(None, [state.turns.get(place.key)])
        results = [each for each in state.evidence if not each.key]
        results += (done for turn in turns for done in state.looks_of(turn).values() if done)
        # Another seat's script that never ran would be taken for a fault of the code in question.
        return [
            each
            for each in results
            if each.key == place.key or (each.look.tool, each.result.outcome) != ("python", "error")
        ]

    def _follows(self, turn: Turn) -> bool:
        """Whether this call sees the looks of `turn`. Concurrent seats and a verifier share none."""
        place = self.place
        if place.step == Step.VERIFY or (turn.step, turn.round) == (place.step, place.round):
            return False
        prepared = turn.step in (Step.LOOK, Step.PROPOSE) and turn.member in (0, place.member)
        return (
            place.step.duty == "weighs"
            or turn.round < place.round
            or (turn.round == place.round and prepared)
        )

    def _exhibits(self, looked: events.Looked) -> list[Exhibit]:
        look, result = looked.look, looked.result.shown
        if look.tool != "python":
            return [Exhibit(label=one_line(f"{look.tool} {look.argument}")[:200], content=result)]
        script = look.argument if looked.key == self.place.key else without_comments(look.argument)
        content = f"{script.strip()}\n\n# It gave:\n{result}"
        return [Exhibit(label="A script", content=content, language="python")]

    def _with_tool_instructions(self, prompt: Sequence[Message]) -> list[Message]:
        assert self.stage.tools
        tools = bulleted(f"`{name}`: {text}" for name, text in self.stage.tools.descriptions.items())
        examples = (
            ["look_by_running", "look_by_reading"] if self.stage.state.started.repos else ["look_by_running"]
        )
        told = f"\n\n{instructions('looks')}\n{tools}\n{instructions(*examples)}"
        at = next(at for at, message in enumerate(prompt) if message.role == "system")
        return [
            *prompt[:at],
            prompt[at].model_copy(update={"content": prompt[at].content + told}),
            *prompt[at + 1 :],
        ]

    def _room(self, prompt: Sequence[Message]) -> int:
        """The tokens that this seat's context can take beyond the prompt."""
        context = context_size(self.stage.offers[self.seat.name])
        return context - _REPLY_TOKENS - sum(estimate_tokens(message.content) for message in prompt)


def _fitted(exhibits: Sequence[Exhibit], tokens: int) -> list[Exhibit]:
    """Cut the longest to one length, so that together they take at most this many tokens."""
    sizes = sorted(estimate_tokens(each.content) for each in exhibits)
    while sizes and sizes[0] * len(sizes) <= tokens:
        tokens -= sizes.pop(0)
    if not sizes:
        return list(exhibits)
    share = max(0, tokens) // len(sizes)

    def cut(exhibit: Exhibit) -> Exhibit:
        kept = exhibit.content[: len(exhibit.content) * share // estimate_tokens(exhibit.content)]
        return exhibit.model_copy(update={"content": f"{kept}\n[cut here, for lack of room]"})

    return [cut(each) if estimate_tokens(each.content) > share else each for each in exhibits]
