"""The geometric median: the point nearest to all others in sum. A minority cannot drag it away."""

import math
from collections.abc import Iterable, Mapping, Sequence

Vector = tuple[float, ...]

_MAX_STEPS = 500
_TOLERANCE = 1e-10


def geometric_median(weighted: Iterable[tuple[Sequence[float], float]]) -> Vector:
    """Find the geometric median of points with positive weights, by Weiszfeld's iteration."""
    points: dict[Vector, float] = {}
    for point, weight in sorted((tuple(point), weight) for point, weight in weighted):
        points[point] = points.get(point, 0.0) + weight
    # The iteration only creeps towards a median that is one of the points.
    for point, weight in points.items():
        if _net_force(point, points) < weight - _TOLERANCE:
            return point
    median = _mean(points)
    for _ in range(_MAX_STEPS):
        previous, median = median, _mean(_by_nearness(median, points))
        if math.dist(previous, median) < _TOLERANCE:
            break
    return median


def _net_force(origin: Vector, points: Mapping[Vector, float]) -> float:
    """The net force on the origin, if every other point draws it with its own weight."""
    forces = _by_nearness(origin, points)
    return math.dist(origin, _mean(forces)) * sum(forces.values()) if forces else 0.0


def _by_nearness(origin: Vector, points: Mapping[Vector, float]) -> dict[Vector, float]:
    return {
        point: weight / max(math.dist(origin, point), _TOLERANCE)
        for point, weight in points.items()
        if point != origin
    }


def _mean(points: Mapping[Vector, float]) -> Vector:
    total = sum(points.values())
    return tuple(
        sum(value * weight for value, weight in zip(axis, points.values(), strict=True)) / total
        for axis in zip(*points, strict=True)
    )
