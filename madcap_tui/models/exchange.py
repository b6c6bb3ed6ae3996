"""One try at one call: the request, the deadlines on its stream, and how it ended."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING

from madcap_tui.models.call import Finished, ModelError, Piece, Request, Text, Thinking
from madcap_tui.models.failures import RejectedError, explain, quote, raise_if_error
from madcap_tui.models.prices import priced_usage
from madcap_tui.models.seat import Seat
from madcap_tui.models.splitter import Splitter
from madcap_tui.models.wire import FORMATS
from madcap_tui.models.wire.fields import Json
from madcap_tui.models.wire.format import Call, Tally
from madcap_tui.models.wire.schemas import without
from madcap_tui.text import estimate_tokens

if TYPE_CHECKING:
    from madcap_tui.models.connections import Connections

_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_REFUSED = {"content_filter", "refusal", "sensitive"}
_FAILED = {
    "error",
    "insufficient_system_resource",
    "abort",
    "aborted",
    "network_error",
    "schema_enforcement_failed",
}

_SMALLEST_CAP = 512
_WAIT_FOR_USAGE = 5
# Reading a response to its very end lets the connection be used again.
_WAIT_FOR_END = 0.25


class Exchange:
    def __init__(self, connections: "Connections", seat: Seat, request: Request) -> None:
        self._connections = connections
        self._seat = seat
        self._provider = provider = seat.provider
        self._wire = FORMATS[provider.api]
        self._tally = Tally()
        self._output: list[str] = []
        self._prompt_tokens = sum(estimate_tokens(message.content) for message in request.messages)
        self._cap = self._output_cap(request.more_room)
        schema = request.schema and without(provider.refused_bounds, request.schema)
        call = Call(provider, seat.model, request.messages, schema, self._cap)
        self._body = seat.lessons.applied({**self._wire.body(call), **provider.extra_body})

    async def pieces(self) -> AsyncGenerator[Piece, None]:
        splitter = Splitter()
        try:
            async with aclosing(self._deltas()) as deltas:
                async for delta in deltas:
                    self._output.append(delta.text)
                    for piece in splitter.feed(delta):
                        yield piece
        except RejectedError as rejected:
            raise self._explained(rejected) from None
        for piece in splitter.finish():
            yield piece
        yield self._finished()

    def _output_cap(self, more_room: bool) -> int:
        caps = [self._provider.max_tokens * (2 if more_room else 1), self._seat.lessons.highest_cap]
        if context := self._seat.context_tokens:
            # Some servers refuse a cap that the context could not hold.
            caps.append(max(context - self._prompt_tokens, _SMALLEST_CAP))
        return min(filter(None, caps))

    async def _deltas(self) -> AsyncGenerator[Text | Thinking, None]:
        now = asyncio.get_running_loop().time
        deadline = now() + self._provider.first_token_seconds
        async with aclosing(
            self._connections.frames(self._provider, self._wire.CHAT_PATH, self._body)
        ) as frames:
            while (frame := await self._next_frame(frames, deadline)) is not None:
                raise_if_error(frame)
                for delta in self._wire.read(frame, self._tally):
                    yield delta
                    deadline = now() + self._provider.stall_seconds
                if self._tally.ended or self._tally.finish_reason:
                    deadline = min(
                        deadline, now() + (_WAIT_FOR_END if self._tally.ended else _WAIT_FOR_USAGE)
                    )

    async def _next_frame(self, frames: AsyncGenerator[Json, None], deadline: float) -> Json | None:
        try:
            async with asyncio.timeout_at(deadline):
                return await anext(frames, None)
        except (TimeoutError, ModelError) as error:
            if self._tally.finish_reason or self._tally.ended:
                return None
            raise error if isinstance(error, ModelError) else self._timed_out() from None

    def _timed_out(self) -> ModelError:
        if self._output:
            what, setting = f"fell silent for {self._provider.stall_seconds:g}", "stall_seconds"
        else:
            what, setting = f"wrote nothing in {self._provider.first_token_seconds:g}", "first_token_seconds"
        return ModelError(
            f"{self._seat.name} {what} seconds. "
            f"If it is only slow, raise {setting} under [providers.{self._provider.name}].",
            heals=True,
        )

    def _explained(self, rejected: RejectedError) -> ModelError:
        if change := self._seat.lessons.learn(rejected, self._body, self._cap):
            reason = quote(rejected.reason, self._provider)
            return ModelError(
                f"{self._seat.name} refused the request: {reason}. {change}", heals=True, retry_after=0
            )
        return explain(rejected, self._provider, self._seat.name)

    def _finished(self) -> Finished:
        name, tally = self._seat.name, self._tally
        reason = (tally.finish_reason or "").lower()
        if tally.refusal or reason in _REFUSED:
            why = quote(tally.refusal or reason, self._provider)
            raise ModelError(
                f"{name} declined to answer: {why}. Reword the question, or choose another model."
            )
        if not reason or reason in _FAILED:
            why = reason or "the stream ended early"
            raise ModelError(f"{name} did not finish its reply: {why}. Try again.", heals=True)
        tally.input_tokens = tally.input_tokens or self._prompt_tokens
        tally.output_tokens = tally.output_tokens or estimate_tokens("".join(self._output))
        reported_model = tally.model and quote(tally.model, self._provider)
        return Finished(priced_usage(self._seat, tally), reported_model, cut_off=reason in _CUT_OFF)
