"""Which short answers are the same: by canonical forms first, then by a model's word."""

from collections.abc import Sequence
from itertools import combinations

from madcap_tui.protocols import forms, panel_briefs
from madcap_tui.protocols.stage import Stage
from madcap_tui.rules.clustering import cluster, could_merge
from madcap_tui.seats import Place
from madcap_tui.text import digest

Pairs = Sequence[tuple[str, str]]


def clustered(answers: Sequence[str], pairs: Pairs = ()) -> dict[str, str]:
    """Each answer, with the wording that stands for its cluster."""
    indices = [(answers.index(one), answers.index(other)) for one, other in pairs]
    return {answer: answers[index] for answer, index in zip(answers, cluster(answers, indices), strict=True)}


def left_open(answers: Sequence[str]) -> list[str]:
    """One wording for each cluster, if a model might yet merge any two of them."""
    distinct = sorted(set(clustered(answers).values()))
    return distinct if any(could_merge(*pair) for pair in combinations(distinct, 2)) else []


async def equal_pairs(stage: Stage, key: str, answers: Sequence[str], part: str | None) -> Pairs:
    """`part` is what they answer, when the question has several."""
    if not (distinct := left_open(answers)):
        return []
    # The reply counts places in this very list, so after a resume another list must be asked about again.
    place = Place(f"{key}-{digest(*distinct)}", "cluster")
    if stage.embedder:
        return await stage.embedder.alike(place, distinct)
    prompt = panel_briefs.for_grouper(part or stage.question.text, distinct)
    reply = await stage.judge.ask(place, prompt, forms.grouping(len(distinct)))
    listed = dict(enumerate(distinct, 1))
    groups = ([listed[number] for number in group if number in listed] for group in reply.groups)
    return [pair for group in groups for pair in combinations(group, 2)]


async def equal(stage: Stage, key: str, one: str | None, other: str, part: str | None = None) -> bool:
    if one is None:
        return False
    clusters = clustered([one, other], await equal_pairs(stage, key, [one, other], part))
    return clusters[one] == clusters[other]
