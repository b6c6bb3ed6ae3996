"""The backend for the built-in engine: one llama.cpp server for each model, started when it is needed."""

import asyncio
import secrets
from asyncio.subprocess import Process
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.addresses import checked_url
from madcap_tui.llm.backends.http import HttpBackend, Transport
from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import MODELS, checked_gguf, engine_installed
from madcap_tui.llm.call import OnProgress, Progress
from madcap_tui.llm.endpoint import Endpoint, Hosting


class BuiltinBackend(HttpBackend):
    def __init__(self, transport: Transport, folder: Path, environ: Mapping[str, str]) -> None:
        super().__init__(transport)
        self._folder = folder
        self._hub = environ.get("HF_ENDPOINT") or "https://huggingface.co"
        self._servers: dict[str, Process] = {}
        self._starting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def hosting(self, endpoint: Endpoint) -> Hosting:
        # It is self-hosted unless config.toml says otherwise.
        own = bool(endpoint.provider.self_hosted)
        return Hosting(remote=not own, free=own, context_tokens=endpoint.provider.context_tokens)

    def bytes_to_download(self, model: str) -> int:
        return MODELS[model].download_bytes if model in MODELS and not self._file(model).exists() else 0

    async def start(self, endpoint: Endpoint, report: OnProgress) -> None:
        model = endpoint.model
        async with self._starting[model]:
            if model in self._servers and self._servers[model].returncode is None:
                return
            if not engine_installed():
                raise UsageError(
                    "The built-in engine is not installed. "
                    'In your clone of MADCAP, run: pip install ".[local]"'
                )
            weights = self._file(model) if model in MODELS else checked_gguf(Path(model))
            if self.bytes_to_download(model):
                # This brings in httpx and filelock.
                from madcap_tui.llm.builtin.weights import fetch

                hub = checked_url(self._hub, "HF_ENDPOINT")
                await fetch(MODELS[model], weights, self._connections.client_for(hub), hub, report)
            report(Progress(f"Starting {weights.stem}"))
            key, context = secrets.token_urlsafe(), endpoint.hosting.context_tokens
            self._servers[model], address = await child.start(
                {"work": "serve", "weights": str(weights), "key": key, "context_tokens": context},
                failure=f"The built-in engine could not load {weights}",
                remedy="If memory is short, choose a smaller model. If the file is damaged, delete it.",
            )
            endpoint.provider = replace(endpoint.provider, base_url=f"{address}/v1", key=key)

    async def aclose(self) -> None:
        while self._servers:
            await child.stop(self._servers.popitem()[1])
        await super().aclose()

    def _file(self, model: str) -> Path:
        return self._folder / f"{model}.gguf"
