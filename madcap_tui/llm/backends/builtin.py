"""The backend for the built-in engine: one llama.cpp server for each model, started when it is needed."""

import asyncio
import secrets
from asyncio.subprocess import Process
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.core.domain import short_name
from madcap_tui.core.errors import UsageError
from madcap_tui.llm.backends.http import HttpBackend, Transport
from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import engine_installed
from madcap_tui.llm.builtin.library import Library
from madcap_tui.llm.call import OnProgress, Progress
from madcap_tui.llm.endpoint import Endpoint, Hosting
from madcap_tui.llm.wire.format import Listed

if TYPE_CHECKING:
    from madcap_tui.llm.builtin.fetcher import Fetcher


class BuiltinBackend(HttpBackend):
    def __init__(self, transport: Transport, folder: Path, environ: Mapping[str, str]) -> None:
        super().__init__(transport)
        self._library = Library(folder)
        self._environ = environ
        self._servers: dict[str, Process] = {}
        self._starting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    @cached_property
    def _fetcher(self) -> "Fetcher":
        # This brings in httpx and filelock.
        from madcap_tui.llm.builtin.fetcher import Fetcher

        return Fetcher(self._library, self._environ, self._connections.client_for)

    def hosting(self, endpoint: Endpoint) -> Hosting:
        # It is self-hosted unless config.toml says otherwise.
        own = bool(endpoint.provider.self_hosted)
        trained = endpoint.listed.context_tokens if endpoint.listed else None
        limits = (endpoint.provider.context_tokens, trained)
        return Hosting(remote=not own, free=own, context_tokens=min(filter(None, limits), default=None))

    def sees(self, endpoint: Endpoint) -> bool:
        return False

    def needs_fetching(self, model: str) -> bool:
        return self._library.weights(model) is None

    async def look_up(self, endpoints: list[Endpoint]) -> None:
        if not engine_installed():
            raise UsageError(
                'The built-in engine is not installed. In your clone of MADCAP, run: pip install ".[local]"'
            )
        if missing := [each.model for each in endpoints if self.needs_fetching(each.model)]:
            await self._fetcher.plan(missing)

    async def start(self, endpoint: Endpoint, report: OnProgress) -> None:
        model = endpoint.model
        async with self._starting[model]:
            if model in self._servers and self._servers[model].returncode is None:
                return
            weights = self._library.weights(model) or await self._fetcher.fetch(model, report)
            name, key = short_name(model), secrets.token_urlsafe()
            report(Progress(f"Starting {name}"))
            context = endpoint.provider.context_tokens
            self._servers[model], server = await child.start(
                {
                    "work": "serve",
                    "weights": str(weights),
                    "name": name,
                    "key": key,
                    "context_tokens": context,
                },
                failure=f"The built-in engine could not load {weights}",
                remedy="If memory is short, choose a smaller model. If the file is damaged, delete it.",
            )
            endpoint.provider = replace(endpoint.provider, base_url=f"{server['address']}/v1", key=key)
            endpoint.listed = Listed(
                model, context_tokens=server["trained_context"], parameters=server["parameters"]
            )

    async def aclose(self) -> None:
        while self._servers:
            await child.stop(self._servers.popitem()[1])
        await super().aclose()
