"""A loopback server with the reference timing: 0.4 s to the first token, then 60 tokens a second."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from tests.debaters import marking
from tests.loopback import Loopback, Response, openai_end, openai_text, sse

FIRST_TOKEN, RATE = 0.4, 60
FAMILIES = ["qwen", "gemma", "llama", "mistral", "granite"]
MADCAP = [sys.executable, "-m", "madcap_tui"]

# The command, which then notes its own peak memory. What wait4 reports includes its parent's.
_MEASURED = """
import pathlib, sys
from madcap_tui.cli.main import main
try:
    main(sys.argv[2:])
finally:
    pathlib.Path(sys.argv[1]).write_text(pathlib.Path("/proc/self/status").read_text())
"""
_WORDS = [
    "queue",
    "worker",
    "table",
    "index",
    "cache",
    "retry",
    "batch",
    "lock",
    "row",
    "job",
    "load",
    "disk",
    "node",
    "shard",
    "write",
    "read",
]


def prose(tokens, paragraphs=1, seed=0):
    """A token is four characters."""
    words = (_WORDS[(seed + step * step + step // 3) % len(_WORDS)] for step in itertools.count())
    sentences = (f"The {' '.join(itertools.islice(words, 8))}. " for _ in itertools.count())
    size = tokens * 4 // paragraphs
    return "\n\n".join(
        "".join(itertools.islice(sentences, size // 30 + 1))[: size - 3].strip() + "."
        for _ in range(paragraphs)
    )


@dataclass
class Timed:
    kind: str
    model: str
    messages: list
    output_tokens: float
    thinking_tokens: int = 0
    began: float = field(default_factory=time.monotonic)
    first_token: float = 0.0
    ended: float = 0.0

    @property
    def prompt(self):
        return "".join(message["content"] for message in self.messages)

    @property
    def cost(self):
        """An output token is priced as five input tokens."""
        return len(self.prompt) / 4 + 5 * (self.output_tokens + self.thinking_tokens)


class Reference(Loopback):
    """A reply takes as long as its text does. The JSON around that text is spread over the same time."""

    request_queue_size = 256

    def __init__(
        self, rate=RATE, first_token=FIRST_TOKEN, slower=None, answer=None, ballot_tokens=250, thinking=0
    ):
        """A call first thinks for `thinking` tokens, unless it asks for low effort or less."""
        super().__init__(self._respond)
        self.rate, self.first_token, self.slower = rate, first_token, slower or {}
        self.answer, self.ballot_tokens, self.thinking = answer, ballot_tokens, thinking
        self.calls, self.most_at_once = [], 0
        self._at_once, self._lock = 0, threading.Lock()

    def asked(self, kind):
        return [call for call in self.calls if call.kind == kind]

    def _reply(self, kind, body):
        last, later_round = body["messages"][-1]["content"], len(body["messages"]) > 2
        match kind:
            case "Rephrasing":
                return {"action": "rephrase", "text": "Neutral " + prose(38)}, 40
            case "Answer" if "auditor" in body["messages"][0]["content"]:
                return prose(250, 4), 250
            case "Answer":
                text = self.answer or "Opening " + prose(
                    238 if "<objections>" in last else 298, 4, later_round
                )
                return text, len(text) / 4
            case "Restatement":
                text = last.partition("<answer>\n")[2].partition("\n</answer>")[0]
                return {"claims": re.findall(r"\S[^.]*\.", text) or [text]}, len(text) / 4 * 2 / 3
            case "Critique":
                objections = [] if later_round else [{"claim": 1, "text": prose(120), "severity": "major"}]
                return {"objections": objections}, 120 if objections else 10
            case "Verdict":
                return {
                    "rulings": [{"objection": 1, "status": "conceded"}],
                    "stance": "upholds",
                    "unchecked": [],
                    "confidence": "high",
                    "answer": "Concluded.",
                    "explanation": prose(197),
                }, 200
            case "Ballot":
                return {
                    "explanation": prose(self.ballot_tokens, self.ballot_tokens // 80 or 1),
                    "answer": "42",
                }, self.ballot_tokens
            case "Report":
                return {"conclusion": "Concluded.", "points": [{"text": prose(50)}] * 4}, 200
            case "Marking":
                return marking()(_Schema(body)), 60
            case _:
                return (
                    ({"changes": []}, 10) if kind == "Fidelity" else ({"kind": "none", "text": prose(30)}, 30)
                )

    def _respond(self, received):
        if received.method == "GET":
            return Response({"data": []})
        body = received.body
        kind = body.get("response_format", {}).get("json_schema", {}).get("name", "Answer")
        reply, tokens = self._reply(kind, body)
        thinking = 0 if body.get("reasoning_effort") in ("none", "minimal", "low") else self.thinking
        self.calls.append(call := Timed(kind, body["model"], body["messages"], tokens, thinking))
        return Response(self._stream(call, reply if isinstance(reply, str) else json.dumps(reply)))

    def _stream(self, call, text):
        with self._lock:
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            call.first_token = call.began + self.first_token + self.slower.get(call.model, 0)
            steps = max(1, round(call.output_tokens))
            for step in range(-call.thinking_tokens, steps + 1):
                due = call.first_token + (call.thinking_tokens + step) / self.rate
                if self.closing.wait(max(0, due - time.monotonic())):
                    return
                if step < 0:
                    yield sse({"choices": [{"delta": {"reasoning_content": "hmm "}}]})
                elif step < steps:
                    yield openai_text(text[len(text) * step // steps : len(text) * (step + 1) // steps])
            call.ended = time.monotonic()
        finally:
            with self._lock:
                self._at_once -= 1
        yield openai_end(model=call.model, tokens=(len(call.prompt) // 4, steps))


class _Schema:
    def __init__(self, body):
        self.schema = body["response_format"]["json_schema"]["schema"]["properties"]


@contextmanager
def home_for(server, concurrency=64, provider=""):
    """The environment of a fresh home whose cast sits on `server`."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.toml").write_text(
            f'discover = []\n[providers.ref]\nbase_url = "{server.url}/v1"\nconcurrency = {concurrency}\n'
            f"self_hosted = true\n{provider}\n"
            '[cast]\nanswerer = "ref/qwen"\ncritic = "ref/gemma"\njudge = "ref/llama"\n'
        )
        yield os.environ | {"MADCAP_HOME": folder}


@dataclass
class Ran:
    to_verdict: float
    seconds: float
    megabytes: float


def madcap(environ, *args, expect=0):
    """Time the whole command, from its launch."""
    began, peak = time.monotonic(), Path(environ["MADCAP_HOME"], "peak")
    command = [sys.executable, "-c", _MEASURED, peak, *map(str, args)]
    with subprocess.Popen(
        command, env=environ, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        process.stdout.readline()
        to_verdict = time.monotonic() - began
        process.stdout.read()
    if process.returncode != expect:
        raise RuntimeError(f"madcap {args} exited with {process.returncode}")
    return Ran(to_verdict, time.monotonic() - began, peak_megabytes(peak.read_text()))


def peak_megabytes(status):
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def panel(size):
    return ",".join(f"ref/{FAMILIES[at % 5]}{at // 5 or ''}" for at in range(size))


def report(what, measured, target=""):
    print(f"  {what:<62}{measured:<34}{target}", flush=True)
