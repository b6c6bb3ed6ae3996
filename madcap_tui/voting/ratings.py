"""Turns the user's rating of a run into training data for the voting rules."""

from collections.abc import Iterator, Sequence
from itertools import product

from madcap_tui.core import events
from madcap_tui.core.panels import Position
from madcap_tui.core.state import RunState
from madcap_tui.voting.equality import certainly_differ, same_answer
from madcap_tui.voting.rules import RatedVote, Vote


def rated_votes(state: RunState) -> Iterator[RatedVote]:
    """The run's votes with what its rating says of them. Only first ballots count: they were blind."""
    rated, decision = state.last(events.Rated), state.decision
    if not (rated and rated.rating and decision) or decision.opinion or state.last(events.JudgeDeparted):
        return
    finals = state.final_polls
    # One wrong part makes a compound answer wrong, and the rating does not say which.
    if len(finals) > 1 and rated.rating == "wrong":
        return
    for final in finals:
        first = next(poll for poll in state.all(events.Tallied) if poll.part == final.part)
        if (answer := rated.right_answer or final.tally.leader) is None:
            continue
        heard = [each for each in first.positions if each.status != "not waited for"]
        votes = {each.member: Vote(each.cluster, each.confidence) for each in heard}
        leading = [
            each.answer for each in final.positions if each.answer and each.cluster == final.tally.leader
        ]
        cluster = _cluster_of([answer] if rated.right_answer else leading, heard)
        if cluster or all(certainly_differ(each.answer, answer) for each in heard if each.answer):
            yield RatedVote(
                votes, cluster or answer, right=rated.rating == "right" or bool(rated.right_answer)
            )
        elif rated.right_answer and (wrong := _cluster_of(leading, heard)):
            # A member may have given the right answer in other words: only the leader is surely wrong.
            yield RatedVote(votes, wrong, right=False)


def _cluster_of(wordings: Sequence[str], positions: Sequence[Position]) -> str | None:
    for position, wording in product(positions, wordings):
        if position.answer and same_answer(position.answer, wording):
            return position.cluster
    return None
