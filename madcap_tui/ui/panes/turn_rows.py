"""How each turn of the transcript reads."""

import math
import time
from collections.abc import Iterator

from textual.content import Content
from textual.visual import Visual

from madcap_tui.domain import Objection
from madcap_tui.export import wording
from madcap_tui.run_state import RunState, Turn
from madcap_tui.text import counted
from madcap_tui.ui.panes.base import RULING_STYLES
from madcap_tui.ui.prose import prose
from madcap_tui.ui.sheet import Row, line, plain


def turn_rows(turn: Turn, state: RunState, *, thinking: bool) -> Iterator[Visual]:
    who = plain(wording.speaker(turn, state), f"bold ${turn.role}")
    yield Row(Content.assemble(who, plain(f" {wording.activity(turn)}", "$muted"), "  ", standing(turn)))
    if turn.thinking:
        yield line(
            f"{'▾' if thinking else '▸'} thinking, {counted(len(turn.thinking.split()), 'word')}",
            "italic $muted",
        )
        if thinking:
            yield line(turn.thinking.strip(), "italic $muted", "  ")
    yield from _body(turn, state)
    if turn.trouble:
        yield line(turn.trouble, "$error" if turn.status == "failed" else "$warning")


def standing(turn: Turn) -> Content:
    if turn.status != "live":
        marks = {"stopped": plain("■ stopped, incomplete", "$warning"), "failed": plain("✗ failed", "$error")}
        return marks.get(turn.status, Content())
    if turn.waiting is None:
        return plain("●", "$accent")
    if turn.waiting.on == "retry":
        return plain(f"trying again in {max(0, math.ceil(turn.waiting.until - time.time()))} s", "$warning")
    return plain("queued" if turn.waiting.on == "queued" else "waiting for the model…", "italic $muted")


def objection_rows(objection: Objection, state: RunState) -> Iterator[Visual]:
    outcome = state.decision.outcomes.get(objection.number) if state.decision else None
    ruled = plain(f"  {outcome.status}", RULING_STYLES[outcome.status]) if outcome else Content()
    aim = plain(wording.aim(objection), "bold" if objection.severity == "major" else "$muted")
    lead = plain(f"O{objection.number} ", "bold $critic")
    yield Row(Content.assemble(aim, ruled, "\n", plain(objection.text)), lead)


def _body(turn: Turn, state: RunState) -> Iterator[Visual]:
    match turn.step:
        case "answer":
            yield from prose(turn.text)
        case "critique":
            yield from _critique(turn, state)
        case "restate":
            yield from _restatement(turn, state)
        case "rephrase":
            yield from _rephrasing(turn, state)
        case "verdict" if answer := wording.arriving(turn, "answer"):
            superseded = turn.key != state.verdict_key
            yield line(f"Superseded: {answer}" if superseded else answer, "$muted" if superseded else "")
        case "note" | "match":
            if text := wording.arriving(turn, "text"):
                yield line(text, "italic")
            if state.noted and turn is next(reversed(state.turns.values())):
                yield line(state.noted.summary, "$muted")


def _rephrasing(turn: Turn, state: RunState) -> Iterator[Visual]:
    text = wording.arriving(turn, "text")
    if wording.arriving(turn, "action") == "clarify":
        yield line(text)
        for each in state.clarifications:
            if each.question == text and each.answered:
                yield line(each.reply or "skipped", "$muted", "You: ")
    elif text:
        yield line(text, "$muted")


def _restatement(turn: Turn, state: RunState) -> Iterator[Visual]:
    if restated := state.rounds[turn.round - 1].restated:
        yield line(wording.restatement_summary(restated, state), "$muted")
    elif claims := wording.arriving_list(turn, "claims"):
        yield line(f"{counted(len(claims), 'claim')} so far", "$muted")


def _critique(turn: Turn, state: RunState) -> Iterator[Visual]:
    if (critiqued := state.rounds[turn.round - 1].critiqued) and turn.status == "done":
        own = [objection for objection in critiqued.objections if turn.critic in objection.critics]
        for objection in own:
            if objection.critics[0] == turn.critic:
                yield from objection_rows(objection, state)
            else:
                yield line(f"Also raised O{objection.number}.", "$muted")
        if not own:
            yield line("No objections.", "$success")
        return
    for arriving in wording.arriving_list(turn, "objections"):
        if isinstance(arriving, dict) and arriving.get("text"):
            yield line(str(arriving["text"]), "", "•  ", "$critic")
