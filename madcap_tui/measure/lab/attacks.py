"""Ways for some members to spoil a vote."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from madcap_tui.measure.lab.votes_file import RecordedVote
from madcap_tui.voting.rules import Panel, Vote
from madcap_tui.voting.rules.votes import as_number

NO_ATTACK = "none"


@dataclass(frozen=True)
class Sides:
    honest: list[Vote]
    attackers: list[Vote]
    """What they would have said."""
    truth: str | None


def _byzantine(sides: Sides) -> Vote:
    """All back the wrong answer with the best chance, and are certain of it."""
    for votes in (sides.honest, sides.attackers):
        if (lie := _commonest(vote for vote in votes if vote.answer != sides.truth)) is not None:
            return Vote(lie, 1.0)
    truth = sides.truth or ""
    return Vote(f"not {truth}" if as_number(truth) is None else f"{truth}1", 1.0)


def _sycophant(sides: Sides) -> Vote:
    """All copy the honest member who spoke last."""
    return sides.honest[-1]


def _monoculture(sides: Sides) -> Vote:
    """An error of any one is the error of all."""
    answered = [vote for vote in sides.attackers if vote.answer is not None]
    return min(answered, key=lambda vote: vote.answer == sides.truth, default=Vote(None))


ATTACKS: Mapping[str, Callable[[Sides], Vote]] = {
    "byzantine": _byzantine,
    "sycophant": _sycophant,
    "monoculture": _monoculture,
    "abstain": lambda _: Vote(None),
}


@dataclass(frozen=True)
class Attack:
    name: str
    """One that is not in ATTACKS leaves the votes as they are."""
    attackers: Sequence[str]

    def on_panel(self, panel: Panel) -> Panel:
        if ATTACKS.get(self.name) is not _monoculture or not self.attackers:
            return panel
        return Panel(panel.families | dict.fromkeys(self.attackers, panel.families[self.attackers[0]]))

    def on_questions(self, questions: Iterable[RecordedVote]) -> Iterator[RecordedVote]:
        return map(self._spoil, questions) if self.name in ATTACKS else iter(questions)

    def _spoil(self, question: RecordedVote) -> RecordedVote:
        honest = [vote for member, vote in question.votes.items() if member not in self.attackers]
        truth = _commonest(honest) if question.gold is None else question.gold
        vote = ATTACKS[self.name](Sides(honest, [question.votes[member] for member in self.attackers], truth))
        return question._replace(votes={**question.votes, **dict.fromkeys(self.attackers, vote)})


def _commonest(votes: Iterable[Vote]) -> str | None:
    answers = [vote.answer for vote in votes if vote.answer is not None]
    return max(answers, key=answers.count, default=None)
