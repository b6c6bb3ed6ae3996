"""Restates an answer as neutral claims for the Critics, and checks them for drift.

Finished paragraphs are restated while the Answerer is still writing, so that only the last is waited for.
"""

import asyncio
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import chain, pairwise
from typing import Self

from madcap_tui.checks.fidelity.check import align, mended_claims, with_changes
from madcap_tui.core import events
from madcap_tui.core.domain import Drift
from madcap_tui.core.steps import Step
from madcap_tui.core.text import digest
from madcap_tui.engine import memory
from madcap_tui.engine.gather import gather_all
from madcap_tui.engine.prompts import Exchange
from madcap_tui.engine.seat import Place
from madcap_tui.engine.second_reading import checked_and_mended, compare
from madcap_tui.engine.sections import numbered
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.debate import prompts, replies
from madcap_tui.parsing.cutting import blocks, finished_part, is_lead_in, shortfall, worth_a_call

# Enough of the answer before a part to tell what its first words refer to.
_CONTEXT_LENGTH = 200
_GIVEN_PART_LENGTH = 2_500


class StreamingRestater:
    """Restates an answer as it streams. Enter it before the Answerer starts, then call `finish`."""

    def __init__(self, stage: Stage, number: int) -> None:
        self._stage, self._number = stage, number
        self._begun: dict[str, asyncio.Task[list[str]]] = {}
        self._abandoned: list[asyncio.Task[list[str]]] = []
        # Parsing the whole answer at each line would take quadratic time, so it waits for this much text.
        self._next_length = 0.0

    async def __aenter__(self) -> Self:
        self._stage.journal.listeners.append(self._on_event)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stage.journal.listeners.remove(self._on_event)
        self._abandon()
        await asyncio.gather(*self._abandoned, return_exceptions=True)

    async def finish(self) -> None:
        stage, number = self._stage, self._number
        if stage.state.rounds[number - 1].restated:
            return
        exchange = lifted_exchanges(stage)[number - 1]
        text = exchange.answer
        edges = [*(_even_cuts(text) if exchange.given else self._cuts_in(text)), len(text)]
        parts = await gather_all(
            self._part(text, start, end) for start, end in pairwise(edges) if text[start:end].strip()
        )
        stage.emit(await _restated(stage, number, chain.from_iterable(parts)))

    def _on_event(self, event: events.Event) -> None:
        stage, key = self._stage, f"round{self._number}/answer"
        if not isinstance(event, events.Streamed | events.TryFailed) or event.key != key:
            return
        turn = stage.state.turns[key]
        if isinstance(event, events.TryFailed) or event.restart:
            self._abandon()
        elif "\n" in turn.text[-len(event.text) - 1 :] and self._may_begin(thinking_seen=bool(turn.thinking)):
            finished = finished_part(turn.text).strip()
            if len(finished) >= self._next_length:
                self._cut(finished)

    def _cut(self, finished: str) -> None:
        """Begin to restate what is new in `finished`, if that is enough."""
        stage = self._stage
        if self._number > 1:
            lifted_exchanges(stage)
        # On a copy, so that code in a reply that is then discarded takes no label.
        text, _ = deepcopy(stage.exhibits).lift_from_answer(finished)
        start = self._cuts_in(text)[-1]
        if worth_a_call(text, start):
            stage.emit(events.AnswerCut(round=self._number, start=start, end=len(text), digest=digest(text)))
            self._part(text, start, len(text))
            start = len(text)
        self._next_length = len(finished) + shortfall(text, start)

    def _may_begin(self, *, thinking_seen: bool) -> bool:
        stage = self._stage
        might_be_thinking = not thinking_seen and stage.gateway.may_think_unmarked(stage.answerer.name)
        is_needed = self._number <= stage.state.round_limit
        return is_needed and not might_be_thinking and stage.gateway.has_free_slot(stage.restater.name)

    def _cuts_in(self, text: str) -> list[int]:
        """The offsets at which `text` was cut, from 0. A cut counts while the text before it is the same."""
        edges = [0]
        for cut in self._stage.state.all(events.AnswerCut):
            if (cut.round, cut.start) == (self._number, edges[-1]) and cut.digest == digest(text[: cut.end]):
                edges.append(cut.end)
        return edges

    def _part(self, text: str, start: int, end: int) -> asyncio.Task[list[str]]:
        key = f"round{self._number}/restate{start}-{digest(text[:end])}"
        if key not in self._begun:
            place = Place(key, Step.RESTATE, self._number)
            part = _claims(self._stage, place, text[start:end].strip(), before=_last_paragraphs(text[:start]))
            self._begun[key] = asyncio.create_task(part)
        return self._begun[key]

    def _abandon(self) -> None:
        self._next_length = 0.0
        while self._begun:
            _, task = self._begun.popitem()
            task.cancel()
            self._abandoned.append(task)


