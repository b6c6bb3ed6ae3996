"""Builds a vote's `Tally`: its clusters, its confidence label, and how many liars it survives."""

from collections.abc import Iterator

from madcap_tui.core.domain import CONFIDENCE_ORDER, Confidence
from madcap_tui.core.panels import Cluster, Tally
from madcap_tui.core.text import counted
from madcap_tui.voting.rules.rule import Count, Rule, extreme_votes
from madcap_tui.voting.rules.votes import PeerScores, Votes, answers_of, clusters_of

HIGH, MEDIUM = 0.9, 0.7
FAMILIES_FOR_HIGH = 3
ENOUGH_RATINGS = 20
"""With fewer, a probability is mostly assumption, and cannot earn "high" by itself."""


def label(rule: Rule, votes: Votes, count: Count) -> tuple[Confidence, tuple[str, ...]]:
    """The vote's confidence label, which is the lowest ceiling that applies, and every ceiling's reason."""
    ceilings = list(_ceilings(rule, votes, count))
    lowest = min((ceiling for ceiling, _ in ceilings), key=CONFIDENCE_ORDER.index)
    return lowest, tuple(reason for _, reason in ceilings)


def _ceilings(rule: Rule, votes: Votes, count: Count) -> Iterator[tuple[Confidence, str]]:
    if count.leader is None:
        yield "low", "No member gave an answer."
        return
    probability = rule.probability(count)
    measured = probability is not None and rule.record.ratings >= ENOUGH_RATINGS
    if count.tied:
        yield "low", "No answer is ahead of the rest."
    elif not count.passed:
        yield "medium" if measured else "low", "The leading answer has too little support to pass."
    if probability is not None:
        yield _by_probability(probability, rule.record.ratings)
    if not measured:
        yield from _by_agreement(rule, votes, count.leader)


def _by_probability(probability: float, ratings: int) -> tuple[Confidence, str]:
    ceiling: Confidence = "high" if probability >= HIGH else "medium" if probability >= MEDIUM else "low"
    # Rounded down, so that a medium never reads "90%" and nothing reads "100%".
    percent = min(99, int(probability * 100))
    basis = f"going by {counted(ratings, 'rated vote')}" if ratings else "a guess until votes are rated"
    return ceiling, f"About {percent}% likely to be right, {basis}."


def _by_agreement(rule: Rule, votes: Votes, leader: str) -> Iterator[tuple[Confidence, str]]:
    clusters = clusters_of(votes)
    backers = clusters.pop(leader)
    families = rule.panel.count_families(backers)
    known = rule.panel.count_families(set(backers) - rule.panel.unknown)
    dissenters = sum(map(len, clusters.values()))
    if dissenters:
        yield "medium", f"{counted(dissenters, 'member')} answered otherwise."
    if families < FAMILIES_FOR_HIGH:
        limit = "Only" if families in (1, known) else "At most"
        back = "one family backs" if families == 1 else f"{families} families back"
        yield "medium", f"{limit} {back} it, and related models share their errors."
    elif not dissenters:
        # Seats of unknown lineage may be one model under several names.
        who = f"{known} families" if known >= FAMILIES_FOR_HIGH else f"{len(backers)} members"
        yield "high", f"{who} agree, and no member heard dissents."


def tally(rule: Rule, votes: Votes, scores: PeerScores | None = None) -> Tally:
    """Count the votes under `rule`. Members who are missing from `votes` were not waited for."""
    count = rule.count(votes, scores)
    answers = answers_of(votes)
    by_trust = sorted(rule.whom_to_ask, key=count.weights.__getitem__, reverse=True)
    clusters = tuple(
        Cluster(
            answer=answer,
            members=tuple(member for member in by_trust if answers.get(member) == answer),
            share=share,
            score=count.scores.get(answer),
        )
        for answer, share in count.shares.items()
    )
    confidence, reasons = label(rule, votes, count)
    return Tally(
        rule=rule.name,
        clusters=clusters,
        tied=count.tied,
        passed=count.passed,
        bar=rule.bar,
        probability=rule.probability(count),
        confidence=confidence,
        reasons=reasons,
        weights=dict(count.weights),
        survives_liars=_liars_survived(rule, votes, scores or {}, count, clusters[0]) if count.passed else 0,
    )


def _liars_survived(rule: Rule, votes: Votes, scores: PeerScores, count: Count, winner: Cluster) -> int:
    def withstands(liars: tuple[str, ...]) -> bool:
        honest_scores = {
            scorer: {author: marks for author, marks in given.items() if author not in liars}
            for scorer, given in scores.items()
            if scorer not in liars
        }
        return all(
            rule.count({**votes, **dict.fromkeys(liars, lie)}, honest_scores).result == count.result
            for lie in extreme_votes(votes)
        )

    survived = 0
    while survived < len(winner.members) and withstands(winner.members[: survived + 1]):
        survived += 1
    return survived
