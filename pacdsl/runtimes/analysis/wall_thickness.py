"""The thinnest wall: rays through a mesh find where it is, and the exact faces say how thin."""

from __future__ import annotations

from collections.abc import Iterator
from math import cos, inf, radians

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.arrays import unit as units
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.geometry.vectors import halfway, perpendiculars, unit
from pacdsl.runtimes.kernel.body import BrepBody, default_chord
from pacdsl.runtimes.kernel.topology import BrepFace

_OPPOSED = -cos(radians(30)) + 1e-9
# A facet's normal is off its surface's by up to this much.
_ROUGHLY_OPPOSED = -cos(radians(40))
_RAYS = 20_000
_MOST_PAIRS = 24
_MOST_ROUNDS = 60


def min_wall(body: BrepBody) -> float:
    body = body.original[0] if body.original else body
    if body.counts.pieces > 1:
        return min(map(min_wall, body.members))
    topology = body.topology
    if any(
        _is_blade(brep_edge.joint(0.5).angle) for brep_edge in topology.brep_edges if len(brep_edge.brep_faces) == 2
    ):
        return 0.0
    thinnest = inf
    for tried, (rough, one, other, start) in enumerate(_candidates(Scene(body.mesh()))):
        if rough > 1.5 * thinnest + 2 * default_chord(body) or (tried >= _MOST_PAIRS and thinnest < inf):
            break
        here, there = topology.brep_faces[one], topology.brep_faces[other]
        apart = topology.face_of[one] is not topology.face_of[other]
        direct = _between(body, here, there) if apart else inf
        thinnest = min(thinnest, direct if direct < inf or start is None else _slide(here, there, start, rough))
    if thinnest == inf:
        raise Fault(
            "nothing-to-measure",
            "no two faces of this solid are opposed within 30deg, so it has no wall",
            "use `size` or `distance`",
        )
    return thinnest


def _is_blade(angle: float) -> bool:
    return angle > 0 and cos(angle) <= _OPPOSED


def _candidates(scene: Scene) -> Iterator[tuple[float, int, int, Vec | None]]:
    """For each pair of faces that face away from each other, the shortest ray between them: thinnest first, with its
    start if it left along the normal. Slanting rays find walls between faces that aren't directly opposite.
    """
    mesh = scene.mesh
    extra = by_area(np.linalg.norm(mesh.area_vectors, axis=1), (np.arange(_RAYS) + 0.5) / _RAYS)
    sources = np.concatenate([np.arange(len(mesh.triangles)), extra])
    spread = evenly(len(sources), 5)
    normals = scene.normals[sources]
    starts = points_in(mesh, sources, 0.02 + 0.96 * spread) - normals * scene.grain
    found: dict[tuple[int, int], tuple[float, Vec | None]] = {}
    for square, directions in (True, -normals), (False, units(units(spread[:, 2:] - 0.5) - 1.02 * normals)):
        hits = scene.cast(starts, directions)
        facing = np.einsum("ij,ij->i", normals, scene.normals[hits.triangles])
        pairs = np.column_stack([mesh.faces[sources], mesh.faces[hits.triangles]])
        # Those that are only roughly opposed stand in for a pair that has no better ray.
        for limit in (_OPPOSED, _ROUGHLY_OPPOSED):
            rays = np.flatnonzero(hits.leaving & (facing <= limit))
            for ray in _shortest_each(rays, pairs, hits.distances):
                one, other = pairs[ray].tolist()
                if square:
                    found.setdefault((one, other), (float(hits.distances[ray]), tuple(starts[ray].tolist())))
                elif one != other and (other, one) not in found:
                    found.setdefault((one, other), (float(hits.distances[ray]), None))
    for (one, other), (rough, start) in sorted(found.items(), key=lambda entry: entry[1][0]):
        yield rough, one, other, start


def _shortest_each(rays: Ints, pairs: Ints, distances: Floats) -> list[int]:
    rays = rays[np.argsort(distances[rays])]
    keys = pairs[rays, 0] * (pairs.max() + 1) + pairs[rays, 1]
    return list(rays[np.unique(keys, return_index=True)[1]].tolist())


def _between(body: BrepBody, one: BrepFace, other: BrepFace) -> float:
    """The least distance between two faces, if that is through a wall."""
    gap = one.gap(other)
    (_, normal), (_, opposite) = one.foot(gap.here), other.foot(gap.there)
    way = unit(subtract(gap.there, gap.here))
    if dot(normal, opposite) > _OPPOSED:
        return inf
    if gap.distance < 1e-6:
        return 0.0
    through = (
        dot(way, normal) < -1e-6 and dot(way, opposite) > 1e-6 and body.contains([halfway(gap.here, gap.there)])[0]
    )
    return gap.distance if through else inf


def _slide(one: BrepFace, other: BrepFace, start: Vec, rough: float) -> float:
    """The shortest ray along the normal of `one` that a search from `start` finds."""

    def shoot(near: Vec) -> tuple[float, Vec, Vec]:
        point, normal = one.foot(near)
        if dot(normal, normal) == 0 or not one.touches(point, 1e-5):
            return inf, point, normal
        ahead = [crossing for crossing in other.crossings(point, scaled(normal, -1)) if crossing[0] > 1e-6]
        length, opposite = min(ahead, default=(inf, normal))
        return length if dot(normal, opposite) <= _OPPOSED else inf, point, normal

    best, stride = shoot(start), rough / 4
    for _ in range(_MOST_ROUNDS):
        length, point, normal = best
        trial = min(shoot(add(point, way, by)) for way in perpendiculars(normal) for by in (stride, -stride))
        if trial[0] < length - 1e-7 * rough:
            best, stride = trial, stride * 1.5
        elif stride < 1e-4 * rough:
            break
        else:
            stride /= 3
    return best[0]
