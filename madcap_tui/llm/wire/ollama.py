"""Ollama's own format. Its imitation of OpenAI's can neither set the context nor forbid truncation."""

from collections.abc import Iterator
from typing import Any

from madcap_tui.llm.addresses import host_of
from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.providers import OLLAMA_CLOUD, Provider
from madcap_tui.llm.wire.fields import Json, count, pick
from madcap_tui.llm.wire.format import Call, Listed, StreamStats, deltas

CHAT_PATH = "/api/chat"
MODELS_PATH = "/api/tags"
MODELS_FIELD = "models"
SHOW_PATH = "/api/show"
LOADED_PATH = "/api/ps"
HEADERS: dict[str, str] = {}

_DEFAULT_CONTEXT = 16_384


def in_cloud(provider: Provider, model: str) -> bool:
    """Such a model runs on Ollama's servers, even when it is called through this machine's."""
    hosted = provider.name == OLLAMA_CLOUD or host_of(provider.base_url) == "ollama.com"
    return hosted or model.lower().endswith((":cloud", "-cloud"))


def context_asked(provider: Provider, model: str) -> int | None:
    """The same at every call, since another value reloads the model."""
    return provider.context_tokens or (None if in_cloud(provider, model) else _DEFAULT_CONTEXT)


def context_trained(shown: Any) -> int | None:
    architecture = pick(str, shown, "model_info", "general.architecture")
    return count(shown, "model_info", f"{architecture}.context_length") or None


def body(call: Call) -> Json:
    options = {"num_predict": call.max_tokens}
    if context := context_asked(call.provider, call.model):
        options["num_ctx"] = context
    request: Json = {
        "model": call.model,
        "messages": call.turns(),
        "stream": True,
        "truncate": False,
        "shift": False,
        "options": options,
    }
    if call.schema:
        request["format"] = call.schema
    return request


def read(frame: Json, tally: StreamStats) -> Iterator[Text | Thinking]:
    tally.model = pick(str, frame, "model") or tally.model
    if frame.get("done"):
        tally.ended = True
        tally.finish_reason = pick(str, frame, "done_reason") or "stop"
        tally.input_tokens = count(frame, "prompt_eval_count")
        tally.output_tokens = count(frame, "eval_count")
    return deltas(pick(str, frame, "message", "thinking"), pick(str, frame, "message", "content"))


def listed(entry: Any) -> Listed:
    remote = bool(pick(str, entry, "remote_host"))
    capabilities = pick(list, entry, "capabilities") or ["completion"]
    return Listed(
        model=pick(str, entry, "name") or "",
        chats="completion" in capabilities and "bert" not in (pick(str, entry, "details", "family") or ""),
        remote=remote,
        size_bytes=None if remote else count(entry, "size") or None,
    )
