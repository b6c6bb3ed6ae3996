"""Measures how far a panel agrees, from its ballots and its marks on audit points."""

from collections import Counter
from collections.abc import Sequence
from itertools import product, starmap

from madcap_tui.core.panels import AuditPoint, Position

ENOUGH = 0.8


def of_positions(positions: Sequence[Position]) -> float:
    """The largest cluster's share of the whole panel, by heads."""
    clusters = Counter(each.cluster for each in positions if each.cluster is not None)
    return max(clusters.values(), default=0) / len(positions)


def of_points(points: Sequence[AuditPoint]) -> float:
    """The share of all marks that agree."""
    marks = [mark.agrees for point in points for mark in point.marks]
    return sum(marks) / len(marks)


def audit_passes(points: Sequence[AuditPoint]) -> bool:
    """Whether enough marks agree, and most models accept the first point, which is the conclusion."""
    seats = {mark.seat for mark in points[0].marks}
    against = {mark.seat for mark in points[0].marks if not mark.agrees}
    return of_points(points) >= ENOUGH and 2 * len(against) < len(seats)


def changes(before: Sequence[Position], after: Sequence[Position]) -> list[tuple[Position, Position]]:
    """The old and new position of each member who changed its answer between two rounds."""
    from madcap_tui.voting.equality import same_answer

    def wordings(own: Position, positions: Sequence[Position]) -> list[str]:
        return [each.answer for each in positions if each.answer and each.cluster == own.cluster]

    return [
        (old, new)
        for old, new in zip(before, after, strict=False)
        if old.cluster and new.cluster
        if not any(starmap(same_answer, product(wordings(old, before), wordings(new, after))))
    ]
