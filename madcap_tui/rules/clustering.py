"""Groups the ballots of a vote that give the same answer."""

from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, product

from madcap_tui.rules.canonical import contradict, form_of, same_answer

_Group = frozenset[str]
_Relation = Callable[[str, str], bool]


def could_merge(one: str, other: str) -> bool:
    """False when no model's word would put the two answers in one cluster."""
    return not contradict(form_of(one), form_of(other))


def cluster(answers: Sequence[str], pairs: Iterable[tuple[int, int]] = ()) -> list[int]:
    """For each answer, the index of its cluster's representative, which is its shortest wording.

    `pairs` are the indices of answers that a model called the same.
    """
    vouched = {frozenset((answers[one], answers[other])) for one, other in pairs}

    def confirmed(one: str, other: str) -> bool:
        return frozenset((one, other)) in vouched and could_merge(one, other)

    groups = [frozenset({answer}) for answer in set(answers)]
    groups = _joined(groups, by=_same_form, provided=could_merge)
    # "Redis is faster" and "Postgres is faster" both state "faster", so a chain of matches is not enough.
    groups = _joined(groups, by=same_answer, provided=same_answer)
    groups = _joined(groups, by=confirmed, provided=could_merge)
    leaders = {
        answer: answers.index(min(group, key=lambda text: (len(text), text)))
        for group in groups
        for answer in group
    }
    return [leaders[answer] for answer in answers]


def _same_form(one: str, other: str) -> bool:
    return form_of(one).key == form_of(other).key and could_merge(one, other)


def _joined(groups: list[_Group], by: _Relation, provided: _Relation) -> list[_Group]:
    """A chain of groups is joined whole or not at all: "5" has no reason to prefer "5 km" to "5 m"."""
    joined: list[_Group] = []
    for chain in _chains(groups, by):
        if all(provided(*pair) for two in combinations(chain, 2) for pair in product(*two)):
            joined.append(frozenset().union(*chain))
        else:
            joined += chain
    return joined


def _chains(groups: list[_Group], related: _Relation) -> list[list[_Group]]:
    chains: list[list[_Group]] = []
    for group in groups:
        touched = [c for c in chains if any(related(*pair) for other in c for pair in product(group, other))]
        chains = [chain for chain in chains if chain not in touched]
        chains.append([group, *(other for chain in touched for other in chain)])
    return chains
