"""One try at one call: the request, the deadlines on its stream, and how it ended."""

import asyncio
import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from io import StringIO
from typing import TYPE_CHECKING

from madcap_tui.models.call import Finished, ModelError, Piece, Request, Text, TextWasThinking, Thinking
from madcap_tui.models.failures import RejectedError, explain, quote, raise_if_error
from madcap_tui.models.prices import priced_usage
from madcap_tui.models.seat import Seat
from madcap_tui.models.splitter import Splitter
from madcap_tui.models.wire import FORMATS
from madcap_tui.models.wire.fields import Json
from madcap_tui.models.wire.format import Call, Tally
from madcap_tui.models.wire.schemas import fitted
from madcap_tui.text import estimate_tokens

if TYPE_CHECKING:
    from madcap_tui.models.connections import Connections

_CUT_OFF = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
# Gemini adds its grounds, as in "content_filter: RECITATION".
_REFUSED = re.compile("content_filter|refusal|sensitive|safety|recitation")
# Any other reason is a failure, so that part of a reply is never taken for all of it.
_COMPLETE = re.compile("stop|end|eos|complete|normal")

# Some servers ignore the cap, or leave thinking out of it. These bound a reply that never ends.
_MOST_CHARACTERS = 400_000
_MOST_CHARACTERS_A_TOKEN = 16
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
        self._output = StringIO()
        self._prompt_tokens = request.tokens
        self._cap = seat.output_cap(request)
        schema = request.schema and fitted(request.schema, provider)
        call = Call(provider, seat.model, request.messages, schema, self._cap)
        self._body = seat.lessons.applied({**self._wire.body(call), **provider.extra_body})

    async def pieces(self) -> AsyncGenerator[Piece, None]:
        splitter = Splitter()
        try:
            async with aclosing(self._deltas()) as deltas:
                async for delta in deltas:
                    self._output.write(delta.text)
                    for piece in splitter.feed(delta):
                        if isinstance(piece, TextWasThinking):
                            self._seat.thought_unmarked = True
                        yield piece
                    if self._output.tell() > max(_MOST_CHARACTERS, self._cap * _MOST_CHARACTERS_A_TOKEN):
                        self._tally.finish_reason = "length"
                        break
        except RejectedError as rejected:
            raise self._explained(rejected) from None
        for piece in splitter.finish():
            yield piece
        finished = self._finished()
        if not finished.cut_off and self._seat.thought_unmarked is None:
            self._seat.thought_unmarked = False
        yield finished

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
        if self._output.tell():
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
        if tally.refusal or _REFUSED.match(reason):
            why = quote(tally.refusal or reason, self._provider)
            raise ModelError(
                f"{name} declined to answer: {why}. Reword the question, or choose another model."
            )
        if reason not in _CUT_OFF and not _COMPLETE.match(reason):
            why = quote(reason, self._provider) or "the stream ended early"
            raise ModelError(f"{name} did not finish its reply: {why}. Try again.", heals=True)
        tally.input_tokens = tally.input_tokens or self._prompt_tokens
        tally.output_tokens = tally.output_tokens or estimate_tokens(self._output.getvalue())
        reported_model = tally.model and quote(tally.model, self._provider)
        return Finished(priced_usage(self._seat, tally), reported_model, cut_off=reason in _CUT_OFF)
