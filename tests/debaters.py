"""Models on a loopback server that say what a test tells them to."""

import json
import re
import threading
from collections import defaultdict, deque
from dataclasses import dataclass, field

from madcap_tui.llm.wire.format import blocks
from tests.loopback import Loopback, Response, openai_end, openai_text

ANSWERER, CRITIC, JUDGE = "work/qwen3", "work/gemma-3", "work/llama-3.3"
REPHRASED = "Which queue suits a small team?"
ANSWER = "Frankly, the database is a fine queue."
CLAIM = "The database is a fine queue."


def rephrasing(text=REPHRASED):
    return {"action": "rephrase", "text": text, "options": []}


def clarify(text="How many jobs?", options=("A few", "Millions")):
    return {"action": "clarify", "text": text, "options": list(options)}


def claims(*texts):
    return {"claims": list(texts)}


def critique(*texts, severity="major", claim=1):
    return {"objections": [{"claim": claim, "text": text, "severity": severity} for text in texts]}


def verdict(*statuses, answer="Use the database.", confidence="high", explanation="It is already there."):
    return {
        "stance": "upholds",
        "answer": answer,
        "explanation": explanation,
        "rulings": [{"objection": number, "status": status} for number, status in enumerate(statuses, 1)],
        "uncertainty": "The peak load.",
        "unchecked": [],
        "confidence": confidence,
    }


def looks(*wanted):
    """A request for looks, each a tool and its argument."""
    return {"looks": [{"tool": tool, "argument": argument} for tool, argument in wanted]}


def changes(*quotes, kind="reversed", problem="It says the opposite."):
    """What a second reader replies."""
    return {"changes": [{"quote": quote, "kind": kind, "problem": problem} for quote in quotes]}


def note(text, kind="substance"):
    return {"kind": kind, "text": text}


def ballot(answer, confidence=0.9, reasoning="It follows.", **more):
    return {"explanation": reasoning, "answer": answer, "confidence": confidence, **more}


def voting_or_grading(call):
    """A grader must copy its pick from the response."""
    response = call.text.partition("<response>\n")[2]
    return ballot(response.splitlines()[0] if response and "42" not in response else "42")


def scoring(mark):
    """Score each proposal by its text and its place in the prompt."""

    def reply(call):
        texts = re.findall(r"<proposal>\nProposal \d+\n\n(.*)", call.text)
        return {
            "scores": [
                {
                    "proposal": place,
                    "suggestion": "Add a test.",
                    **dict.fromkeys(("accuracy", "completeness", "safety"), mark(text, place)),
                }
                for place, text in enumerate(texts, 1)
            ]
        }

    return reply


def marking(*against):
    """Agree with every point that is asked about, except these."""

    def reply(call):
        points = call.schema["marks"]["items"]["properties"]["point"]["enum"]
        return {
            "marks": [
                {"point": at, "agree": at not in against, "reason": "Too risky." * (at in against)}
                for at in points
            ]
        }

    return reply


def choosing(text, **more):
    return lambda call: {**verdict(), "candidate": call.text.partition(f"\n\n<text>\n{text}")[0][-1], **more}


def found(*findings):
    """What a reviewer of code replies."""
    return {"findings": list(findings)}


def challenged(outcome, *quotes, reason="I traced it.", **fields):
    """Give every finding of a challenge the same ruling."""

    def reply(call):
        numbers = call.schema["rulings"]["items"]["properties"]["finding"]["enum"]
        ruling = {"outcome": outcome, "quotes": quotes, "reason": reason, **fields}
        return {"rulings": [{"finding": number, **ruling} for number in numbers]}

    return reply


def refusal(status=402, message="Insufficient credit", **headers):
    return Response({"error": {"message": message}}, status, headers)


def cut_off(text):
    return Response(openai_text(text) + openai_end("length"))


@dataclass
class Held:
    """A reply that sends `first`, then waits until it is released."""

    first: str = ""
    rest: str = ""
    reached: threading.Event = field(default_factory=threading.Event)
    release: threading.Event = field(default_factory=threading.Event)

    def chunks(self):
        yield openai_text(self.first)
        self.reached.set()
        # Writing is how a server finds out that its client has gone.
        while not self.release.wait(0.02):
            yield b": waiting\n\n"
        yield openai_text(self.rest) + openai_end()


