"""Run one try of a call on any backend: enforce its deadlines, split off its thinking, and bill it."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from dataclasses import replace

from madcap_tui.core.domain import Usage
from madcap_tui.core.text import estimate_tokens
from madcap_tui.llm.call import Finished, ModelError, Piece, Request, Text, TextWasThinking, Thinking
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.failures import RejectedError, ResendError, UnreachableError, excerpt, explain
from madcap_tui.llm.funds import Meter
from madcap_tui.llm.prices import most_cost, note_markup, priced_usage
from madcap_tui.llm.splitter import Splitter
from madcap_tui.llm.tokens import most_tokens
from madcap_tui.llm.wire.format import StreamStats

Deltas = AsyncGenerator[list[Text | Thinking], None]
"""The text and thinking in each frame of a stream."""

# Some servers ignore the cap, or leave thinking out of it. These bound a reply that never ends.
_MAX_CHARACTERS = 400_000
_MAX_CHARACTERS_PER_TOKEN = 16
# What may be on its way, and billed, when the client closes the stream.
_TOKENS_IN_FLIGHT = 64
_WAIT_FOR_USAGE = 5
# Reading a response to its very end lets the connection be used again.
_WAIT_FOR_END = 0.25
_OVERLOADED = (503, 529)


class Attempt:
    def __init__(self, endpoint: Endpoint, request: Request, meter: Meter) -> None:
        self.endpoint = endpoint
        self.request = request
        self.cap = self._billable_cap = min(meter.quote.cap, meter.tokens)
        self.effort = endpoint.effort(request)
        self.stats = StreamStats()
        self._meter = meter
        self._sent = False
        self._written: list[str] = []
        self._characters = 0
        self._most_tokens_written = 0
        self._answered = False
        self._stall_counts = False

    def note_sent(self) -> None:
        """Record that the request has left, and so may be billed however the try ends."""
        self._sent = True

    @contextmanager
    def billing(self) -> Iterator[None]:
        """Charge the meter however the try ends, and turn a provider's rejection into a `ModelError`."""
        try:
            yield
        except UnreachableError:
            self._sent = False
            raise
        except RejectedError as rejected:
            workaround = rejected.workaround
            began = self._written or self.stats.input_tokens or (workaround and workaround.billed)
            if rejected.status and not began:
                if rejected.status < 500 or workaround:
                    self._sent = False
                elif rejected.status in _OVERLOADED:
                    self._billable_cap = 0
                if workaround and workaround.quiet:
                    raise ResendError(workaround.description) from None
            raise explain(rejected, self.endpoint.provider, self.endpoint.name) from None
        finally:
            self._usage = self._price()
            self._meter.charge(self._usage)

    async def pieces(self) -> AsyncGenerator[Piece, None]:
        splitter, stats, provider = Splitter(), self.stats, self.endpoint.provider
        now = asyncio.get_running_loop().time
        deadline = now() + provider.first_token_seconds
        with self.billing():
            async with aclosing(self.endpoint.backend.send(self)) as frames:
                while (deltas := await self._next_frame(frames, deadline)) is not None:
                    for delta in deltas:
                        self._written.append(delta.text)
                        self._characters += len(delta.text)
                        self._most_tokens_written += most_tokens(delta.text)
                        for piece in splitter.feed(delta):
                            self._observe(piece)
                            yield piece
                        self._stall_counts = isinstance(delta, Text) or not provider.wire.thinks_in_silence
                        wait = provider.stall_seconds if self._stall_counts else provider.first_token_seconds
                        deadline = now() + wait
                    if deltas and self._is_too_long():
                        stats.outcome = stats.outcome if stats.finish_reason else "cut_off"
                        break
                    if stats.finished:
                        deadline = min(deadline, now() + (_WAIT_FOR_END if stats.ended else _WAIT_FOR_USAGE))
        for piece in splitter.finish():
            yield piece
        yield self._finish()

    def _observe(self, piece: Piece) -> None:
        self._answered = isinstance(piece, Text)
        self.endpoint.has_thought |= not self._answered
        if isinstance(piece, TextWasThinking):
            self.endpoint.thought_unmarked = True

    def _price(self) -> Usage:
        """Price the try. Tokens that the server did not count are estimated, and budgeted at their most."""
        if not self._sent:
            return Usage()
        endpoint, stats = self.endpoint, self.stats
        # Anthropic opens a stream with a count of one token.
        credible = stats.output_tokens > 1 or (stats.input_tokens > 0 and len(self._written) < 2)
        counted = stats.finished and credible
        written = estimate_tokens("".join(self._written)) if self._written else 0
        output = stats.output_tokens if counted else max(stats.output_tokens, written)
        likely = replace(stats, input_tokens=stats.input_tokens or self.request.tokens, output_tokens=output)
        usage = priced_usage(endpoint, likely)
        if counted and stats.input_tokens:
            note_markup(endpoint, likely, usage)
            return usage
        if not counted:
            # Only an open model on this machine is sure to have hidden no thinking.
            seen_all = stats.finished and not endpoint.hosting.remote and endpoint.own_price is None
            output = max(output, self._most_tokens_written, 0 if seen_all else self._billable_cap)
        most = most_cost(endpoint, stats.input_tokens or endpoint.most_input_tokens(self.request), output)
        return usage + Usage(presumed_cost=max(0, most - usage.against_budget))

    def _is_too_long(self) -> bool:
        most = self._meter.quote.cap * _MAX_CHARACTERS_PER_TOKEN
        if self._characters > (most if self._meter.quote.per_token else max(most, _MAX_CHARACTERS)):
            return True
        return not self._meter.extend(self._most_tokens_written + _TOKENS_IN_FLIGHT)

    async def _next_frame(self, frames: Deltas, deadline: float) -> list[Text | Thinking] | None:
        try:
            async with asyncio.timeout_at(deadline):
                return await anext(frames, None)
        except (TimeoutError, ModelError) as error:
            if self.stats.finished:
                return None
            if isinstance(error, ModelError):
                raise
        provider = self.endpoint.provider
        if self._stall_counts:
            what, setting = f"fell silent for {provider.stall_seconds:g}", "stall_seconds"
        else:
            what, setting = f"wrote nothing in {provider.first_token_seconds:g}", "first_token_seconds"
        raise ModelError(
            f"{self.endpoint.name} {what} seconds. "
            f"If it is only slow, raise {setting} under [providers.{provider.name}].",
            retryable=True,
        )

    def _finish(self) -> Finished:
        name, provider, stats = self.endpoint.name, self.endpoint.provider, self.stats
        reason = (stats.finish_reason or "").lower()
        if stats.refusal or stats.outcome == "refused":
            why = excerpt(stats.refusal or reason, provider)
            raise ModelError(
                f"{name} declined to answer: {why}. Reword the question, or choose another model."
            )
        if stats.outcome is None:
            why = excerpt(reason, provider) or "the stream ended early"
            raise ModelError(f"{name} did not finish its reply: {why}. Try again.", retryable=True)
        cut_off = stats.outcome == "cut_off"
        if not cut_off:
            self.endpoint.note_need(self.effort, self._usage.output_tokens)
        elif not self._answered or self.endpoint.has_thought:
            # A model that does not think is more likely to be in a loop than to need the room.
            self.endpoint.note_need(self.effort, self.cap + 1)
        # A schema may keep a model from thinking, so only prose shows whether it marks its thinking.
        if not (cut_off or self.request.schema) and self.endpoint.thought_unmarked is None:
            self.endpoint.thought_unmarked = False
        return Finished(self._usage, stats.model and excerpt(stats.model, provider), cut_off, self.cap)
