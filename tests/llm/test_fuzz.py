"""Whatever a server sends gives a reply or a ModelError, and the same one however it is cut into chunks.

Set FUZZ_CASES for a longer run.
"""

import json
import math
import os
import random

import httpx
import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.core.settings import Config
from madcap_tui.core.text import printable
from madcap_tui.llm.call import ModelError
from madcap_tui.llm.gateway import Gateway
from tests.llm.calls import REPLY_IN, ask, ignore
from tests.loopback import sse

CASES = int(os.environ.get("FUZZ_CASES", "150"))
KEY = "sk-test-0123456789"
PROVIDERS = {"openrouter": "openai", "anthropic": "anthropic", "ollama": "ollama", "xai": "responses"}
CONFIG = Config(
    providers={
        name: {"api": api, "base_url": "http://other.invalid", "api_key_env": "KEY"}
        for name, api in PROVIDERS.items()
    }
)
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 1e308, 10**400, 10**15, math.nan, math.inf, [], {}, [[]], [{}], [None]),
    *(
        "",
        " ",
        "9" * 5000,
        "\ud83d",
        "\x1b[2J",
        "한국어",
        "</think>",
        "<thi",
        "0001-01-01",
        "9999-12-31",
        KEY,
    ),
    *("stop", "length", "refusal", "message_stop", "can only afford 9999", "max_tokens too large 1000"),
    "Request too large: Limit ,, Requested 1" + "0" * 5000,
]
ODD_BYTES = [
    *(b"\n", b"\r\n", b"\r", b"data:", b"[DONE]", b"null", b"{", b"}", b"[", b"]", b'"', b"\\", b":", b"\0"),
    *(b"\xef\xbb\xbf", b"\xff", b"\xe2\x80", b"[" * 3000, b"{}\n", b"event: error\n"),
]
WAITS = ["7", "", "-1", "1e999", "Mon, 01 Jan 99999 00:00:00 GMT", "1 Jan 0001 00:00:00 +9999", "1 Jan 1 0:0"]
ERROR = {"error": {"message": "No.", "code": 429, "type": "x", "metadata": {"raw": '{"error": "Why"}'}}}
USAGE = {"prompt_tokens": 9, "completion_tokens": 9, "total_tokens": 18, "cost": 1, "is_byok": False}
CACHED = {"cached_tokens": 1, "cache_write_tokens": 1}
RARE_FRAMES = [
    ERROR,
    {"model": "openai/gpt-4o", "usage": USAGE | {"prompt_tokens_details": CACHED}},
    {"choices": [{"delta": {"refusal": "No.", "content": [{"text": "a", "thinking": [{"text": "b"}]}]}}]},
    {"message": {"model": "claude-haiku-4-5", "usage": {"input_tokens": 1, "cache_read_input_tokens": 1}}},
]
ENTRY = {
    **dict.fromkeys(("id", "name"), "model"),
    **dict.fromkeys(("created", "context_length", "max_input_tokens", "size"), 8000),
    **dict.fromkeys(("created_at", "shutdown_date"), "2099-01-01"),
    "pricing": {"prompt": "0.1", "completion": "0.1"},
    "architecture": {"output_modalities": ["text"]},
    "capabilities": ["completion"],
}
DOCUMENT = {
    "data": [ENTRY | {"embedding": [1, 2]}],
    "models": [ENTRY],
    "embeddings": [[1, 2]],
    "model_info": {"general.architecture": "a", "a.context_length": 8000},
}


def reshaped(value, dice):
    if dice.random() < 0.06:
        return dice.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {name: reshaped(each, dice) for name, each in value.items() if dice.random() > 0.03}
    return [reshaped(each, dice) for each in value] if isinstance(value, list) else value


def damaged(body, dice):
    for _ in range(dice.choice([0, 0, 0, 1, 4])):
        at = dice.randint(0, len(body))
        body = body[:at] + dice.choice([*ODD_BYTES, dice.randbytes(9)]) + body[at + dice.choice([0, 1, 99]) :]
    return body


def stream(api, dice):
    lines = [line.removeprefix(b"data: ") for line in REPLY_IN[api]("plan</think>Paris.").body.split(b"\n")]
    frames = [json.loads(line) for line in lines if line.startswith(b"{")]
    frames.insert(dice.randint(0, len(frames)), dice.choice(RARE_FRAMES))
    texts = (json.dumps(reshaped(frame, dice)) for frame in frames)
    return damaged(b"".join(f"{text}\n".encode() if api == "ollama" else sse(text) for text in texts), dice)


@pytest.fixture
def outcome(tmp_path):
    """What a new gateway makes of a response that comes in chunks of this size."""

    async def of(use, body, size, status=200, headers=None):
        async def chunks():
            for start in range(0, len(body), size):
                yield body[start : start + size]

        transport = httpx.MockTransport(lambda _: httpx.Response(status, headers=headers, content=chunks()))
        gateway = Gateway(CONFIG, {"KEY": KEY}, tmp_path, transport=transport)
        try:
            return await use(gateway)
        except (ModelError, UsageError) as error:
            message = str(error)
        finally:
            await gateway.aclose()
        assert message == printable(message)
        assert len(message) < 2500
        return message

    return of


@pytest.mark.parametrize(("name", "api"), PROVIDERS.items())
async def test_streams(outcome, name, api):
    async def use(gateway):
        reply = await ask(gateway, f"{name}/model")
        assert math.isfinite(reply.finished.usage.against_budget)
        return reply

    for seed in range(CASES):
        dice = random.Random(seed)
        body = stream(api, dice)
        assert await outcome(use, body, dice.randint(1, 40)) == await outcome(use, body, len(body) + 1), seed


async def test_error_bodies(outcome):
    for seed in range(CASES):
        dice = random.Random(seed)
        body = damaged(json.dumps(reshaped(ERROR, dice)).encode(), dice)
        status = dice.choice([200, 302, 400, 401, 402, 404, 413, 422, 429, 500])
        headers = {dice.choice(["retry-after", "retry-after-ms"]): dice.choice(WAITS)}
        message = await outcome(lambda gateway: ask(gateway, "openrouter/model"), body, 64, status, headers)
        assert "openrouter" in message, seed
        assert KEY not in message, seed


@pytest.mark.parametrize("name", PROVIDERS)
async def test_listings_and_embeddings(outcome, name):
    async def use(gateway):
        [offer] = await gateway.prepare([f"{name}/model"], ignore)
        assert math.isfinite(offer.output_price or 0)
        assert len(await gateway.embed(offer.seat, ["text"])) == 1

    for seed in range(CASES):
        dice = random.Random(seed)
        await outcome(use, damaged(json.dumps(reshaped(DOCUMENT, dice)).encode(), dice), 64)
