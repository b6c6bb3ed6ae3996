"""Builds the prompts that modes share. A function's parameters are all that its seat can see.

Stable text comes first and later rounds only append, so that servers can reuse their prompt caches.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from string import Template

from madcap_tui.core.domain import Drift, Exhibit, Image, Message, Objection, Quote
from madcap_tui.core.panels import Candidate
from madcap_tui.core.replies import VOTE_FIELDS, Rephrasing
from madcap_tui.core.state import Clarification
from madcap_tui.core.text import counted, one_line
from madcap_tui.engine.sections import (
    ExhibitsOnce,
    Part,
    briefing,
    bulleted,
    from_a_seat,
    instructions,
    messages,
    numbered,
    rephrasing_examples,
    section,
)

_MAX_ATTACHMENTS_NAMED = 40


@dataclass(frozen=True)
class Question:
    """A rephrased question with its evidence."""

    text: str
    attached: Sequence[Exhibit] = ()
    pasted: Sequence[Exhibit] = ()
    notices: Sequence[str] = ()
    """What a seat must know besides, such as any file that was not sent."""
    images: Sequence[Image] = ()
    """The pictures whose marks are among `attached`."""
    today: str = ""
    """A sentence with the date. Weak models copy it into prose if it stands beside the question."""

    @property
    def exhibits(self) -> list[Exhibit]:
        return [*self.attached, *self.pasted]


@dataclass(frozen=True)
class Exchange:
    """An answer in the Answerer's words, and the objections that it drew, each with the claim it attacks."""

    answer: str
    objections: Sequence[tuple[Objection, str | None]]
    exhibits: Sequence[Exhibit] = ()
    """The answer's code and tables, as the Critics got them."""
    given: bool = False
    """The user gave this answer, and the Answerer did not write it."""


@dataclass(frozen=True)
class EarlierDebate:
    question: Question
    exchanges: Sequence[Exchange]
    """Empty once the debate has shrunk to its question and verdict."""
    verdict: str
    objections: Sequence[str]


def for_rephraser(
    asked: Question,
    clarifications: Sequence[Clarification],
    earlier: Sequence[EarlierDebate],
    *,
    may_clarify: bool,
    for_a_vote: bool,
    first_rewrite: str = "",
    drift: Sequence[Drift] = (),
) -> list[Message]:
    ending = instructions("rephrase_or_clarify" if may_clarify else "rephrase_only")
    if for_a_vote:
        ending += "\n" + instructions("rephrase_for_a_vote")
    examples: list[Part] = []
    for slanted, fields in rephrasing_examples().items():
        reply = Rephrasing(action="rephrase", **fields).model_dump_json(
            exclude=set() if for_a_vote else VOTE_FIELDS
        )
        examples += [("user", section("question", slanted)), ("assistant", reply)]
    shown = ExhibitsOnce()
    return briefing(
        Template(instructions("rephrase")).substitute(today=asked.today, ending=ending),
        *(
            part
            for each in earlier
            for part in (_outline(each.question, shown), _summary(each, with_objections=True))
        ),
        _outline(asked, shown),
        section("question", asked.text),
        *map(_clarification, clarifications),
        section("your_first_rewrite", first_rewrite),
        drift_section(drift),
        instructions("rephrase_again") if drift else "",
        examples=examples,
    )


def for_question_reader(
    asked: str,
    clarifications: Sequence[Clarification],
    earlier: Sequence[EarlierDebate],
    rewrite: str,
    parts: Sequence[str],
    lost_figures: Sequence[str],
) -> list[Message]:
    return briefing(
        instructions("compare", "compare_question", "compare_fields"),
        *(_summary(debate, with_objections=True) for debate in earlier),
        section("original", asked),
        *map(_clarification, clarifications),
        from_a_seat("rewrite", rewrite, section("parts", bulleted(parts))),
        instructions("compare_parts") if parts else "",
        section("figures", bulleted(lost_figures)),
        instructions("compare_figures") if lost_figures else "",
    )


