"""A round table: a vote, then rounds of reading the others and reconsidering, then the Judge's synthesis."""

from collections.abc import Sequence

from madcap_tui import events
from madcap_tui.panels import Position
from madcap_tui.protocols import forms, panel_briefs
from madcap_tui.protocols.polling import Poll
from madcap_tui.protocols.rephrasing import rephrase
from madcap_tui.protocols.stage import Stage
from madcap_tui.replies import Ballot
from madcap_tui.rules import agreement


async def roundtable(stage: Stage) -> None:
    await rephrase(stage)
    first = Poll(stage, 1)
    positions = (await first.take(first.first_ballot, hear_all=True)).positions
    for number in range(2, stage.state.round_limit + 2):
        if agreement.of_positions(positions) >= agreement.ENOUGH:
            break
        positions = (await _reconsider(Poll(stage, number), positions)).positions
    prompt = panel_briefs.for_synthesis(stage.setting, stage.shuffled(positions))
    verdict = await stage.judge.ask(stage.verdict_place, prompt, forms.conclusion())
    stage.conclude(verdict, needs_human=agreement.of_positions(positions) < agreement.ENOUGH)


async def _reconsider(poll: Poll, positions: Sequence[Position]) -> events.Tallied:
    stage = poll.stage
    own = dict(zip(stage.members, positions, strict=False))
    others = {
        member: [
            each for each in stage.shuffled(positions, reader) if each is not own.get(member) and each.answer
        ]
        for reader, member in enumerate(stage.members)
    }

    async def ballot_of(member: str) -> Ballot:
        prompt = panel_briefs.for_reconsiderer(stage.setting, own[member], others[member])
        return await stage.members[member].ask(poll.place(member), prompt, forms.ballot(reconsidered=True))

    shown = {member: [each.member for each in read] for member, read in others.items()}
    return await poll.take(ballot_of, hear_all=True, shown=shown)
