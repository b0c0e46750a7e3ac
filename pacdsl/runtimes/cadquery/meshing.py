"""Meshing an OpenCASCADE shape."""

from __future__ import annotations

import numpy as np
from cadquery import Shape
from OCP.BRep import BRep_Tool

from pacdsl.runtimes.mesh import Mesh


def mesh_shape(shape: Shape, chord: float | None = None) -> Mesh:
    from OCP.BRepMesh import BRepMesh_IncrementalMesh

    copy = shape.copy()
    chord = chord or max(0.01, copy.BoundingBox().DiagonalLength * 1e-4)
    BRepMesh_IncrementalMesh(copy.wrapped, chord, False, 0.3)
    corners, faces, seams = [], [], set()
    for index, face in enumerate(copy.Faces()):
        points, triangles = face.tessellate(1e9, 1.0)
        corners += [points[corner].toTuple() for triangle in triangles for corner in triangle]
        faces += [index] * len(triangles)
        seams |= {edge for edge in face.Edges() if BRep_Tool.IsClosed_s(edge.wrapped, face.wrapped)}
    vertices, triangles = np.unique(np.round(np.reshape(corners, (-1, 3)), 7) + 0.0, axis=0, return_inverse=True)
    triangles = triangles.reshape(-1, 3)
    kept = (triangles != triangles[:, [1, 2, 0]]).all(axis=1)
    lines = [
        [point.toTuple() for point in edge.positions(np.linspace(0, 1, 2 if edge.geomType() == "LINE" else 33))]
        for edge in copy.Edges()
        if edge not in seams
    ]
    return Mesh(
        vertices,
        triangles[kept],
        np.array(faces, np.int64)[kept],
        np.reshape([point for line in lines for point in line], (-1, 3)),
        np.cumsum([0, *map(len, lines)]),
    )
