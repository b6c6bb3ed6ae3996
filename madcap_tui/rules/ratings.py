"""What a rated vote teaches the `calibrated` rule."""

from collections.abc import Iterator

from madcap_tui import events
from madcap_tui.rules.canonical import certainly_differ, same_answer
from madcap_tui.rules.consensus import Rating, Vote
from madcap_tui.run_state import RunState


def taught(state: RunState) -> Iterator[Rating]:
    """Only first ballots count, since later ones were cast after reading the others'."""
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
        cluster = next(
            (each.cluster for each in heard if each.answer and same_answer(each.answer, answer)), None
        )
        votes = {each.member: Vote(each.cluster, each.confidence) for each in heard}
        rivals = (each.answer for each in heard if each.answer and each.cluster != final.tally.leader)
        if rated.right_answer and not cluster and not all(certainly_differ(each, answer) for each in rivals):
            # A member may have given the right answer in other words: only the leader is surely wrong.
            yield Rating(votes, final.tally.leader or answer, right=False)
        else:
            right = rated.rating == "right" or rated.right_answer is not None
            yield Rating(votes, cluster or answer, right=right)
