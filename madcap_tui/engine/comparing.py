"""Decides which short answers are equal: by program where that is certain, else by a model."""

from collections.abc import Sequence
from itertools import combinations

from madcap_tui.core.steps import Step
from madcap_tui.core.text import digest
from madcap_tui.engine import prompts, schemas
from madcap_tui.engine.seat import Place, Seat
from madcap_tui.engine.stage import Stage
from madcap_tui.voting.clustering import cluster, could_merge
from madcap_tui.voting.equality import differ_only_in_words

Pairs = Sequence[tuple[str, str]]


def clustered(answers: Sequence[str], pairs: Pairs = ()) -> dict[str, str]:
    """Each answer, with the wording that stands for its cluster."""
    indices = [(answers.index(one), answers.index(other)) for one, other in pairs]
    return {answer: answers[index] for answer, index in zip(answers, cluster(answers, indices), strict=True)}


def undecided_answers(answers: Sequence[str]) -> list[str]:
    """One wording for each cluster if a model might yet merge any two of them, else none."""
    distinct = sorted(set(clustered(answers).values()))
    return distinct if any(could_merge(*pair) for pair in combinations(distinct, 2)) else []


async def equal_pairs(
    stage: Stage, key: str, answers: Sequence[str], part: str | None, seat: Seat | None = None
) -> Pairs:
    """Ask a model which answers to the question, or its `part`, are equal. `seat` replaces the Judge."""
    if not (distinct := undecided_answers(answers)):
        return []
    # The reply counts places in this very list, so after a resume another list must be asked about again.
    key = f"{key}-{digest(*distinct)}"
    if stage.embedder and not seat:
        similar = await stage.embedder.similar_pairs(Place(key, Step.CLUSTER), distinct)
        alike = [pair for pair in similar if could_merge(*pair)]
        # Embeddings hardly show a figure, a sign, a "not" or a condition.
        if all(differ_only_in_words(*pair) for pair in alike):
            return alike
        key += "/judge"
    prompt = prompts.for_grouper(part or stage.question.text, distinct)
    reply = await (seat or stage.judge).ask(Place(key, Step.CLUSTER), prompt, schemas.grouping(len(distinct)))
    listed = dict(enumerate(distinct, 1))
    groups = ([listed[number] for number in group if number in listed] for group in reply.groups)
    return [pair for group in groups for pair in combinations(group, 2)]


async def equal(
    stage: Stage, key: str, one: str | None, other: str, part: str | None = None, seat: Seat | None = None
) -> bool:
    if one is None:
        return False
    clusters = clustered([one, other], await equal_pairs(stage, key, [one, other], part, seat))
    return clusters[one] == clusters[other]
