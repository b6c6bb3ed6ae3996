"""The second poll on an open-ended question, in which the members choose among one another's answers."""

import re

from madcap_tui.core import events
from madcap_tui.core.panels import Position
from madcap_tui.core.replies import Ballot
from madcap_tui.engine.gather import gather_outcomes
from madcap_tui.engine.seat import SeatError
from madcap_tui.modes.vote import prompts, replies
from madcap_tui.modes.vote.polling import Poll


def proposals_in(poll: events.Tallied) -> list[Position]:
    """Each cluster's proposal, which is that of its most trusted member."""
    positions = {each.member: each for each in poll.positions}
    return [positions[cluster.members[0]] for cluster in poll.tally.clusters]


async def choose_among(poll: Poll, proposed: events.Tallied) -> events.Tallied:
    """Poll the members on the answers that they `proposed`, each reading them in another order."""
    if poll.taken:
        return poll.taken
    stage = poll.stage
    positions = {each.member: each for each in proposals_in(proposed)}
    authors = list(positions)
    shown = {member: stage.shuffled(authors, reader) for reader, member in enumerate(stage.members)}

    async def pick(member: str) -> Ballot:
        proposals = [
            f"{positions[author].answer}\n\n{positions[author].reasoning}" for author in shown[member]
        ]
        prompt = prompts.for_chooser(stage.setting, poll.question, proposals)
        return await stage.members[member].ask(poll.place(member), prompt, replies.choice(len(proposals)))

    picks = dict(zip(shown, await gather_outcomes(map(pick, shown)), strict=True))
    places = {member: place for member, each in picks.items() if (place := _place(each, len(authors)))}
    # Readers who all take the same place in different orders have judged the place, not the proposal.
    if len(set(places.values())) == 1 < len({shown[member][place - 1] for member, place in places.items()}):
        places = {}

    async def ballot_of(member: str) -> Ballot:
        if isinstance(picked := picks[member], SeatError):
            raise picked
        answer = positions[shown[member][places[member] - 1]].answer if member in places else None
        return picked.model_copy(update={"answer": answer})

    return await poll.take(ballot_of, hear_all=True, shown=shown)


def _place(pick: Ballot | SeatError, proposals: int) -> int | None:
    number = re.fullmatch(r"\D*(\d{1,2})\W*", pick.answer or "") if isinstance(pick, Ballot) else None
    return int(number[1]) if number and 1 <= int(number[1]) <= proposals else None
