"""A provider that keeps its own bill. It lives in the process, so it writes only what the client reads."""

import asyncio
import json
import math
import os
import random
from contextlib import aclosing
from itertools import count

import httpx

from madcap_tui.core.domain import Attachments, Exhibit
from madcap_tui.service.service import Service
from tests.debaters import DEFAULTS, Call
from tests.loopback import Received, openai_text, sse

MODELS = ["qwen3", "gemma-3", "llama-3.3", "mistral", "granite", "phi-4"]
FAULTS = [
    "endless",
    "endless thinking",
    "huge thinking",
    "refusal",
    "malformed",
    "no usage",
    "broken",
    "stall",
]
FAULTS += [500, 504, 503, 429]
SENTENCE = "The queue holds each job until a worker has taken it. "


def prices(read, written):
    return "[prices]\n" + "".join(
        f'"work/{name}" = {{ input = {read}, output = {written} }}\n' for name in MODELS
    )


def attached(characters, text=SENTENCE):
    exhibit = Exhibit(label="notes.txt", content=text * (characters // len(text)))
    return Attachments(exhibits=(exhibit,)) if characters else Attachments()


class Biller:
    def __init__(self, input_price, output_price, *, replies=None, trouble=0, seed=0, thinking=0):
        self.billed, self.calls, self.most_at_once = 0.0, [], 0
        self.trouble, self.thinking = trouble, thinking
        self.transport = httpx.MockTransport(self._respond)
        self._prices, self._dice, self._at_once = (input_price, output_price), random.Random(seed), 0
        self._replies = replies or (lambda call: DEFAULTS[call.kind])
        self._bytes_a_token = self._dice.choice([2.2, 3, 4.5])
        self._writes_cache = self._dice.random() < 0.5

    def service(self):
        return aclosing(Service(os.environ, self.transport))

    def caps(self, kind):
        return [call.body["max_tokens"] for call in self.calls if call.kind == kind]

    def _tokens(self, text):
        digits = sum(map(text.count, "0123456789"))
        return digits + math.ceil((len(text.encode(errors="replace")) - digits) / self._bytes_a_token)

    def _bill(self, prompt=0, output=0):
        rate = 1.25 if self._writes_cache else 1
        self.billed += (prompt * rate * self._prices[0] + output * self._prices[1]) / 1e6

    def _respond(self, request):
        if request.method == "GET":
            return httpx.Response(404)
        body = json.loads(request.content)
        kind = body.get("response_format", {}).get("json_schema", {}).get("name", "Answer")
        self.calls.append(call := Call(kind, Received("POST", request.url.path, {}, body)))
        fault = self._dice.choice(FAULTS) if self._dice.random() < self.trouble else None
        prompt = self._tokens(call.text + json.dumps(body.get("response_format", ""))) + 50
        if fault != 429:
            self._bill(prompt=prompt)
        if isinstance(fault, int):
            self._bill(output=body["max_tokens"] if fault in (500, 504) else 0)
            return httpx.Response(fault, json={"error": {"message": "Try later."}})
        return httpx.Response(200, content=self._stream(call, fault, prompt))

    async def _stream(self, call, fault, prompt):
        cap = call.body["max_tokens"]
        if fault in ("endless", "endless thinking"):
            field = "content" if fault == "endless" else "reasoning_content"
            for number in count():
                self._bill(output=self._tokens(text := SENTENCE if number % 2 else "1234567890" * 5))
                yield sse({"choices": [{"delta": {field: text}}]})
        hidden = min(cap, self._dice.choice([0, 500, 30_000]) if fault else self.thinking)
        hidden = cap if fault == "huge thinking" else hidden
        reply = self._replies(call)
        reply = reply(call) if callable(reply) else reply
        whole = "{" if fault == "malformed" else reply if isinstance(reply, str) else json.dumps(reply)
        text = "" if fault in ("refusal", "stall") else whole
        finish = "content_filter" if fault == "refusal" else "stop"
        while hidden + self._tokens(text) > cap:
            text, finish = text[: len(text) // 2], "length"
        written = cap if finish == "length" else hidden + self._tokens(text)
        self._bill(output=written)
        self._at_once += 1
        self.most_at_once = max(self.most_at_once, self._at_once)
        for _ in range(5):
            await asyncio.sleep(0)
        self._at_once -= 1
        if fault == "stall":
            raise TimeoutError  # As the deadline would, with no clock for a busy machine to upset.
        yield openai_text(text)
        if fault != "broken":
            yield sse({"choices": [{"delta": {}, "finish_reason": finish}]})
        if fault not in ("broken", "no usage"):
            cached = {"cache_write_tokens": prompt if self._writes_cache else 0}
            usage = {"prompt_tokens": prompt, "completion_tokens": written, "prompt_tokens_details": cached}
            yield sse({"choices": [], "usage": usage})
