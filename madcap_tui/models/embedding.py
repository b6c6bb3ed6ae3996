"""Texts as vectors, from an embedding model."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from madcap_tui.models.call import ModelError
from madcap_tui.models.failures import RejectedError, explain
from madcap_tui.models.seat import Seat

if TYPE_CHECKING:
    from madcap_tui.models.connections import Connections

_SECONDS = 120


async def embed(connections: "Connections", seat: Seat, texts: Sequence[str]) -> list[list[float]]:
    ollama = seat.provider.api == "ollama"
    try:
        async with asyncio.timeout(_SECONDS):
            body = {"model": seat.model, "input": list(texts)}
            reply: Any = await connections.document(
                seat.provider, "/api/embed" if ollama else "/embeddings", body
            )
        rows = reply["embeddings"] if ollama else [each["embedding"] for each in reply["data"]]
        return [list(map(float, row)) for row, _ in zip(rows, texts, strict=True)]
    except RejectedError as rejected:
        raise explain(rejected, seat.provider, seat.name) from None
    except (TimeoutError, KeyError, TypeError, ValueError, OverflowError):
        raise ModelError(f"{seat.name} sent no embeddings. Check that it is an embedding model.") from None
