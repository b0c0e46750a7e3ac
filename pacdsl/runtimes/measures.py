"""The measurements of `compiler.instructions.measure`, on any kernel's bodies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from math import dist, fsum
from typing import Any

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes import queries
from pacdsl.runtimes.body import Body


def measure(op: str, bodies: Sequence[Body], args: Mapping[str, Any]) -> Any:
    """The JSON value of one measurement."""
    return _MEASURES[op](bodies, **args)


def present(bodies: Sequence[Body], wanted: str) -> list[Body]:
    """Those that aren't empty, of which there must be one."""
    found = [body for body in bodies if body.counts.pieces]
    if not found:
        raise Fault("nothing-to-measure", f"this shape is empty, so it has no {wanted}", "check the step that makes it")
    return found


def _centroid(bodies: Sequence[Body]) -> list[float]:
    bodies = present(bodies, "centroid")
    weights = [body.mass.volume for body in bodies]
    if not any(weights):
        weights = [body.mass.area for body in bodies]
    if not any(weights):
        weights = [body.length for body in bodies]
    weighted = list(zip(weights, bodies, strict=True))
    return [fsum(weight * body.mass.centroid[axis] for weight, body in weighted) / fsum(weights) for axis in range(3)]


def _bounds(bodies: Sequence[Body]) -> list[list[float]]:
    lows, highs = zip(*(body.bounds for body in present(bodies, "bounds")), strict=True)
    return [list(map(min, zip(*lows, strict=True))), list(map(max, zip(*highs, strict=True)))]


def _distance(bodies: Sequence[Body], first: int, points: tuple[Sequence[Vec], Sequence[Vec]] = ((), ())) -> float:
    return min(
        [body.gap(other).distance for body in bodies[:first] for other in (*bodies[first:], *points[1])]
        + [body.gap(point).distance for body in bodies[first:] for point in points[0]]
        + [dist(one, other) for one in points[0] for other in points[1]]
    )


_MEASURES: dict[str, Callable[..., Any]] = {
    "volume": lambda bodies: fsum(body.mass.volume for body in bodies),
    "area": lambda bodies: fsum(body.mass.area for body in bodies),
    "length": lambda bodies: fsum(body.length for body in bodies),
    "centroid": _centroid,
    "bounds": _bounds,
    "members": lambda bodies: len(bodies[0].members),
    "count": lambda bodies, query: queries.count(bodies[0], query, bodies[1:]),
    "distance": _distance,
    "contains": lambda bodies, points: list(map(any, zip(*(body.contains(points) for body in bodies), strict=True))),
}
