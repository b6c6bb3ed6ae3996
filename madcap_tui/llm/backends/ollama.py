"""The backend for Ollama, which swaps models in and out of memory, and relays some to its cloud."""

from contextlib import suppress
from dataclasses import replace

from madcap_tui.llm.addresses import host_of
from madcap_tui.llm.backends.http import HttpBackend
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.endpoint import Endpoint, Hosting
from madcap_tui.llm.failures import RejectedError
from madcap_tui.llm.providers import OLLAMA_CLOUD, Provider
from madcap_tui.llm.wire.fields import Json, count, pick
from madcap_tui.llm.wire.format import Call, Listed

_DEFAULT_CONTEXT = 16_384


class OllamaBackend(HttpBackend):
    _EMBED_PATH = "/api/embed"
    _MISSING_MODEL_REMEDY = "Choose another, or run `ollama pull {model}`."
    _ANSWERS_TO_ANY_NAME = False

    def hosting(self, endpoint: Endpoint) -> Hosting:
        provider, listed = endpoint.provider, endpoint.listed or Listed(endpoint.model)
        in_cloud = listed.remote or _in_cloud(provider, endpoint.model)
        # Ollama gives the context that it is asked for, up to what the model was trained on.
        contexts = (_context_asked(provider, endpoint.model), listed.context_tokens)
        return Hosting(
            remote=provider.remote or in_cloud,
            free=bool(provider.self_hosted) and not in_cloud,
            context_tokens=min(filter(None, contexts), default=None),
            relayed_to=OLLAMA_CLOUD if in_cloud else None,
            swapped_weights=listed.model if listed.size_bytes and not in_cloud else None,
        )

    async def preload(self, endpoint: Endpoint) -> None:
        # With no messages, Ollama only loads the model, with the context that later calls will ask for.
        body = self._body(Call(endpoint.provider, endpoint.model, (), None, 1)) | {"stream": False}
        with suppress(RejectedError):
            await self._connections.document(endpoint.provider, endpoint.provider.wire.chat_path, body)

    async def loaded_models(self, provider: Provider) -> set[str]:
        with suppress(ModelError):
            running = await self._query(provider, "/api/ps")
            return {provider.wire.listed(entry).model for entry in pick(list, running, "models") or ()}
        return set()

    def _body(self, call: Call) -> Json:
        body = super()._body(call)
        if context := _context_asked(call.provider, call.model):
            body["options"]["num_ctx"] = context
        return body

    async def _entry_for(self, endpoint: Endpoint, entries: list[Listed]) -> Listed:
        entry = await super()._entry_for(endpoint, entries)
        # Ollama tells a model's context only when asked about that model.
        with suppress(ModelError):
            info = (await self._query(endpoint.provider, "/api/show", {"model": endpoint.model})).get(
                "model_info"
            )
            context = count(info, f"{pick(str, info, 'general.architecture')}.context_length")
            return replace(entry, context_tokens=context or None)
        return entry


def _in_cloud(provider: Provider, model: str) -> bool:
    """Whether the model runs on Ollama's servers, even when it is called through this machine's."""
    hosted = provider.name == OLLAMA_CLOUD or host_of(provider.base_url) == "ollama.com"
    return hosted or model.lower().endswith((":cloud", "-cloud"))


def _context_asked(provider: Provider, model: str) -> int | None:
    """The context size to request. It never varies, since another value reloads the model."""
    return provider.context_tokens or (None if _in_cloud(provider, model) else _DEFAULT_CONTEXT)
