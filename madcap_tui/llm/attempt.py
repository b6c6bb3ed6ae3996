"""One try at one call: the request, the deadlines on its stream, and how it ended."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING

from madcap_tui.core.domain import Usage
from madcap_tui.llm.bill import Bill
from madcap_tui.llm.call import Finished, ModelError, Piece, Request, Text, TextWasThinking, Thinking
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.failures import RejectedError, explain, quote, raise_if_error
from madcap_tui.llm.funds import Meter
from madcap_tui.llm.splitter import Splitter
from madcap_tui.llm.wire import FORMATS
from madcap_tui.llm.wire.fields import Json
from madcap_tui.llm.wire.format import Call
from madcap_tui.llm.wire.schemas import fitted

if TYPE_CHECKING:
    from madcap_tui.llm.connections import Connections

_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
# Gemini adds its grounds, as in "content_filter: RECITATION".
_REFUSED = re.compile("content_filter|refusal|sensitive|safety|recitation")
# Any other reason is a failure, so that part of a reply is never taken for all of it.
_COMPLETE = re.compile("stop|end|eos|complete|normal")

# Some servers ignore the cap, or leave thinking out of it. These bound a reply that never ends.
_MOST_CHARACTERS = 400_000
_MOST_CHARACTERS_A_TOKEN = 16
# What may be on its way, and billed, when the client hangs up.
_TOKENS_IN_FLIGHT = 64
_WAIT_FOR_USAGE = 5
# Reading a response to its very end lets the connection be used again.
_WAIT_FOR_END = 0.25


class Attempt:
    def __init__(self, connections: "Connections", seat: Endpoint, request: Request, meter: Meter) -> None:
        self._connections = connections
        self._seat = seat
        self._provider = provider = seat.provider
        self._wire = FORMATS[provider.api]
        self._meter = meter
        self._cap = min(meter.quote.cap, meter.tokens)
        self._bill = Bill(seat, request, self._cap)
        self._tally = self._bill.tally
        self._characters = 0
        self._hung_up = False
        schema = request.schema and fitted(request.schema, provider)
        call = Call(provider, seat.model, request.messages, schema, self._cap)
        self._body = seat.quirks.applied({**self._wire.body(call), **provider.extra_body})

    async def pieces(self) -> AsyncGenerator[Piece, None]:
        splitter = Splitter()
        try:
            async with aclosing(self._deltas()) as deltas:
                async for delta in deltas:
                    self._bill.note_written(delta.text)
                    self._characters += len(delta.text)
                    for piece in splitter.feed(delta):
                        if isinstance(piece, TextWasThinking):
                            self._seat.thought_unmarked = True
                        yield piece
        except (RejectedError, ModelError) as error:
            self._bill.note_failure(error)
            raise self._explained(error) if isinstance(error, RejectedError) else error from None
        finally:
            self._meter.charge(usage := self._bill.usage())
        for piece in splitter.finish():
            yield piece
        finished = self._finished(usage)
        # A schema may keep a model from thinking, so only prose shows its habit.
        if not (finished.cut_off or self._bill.request.schema) and self._seat.thought_unmarked is None:
            self._seat.thought_unmarked = False
        yield finished

    def _has_run_over(self) -> bool:
        most = self._meter.quote.cap * _MOST_CHARACTERS_A_TOKEN
        if self._characters > (most if self._meter.quote.per_token else max(most, _MOST_CHARACTERS)):
            return True
        return not self._meter.stretch(self._bill.most_written + _TOKENS_IN_FLIGHT)

    async def _deltas(self) -> AsyncGenerator[Text | Thinking, None]:
        now = asyncio.get_running_loop().time
        deadline = now() + self._provider.first_token_seconds
        async with aclosing(
            self._connections.frames(self._provider, self._wire.CHAT_PATH, self._body, self._bill.note_sent)
        ) as frames:
            while (frame := await self._next_frame(frames, deadline)) is not None:
                raise_if_error(frame)
                deltas = list(self._wire.read(frame, self._tally))
                for delta in deltas:
                    yield delta
                    deadline = now() + self._provider.stall_seconds
                if deltas and self._has_run_over():
                    self._hung_up = not self._tally.finish_reason
                    return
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
        if self._characters:
            what, setting = f"fell silent for {self._provider.stall_seconds:g}", "stall_seconds"
        else:
            what, setting = f"wrote nothing in {self._provider.first_token_seconds:g}", "first_token_seconds"
        return ModelError(
            f"{self._seat.name} {what} seconds. "
            f"If it is only slow, raise {setting} under [providers.{self._provider.name}].",
            retryable=True,
        )

    def _explained(self, rejected: RejectedError) -> ModelError:
        if change := self._seat.quirks.learn(rejected, self._body, self._cap):
            reason = quote(rejected.reason, self._provider)
            return ModelError(
                f"{self._seat.name} refused the request: {reason}. {change}", retryable=True, retry_after=0
            )
        return explain(rejected, self._provider, self._seat.name)

    def _finished(self, usage: Usage) -> Finished:
        name, tally = self._seat.name, self._tally
        reason = "length" if self._hung_up else (tally.finish_reason or "").lower()
        if tally.refusal or _REFUSED.match(reason):
            why = quote(tally.refusal or reason, self._provider)
            raise ModelError(
                f"{name} declined to answer: {why}. Reword the question, or choose another model."
            )
        if reason not in _CUT_OFF and not _COMPLETE.match(reason):
            why = quote(reason, self._provider) or "the stream ended early"
            raise ModelError(f"{name} did not finish its reply: {why}. Try again.", retryable=True)
        reported_model = tally.model and quote(tally.model, self._provider)
        return Finished(usage, reported_model, cut_off=reason in _CUT_OFF, cap=self._cap)
