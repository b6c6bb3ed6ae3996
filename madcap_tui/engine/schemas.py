"""Each reply's schema, narrowed to what is valid in the call. Bounds and enums keep weak models on track."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar, get_args

from madcap_tui.core.domain import Stance
from madcap_tui.core.limits import MAX_LOOKS
from madcap_tui.core.panels import CRITERIA
from madcap_tui.core.replies import (
    VOTE_FIELDS,
    Ballot,
    Fact,
    Fidelity,
    Grouping,
    Looks,
    Note,
    NoteMatch,
    Rephrasing,
    Reply,
    Scores,
    Verdict,
)
from madcap_tui.engine.seat import ReplySchema
from madcap_tui.engine.sections import instructions, rephrasing_examples
from madcap_tui.parsing.highlights import quoted_span
from madcap_tui.parsing.json_replies import MalformedError, R
from madcap_tui.parsing.words.stems import content_words
from madcap_tui.profile.rules import MAX_NOTE_LENGTH, specifics

MAX_OBJECTIONS = 5
MAX_CHANGES = 8
MAX_OPTIONS = 4
MAX_PARTS = 6

Schema = dict[str, Any]
V = TypeVar("V", bound=Verdict)

_DISTINCTIVE_LENGTH = 40
TEXT_OR_NULL = {"type": ["string", "null"]}
NUMBER = {"type": "number"}
STANCE = {"type": "string", "enum": list(get_args(Stance))}
UNCHECKED = {"type": "array", "items": {"type": "string"}, "maxItems": 5}


def rephrasing(subject: str, *, may_clarify: bool, for_a_vote: bool) -> ReplySchema[Rephrasing]:
    """The schema of a rephrasing. `subject` is what the user has said."""

    def check(reply: Rephrasing) -> None:
        if _copies_an_example(reply.text, subject):
            raise MalformedError("it copies an example, so rewrite the last question instead")
        if reply.action == "clarify" and not may_clarify:
            raise MalformedError("the user cannot be asked, so state an assumption and rephrase")

    limits: dict[str, Schema | None] = {"options": {"maxItems": MAX_OPTIONS if may_clarify else 0}}
    if not may_clarify:
        limits["action"] = {"enum": ["rephrase"]}
    # One over the limit, so that a list which the bound has cut short is never taken for whole.
    limits |= {"parts": {"maxItems": MAX_PARTS + 1}} if for_a_vote else dict.fromkeys(VOTE_FIELDS)
    return narrowed(Rephrasing, check, **limits)


def fidelity(texts: Sequence[str], lost_figures: Sequence[str] = ()) -> ReplySchema[Fidelity]:
    """The schema of a second reading. Each quote must occur in one of `texts`."""

    def check(reply: Fidelity) -> None:
        for change in reply.changes:
            if not any(quoted_span(change.quote, text) for text in texts):
                raise MalformedError(f'"{change.quote[:80]}" is in neither text, so copy the words exactly')

    return narrowed(
        Fidelity,
        check,
        changes={"maxItems": MAX_CHANGES},
        kind={"enum": ["lost", "added", "reversed", "swapped", "certainty"]},
        harmless_figures={"maxItems": len(lost_figures)} if lost_figures else None,
    )


def with_looks(schema: ReplySchema[R], tools: Sequence[str]) -> ReplySchema[R]:
    """Let a reply ask for looks. They come first, so that a model decides on them before it argues."""
    looks = narrowed(Looks, looks={"maxItems": MAX_LOOKS}, tool={"enum": list(tools)}).schema["properties"]
    return _with_fields(
        schema, looks | {k: v for k, v in schema.schema["properties"].items() if k != "looks"}
    )


def with_fields_optional(schema: ReplySchema[R]) -> ReplySchema[R]:
    """Let each list and text be empty, as they are to be in a reply that asks for looks."""
    fields = {
        name: {key: value for key, value in field.items() if key not in ("minItems", "minLength")}
        for name, field in schema.schema["properties"].items()
    }
    return _with_fields(schema, fields)


def with_checked_facts(schema: ReplySchema[R]) -> ReplySchema[R]:
    """Have a verdict list the facts that looks settled."""
    facts = {"type": "array", "items": narrowed(Fact).schema, "maxItems": MAX_LOOKS}
    return _with_fields(schema, schema.schema["properties"] | {"checked": facts})


def _with_fields(schema: ReplySchema[R], fields: Schema) -> ReplySchema[R]:
    return replace(schema, schema=schema.schema | {"properties": fields, "required": list(fields)})


def conclusion(*, of_a_panel: bool = False) -> ReplySchema[Verdict]:
    """The schema of a verdict with no objections to rule on."""
    return verdict_schema(Verdict, departs={} if of_a_panel else None)


def bare_answer() -> ReplySchema[Ballot]:
    return narrowed(Ballot, explanation=None, new_reason=None, answer=TEXT_OR_NULL, confidence=None)


def grouping(answers: int) -> ReplySchema[Grouping]:
    number = {"type": "integer", **one_of(range(1, answers + 1))}
    group = {"type": "array", "items": number, "maxItems": answers}
    return narrowed(Grouping, groups={"items": group, "maxItems": answers // 2})


def scores(proposals: int) -> ReplySchema[Scores]:
    mark = {"type": "integer", **one_of(range(11))}

    def check(reply: Scores) -> None:
        if sorted(each.proposal for each in reply.scores) != list(range(1, proposals + 1)):
            raise MalformedError(f"it must score each of the {proposals} proposals once")

    marks = dict.fromkeys(CRITERIA, mark)
    numbers = one_of(range(1, proposals + 1))
    return narrowed(Scores, check, scores=exactly(proposals), proposal=numbers, **marks)


def note(debate: str) -> ReplySchema[Note]:
    def check(reply: Note) -> None:
        if reply.kind != "substance":
            return
        if len(reply.text) > MAX_NOTE_LENGTH:
            raise MalformedError("a note is one short sentence")
        if found := specifics(reply.text, debate):
            raise MalformedError(f"a note describes a habit, and must not name {found[0]}")

    return narrowed(Note, check)


def note_match(notes: int) -> ReplySchema[NoteMatch]:
    return narrowed(NoteMatch, same_as=one_of(range(notes + 1)))


def _copies_an_example(rewrite: str, subject: str) -> bool:
    """Whether a rewrite is one of the prompt's examples, which weak models copy."""
    for example in rephrasing_examples().values():
        words = content_words(example["text"])
        if words <= content_words(rewrite) and not words & content_words(subject):
            return True
    return False


