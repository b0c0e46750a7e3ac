"""Casting many rays at a mesh."""

from __future__ import annotations

from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, unit
from pacdsl.runtimes.geometry.mesh import Mesh

# Toward a cube's faces and corners, skewed so that no ray runs along a part's own planes.
_STAR = np.array([way for way in product((-1, 0, 1), repeat=3) if sum(map(abs, way)) in (1, 3)]) @ np.array(
    [[0.93, 0.31, -0.19], [-0.29, 0.95, 0.13], [0.22, -0.07, 0.97]]
)
_STAR /= np.linalg.norm(_STAR, axis=1, keepdims=True)


class Hits(NamedTuple):
    """A miss has triangle -1 at an infinite distance. `leaving` marks a triangle met from behind."""

    triangles: Ints
    distances: Floats
    leaving: NDArray[np.bool_]


def evenly(count: int, dimensions: int) -> Floats:
    """A low-discrepancy sequence in the unit cube: multiples of the roots of primes."""
    return np.asarray((0.5 + np.outer(np.arange(count), np.sqrt([2.0, 3.0, 5.0, 7.0, 11.0][:dimensions]))) % 1)


def points_in(mesh: Mesh, triangles: Ints, fractions: Floats) -> Floats:
    """A point in each of these triangles. Pairs of fractions that fill a square give points that fill a triangle."""
    a, b, c = mesh.vertices[mesh.triangles[triangles].T]
    out, over = np.sqrt(fractions[:, :1]), fractions[:, 1:2]
    return np.asarray(a + out * (b - a + over * (c - b)))


def by_area(areas: Floats, fractions: Floats) -> Ints:
    """Triangles chosen in proportion to their areas."""
    totals = np.cumsum(areas)
    return np.asarray(np.minimum(np.searchsorted(totals, fractions * totals[-1]), len(areas) - 1))


class Scene:
    """A mesh ready for rays.

    Embree works in single precision, so start a ray `grain` clear of a surface that it mustn't hit.
    """

    def __init__(self, mesh: Mesh) -> None:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene

        self.mesh = mesh
        low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
        self._middle = (low + high) / 2
        self.grain = 1e-6 * float(np.linalg.norm(high - low))
        self._scene = EmbreeScene(robust=True)
        TriangleMesh(self._scene, self._local(mesh.vertices), mesh.triangles.astype(np.int32))

    @cached_property
    def normals(self) -> Floats:
        return unit(self.mesh.area_vectors)

    def cast(self, starts: Floats, directions: Floats) -> Hits:
        found = self._scene.run(self._local(starts), directions.astype(np.float32), output=1)
        triangles = found["primID"].astype(np.int64)
        hit = triangles >= 0
        leaving = hit & (np.einsum("ij,ij->i", self.normals[triangles], directions) > 0)
        return Hits(triangles, np.where(hit, found["tfar"].astype(float), np.inf), leaving)

    def first(self, starts: Floats, directions: Floats, within: Floats) -> tuple[Ints, Floats]:
        """The triangle that each ray meets within its own distance, or -1, and how far away it is."""
        reach = np.maximum(within, 0).astype(np.float32)
        found = self._scene.run(self._local(starts), directions.astype(np.float32), dists=reach, output=1)
        return found["primID"].astype(np.int64), found["tfar"].astype(float)

    def clear(self, starts: Floats, directions: Floats) -> NDArray[np.bool_]:
        return np.asarray(self._scene.run(self._local(starts), directions.astype(np.float32), query="OCCLUDED") < 0)

    def look_around(self, points: Floats) -> Hits:
        """Casts rays in all directions, and gives a row of hits for each point."""
        hits = self.cast(np.repeat(points, len(_STAR), axis=0), np.tile(_STAR, (len(points), 1)))
        shape = (-1, len(_STAR))
        return Hits(hits.triangles.reshape(shape), hits.distances.reshape(shape), hits.leaving.reshape(shape))

    def faces_seen(self, hits: Hits, row: int, within: float) -> set[int]:
        """The faces hit within that distance of one of the points of `look_around`."""
        return set(self.mesh.faces[hits.triangles[row][hits.distances[row] < within]].tolist())

    def _local(self, points: Floats) -> NDArray[np.float32]:
        return np.asarray(points - self._middle, np.float32)
