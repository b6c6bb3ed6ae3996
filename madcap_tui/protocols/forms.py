"""Each reply's schema, narrowed to what is valid in the call. Bounds and enums keep weak models on track."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from madcap_tui.profile import MAX_NOTE_LENGTH
from madcap_tui.replies import Critique, Duplicates, Note, NoteMatch, Rephrasing, Reply, Restatement, Verdict
from madcap_tui.rules.profile import specifics
from madcap_tui.rules.reading import MalformedError, R
from madcap_tui.seats import Form

MOST_OBJECTIONS = 5
MOST_OPTIONS = 4

Schema = dict[str, Any]


def rephrasing(*, may_clarify: bool) -> Form[Rephrasing]:
    if may_clarify:
        return _form(Rephrasing, options={"maxItems": MOST_OPTIONS})

    def check(reply: Rephrasing) -> None:
        if reply.action == "clarify":
            raise MalformedError("the user cannot be asked, so state an assumption and rephrase")

    return _form(Rephrasing, check, action={"enum": ["rephrase"]}, options={"maxItems": 0})


def restatement(answer: str) -> Form[Restatement]:
    # A bound ends a list silently, so it grows with the text.
    clauses = len(re.findall(r"[.!?;,。]\s|\n+", answer))
    return _form(Restatement, claims={"maxItems": clauses + 3})


def critique(claims: int) -> Form[Critique]:
    return _form(Critique, objections={"maxItems": MOST_OBJECTIONS}, claim=_one_of(range(1, claims + 1)))


def duplicates(objections: int) -> Form[Duplicates]:
    number = _one_of(range(1, objections + 1))
    return _form(Duplicates, repeats={"maxItems": objections - 1}, objection=number, same_as=number)


def verdict(objections: int) -> Form[Verdict]:
    slots = {"minItems": objections, "maxItems": objections}
    return _form(Verdict, rulings=slots, objection=_one_of(range(1, objections + 1)))


def note(debate: str) -> Form[Note]:
    def check(reply: Note) -> None:
        if reply.kind != "substance":
            return
        if len(reply.text) > MAX_NOTE_LENGTH:
            raise MalformedError("a note is one short sentence")
        if found := specifics(reply.text, debate):
            raise MalformedError(f"a note describes a habit, and must not name {found[0]}")

    return _form(Note, check)


def note_match(notes: int) -> Form[NoteMatch]:
    return _form(NoteMatch, same_as=_one_of(range(notes + 1)))


def _one_of(numbers: Sequence[int]) -> Schema:
    # Servers refuse an empty enum.
    return {"enum": list(numbers)} if numbers else {}


def _form(shape: type[R], check: Callable[[R], None] | None = None, **limits: Schema) -> Form[R]:
    """`limits` are added to the field of that name, at any depth."""
    loose = _schema_of(shape)

    def strict(node: Schema) -> Schema:
        if "$ref" in node:
            return strict(loose["$defs"][node["$ref"].rpartition("/")[2]])
        kept: Schema = {key: node[key] for key in ("type", "enum", "minLength", "minItems") if key in node}
        if "items" in node:
            kept["items"] = strict(node["items"])
        if fields := node.get("properties"):
            kept["properties"] = {
                name: strict(field) | limits.get(name, {}) for name, field in fields.items()
            }
            kept |= {"required": list(fields), "additionalProperties": False}
        return kept

    return Form(shape, {"title": shape.__name__, **strict(loose)}, check)


@cache
def _schema_of(shape: type[Reply]) -> Schema:
    return shape.model_json_schema()
