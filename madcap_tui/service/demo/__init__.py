"""A scripted debate through the real engine, in a home of its own that is thrown away."""

import json
import re
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from importlib.resources import files
from pathlib import Path
from string import Template

from madcap_tui.llm.scripted import scripted_transport
from madcap_tui.profile.rules import added
from madcap_tui.service.service import Service

_SCRIPT = tomllib.loads((files(__package__) / "script.toml").read_text(encoding="utf-8"))
QUESTION: str = _SCRIPT["question"]


@contextmanager
def scripted_service(seconds_a_word: float = 0.035) -> Iterator[Service]:
    with tempfile.TemporaryDirectory(prefix="madcap-demo-") as home:
        Path(home, "config.toml").write_text(_SCRIPT["config"], encoding="utf-8")
        service = Service({"MADCAP_HOME": home}, scripted_transport(_reply, seconds_a_word))
        earlier = {"model": service.config.cast.answerer, "text": _SCRIPT["earlier_note"], "author": "judge"}
        service.profile.change(lambda notes: added(notes, date.today(), count=1, **earlier))
        try:
            yield service
        finally:
            service.close()


def _reply(schema: str, messages: list[dict[str, str]]) -> str:
    asked = messages[-1]["content"]
    rounds_so_far = sum(message["role"] == "assistant" for message in messages)
    if not schema:
        return str(_SCRIPT["answers"][rounds_so_far])
    drift = _SCRIPT["drift"]
    reply: object
    match schema:
        case "Rephrasing" if "<clarification>" in asked:
            said = re.search("The user said: (.*)", asked)
            load = said[1].rstrip(".") if said else _SCRIPT["assumed_load"]
            reply = {"action": "rephrase", "text": Template(_SCRIPT["rephrased"]).substitute(load=load)}
        case "Rephrasing":
            reply = _SCRIPT["clarification"]
        case "Restatement":
            part, lost = asked.partition("<answer>")[2], "" if "<drift>" in asked else drift["quote"]
            reply = {
                "claims": [claim.replace(lost, "") for cue, claim in _SCRIPT["claims"].items() if cue in part]
            }
        case "Fidelity":
            reply = {"changes": [drift] if asked.count(drift["quote"]) == 1 else []}
        case "Critique" if not rounds_so_far and "<evidence>" not in asked:
            reply = {"looks": [_SCRIPT["look"]], "objections": []}
        case "Critique":
            reply = _SCRIPT["critiques"][rounds_so_far]
        case "NoteMatch":
            reply = {"same_as": "1"}
        case _:
            reply = _SCRIPT[schema.lower()]
    return json.dumps(reply)