DEFAULTS = {
    "Rephrasing": rephrasing(),
    "Answer": ANSWER,
    "Restatement": claims(CLAIM),
    "Fidelity": changes(),
    "Looks": looks(),
    "Critique": critique(),
    "Duplicates": {"repeats": []},
    "Verdict": verdict(),
    "Note": note("", "none"),
    "NoteMatch": {"same_as": 0},
    "Ballot": voting_or_grading,
    "Grouping": {"groups": []},
    "Scores": scoring(lambda _text, _place: 8),
    "Report": {
        "conclusion": "Migrate in stages.",
        "points": [
            {"text": "Back up first.", "standing": "shared"},
            {"text": "Freeze writes.", "standing": "single"},
        ],
        "unchecked": [],
        "confidence": "high",
    },
    "Marking": marking(),
    "Revision": {"points": []},
    "Candidates": {
        "explanation": "private-working",
        "candidates": ["Use a table.", "Use a broker."],
        "confidence": 0.97,
    },
    "Arbitration": choosing("Use a table."),
    "Findings": {**verdict(), "findings": []},
    "Challenge": {"rulings": []},
}


@dataclass
class Call:
    kind: str
    received: object

    @property
    def body(self):
        return self.received.body

    @property
    def text(self):
        return "\n".join(part["text"] for part in self._parts if part["type"] == "text")

    @property
    def images(self):
        return [part["image_url"]["url"] for part in self._parts if part["type"] == "image_url"]

    @property
    def _parts(self):
        return [part for message in self.body["messages"] for part in blocks(message["content"])]

    @property
    def schema(self):
        return self.body["response_format"]["json_schema"]["schema"]["properties"]


class Debaters(Loopback):
    """Replies are queued by schema name (`Answer` is prose). With none queued, `otherwise` replies if it
    is set, and else the debate is a quiet one."""

    def __init__(self):
        super().__init__(self._respond)
        self.calls = []
        self.listed = []
        self.embeddings = {}
        self.reported_model = None
        self.routed = {}
        self.otherwise = None
        self._queues = defaultdict(deque)

    def will(self, model=None, **replies):
        for kind, queued in replies.items():
            self._queues[kind, model].extend(queued if isinstance(queued, list) else [queued])

    def will_concede(self, habit=None, status="conceded"):
        self.will(Critique=critique("It ignores locking."), Verdict=verdict(status))
        if habit:
            self.will(Note=note(habit))

    def will_vote(self, **ballots):
        """A ballot, or just its answer, for each model. An underscore stands for a hyphen."""
        for model, replies in ballots.items():
            replies = replies if isinstance(replies, list) else [replies]
            self.will(
                model.replace("_", "-"),
                Ballot=[ballot(each) if isinstance(each, str | None) else each for each in replies],
            )

    def asked(self, kind):
        return [call for call in self.calls if call.kind == kind]

    @property
    def kinds(self):
        """Of the calls in their order, less the second reader's, which run beside the others."""
        return [call.kind for call in self.calls if call.kind != "Fidelity"]

    def _respond(self, received):
        if received.method == "GET":
            return Response({"data": [{"id": model} for model in self.listed]})
        if received.path.endswith("/embeddings"):
            return Response(
                {"data": [{"embedding": self.embeddings[text]} for text in received.body["input"]]}
            )
        kind = received.body.get("response_format", {}).get("json_schema", {}).get("name", "Answer")
        model = received.body["model"]
        self.calls.append(call := Call(kind, received))
        queue = self._queues[kind, model] or self._queues[kind, None]
        reply = queue.popleft() if queue else self.otherwise or DEFAULTS[kind]
        reply = reply(call) if callable(reply) else reply
        if isinstance(reply, Response | Held):
            return reply if isinstance(reply, Response) else Response(reply.chunks())
        text = reply if isinstance(reply, str) else json.dumps(reply)
        served = self.reported_model or self.routed.get(model, model)
        return Response(openai_text(text) + openai_end(model=served))
