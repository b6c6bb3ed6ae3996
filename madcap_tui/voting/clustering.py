"""Groups the ballots of a vote that give the same answer."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, combinations, product, starmap

from madcap_tui.voting.equality import adds_to, certainly_differ, has_condition, same_answer
from madcap_tui.voting.equality.parsing import parse_answer

_Wordings = frozenset[str]
_Relation = Callable[[str, str], bool]


def could_merge(one: str, other: str) -> bool:
    """Whether a model's word may put the two answers in one cluster: they do not certainly differ."""
    return not certainly_differ(one, other)


def cluster(answers: Sequence[str], pairs: Iterable[tuple[int, int]] = ()) -> list[int]:
    """For each answer, the index of the wording that stands for its cluster.

    `pairs` are the indices of answers that a model called the same.
    """
    model_pairs = {frozenset((answers[one], answers[other])) for one, other in pairs}

    def confirmed(one: str, other: str) -> bool:
        return frozenset((one, other)) in model_pairs and could_merge(one, other)

    groups = [frozenset({answer}) for answer in set(answers)]
    groups = _joined(groups, by=_same_form, provided=_same_form)
    groups = _joined(groups, by=same_answer, provided=same_answer)
    groups = _joined(groups, by=confirmed, provided=could_merge)
    wordings = {group: answers.index(_wording(group, answers)) for group in groups}
    leaders = {answer: leader for group, leader in wordings.items() for answer in group}
    return [leaders[answer] for answer in answers]


def _wording(group: _Wordings, answers: Sequence[str]) -> str:
    """Pick the cluster's wording: the commonest, then the shortest, but none that omits a condition."""

    def rank(answer: str) -> tuple[bool, int, int, str]:
        others = (other for other in group if not same_answer(other, answer))
        lacks = any(
            adds_to(other, answer) or has_condition(other) > has_condition(answer) for other in others
        )
        return lacks, -sum(_same_form(answer, other) for other in answers), len(answer), answer

    return min(group, key=rank)


def _same_form(one: str, other: str) -> bool:
    return parse_answer(one).key == parse_answer(other).key


def _joined(groups: list[_Wordings], by: _Relation, provided: _Relation) -> list[_Wordings]:
    """Merge the groups that `by` connects, if all their answers meet `provided`: "5" is "5 km" or "5 m"."""
    joined: list[_Wordings] = []
    for component in _connected_components(groups, by):
        if all(provided(*pair) for two in combinations(component, 2) for pair in product(*two)):
            joined.append(frozenset().union(*component))
        else:
            joined += component
    return joined


def _connected_components(groups: list[_Wordings], related: _Relation) -> list[list[_Wordings]]:
    components: list[list[_Wordings]] = []
    for group in groups:
        touched = [each for each in components if any(starmap(related, product(group, chain(*each))))]
        components = [component for component in components if component not in touched]
        components.append([group, *chain(*touched)])
    return components
