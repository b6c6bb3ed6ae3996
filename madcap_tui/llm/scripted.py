"""An OpenAI-style server that reads from a script, for the demo. It lives in the process, with no socket."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from typing import Any

import httpx

from madcap_tui.core.text import estimate_tokens

Script = Callable[[str, list[dict[str, str]]], str]
"""From the name of the reply's schema, or "" for prose, and the messages, to the reply."""


def scripted_transport(script: Script, seconds_a_word: float) -> httpx.MockTransport:
    async def stream(body: dict[str, Any]) -> AsyncIterator[bytes]:
        reply = script(
            body.get("response_format", {}).get("json_schema", {}).get("name", ""), body["messages"]
        )
        await asyncio.sleep(seconds_a_word * 15)
        for word in re.findall(r"\s*\S+", reply):
            yield _frame({"choices": [{"delta": {"content": word}}]})
            await asyncio.sleep(seconds_a_word)
        usage = {
            "prompt_tokens": estimate_tokens(str(body["messages"])),
            "completion_tokens": estimate_tokens(reply),
        }
        yield _frame({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage})

    def respond(request: httpx.Request) -> httpx.Response:
        if request.method == "GET":
            return httpx.Response(404)
        return httpx.Response(200, content=stream(json.loads(request.content)))

    return httpx.MockTransport(respond)


def _frame(data: dict[str, Any]) -> bytes:
    return f"data: {json.dumps(data)}\n\n".encode()
