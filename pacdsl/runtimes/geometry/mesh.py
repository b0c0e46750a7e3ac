"""Triangles and lines that stand for a shape, whichever kernel built it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints

# However small a circle is, one segment turns through at most this.
ANGLE = math.radians(15)
SAME_POINT_MM = 1e-7


def chord_for(low: Sequence[float], high: Sequence[float]) -> float:
    """How far a mesh may stray from a model with these bounds: 0.02 mm, kept within 1/5000..1/1000 of its diagonal."""
    diagonal = math.dist(low, high) or 1.0
    return min(max(0.02, diagonal / 5000), diagonal / 1000)


@dataclass(frozen=True, eq=False)
class Mesh:
    """A triangle mesh in mm.

    Faces share the vertices along their common edges, and triangles run counter-clockwise from outside.

    `faces` gives each triangle's face, counted from 0 in the order of CadQuery's `shape.Faces()`. The lines are the
    edges that a designer sees (no seams) and any curves: line i is `line_points[line_starts[i]:line_starts[i + 1]]`.
    """

    vertices: Floats
    triangles: Ints
    faces: Ints
    line_points: Floats
    line_starts: Ints

    @property
    def segments(self) -> Floats:
        """The straight pieces of every line, as (count, 2, 3)."""
        starts = np.delete(np.arange(len(self.line_points)), self.line_starts[1:] - 1)
        return np.stack([self.line_points[starts], self.line_points[starts + 1]], axis=1)

    @property
    def area_vectors(self) -> Floats:
        """Each triangle's normal times its area."""
        # With a row for each coordinate, this is several times quicker than `np.cross`.
        a, b, c = (np.ascontiguousarray(self.vertices.T).take(corners, axis=1) for corners in self.triangles.T)
        (x, y, z), (u, v, w) = b - a, c - a
        return np.asarray(np.stack([y * w - z * v, z * u - x * w, x * v - y * u], axis=1) / 2)

    @property
    def volume(self) -> float:
        a, b, c = (self.vertices - self.vertices[:1])[self.triangles.T]
        return float(np.einsum("ij,ij->", a, np.cross(b, c))) / 6

    @property
    def watertight(self) -> bool:
        return len(self.triangles) > 0 and len(self.bad_sides()) == 0

    def moved(self, motion: ArrayLike) -> Mesh:
        """The mesh after an affine map, given as three or four rows of four. A mirror leaves it inside out."""
        matrix = np.asarray(motion, float)
        if (matrix == np.eye(4)[: len(matrix)]).all():
            return self
        rotation, shift = matrix[:3, :3].T, matrix[:3, 3]
        vertices, line_points = self.vertices @ rotation + shift, self.line_points @ rotation + shift
        return Mesh(vertices, self.triangles, self.faces, line_points, self.line_starts)

    def welded(self) -> Mesh:
        """The mesh as a reader sees it who joins triangles by position."""
        firsts = first_alike(np.round(self.vertices / SAME_POINT_MM))
        if (firsts == np.arange(len(firsts))).all():
            return self
        triangles = firsts[self.triangles]
        whole = (triangles != triangles[:, [1, 2, 0]]).all(axis=1)
        return replace(self, triangles=triangles[whole], faces=self.faces[whole])

    def bad_sides(self) -> Ints:
        """The vertex pairs that aren't a side of exactly two triangles, once in each direction."""
        return self._bad_sides

    @cached_property
    def _bad_sides(self) -> Ints:
        starts, ends = self.triangles.T.ravel(), self.triangles.T[[1, 2, 0]].ravel()
        count = len(self.vertices)
        forward, backward = np.sort(starts * count + ends), np.sort(ends * count + starts)
        bad = forward[1:][forward[1:] == forward[:-1]]
        if not np.array_equal(forward, backward):
            bad = np.concatenate([bad, np.setdiff1d(forward, backward)])
        return np.array(np.divmod(bad, count)).T


def first_alike(rows: NDArray[np.generic]) -> Ints:
    """For each row, the index of the first one that equals it."""
    # Equal rows have equal sums, and sorting one column is several times quicker than sorting three.
    sums = np.sort(sum(column.astype(float) * math.e**-at for at, column in enumerate(rows.T)))
    if (sums[1:] != sums[:-1]).all():
        return np.arange(len(rows))
    order = np.lexsort(rows.T)
    ordered = rows[order]
    fresh = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    first = np.empty(len(rows), np.int64)
    first[order] = order[fresh][np.cumsum(fresh) - 1]
    return first


def side_codes(triangles: Ints) -> Ints:
    """For side k, from corner k to the next, a number that is the same whichever way the side is run along."""
    following = triangles.take([1, 2, 0], axis=1)
    return np.asarray(np.minimum(triangles, following) << 32 | np.maximum(triangles, following))


def among(codes: Ints, others: Ints) -> NDArray[np.bool_]:
    """As `np.isin`, which is several times slower on numbers as large as the codes of sides."""
    ordered = np.concatenate([np.sort(others), [-1]])
    return np.asarray(ordered[ordered[:-1].searchsorted(codes)] == codes)


def joined(meshes: Sequence[Mesh]) -> Mesh:
    """The meshes as one, sharing no vertex. Each keeps its own face numbers."""
    if len(meshes) == 1:
        return meshes[0]
    meshes = [EMPTY, *meshes]
    vertices_before = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes])
    points_before = np.cumsum([0] + [len(mesh.line_points) for mesh in meshes])
    starts = [mesh.line_starts[:-1] + before for mesh, before in zip(meshes, points_before, strict=False)]
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.triangles + before for mesh, before in zip(meshes, vertices_before, strict=False)]),
        np.concatenate([mesh.faces for mesh in meshes]),
        np.concatenate([mesh.line_points for mesh in meshes]),
        np.concatenate([*starts, points_before[-1:]]),
    )


EMPTY = Mesh(
    np.empty((0, 3)), np.empty((0, 3), np.int64), np.empty(0, np.int64), np.empty((0, 3)), np.zeros(1, np.int64)
)
