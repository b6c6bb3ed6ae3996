"""The backend for a server that speaks one of the wire formats over HTTP."""

import asyncio
import re
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from madcap_tui.core.errors import UsageError
from madcap_tui.llm import failures
from madcap_tui.llm.addresses import names_one_model
from madcap_tui.llm.attempt import Attempt, Deltas
from madcap_tui.llm.backends import Backend
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.endpoint import Endpoint, Hosting
from madcap_tui.llm.providers import OLLAMA_CLOUD, Provider
from madcap_tui.llm.resolver import nearest
from madcap_tui.llm.wire.fields import Json, count, pick
from madcap_tui.llm.wire.format import Call, Listed, StreamStats
from madcap_tui.llm.wire.schemas import fit_schema

if TYPE_CHECKING:
    import httpx

    from madcap_tui.llm.connections import Connections

Transport: TypeAlias = "httpx.AsyncBaseTransport | None"
"""What stands in for the network, if anything."""

_LOCAL_QUERY_SECONDS = 3
_REMOTE_QUERY_SECONDS = 6
_EMBEDDING_SECONDS = 120
_MAX_NAME_LENGTH = 500

# Most listings say nothing of what a model does, other than by its name.
_NOT_FOR_CHAT = re.compile(
    r"embed|rerank|moderation|guard|whisper|transcribe|audio|realtime|dall-e|image|computer-use|deep-research"
    r"|robotics|nano-banana|gemini-(omni|decision)|grok-imagine|multi-agent|:batch$"
    r"|(^|[-/:])(tts|asr|ocr|live|voice|sora|veo|lyria|orpheus|aqa|bge|babbage|davinci|turbo-instruct)($|[-/:])"
    # OpenAI's models for one trade are called only when the user names them.
    r"|^gpt-(.*-)?(cyber|rosalind|daybreak|law|healthcare)($|-)",
    re.IGNORECASE,
)
_WANTS_RESPONSES = re.compile(
    "v1/responses|responses (api|endpoint)|not a chat model|chatCompletion operation does not work"
    "|requested operation is unsupported|(not accessible via|does not support) the .{0,5}/chat/completions",
    re.IGNORECASE,
)
# Every other model that only its maker runs can see images.
_TEXT_ONLY_HOSTED = re.compile(
    r"^(gpt-3|gpt-4($|-\d|-turbo-preview)|o[13]-mini|o1-preview|grok-3|claude-(2|instant))|audio|search-preview|-spark"
)
_NO_SUCH_MODEL = re.compile(
    "model_not_found|(invalid|unknown|no such) model|model.{0,200}not (be )?(found|exist)", re.IGNORECASE
)


