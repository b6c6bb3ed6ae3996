"""The bottleneck: an answer becomes neutral claims, checked for drift before any Critic reads them.

Finished paragraphs are restated while the Answerer is still writing, so that only the last is waited for.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from itertools import pairwise
from typing import Self

from madcap_tui import events
from madcap_tui.domain import Drift, Passage
from madcap_tui.protocols import briefs, forms
from madcap_tui.protocols.stage import Stage
from madcap_tui.protocols.together import everyone
from madcap_tui.rules.cutting import finished_part, worth_a_call
from madcap_tui.rules.reading import anonymous
from madcap_tui.seats import Place, SeatError
from madcap_tui.text import digest


class Restating:
    """Enter it before the Answerer starts on round `number`, and call `finish` once it has ended."""

    def __init__(self, stage: Stage, number: int) -> None:
        self._stage, self._number = stage, number
        self._begun: dict[str, asyncio.Task[list[str]]] = {}
        self._abandoned: list[asyncio.Task[list[str]]] = []

    async def __aenter__(self) -> Self:
        self._stage.listeners.append(self._heard)
        return self

    async def __aexit__(self, *_: object) -> None:
        self._stage.listeners.remove(self._heard)
        self._abandon()
        await asyncio.gather(*self._abandoned, return_exceptions=True)

    async def finish(self) -> None:
        stage, number = self._stage, self._number
        if stage.state.rounds[number - 1].restated:
            return
        exchange = stage.lifted_exchanges()[number - 1]
        text = exchange.answer
        edges = [*self._cuts_in(text), len(text)]
        parts = await everyone(
            self._part(text, start, end) for start, end in pairwise(edges) if text[start:end].strip()
        )
        claims, passages, mended = await _checked(
            stage, number, text, list(dict.fromkeys(claim for part in parts for claim in part))
        )
        stage.emit(
            events.Restated(
                round=number,
                claims=claims,
                exhibits=tuple(exchange.exhibits),
                passages=passages,
                mended=mended,
            )
        )

    def _heard(self, event: events.Event) -> None:
        stage, key = self._stage, f"round{self._number}/answer"
        if not isinstance(event, events.Streamed | events.TryFailed) or event.key != key:
            return
        turn = stage.state.turns[key]
        if isinstance(event, events.TryFailed) or event.restart:
            self._abandon()
        elif "\n" in turn.text[-len(event.text) - 1 :] and self._may_begin(thinking_seen=bool(turn.thinking)):
            if self._number > 1:
                stage.lifted_exchanges()
            # On a copy, so that code in a reply that is then discarded takes no label.
            text, _ = deepcopy(stage.exhibits).lift_from_answer(anonymous(finished_part(turn.text)))
            start = self._cuts_in(text)[-1]
            if worth_a_call(text, start):
                stage.emit(
                    events.AnswerCut(round=self._number, start=start, end=len(text), digest=digest(text))
                )
                self._part(text, start, len(text))

    def _may_begin(self, *, thinking_seen: bool) -> bool:
        stage = self._stage
        might_be_thinking = not thinking_seen and stage.answerer.may_think_unmarked
        return self._number <= stage.state.round_limit and not might_be_thinking and stage.restater.is_free

    def _cuts_in(self, text: str) -> list[int]:
        """From 0. A cut counts only while the text before it is still the same."""
        edges = [0]
        for cut in self._stage.state.all(events.AnswerCut):
            if (cut.round, cut.start) == (self._number, edges[-1]) and cut.digest == digest(text[: cut.end]):
                edges.append(cut.end)
        return edges

    def _part(self, text: str, start: int, end: int) -> asyncio.Task[list[str]]:
        key = f"round{self._number}/restate{start}-{digest(text[:end])}"
        if key not in self._begun:
            place = Place(key, "restate", self._number)
            self._begun[key] = asyncio.create_task(_claims(self._stage, place, text[start:end].strip()))
        return self._begun[key]

    def _abandon(self) -> None:
        while self._begun:
            _, task = self._begun.popitem()
            task.cancel()
            self._abandoned.append(task)


async def _claims(stage: Stage, place: Place, text: str, drift: Sequence[Drift] = ()) -> list[str]:
    prompt = briefs.for_restater(stage.question.text, text, drift)
    return (await stage.restater.ask(place, prompt, forms.restatement(text))).claims


async def _checked(
    stage: Stage, number: int, text: str, claims: list[str]
) -> tuple[tuple[str, ...], tuple[Passage, ...], tuple[Drift, ...]]:
    """The claims after at most one mend, aligned with the text, and the drift that the mend cured."""
    passages = await _aligned(text, claims)
    found = _firm(passages)
    if found:
        # A mend that fails leaves the drift standing, where it is shown and caps the label.
        with suppress(SeatError):
            mended = await _mended(stage, number, claims, passages)
            realigned = await _aligned(text, mended)
            if _losses(realigned) < _losses(passages):
                claims, passages = mended, realigned
    return tuple(claims), tuple(passages), tuple(drift for drift in found if drift not in _firm(passages))


async def _aligned(text: str, claims: Sequence[str]) -> list[Passage]:
    from madcap_tui.rules.drift.check import align

    # In a thread, since a long answer takes long enough to stall the keys.
    return await asyncio.to_thread(align, text, claims)


async def _mended(stage: Stage, number: int, claims: list[str], passages: list[Passage]) -> list[str]:
    """The claims, with those of the drifted passages written again, each in its passage's place."""
    drifted = [passage for passage in passages if _firm([passage])]
    part = "\n\n".join(passage.source for passage in drifted)
    fresh = await _claims(stage, Place(f"round{number}/mend", "mend", number), part, _firm(drifted))
    replacements: dict[Passage, list[str]] = {passage: [] for passage in drifted}
    for row in await _aligned(part, fresh):
        home = next((passage for passage in drifted if row.source in passage.source), drifted[-1])
        replacements[home] += [fresh[claim - 1] for claim in row.claims]
    kept = {passage: [claims[claim - 1] for claim in passage.claims] for passage in passages}
    return list(dict.fromkeys(claim for part in (kept | replacements).values() for claim in part))


def _firm(passages: Sequence[Passage]) -> list[Drift]:
    return [drift for passage in passages for drift in passage.drift if drift.firm]


def _losses(passages: Sequence[Passage]) -> int:
    """Dropped sentences count too, or leaving a hard sentence out would pass for mending it."""
    return sum(drift.kind != "added" for passage in passages for drift in passage.drift)
