"""How faces lean toward a direction: overhangs, draft and undercuts."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, scaled
from pacdsl.runtimes.geometry.arrays import as_vec, norms
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.geometry.vectors import perpendiculars, sine
from pacdsl.runtimes.kernel.body import BrepBody, default_chord
from pacdsl.runtimes.kernel.topology import BrepEdge, BrepFace, Topology

# A face whose normals rise by less than this, in radians, is parallel to the direction.
UPRIGHT = 1e-5
_STEPS = 12
# For `points_in`: the middle of a triangle, and just inside each corner.
_IN_A_TRIANGLE = np.array([(0.44, 0.5), (0.0004, 0.5), (0.98, 0.01), (0.98, 0.99)])
_RAYS_BY_AREA = 20_000


class Rise(NamedTuple):
    """The part of a face's unit normal along a direction, at a place on it."""

    amount: float
    place: Vec


def steepest(topology: Topology, index: int, direction: Vec) -> Rise:
    """Where the normal of this B-rep face comes nearest to the direction."""
    face = topology.brep_faces[index]
    kind = face.analytic.kind
    edges = [topology.brep_edges[edge] for edge in dict.fromkeys(face.brep_edges)]
    if kind == "plane":
        return Rise(dot(face.analytic.axis, direction), edges[0].point)
    # The normal of a cylinder or a cone is the same all along each straight line of it, and those end on edges.
    ruled = kind in ("cylinder", "cone")
    if ruled and sine(face.analytic.axis, direction) < 1e-9:
        return Rise(dot(face.foot(edges[0].point)[1], direction), edges[0].point)
    rises = [_along(edge, edge.brep_faces.index(index), direction) for edge in edges]
    return max(rises if ruled else [*rises, *_within(face, direction)])


def is_upright(topology: Topology, index: int, direction: Vec) -> bool:
    return all(steepest(topology, index, scaled(direction, way)).amount < UPRIGHT for way in (1, -1))


def _along(edge: BrepEdge, side: int, direction: Vec) -> Rise:
    def rise(fraction: float) -> tuple[Rise, float]:
        # An edge may end at a pole, which has no normal.
        joint = edge.joint(min(max(fraction, 1e-7), 1 - 1e-7))
        return Rise(dot(joint.normals[min(side, 1)], direction), joint.point), fraction

    count = max(_STEPS, len(edge.samples))
    found = [rise(step / count) for step in range(count + 1)]
    best = max(found)
    if best[0].amount - min(found)[0].amount > 1e-9:
        for halving in range(1, _STEPS):
            best = max(best, *(rise(best[1] + way / count / 2**halving) for way in (-1, 1)))
    return best[0]


def _within(face: BrepFace, direction: Vec) -> Iterator[Rise]:
    """Climbs from the best few of the face's samples."""

    def rise(point: Vec) -> tuple[Rise, Vec]:
        foot, normal = face.foot(point)
        return Rise(dot(normal, direction), foot), normal

    size = math.dist(*face.box)
    for best, normal in sorted(map(rise, face.samples))[-2:]:
        step = size / 8
        for _ in range(4 * _STEPS):
            if step < size / 4000 or not any(normal):
                break
            beside = max(rise(add(best.place, axis, way)) for axis in perpendiculars(normal) for way in (step, -step))
            if beside[0].amount > best.amount + 1e-12 and face.touches(beside[0].place, CLEARANCE):
                best, normal = beside
            else:
                step /= 2
        yield best


def min_draft(body: BrepBody, pull: Vec) -> tuple[float, Vec]:
    """The least angle between a face and the pull, and where it is."""
    topology, against = body.topology, scaled(pull, -1)
    spans = [
        (steepest(topology, index, pull), steepest(topology, index, against))
        for index in range(len(topology.brep_faces))
    ]
    if place := _undercut(body, pull, [(up.amount >= UPRIGHT, down.amount >= UPRIGHT) for up, down in spans]):
        return -math.pi / 2, place
    # A face that leans both ways is parallel to the pull somewhere between.
    least, index = min((max(0.0, -min(span).amount), index) for index, span in enumerate(spans))
    face, lowest = topology.brep_faces[index], min(spans[index])
    if face.analytic.kind == "plane":
        place = face.point
    elif lowest.amount > 0:
        place = min(face.samples, key=lambda point: abs(dot(face.foot(point)[1], pull)))
    else:
        place = lowest.place
    return math.asin(min(least, 1.0)) if least > 1e-7 else 0.0, place


def _undercut(body: BrepBody, pull: Vec, facings: list[tuple[bool, bool]]) -> Vec | None:
    """A place from which the mould would run into the part as it is drawn away.

    `facings` says of each face whether any of it faces along the pull, and whether any faces against it.
    """
    mesh = body.mesh()
    scene, spots, count = Scene(mesh), evenly(_RAYS_BY_AREA, 3), len(mesh.triangles)
    triangles = np.append(np.repeat(np.arange(count), 4), by_area(norms(mesh.area_vectors), spots[:, 2]))
    points = points_in(mesh, triangles, np.vstack([np.tile(_IN_A_TRIANGLE, (count, 1)), spots[:, :2]]))
    along, against = np.array(facings)[mesh.faces].T
    leaning = (along | against) & (norms(mesh.area_vectors) > 1e-12)
    points, triangles = points[leaning[triangles]], triangles[leaning[triangles]]
    if not len(points):
        return None
    # The triangles of a curved face may lean the other way from the face itself, so rays start clear of them.
    curved = np.array([face.analytic.kind != "plane" for face in body.topology.brep_faces])[mesh.faces[triangles]]
    normals, clear = scene.normals[triangles], 4 * scene.grain + 2 * default_chord(body) * curved
    backward = np.where(along & against, scene.normals @ pull < 0, against)[triangles]
    hits = scene.cast(points + clear[:, None] * normals, np.outer(np.where(backward, -1.0, 1.0), pull))
    blocked = (hits.triangles >= 0) & ~hits.leaving & leaning[hits.triangles] & (hits.distances > clear)
    if not blocked.any():
        return None
    # The face that is most squarely in the way, such as the underside of a hook, shows the cause best.
    rows = np.flatnonzero(blocked)
    row = rows[(-normals[rows] @ pull).round(6).argmax()]
    return body.topology.brep_faces[int(mesh.faces[triangles[row]])].nearest(as_vec(points[row]))
