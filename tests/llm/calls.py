"""Shorthand for calling a model and playing its server."""

import json
from dataclasses import dataclass

import pytest

from madcap_tui.core.domain import Message
from madcap_tui.llm.call import Finished, ModelError, Request, Text, TextWasThinking, Thinking
from tests.loopback import Response, openai_end, openai_text, sse

SEAT = "work/model"
HELLO = Request([Message(role="user", content="Hello")])
SCHEMA = {
    "title": "Restatement",
    "type": "object",
    "properties": {
        "claims": {
            "type": "array",
            "items": {"type": "string", "minLength": 1, "maxLength": 200},
            "minItems": 1,
            "maxItems": 2,
        },
        "number": {"type": "integer", "enum": [1, 2]},
    },
    "required": ["claims", "number"],
    "additionalProperties": False,
}


@dataclass
class Reply:
    text: str = ""
    thinking: str = ""
    finished: Finished | None = None


def gathered(pieces) -> Reply:
    reply = Reply()
    for piece in pieces:
        match piece:
            case Text(text):
                reply.text += text
            case Thinking(text):
                reply.thinking += text
            case TextWasThinking():
                reply.text, reply.thinking = "", reply.thinking + reply.text
            case Finished():
                reply.finished = piece
    return reply


async def ask(gateway, seat=SEAT, request=HELLO) -> Reply:
    return gathered([piece async for piece in gateway.stream(seat, request)])


async def failure(gateway, seat=SEAT, request=HELLO) -> ModelError:
    with pytest.raises(ModelError) as caught:
        await ask(gateway, seat, request)
    return caught.value


def ignore(_progress):
    pass


def openai_reply(*texts, **ending) -> Response:
    return Response(b"".join(map(openai_text, texts)) + openai_end(**ending))


def anthropic_reply(text, stop_reason="end_turn", usage=None) -> Response:
    frames = [
        {"type": "message_start", "message": {"usage": usage or {"input_tokens": 100, "output_tokens": 1}}},
        {"type": "ping"},
        {"type": "content_block_delta", "delta": {"type": "thinking_delta", "thinking": "Hmm."}},
        {"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]
    return named_events(frames)


def json_lines(*frames) -> bytes:
    return b"".join(json.dumps(frame).encode() + b"\n" for frame in frames)


def ollama_reply(text, done_reason="stop") -> Response:
    return Response(
        json_lines(
            {"message": {"thinking": "Hmm."}},
            {"message": {"content": text}},
            {"done": True, "done_reason": done_reason, "prompt_eval_count": 100, "eval_count": 20},
        )
    )


def responses_message(text, **more):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {
        "type": "message",
        "id": "m",
        "role": "assistant",
        "status": "completed",
        "content": content,
    } | more


def responses_whole(*output, status="completed", **more):
    usage = {
        "input_tokens": 100,
        "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 0},
        "output_tokens": 20,
        "output_tokens_details": {"reasoning_tokens": 15},
        "total_tokens": 120,
    }
    usual = {"id": "r", "object": "response", "created_at": 1, "model": "model-2027", "usage": usage}
    tools = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": False}
    return usual | tools | {"status": status, "output": list(output)} | more


def responses_event(kind, **fields):
    return {"type": f"response.{kind}", "item_id": "m", "output_index": 0, "sequence_number": 0} | fields


def responses_text(text):
    return responses_event("output_text.delta", delta=text, content_index=0, logprobs=[])


def responses_events(text, status="completed", **more):
    return [
        responses_event("created", response=responses_whole(status="in_progress", usage=None)),
        responses_event("reasoning_summary_text.delta", delta="Hmm.", summary_index=0),
        responses_event("output_item.added", item=responses_message("")),
        responses_text(text),
        responses_event(status, response=responses_whole(responses_message(text), status=status, **more)),
    ]


def named_events(frames) -> Response:
    return Response(b"".join(f"event: {frame['type']}\n".encode() + sse(frame) for frame in frames))


def responses_reply(text, **ending) -> Response:
    return named_events(responses_events(text, **ending))


REPLY_IN = {
    "openai": openai_reply,
    "responses": responses_reply,
    "anthropic": anthropic_reply,
    "ollama": ollama_reply,
}


def reply_at(path, text="Hi.") -> Response:
    """A reply in the format that belongs to this path."""
    apis = {"responses": "responses", "messages": "anthropic", "chat": "ollama"}
    return REPLY_IN[apis.get(path.partition("?")[0].rpartition("/")[2], "openai")](text)