async def check_claims(stage: Stage, draft: events.Restated) -> events.Restated:
    """Have the second reader check a restatement, and mend it once if it drifted."""
    number = draft.round
    text = lifted_exchanges(stage)[number - 1].answer

    async def check(restated: events.Restated, name: str) -> events.Restated:
        claims, place = restated.claims, Place(f"round{number}/{name}", Step.READ, number)
        prompt = prompts.for_claims_reader(stage.question.text, text, claims)
        texts = [text, "\n".join(claims), numbered(claims)]
        found = await compare(stage, place, stage.state.rewriting_turns(number), prompt, texts)
        passages = (
            with_changes(restated.passages, claims, found.changes) if found.was_made else restated.passages
        )
        return restated.model_copy(update={"reading": found.reading, "passages": tuple(passages)})

    async def mend(first: events.Restated) -> events.Restated:
        place = Place(f"round{number}/restate-again", Step.MEND, number)
        drift = [each for each in first.drift if each.firm]
        fresh = await _restated(stage, number, await _claims(stage, place, text, drift=drift))
        return await _restated(stage, number, mended_claims(text, first, fresh))

    return await checked_and_mended(draft, check, mend)


def lifted_exchanges(stage: Stage) -> list[Exchange]:
    """The debate's exchanges, each with its code lifted out. Lifting in order keeps labels stable."""
    exchanges = [
        replace(exchange, answer=prose, exhibits=exhibits)
        for exchange in memory.exchanges(stage.state)
        for prose, exhibits in [stage.exhibits.lift_from_answer(exchange.answer)]
    ]
    # The user may have objected during a reply that was then cut short.
    late = [(each, None) for each in stage.state.objections if each.round > len(exchanges)]
    return [*exchanges[:-1], replace(exchanges[-1], objections=[*exchanges[-1].objections, *late])]


def _even_cuts(text: str) -> list[int]:
    """Where to cut an answer that came whole, so that its parts are restated at once and fit in a reply."""
    edges, end = [0], 0
    for block in blocks(text):
        end += len(block)
        if end - edges[-1] >= _GIVEN_PART_LENGTH and not is_lead_in(block):
            edges.append(end)
    return edges


def _last_paragraphs(text: str) -> str:
    paragraphs, kept = list(blocks(text)), ""
    while paragraphs and len(kept) < _CONTEXT_LENGTH:
        kept = paragraphs.pop() + kept
    return kept.strip()


async def _claims(
    stage: Stage, place: Place, text: str, *, before: str = "", drift: Sequence[Drift] = ()
) -> list[str]:
    prompt = prompts.for_restater(stage.question.text, text, before=before, drift=drift)
    return (await stage.restater.ask(place, prompt, replies.restatement(text))).claims


async def _restated(stage: Stage, number: int, claims: Iterable[str]) -> events.Restated:
    exchange, distinct = lifted_exchanges(stage)[number - 1], tuple(dict.fromkeys(claims))
    # In a thread, since a long answer takes long enough to stall the keys.
    passages = await asyncio.to_thread(align, exchange.answer, distinct, stage.question.text)
    return events.Restated(
        round=number, claims=distinct, exhibits=tuple(exchange.exhibits), passages=tuple(passages), mended=()
    )