def _check_answered(reply: Verdict) -> None:
    opening = reply.answer[:_DISTINCTIVE_LENGTH].casefold()
    descriptions = instructions("answer_fields", "ruling_fields").casefold()
    if len(opening) == _DISTINCTIVE_LENGTH and opening in descriptions:
        raise MalformedError("`answer` repeats its description, and must answer the question")


def verdict_schema(shape: type[V], **limits: Schema | None) -> ReplySchema[V]:
    left_out: dict[str, Schema | None] = dict.fromkeys(
        ("rulings", "departs", "stance", "given_answer", "checked")
    )
    return narrowed(shape, _check_answered, **(left_out | {"unchecked": UNCHECKED} | limits))


def exactly(count: int) -> Schema:
    """A limit that fixes a list's length."""
    return {"minItems": count, "maxItems": count}


def one_of(numbers: Sequence[int]) -> Schema:
    # Servers refuse an empty enum.
    return {"enum": list(numbers)} if numbers else {}


def narrowed(
    shape: type[R], check: Callable[[R], None] | None = None, **limits: Schema | None
) -> ReplySchema[R]:
    """Build a strict JSON schema. `limits` extend the fields so named, at any depth; None omits one."""
    loose = _schema_of(shape)

    def strict(node: Schema) -> Schema:
        if "$ref" in node:
            return strict(loose["$defs"][node["$ref"].rpartition("/")[2]])
        kept: Schema = {key: node[key] for key in ("type", "enum", "minLength", "minItems") if key in node}
        if "items" in node:
            kept["items"] = strict(node["items"])
        if "properties" in node:
            fields = {
                name: strict(field) | limit
                for name, field in node["properties"].items()
                if (limit := limits.get(name, {})) is not None
            }
            kept |= {"properties": fields, "required": list(fields), "additionalProperties": False}
        return kept

    return ReplySchema(shape, {"title": shape.__name__, **strict(loose)}, check)


@cache
def _schema_of(shape: type[Reply]) -> Schema:
    return shape.model_json_schema()
