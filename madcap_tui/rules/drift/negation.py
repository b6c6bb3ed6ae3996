"""Statements that a restatement turned round.

Counting negations would cry wolf: "won't scale" may become "scales poorly", and "not cheap" "expensive".
So a flip is reported only when the other side says the very thing that was denied, and has no negative word
of its own that could stand for the denial.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from madcap_tui.domain import Drift
from madcap_tui.rules.drift.conditions import is_conditional
from madcap_tui.rules.drift.statement import Comparison, Side
from madcap_tui.rules.wording import negative_words as cues
from madcap_tui.rules.wording.vocabulary import IDEAS, idea_of, ideas
from madcap_tui.rules.wording.words import NOT, stems

_REACH = 80
"""How many characters a negation can govern."""
_MOST_CLAUSES = 60
"""In a longer passage, which clause restates which is guesswork."""


@dataclass(frozen=True)
class _Denial:
    quote: str
    scope: tuple[str, ...]
    """The ideas denied, the nearest first."""
    indirect: bool
    """Only the very same words can contradict it."""


@dataclass(frozen=True)
class _Clause:
    text: str
    ideas: frozenset[str]
    denials: tuple[_Denial, ...]

    @cached_property
    def hints(self) -> set[str]:
        """Words with a negative sense, such as "poorly" and "only"."""
        return {hint.lower() for hint in cues.NEGATIVE_SENSE.findall(self.text)}


class _Stance:
    """What one side of a passage says and denies, clause by clause."""

    def __init__(self, side: Side) -> None:
        self.clauses = [
            _Clause(text, frozenset(_plain_ideas(text)), tuple(_denials(text)))
            for statement in side.statements
            if statement.asserts and statement.form == "prose"
            for text in cues.CLAUSE_BREAK.split(statement.text)
        ]
        self.ideas = {idea for clause in self.clauses for idea in clause.ideas}
        self.denied = {idea for each in self.clauses for denial in each.denials for idea in denial.scope[:2]}


def negation_drift(passage: Comparison) -> Iterator[Drift]:
    if not (_may_deny(passage.source) or _may_deny(passage.claims)):
        return
    source, claims = _Stance(passage.source), _Stance(passage.claims)
    if len(source.clauses) + len(claims.clauses) > _MOST_CLAUSES:
        return
    for verb, side, other in (("lost the", source, claims), ("added a", claims, source)):
        for clause in side.clauses:
            if _is_contradicted(clause, side, other):
                yield Drift(kind="negation", text=f'{verb} negation in "{clause.denials[0].quote}"')


def _may_deny(side: Side) -> bool:
    return bool(cues.NEGATION.search(side.text)) or not all(idea_of(stem)[1] for stem in stems(side.text))


def _plain_ideas(text: str) -> list[str]:
    # Korean shows where its verb ends only by the negation after it, so that has to stay.
    found = [idea for idea in ideas(cues.NEGATION.sub(" 않 ", text)) if idea != NOT]
    return [idea for idea in found if idea not in cues.WEAK_IDEAS]


def _denials(clause: str) -> Iterator[_Denial]:
    tentative = is_conditional(clause) or cues.CONTRAST.search(clause) is not None
    for cue in cues.NEGATION.finditer(clause):
        before, after = (
            clause[max(0, cue.start() - _REACH) : cue.start()],
            clause[cue.end() : cue.end() + _REACH],
        )
        behind = _plain_ideas(f"{before.rstrip()} 않")[::-1]
        if cue["backward"]:
            scope, quote = behind, f"{before}{cue[0]}".split()[-3:]
        else:
            scope, quote = (
                _plain_ideas(after) or behind,
                [*before.split()[-1:], *f"{cue[0]}{after}".split()[:4]],
            )
        indirect = tentative or cues.INDIRECT_NEGATION.match(cue[0]) is not None
        yield _Denial(" ".join(quote).strip(".,!"), tuple(scope[:4]), indirect)
    words = clause.split()
    for at, word in enumerate(words):
        for idea, affirms in map(idea_of, stems(word)):
            if not affirms:
                # What "stops being optional" is needed.
                undone = cues.NEGATIVE_SENSE.search(" ".join(words[max(0, at - 2) : at])) is not None
                yield _Denial(word.strip(".,!"), (idea,), tentative or undone)


def _is_contradicted(clause: _Clause, side: _Stance, other: _Stance) -> bool:
    # Two negations in a clause may cancel: "never deploy without tests".
    if len(clause.denials) != 1 or not clause.denials[0].scope:
        return False
    # So may a pair across a condition: "if you can't test it, you can't fix it" is "fixing needs testing".
    if not other.denied and any(
        own is not clause and own.denials and is_conditional(own.text) for own in side.clauses
    ):
        return False
    rivals = _rivals(clause, other)
    return (
        bool(rivals)
        and not any(rival.denials for rival in rivals)
        and not any(_may_carry(candidate, clause, side) for candidate in other.clauses)
        and not _has_own_source(rivals[0], clause, side)
        and _affirms(rivals[0], clause, side, other)
    )


def _rivals(clause: _Clause, other: _Stance) -> list[_Clause]:
    """The clauses of the other side that come closest to speaking of what this one denies."""
    head = clause.denials[0].scope[0]
    rivals = [rival for rival in other.clauses if head in rival.ideas or _rewords_verb(rival, clause)]
    closest = max((len(rival.ideas & clause.ideas) for rival in rivals), default=0)
    return [rival for rival in rivals if len(rival.ideas & clause.ideas) == closest]


def _rewords_verb(rival: _Clause, clause: _Clause) -> bool:
    """Whether it affirms the same in other words: "can't keep the deposit", "may withhold the deposit"."""
    head = clause.denials[0].scope[0]
    if len(rival.ideas & clause.ideas) < max(2, len(clause.ideas) - 2):
        return False
    favourable = head in cues.FAVOURABLE_IDEAS and (rival.ideas - clause.ideas) & cues.FAVOURABLE_IDEAS
    return bool(favourable or (cues.CANNOT.search(clause.text) and cues.CAN.search(rival.text)))


def _may_carry(candidate: _Clause, clause: _Clause, side: _Stance) -> bool:
    """Whether the other side's clause is negative in a way of its own, and about nothing else."""
    negative = bool(candidate.hints.difference(*(own.hints for own in side.clauses))) or any(
        side.denied.isdisjoint(denial.scope[:2]) for denial in candidate.denials
    )
    closest = max(len(candidate.ideas & own.ideas) for own in side.clauses)
    return negative and len(candidate.ideas & clause.ideas) == closest


def _has_own_source(rival: _Clause, clause: _Clause, side: _Stance) -> bool:
    """In "reads scale, but writes don't scale", "reads scale" restates the other clause."""
    shared = rival.ideas & clause.ideas
    head = clause.denials[0].scope[0]
    return any(
        own is not clause
        and (head in own.ideas or head not in rival.ideas)
        and len(rival.ideas & own.ideas) >= len(shared)
        and not (own.denials and head in own.denials[0].scope[:1])
        for own in side.clauses
    )


def _affirms(rival: _Clause, clause: _Clause, side: _Stance, other: _Stance) -> bool:
    """Whether nothing new in the rival could be the opposite of something denied."""
    denial = clause.denials[0]
    if denial.indirect:
        return side.ideas == other.ideas
    if _rewords_verb(rival, clause):
        return True
    if rival.ideas <= side.ideas:
        # A denial that was left out whole is no flip: "use Redis, not the Redis cluster".
        return len(rival.ideas & clause.ideas) >= min(2, len(clause.ideas), len(rival.ideas))
    # The new words may oppose the rest of the scope: "no data is lost", "all data is preserved".
    return all(idea in other.ideas or idea not in IDEAS for idea in denial.scope[:3])
