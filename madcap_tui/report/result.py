"""Splits a run's result into the same parts for the screen, the terminal, a copy and every export."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from madcap_tui.checks import ledger
from madcap_tui.core.domain import Decision, Exhibit, GivenOutcome, Label
from madcap_tui.core.state import Round, RunState
from madcap_tui.parsing.citations import as_earlier, cited, is_short, without_labels
from madcap_tui.parsing.markdown.parser import markdown

CONCEDED_TITLE = "What the debate changed"
_MARK = "**Superseded: this code is not in the final answer.**"
_GIVEN: dict[GivenOutcome | None, str] = {
    "stood": "The given answer STOOD.",
    "amended": "The given answer was AMENDED. The verdict and its label are for the corrected answer.",
    "unsettled": "The given answer is UNSETTLED. The debate did not show that it stands.",
    "fell": "The given answer FELL. The verdict and its label are for the answer that replaces it.",
}


@dataclass(frozen=True)
class ResultParts:
    """The parts of a result, in the order in which they are read."""

    given: str
    """What became of the answer that the user gave, in a plain line. Empty if none was given."""
    question: str
    """As it was debated. Plain text."""
    answer: str
    """The ruling in a sentence or two. A vote's is a ballot, and so plain text."""
    explanation: str
    """Markdown."""
    conceded: list[str]
    """The major objections that changed the position, each as the Judge summed it up. Plain text."""
    accepted: list[str]
    """The minor objections that the Judge folded into the ruling. Plain text."""
    position_title: str
    position: str
    """The Answerer's final answer, whole, in Markdown. Empty where the ruling is all that there is."""
    uncertainty: str
    label: Label
    exhibits: list[Exhibit]
    """The user's pasted blocks that the parts above cite by label. Each is to be shown under its label."""
    stored_exhibits: list[Exhibit]
    """Those that the stored texts cite, with the short ones that the parts above have in place."""


def result_parts(state: RunState) -> ResultParts | None:
    if not (decision := state.decision):
        return None
    question = state.rephrased.text if state.rephrased else ""
    folded_in = (each for each in state.objections if decision.outcomes[each.number].status == "accepted")
    accepted = [readable(each.text, state) for each in folded_in]
    # Where no Judge ruled, the ruling is the answer itself.
    position = final_position(state, decision) if decision.label.judged else ""
    if position.strip() == decision.answer and decision.stance != "overrules":
        position = ""
    stored = [question, decision.answer, decision.explanation, position, decision.uncertainty]
    short, links = [*filter(is_short, _pasted(state))], [link.text for link in decision.label.chain]
    parts = [without_labels(text, short) if cited(text, short) else text for text in stored]
    question, answer, explanation, position, uncertainty = parts
    return ResultParts(
        given=_GIVEN.get(decision.given_answer, ""),
        question=question,
        answer=answer,
        explanation=explanation,
        conceded=_conceded(state, decision),
        accepted=accepted,
        position_title=_position_title(state, decision),
        position=position,
        uncertainty=uncertainty,
        label=decision.label,
        exhibits=cited("\n".join([*parts, *links]), _pasted(state)),
        stored_exhibits=cited("\n".join([*stored, *links]), _pasted(state)),
    )


def _conceded(state: RunState, decision: Decision) -> list[str]:
    # Code that was replaced stays out of a result, and so do the user's words, which the Judge may quote.
    replaced = [each for each in _written(state) if each.content.strip() not in decision.position]
    return [
        readable(as_earlier(outcome.reason or each.text, replaced), state)
        if each.critics
        else "The user's objection was conceded."
        for each in state.objections
        if each.severity == "major" and (outcome := decision.outcomes[each.number]).status == "conceded"
    ]


def final_position(state: RunState, decision: Decision) -> str:
    """Give the Answerer's final answer. A verdict of 1.0.0 has none, so the last answer stands in."""
    if decision.position or not (rounds := state.answered_rounds):
        return decision.position
    return ledger.final_position(state, decision.outcomes) if state.is_debate else rounds[-1].answer or ""


def readable(text: str, state: RunState, shown: Collection[Exhibit] = ()) -> str:
    """Replace the label of each exhibit that is not `shown` by a name that leads to it."""
    # What the user pasted stays theirs, even where an answer repeats it.
    text = without_labels(text, [each for each in _pasted(state) if each not in shown])
    answers = [each.answer or "" for each in state.answered_rounds]
    answers += [state.decision.position] if state.decision and state.decision.position else []
    return without_labels(text, [each for each in _written(state) if each not in shown], answers=answers)


def _written(state: RunState) -> list[Exhibit]:
    return [each for turn in state.rounds if turn.restated for each in turn.restated.exhibits]


def _pasted(state: RunState) -> tuple[Exhibit, ...]:
    return state.rephrased.exhibits if state.rephrased else ()


def _position_title(state: RunState, decision: Decision) -> str:
    title = "The chosen candidate" if state.started.mode == "review" else "The Answerer's final position"
    if state.started.answer and len(state.answered_rounds) == 1:
        title = "The given answer"
    match decision.stance:
        case "overrules":
            return f"{title}, which the Judge OVERRULES"
        case "amends":
            return f"{title}, upheld as amended above"
        case "upholds":
            return f"{title}, upheld"
    return title


def with_superseded_marked(earlier: Round, state: RunState) -> str:
    """Give the round's answer with a line above each such block."""
    answer, last = earlier.answer or "", next(reversed(state.answered_rounds), earlier)
    if answer == last.answer:
        return answer
    final = final_position(state, state.decision) if state.decision else last.answer or ""
    kept = {token.content.strip() for token in markdown().parse(final) if token.type == "fence"}
    lines = re.split(r"\r\n?|\n", answer)
    for token in markdown().parse(answer):
        if token.type == "fence" and token.map and token.content.strip() not in kept:
            margin, fence, rest = lines[token.map[0]].partition(token.markup)
            next_margin = re.sub(r"[^>\s]", " ", margin)
            lines[token.map[0]] = f"{margin}{_MARK}\n{next_margin}{fence}{rest}"
    return "\n".join(lines)
