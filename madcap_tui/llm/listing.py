"""Ask a provider which models it has, and check a seat against the answer before any text is sent."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from madcap_tui.core.errors import UsageError
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.directory import nearest
from madcap_tui.llm.endpoint import Endpoint
from madcap_tui.llm.failures import RejectedError, UnreachableError, address_advice, explain
from madcap_tui.llm.providers import Provider
from madcap_tui.llm.wire import FORMATS, ollama
from madcap_tui.llm.wire.fields import Json, pick
from madcap_tui.llm.wire.format import Listed

if TYPE_CHECKING:
    from madcap_tui.llm.connections import Connections

_SECONDS_HERE = 3
_SECONDS_AWAY = 6
_LONGEST_NAME = 500

# Most listings say nothing of what a model does, other than by its name.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|audio|realtime|dall-e|image|computer-use|deep-research"
    r"|robotics|nano-banana|gemini-(omni|decision)|grok-imagine|multi-agent|:batch$"
    r"|(^|[-/:])(tts|asr|ocr|live|voice|sora|veo|lyria|orpheus|aqa|bge|babbage|davinci|turbo-instruct)($|[-/:])"
    # OpenAI lists these, but serves them only through its Responses API.
    r"|^(gpt-|o\d)(.*-)?(pro|codex|cyber|rosalind|daybreak|law|healthcare)($|-)",
    re.IGNORECASE,
)


class BadKeyError(ModelError):
    """The provider does not accept the key."""


def chats(entry: Listed) -> bool:
    return entry.chats and "*" not in entry.model and not _NOT_FOR_CHAT.search(entry.model)


async def list_models(connections: "Connections", provider: Provider) -> list[Listed]:
    if provider.listing == "none":
        raise ModelError(
            f"{provider.name} does not list its models. Name one, as {provider.name}/DEPLOYMENT."
        )
    wire = FORMATS[provider.api]
    document = await _ask(connections, provider, wire.MODELS_PATH)
    if wire.MODELS_FIELD not in document:
        raise ModelError(f"{provider.name} sent no list of models. {address_advice(provider)}")
    entries = map(wire.listed, pick(list, document, wire.MODELS_FIELD) or [])
    return [
        replace(entry, model=entry.model.removeprefix(provider.listed_prefix))
        for entry in entries
        if entry.model.strip() and entry.model.isprintable() and len(entry.model) <= _LONGEST_NAME
    ]


async def look_up(connections: "Connections", seats: list[Endpoint]) -> None:
    """Fill in `listed` for seats of one provider."""
    try:
        entries = await list_models(connections, seats[0].provider)
    except (UnreachableError, BadKeyError):
        raise
    except ModelError as error:
        # Many servers answer calls and list nothing. After a passing fault, the next run asks again.
        if not error.retryable:
            for seat in seats:
                seat.listed = Listed(seat.model)
        return
    found = [_entry_for(seat, entries) for seat in seats]
    provider = seats[0].provider
    if provider.self_hosted and provider.api != "ollama" and len(entries) == 1 and len(seats) > 1:
        raise UsageError(
            f"{provider.name} has only {entries[0].model}, which would answer for "
            f"{' and '.join(seat.name for seat in seats)}. "
            "Give those seats one name, or seat other models."
        )
    for seat, entry in zip(seats, found, strict=True):
        seat.listed = await _with_context(connections, seat, entry)


async def loaded_together(connections: "Connections", provider: Provider) -> set[str]:
    """The models that Ollama has in memory now."""
    with suppress(ModelError):
        running = await _ask(connections, provider, ollama.LOADED_PATH)
        return {ollama.listed(entry).model for entry in pick(list, running, ollama.MODELS_FIELD) or ()}
    return set()


async def _ask(connections: "Connections", provider: Provider, path: str, body: Json | None = None) -> Json:
    seconds = _SECONDS_AWAY if provider.remote else _SECONDS_HERE
    try:
        async with asyncio.timeout(seconds):
            return await connections.document(provider, path, body)
    except TimeoutError:
        raise ModelError(
            f"{provider.name} at {provider.address} did not answer in {seconds} seconds. Try again.",
            retryable=True,
        ) from None
    except RejectedError as rejected:
        error = explain(rejected, provider, provider.name)
        raise BadKeyError(str(error)) if rejected.bad_key else error from None


def _entry_for(seat: Endpoint, entries: list[Listed]) -> Listed:
    provider = seat.provider
    model = seat.model.removeprefix(provider.listed_prefix).lower()
    for entry in entries:
        if entry.model.lower() in (model, f"{model}:latest"):
            return entry
    names = [entry.model for entry in entries]
    if provider.listing != "complete" or seat.in_ollama_cloud or any("*" in name for name in names):
        return Listed(seat.model)
    if provider.api != "ollama" and len(entries) < 2:
        # llama.cpp serves its one model under any name.
        return entries[0] if entries else Listed(seat.model)
    others = f"The nearest are {nearest(seat.model, names, 3)}." if names else "It has none at all."
    remedy = (
        f"Choose another, or run `ollama pull {seat.model}`."
        if provider.api == "ollama"
        else "Choose another."
    )
    raise UsageError(f"{provider.name} has no model {seat.model!r}. {others} {remedy}")


async def _with_context(connections: "Connections", seat: Endpoint, entry: Listed) -> Listed:
    """Ollama tells a model's context only when asked about that model."""
    if seat.provider.api == "ollama":
        with suppress(ModelError):
            shown = await _ask(connections, seat.provider, ollama.SHOW_PATH, {"model": seat.model})
            return replace(entry, context_tokens=ollama.context_trained(shown))
    return entry
