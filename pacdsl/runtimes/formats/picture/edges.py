"""Which of a mesh's lines are sharp, which are tangent, and which are only seams."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.formats.normals import Shading
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.mesh import Mesh, first_alike, side_codes

_TANGENT = math.cos(math.radians(0.5))
_SAME_POINT_MM = 1e-6


class Edges(NamedTuple):
    """`tangent` and `seam` mark the mesh's segments. `folds` are pairs of triangles' sides (3 × triangle + side) that
    meet smoothly, where silhouettes can run."""

    tangent: NDArray[np.bool_]
    seam: NDArray[np.bool_]
    folds: Ints


def edges_of(mesh: Mesh, shaded: Shading, are_one_face: Callable[[int, int], bool]) -> Edges:
    """`are_one_face` tells whether a designer sees two of the mesh's faces as one. It is asked only of tangent ones."""
    codes = side_codes(mesh.triangles).ravel()
    order = np.argsort(codes)
    paired = np.flatnonzero(codes[order[1:]] == codes[order[:-1]])
    pairs = np.stack([order[paired], order[paired + 1]], axis=1)
    faces = mesh.faces[pairs // 3]
    smooth = faces[:, 0] == faces[:, 1]
    between = np.flatnonzero(~smooth)
    # The two triangles run along their common side in opposite directions.
    one, other = side_ends(shaded.triangles, pairs[between, 0]), side_ends(shaded.triangles, pairs[between, 1])[:, ::-1]
    joins = between[(np.einsum("sex,sex->se", shaded.normals[one], shaded.normals[other]) > _TANGENT).any(axis=1)]
    smooth[joins] = True
    # A flat face and a curved one are never one, and asking takes time.
    flat = np.ptp(shaded.normals[shaded.triangles[pairs[joins] // 3]], axis=2).max(axis=2) < 1e-9
    neighbours, rows = np.unique(np.sort(faces[joins], axis=1), axis=0, return_inverse=True)
    alike = np.bincount(rows.ravel(), flat[:, 0] == flat[:, 1]) > 0
    one_face = [asked and are_one_face(*pair) for asked, pair in zip(alike, neighbours.tolist(), strict=True)]
    seams = np.array(one_face, bool)[rows.ravel()]
    found = _matches(mesh.segments, mesh.vertices[side_ends(mesh.triangles, pairs[joins, 0])])
    return Edges(found >= 0, np.append(seams, False)[found], _bent(mesh, pairs[smooth]))


def _bent(mesh: Mesh, pairs: Ints) -> Ints:
    """Those whose triangles aren't in one plane. One with no area faces any way, and would draw a false silhouette."""
    one, other = mesh.area_vectors[pairs.T // 3]
    start, end = mesh.vertices[side_ends(mesh.triangles, pairs[:, 0]).T]
    return pairs[norms(np.cross(one, other)) > 1e-9 * (norms(one) + norms(other)) * norms(end - start) ** 2]


def side_ends(triangles: Ints, sides: Ints) -> Ints:
    rows, corners = np.divmod(sides, 3)
    return np.stack([triangles[rows, corners], triangles[rows, (corners + 1) % 3]], axis=1)


def _matches(segments: Floats, among: Floats) -> Ints:
    """For each segment, the row of the same one among the others, or -1."""
    if not len(among):
        return np.full(len(segments), -1)
    middles = np.concatenate([among, segments]).mean(axis=1)
    first = first_alike(np.round(middles / _SAME_POINT_MM))[len(among) :]
    return np.where(first < len(among), first, -1)
