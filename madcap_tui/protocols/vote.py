"""A vote: each member answers alone, equal answers are counted together, and a rule picks the winner."""

import re

from madcap_tui import events
from madcap_tui.protocols import forms, panel_briefs
from madcap_tui.protocols.polling import Poll, clustered, equal_pairs
from madcap_tui.protocols.rephrasing import rephrase
from madcap_tui.protocols.stage import Stage
from madcap_tui.protocols.together import everyone, or_failure
from madcap_tui.replies import Ballot, Verdict
from madcap_tui.seats import Place, SeatError


async def vote(stage: Stage) -> None:
    rephrased = await rephrase(stage)
    parts: tuple[str | None, ...] = rephrased.parts or (None,)
    polls = await everyone(_vote_on(stage, number, part) for number, part in enumerate(parts, 1))
    passed = all(poll.tally.passed for poll in polls) and all(
        check.agrees for check in stage.state.all(events.Verified)
    )
    answer = "\n".join(
        f"{poll.question} {_outcome(poll)}" if poll.question else _outcome(poll) for poll in polls
    )
    reasoning = (
        each.reasoning for poll in polls for each in poll.positions if each.member == poll.tally.spokesman
    )
    stage.conclude(
        Verdict(answer=answer, explanation="\n\n".join(reasoning)), judged=False, needs_human=not passed
    )


async def _vote_on(stage: Stage, part: int, question: str | None) -> events.Tallied:
    poll = Poll(stage, 1, part, question)
    tallied = await poll.take(poll.first_ballot)
    assert stage.state.rephrased
    if stage.state.rephrased.open_ended and not tallied.tally.passed and len(tallied.tally.clusters) > 1:
        tallied = await _choose_among(Poll(stage, 2, part, question), tallied)
    if tallied.tally.passed and not stage.state.is_opinion:
        await _verify(stage, tallied)
    return tallied


async def _choose_among(poll: Poll, proposed: events.Tallied) -> events.Tallied:
    """No two answers to an open-ended question are the same, so the members vote on one another's."""
    stage = poll.stage
    positions = {each.member: each for each in proposed.positions}
    authors = [cluster.members[0] for cluster in proposed.tally.clusters]
    shown = {member: stage.shuffled(authors, reader) for reader, member in enumerate(stage.members)}

    async def pick(member: str) -> tuple[int | None, Ballot]:
        proposals = [
            f"{positions[author].answer}\n\n{positions[author].reasoning}" for author in shown[member]
        ]
        prompt = panel_briefs.for_chooser(stage.setting, poll.question, proposals)
        ballot = await stage.members[member].ask(poll.place(member), prompt, forms.choice(len(proposals)))
        number = re.fullmatch(r"\D*(\d{1,2})\W*", ballot.answer or "")
        return int(number[1]) if number and 1 <= int(number[1]) <= len(proposals) else None, ballot

    picks = (
        {}
        if poll.taken
        else dict(
            zip(
                stage.members,
                await everyone(or_failure(pick(member)) for member in stage.members),
                strict=True,
            )
        )
    )
    # Readers who all take the same place in different orders have judged the place, not the proposal.
    places = [each[0] for each in picks.values() if isinstance(each, tuple) and each[0]]
    by_place = len(places) > 1 and len(set(places)) == 1

    async def ballot_of(member: str) -> Ballot:
        if isinstance(picked := picks[member], SeatError):
            raise picked
        number, ballot = picked
        answer = positions[shown[member][number - 1]].answer if number and not by_place else None
        return ballot.model_copy(update={"answer": answer})

    return await poll.take(ballot_of, hear_all=True, shown=shown)


async def _verify(stage: Stage, tallied: events.Tallied) -> None:
    winner = tallied.tally.leader
    if not (stage.verifier and winner) or any(
        each.part == tallied.part for each in stage.state.all(events.Verified)
    ):
        return
    key = f"part{tallied.part}/verify"
    prompt = panel_briefs.for_verifier(stage.setting, tallied.question, winner)
    own = (await stage.verifier.ask(Place(key, "verify"), prompt, forms.ballot())).answer
    stage.emit(
        events.Verified(
            part=tallied.part, answer=own, agrees=await equal(stage, f"{key}/cluster", own, winner)
        )
    )


async def equal(stage: Stage, key: str, one: str | None, other: str) -> bool:
    if one is None:
        return False
    return len(set(clustered([one, other], await equal_pairs(stage, key, [one, other])).values())) == 1


def _outcome(poll: events.Tallied) -> str:
    tally = poll.tally
    if tally.leader is None:
        return (
            "No consensus: no member gave an answer."
            if poll.round == 1
            else "No consensus: the members chose no proposal on its merits."
        )
    if tally.passed:
        return tally.leader
    return (
        "No consensus: the leading answers are tied."
        if tally.tied
        else f"No consensus. The leading answer is: {tally.leader}"
    )
