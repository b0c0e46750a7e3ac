"""Rhino's meshes and SubDs as triangles, and triangles as a Rhino mesh."""

from __future__ import annotations

from typing import Any

import numpy as np
import rhino3dm

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.mesh import Mesh
from pacdsl.runtimes.geometry.mesh_topology import turned, welded
from pacdsl.runtimes.geometry.triangulation import fan_folds
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.kernel.mesh_body import MeshBody
from pacdsl.runtimes.rhino.document import rows_of
from pacdsl.runtimes.rhino.write import to_rhino

# A SubD is subdivided until it has this many faces, or this many times. Each time quarters its error.
_SUBD_FACES, _MOST_LEVELS = 10_000, 5


def mesh_from_rhino(geometry: Any, scale: float, placement: Any = None) -> Mesh:
    """Lengths are multiplied by `scale`, after the Rhino transform `placement`."""
    if isinstance(geometry, rhino3dm.SubD):
        geometry = _subdivided(geometry)
    if geometry is None or not len(geometry.Faces):
        raise Fault("rhino-conversion", "the Rhino mesh has no faces", "in Rhino, SelBadObjects finds it")
    vertices, faces = geometry.Vertices, geometry.Faces
    points = np.array([(point.X, point.Y, point.Z) for point in map(vertices.Point3dAt, range(len(vertices)))])
    quads = np.array([faces[index] for index in range(len(faces))], np.int64)
    if quads.min() < 0 or quads.max() >= len(points) or not np.isfinite(corners := points[quads]).all():
        raise Fault("rhino-conversion", "the Rhino mesh isn't valid", "in Rhino, SelBadObjects finds it")
    # A concave quad has only one diagonal inside it.
    quads = np.where(fan_folds(corners)[:, None], np.roll(quads, 1, axis=1), quads)
    # A triangle repeats its third corner, so its second half has no area and is dropped in welding.
    mesh = welded(points, quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))
    matrix = np.eye(4)[:3] if placement is None else np.array(rows_of(placement))
    return turned(mesh.moved(matrix * scale), bool(np.linalg.det(matrix[:, :3]) < 0))


def _subdivided(subd: Any) -> Any:
    subd = subd.Duplicate()
    for level in range(_MOST_LEVELS):
        if (not level or subd.FaceCount < _SUBD_FACES) and not subd.Subdivide(1):
            raise Fault("rhino-conversion", "the SubD can't be subdivided", "in Rhino, convert it with `Mesh`")
    return rhino3dm.Mesh.CreateFromSubDControlNet(subd, False)


def body_to_rhino(body: Body, scale: float) -> list[Any]:
    """A mesh as a Rhino mesh, and any other body as Breps or curves."""
    if not isinstance(body, MeshBody):
        return to_rhino(body.as_brep().shape.wrapped, scale)
    mesh, made = body.facets, rhino3dm.Mesh()
    vertices, faces = made.Vertices, made.Faces
    vertices.UseDoublePrecisionVertices = True
    for point in (mesh.vertices * scale).tolist():
        vertices.AddPoint3d(*point)
    for corners in mesh.triangles.tolist():
        faces.AddFace(*corners)
    made.Normals.ComputeNormals()
    return [made]
