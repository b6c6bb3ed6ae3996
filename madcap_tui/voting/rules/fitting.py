"""Fits the members' weights, then the curve that turns weight into a probability."""

from collections.abc import Sequence

import numpy as np

from madcap_tui.voting.rules.logit import Cases, fit_slopes
from madcap_tui.voting.rules.panel import Panel
from madcap_tui.voting.rules.samples import Floats, Samples, to_samples
from madcap_tui.voting.rules.track_record import Curve, MemberRecord, RatedVote, TrackRecord

# How far the ratings are expected to move each figure, as a standard deviation in log-odds.
_WEIGHT_SPREAD = 0.6
_NOBODY_SPREAD = 2.0
_CURVE_SPREAD = 1.0
_NOBODY_PRIOR = 1.0
"""Before any rating, "nobody is right" is as likely as one family's lone answer."""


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
