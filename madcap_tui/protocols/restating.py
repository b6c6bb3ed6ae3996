"""The bottleneck: an answer becomes neutral claims, checked for drift before any Critic reads them."""

from collections.abc import Sequence
from contextlib import suppress

from madcap_tui import events
from madcap_tui.domain import Drift, Passage
from madcap_tui.protocols import briefs, forms
from madcap_tui.protocols.stage import Stage
from madcap_tui.rules.drift.check import align
from madcap_tui.seats import Place, SeatError


async def restate(stage: Stage, number: int) -> None:
    if stage.state.rounds[number - 1].restated:
        return
    exchange = stage.lifted_exchanges()[number - 1]
    claims = await _claims(stage, Place(f"round{number}/restate", "restate", number), exchange.answer)
    passages = align(exchange.answer, claims)
    found = _firm(passages)
    if found:
        # A mend that fails leaves the drift standing, where it is shown and caps the label.
        with suppress(SeatError):
            mended = await _mended(stage, number, claims, passages)
            realigned = align(exchange.answer, mended)
            if _losses(realigned) < _losses(passages):
                claims, passages = mended, realigned
    stage.emit(
        events.Restated(
            round=number,
            claims=tuple(claims),
            exhibits=tuple(exchange.exhibits),
            passages=tuple(passages),
            mended=tuple(drift for drift in found if drift not in _firm(passages)),
        )
    )


async def _claims(stage: Stage, place: Place, text: str, drift: Sequence[Drift] = ()) -> list[str]:
    prompt = briefs.for_restater(stage.question.text, text, drift)
    return list(dict.fromkeys((await stage.restater.ask(place, prompt, forms.restatement(text))).claims))


async def _mended(stage: Stage, number: int, claims: list[str], passages: list[Passage]) -> list[str]:
    """The claims, with those of the drifted passages written again, each in its passage's place."""
    drifted = [passage for passage in passages if _firm([passage])]
    part = "\n\n".join(passage.source for passage in drifted)
    fresh = await _claims(stage, Place(f"round{number}/mend", "mend", number), part, _firm(drifted))
    replacements: dict[Passage, list[str]] = {passage: [] for passage in drifted}
    for row in align(part, fresh):
        home = next((passage for passage in drifted if row.source in passage.source), drifted[-1])
        replacements[home] += [fresh[claim - 1] for claim in row.claims]
    return list(
        dict.fromkeys(
            claim
            for passage in passages
            for claim in replacements.get(passage, [claims[kept - 1] for kept in passage.claims])
        )
    )


def _firm(passages: Sequence[Passage]) -> list[Drift]:
    return [drift for passage in passages for drift in passage.drift if drift.firm]


def _losses(passages: Sequence[Passage]) -> int:
    """Dropped sentences count too, or leaving a hard sentence out would pass for mending it."""
    return sum(drift.kind != "added" for passage in passages for drift in passage.drift)
