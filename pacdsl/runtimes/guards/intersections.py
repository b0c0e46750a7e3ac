"""Guards of `intersect`: what was found lies on both shapes, and what their samples find was found too."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from pacdsl.compiler.instructions import NoArgs, Vec
from pacdsl.compiler.instructions.surfaces import INTERSECTION_CURVES
from pacdsl.compiler.tolerances import CLEAR_DEPTH, TOUCHING
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.geometry.polygons import spread
from pacdsl.runtimes.geometry.rays import Scene
from pacdsl.runtimes.geometry.samples import with_even_points
from pacdsl.runtimes.guards.common import points_of, points_off, wrong_result
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Built

_SAMPLES, _MOST_SUSPECTS = 1000, 6


@after(INTERSECTION_CURVES)
def check_intersection_curves(job: Job[NoArgs], built: Built) -> None:
    first, second = job.call.inputs
    for surface in job.call.inputs if built.body.counts.pieces else ():
        if strays := points_off(surface, spread(built.body.samples.edges, 20), surface.tolerance):
            raise wrong_result(job, f"it leaves a surface at {show_point(strays[0])}")
    near = min(math.dist(*first.bounds), math.dist(*second.bounds)) / 100
    hits = []
    for one, other in ((first, second), (second, first)):
        mesh = one.mesh()
        corners = mesh.vertices[mesh.triangles]
        hits.append(_hits(corners.reshape(-1, 3), np.roll(corners, 1, axis=1).reshape(-1, 3), other))

    def is_found(point: Vec) -> bool:
        return bool(built.body.counts.pieces) and built.body.gap(point).distance < near

    found = [_evenly(curve) for curve in built.body.members]
    for place in _meetings(first, second, np.vstack(hits), np.vstack([np.empty((0, 3)), *found]), near, is_found):
        # Surfaces that touch at a point, or lie on each other, have no curve there.
        if all(_passes_through(one, other, place, near / 10) for one, other in ((first, second), (second, first))):
            raise wrong_result(job, f"it misses where they cross at {show_point(place)}")


def flaw_in_points(curve: BrepBody, other: BrepBody, points: Sequence[Vec]) -> str | None:
    """What is wrong with these as the points where a curve meets a curve or a surface."""
    for point in points[:: 1 + len(points) // 20]:
        if any(body.gap(point).distance > CLEAR_DEPTH + body.tolerance for body in (curve, other)):
            return f"they don't meet at {show_point(point)}"
    lines = [_evenly(piece) for piece in curve.members]
    near = 3 * max(curve.length, other.length if other.kind == "curve" else 0.0) / _SAMPLES
    if other.kind == "curve":
        ours = np.vstack(lines)
        suspects = ours[_distances(ours, np.vstack([_evenly(piece) for piece in other.members])) < near / 3]
    else:
        suspects = _hits(np.vstack([line[:-1] for line in lines]), np.vstack([line[1:] for line in lines]), other)

    def is_found(place: Vec) -> bool:
        return any(math.dist(place, point) < near for point in points)

    for place in _meetings(curve, other, suspects, np.reshape(points, (-1, 3)), near, is_found):
        # Inside a stretch where they run together, only its ends count.
        beside = (curve.gap(as_vec(place + near * way)).here for way in np.eye(3))
        if any(other.gap(point).distance > CLEAR_DEPTH for point in beside):
            return f"it misses where they cross at {show_point(place)}"
    return None


def _evenly(curve: BrepBody) -> Floats:
    return with_even_points(points_of(curve), _SAMPLES)


def _distances(points: Floats, others: Floats) -> Floats:
    from scipy.spatial import KDTree

    return np.asarray(KDTree(others).query(points)[0])


def _hits(starts: Floats, ends: Floats, surface: BrepBody) -> Floats:
    """Where these straight lines first pass through the surface's triangles."""
    ways = unit(ends - starts)
    distances = Scene(surface.mesh()).cast(starts, ways).distances
    hit = distances <= norms(ends - starts)
    return np.asarray(starts[hit] + distances[hit, None] * ways[hit])


def _meetings(
    first: BrepBody, second: BrepBody, suspects: Floats, found: Floats, near: float, is_found: Callable[[Vec], bool]
) -> list[Vec]:
    """True meetings that weren't found, reached from the suspects by going to each shape's nearest point in turn."""
    meetings = []
    for suspect in spread(suspects[_distances(suspects, found) > near], _MOST_SUSPECTS):
        place, before = as_vec(suspect), math.inf
        while (gap := second.gap(first.gap(place).here)).distance < 0.9 * before and gap.distance > TOUCHING:
            place, before = gap.here, gap.distance
        if gap.distance <= TOUCHING and not is_found(gap.here):
            meetings.append(gap.here)
    return meetings


def _passes_through(one: BrepBody, other: BrepBody, place: Vec, step: float) -> bool:
    """Whether one surface has points on both sides of the other near a place where they meet."""
    face = min(other.topology.brep_faces, key=lambda face: math.dist(face.nearest(place), place))
    normal = np.array(face.foot(place)[1])
    heights = [np.subtract(one.gap(as_vec(place + way * step * normal)).here, place) @ normal for way in (-1, 1)]
    return bool(min(-heights[0], heights[1]) > step / 1000)
