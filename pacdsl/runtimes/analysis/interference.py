"""The volume that solids share. A failed boolean tends to answer 0, so a mesh boolean checks each answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import dist, fsum, prod, sqrt
from operator import sub
from typing import Any, NamedTuple

import numpy as np

from pacdsl.compiler.vectors import dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import EMPTY, Mesh
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.kernel.body import BrepBody, default_chord

# Surfaces that cross by less than this are the same surface: the kernel builds a helical face no more exactly.
_COINCIDENT = 1e-3
_PROBES = 400


class _Estimate(NamedTuple):
    volume: float
    error: float


def overlap(bodies: Sequence[BrepBody], first: int | None) -> float:
    meshes = _Meshes()
    if first is None:
        return _worst_pair([body for body in bodies if body.counts.pieces], meshes)
    these, those = ([body for body in party if body.counts.pieces] for party in (bodies[:first], bodies[first:]))
    pairs = _meeting(these, those)
    volumes = {(i, j): volume for i, j in pairs if (volume := _shared(these[i], those[j], (), meshes))}
    # Where members of one list overlap each other, the same space must not count twice.
    pairs = list(volumes)
    zones = [_zone(these[i], those[j]) for i, j in pairs]
    earlier: dict[int, dict[BrepBody, None]] = {}
    for at, beside in boxes.meeting(zones, zones, -1e-7):
        (i, j), (k, m) = pairs[at], pairs[beside]
        if beside < at:
            earlier.setdefault(at, {})[these[k] if k < i else those[m]] = None
    for at, without in earlier.items():
        i, j = pairs[at]
        volumes[i, j] = _shared(these[i], those[j], list(without), meshes)
    return fsum(volumes.values())


def _worst_pair(bodies: Sequence[BrepBody], meshes: _Meshes) -> float:
    pairs = [(bodies[i], bodies[j]) for i, j in _meeting(bodies, bodies) if i < j]
    rooms = [prod(subtract(*_zone(*pair)[::-1])) for pair in pairs]
    worst = 0.0
    for index in np.argsort(rooms)[::-1].tolist():
        if rooms[index] <= worst * (1 + 1e-9):
            break
        one, other = pairs[index]
        worst = max(worst, _shared(one, other, (), meshes, worst))
    return worst


def _meeting(these: Sequence[BrepBody], those: Sequence[BrepBody]) -> list[tuple[int, int]]:
    return boxes.meeting([body.bounds for body in these], [body.bounds for body in those], -1e-7)


def _zone(one: BrepBody, other: BrepBody) -> boxes.Box:
    return boxes.shared(one.bounds, other.bounds)


def _shared(
    one: BrepBody, other: BrepBody, without: Sequence[BrepBody], meshes: _Meshes, to_beat: float = 0.0
) -> float:
    """The volume in both solids and in none of `without`. A volume of no more than `to_beat` may be given as 0."""
    if one is other and not without:
        return one.mass.volume
    bodies = (one, other, *without)
    chord = sum(default_chord(body) for body in bodies if meshes.is_curved(body))
    rough = meshes.common(bodies)
    if rough is None:
        estimate = _sampled(bodies)
    else:
        estimate = _Estimate(max(rough.volume(), 0.0), (chord + 1e-7) * rough.surface_area())
        if not chord:
            return estimate.volume if estimate.volume > estimate.error else 0.0
        if 0 < estimate.volume < to_beat - estimate.error:
            return 0.0
    # The kernel takes minutes over two threads, and then is wrong.
    if rough is None or not (_is_threaded(one) and _is_threaded(other)):
        if rough is not None and rough.is_empty() and not without and meshes.apart(one, other, chord):
            return 0.0
        for exact in one.common(other, without):
            if abs(exact.volume - estimate.volume) <= estimate.error + chord * abs(exact.area):
                return exact.volume if exact.volume > 1e-7 * abs(exact.area) else 0.0
    if estimate.volume <= estimate.error and max(_intrusion(one, other), _intrusion(other, one)) < _COINCIDENT:
        return 0.0
    if rough is None or rough.is_empty():
        hint = "move one of them slightly, so that their faces don't nearly coincide"
        raise Fault("unmeasurable", "these solids overlap, but the kernel couldn't find by how much", hint)
    return _corrected(rough, bodies)


class _Meshes:
    def __init__(self) -> None:
        self._made: dict[BrepBody, Any] = {}
        self._curved: dict[BrepBody, bool] = {}

    def is_curved(self, body: BrepBody) -> bool:
        body = body.original[0] if body.original else body
        if body not in self._curved:
            self._curved[body] = any(brep_face.analytic.kind != "plane" for brep_face in body.topology.brep_faces)
        return self._curved[body]

    def common(self, bodies: Sequence[BrepBody]) -> Any | None:
        """The Manifold in the first two and not in the rest. None if one of them has no manifold mesh."""
        one, other, *without = solids = [self._solid(body) for body in bodies]
        return None if any(solid.is_empty() for solid in solids) else reduce(sub, without, one ^ other)

    def apart(self, one: BrepBody, other: BrepBody, by: float) -> bool:
        return bool(self._solid(one).min_gap(self._solid(other), 1.1 * by) > by)

    def _solid(self, body: BrepBody) -> Any:
        if body not in self._made:
            self._made[body] = manifold_of(body.mesh())
        return self._made[body]


def manifold_of(mesh: Mesh) -> Any:
    """The mesh as a Manifold, which is empty if the mesh isn't closed."""
    import manifold3d

    tables = np.array(mesh.vertices, order="C"), np.array(mesh.triangles, np.uint64, order="C")
    try:
        return manifold3d.Manifold(manifold3d.Mesh64(*tables))
    # Before version 4 it has no such error, and gives an empty one itself.
    except getattr(manifold3d, "ManifoldError", ()):
        return manifold3d.Manifold()


