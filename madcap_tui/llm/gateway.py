"""The one door to every model."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.core.domain import Message, Offer, Usage
from madcap_tui.core.errors import MadcapError
from madcap_tui.core.settings import Config
from madcap_tui.llm import listing
from madcap_tui.llm.bill import Bill
from madcap_tui.llm.builtin.catalog import MODELS, Tier
from madcap_tui.llm.builtin.engines import CONTEXT_TOKENS, Engines
from madcap_tui.llm.call import Finished, Found, Piece, Progress, Queued, Request, Sent
from madcap_tui.llm.directory import Directory
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.failures import DroppedError, RejectedError
from madcap_tui.llm.funds import Funds, Meter, Quote
from madcap_tui.llm.prices import priced_offer, priced_usage, quoted
from madcap_tui.llm.providers import OLLAMA_CLOUD, Provider
from madcap_tui.llm.slots import Slots
from madcap_tui.llm.wire import ollama
from madcap_tui.llm.wire.format import Call, Listed, StreamStats

if TYPE_CHECKING:
    import httpx

    from madcap_tui.llm.connections import Connections


class Gateway:
    def __init__(
        self,
        config: Config,
        environ: Mapping[str, str],
        models_dir: Path,
        *,
        transport: "httpx.AsyncBaseTransport | None" = None,
    ) -> None:
        self._prices = config.prices
        self._directory = Directory(config, environ)
        self._engines = Engines(models_dir, environ)
        self._transport = transport
        self._seats: dict[str, Endpoint] = {}
        self._slots: dict[str, Slots] = {}
        self.shared_funds: Funds | None = None
        """If set, it pays for every run, in place of each one's own budget."""

    def offer(self, seat: str) -> Offer:
        """Check a seat's name, settings and key, with no I/O."""
        return Offer(seat=seat, remote=self._seat(seat).remote)

    async def prepare(self, seats: Sequence[str], report: Callable[[Progress], None]) -> list[Offer]:
        """Make sure that each seat can be called. The offers are in the order of the seats."""
        wanted = [self._seat(name) for name in seats]
        unlisted: dict[str, dict[str, Endpoint]] = defaultdict(dict)
        for seat in wanted:
            if seat.listed is None and not seat.provider.builtin:
                unlisted[seat.provider.name][seat.name] = seat
        look_ups = (listing.look_up(self._connections, list(group.values())) for group in unlisted.values())
        for outcome in await asyncio.gather(*look_ups, return_exceptions=True):
            if outcome is not None:
                raise outcome
        # Downloads come last, so that a misspelt seat does not wait for them.
        for seat in wanted:
            if seat.provider.builtin:
                await self._start_engine(seat, report)
        return await _offers(wanted)

    async def stream(
        self, seat: str, request: Request, meter: Meter | None = None
    ) -> AsyncGenerator[Piece, None]:
        """One try. It ends with `Finished`, or raises `ModelError`."""
        known, meter = self._seat(seat), meter or Meter()
        slots = self._slots_for(known)
        with slots.claim(known.swapped_weights) as granted:
            if not granted.is_set():
                yield Queued()
                await granted.wait()
            while True:
                with suppress(DroppedError):
                    async with aclosing(self._sent_once(known, request, meter)) as pieces:
                        async for piece in pieces:
                            yield piece
                    return

    async def _sent_once(
        self, known: Endpoint, request: Request, meter: Meter
    ) -> AsyncGenerator[Piece, None]:
        from madcap_tui.llm.attempt import Attempt

        async with meter.holding(quoted(known, request.most_tokens, known.output_cap(request))):
            yield Sent()
            if known.provider.builtin:
                await self._start_engine(known, lambda _: None)
            async with aclosing(Attempt(self._connections, known, request, meter).pieces()) as pieces:
                first = await anext(pieces)
                yield first
                if known.swapped_weights and not isinstance(first, Finished):
                    # This model is in memory now, beside whatever else fits.
                    loaded = await listing.loaded_together(self._connections, known.provider)
                    self._slots_for(known).note_loaded(loaded)
                async for piece in pieces:
                    yield piece

    def is_free(self, seat: str) -> bool:
        known = self._seat(seat)
        return self._slots_for(known).has_room(known.swapped_weights)

    def may_think_unmarked(self, seat: str) -> bool:
        """Whether text that is streaming from this model might yet prove to have been thinking."""
        return self._seat(seat).may_think_unmarked

    async def warm(self, seats: Sequence[str]) -> None:
        """Get the models on this machine ready. Nothing is downloaded, and no text is sent."""
        here = [known for known in map(self._seat, seats) if not known.remote and not self._lacks(known)]
        await self.prepare([known.name for known in here], lambda _: None)
        # Only the first is loaded, since Ollama might unload it to make room for the next.
        if here and (known := here[0]).provider.api == "ollama" and not known.remote:
            # With no messages, Ollama only loads the model, with the context that later calls will ask for.
            loading = ollama.body(Call(known.provider, known.model, (), None, 1)) | {"stream": False}
            with suppress(RejectedError):
                await self._connections.document(known.provider, ollama.CHAT_PATH, loading)

    async def embed(self, seat: str, texts: Sequence[str], meter: Meter | None = None) -> list[list[float]]:
        from madcap_tui.llm.embedding import embed

        known, meter = self._seat(seat), meter or Meter()
        request = Request([Message(role="user", content=text) for text in texts])
        while True:
            with suppress(DroppedError):
                async with meter.holding(quoted(known, request.most_tokens, 0)):
                    bill = Bill(known, request, 0)
                    try:
                        return await embed(self._connections, texts, bill)
                    finally:
                        meter.charge(bill.usage())

    def usage(self, seat: str, input_tokens: int, output_tokens: int) -> Usage:
        """What a call of this size costs."""
        return priced_usage(
            self._seat(seat), StreamStats(input_tokens=input_tokens, output_tokens=output_tokens)
        )

    def quote(self, seat: str, most_input_tokens: int) -> Quote:
        known = self._seat(seat)
        return quoted(known, most_input_tokens, known.output_cap(Request(())))

    async def discover(self) -> list[Found]:
        return await asyncio.gather(*map(self._search, self._directory.to_discover()))

    def bytes_to_download(self, tier: Tier) -> int:
        return sum(MODELS[name].download_bytes for name in tier.models if not self._engines.has(name))

    def secrets(self) -> list[str]:
        return self._directory.secrets()

    async def aclose(self) -> None:
        await self._engines.aclose()
        if "_connections" in vars(self):
            await self._connections.aclose()

    @cached_property
    def _connections(self) -> "Connections":
        # httpx is slow to import.
        from madcap_tui.llm.connections import Connections

        return Connections(self._transport)

    def _seat(self, name: str) -> Endpoint:
        if name not in self._seats:
            self._seats[name] = Endpoint(name, *self._directory.locate(name), self._prices.get(name))
        return self._seats[name]

    def _lacks(self, seat: Endpoint) -> bool:
        return seat.provider.builtin and not self._engines.has(seat.model)

    def _slots_for(self, seat: Endpoint) -> Slots:
        provider = self._directory.row(OLLAMA_CLOUD) if seat.in_ollama_cloud else seat.provider
        key = "" if provider.builtin else provider.name
        if key not in self._slots:
            self._slots[key] = Slots(provider.concurrency)
        return self._slots[key]

    async def _start_engine(self, seat: Endpoint, report: Callable[[Progress], None]) -> None:
        context_tokens = seat.provider.context_tokens or CONTEXT_TOKENS
        engine = await self._engines.running(seat.model, context_tokens, self._connections, report)
        seat.provider = replace(seat.provider, base_url=engine.base_url, key=engine.key)
        seat.listed = Listed(seat.model, context_tokens=context_tokens)

    async def _search(self, name: str) -> Found:
        provider = self._directory.row(name)
        try:
            provider = self._directory.provider(name)
            entries = await listing.list_models(self._connections, provider)
        except MadcapError as error:
            return Found(name, provider.address, provider.remote, problem=str(error))
        offers = await _offers(
            [self._listed_seat(provider, entry) for entry in entries if listing.chats(entry)]
        )
        problem = None if offers else f"{name} has no model that can chat. Install or load one there."
        return Found(name, provider.address, provider.remote, tuple(offers), problem)

    def _listed_seat(self, provider: Provider, entry: Listed) -> Endpoint:
        name = f"{provider.name}/{entry.model}"
        return Endpoint(name, provider, entry.model, self._prices.get(name), entry)


async def _offers(seats: list[Endpoint]) -> list[Offer]:
    # The first price looked up loads the whole table, which would freeze the screen.
    return await asyncio.to_thread(lambda: [priced_offer(seat) for seat in seats])
