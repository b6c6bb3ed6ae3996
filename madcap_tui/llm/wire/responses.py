"""OpenAI's Responses format, used without state: each request holds the whole conversation."""

from collections.abc import Iterator
from dataclasses import replace

from madcap_tui.llm.call import Text, Thinking
from madcap_tui.llm.wire import openai
from madcap_tui.llm.wire.fields import Json, amount, count, pick
from madcap_tui.llm.wire.format import Call, Outcome, StreamStats, deltas, images_first

_OUTCOMES: dict[str, Outcome] = {
    "completed": "complete",
    "max_output_tokens": "cut_off",
    "content_filter": "refused",
}
_LAST_EVENTS = ("response.completed", "response.done", "response.incomplete", "response.failed")
_THINKING_EVENTS = (
    "response.reasoning_summary_text.delta",
    "response.reasoning_text.delta",
    "response.reasoning.delta",
)
_MIN_CAP = 16
_WITH_IMAGES = images_first(
    lambda image: {"type": "input_image", "image_url": image.data_url, "detail": "auto"}, "input_text"
)


def body(call: Call) -> Json:
    request: Json = {
        "model": call.model,
        "input": [{"type": "message", **turn} for turn in call.turns(_WITH_IMAGES)],
        "stream": True,
        "store": False,
        "max_output_tokens": max(call.max_tokens, _MIN_CAP),
        "reasoning": {"effort": call.effort} if call.effort else {},
    }
    if call.effort != "none":
        request["reasoning"]["summary"] = "auto"
    if call.schema and call.provider.takes_schema:
        request["text"] = {"format": {"type": "json_schema", **openai.named_schema(call.schema)}}
    elif call.schema:
        request["text"] = {"format": {"type": "json_object"}}
    return request


def read(frame: Json, stats: StreamStats) -> Iterator[Text | Thinking]:
    event, delta = pick(str, frame, "type"), pick(str, frame, "delta")
    stats.model = pick(str, frame, "response", "model") or stats.model
    if event == "response.output_item.added":
        stats.in_commentary = _is_commentary(frame.get("item"))
    elif event in _THINKING_EVENTS or (event == "response.output_text.delta" and stats.in_commentary):
        yield from deltas(delta, None)
    elif event == "response.reasoning_summary_part.added" and count(frame, "summary_index"):
        yield Thinking("\n\n")
    elif event == "response.output_text.delta":
        stats.streamed_text |= bool(delta)
        yield from deltas(None, delta)
    elif event == "response.refusal.delta":
        stats.add_refusal(delta)
    elif event in _LAST_EVENTS:
        yield from _read_whole(pick(dict, frame, "response") or {}, stats, event.removeprefix("response."))
    elif event is None and "output" in frame:
        # A model that cannot stream sends the response alone.
        for item in pick(list, frame, "output") or ():
            yield from deltas("\n\n".join(_parts(item, "summary", "summary_text", "text")), None)
        yield from _read_whole(frame, stats, "")


def _read_whole(response: Json, stats: StreamStats, ending: str) -> Iterator[Text | Thinking]:
    """Read the finished response. It repeats the text that was streamed."""
    stats.ended = True
    stats.model = pick(str, response, "model") or stats.model
    status = ending if ending in ("incomplete", "failed") else pick(str, response, "status") or ending
    stats.finish_reason = pick(str, response, "incomplete_details", "reason") or status
    _count(response.get("usage"), stats)
    for item in pick(list, response, "output") or ():
        if not stats.refusal:
            stats.add_refusal("".join(_parts(item, "content", "refusal", "refusal")))
        if not (stats.streamed_text or _is_commentary(item)):
            yield from deltas(None, "".join(_parts(item, "content", "output_text", "text")))


def _is_commentary(item: object) -> bool:
    """Whether a message only says what the model is about to do."""
    return pick(str, item, "phase") == "commentary"


def _parts(item: object, field: str, kind: str, text_field: str) -> Iterator[str]:
    for part in pick(list, item, field) or ():
        if pick(str, part, "type") == kind:
            yield pick(str, part, text_field) or ""


def _count(usage: object, stats: StreamStats) -> None:
    stats.input_tokens = count(usage, "input_tokens")
    stats.cache_read_tokens = count(usage, "input_tokens_details", "cached_tokens")
    stats.cache_write_tokens = count(usage, "input_tokens_details", "cache_write_tokens")
    # OpenAI's output includes the reasoning. Other servers count that apart.
    stats.output_tokens = max(
        count(usage, "output_tokens"),
        count(usage, "output_tokens_details", "reasoning_tokens"),
        count(usage, "total_tokens") - stats.input_tokens,
    )
    stats.cost = None if pick(bool, usage, "is_byok") else amount(usage, "cost")


FORMAT = replace(
    openai.FORMAT,
    chat_path="/responses",
    body=body,
    read=read,
    outcome=_OUTCOMES.get,
    whole_endings=("/responses",),
    thinks_in_silence=True,
    may_hide_cut_off=True,
)