def surface_of(manifold: Any) -> Mesh:
    found = manifold.to_mesh64()
    return replace(EMPTY, vertices=np.array(found.vert_properties), triangles=np.array(found.tri_verts, np.int64))


def _sampled(bodies: Sequence[BrepBody], count: int = 2000) -> _Estimate:
    low, high = np.array(_zone(*bodies[:2]))
    points = [(x, y, z) for x, y, z in (low + evenly(count, 3) * (high - low)).tolist()]
    for index, body in enumerate(bodies):
        points = [point for point, inside in zip(points, body.contains(points), strict=True) if inside == (index < 2)]
    each = float(np.prod(high - low)) / count
    return _Estimate(len(points) * each, 3 * sqrt(len(points) + 1) * each)


def _is_threaded(body: BrepBody) -> bool:
    """Whether the body's non-planar edges are many times longer than the body, as a thread's are."""
    winding = 0.0
    for brep_edge in body.topology.brep_edges:
        if brep_edge.analytic.kind == "freeform":
            points = np.array(brep_edge.samples)
            if np.linalg.svd(points - points.mean(axis=0), compute_uv=False)[2] > _COINCIDENT:
                winding += float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())
    return winding > 3 * dist(*body.bounds)


def _intrusion(one: BrepBody, other: BrepBody) -> float:
    """How deep `one` gets into `other`, judged at the vertices of its mesh, which lie exactly on its surface."""
    points = one.mesh().vertices
    return float(_depths(other, points[:: 1 + len(points) // (50 * _PROBES)]).max())


def _corrected(rough: Any, bodies: Sequence[BrepBody]) -> float:
    """A mesh's volume, and the layer between its facets and the exact surfaces."""
    mesh, spread = surface_of(rough), evenly(_PROBES, 3)
    points = points_in(mesh, by_area(np.linalg.norm(mesh.area_vectors, axis=1), spread[:, 0]), spread[:, 1:])
    depths = [_depths(body, points) * (1 if index < 2 else -1) for index, body in enumerate(bodies)]
    layer = np.clip(np.min(depths, axis=0), *np.array([-1, 1]) * max(map(default_chord, bodies)))
    return float(max(rough.volume() + rough.surface_area() * layer.mean(), rough.volume() / 100))


def _depths(body: BrepBody, points: Floats) -> Floats:
    """The depths below the body's surface of the points that seem deepest: exact near the surface, and rough
    elsewhere.
    """
    chord, scene = default_chord(body), Scene(body.mesh())
    hits = scene.look_around(points)
    depths = hits.distances.min(axis=1) * np.where(hits.leaving.mean(axis=1) > 0.5, 1, -1)
    rows = np.sort(np.argsort(-depths)[:_PROBES])
    for row in rows[np.abs(depths[rows]) < 3 * chord].tolist():
        point = tuple(points[row].tolist())
        feet = (body.topology.brep_faces[face].foot(point) for face in scene.faces_seen(hits, row, 6 * chord))
        foot, normal = min(feet, key=lambda found: dist(found[0], point))
        depths[row] = dot(subtract(foot, point), normal)
    return np.asarray(depths[rows])
