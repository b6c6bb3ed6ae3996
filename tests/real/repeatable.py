"""Make the tiny model's replies repeatable and short, by amending each request as it leaves.

Run as a script, this is the `madcap` command with its requests amended.
"""

import json
import re
import runpy

import httpx

_END_OF_TURN = 2
_build_request = httpx.AsyncClient.build_request


def amended(body):
    body = json.loads(re.sub(r"Today is \d{4}-\d\d-\d\d", "Today is 2027-01-01", json.dumps(body)))
    # Ollama takes its settings under `options`.
    body.get("options", body)["temperature"] = 0
    # A greedy model that starts to repeat itself never stops, so it is pushed to end its turn.
    return body | {"logit_bias": [[_END_OF_TURN, 6]]}


def build_request(client, *args, json=None, **options):
    return _build_request(client, *args, json=json and amended(json), **options)


if __name__ == "__main__":
    httpx.AsyncClient.build_request = build_request
    runpy.run_module("madcap_tui", run_name="__main__")
