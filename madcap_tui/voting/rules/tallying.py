"""The full account of a vote, fit to store and to draw."""

from madcap_tui.core.panels import Cluster, Tally
from madcap_tui.voting.rules.labels import label
from madcap_tui.voting.rules.rule import Count, Rule, extreme_votes
from madcap_tui.voting.rules.votes import PeerScores, Votes, answers_of


def tally(rule: Rule, votes: Votes, scores: PeerScores | None = None) -> Tally:
    """Members of the panel who are not in `votes` were not waited for."""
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
