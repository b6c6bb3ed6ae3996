"""Builds the question and the earlier debates that seats get, and fits them into their contexts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from madcap_tui.core import events
from madcap_tui.core.domain import OWN_WORDS, Decision, Exhibit, Image, Offer, ReceiptLine
from madcap_tui.core.errors import UsageError
from madcap_tui.core.state import RunState
from madcap_tui.core.text import estimate_tokens, one_line
from madcap_tui.engine.prompts import EarlierDebate, Exchange, Question
from madcap_tui.engine.sections import instructions
from madcap_tui.parsing.exhibits import Exhibits

MEMORY_TOKENS = 32_000
# Kept free for the instructions, the debate itself and the reply; at most half of a small context.
DEBATE_TOKENS = 8_000
_WRAPPING_TOKENS = 12
_MAX_NOTICES = 20


def as_asked(state: RunState, exhibits: Exhibits, without_secrets: Callable[[str], str]) -> Question:
    """The question in the user's words, with what they pasted lifted out as exhibits."""
    attachments = state.started.attachments
    exhibits.admit(attachments.exhibits)
    asked, pasted = exhibits.lift_from_question(state.started.question)
    told = [line for line in attachments.receipt if line.unread or line.tell_seats]
    notices = [_notice(line) for line in told[:_MAX_NOTICES]]
    if len(told) > _MAX_NOTICES:
        notices.append(f"The same holds for {len(told) - _MAX_NOTICES:,} more files.")
    names = (one_line(without_secrets(Path(each).name)) for each in state.started.repos)
    notices += (f"The repository {name} is open to be read." for name in names)
    notices += (f"The seats can call the outside tool {each}." for each in state.started.tool_servers)
    today = f"Today is {state.started.at.astimezone():%Y-%m-%d}."
    return Question(asked, attachments.exhibits, pasted, notices, attachments.images, today)


def as_debated(asked: Question, rephrased: events.Rephrased) -> Question:
    """The question as the debaters get it: rephrased, with the user's words only if substance was lost."""
    question = replace(asked, text=rephrased.text)
    if not rephrased.own_words:
        return question
    own_words = Exhibit(label=OWN_WORDS, content=rephrased.own_words, language="text")
    return replace(
        question, pasted=[*asked.pasted, own_words], notices=[*asked.notices, instructions("own_words")]
    )


def _notice(line: ReceiptLine) -> str:
    if line.unread:
        return one_line(f"The user also gave {line.name}, which could not be sent to you: {line.detail}")
    return one_line(f"About {line.name}: {line.detail}")


def _verdict(state: RunState, decision: Decision) -> str:
    """An earlier verdict's text, with its position unless the remembered answers hold that."""
    position = "" if state.rounds else decision.position
    return f"{decision.answer}\n\n{decision.explanation}\n\n{position}".strip()


def exchanges(state: RunState) -> list[Exchange]:
    """Each answer of a run, with the objections that it drew."""
    return [
        Exchange(
            each.answer,
            [(objection, state.claim_of(objection)) for objection in each.objections],
            each.restated.exhibits if each.restated else (),
            given=state.is_given(each.number),
        )
        for each in state.rounds
        if each.answer is not None
    ]


def earlier_debates(
    states: Iterable[RunState], exhibits: Exhibits, without_secrets: Callable[[str], str]
) -> list[EarlierDebate]:
    return [
        EarlierDebate(
            as_debated(as_asked(state, exhibits, without_secrets), state.rephrased),
            exchanges(state) if state.is_debate else exchanges(state)[-1:],
            _verdict(state, decision),
            [
                f"O{each.number} ({decision.outcomes[each.number].status}): {each.text}"
                for each in state.objections
            ],
        )
        for state in states
        if state.rephrased and (decision := state.decision)
    ]


def unread(states: Iterable[RunState]) -> tuple[str, ...]:
    """The files of a conversation that were never sent, then or later."""
    lines = {line.name: line for state in states for line in state.started.attachments.receipt}
    return tuple(name for name, line in lines.items() if line.unread)


def images_of(questions: Iterable[Question]) -> list[Image]:
    """The images of a conversation, each once, in the order in which they were attached."""
    return list(dict.fromkeys(image for question in questions for image in question.images))


def fit_conversation(
    question: Question,
    earlier: Sequence[EarlierDebate],
    answerer: Offer,
    seats: Iterable[Offer],
    given: str = "",
) -> events.Recalled:
    """Decide which earlier debates fit the seats' contexts. Raises if the question alone does not."""
    smallest = min(seats, key=_room)
    used = _tokens(question) + estimate_tokens(given)
    if used > _room(smallest):
        raise UsageError(
            f"The question and its attachments take about {used:,} tokens, but {smallest.seat} has room for "
            f"{_room(smallest):,}: its context is {smallest.context_tokens:,}, and the debate needs "
            "the rest. Attach less, open a folder with --repo in place of -f, or seat a model with a "
            "larger context."
        )
    kept = whole = memory = 0
    for debate in reversed(earlier):
        summary = estimate_tokens(" ".join([debate.verdict, *debate.objections]))
        if used + _tokens(debate.question) + summary > _room(smallest):
            break
        used, kept = used + _tokens(debate.question) + summary, kept + 1
    for debate in reversed(earlier[len(earlier) - kept :]):
        memory += sum(estimate_tokens(exchange.answer) for exchange in debate.exchanges)
        memory += estimate_tokens(" ".join([debate.verdict, *debate.objections]))
        if memory > min(MEMORY_TOKENS, _room(answerer) - used):
            break
        whole += 1
    return events.Recalled(forgotten=len(earlier) - kept, shrunk=kept - whole)


def trim_conversation(earlier: Sequence[EarlierDebate], fit: events.Recalled) -> list[EarlierDebate]:
    """Drop the oldest debates and shrink the next, as `fit` says."""
    kept = earlier[fit.forgotten :]
    return [*(replace(debate, exchanges=()) for debate in kept[: fit.shrunk]), *kept[fit.shrunk :]]


def context_size(offer: Offer) -> int:
    """A model's context in tokens. One that is unknown sets no limit."""
    return offer.context_tokens or 10**9


def _room(offer: Offer) -> int:
    context = context_size(offer)
    return context - min(DEBATE_TOKENS, context // 2)


def _tokens(question: Question) -> int:
    images = sum(image.tokens for image in question.images)
    return (
        estimate_tokens(question.text)
        + images
        + sum(estimate_tokens(each.label + each.content) + _WRAPPING_TOKENS for each in question.exhibits)
    )
