"""A loopback server in Anthropic's format that bills an attachment by the rules of its cache."""

import json
from pathlib import Path

from tests.benchmarks.reference import home_for, madcap
from tests.debaters import DEFAULTS, ballot, claims, critique, verdict
from tests.llm.calls import anthropic_reply
from tests.loopback import Loopback, Response

WRITE, READ = 1.25, 0.1
ATTACHMENT = "The worker takes one job at a time from the table.\n" * 200


class Caching(Loopback):
    """A prefix is written where a block is marked, and read if the model, the schema, the effort and every
    block up to there are the same."""

    def __init__(self, looks):
        super().__init__(self._respond)
        self.readings, self._cached = 0, set()
        # The second round has more claims, and so more for an objection to point at.
        self._replies = {
            "Answer": ["Use a table.", "Use a table. Lock each row."],
            "Restatement": [claims("Use a table."), claims("Use a table.", "Lock each row.")],
            "Critique": [*[{"looks": looks}] * bool(looks), critique("It ignores locking."), critique()],
            "Verdict": [verdict("conceded")],
            "Ballot": [ballot("42")] * 3,
        }

    def _respond(self, received):
        if received.method == "GET":
            return Response({"data": []})
        self._bill(body := received.body)
        kind = body.get("output_config", {}).get("format", {}).get("schema", {}).get("title", "Answer")
        reply = self._replies[kind].pop(0) if self._replies.get(kind) else DEFAULTS[kind]
        return anthropic_reply(reply if isinstance(reply, str) else json.dumps(reply))

    def _bill(self, body):
        prefix, rate = json.dumps([body["model"], body.get("output_config"), body.get("thinking")]), 1
        written = set()
        for content in (body.get("system", []), *(message["content"] for message in body["messages"])):
            for block in [{"text": content}] if isinstance(content, str) else content:
                prefix += f"\0{block['text']}"
                if ATTACHMENT in prefix and prefix in self._cached:
                    rate = READ
                if ATTACHMENT in prefix and "cache_control" in block:
                    written.add(prefix)
                    rate = READ if rate == READ else WRITE
        self._cached |= written
        self.readings += rate * prefix.count(ATTACHMENT)


def readings(*options, looks=()):
    """How many readings of an attachment a run pays for. The Critic first asks for `looks`."""
    with Caching(looks) as server, home_for(server, provider='api = "anthropic"') as environ:
        (file := Path(environ["MADCAP_HOME"], "notes.txt")).write_text(ATTACHMENT)
        madcap(environ, "ask", "Which queue?", "-f", file, *options)
        return server.readings
