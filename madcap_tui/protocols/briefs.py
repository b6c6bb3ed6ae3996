"""Who sees what. Each function builds one seat's prompt, and its parameters are all that the seat can see.

Stable text comes first and later rounds only append, so that servers can reuse their prompt caches.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

from madcap_tui.domain import Drift, Exhibit, Message, Objection, Persona
from madcap_tui.protocols.prompting import (
    ExhibitsOnce,
    Part,
    briefing,
    bulleted,
    instructions,
    messages,
    numbered,
    rephrasing_examples,
    section,
)
from madcap_tui.replies import VOTE_FIELDS, Rephrasing, Restatement
from madcap_tui.run_state import Clarification


@dataclass(frozen=True)
class Question:
    """A rephrased question with its evidence."""

    text: str
    exhibits: Sequence[Exhibit]


@dataclass(frozen=True)
class Exchange:
    """An answer in the Answerer's words, and the objections that it drew, each with the claim it attacks."""

    answer: str
    objections: Sequence[tuple[Objection, str | None]]
    exhibits: Sequence[Exhibit] = ()
    """The answer's code, as the Critics got it."""


@dataclass(frozen=True)
class EarlierDebate:
    question: Question
    exchanges: Sequence[Exchange]
    """Empty once the debate has shrunk to its question and verdict."""
    verdict: str
    objections: Sequence[str]


@dataclass(frozen=True)
class Reading:
    """One round as a Critic knows it."""

    restatement: Restatement
    exhibits: Sequence[Exhibit]
    own_critique: str = ""


def for_rephraser(
    asked: str,
    exhibits: Sequence[Exhibit],
    clarifications: Sequence[Clarification],
    earlier: Sequence[EarlierDebate],
    *,
    may_clarify: bool,
    for_a_vote: bool,
    lost: Sequence[Drift] = (),
) -> list[Message]:
    ending = instructions(
        "rephrase_or_clarify" if may_clarify else "rephrase_only", *["rephrase_for_a_vote"] * for_a_vote
    )
    examples: list[Part] = []
    for slanted, fields in rephrasing_examples().items():
        reply = Rephrasing(action="rephrase", **fields).model_dump_json(
            exclude=set() if for_a_vote else VOTE_FIELDS
        )
        examples += [("user", section("question", slanted)), ("assistant", reply)]
    shown = ExhibitsOnce()
    return briefing(
        Template(instructions("rephrase")).substitute(ending=ending),
        *(_summary(debate, shown, section("objections", bulleted(debate.objections))) for debate in earlier),
        shown(exhibits),
        section("question", asked),
        *(
            section(
                "clarification",
                f"You asked: {each.question}",
                f"The user said: {each.reply}" if each.reply else "The user skipped this.",
            )
            for each in clarifications
        ),
        section("missing_from_your_first_rewrite", bulleted(drift.text for drift in lost)),
        instructions("rephrase_again") if lost else "",
        examples=examples,
    )


def for_answerer(
    question: Question, exchanges: Sequence[Exchange], earlier: Sequence[EarlierDebate]
) -> list[Message]:
    shown = ExhibitsOnce()

    def debate(question: Question, exchanges: Sequence[Exchange], *, over: bool) -> list[Part]:
        parts: list[Part] = [("user", shown(question.exhibits)), ("user", question.text)]
        for exchange in exchanges:
            parts += [
                ("assistant", exchange.answer),
                ("user", _labels(exchange)),
                ("user", _objections(exchange)),
            ]
            if not (over and exchange is exchanges[-1]):
                parts.append(("user", instructions("rebut" if exchange.objections else "reconsider")))
        return parts

    parts: list[Part] = [("system", instructions("answer"))]
    for each in earlier:
        if each.exchanges:
            parts += [
                *debate(each.question, each.exchanges, over=True),
                ("user", section("verdict", each.verdict)),
            ]
        else:
            parts.append(("user", _summary(each, shown)))
        parts.append(("user", instructions("follow_up")))
    return messages([*parts, *debate(question, exchanges, over=False)])