def for_ruling_reader(
    question: str,
    position: str,
    accepted: Sequence[str],
    ruling: str,
    *,
    on_code: bool = False,
    computed: str = "",
) -> list[Message]:
    of_a_review = ["compare_review"] if on_code else []
    of_a_call = ["compare_computed"] if computed else []
    return briefing(
        instructions("compare", "compare_ruling", *of_a_review, *of_a_call, "compare_fields"),
        section("question", question),
        section("computed", computed),
        from_a_seat("original", position, section("accepted_corrections", bulleted(accepted))),
        from_a_seat("rewrite", ruling),
    )


def for_answerer(
    question: Question, exchanges: Sequence[Exchange], earlier: Sequence[EarlierDebate]
) -> list[Message]:
    shown = ExhibitsOnce()

    def debate(question: Question, exchanges: Sequence[Exchange], *, over: bool) -> list[Part]:
        parts: list[Part] = [("user", _evidence(question, shown)), ("user", question.text)]
        for exchange in exchanges:
            # A model defends what it seems to have said, so a given answer is not put in its mouth.
            given: list[Part] = [("user", answer_section(exchange)), ("user", instructions("given_answer"))]
            parts += given if exchange.given else [("assistant", exchange.answer)]
            parts += [("user", _labels(exchange)), ("user", objections_section(exchange))]
            if not (over and exchange is exchanges[-1]):
                parts.append(("user", _request_to_reply(exchange)))
        return parts

    parts: list[Part] = [("system", instructions("answer")), ("system", question.today)]
    for each in earlier:
        if each.exchanges:
            parts += [
                *debate(each.question, each.exchanges, over=True),
                ("user", section("verdict", each.verdict)),
            ]
        else:
            parts += [("user", _evidence(each.question, shown)), ("user", _summary(each))]
        parts.append(("user", instructions("follow_up")))
    return messages([*parts, *debate(question, exchanges, over=False)])


def _request_to_reply(exchange: Exchange) -> str:
    if not exchange.objections:
        return instructions("reconsider")
    # Told how to begin, a weak model no longer starts by copying the objections.
    return f"{instructions('rebut')}\n\nBegin with **O{exchange.objections[0][0].number}**."


def for_note_matcher(new: str, existing: Sequence[str]) -> list[Message]:
    return briefing(instructions("match"), section("list", numbered(existing)), section("new_note", new))


def setting(question: Question, earlier: Sequence[Question], shown: ExhibitsOnce | None = None) -> str:
    """The question with its evidence and the earlier questions, as the text that opens a prompt."""
    shown = shown or ExhibitsOnce()
    parts = [
        part for each in earlier for part in (_evidence(each, shown), section("earlier_question", each.text))
    ]
    parts += [_evidence(question, shown), question.today, section("question", question.text)]
    return "\n\n".join(filter(None, parts))


def _evidence(question: Question, shown: ExhibitsOnce) -> str:
    notices = section("notices", *question.notices, instructions("images") if question.images else "")
    return f"{shown(question.exhibits)}\n\n{notices}".strip()


def _outline(question: Question, shown: ExhibitsOnce) -> str:
    """A question's evidence, with each attachment's name and size in place of its text."""
    marks = {image.mark for image in question.images}

    def size(content: str) -> str:
        return "an image" if content in marks else counted(len(content.splitlines()), "line")

    names = [
        f"{one_line(each.label)} ({size(each.content)})"
        for each in question.attached[:_MAX_ATTACHMENTS_NAMED]
    ]
    if more := len(question.attached) - len(names):
        names.append(f"and {more:,} more")
    pasted = _evidence(replace(question, attached=(), images=()), shown)
    return f"{section('attachments', bulleted(names))}\n\n{pasted}".strip()


