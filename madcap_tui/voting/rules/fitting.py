"""Fits the members' weights, then the curve that turns weight into a probability.

Both are a conditional logit: of the options in each case one is right, with odds exp(features · slopes).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from madcap_tui.voting.rules.track_record import Curve, MemberRecord, RatedVote, TrackRecord
from madcap_tui.voting.rules.votes import Panel

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

_MAX_STEPS = 40
_TOLERANCE = 1e-4

HALF_LIFE = 2000
"""In ratings."""
DROP_THRESHOLD = 9.0
"""The log-likelihood ratio at which a fall in a member's hit rate is believed: about 8,000 to 1."""

_SILENT = -1
_RATED = 0

# How far the ratings are expected to move each figure, as a standard deviation in log-odds.
_WEIGHT_SPREAD = 0.6
_NOBODY_SPREAD = 2.0
_CURVE_SPREAD = 1.0
_NOBODY_PRIOR = 1.0
"""Before any rating, "nobody is right" is as likely as one family's lone answer."""


@dataclass(frozen=True)
class Cases:
    features: Floats
    """By case, option and feature. The first feature is a constant; no other may get a negative slope."""
    offered: Flags
    """Which options each case has."""
    possible: Flags
    """Which of them may be the right one, given the rating."""
    weights: Floats


def fit_slopes(cases: Cases, prior: Floats, spread: Floats) -> Floats:
    """The likeliest slopes under a normal prior, by Newton's method held to the bounds."""
    flat = cases.features.reshape(-1, len(prior))
    floor = np.array([-np.inf] + [0.0] * (len(prior) - 1))
    slopes = prior
    for _ in range(_MAX_STEPS):
        log_odds = (flat @ slopes).reshape(cases.offered.shape)
        expected, observed = _softmax(log_odds, cases.offered), _softmax(log_odds, cases.possible)
        gradient = ((observed - expected).T * cases.weights).T.ravel() @ flat - (slopes - prior) / spread**2
        means = np.einsum("co,cof->cf", expected, cases.features)
        curvature = (
            (flat.T * (expected.T * cases.weights).T.ravel()) @ flat
            - (means.T * cases.weights) @ means
            + np.diag(spread**-2)
        )
        step = _bounded_step(curvature, gradient, floor - slopes)
        size = np.abs(step).max()
        # Far from the optimum a full step overshoots.
        slopes = slopes + step / max(1.0, size)
        if size < _TOLERANCE:
            break
    return slopes


def _bounded_step(curvature: Floats, gradient: Floats, lowest: Floats) -> Floats:
    """Newton's step, no lower than `lowest`. Merely clipping it stalls where features overlap."""
    step = np.zeros_like(gradient)
    held = (lowest == 0) & (gradient <= 0)
    while True:
        free = ~held
        rest = np.zeros_like(step)
        rest[free] = np.linalg.solve(curvature[np.ix_(free, free)], (gradient - curvature @ step)[free])
        # The share of the rest that each slope can go before it meets its bound.
        room = np.divide(lowest - step, rest, out=np.full_like(step, np.inf), where=rest < 0)
        first = room.argmin()
        if room[first] >= 1:
            return np.maximum(step + rest, lowest)
        step += room[first] * rest
        step[first], held[first] = lowest[first], True


