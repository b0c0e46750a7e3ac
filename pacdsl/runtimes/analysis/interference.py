"""The volume that solids share. A failed boolean tends to answer 0, so a mesh boolean checks each answer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from math import dist, fsum, sqrt
from operator import sub
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.vectors import IDENTITY, dot, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.analysis.neighbours import Arrangement, Neighbours, neighbours
from pacdsl.runtimes.analysis.screws import Screws, Sleeves
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec
from pacdsl.runtimes.geometry.mesh import EMPTY, Mesh
from pacdsl.runtimes.geometry.rays import Scene, by_area, evenly, points_in
from pacdsl.runtimes.geometry.vectors import AXES
from pacdsl.runtimes.kernel.body import BrepBody, at_home, default_chord
from pacdsl.runtimes.kernel.mesh_body import MeshBody, as_mesh
from pacdsl.runtimes.kernel.topology import Topology

# Surfaces that cross by less than this are the same surface: the kernel builds a helical face no more exactly.
_COINCIDENT = 1e-3
_PROBES = 400
_FLUSH = 1e-6
# The cosine of 30deg, which is twice the most that a mesh turns from one triangle to the next.
_STEEP = 0.866

# These last as long as the shapes do, so a check over a motion, or after an edit, works only on the pairs that changed.
_VOLUMES: WeakKeyDictionary[BrepBody, WeakKeyDictionary[BrepBody, dict[tuple[Matrix, Sleeves], float]]]
_VOLUMES = WeakKeyDictionary()
_MANIFOLDS: WeakKeyDictionary[BrepBody, Any] = WeakKeyDictionary()


class _Estimate(NamedTuple):
    volume: float
    error: float


def overlap(bodies: Sequence[BrepBody], first: int | None, **threads: Any) -> float:
    if first is None:
        return worst_pair(bodies, None, **threads)[0]
    screws = Screws(bodies, **threads)
    volumes = {
        pair: volume
        for joint, (_, pairs) in _joints(screws, first).items()
        if (volume := _remembered(*joint))
        for pair in pairs
    }
    # Where members of one list overlap each other, the same space must not count twice.
    pairs = sorted(volumes)
    zones = [_zone(bodies[i], bodies[j]) for i, j in pairs]
    earlier: dict[int, dict[BrepBody, None]] = {}
    for at, beside in boxes.meeting(zones, zones, -1e-7):
        (i, j), (k, m) = pairs[at], pairs[beside]
        if beside < at:
            earlier.setdefault(at, {})[bodies[k if k < i else m]] = None
    for at, without in earlier.items():
        i, j = pairs[at]
        volumes[i, j] = _shared(bodies[i], bodies[j], [*without, *_in_place(screws.sleeves(i, j))]) or 0.0
    return fsum(volumes.values())


def worst_pair(bodies: Sequence[BrepBody], first: int | None, **threads: Any) -> tuple[float, list[tuple[int, int]]]:
    """The most that two of the bodies share, and the index pairs that are placed as those two are."""
    worst, where = 0.0, []
    joints = _joints(Screws(bodies, **threads), first)
    for joint, (room, pairs) in sorted(joints.items(), key=lambda entry: -entry[1].room):
        if room <= worst * (1 + 1e-9):
            break
        if (volume := _remembered(*joint, worst)) > worst * (1 + 1e-9):
            worst, where = volume, pairs
    return worst, where


def _joints(screws: Screws, first: int | None) -> dict[tuple[Arrangement, Sleeves], Neighbours]:
    """Pairs that are placed alike differ if one of them is a screw in its thread, since that is left out."""
    joints: dict[tuple[Arrangement, Sleeves], Neighbours] = {}
    for arrangement, (room, pairs) in neighbours(screws.solids, first).items():
        for pair in pairs:
            sleeves = screws.sleeves(*pair, at_home_of_one=True)
            joints.setdefault((arrangement, sleeves), Neighbours(room, [])).pairs.append(pair)
    return joints


def _in_place(sleeves: Sleeves) -> list[BrepBody]:
    return [sleeve.moved(matrix) for sleeve, matrix in sleeves]


def _remembered(arrangement: Arrangement, sleeves: Sleeves, to_beat: float = 0.0) -> float:
    """A volume of no more than `to_beat` may be given as 0."""
    one, other, matrix = arrangement
    known = _VOLUMES.setdefault(one, WeakKeyDictionary()).setdefault(other, {})
    if (matrix, sleeves) not in known:
        placed = other if matrix == IDENTITY else other.moved(matrix)
        if (volume := _shared(one, placed, _in_place(sleeves), to_beat)) is None:
            return 0.0
        known[matrix, sleeves] = volume
    return known[matrix, sleeves]


def _zone(one: BrepBody, other: BrepBody) -> boxes.Box:
    return boxes.shared(one.bounds, other.bounds)


def _shared(one: BrepBody, other: BrepBody, without: Sequence[BrepBody], to_beat: float = 0.0) -> float | None:
    """The volume in both solids and in none of `without`. It may be None if that is no more than `to_beat`."""
    if one is other and not without:
        return one.mass.volume
    if not boxes.meeting([one.bounds], [other.bounds], -1e-7):
        return 0.0
    bodies = (one, other, *without)
    if any(isinstance(body, MeshBody) for body in bodies):
        return _shared_by_meshes(bodies)
    chord = sum(default_chord(body) for body in bodies if _curved_faces(body).any())
    solids = [_manifold(body) for body in bodies]
    rough = None if any(solid.is_empty() for solid in solids) else reduce(sub, solids[2:], solids[0] ^ solids[1])
    if rough is None:
        estimate = _sampled(bodies)
    else:
        if chord and not without and _curves_are_clear(one, other) and _curves_are_clear(other, one):
            chord = 0.0
        estimate = _Estimate(max(rough.volume(), 0.0), (chord + 1e-7) * rough.surface_area())
        if not chord:
            return estimate.volume if estimate.volume > estimate.error else 0.0
        if 0 < estimate.volume < to_beat - estimate.error:
            return None
    # The kernel takes minutes over two threads, and then is wrong.
    if rough is None or not (_is_threaded(at_home(one)) and _is_threaded(at_home(other))):
        if rough is not None and rough.is_empty() and not without and solids[0].min_gap(solids[1], 1.1 * chord) > chord:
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


def _shared_by_meshes(bodies: Sequence[BrepBody]) -> float:
    """Beside a mesh, a solid counts as its triangles, as it does in `&`."""
    one, other, *without = (as_mesh(body).manifold for body in bodies)
    shared = reduce(sub, without, one ^ other)
    return float(shared.volume()) if shared.volume() > 1e-7 * shared.surface_area() else 0.0


def _curved_faces(body: BrepBody) -> NDArray[np.bool_]:
    return at_home(body).topology.derived(_find_curved_faces)


def _find_curved_faces(topology: Topology) -> NDArray[np.bool_]:
    return np.array([brep_face.analytic.kind != "plane" for brep_face in topology.brep_faces])


def _manifold(body: BrepBody) -> Any:
    if (home := at_home(body)) not in _MANIFOLDS:
        _MANIFOLDS[home] = manifold_of(home.mesh())
    return _MANIFOLDS[home].transform(np.array(body.original[1])) if body.original else _MANIFOLDS[home]


def _curves_are_clear(one: BrepBody, other: BrepBody) -> bool:
    """Whether no curved face of `one` reaches into `other`. If both are so, their meshes give the exact answer."""
    zone = np.array(_zone(one, other))
    lows, highs, faces = _facets_within(one, zone)
    other_lows, other_highs, _ = _facets_within(other, zone)
    middles = []
    for face in np.unique(faces[_curved_faces(one)[faces]]):
        start, end = lows[faces == face].min(axis=0), highs[faces == face].max(axis=0)
        if ((other_lows <= end) & (start <= other_highs)).all(axis=1).any():
            return False
        middles.append(as_vec((start + end) / 2))
    # No face of the other passes through these boxes, so each is wholly in it or wholly outside.
    return not middles or not any(other.contains(middles))


def _facets_within(body: BrepBody, zone: Floats) -> tuple[Floats, Floats, Ints]:
    """The boxes, strictly inside a zone, of the surface that each triangle stands for, and each one's face."""
    mesh = body.mesh()
    corners, curved = mesh.vertices[mesh.triangles], _curved_faces(body)[mesh.faces]
    lows, highs = corners.min(axis=1), corners.max(axis=1)
    low, high = zone[0] + _FLUSH, zone[1] - _FLUSH
    normals = mesh.area_vectors
    steep = np.abs(normals) < _STEEP * np.linalg.norm(normals, axis=1, keepdims=True)
    within = np.ones(len(corners), bool)
    # A curved face that ends steeply on a flat one in a side of the zone, as at a slot's mouth, can't bulge past it.
    for side, outside in ((zone[0], highs < low), (zone[1], lows > high)):
        for axis in range(3):
            flush = ~curved & (np.abs(corners[:, :, axis] - side[axis]) < _FLUSH).all(axis=1)
            ends_there = np.isin(mesh.triangles, mesh.triangles[flush]).any(axis=1)
            within &= ~(ends_there & outside[:, axis] & steep[:, axis])
    slack = 2 * default_chord(body) * curved[:, None]
    lows, highs = np.maximum(lows - slack, low), np.minimum(highs + slack, high)
    within &= (lows <= highs).all(axis=1)
    for face in np.unique(mesh.faces[within & curved]).tolist():
        starts, ends = np.transpose([body.topology.brep_faces[face].reach(axis) for axis in AXES])
        if (starts > high).any() or (ends < low).any():
            within &= mesh.faces != face
    return lows[within], highs[within], mesh.faces[within]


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
    per_point = float(np.prod(high - low)) / count
    return _Estimate(len(points) * per_point, 3 * sqrt(len(points) + 1) * per_point)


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
