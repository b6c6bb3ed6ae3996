"""The built-in engine: one llama.cpp server for each model, started when it is needed."""

import asyncio
import secrets
from asyncio.subprocess import Process
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.addresses import checked_url
from madcap_tui.llm.builtin import child
from madcap_tui.llm.builtin.catalog import MODELS, checked_gguf, engine_installed
from madcap_tui.llm.call import Progress

if TYPE_CHECKING:
    from madcap_tui.llm.connections import Connections

CONTEXT_TOKENS = 8192

_HUB = "https://huggingface.co"


@dataclass(frozen=True)
class Engine:
    process: Process
    base_url: str
    key: str = field(repr=False)


class Engines:
    def __init__(self, folder: Path, environ: Mapping[str, str]) -> None:
        self._folder = folder
        self._hub = environ.get("HF_ENDPOINT") or _HUB
        self._engines: dict[str, Engine] = {}
        self._starting: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def running(
        self, model: str, context_tokens: int, connections: "Connections", report: Callable[[Progress], None]
    ) -> Engine:
        """The model's server: fetched, started or started again as needed."""
        async with self._starting[model]:
            engine = self._engines.get(model)
            if engine is None or engine.process.returncode is not None:
                if not engine_installed():
                    raise UsageError(
                        "The built-in engine is not installed. "
                        'In your clone of MADCAP, run: pip install ".[local]"'
                    )
                weights = await self._weights(model, connections, report)
                report(Progress(f"Starting {weights.stem}"))
                engine = self._engines[model] = await _serve(weights, context_tokens)
            return engine

    def has(self, model: str) -> bool:
        return model not in MODELS or self._file(model).exists()

    def _file(self, model: str) -> Path:
        return self._folder / f"{model}.gguf"

    async def aclose(self) -> None:
        while self._engines:
            await child.stop(self._engines.popitem()[1].process)

    async def _weights(
        self, model: str, connections: "Connections", report: Callable[[Progress], None]
    ) -> Path:
        if model not in MODELS:
            return checked_gguf(Path(model))
        target = self._file(model)
        if not target.exists():
            # This brings in httpx and filelock.
            from madcap_tui.llm.builtin.weights import fetch

            hub = checked_url(self._hub, "HF_ENDPOINT")
            await fetch(MODELS[model], target, connections.client_for(hub), hub, report)
        return target


async def _serve(weights: Path, context_tokens: int) -> Engine:
    key = secrets.token_urlsafe()
    process, address = await child.start(
        {"work": "serve", "weights": str(weights), "key": key, "context_tokens": context_tokens},
        failure=f"The built-in engine could not load {weights}",
        remedy="If memory is short, choose a smaller model. If the file is damaged, delete it.",
    )
    return Engine(process, f"{address}/v1", key)