def for_feedback(prompt: Sequence[Message], answer: str) -> list[Message]:
    return [*prompt, *messages([("assistant", answer), ("user", instructions("feedback"))])]


def for_refining(prompt: Sequence[Message], answer: str, faults: Sequence[str]) -> list[Message]:
    return [
        *prompt,
        *messages([("assistant", answer), ("user", bulleted(faults)), ("user", instructions("refine"))]),
    ]


def for_restater(question: str, answer: str, drift: Sequence[Drift] = ()) -> list[Message]:
    return briefing(
        instructions("restate"),
        section("question", question),
        section("answer", answer),
        section("drift", bulleted(each.text for each in drift)),
        instructions("mend") if drift else "",
    )


def for_critic(
    question: Question,
    earlier: Sequence[Question],
    readings: Sequence[Reading],
    notes: Sequence[str],
    persona: Persona | None,
) -> list[Message]:
    shown = ExhibitsOnce()
    parts: list[Part] = [
        ("system", instructions("critique")),
        ("system", section("your_focus", persona.focus if persona else "")),
        ("system", weaknesses(notes)),
        ("user", setting(question, earlier, shown)),
    ]
    for reading in readings:
        claims = section("claims", numbered(reading.restatement.claims))
        parts += [("user", shown(reading.exhibits)), ("user", claims), ("assistant", reading.own_critique)]
    return messages(parts)


def weaknesses(notes: Sequence[str]) -> str:
    return f"{instructions('weaknesses')}\n\n{bulleted(notes)}" if notes else ""


def for_merger(objections: Sequence[Objection]) -> list[Message]:
    listed = numbered(f"(claim {each.claim}) {each.text}" for each in objections)
    return briefing(instructions("merge"), section("objections", listed))


def for_judge(
    question: Question, earlier: Sequence[Question], exchanges: Sequence[Exchange]
) -> list[Message]:
    shown = ExhibitsOnce()
    return briefing(
        instructions("verdict", "verdict_fields"),
        setting(question, earlier, shown),
        *(
            part
            for each in exchanges
            for part in (section("answerer", each.answer), shown(each.exhibits), _objections(each))
        ),
    )


def for_note_writer(objections: Sequence[tuple[Objection, str | None]]) -> list[Message]:
    return briefing(instructions("note", "note_form"), _objections(Exchange("", objections)))


def for_note_matcher(new: str, existing: Sequence[str]) -> list[Message]:
    return briefing(instructions("match"), section("list", numbered(existing)), section("new_note", new))


def setting(question: Question, earlier: Sequence[Question], shown: ExhibitsOnce | None = None) -> str:
    shown = shown or ExhibitsOnce()
    parts = [
        part for each in earlier for part in (shown(each.exhibits), section("earlier_question", each.text))
    ]
    return "\n\n".join(filter(None, [*parts, shown(question.exhibits), section("question", question.text)]))


def _summary(debate: EarlierDebate, shown: ExhibitsOnce, *more: str) -> str:
    question = debate.question
    summary = section("earlier_debate", f"Question: {question.text}", f"Verdict: {debate.verdict}", *more)
    return f"{shown(question.exhibits)}\n\n{summary}".lstrip()


def _labels(exchange: Exchange) -> str:
    """Objections name the Answerer's code by labels that it never saw."""
    named = exchange.exhibits if exchange.objections else ()
    return section("your_code_as_the_critic_knows_it", bulleted(each.legend for each in named))


def _objections(exchange: Exchange) -> str:
    """Nothing says who objected: a model gives way too easily to the user."""
    return section(
        "objections",
        *(
            section(
                "objection",
                f"O{objection.number} ({objection.severity})" + (f', against "{claim}"' if claim else ""),
                objection.text,
                *(f"Put another way: {wording}" for wording in objection.other_wordings),
            )
            for objection, claim in exchange.objections
        ),
    )
