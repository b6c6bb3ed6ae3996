"""Turns rated votes into numpy arrays, a row for each vote, for fitting."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from madcap_tui.voting.rules.track_record import RatedVote

Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

HALF_LIFE = 2000
"""In ratings."""
DROP_THRESHOLD = 9.0
"""The log-likelihood ratio at which a fall in a member's hit rate is believed: about 8,000 to 1."""

_SILENT = -1
_RATED = 0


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
