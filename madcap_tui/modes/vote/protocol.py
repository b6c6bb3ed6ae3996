"""A vote: each member answers alone, equal answers are counted together, and a rule picks the winner."""

from madcap_tui.core import events
from madcap_tui.core.replies import Verdict
from madcap_tui.engine.concluding import conclude
from madcap_tui.engine.gather import gather_all
from madcap_tui.engine.stage import Stage
from madcap_tui.modes.vote.choosing import choose_among, proposals_in
from madcap_tui.modes.vote.polling import Poll
from madcap_tui.modes.vote.verifying import verifier_disagreed, verify


async def play(stage: Stage) -> None:
    parts: tuple[str | None, ...] = stage.rephrased.parts or (None,)
    polls = await gather_all(_vote_on(stage, number, part) for number, part in enumerate(parts, 1))
    passed = all(poll.tally.passed for poll in polls)
    await conclude(
        stage, _verdict(stage, polls), judged=False, needs_human=verifier_disagreed(stage) or not passed
    )


async def _vote_on(stage: Stage, part: int, question: str | None) -> events.Tallied:
    poll = Poll(stage, 1, part, question)
    tallied = await poll.take(poll.first_ballot)
    if stage.rephrased.open_ended and not tallied.tally.passed and len(tallied.tally.clusters) > 1:
        tallied = await choose_among(Poll(stage, 2, part, question), tallied)
    if tallied.tally.passed:
        await verify(stage, tallied)
    return tallied


def _verdict(stage: Stage, polls: list[events.Tallied]) -> Verdict:
    """The winning answers, each with the reasoning of its most trusted backer. It takes no further call."""
    answers = (f"{poll.question or ''} {_outcome(poll)}".strip() for poll in polls)
    reasons = (_reasoning(stage, poll) for poll in polls if poll.tally.leader and not poll.tally.tied)
    return Verdict(answer="\n".join(answers), explanation="\n\n".join(reasons))


def _reasoning(stage: Stage, poll: events.Tallied) -> str:
    """The winner's reasoning. For a chosen proposal that is its author's, which holds the design or code."""
    if poll.round == 1:
        return next(each.reasoning for each in poll.positions if each.member == poll.tally.top_backer)
    proposed = Poll(stage, 1, poll.part).taken
    assert proposed
    return next(each.reasoning for each in proposals_in(proposed) if each.answer == poll.tally.leader)


def _outcome(poll: events.Tallied) -> str:
    tally = poll.tally
    if tally.leader is None and poll.round > 1:
        return "No consensus: the members chose no proposal on its merits."
    if tally.leader is None:
        return "No consensus: no member gave an answer."
    if tally.tied:
        return "No consensus: the leading answers are tied."
    return tally.leader if tally.passed else f"No consensus. The leading answer is: {tally.leader}"
