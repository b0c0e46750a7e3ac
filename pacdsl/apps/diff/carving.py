"""Differences of solids, on meshes.

Two versions of a part nearly coincide almost everywhere. A kernel's boolean can take minutes over that, and then fail.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from manifold3d import Manifold, Mesh64, OpType

from pacdsl.runtimes.geometry.arrays import Floats, unit
from pacdsl.runtimes.geometry.mesh import Mesh, side_codes
from pacdsl.runtimes.kernel.body import Body

# In chords: two meshes of one surface lie no further apart than one.
THINNEST = 1.5


class Carved(NamedTuple):
    """`volume` is that of what is `outside`."""

    outside: Mesh
    inside: Mesh
    volume: float


class _Solid(NamedTuple):
    plain: Any
    swollen: Any


class Carver:
    def __init__(self, chord: float) -> None:
        self._chord = chord
        self._solids: dict[Body, _Solid] = {}
        self._faces = 0

    def carve(self, body: Body, others: Sequence[Body]) -> Carved | None:
        """Its parts outside and inside the others. None if one of them has no watertight mesh."""
        subject, *tools = solids = [self._solid(operand) for operand in (body, *others)]
        if any(solid.plain.is_empty() for solid in solids):
            return None
        # Swollen, the tools also take the slivers between different meshes of a surface that they share with it.
        inside, outside = subject.plain.split(Manifold.batch_boolean([tool.swollen for tool in tools], OpType.Add))
        rest = Manifold.batch_boolean([solid.plain for solid in solids], OpType.Subtract)
        # The rest has the full thickness of what is outside, but also those slivers, so it counts only near that.
        near = Manifold.batch_boolean([self._box_around(piece) for piece in outside.decompose()], OpType.Add)
        return Carved(_mesh(outside), _mesh(inside), (rest ^ near).volume())

    def _box_around(self, solid: Any) -> Any:
        low, high = np.reshape(solid.bounding_box(), (2, 3)) + np.array([[-3], [3]]) * THINNEST * self._chord
        return Manifold.cube(high - low).translate(low)

    def _solid(self, body: Body) -> _Solid:
        if body not in self._solids:
            mesh = body.mesh(self._chord)
            triangles = np.array(mesh.triangles, np.uint64, order="C")
            # No two bodies share a face's number, so a result's edges are where the numbers change.
            faces = (mesh.faces + self._faces).astype(np.uint64)
            self._faces += int(mesh.faces.max(initial=0)) + 1
            places = (mesh.vertices, mesh.vertices + THINNEST * self._chord * _outward(mesh))
            self._solids[body] = _Solid(
                *(Manifold(Mesh64(np.array(place, order="C"), triangles, face_id=faces)) for place in places)
            )
        return self._solids[body]


def _outward(mesh: Mesh) -> Floats:
    """For each vertex, the step that moves each of its triangles out by 1, as nearly as can be."""
    normals = unit(mesh.area_vectors)
    # The small diagonal keeps the step short in directions that no triangle faces.
    spread, pull = np.tile(0.03 * np.eye(3), (len(mesh.vertices), 1, 1)), np.zeros_like(mesh.vertices)
    for corners in mesh.triangles.T:
        np.add.at(spread, corners, normals[:, :, None] * normals[:, None, :])
        np.add.at(pull, corners, normals)
    return np.asarray(np.linalg.solve(spread, pull[..., None])[..., 0], np.float64)


def _mesh(solid: Any) -> Mesh:
    found = solid.to_mesh64()
    vertices = np.array(found.vert_properties).reshape(-1, 3)
    triangles, faces = np.array(found.tri_verts, np.int64).reshape(-1, 3), np.array(found.face_id, np.int64)
    codes = side_codes(triangles).ravel()
    one, other = np.argsort(codes).reshape(-1, 2).T
    edges = codes[one[faces[one // 3] != faces[other // 3]]]
    ends = np.stack([edges >> 32, edges & 0xFFFFFFFF], axis=1).ravel()
    return Mesh(vertices, triangles, faces, vertices[ends], np.arange(0, len(ends) + 1, 2))
