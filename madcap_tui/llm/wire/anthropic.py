"""Anthropic's Messages format."""

from collections.abc import Iterator
from typing import Any

from madcap_tui.core.choices import EFFORTS, Effort
from madcap_tui.core.domain import Image
from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire import openai
from madcap_tui.llm.wire.fields import Json, count, pick, timestamp
from madcap_tui.llm.wire.format import (
    ALL_BOUNDS,
    Call,
    Listed,
    Outcome,
    StreamStats,
    WireFormat,
    blocks,
    deltas,
    images_first,
)

_OUTCOMES: dict[str, Outcome] = {"end_turn": "complete", "max_tokens": "cut_off", "refusal": "refused"}


def body(call: Call) -> Json:
    turns = call.turns(images_first(_image_block))
    request = {
        "model": call.model,
        "messages": [turn for turn in turns if turn["role"] != "system"],
        "stream": True,
        "max_tokens": call.max_tokens,
    }
    if system := [block for turn in turns if turn["role"] == "system" for block in blocks(turn["content"])]:
        request["system"] = system
    output: Json = {"format": {"type": "json_schema", "schema": call.schema}} if call.schema else {}
    if call.effort:
        output["effort"] = "low" if call.effort in ("none", "minimal") else call.effort
    if output:
        request["output_config"] = output
    if call.effort == "none":
        request["thinking"] = {"type": "disabled"}
    elif call.listed is None or call.listed.summarises_thinking is not False:
        # Hidden thinking sends only pings, and cannot be told from a call that hangs.
        request["thinking"] = {"type": "adaptive", "display": "summarized"}
    return request


def _image_block(image: Image) -> Json:
    return {"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.data}}


def read(frame: Json, stats: StreamStats) -> Iterator[Text | Thinking]:
    delta = pick(dict, frame, "delta") or pick(dict, frame, "content_block")
    stats.ended |= frame.get("type") == "message_stop"
    stats.model = pick(str, frame, "message", "model") or stats.model
    stats.finish_reason = pick(str, delta, "stop_reason") or stats.finish_reason
    if stats.finish_reason == "refusal":
        details = pick(dict, delta, "stop_details")
        stats.refusal = pick(str, details, "explanation") or pick(str, details, "category") or stats.refusal
    if usage := pick(dict, frame, "usage") or pick(dict, frame, "message", "usage"):
        _count(usage, stats)
    return deltas(pick(str, delta, "thinking"), pick(str, delta, "text"))


def _count(usage: Json, stats: StreamStats) -> None:
    """Counts are cumulative, and a later frame may leave some out."""
    uncached = stats.input_tokens - stats.cache_read_tokens - stats.cache_write_tokens
    stats.cache_read_tokens = count(usage, "cache_read_input_tokens") or stats.cache_read_tokens
    stats.cache_write_tokens = count(usage, "cache_creation_input_tokens") or stats.cache_write_tokens
    uncached = count(usage, "input_tokens") or uncached
    stats.input_tokens = uncached + stats.cache_read_tokens + stats.cache_write_tokens
    stats.output_tokens = count(usage, "output_tokens") or stats.output_tokens


def listed(entry: Any) -> Listed:
    return Listed(
        model=pick(str, entry, "id") or "",
        # A deprecated model is closed to accounts that have not used it before.
        chats=pick(str, entry, "lifecycle") not in ("deprecated", "retired"),
        context_tokens=count(entry, "max_input_tokens") or None,
        output_tokens=count(entry, "max_tokens") or None,
        thinks=_supports(entry, "thinking"),
        sees=_supports(entry, "image_input"),
        efforts=_efforts(entry),
        summarises_thinking=_supports(entry, "thinking", "types", "adaptive"),
        released=timestamp(entry, "created_at"),
    )


def _efforts(entry: Any) -> tuple[Effort, ...] | None:
    if _supports(entry, "effort") is None:
        return None
    levels = tuple(level for level in EFFORTS if _supports(entry, "effort", level))
    return ("none", *levels) if levels and _supports(entry, "thinking", "types", "disabled") else levels


def _supports(entry: Any, *capability: str) -> bool | None:
    return pick(bool, entry, "capabilities", *capability, "supported")


FORMAT = WireFormat(
    chat_path="/v1/messages",
    body=body,
    read=read,
    # Servers that imitate this format pass on the reasons of the model behind them.
    outcome=lambda reason: _OUTCOMES.get(reason) or openai.outcome(reason),
    models_path="/v1/models?limit=1000",
    listed=listed,
    whole_endings=("/v1/messages", "/messages"),
    redundant_endings=("/v1",),
    headers={"anthropic-version": "2026-10-21"},
    provider_defaults={"key_header": "x-api-key", "refused_bounds": ALL_BOUNDS, "cache_marked_prefix": ""},
)
