"""OpenAI's Chat Completions format, which most servers imitate."""

import math
import re
import time
from collections.abc import Iterator
from typing import Any

from madcap_tui.core.settings import Price
from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire.fields import Json, amount, count, pick, timestamp
from madcap_tui.llm.wire.format import Call, Listed, Outcome, StreamStats, WireFormat, deltas, images_first
from madcap_tui.llm.wire.frames import DONE

# Gateways pass on other vendors' finish reasons, and Gemini adds its grounds: "content_filter: RECITATION".
_CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_REFUSED = ("content_filter", "refusal", "sensitive", "safety", "recitation")
_COMPLETE = ("stop", "end", "eos", "complete", "normal")

_CONTEXT_FIELDS = (
    ("context_length",),
    ("context_window",),
    ("max_context_length",),
    ("max_model_len",),
    ("meta", "n_ctx"),
)
_OPEN_FIELDS = (("active",), ("supports_chat",), ("capabilities", "completion_chat"))
_THINKING_FIELDS = ("reasoning_content", "reasoning", "thinking", "reasoning_details", "summary")
_THINKING_TYPE = re.compile("think|thought|reason")
# By whom a listing names as a model's owner. The fourth is LM Studio's; LiteLLM names OpenAI for every model.
_OWN_WEIGHTS = {"llamacpp": True, "vllm": True, "sglang": True, "organization_owner": True, "openai": False}
_WITH_IMAGES = images_first(lambda image: {"type": "image_url", "image_url": {"url": image.data_url}})


def body(call: Call) -> Json:
    request = {
        "model": call.model,
        "messages": call.turns(_WITH_IMAGES),
        "stream": True,
        call.provider.cap_field: call.max_tokens,
    }
    if call.provider.asks_for_usage:
        request["stream_options"] = {"include_usage": True}
    if call.schema and call.provider.takes_schema:
        request["response_format"] = {"type": "json_schema", "json_schema": named_schema(call.schema)}
    elif call.schema:
        request["response_format"] = {"type": "json_object"}
    return request | _effort(call)


def named_schema(schema: Json) -> Json:
    return {"name": schema["title"], "schema": schema, "strict": True}


def _effort(call: Call) -> Json:
    match call.provider.effort_field, call.effort:
        case _, None:
            return {}
        case "reasoning", effort:
            return {"reasoning": {"effort": effort}}
        case "thinking", "none":
            return {"thinking": {"type": "disabled"}}
        case _:
            return {"reasoning_effort": call.effort}


def read(frame: Json, stats: StreamStats) -> Iterator[Text | Thinking]:
    choice = pick(dict, frame, "choices", 0)
    # A server that cannot stream sends one whole message.
    delta = pick(dict, choice, "delta") or pick(dict, choice, "message")
    stats.ended |= frame is DONE
    stats.model = pick(str, frame, "model") or stats.model
    stats.finish_reason = pick(str, choice, "finish_reason") or stats.finish_reason
    stats.add_refusal(pick(str, delta, "refusal"))
    if (
        usage := pick(dict, frame, "usage")
        or pick(dict, frame, "x_groq", "usage")
        or pick(dict, choice, "usage")
    ):
        _count(usage, stats)
    yield from deltas(_thinking(delta), pick(str, delta, "content"))
    # Mistral and some gateways send a list of typed parts.
    for part in pick(list, delta, "content") or ():
        text = pick(str, part, "text")
        if _THINKING_TYPE.search(pick(str, part, "type") or "") or pick(bool, part, "thought"):
            yield from deltas(_thinking(part) or text, None)
        else:
            yield from deltas(_thinking(part), text)


def _thinking(holder: Any) -> str:
    """The thinking in a delta or a part. A server that fills several of the fields repeats itself."""
    for name in _THINKING_FIELDS:
        parts = (
            pick(str, each, "text") or pick(str, each, "summary") or ""
            for each in pick(list, holder, name) or ()
        )
        if thinking := pick(str, holder, name) or "".join(parts):
            return thinking
    return ""


def outcome(reason: str) -> Outcome | None:
    if reason in _CUT_OFF:
        return "cut_off"
    if reason.startswith(_REFUSED):
        return "refused"
    return "complete" if reason.startswith(_COMPLETE) else None


def _count(usage: Json, stats: StreamStats) -> None:
    details = usage.get("prompt_tokens_details")
    stats.input_tokens = count(usage, "prompt_tokens")
    stats.cache_read_tokens = (
        count(details, "cached_tokens")
        or count(usage, "prompt_cache_hit_tokens")  # DeepSeek
        or count(usage, "cached_tokens")  # Moonshot
    )
    stats.cache_write_tokens = count(details, "cache_write_tokens")
    # Some servers count thinking in the total alone.
    stats.output_tokens = max(
        count(usage, "completion_tokens"), count(usage, "total_tokens") - stats.input_tokens
    )
    stats.cost = amount(usage, "cost")
    if usage.get("is_byok"):
        # With the user's own key for the model's maker, OpenRouter's cost is only its fee.
        upstream = amount(usage, "cost_details", "upstream_inference_cost")
        stats.cost = None if upstream is None else upstream + (stats.cost or 0)


def listed(entry: Any) -> Listed:
    retired = (timestamp(entry, "shutdown_date") or math.inf) < time.time()
    outputs = pick(list, entry, "architecture", "output_modalities") or ["text"]
    parameters = pick(list, entry, "supported_parameters")
    thinks = any(name in parameters for name in ("reasoning", "reasoning_effort")) if parameters else None
    limits = (count(entry, *path, "max_completion_tokens") for path in ((), ("top_provider",)))
    return Listed(
        model=pick(str, entry, "id") or "",
        chats=outputs == ["text"] and not retired and not _is_closed(entry),
        own_weights=_OWN_WEIGHTS.get(pick(str, entry, "owned_by") or ""),
        context_tokens=next(filter(None, (count(entry, *path) for path in _CONTEXT_FIELDS)), None),
        output_tokens=next(filter(None, limits), None),
        thinks=thinks,
        sees=_sees(entry),
        efforts=() if thinks is False else None,
        size_bytes=count(entry, "meta", "size") or None,
        released=timestamp(entry, "released_at") or timestamp(entry, "created"),
        price=_price(amount(entry, "pricing", "prompt"), amount(entry, "pricing", "completion")),
    )


def _sees(entry: Any) -> bool | None:
    """As OpenRouter, Mistral and Fireworks each say it."""
    if inputs := pick(list, entry, "architecture", "input_modalities"):
        return "image" in inputs
    vision = pick(bool, entry, "capabilities", "vision")
    return pick(bool, entry, "supports_image_input") if vision is None else vision


def _is_closed(entry: Any) -> bool:
    """Whether the listing says that the model does not chat, or cannot be called."""
    if pick(object, entry, "pricing", "hourly") is not None:
        # Together also lists models that it runs only on rented machines, with no price for a token.
        return pick(str, entry, "type") != "chat" or not amount(entry, "pricing", "input")
    return any(pick(bool, entry, *path) is False for path in _OPEN_FIELDS)


def _price(prompt: float | None, completion: float | None) -> Price | None:
    if prompt is None or completion is None:
        return None
    return Price(input=round(prompt * 1e6, 6), output=round(completion * 1e6, 6))


FORMAT = WireFormat(
    chat_path="/chat/completions",
    body=body,
    read=read,
    outcome=outcome,
    models_path="/models",
    listed=listed,
    # The second is Databricks'.
    whole_endings=("/chat/completions", "/invocations"),
    usual_ending="/v1",
)
