"""Anthropic's messages."""

from collections.abc import Iterator
from typing import Any

from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire.fields import Json, count, moment, pick
from madcap_tui.llm.wire.format import Call, Listed, StreamStats, deltas

CHAT_PATH = "/v1/messages"
MODELS_PATH = "/v1/models?limit=1000"
MODELS_FIELD = "data"
HEADERS = {"anthropic-version": "2026-10-21"}


def body(call: Call) -> Json:
    turns = call.turns()
    request = {
        "model": call.model,
        "messages": [turn for turn in turns if turn["role"] != "system"],
        "stream": True,
        "max_tokens": call.max_tokens,
    }
    if system := [block for turn in turns if turn["role"] == "system" for block in _blocks(turn["content"])]:
        request["system"] = system
    if call.schema:
        request["output_config"] = {"format": {"type": "json_schema", "schema": call.schema}}
    return request


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def read(frame: Json, tally: StreamStats) -> Iterator[Text | Thinking]:
    delta = pick(dict, frame, "delta") or pick(dict, frame, "content_block")
    tally.ended |= frame.get("type") == "message_stop"
    tally.model = pick(str, frame, "message", "model") or tally.model
    tally.finish_reason = pick(str, delta, "stop_reason") or tally.finish_reason
    if tally.finish_reason == "refusal":
        details = pick(dict, delta, "stop_details")
        tally.refusal = pick(str, details, "explanation") or pick(str, details, "category") or tally.refusal
    if usage := pick(dict, frame, "usage") or pick(dict, frame, "message", "usage"):
        _count(usage, tally)
    return deltas(pick(str, delta, "thinking"), pick(str, delta, "text"))


def _count(usage: Json, tally: StreamStats) -> None:
    """Counts are cumulative, and a later frame may leave some out."""
    uncached = tally.input_tokens - tally.cache_read_tokens - tally.cache_write_tokens
    tally.cache_read_tokens = count(usage, "cache_read_input_tokens") or tally.cache_read_tokens
    tally.cache_write_tokens = count(usage, "cache_creation_input_tokens") or tally.cache_write_tokens
    uncached = count(usage, "input_tokens") or uncached
    tally.input_tokens = uncached + tally.cache_read_tokens + tally.cache_write_tokens
    tally.output_tokens = count(usage, "output_tokens") or tally.output_tokens


def listed(entry: Any) -> Listed:
    return Listed(
        model=pick(str, entry, "id") or "",
        # A deprecated model is closed to accounts that have not used it before.
        chats=pick(str, entry, "lifecycle") not in ("deprecated", "retired"),
        context_tokens=count(entry, "max_input_tokens") or None,
        released=moment(entry, "created_at"),
    )
