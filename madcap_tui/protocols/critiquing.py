"""The Critics attack the claims, all at once and blind to one another."""

from contextlib import suppress
from itertools import combinations

from madcap_tui import events
from madcap_tui.domain import Objection
from madcap_tui.protocols import briefs, forms
from madcap_tui.protocols.stage import Stage
from madcap_tui.protocols.together import survivors
from madcap_tui.replies import Restatement
from madcap_tui.rules.ledger import identical_pairs, merged
from madcap_tui.seats import Place, SeatError


async def critique(stage: Stage, number: int) -> None:
    state = stage.state
    if state.rounds[number - 1].critiqued:
        return
    critics = range(1, len(stage.critics) + 1)
    replies = await survivors(_attack(stage, number, critic) for critic in critics)
    raised = [objection for reply in replies for objection in reply]
    distinct = merged(raised, identical_pairs(raised))
    repeats = await _repeats(stage, number, distinct)
    objections = merged(distinct, repeats, first=len(state.objections) + 1)
    stage.emit(events.Critiqued(round=number, objections=tuple(objections)))


async def _attack(stage: Stage, number: int, critic: int) -> list[Objection]:
    seat, persona = stage.critics[critic - 1]
    readings = [
        briefs.Reading(
            Restatement(claims=list(each.restated.claims)),
            each.restated.exhibits,
            _own_critique(stage, each.number, critic),
        )
        for each in stage.state.rounds
        if each.restated
    ]
    claims = len(readings[-1].restatement.claims)
    prompt = briefs.for_critic(
        stage.question, stage.earlier_questions, readings, stage.state.notes_sent or (), persona
    )
    reply = await seat.ask(
        Place(_key(number, critic), "critique", number, critic), prompt, forms.critique(claims)
    )
    return [
        Objection(
            number=0,
            round=number,
            claim=raised.claim if 1 <= raised.claim <= claims else None,
            text=raised.text,
            severity=raised.severity,
            critics=(critic,),
        )
        for raised in reply.objections
    ]


def _key(number: int, critic: int) -> str:
    return f"round{number}/critic{critic}"


def _own_critique(stage: Stage, number: int, critic: int) -> str:
    turn = stage.state.turns.get(_key(number, critic))
    return turn.text if turn and turn.status == "done" else ""


async def _repeats(stage: Stage, number: int, objections: list[Objection]) -> list[tuple[int, int]]:
    """Shared words prove little, so the Judge is asked, but only when two Critics attack one claim."""
    if any(
        one.claim == other.claim and one.critics != other.critics
        for one, other in combinations(objections, 2)
    ):
        with suppress(SeatError):
            place = Place(f"round{number}/merge", "merge", number)
            reply = await stage.restater.ask(
                place, briefs.for_merger(objections), forms.duplicates(len(objections))
            )
            return [(repeat.objection, repeat.same_as) for repeat in reply.repeats]
    return []
