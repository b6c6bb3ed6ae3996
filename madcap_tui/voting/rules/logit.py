"""A conditional logit: of the options in each case one is right, with odds exp(features · slopes)."""

from dataclasses import dataclass

import numpy as np

from madcap_tui.voting.rules.samples import Flags, Floats

_MAX_STEPS = 40
_TOLERANCE = 1e-4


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
