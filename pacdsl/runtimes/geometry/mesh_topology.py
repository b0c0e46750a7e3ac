"""How a mesh's triangles join: its rim, its pieces, its creases and which way they face."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms, unit
from pacdsl.runtimes.geometry.mesh import EMPTY, SAME_POINT_MM, Mesh, side_codes

_CREASE, _BLUNT = math.cos(math.radians(30)), math.cos(math.radians(60))
_SHORT_SHARE, _SPECK_TRIANGLES, _LARGE_TRIANGLES = 0.03, 6, 1000


def mesh_of(vertices: Floats, triangles: Ints) -> Mesh:
    """A mesh of one face, with no lines and only the vertices that its triangles use."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    if not used.all():
        vertices, triangles = vertices[used], (np.cumsum(used) - 1)[triangles]
    return Mesh(vertices, triangles, np.zeros(len(triangles), np.int64), EMPTY.line_points, EMPTY.line_starts)


def welded(vertices: Floats, triangles: Ints) -> Mesh:
    """The triangles, joined where their corners are at one place."""
    x, y, z = cells = np.round(vertices.T / SAME_POINT_MM).astype(np.int64).view(np.uint64)
    # Sorting by a hash brings equal points together in a fraction of the time that sorting by three keys takes.
    order = np.argsort(_mixed(_mixed(_mixed(x) + y) + z))
    fresh = np.append(True, np.diff(cells.take(order, axis=1)).any(axis=0))
    same = np.empty(len(order), np.int64)
    same[order] = order[fresh][np.cumsum(fresh) - 1]
    triangles = same[triangles]
    return mesh_of(np.asarray(vertices), triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)])


def _mixed(numbers: np.ndarray) -> np.ndarray:
    spread = numbers * np.uint64(0x9E3779B97F4A7C15)
    return np.asarray(spread ^ spread >> np.uint64(32))


def rim_of(mesh: Mesh) -> Ints:
    """The sides, as pairs of vertices, along which no other triangle runs back. A closed mesh has none."""
    starts, ends = mesh.triangles.ravel(), mesh.triangles[:, [1, 2, 0]].ravel()
    forward, backward = np.sort(starts << 32 | ends), np.sort(ends << 32 | starts)
    if np.array_equal(forward, backward):
        return np.empty((0, 2), np.int64)
    rank = np.arange(len(forward)) - np.searchsorted(forward, forward)
    partners = np.minimum(np.searchsorted(backward, forward) + rank, len(forward))
    spare = forward[np.append(backward, -1)[partners] != forward]
    return np.stack([spare >> 32, spare & 0xFFFFFFFF], axis=1)


def paired_sides(mesh: Mesh) -> tuple[Ints, Ints]:
    """Sides (3 × triangle + corner) that lie along each other."""
    codes = side_codes(mesh.triangles).ravel()
    order = np.argsort(codes)
    paired = np.flatnonzero(np.diff(codes[order]) == 0)
    return order[paired], order[paired + 1]


def ends_of(mesh: Mesh, sides: Ints) -> Ints:
    return np.stack([mesh.triangles.ravel()[sides], mesh.triangles[:, [1, 2, 0]].ravel()[sides]], axis=1)


def _components(count: int, these: Ints, those: Ints) -> Ints:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(these), bool), (these, those)), (count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def piece_numbers(mesh: Mesh) -> Ints:
    """For each triangle, which connected piece it is in."""
    first, others = np.repeat(mesh.triangles[:, 0], 2), mesh.triangles[:, 1:].ravel()
    return _components(len(mesh.vertices), first, others)[mesh.triangles[:, 0]]


def with_creases(mesh: Mesh) -> Mesh:
    """The mesh as it is drawn: its rim and its creases are lines, and what lies between them is a face."""
    one, other = paired_sides(mesh)
    normals = unit(mesh.area_vectors)
    cosines = np.einsum("ij,ij->i", normals[one // 3], normals[other // 3])
    smooth = cosines > _CREASE
    faces = _components(len(normals), one[smooth] // 3, other[smooth] // 3)
    # A short, blunt crease within a face, or round a speck in a large one, is only roughness, as on a scan.
    rough = np.flatnonzero(~smooth & (cosines > _BLUNT))
    beside = faces[[one[rough] // 3, other[rough] // 3]]
    fewer, more = np.sort(np.bincount(faces)[beside], axis=0)
    rough = rough[(beside[0] == beside[1]) | ((fewer <= _SPECK_TRIANGLES) & (more >= _LARGE_TRIANGLES))]
    if len(rough):
        start, end = mesh.vertices[ends_of(mesh, one[rough]).T]
        smooth[rough] = norms(end - start) < _SHORT_SHARE * norms(np.ptp(mesh.vertices, axis=0))
    inner = np.zeros(3 * len(normals), bool)
    inner[other] = inner[one[smooth]] = True
    points = mesh.vertices[ends_of(mesh, np.flatnonzero(~inner)).ravel()]
    return Mesh(mesh.vertices, mesh.triangles, faces, points, np.arange(0, len(points) + 1, 2))


def turned(mesh: Mesh, chosen: np.ndarray | bool = True) -> Mesh:
    """The mesh with these triangles facing the other way."""
    return mesh_of(mesh.vertices, np.where(np.reshape(chosen, (-1, 1)), mesh.triangles[:, ::-1], mesh.triangles))


def facing_alike(mesh: Mesh) -> Mesh:
    """The mesh with each triangle that faces against most of its piece turned over."""
    # Triangles that face alike never run the same way along a side.
    if np.diff(np.sort(mesh.triangles << 32 | mesh.triangles[:, [1, 2, 0]], axis=None)).all():
        return mesh
    one, other = paired_sides(mesh)
    against = mesh.triangles.ravel()[one] == mesh.triangles.ravel()[other]
    # Where more than two triangles meet, nothing tells which belong together.
    alone = ~(np.isin(one, other) | np.isin(other, one))
    one, other, against, count = one[alone], other[alone], against[alone], len(mesh.triangles)
    # Each triangle is in the graph twice: as it is, and turned over.
    these, those = one // 3, other // 3 + count * against
    sides = _components(2 * count, np.append(these, these + count), np.append(those, (those + count) % (2 * count)))
    votes = np.bincount(sides[:count], minlength=2 * count) * 2 * count + np.arange(2 * count)
    return turned(mesh, votes[sides[count:]] > votes[sides[:count]])
