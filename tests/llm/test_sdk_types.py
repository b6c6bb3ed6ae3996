"""Requests fit the types that the vendors' SDKs declare, with no field that those lack."""

import json
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from types import UnionType
from typing import Annotated, Literal, NotRequired, Required, Union, get_args, get_origin

import pytest
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from ollama._types import ChatRequest
from ollama._types import Image as OllamaImage
from ollama._types import Message as Ollama
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from typing_extensions import get_type_hints, is_typeddict

from madcap_tui.core.choices import EFFORTS
from madcap_tui.core.domain import Image, Message
from madcap_tui.llm.call import Request
from tests.llm.calls import SCHEMA

ENVIRON = dict.fromkeys(
    ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AZURE_OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"), "key"
) | {"AZURE_OPENAI_ENDPOINT": "https://azure.invalid", "AWS_REGION": "us-east-1"}
TURNS = [Message(role=role, content=role) for role in ("system", "user", "assistant", "user")]
PLAIN = Request(TURNS[:2])
REQUESTS = [
    PLAIN,
    replace(PLAIN, schema=SCHEMA),
    replace(PLAIN, schema=SCHEMA, clerical=True),
    *(replace(PLAIN, effort=effort) for effort in EFFORTS),
    replace(PLAIN, recurs=True),
    Request(TURNS, SCHEMA, recurs=True, effort="high"),
]


@cache
def fields_of(kind):
    return get_type_hints(kind, include_extras=True)


def fits(value, kind) -> bool:
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Required, NotRequired, Annotated):
        return fits(value, arguments[0])
    if origin in (Union, UnionType):
        return any(fits(value, each) for each in arguments)
    if origin is Literal:
        return any(value == each and type(value) is type(each) for each in arguments)
    if is_typeddict(kind):
        fields = fields_of(kind)
        required = {name for name, each in fields.items() if get_origin(each) is Required}
        whole = isinstance(value, dict) and required <= value.keys() <= fields.keys()
        return whole and all(fits(each, fields[name]) for name, each in value.items())
    if origin is dict:
        return isinstance(value, dict) and all(fits(each, arguments[1]) for each in value.values())
    if origin and issubclass(origin, Iterable):
        return isinstance(value, list) and all(fits(each, arguments[0]) for each in value)
    return kind is object or type(value) is kind


@pytest.mark.parametrize(
    ("seat", "kind"),
    [
        ("openai/gpt-6.2-sol", CompletionCreateParamsStreaming),
        ("azure/deployment", CompletionCreateParamsStreaming),
        ("bedrock/openai.gpt-oss-120b", CompletionCreateParamsStreaming),
        ("vllm/qwen3", CompletionCreateParamsStreaming),
        ("openai/gpt-5.5-pro", ResponseCreateParamsStreaming),
        ("bedrock/openai.gpt-6.2-sol", ResponseCreateParamsStreaming),
        ("anthropic/claude-opus-5-6", MessageCreateParamsStreaming),
        ("bedrock/anthropic.claude-opus-5-6", MessageCreateParamsStreaming),
    ],
)
async def test_requests_fit_the_sdk(sent, seat, kind):
    for request in REQUESTS:
        body = json.loads((await sent(seat, ENVIRON, request)).content)
        assert fits(body, kind), body


IMAGE = Image(id="ab12", media_type="image/png", width=2, height=1, data="cGljdHVyZQ==")
SEEING = {"providers": {"ollama": {"vision": True}}}
WITH_AN_IMAGE = Request(
    [TURNS[0], *(Message(role=role, content=IMAGE.mark) for role in ("user", "assistant", "user"))],
    images=[IMAGE],
    recurs=True,
)


@pytest.mark.parametrize(
    ("seat", "kind"),
    [
        ("openai/gpt-6.2-sol", CompletionCreateParamsStreaming),
        ("openai/gpt-5.5-pro", ResponseCreateParamsStreaming),
        ("anthropic/claude-opus-5-6", MessageCreateParamsStreaming),
    ],
)
async def test_an_image_fits_the_sdk_and_is_sent_once(sent, seat, kind):
    body = (await sent(seat, ENVIRON, WITH_AN_IMAGE)).content.decode()
    assert fits(json.loads(body), kind), body
    assert body.count(IMAGE.data) == 1


async def test_an_image_fits_ollamas_sdk(sent):
    messages = json.loads((await sent("ollama/gemma3", {}, WITH_AN_IMAGE, **SEEING)).content)["messages"]
    expected = Ollama(role="user", content=IMAGE.mark, images=[OllamaImage(value=b"picture")])
    assert messages[1] == expected.model_dump(exclude_none=True)
    assert ["images" in each for each in messages] == [False, True, False, False]


async def test_requests_fit_ollamas_sdk(sent):
    for request in REQUESTS:
        body = json.loads((await sent("ollama/qwen3", {}, request)).content)
        # Its server has these two fields, and its SDK does not.
        del body["truncate"], body["shift"]
        assert ChatRequest.model_validate(body).model_dump(exclude_none=True) == body


@pytest.mark.parametrize(
    "mistake",
    [
        {"max_tokens": 100},
        {"stream": False},
        {"reasoning": {"effort": "some"}},
        {"text": {"format": {"type": "json_schema", "schema": {}}}},
        {"input": [{"role": "user", "content": [{"type": "text", "text": "Hi."}]}]},
    ],
)
def test_the_check_finds_mistakes(mistake):
    body = {"model": "model", "input": "Hi.", "stream": True}
    assert fits(body, ResponseCreateParamsStreaming)
    assert not fits(body | mistake, ResponseCreateParamsStreaming)
