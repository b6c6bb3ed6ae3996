"""The one way to ask a model: streaming, validation, retries, the budget and replay."""

import asyncio
import json
import math
import re
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Generic

from madcap_tui.core import events
from madcap_tui.core.domain import Image, Message, Role
from madcap_tui.core.errors import MadcapError
from madcap_tui.core.evidence import Look
from madcap_tui.core.journal import Journal
from madcap_tui.core.limits import MAX_LOOKS
from madcap_tui.core.replies import Looks
from madcap_tui.core.steps import Step
from madcap_tui.core.text import printable
from madcap_tui.engine.budget import Budget
from madcap_tui.engine.retries import Retries
from madcap_tui.llm import call
from madcap_tui.llm.call import ModelError, Request
from madcap_tui.llm.funds import Meter
from madcap_tui.llm.gateway import Gateway
from madcap_tui.parsing.json_replies import MalformedError, R, read_reply

SIMILARITY_THRESHOLD = 0.92
_COPIED_OBJECTIONS = re.compile(r"\s*<objections>\s*<objection>\s*O\d+ \((?:major|minor)\)")
_ASKS_FOR_LOOKS = re.compile(
    r"""(?:[{,]\s*"looks"|\A\W*looks["']?)\s*:(?!\s*(?:\[\s*\]|null))""", re.IGNORECASE
)


class SeatError(MadcapError):
    """A seat gave no usable reply."""


@dataclass(frozen=True)
class Place:
    """A call's position in the run. Replay finds a finished call by its key, not by its prompt."""

    key: str
    step: Step
    round: int = 0
    member: int = 0


@dataclass(frozen=True)
class ReplySchema(Generic[R]):
    """A reply type, with its schema narrowed to what is valid in this call."""

    shape: type[R]
    schema: dict[str, Any]
    check: Callable[[R], None] | None = None
    """Raises MalformedError for a reply that fits the type and still cannot be used."""


NextCall = Callable[[], Awaitable[tuple[Sequence[Message], ReplySchema[Any]] | None]]


