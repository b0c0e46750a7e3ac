"""Triangles from a file, in mm with Z up."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import trimesh

from pacdsl.agents.scoring.specimens import compact
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import COORDINATE_MM
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import Mesh, first_alike, joined

_SAME_POINT_MM = 1e-7
_UNITS_OF_3MF = {"micron": 1e-3, "millimeter": 1.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1e3}
# glTF is in metres with Y up.
_FROM_GLTF = 1000 * np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def read_mesh(path: Path) -> Mesh:
    kind, hint = path.suffix.lower()[1:], "export it again"
    try:
        with path.open("rb") as stream:
            scene = trimesh.load_scene(stream, file_type=kind, process=False, skip_materials=True)
        unit = _UNITS_OF_3MF[scene.units or "millimeter"] if kind == "3mf" else 1.0
        to_mm = _FROM_GLTF if kind == "glb" else unit * np.eye(3)
        parts = [
            (each.vertices @ to_mm, np.array(each.faces, np.int64))
            for each in scene.dump()
            if isinstance(each, trimesh.Trimesh) and len(each.faces)
        ]
        usable = all((np.abs(points[corners]) <= COORDINATE_MM).all() for points, corners in parts)
    except (ImportError, MemoryError):
        raise
    # trimesh has no exception of its own for a damaged file.
    except Exception:
        raise Fault("bad-geometry-file", f"`{path.name}` is damaged, or isn't a .{kind} file", hint) from None
    if not usable:
        raise Fault("bad-geometry-file", f"`{path.name}` has coordinates that are too large, or aren't numbers", hint)
    # Objects that touch stay apart, unless they are only the faces of one solid.
    mesh = joined([_welded(*each) for each in parts])
    if not mesh.area_vectors.any():
        raise Fault("bad-geometry-file", f"`{path.name}` holds no triangles: it is empty, or cut short", hint)
    return mesh if len(parts) == 1 or mesh.watertight else _welded(mesh.vertices, mesh.triangles)


def _welded(points: Floats, corners: Ints) -> Mesh:
    triangles = first_alike(np.round(points / _SAME_POINT_MM))[corners]
    return compact(np.asarray(points), triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)])
