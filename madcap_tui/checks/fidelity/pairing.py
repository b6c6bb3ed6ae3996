"""Decides which sentences each claim was made from."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from madcap_tui.checks.fidelity.sentences import Statement
from madcap_tui.parsing.words.stems import NOT

_CANDIDATES = 5
_SENTENCES_PER_WORD = 12
"""How many sentences one word may put forward. It keeps the time linear when a word is everywhere."""
_IN_ORDER_BONUS = {0: 0.1, 1: 0.15, 2: 0.1, 3: 0.05}
"""By the step from the previous claim's sentence: restatements mostly follow the answer."""

Terms = frozenset[str]


@dataclass
class Group:
    """Indices of neighbouring sentences and of the claims made from them."""

    sentences: list[int]
    claims: list[int] = field(default_factory=list)
    repeats: bool = False
    """It has no claim, but a claim made elsewhere says the same."""


def pair(sentences: Sequence[Statement], claims: Sequence[Statement]) -> list[Group]:
    """Every sentence and every claim in exactly one group, in the answer's order."""
    overlap = _Overlap(sentences, claims)
    sources = _without_weak_matches(_best_path(overlap), overlap)
    groups = [Group([at], repeats=at in overlap.repeated) for at in range(len(sentences))]
    for claim, source in sorted(sources.items()):
        groups[source].claims.append(claim)
    return _with_sourceless(_merge_neighbours(groups, overlap), len(claims))


def _terms(statement: Statement) -> Terms:
    terms = {"".join(min(q.offers)) for q in statement.quantities if q.sure}
    terms |= {f"<{q.dimension}>" for q in statement.quantities if q.sure and q.dimension}
    for word in statement.words:
        if word[0] >= "\u2e80" and len(word) > 2:
            # Korean compounds are spaced at will, and Chinese and Japanese not at all.
            terms.update(word[at : at + 2] for at in range(len(word) - 1))
        elif not word.isdigit():
            terms.add(word[:6])
    # With no content word, as in "It is not.", only the very same text is a match.
    return frozenset(terms if terms - {NOT} else {f"<{statement.text}>"})


class _Overlap:
    """Scores claims against sentences by their shared words. Rarer words weigh more."""

    def __init__(self, sentences: Sequence[Statement], claims: Sequence[Statement]) -> None:
        self.sentences = [_terms(sentence) for sentence in sentences]
        self.claims = [_terms(claim) for claim in claims]
        self._statements = sentences
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for at, terms in enumerate(self.sentences):
            for term in terms:
                self._places[term].append(at)
        self._weights = {term: 1 / math.sqrt(len(places)) for term, places in self._places.items()}
        self._weights[NOT] = 0.2
        self._sizes = [self.weigh(terms) for terms in self.sentences]
        self.repeated: set[int] = set()
        self.candidates = [self._candidates(at, claim) for at, claim in enumerate(claims)]

    def weigh(self, terms: Iterable[str]) -> float:
        return math.fsum(self._weights.get(term, 0.7) for term in terms)

    def share(self, part: Terms, whole: Terms) -> float:
        return self.weigh(part & whole) / (self.weigh(whole) or 1)

    def _candidates(self, claim: int, statement: Statement) -> dict[int, float]:
        terms = self.claims[claim]
        expected = claim * len(self.sentences) // len(self.claims)
        nearby: set[int] = set()
        for term in terms - {NOT}:
            places = self._places.get(term, [])
            centred = bisect_left(places, expected) - _SENTENCES_PER_WORD // 2
            first = max(0, min(centred, len(places) - _SENTENCES_PER_WORD))
            nearby.update(places[first : first + _SENTENCES_PER_WORD])
        size, scores = self.weigh(terms), {}
        for at in sorted(nearby, key=lambda at: abs(at - expected)):
            shared, sentence = self.weigh(terms & self.sentences[at]), self._statements[at]
            if shared >= 0.7 * self._sizes[at]:
                self.repeated.add(at)
            score = 0.7 * shared / size + 0.3 * shared / self._sizes[at]
            scores[at] = 2 if sentence.text == statement.text else score * (0.6 if sentence.is_filler else 1)
        return {at: scores[at] for at in sorted(scores, key=scores.__getitem__, reverse=True)[:_CANDIDATES]}


def _best_path(overlap: _Overlap) -> dict[int, int]:
    """A sentence for each claim that has any candidate, by the Viterbi algorithm."""
    totals = {-1: 0.0}
    steps: list[tuple[int, dict[int, int]]] = []
    for claim, candidates in enumerate(overlap.candidates):
        if candidates:
            best = {
                at: max((total + _IN_ORDER_BONUS.get(at - last, 0), last) for last, total in totals.items())
                for at in candidates
            }
            totals = {at: total + candidates[at] for at, (total, _) in best.items()}
            steps.append((claim, {at: last for at, (_, last) in best.items()}))
    sources = {}
    at = max(totals, key=totals.__getitem__)
    for claim, previous in reversed(steps):
        sources[claim], at = at, previous[at]
    return sources


def _without_weak_matches(sources: dict[int, int], overlap: _Overlap) -> dict[int, int]:
    """Drop the claims that share only their topic with a sentence that another claim accounts for."""
    covered: defaultdict[int, set[str]] = defaultdict(set)
    kept = {}
    for claim in sorted(sources, key=lambda claim: -overlap.candidates[claim][sources[claim]]):
        source, terms = sources[claim], overlap.claims[claim]
        support = overlap.share(overlap.sentences[source], terms)
        new_terms = (terms & overlap.sentences[source]) - covered[source] - {NOT}
        in_order = sources.get(claim - 1, -1) <= source <= sources.get(claim + 1, source)
        if support > 0.6 or (new_terms and (in_order or support >= 0.3)):
            kept[claim] = source
            covered[source] |= terms
    return kept


def _merge_neighbours(groups: list[Group], overlap: _Overlap) -> list[Group]:
    """A sentence with no claim joins a neighbour whose claims hold its words."""

    def absorb(ordered: Iterable[Group]) -> Iterator[Group]:
        host = None
        for group in ordered:
            if host and not group.claims and _belongs(group.sentences[0], host, overlap):
                host.sentences = sorted(host.sentences + group.sentences)
            else:
                host = group if group.claims else None
                yield group

    return list(absorb(list(absorb(groups))[::-1]))[::-1]


def _belongs(sentence: int, host: Group, overlap: _Overlap) -> bool:
    claimed = frozenset(term for claim in host.claims for term in overlap.claims[claim])
    unexplained = claimed.difference({NOT}, *(overlap.sentences[at] for at in host.sentences))
    terms = overlap.sentences[sentence]
    return overlap.share(unexplained, terms) >= (0.3 if len(unexplained & terms) > 1 else 0.45)


def _with_sourceless(groups: list[Group], claim_count: int) -> list[Group]:
    """Each claim with no source follows the group of the claim before it."""
    placed = {claim for group in groups for claim in group.claims}

    def run_after(claim: int) -> Iterator[Group]:
        while (claim := claim + 1) < claim_count and claim not in placed:
            yield Group([], [claim])

    ordered = list(run_after(-1))
    for group in groups:
        ordered += [group, *(stray for claim in group.claims for stray in run_after(claim))]
    return ordered