@dataclass(frozen=True)
class Seat:
    """A model in a role. A call whose place has finished returns the stored reply."""

    name: str
    role: Role
    title: str
    gateway: Gateway
    journal: Journal
    budget: Budget
    images: Sequence[Image] = ()
    """Those of the conversation. A call gets the ones whose marks are in its prompt."""

    async def say(self, place: Place, messages: Sequence[Message], lasting: str = "") -> str:
        """Ask for prose."""
        work = partial(self._until_usable, place.key, self._request(place, messages, None, lasting), _prose)
        return await self._turn(place, work)

    async def ask(self, place: Place, messages: Sequence[Message], schema: ReplySchema[R]) -> R:
        """Ask for JSON, and validate it against `schema`."""

        async def the_call() -> tuple[Sequence[Message], ReplySchema[R]]:
            return messages, schema

        return schema.shape.model_validate_json(await self.ask_in_rounds(place, the_call))

    async def ask_in_rounds(
        self,
        place: Place,
        next_call: NextCall,
        lasting: str = "",
        completed: Callable[[Look], Look] = lambda look: look,
    ) -> str:
        """Make each call that `next_call` gives, until a reply asks for no looks. Return that reply."""

        async def work(meter: Meter) -> events.TurnFinished:
            while wanted := await next_call():
                messages, schema = wanted
                request = self._request(place, messages, schema.schema, lasting)
                end = await self._until_usable(place.key, request, partial(_validated, schema), meter)
                if not (looks := tuple(dict.fromkeys(map(completed, _looks_in(end.text))))):
                    return end
                self.journal.emit(events.LooksRequested(key=place.key, looks=looks, usage=end.usage))
            return events.TurnFinished(key=place.key, text="", usage=meter.take_usage())

        return await self._turn(place, work)

    async def similar_pairs(self, place: Place, texts: Sequence[str]) -> list[tuple[str, str]]:
        """The pairs of texts that this embedding model finds nearly the same."""

        async def compare(meter: Meter) -> events.TurnFinished:
            vectors = dict(zip(texts, await self.gateway.embed(self.name, texts, meter), strict=True))
            pairs = [
                pair
                for pair in combinations(texts, 2)
                if _cosine(*map(vectors.__getitem__, pair)) >= SIMILARITY_THRESHOLD
            ]
            return events.TurnFinished(key=place.key, text=json.dumps(pairs), usage=meter.take_usage())

        return [(one, other) for one, other in json.loads(await self._turn(place, compare))]

    def _request(
        self, place: Place, messages: Sequence[Message], schema: dict[str, Any] | None, lasting: str
    ) -> Request:
        state, clerical = self.journal.state, place.step.duty == "clerical"
        named = [image for image in self.images if any(image.mark in each.content for each in messages)]
        will_look = bool(state.started.has_sources and schema and "looks" in schema["properties"])
        return Request(
            messages,
            schema,
            effort=state.seatings[-1].effort,
            clerical=clerical,
            images=() if clerical else named,
            # Most of an eval's votes are settled before their last ballot, and all share one budget.
            often_stopped=place.step == Step.BALLOT and state.started.trial is not None,
            recurs=will_look or place.step in self.budget.recurring,
            lasting=lasting,
        )

    async def _turn(self, place: Place, work: Callable[[Meter], Awaitable[events.TurnFinished]]) -> str:
        state, emit = self.journal.state, self.journal.emit
        if earlier := state.finished(place.key):
            return earlier.text
        emit(events.TurnStarted(seat=self.name, role=self.role, title=self.title, **vars(place)))
        meter = self.budget.meter(state.turns[place.key])
        try:
            end = await work(meter)
        except (MadcapError, asyncio.CancelledError) as error:
            failed = isinstance(error, ModelError | SeatError)
            text, usage = state.turns[place.key].text, meter.take_usage()
            emit(
                events.TurnFailed(key=place.key, text=text, error=str(error) if failed else None, usage=usage)
            )
            if failed:
                raise SeatError(f"The {self.role.title()} ({self.name}) failed. {error}") from None
            raise
        emit(end)
        return end.text

    async def _until_usable(
        self, key: str, request: Request, validate: Callable[[str], str], meter: Meter
    ) -> events.TurnFinished:
        """Ask once more after a cut-off, empty or malformed reply. A cut by the budget does not count."""
        turn, emit = self.journal.state.turns[key], self.journal.emit
        faults: list[str] = []
        while len(faults) < 2:
            emit(events.Prompted(key=key, messages=tuple(request.messages)))
            end = await self._until_finished(key, request, meter)
            usage, incomplete = meter.take_usage(), end.cut_off or not turn.text.strip()
            if incomplete and meter.insist_on_more_room(end.cap, usage.output_tokens):
                reason = "The reply needs more room than its share of the budget."
                emit(events.TryFailed(key=key, reason=reason, usage=usage))
                continue
            if incomplete:
                faults.append("was cut off at the output limit" if end.cut_off else "was empty")
                request = replace(request, more_room=True)
            else:
                try:
                    text = validate(turn.text)
                except MalformedError as error:
                    faults.append(f"could not be used ({error})")
                    request = _with_correction(request, error) if request.schema else request
                else:
                    thinking, model = turn.thinking, end.reported_model
                    return events.TurnFinished(
                        key=key, text=text, thinking=thinking, usage=usage, reported_model=model
                    )
            emit(events.TryFailed(key=key, reason=f"The reply {faults[-1]}.", usage=usage))
        remedy = "raise its provider's max_tokens in config.toml" if end.cut_off else "try again"
        raise SeatError(
            f"Its reply {faults[0]}, and the second {faults[1]}. Seat another model, or {remedy}."
        )

    async def _until_finished(self, key: str, request: Request, meter: Meter) -> call.Finished:
        retries = Retries()
        while True:
            try:
                return await self._stream(key, request, meter)
            except ModelError as error:
                if (wait := retries.wait_after(error)) is None:
                    raise
                self.journal.emit(events.TryFailed(key=key, reason=str(error), usage=meter.take_usage()))
                self.journal.emit(events.Waiting(key=key, on="retry", until=time.time() + wait))
                await asyncio.sleep(wait)

    async def _stream(self, key: str, request: Request, meter: Meter) -> call.Finished:
        turn, emit = self.journal.state.turns[key], self.journal.emit
        async with aclosing(self.gateway.stream(self.name, request, meter)) as pieces:
            async for piece in pieces:
                match piece:
                    case call.Queued():
                        emit(events.Waiting(key=key, on="queued"))
                    case call.Sent():
                        emit(events.Waiting(key=key, on="model"))
                    case call.Text(text):
                        emit(events.Streamed(key=key, text=printable(text)))
                    case call.Thinking(text):
                        emit(events.Streamed(key=key, thinking=printable(text)))
                    case call.TextWasThinking():
                        emit(events.Streamed(key=key, thinking=turn.text, restart=True))
                    case call.Finished():
                        end = piece
        return end


def _prose(text: str) -> str:
    """A weak model may hand back the objections that it was sent, which must not become its position."""
    if _COPIED_OBJECTIONS.match(text):
        raise MalformedError("it only repeats the objections")
    return text.strip()


def _validated(schema: ReplySchema[Any], text: str) -> str:
    """The reply as canonical JSON. One that asks for looks is only a request, whatever else it says."""
    if _ASKS_FOR_LOOKS.search(text):
        if "looks" not in schema.schema["properties"]:
            raise MalformedError("no look can be made now, so answer with what you have")
        return read_reply(text, Looks).model_dump_json()
    reply = read_reply(text, schema.shape)
    if schema.check:
        schema.check(reply)
    return str(reply.model_dump_json())


def _looks_in(text: str) -> list[Look]:
    wanted = Looks.model_validate_json(text).looks if _ASKS_FOR_LOOKS.search(text) else ()
    return [Look(**dict(each)) for each in wanted[:MAX_LOOKS]]


def _with_correction(request: Request, error: MalformedError) -> Request:
    *earlier, last = request.messages
    correction = f"Your last reply could not be used: {error}. Reply with the one JSON object described."
    corrected = Message(role="user", content=f"{last.content}\n\n{correction}")
    return replace(request, messages=[*earlier, corrected])


def _cosine(one: Sequence[float], other: Sequence[float]) -> float:
    lengths = math.hypot(*one) * math.hypot(*other)
    return sum(a * b for a, b in zip(one, other, strict=False)) / lengths if lengths else 0.0
