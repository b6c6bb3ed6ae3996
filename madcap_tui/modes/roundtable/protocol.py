"""A round table: a vote, then rounds of reading the others and reconsidering, then the Judge's synthesis."""

from collections.abc import Sequence

from madcap_tui.core import events
from madcap_tui.core.panels import Position
from madcap_tui.core.replies import Ballot
from madcap_tui.engine import schemas
from madcap_tui.engine.concluding import conclude
from madcap_tui.engine.looking import ask_with_looks
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.roundtable import prompts
from madcap_tui.modes.vote.polling import Poll
from madcap_tui.modes.vote.replies import ballot
from madcap_tui.modes.vote.verifying import verifier_disagreed, verify
from madcap_tui.voting import agreement
from madcap_tui.voting.equality import certainly_differ, gives_another_figure


async def play(stage: Stage) -> None:
    latest = positions = (await _open(Poll(stage, 1))).positions
    for number in range(2, stage.state.round_limit + 2):
        if agreement.of_positions(positions) >= agreement.ENOUGH or not any(each.answer for each in latest):
            break
        positions = (await _reconsider(Poll(stage, number), latest)).positions
        # A member who fails has no vote, but what it last said still gets a hearing.
        latest = tuple(
            old if new.status == "failed" else new for old, new in zip(latest, positions, strict=True)
        )
    agreed, final = agreement.of_positions(positions) >= agreement.ENOUGH, stage.state.final_polls[0]
    if agreed:
        await verify(stage, final)
    prompt = prompts.for_synthesis(stage.setting, stage.shuffled(latest))
    verdict = await ask_with_looks(
        stage, stage.judge, stage.verdict_place, prompt, schemas.conclusion(of_a_panel=True), may_look=False
    )
    if agreed and (verdict.departs or _contradicts(verdict.answer, final.tally.leader or "")):
        stage.emit_once(events.JudgeDeparted())
    basis = "\n\n".join(f"{each.answer}\n{each.reasoning}" for each in latest if each.answer)
    await conclude(stage, verdict, needs_human=verifier_disagreed(stage) or not agreed, basis=basis)


async def _open(poll: Poll) -> events.Tallied:
    """Take the first poll, reusing the ballots of a vote that was taken to this round table."""
    carried = {each.member: each for each in poll.stage.state.started.carried if each.answer}

    async def ballot_of(member: str) -> Ballot:
        return Ballot(**dict(carried[member])) if member in carried else await poll.first_ballot(member)

    return await poll.take(ballot_of, hear_all=True)


def _contradicts(synthesis: str, answer: str) -> bool:
    """Whether the synthesis certainly differs from `answer`. The second reader looks for the rest."""
    return certainly_differ(synthesis, answer) or gives_another_figure(synthesis, answer)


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
        prompt = prompts.for_reconsiderer(stage.setting, own[member], others[member])
        return await ask_with_looks(
            stage, stage.members[member], poll.place(member), prompt, ballot(reconsidered=True)
        )

    shown = {member: [each.member for each in read] for member, read in others.items()}
    return await poll.take(ballot_of, hear_all=True, shown=shown)
