"""Ollama's own format. Its imitation of OpenAI's can neither set the context nor forbid truncation."""

from collections.abc import Iterator
from typing import Any

from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire import openai
from madcap_tui.llm.wire.fields import Json, count, pick
from madcap_tui.llm.wire.format import Call, Listed, StreamStats, WireFormat, deltas


def body(call: Call) -> Json:
    request: Json = {
        "model": call.model,
        "messages": call.turns(lambda turn, images: turn | {"images": [image.data for image in images]}),
        "stream": True,
        "truncate": False,
        "shift": False,
        "options": {"num_predict": call.max_tokens},
    }
    if call.schema:
        request["format"] = call.schema
    if call.effort:
        request["think"] = call.effort != "none" and call.effort
    return request


def read(frame: Json, stats: StreamStats) -> Iterator[Text | Thinking]:
    stats.model = pick(str, frame, "model") or stats.model
    if frame.get("done"):
        stats.ended = True
        stats.finish_reason = pick(str, frame, "done_reason") or "stop"
        stats.input_tokens = count(frame, "prompt_eval_count")
        stats.output_tokens = count(frame, "eval_count")
    return deltas(pick(str, frame, "message", "thinking"), pick(str, frame, "message", "content"))


def sees(entry: Any) -> bool | None:
    capabilities = pick(list, entry, "capabilities")
    return "vision" in capabilities if capabilities else None


def listed(entry: Any) -> Listed:
    remote = bool(pick(str, entry, "remote_host"))
    capabilities, family = pick(list, entry, "capabilities"), pick(str, entry, "details", "family") or ""
    thinks = "thinking" in capabilities if capabilities else None
    return Listed(
        model=pick(str, entry, "name") or "",
        chats="completion" in (capabilities or ["completion"]) and "bert" not in family,
        thinks=thinks,
        sees=sees(entry),
        # gpt-oss ignores `think: false`.
        efforts=() if thinks is False else ("low", "medium", "high") if family == "gptoss" else None,
        remote=remote,
        size_bytes=None if remote else count(entry, "size") or None,
    )


FORMAT = WireFormat(
    chat_path="/api/chat",
    body=body,
    read=read,
    outcome=openai.outcome,
    models_path="/api/tags",
    models_field="models",
    listed=listed,
    whole_endings=("/api/chat",),
    redundant_endings=("/chat", "/api", "/v1"),
    provider_defaults={
        "backend": "ollama",
        # Ollama answers one call to a model at a time, and the deadline runs while a call waits there.
        "concurrency": 2,
        "self_hosted": True,
        "efforts": ("none", "low", "medium", "high", "max"),
        "sign_in_advice": "For a cloud model, run `ollama signin`.",
    },
)
