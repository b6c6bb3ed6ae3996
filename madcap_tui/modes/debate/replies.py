"""The JSON replies of a debate, and their schemas."""

import re
from typing import get_args

from pydantic import Field

from madcap_tui.core.domain import GivenOutcome
from madcap_tui.core.replies import Critique, Number, Reply, SomeWords, Verdict
from madcap_tui.core.text import estimate_tokens
from madcap_tui.engine.schemas import (
    MAX_OBJECTIONS,
    STANCE,
    UNCHECKED,
    exactly,
    narrowed,
    one_of,
    verdict_schema,
)
from madcap_tui.engine.seat import ReplySchema

_TOKENS_A_CLAIM = 12
# Servers compile a bound into that many rules of a grammar, and refuse one that grows too large.
_MAX_BOUND_LENGTH = 200
_SHORT_TEXT = {"type": "string", "maxLength": _MAX_BOUND_LENGTH}


class Restatement(Reply):
    claims: list[SomeWords] = Field(min_length=1)


class Repeat(Reply):
    objection: Number
    same_as: Number


class Duplicates(Reply):
    repeats: list[Repeat]


def restatement(answer: str) -> ReplySchema[Restatement]:
    # A bound ends a list silently, so it grows with the text: with its clauses and table cells, and with
    # its length in scripts that mark neither.
    clauses = len(re.findall(r"[.!?;,]\s|[。，、；！？|]|\n+", answer))
    most = max(clauses, estimate_tokens(answer) // _TOKENS_A_CLAIM) + 3
    return narrowed(Restatement, claims={"maxItems": most} if most <= _MAX_BOUND_LENGTH else {})


def critique(claims: int, *, has_exhibits: bool, is_brief: bool = False) -> ReplySchema[Critique]:
    """`is_brief` is for a very small Critic, which fills every list to its bound."""
    return narrowed(
        Critique,
        objections={"maxItems": 2 if is_brief else MAX_OBJECTIONS},
        claim=one_of(range(0 if has_exhibits else 1, claims + 1)),
        quotes={"maxItems": 1 if is_brief else 3},
        exhibit={} if has_exhibits else None,
    )


def duplicates(objections: int) -> ReplySchema[Duplicates]:
    number = one_of(range(1, objections + 1))
    return narrowed(Duplicates, repeats={"maxItems": objections - 1}, objection=number, same_as=number)


def rulings_only(objections: int) -> ReplySchema[Verdict]:
    """For a Judge that rules on the objections, and leaves the wording of the result to the Answerer."""
    return verdict_schema(
        Verdict,
        rulings=exactly(objections),
        objection=one_of(range(1, objections + 1)),
        status={"enum": ["conceded", "rebutted", "open"]},
        # Given room to write, it often runs on to the output cap.
        reason=_SHORT_TEXT,
        answer={"enum": ["As the Answerer said."]},
        explanation=None,
        uncertainty=None,
        unchecked=UNCHECKED | {"maxItems": 1, "items": _SHORT_TEXT},
        given_answer=None,
    )


def verdict(objections: int, *, answer_given: bool = False) -> ReplySchema[Verdict]:
    numbers = one_of(range(1, objections + 1))
    given = {"type": "string", "enum": list(get_args(GivenOutcome))} if answer_given else None
    return verdict_schema(
        Verdict, rulings=exactly(objections), objection=numbers, stance=STANCE, given_answer=given
    )
