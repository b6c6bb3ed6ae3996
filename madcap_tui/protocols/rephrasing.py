"""The Judge strips the slant from the question, asking the user first if it must."""

from collections.abc import Sequence
from contextlib import suppress

from madcap_tui import events
from madcap_tui.domain import PANEL_MODES, Drift
from madcap_tui.protocols import briefs, forms
from madcap_tui.protocols.stage import Stage
from madcap_tui.replies import Rephrasing
from madcap_tui.seats import Place, SeatError

MOST_CLARIFICATIONS = 3


async def rephrase(stage: Stage) -> None:
    state = stage.state
    if state.rephrased:
        return
    if corrected := state.started.corrected_question:
        rephrased = events.Rephrased(text=corrected, opinion=state.started.opinion)
    else:
        reply, drift = await _checked(stage, await _clarified(stage))
        voting = {"opinion": reply.kind == "opinion", "open_ended": reply.open_ended, "parts": _parts(reply)}
        rephrased = events.Rephrased(
            text=reply.text, drift=tuple(drift), **(voting if _for_a_vote(stage) else {})
        )
    stage.emit(rephrased)


def _for_a_vote(stage: Stage) -> bool:
    return stage.state.started.mode in (*PANEL_MODES, "review")


def _own_words(stage: Stage) -> str:
    return "\n".join([stage.asked, *(each.reply for each in stage.state.clarifications if each.reply)])


def _parts(reply: Rephrasing) -> tuple[str, ...]:
    """If the parts are too many, or drift from the question, it is voted on whole."""
    from madcap_tui.rules.drift.check import check_rephrasing

    parts = tuple(dict.fromkeys(filter(None, reply.parts)))
    usable = 1 < len(parts) <= forms.MOST_PARTS and not check_rephrasing(reply.text, " ".join(parts))
    return parts if usable else ()


async def _checked(stage: Stage, reply: Rephrasing) -> tuple[Rephrasing, list[Drift]]:
    from madcap_tui.rules.drift.check import check_rephrasing

    own_words = _own_words(stage)
    if drift := check_rephrasing(own_words, reply.text):
        with suppress(SeatError):
            second = await _ask(stage, Place("rephrase/mend", "mend"), may_clarify=False, lost=drift)
            if len(remaining := check_rephrasing(own_words, second.text)) < len(drift):
                return second, remaining
    return reply, drift


async def _clarified(stage: Stage) -> Rephrasing:
    clarifications = stage.state.clarifications
    while True:
        if waiting := stage.state.open_clarification:
            stage.emit(
                events.ClarificationAnswered(reply=await stage.ask_user(waiting) if stage.ask_user else None)
            )
        may_clarify = (
            stage.ask_user is not None
            and len(clarifications) < MOST_CLARIFICATIONS
            and all(each.reply for each in clarifications)
        )
        reply = await _ask(
            stage, Place(f"rephrase{len(clarifications) + 1}", "rephrase"), may_clarify=may_clarify
        )
        if reply.action == "rephrase":
            return reply
        options = tuple(dict.fromkeys(filter(None, reply.options)))[: forms.MOST_OPTIONS]
        stage.emit(events.ClarificationAsked(question=reply.text, options=options))


async def _ask(stage: Stage, place: Place, *, may_clarify: bool, lost: Sequence[Drift] = ()) -> Rephrasing:
    prompt = briefs.for_rephraser(
        stage.asked,
        stage.evidence,
        stage.state.clarifications,
        stage.earlier,
        may_clarify=may_clarify,
        for_a_vote=_for_a_vote(stage),
        lost=lost,
    )
    subject = " ".join([_own_words(stage), *(each.text for each in stage.earlier_questions)])
    form = forms.rephrasing(subject, may_clarify=may_clarify, for_a_vote=_for_a_vote(stage))
    return await stage.judge.ask(place, prompt, form)