def _summary(debate: EarlierDebate, *, with_objections: bool = False) -> str:
    objections = section("objections", bulleted(debate.objections)) if with_objections else ""
    return from_a_seat(
        "earlier_debate", f"Question: {debate.question.text}", f"Verdict: {debate.verdict}", objections
    )


def _clarification(clarification: Clarification) -> str:
    reply = f"The user said: {clarification.reply}" if clarification.reply else "The user skipped this."
    return section("clarification", f"The Judge asked: {clarification.question}", reply)


def drift_section(drift: Sequence[Drift]) -> str:
    return section(
        "drift", bulleted(f'"{each.quote}": {each.text}' if each.quote else each.text for each in drift)
    )


def _labels(exchange: Exchange) -> str:
    """A key to the labels by which objections name the Answerer's code, since it never saw them."""
    named = exchange.exhibits if exchange.objections else ()
    whose = "its" if exchange.given else "your"
    return section(f"{whose}_code_as_the_critic_knows_it", bulleted(each.legend for each in named))


def answer_section(exchange: Exchange) -> str:
    return from_a_seat("given_answer" if exchange.given else "answerer", exchange.answer)


def _target(objection: Objection, claim: str | None) -> str:
    if objection.exhibit:
        return f", against [{objection.exhibit}]"
    return f', against "{claim}"' if claim else ""


def _standing(quote: Quote) -> str:
    if quote.slight:
        return "TOO SHORT to verify"
    return f"verified, {quote.place}" if quote.verified else "NOT FOUND in any exhibit or result"


def objections_section(exchange: Exchange) -> str:
    """The objections, with no word of who raised them: a model gives way too easily to the user."""
    return section(
        "objections",
        *(
            from_a_seat(
                "objection",
                f"O{objection.number} ({objection.severity}){_target(objection, claim)}",
                objection.text,
                *(f"Put another way: {wording}" for wording in objection.other_wordings),
                *(f"Quote ({_standing(quote)}): {quote.text}" for quote in objection.quotes),
            )
            for objection, claim in exchange.objections
        ),
    )


def for_grouper(question: str, answers: Sequence[str]) -> list[Message]:
    """The prompt that asks which answers mean the same."""
    return briefing(
        instructions("group"), section("question", question), from_a_seat("answers", numbered(answers))
    )


def for_extractor(question: str, response: str) -> list[Message]:
    """The prompt that asks for the short answer in a response, for grading."""
    return briefing(instructions("extract"), section("question", question), section("response", response))


def for_scorer(
    setting: str, part: str | None, proposals: Sequence[str], earlier: Sequence[Candidate], focus: str
) -> list[Message]:
    system = f"{instructions('score')}\n\n{section('your_focus', focus)}".strip()
    return briefing(
        system,
        setting,
        section("the_proposals_answer_only_this_part", part or ""),
        section("last_round", scored_section(earlier)),
        instructions("score_again") if earlier else "",
        proposals_section(proposals),
    )


def verdict_instructions(task: str, *more_fields: str, on_a_position: bool = False) -> str:
    """The instructions of a seat that writes the verdict: its task, and the fields of its reply."""
    fields = ("stance_field", "ruling_fields") if on_a_position else ("answer_fields",)
    return "\n".join([task, "", instructions("conclude", *fields, "verdict_fields"), *more_fields])


def proposals_section(texts: Sequence[str]) -> str:
    return "\n\n".join(
        from_a_seat("proposal", f"Proposal {number}", text) for number, text in enumerate(texts, 1)
    )


def scored_section(candidates: Sequence[Candidate]) -> str:
    return "\n\n".join(
        from_a_seat(
            "candidate",
            f"Candidate {number}",
            section("text", each.text),
            "Scores of 10: accuracy {:.1f}, completeness {:.1f}, safety {:.1f}.".format(*each.combined),
            bulleted(sorted(marks.suggestion for marks in each.marks if marks.suggestion)),
        )
        for number, each in enumerate(candidates, 1)
    )