class HttpBackend(Backend):
    _EMBED_PATH = "/embeddings"
    _MISSING_MODEL_REMEDY = "Choose another."
    _ANSWERS_TO_ANY_NAME = True
    """A server with one model, such as llama.cpp's, serves it whatever name is asked for."""

    def __init__(self, transport: Transport) -> None:
        self._transport = transport

    @cached_property
    def _connections(self) -> "Connections":
        # httpx is slow to import.
        from madcap_tui.llm.connections import Connections

        return Connections(self._transport)

    async def aclose(self) -> None:
        if "_connections" in vars(self):
            await self._connections.aclose()

    def hosting(self, endpoint: Endpoint) -> Hosting:
        provider, listed = endpoint.provider, endpoint.listing
        in_cloud = listed.remote or provider.sends_to_ollama_cloud(endpoint.model)
        relayed = in_cloud or self._is_gateway(endpoint, listed)
        seems_own = bool(listed.own_weights) and not provider.remote
        return Hosting(
            remote=provider.remote or relayed,
            free=(seems_own if provider.self_hosted is None else provider.self_hosted) and not relayed,
            context_tokens=provider.context_tokens or listed.context_tokens,
            relayed_to=OLLAMA_CLOUD if in_cloud else None,
        )

    def sees(self, endpoint: Endpoint) -> bool | None:
        """A no from the user or the listing wins, since a server may drop an image in silence."""
        configured = endpoint.provider.vision
        if isinstance(configured, tuple):
            configured = endpoint.model.lower() in map(str.lower, configured) or None
        if configured is False:
            return False
        if endpoint.listing.sees is not None:
            return endpoint.listing.sees
        if endpoint.hosting.remote and endpoint.hosted_model:
            return not _TEXT_ONLY_HOSTED.search(endpoint.hosted_model)
        return configured

    def _is_gateway(self, endpoint: Endpoint, listed: Listed) -> bool:
        """Whether the server passes calls on. One may listen on the port of a well-known local server."""
        relays = endpoint.hosted_model is not None if listed.own_weights is None else not listed.own_weights
        return relays and not endpoint.provider.declared_self_hosted

    async def send(self, attempt: Attempt) -> Deltas:
        endpoint, request = attempt.endpoint, attempt.request
        provider, wire, stats = endpoint.provider, endpoint.provider.wire, attempt.stats
        # A hosted cache is lost when the schema changes, as the numbers of claims do in each round.
        cached = request.recurs and (provider.remote or provider.needs_cache_marks(endpoint.model))
        plain = provider.plain_types or cached
        call = Call(
            provider,
            endpoint.model,
            endpoint.quirks.fitted(request.messages),
            request.schema and fit_schema(request.schema, provider.refused_bounds, plain=plain),
            attempt.cap,
            effort=attempt.effort,
            recurs=request.recurs,
            lasting=request.lasting,
            listed=endpoint.listed,
            images=request.images,
        )
        body = endpoint.quirks.applied({**self._body(call), **provider.extra_body}, call)
        try:
            async with aclosing(self._connections.frames(provider, body, attempt.note_sent)) as frames:
                async for frame in frames:
                    failures.raise_if_error(frame)
                    deltas = list(wire.read(frame, stats))
                    stats.outcome = wire.outcome((stats.finish_reason or "").lower())
                    at_cap = wire.may_hide_cut_off and stats.output_tokens == call.max_tokens
                    if at_cap and stats.outcome == "complete":
                        stats.outcome = "cut_off"
                    yield deltas
        except failures.RejectedError as rejected:
            if provider.api == "openai" and _WANTS_RESPONSES.search(rejected.reason):
                endpoint.provider = provider.through_responses()
                rejected.workaround = failures.Workaround("The next try uses the Responses API.", quiet=True)
            else:
                rejected.workaround = endpoint.quirks.learn(rejected, body, call, clerical=request.clerical)
            raise

    def _body(self, call: Call) -> Json:
        return call.provider.wire.body(call)

    async def embed(self, attempt: Attempt) -> list[list[float]]:
        endpoint, texts = attempt.endpoint, [message.content for message in attempt.request.messages]
        provider, body = endpoint.provider, {"model": endpoint.model, "input": texts}
        try:
            async with asyncio.timeout(_EMBEDDING_SECONDS):
                reply = await self._connections.document(provider, self._EMBED_PATH, body, attempt.note_sent)
            tokens = count(reply, "usage", "prompt_tokens") or count(reply, "prompt_eval_count")
            attempt.stats = StreamStats(ended=True, input_tokens=tokens)
            rows = reply.get("embeddings") or [each["embedding"] for each in reply["data"]]
            return [list(map(float, row)) for row, _ in zip(rows, texts, strict=True)]
        except (TimeoutError, KeyError, TypeError, ValueError, OverflowError):
            return await super().embed(attempt)

    async def locate(self, provider: Provider) -> Provider:
        if not provider.fallback_url:
            return provider
        try:
            await self.list_models(provider)
        except failures.UnreachableError:
            moved = replace(provider, base_url=provider.fallback_url, fallback_url="")
            # Any program may have that port, so it gets no secret until it proves to run a model itself.
            with suppress(ModelError):
                entries = await self.list_models(replace(moved, key="", headers={}, query=""))
                if any(entry.own_weights for entry in entries):
                    return moved
            raise
        except ModelError:
            pass
        return provider

    async def list_models(self, provider: Provider) -> list[Listed]:
        if provider.listing == "none":
            return await super().list_models(provider)
        wire = provider.wire
        document = await self._query(provider, wire.models_path)
        if wire.models_field not in document:
            raise ModelError(f"{provider.name} sent no list of models. {failures.address_advice(provider)}")
        entries = []
        for entry in map(wire.listed, pick(list, document, wire.models_field) or []):
            if entry.model.strip() and entry.model.isprintable() and len(entry.model) <= _MAX_NAME_LENGTH:
                model = entry.model.removeprefix(provider.listed_prefix)
                chats = entry.chats and "*" not in model and not _NOT_FOR_CHAT.search(model)
                entries.append(replace(entry, model=model, chats=chats))
        return entries

    async def look_up(self, endpoints: list[Endpoint]) -> None:
        provider = endpoints[0].provider.listed_by or endpoints[0].provider
        if names_one_model(provider.base_url):
            _refuse_two_names(f"The address of {provider.name} names one model", endpoints)
        if (located := await self.locate(provider)) is not provider:
            provider = located
            for endpoint in endpoints:
                endpoint.provider = located
        try:
            entries = await self.list_models(provider)
        except ModelError as error:
            # The key that comes with a whole address may be good for that address alone.
            bad_key = isinstance(error, failures.BadKeyError) and not provider.chat_path
            if bad_key or isinstance(error, failures.UnreachableError):
                raise
            # Many servers answer calls and list nothing. After a passing fault, the next run asks again.
            if not error.retryable:
                for endpoint in endpoints:
                    endpoint.listed = Listed(endpoint.model)
            return
        if self._ANSWERS_TO_ANY_NAME and provider.self_hosted and len(entries) == 1:
            _refuse_two_names(f"{provider.name} has only {entries[0].model}", endpoints)
        found = [await self._entry_for(endpoint, entries) for endpoint in endpoints]
        for endpoint, entry in zip(endpoints, found, strict=True):
            endpoint.listed = entry

    async def _entry_for(self, endpoint: Endpoint, entries: list[Listed]) -> Listed:
        provider, model = endpoint.provider, endpoint.model
        wanted = model.removeprefix(provider.listed_prefix).lower()
        for entry in entries:
            if entry.model.lower() in (wanted, f"{wanted}:latest"):
                return entry
        names = [entry.model for entry in entries]
        if provider.listing == "partial" or endpoint.hosting.relayed_to or any("*" in n for n in names):
            return Listed(model)
        if self._ANSWERS_TO_ANY_NAME and len(entries) < 2:
            return entries[0] if entries else Listed(model)
        may_be_alias = provider.listing == "unknown" and not any(entry.own_weights for entry in entries)
        if may_be_alias and not await self._denies_having(provider, model):
            return Listed(model)
        others = f"The nearest are {nearest(model, names, 3)}." if names else "It has none at all."
        remedy = self._MISSING_MODEL_REMEDY.format(model=model)
        raise UsageError(f"{provider.name} has no model {model!r}. {others} {remedy}")

    async def _denies_having(self, provider: Provider, model: str) -> bool:
        """Whether a gateway says that it has no such model. A call with no messages costs nothing."""
        body = {"model": model, "messages": []}
        try:
            async with asyncio.timeout(_REMOTE_QUERY_SECONDS):
                await self._connections.document(provider, provider.call_path, body)
        except failures.RejectedError as rejected:
            return bool(_NO_SUCH_MODEL.search(rejected.body))
        except (TimeoutError, ModelError):
            pass
        return False

    async def _query(self, provider: Provider, path: str, body: Json | None = None) -> Json:
        """Make a quick request that costs nothing."""
        seconds = _REMOTE_QUERY_SECONDS if provider.remote else _LOCAL_QUERY_SECONDS
        try:
            async with asyncio.timeout(seconds):
                return await self._connections.document(provider, path, body)
        except TimeoutError:
            raise ModelError(
                f"{provider.name} at {provider.address} did not answer in {seconds} seconds. Try again.",
                retryable=True,
            ) from None
        except failures.RejectedError as rejected:
            raise failures.explain(rejected, provider, provider.name) from None


def _refuse_two_names(one_model: str, endpoints: list[Endpoint]) -> None:
    if len(endpoints) > 1:
        raise UsageError(
            f"{one_model}, which would answer for {' and '.join(endpoint.name for endpoint in endpoints)}. "
            "Give those seats one name, or seat other models."
        )
