"""Scripted members, the same on every run. They show how the rules behave, not how any model does."""

from random import Random

from madcap_tui.measure.lab.votes_file import RecordedVote
from madcap_tui.voting.rules import Panel, Vote

_ACCURACY = {"scripted-1": 0.85, "scripted-2": 0.75, "scripted-3": 0.6, "scripted-4": 0.7, "scripted-5": 0.65}
_OPTIONS = "ABCD"
_SHARED_LUCK = 0.4
"""How often a member finds a question exactly as hard as the others do."""
_SHARED_ERRORS = 0.5
"""How often a wrong member falls for the question's own trap."""

PANEL = Panel(dict.fromkeys(_ACCURACY, frozenset()))


def multiple_choice(count: int, seed: int) -> list[RecordedVote]:
    """Members of unequal skill, who share some errors and overstate their confidence."""
    random = Random(seed)

    def question(number: int) -> RecordedVote:
        gold, *wrong = random.sample(_OPTIONS, len(_OPTIONS))
        difficulty = random.random()

        def vote(accuracy: float) -> Vote:
            if (difficulty if random.random() < _SHARED_LUCK else random.random()) < accuracy:
                return Vote(gold, round(random.uniform(0.8, 1), 2))
            error = wrong[0] if random.random() < _SHARED_ERRORS else random.choice(wrong)
            return Vote(error, round(random.uniform(0.7, 1), 2))

        return RecordedVote(number, {member: vote(accuracy) for member, accuracy in _ACCURACY.items()}, gold)

    return [question(number) for number in range(1, count + 1)]


def estimates(count: int, seed: int) -> list[RecordedVote]:
    """Each member names a number close to the truth, but for one, in turn, that is far off and certain."""
    random = Random(seed)

    def question(number: int) -> RecordedVote:
        truth = random.randint(20, 80)
        votes = {member: Vote(str(round(random.gauss(truth, 0.8))), 0.8) for member in PANEL.members}
        votes[PANEL.members[number % len(PANEL)]] = Vote(str(truth * 10), 1.0)
        return RecordedVote(number, votes, str(truth))

    return [question(number) for number in range(1, count + 1)]


def near_enough(answer: str, gold: str) -> bool:
    """Within the scatter of the honest estimates."""
    return abs(int(answer) - int(gold)) <= 3