def _softmax(log_odds: Floats, among: Flags) -> Floats:
    masked = np.where(among, log_odds, -np.inf)
    odds = np.exp(masked - masked.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Samples:
    answers: NDArray[np.int64]
    """For each member, its answer's number within the vote. The rated answer is number 0."""
    stated: Floats
    """For each member, its confidence."""
    confirmed: Flags
    """Whether the rated answer was right."""
    recency: Floats

    @property
    def answered(self) -> Flags:
        return np.not_equal(self.answers, _SILENT)

    @property
    def rated(self) -> Flags:
        """Who gave the rated answer."""
        return np.equal(self.answers, _RATED)

    @property
    def right(self) -> Flags:
        return self.rated & self.confirmed[:, None]

    @property
    def judged(self) -> Flags:
        """Who is known to have been right or wrong."""
        return self.rated | (self.answered & self.confirmed[:, None])


def to_samples(members: Sequence[str], ratings: Sequence[RatedVote]) -> Samples:
    """Build the arrays. A member's votes from before a sharp drop in its accuracy are left out."""
    answers, stated = [], []
    for rating in ratings:
        numbers = {None: _SILENT, rating.answer: _RATED}
        for member in members:
            answer, confidence = rating.votes.get(member, (None, None))
            answers.append(numbers.setdefault(answer, len(numbers) - 1))
            stated.append(1.0 if confidence is None else confidence)
    samples = Samples(
        answers=np.reshape(answers, (-1, len(members))),
        stated=np.reshape(stated, (-1, len(members))),
        confirmed=np.array([rating.right for rating in ratings]),
        recency=0.5 ** (np.arange(len(ratings))[::-1] / HALF_LIFE),
    )
    # Fading alone would let a long good record shelter a member that has turned.
    for column, (judged, right) in enumerate(zip(samples.judged.T, samples.right.T, strict=True)):
        rows = np.flatnonzero(judged)
        if start := _latest_drop(right[rows]):
            samples.answers[: rows[start], column] = _SILENT
    return samples


def _latest_drop(hits: Flags) -> int:
    """Where the hit rate last fell, or 0. A rise is left to fading, or a lucky streak would buy trust."""
    if len(hits) < 2:
        return 0
    total = np.array(np.count_nonzero(hits), np.int64)
    before, sizes = np.cumsum(hits, dtype=np.int64)[:-1], np.arange(1, len(hits))
    gain = (
        _log_likelihood(before, sizes)
        + _log_likelihood(total - before, len(hits) - sizes)
        - _log_likelihood(total, np.array(len(hits)))
    )
    gain[before / sizes <= hits.mean()] = 0
    if gain.max() < DROP_THRESHOLD:
        return 0
    start = int(gain.argmax()) + 1
    return start + _latest_drop(hits[start:])


def _log_likelihood(hits: NDArray[np.int64], tries: NDArray[np.int64]) -> Floats:
    outcomes = np.stack([hits, tries - hits])
    return np.asarray((outcomes * np.log(np.maximum(outcomes, 1) / tries)).sum(axis=0))


def fit(panel: Panel, ratings: Sequence[RatedVote]) -> TrackRecord:
    samples = to_samples(panel.members, ratings)
    numbers = np.arange(len(panel) + 1)
    backing = (samples.answers[:, None, :] == numbers[None, :, None]).astype(float)

    # Each member starts with one answer right and one wrong, both stated at even odds.
    right = samples.recency @ samples.right + 1
    judged = samples.recency @ samples.judged + 2
    stated = samples.recency @ (samples.stated * samples.judged) + 1
    reliability = right / judged

    # A member that is mostly wrong loses the benefit of the doubt.
    expected = np.minimum(1, 2 * reliability) * list(panel.family_shares().values())
    weights = _weights(samples, backing, expected)
    standings = np.column_stack([weights, reliability, right / stated]).tolist()
    return TrackRecord(
        panel,
        {member: MemberRecord(*standing) for member, standing in zip(panel.members, standings, strict=True)},
        _curve(samples, backing @ weights),
        ratings=int((2 * samples.answered.sum(axis=1) > len(panel)).sum()),
    )


def _weights(samples: Samples, backing: Floats, expected: Floats) -> Floats:
    """Fit all weights together, so that a member earns weight only for what it adds to the others.

    `backing` says by vote, answer and member who gave what. One more option, "nobody", comes last.
    """
    features = np.pad(backing, ((0, 0), (0, 1), (1, 0)))
    features[:, -1, 0] = 1
    offered = np.asarray(features.any(axis=2))
    rated = np.zeros_like(offered)
    rated[:, 0] = offered[:, 0]
    confirmed = rated.copy()
    confirmed[:, -1] = ~offered[:, 0]
    possible = np.where(samples.confirmed[:, None], confirmed, offered & ~rated)
    slopes = fit_slopes(
        Cases(features, offered, possible, samples.recency),
        prior=np.array([_NOBODY_PRIOR, *expected]),
        spread=np.array([_NOBODY_SPREAD] + [_WEIGHT_SPREAD] * len(expected)),
    )
    # Rounded, so that twins tie exactly.
    return slopes[1:].round(10)


def _curve(samples: Samples, support: Floats) -> Curve:
    """Fit the probability curve to how often the answer that these weights put first was right."""
    ranked = np.sort(support, axis=1)
    leader, runner_up = ranked[:, -1], ranked[:, -2]
    rated_leads = support[:, 0] == leader
    hit = rated_leads & samples.confirmed
    known = (rated_leads | samples.confirmed) & (leader > runner_up)
    terms = np.array([Curve.terms(*pair) for pair in zip(leader.tolist(), runner_up.tolist(), strict=True)])
    outcomes = np.column_stack([hit, ~hit])
    cases = Cases(
        features=np.stack([terms, np.zeros_like(terms)], axis=1),
        offered=np.ones_like(outcomes),
        possible=outcomes,
        weights=samples.recency * known,
    )
    prior = np.array(Curve())
    return Curve(*fit_slopes(cases, prior, np.full_like(prior, _CURVE_SPREAD)).tolist())
