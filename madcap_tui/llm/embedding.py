"""Texts as vectors, from an embedding model."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from madcap_tui.llm.bill import Bill
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.failures import RejectedError, explain
from madcap_tui.llm.wire.fields import count

if TYPE_CHECKING:
    from madcap_tui.llm.connections import Connections

_SECONDS = 120


async def embed(connections: "Connections", texts: Sequence[str], bill: Bill) -> list[list[float]]:
    seat = bill.seat
    ollama = seat.provider.api == "ollama"
    try:
        async with asyncio.timeout(_SECONDS):
            body = {"model": seat.model, "input": list(texts)}
            reply: Any = await connections.billed_document(
                seat.provider, "/api/embed" if ollama else "/embeddings", body, bill.note_sent
            )
        bill.tally.ended = True
        bill.tally.input_tokens = count(reply, "usage", "prompt_tokens") or count(reply, "prompt_eval_count")
        rows = reply["embeddings"] if ollama else [each["embedding"] for each in reply["data"]]
        return [list(map(float, row)) for row, _ in zip(rows, texts, strict=True)]
    except (RejectedError, ModelError) as error:
        bill.note_failure(error)
        raise (
            explain(error, seat.provider, seat.name) if isinstance(error, RejectedError) else error
        ) from None
    except (TimeoutError, KeyError, TypeError, ValueError, OverflowError):
        raise ModelError(f"{seat.name} sent no embeddings. Check that it is an embedding model.") from None
