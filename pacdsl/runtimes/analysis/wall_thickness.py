"""The thinnest wall: rays through a mesh find where it is, and the exact faces say how thin."""

from __future__ import annotations

from collections.abc import Iterator
from math import cos, dist, inf, radians
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.wall_creases import crease_rays, shortest_each
from pacdsl.runtimes.analysis.wall_ends import may_be_wall, walls_at
from pacdsl.runtimes.geometry.arrays import as_vec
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


class Wall(NamedTuple):
    """`place` is halfway through it."""

    thickness: float
    place: Vec


_NONE = Wall(inf, (0.0, 0.0, 0.0))


def min_wall(body: BrepBody) -> Wall:
    if body.original:
        source, matrix = body.original
        thickness, place = min_wall(source)
        return Wall(thickness, as_vec(np.array(matrix)[:3] @ (*place, 1.0)))
    if body.counts.pieces > 1:
        return min(map(min_wall, body.members))
    for brep_edge in body.topology.brep_edges:
        if len(brep_edge.brep_faces) == 2 and _is_blade((joint := brep_edge.joint(0.5)).angle):
            return Wall(0.0, joint.point)
    scene = Scene(body.mesh())
    thinnest = _at_creases(body, scene, _between_faces(body, scene))
    if thinnest.thickness == inf:
        raise Fault(
            "nothing-to-measure",
            "no two faces of this solid are opposed within 30deg, so it has no wall",
            "use `size` or `distance`",
        )
    return thinnest


def _between_faces(body: BrepBody, scene: Scene) -> Wall:
    topology, thinnest = body.topology, _NONE
    for tried, (rough, one, other, start) in enumerate(_candidates(scene)):
        if rough > _longest_ray(body, thinnest) or (tried >= _MOST_PAIRS and thinnest.thickness < inf):
            break
        here, there = topology.brep_faces[one], topology.brep_faces[other]
        apart = topology.face_of[one] is not topology.face_of[other]
        if start and (square := _across_parallels(here, there, start)):
            direct = square
        else:
            direct = _between(body, here, there) if apart else _NONE
        thinnest = min(thinnest, _slide(here, there, start, rough) if direct is _NONE and start else direct)
    return thinnest


def _at_creases(body: BrepBody, scene: Scene, thinnest: Wall) -> Wall:
    """The thinnest of the wall given and those at notches and bevels."""
    tried = found = 0
    for ray in crease_rays(scene, _longest_ray(body, thinnest)):
        if ray.length > _longest_ray(body, thinnest) or found >= _MOST_PAIRS // 2 or tried >= 8 * _MOST_PAIRS:
            break
        if may_be_wall(body.topology, ray):
            walls = [Wall(gap.distance, halfway(gap.here, gap.there)) for gap in walls_at(body, ray)]
            thinnest, tried, found = min([thinnest, *walls]), tried + 1, found + bool(walls)
    return thinnest


def _longest_ray(body: BrepBody, thinnest: Wall) -> float:
    """A ray slants and ends on facets, so it can be this long and still be across a thinner wall."""
    return 1.5 * thinnest.thickness + 2 * default_chord(body)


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
            for ray in shortest_each(rays, pairs[:, 0] * (pairs.max() + 1) + pairs[:, 1], hits.distances):
                one, other = pairs[ray].tolist()
                if square:
                    found.setdefault((one, other), (float(hits.distances[ray]), tuple(starts[ray].tolist())))
                elif one != other and (other, one) not in found:
                    found.setdefault((one, other), (float(hits.distances[ray]), None))
    for (one, other), (rough, start) in sorted(found.items(), key=lambda entry: entry[1][0]):
        yield rough, one, other, start


def _across_parallels(one: BrepFace, other: BrepFace, start: Vec) -> Wall | None:
    """The wall between parallel planes that a ray crosses squarely. The kernel would try every pair of their holes."""
    if one.analytic.kind != "plane" or other.analytic.kind != "plane":
        return None
    (here, normal), (there, opposite) = one.foot(start), other.foot(start)
    return Wall(dist(here, there), halfway(here, there)) if dot(normal, opposite) < 1e-14 - 1 else None


def _between(body: BrepBody, one: BrepFace, other: BrepFace) -> Wall:
    """The least distance between two faces, if that is through a wall."""
    gap = one.gap(other)
    (_, normal), (_, opposite) = one.foot(gap.here), other.foot(gap.there)
    way = unit(subtract(gap.there, gap.here))
    if dot(normal, opposite) > _OPPOSED:
        return _NONE
    middle = halfway(gap.here, gap.there)
    if gap.distance < 1e-6:
        return Wall(0.0, middle)
    through = dot(way, normal) < -1e-6 and dot(way, opposite) > 1e-6 and body.contains([middle])[0]
    return Wall(gap.distance, middle) if through else _NONE


def _slide(one: BrepFace, other: BrepFace, start: Vec, rough: float) -> Wall:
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
    length, point, normal = best
    return Wall(length, add(point, normal, -length / 2)) if length < inf else _NONE
