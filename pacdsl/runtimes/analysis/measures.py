"""The measurements of `compiler.instructions.measure`, on any kernel's bodies."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import dist, fsum, inf
from typing import Any, TypeVar

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.placed import placed
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis import queries
from pacdsl.runtimes.analysis.ancestry import ancestors, piece_order
from pacdsl.runtimes.analysis.congruence import shape_classes
from pacdsl.runtimes.analysis.corners import corner_points
from pacdsl.runtimes.analysis.frames import flat_normal, frame
from pacdsl.runtimes.analysis.hole_list import drilled_walls, hole_rows
from pacdsl.runtimes.analysis.interference import overlap
from pacdsl.runtimes.analysis.slopes import min_draft
from pacdsl.runtimes.analysis.sun import sun_hours
from pacdsl.runtimes.analysis.wall_thickness import min_wall
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.kernel.body import Body, BrepBody
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.mesh_body import MeshBody

_Body = TypeVar("_Body", bound=Body)


def measure(op: str, bodies: Sequence[Body], args: Mapping[str, Any]) -> Any:
    """The JSON value of one measurement."""
    with kernel_trying(f"measure this `{op}`", "unmeasurable"):
        return MEASURES[op](bodies, **args)


def present(bodies: Sequence[BrepBody], wanted: str) -> list[BrepBody]:
    """The bodies that aren't empty. It is an error if there are none."""
    found = [body for body in bodies if body.counts.pieces]
    if not found:
        raise Fault("nothing-to-measure", f"this shape is empty, so it has no {wanted}", "check the step that makes it")
    return found


def _enclosing(bodies: Sequence[_Body]) -> Sequence[_Body]:
    """The bodies, of which any that is a mesh must have a clear inside."""
    for body in bodies:
        if isinstance(body, MeshBody):
            body.require_solid("it has no inside to measure")
    return bodies


def _centroid(bodies: Sequence[BrepBody], densities: Sequence[float] | None = None) -> list[float]:
    weighed = zip(bodies, densities or [1.0] * len(bodies), strict=True)
    weights = [body.mass.volume * density for body, density in weighed if body.counts.pieces]
    bodies = present(bodies, "centroid")
    if not any(weights):
        weights = [body.mass.area for body in bodies]
    if not any(weights):
        weights = [body.length for body in bodies]
    weighted = list(zip(weights, bodies, strict=True))
    return [fsum(weight * body.mass.centroid[axis] for weight, body in weighted) / fsum(weights) for axis in range(3)]


def _inertia(bodies: Sequence[BrepBody], densities: Sequence[float], axis: Vec, at: Vec | None) -> float:
    _enclosing(bodies)
    centre = _centroid(bodies, densities) if at is None else at

    def moment(body: BrepBody) -> float:
        arm = cross(subtract(body.mass.centroid, centre), axis)
        own = np.trace(body.second_moments) - np.dot(axis, np.dot(body.second_moments, axis))
        return float(own + body.mass.volume * dot(arm, arm))

    return fsum(density * moment(body) for body, density in zip(bodies, densities, strict=True) if body.counts.pieces)


def _bounds(bodies: Sequence[BrepBody]) -> list[list[float]]:
    return [list(corner) for corner in boxes.around([body.bounds for body in present(bodies, "bounds")])]


def _distance(bodies: Sequence[BrepBody], first: int, points: tuple[Sequence[Vec], Sequence[Vec]] = ((), ())) -> float:
    these, those = (
        [*(present(party, "distance to anything") if party or not spots else ()), *spots]
        for party, spots in zip((bodies[:first], bodies[first:]), points, strict=True)
    )
    these, those = sorted((these, those), key=len)
    corners = np.array([_box(body) for body in those])

    def nearest(one: BrepBody | Vec, limit: float) -> float:
        found = boxes.nearest_first(_box(one), corners, lambda index: _apart(one, those[index]), -1e-9, limit)
        return min([limit, *(distance for distance, _ in found)])

    return reduce(lambda least, one: nearest(one, least), these, inf)


def _box(party: BrepBody | Vec) -> boxes.Box:
    return (party, party) if isinstance(party, tuple) else party.bounds


def _apart(one: BrepBody | Vec, other: BrepBody | Vec) -> float:
    if not isinstance(other, tuple) and other.kind == "mesh":
        return other.gap(one).distance
    if not isinstance(one, tuple):
        return one.gap(other).distance
    return dist(one, other) if isinstance(other, tuple) else other.gap(one).distance


def _contains(bodies: Sequence[BrepBody], points: Sequence[Vec]) -> list[bool]:
    return [
        any(answers)
        for answers in zip([False] * len(points), *(body.contains(points) for body in _enclosing(bodies)), strict=True)
    ]


def _voronoi(bodies: Sequence[BrepBody], **args: Any) -> Any:
    from pacdsl.runtimes.analysis.voronoi import voronoi

    return voronoi(bodies, **args)


def _nest(bodies: Sequence[BrepBody], **args: Any) -> Any:
    from pacdsl.runtimes.analysis.nesting import nest

    return nest(bodies, **args)


def _label_point(bodies: Sequence[BrepBody]) -> list[float]:
    from pacdsl.runtimes.analysis.nesting import label_point

    return label_point(present(bodies, "inside")[0])


# What needs Shapely or SciPy is imported only when it is used. The kernel adds `crossings`.
# The reader of STEP files adds `step_contents`, and projection adds `hits` and `closest`.
MEASURES: dict[str, Callable[..., Any]] = {
    "volume": lambda bodies: fsum(body.mass.volume for body in _enclosing(bodies)),
    "area": lambda bodies: fsum(body.mass.area for body in bodies),
    "length": lambda bodies: fsum(body.length for body in bodies),
    "centroid": _centroid,
    "bounds": _bounds,
    "members": lambda bodies: len(bodies[0].members),
    "count": lambda bodies, query: queries.placed_count(bodies[0], query, bodies[1:]),
    "distance": _distance,
    "contains": _contains,
    "overlap": lambda bodies, **args: overlap(_enclosing(bodies), **args),
    "min_wall": lambda bodies: placed(*min(map(min_wall, present(bodies, "wall")))),
    "min_draft": lambda bodies, pull: placed(*min_draft(present(bodies, "draft")[0], pull)),
    "sun_hours": sun_hours,
    "piece_order": piece_order,
    "ancestors": ancestors,
    "frame": frame,
    "corners": corner_points,
    "voronoi": _voronoi,
    "nest": _nest,
    "label_point": _label_point,
    "flat_normal": lambda bodies: flat_normal(present(bodies, "plane")[0]),
    "inertia": _inertia,
    "shape_classes": shape_classes,
    "holes": hole_rows,
    "drilled_walls": drilled_walls,
    "curve_at": lambda bodies, fractions: present(bodies, "points")[0].curve_at(fractions),
    "surface_at": lambda bodies, fractions: present(bodies, "points")[0].surface_at(fractions),
    "closed": lambda bodies: present(bodies, "ends")[0].closed,
}
