"""Plays `claude` or `codex`, by the name that it is run under. Its frames have the shapes of the real ones.

It takes its script from script.json in HOME, since it inherits little else, and logs each run beside that.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

HOME = Path(os.environ["HOME"])
NAME, ARGUMENTS, GIVEN = Path(sys.argv[0]).name, sys.argv[1:], sys.stdin.read()
SCRIPT = json.loads((HOME / "script.json").read_text())
PLAY = SCRIPT[NAME]
LEVELS = ["low", "medium", "high", "ultra"]


def say(**frame):
    print(json.dumps(frame), flush=True)


def option(name):
    return next((each.partition(f"{name}=")[2] for each in ARGUMENTS if f"{name}=" in each), None)


def log(**fields):
    seen = {"name": NAME, "arguments": ARGUMENTS, "environ": dict(os.environ), "folder": str(Path.cwd())}
    with (HOME / "runs.jsonl").open("a") as runs:
        runs.write(json.dumps({**seen, "files": list(map(str, Path().iterdir())), **fields}) + "\n")


def reply_to(prompt, instructions, schema):
    """Logs the call, and does what the script has in place of a reply, if anything."""
    pids = [os.getpid()]
    if PLAY.get("hangs"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN if PLAY["hangs"] == "stubbornly" else signal.SIG_DFL)
        pids.append(subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"]).pid)
    kind = schema["title"] if schema else "Answer"
    log(kind=kind, prompt=prompt, instructions=instructions, schema=schema, pids=pids)
    for frame in PLAY.get("frames", ()):
        print(frame, file=sys.stderr, flush=True) if isinstance(frame, str) else say(**frame)
    if PLAY.get("hangs"):
        time.sleep(120)
    if "frames" in PLAY:
        sys.exit(PLAY.get("status", 1))
    reply = SCRIPT["replies"][kind]
    return reply if isinstance(reply, str) else json.dumps(reply)


def claude():
    message = json.loads(GIVEN)
    if message["type"] == "control_request":
        log()
        keyed = {"tokenSource": "none", "apiKeySource": "ANTHROPIC_API_KEY"}
        account = PLAY.get("account", {"subscriptionType": "Claude Max"})
        models = [
            {"value": name, "resolvedModel": f"claude-{name}-4-5", "supportedEffortLevels": LEVELS}
            for name in ("sonnet", "opus")
        ]
        answer = {"account": keyed if "ANTHROPIC_API_KEY" in os.environ else account, "models": models}
        return say(type="control_response", response={"subtype": "success", "response": answer})
    schema = json.loads(option("--json-schema") or "null")
    text = reply_to(message["message"]["content"], Path(option("--system-prompt-file")).read_text(), schema)
    block = {"type": "tool_use", "name": "StructuredOutput"} if schema else {"type": "text", "text": ""}
    start = {"model": f"claude-{option('--model')}-4-5", "usage": {"input_tokens": 1000, "output_tokens": 1}}
    end = {"stop_reason": "tool_use" if schema else "end_turn"}
    for event in (
        {"type": "message_start", "message": start},
        {"type": "content_block_delta", "delta": {"thinking": "Hmm."}},
        {"type": "content_block_start", "content_block": block},
        *({"delta": {"partial_json" if schema else "text": part}} for part in (text[:5], text[5:])),
        {"type": "message_delta", "delta": end, "usage": {"output_tokens": 100}},
        {"type": "message_stop"},
    ):
        say(type="stream_event", event=event)
    return say(type="result", is_error=False, subtype="success")


def codex():
    if ARGUMENTS[0] == "login":
        log()
        stores = PLAY.get("stores", {"file": "Logged in using ChatGPT"})
        status = stores.get(json.loads(option("cli_auth_credentials_store")))
        print(status or "Not logged in", file=sys.stderr)
        sys.exit(not status)
    if ARGUMENTS[0] == "debug":
        log()
        models = [("gpt-5", "list"), ("gpt-5-mini", "list"), ("codex-auto-review", "hide")]
        levels = {"supported_reasoning_levels": [{"effort": level} for level in LEVELS]}
        return say(models=[{"slug": name, "visibility": shown, **levels} for name, shown in models])
    schema = None
    if "--output-schema" in ARGUMENTS:
        schema = json.loads(Path(ARGUMENTS[ARGUMENTS.index("--output-schema") + 1]).read_text())
    text = reply_to(GIVEN, Path(json.loads(option("model_instructions_file"))).read_text(), schema)
    say(type="turn.started")
    say(type="item.completed", item={"type": "error", "message": "A mere warning."})
    say(type="item.completed", item={"type": "reasoning", "text": "Hmm."})
    say(type="item.completed", item={"type": "agent_message", "text": text})
    return say(type="turn.completed", usage={"input_tokens": 1000, "output_tokens": 100})


if complaint := PLAY.get("complains"):
    sys.exit(complaint)
claude() if NAME == "claude" else codex()
