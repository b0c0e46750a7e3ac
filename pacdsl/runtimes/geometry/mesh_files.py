"""Triangles from a file, in mm with Z up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from itertools import groupby
from pathlib import Path

import numpy as np
import trimesh
from trimesh.exchange.ply import load_ply
from trimesh.exchange.stl import load_stl

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import COORDINATE_MM
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec
from pacdsl.runtimes.geometry.mesh import Mesh, joined
from pacdsl.runtimes.geometry.mesh_topology import mesh_of, welded
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.geometry.triangulation import fan_folds, filled
from pacdsl.runtimes.geometry.vectors import perpendiculars, unit

_UNITS_OF_3MF = {"micron": 1e-3, "millimeter": 1.0, "centimeter": 10.0, "inch": 25.4, "foot": 304.8, "meter": 1e3}
# glTF is in metres with Y up.
_FROM_GLTF = 1000 * np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
# A face of an OBJ file with a fourth corner, a negative one, or more on the next line.
_ODD_FACE = re.compile(r"\nf (?:(?: *+\S++){4}|[^\n\\-]*+[\\-])")


def _instances(scene: trimesh.Scene) -> Iterator[tuple[Floats, Ints]]:
    """The vertices and triangles of each object, in its place."""
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if isinstance(mesh := scene.geometry[name], trimesh.Trimesh) and len(mesh.faces):
            corners, linear = np.array(mesh.faces, np.int64), matrix[:3, :3]
            points = np.asarray(mesh.vertices) @ linear.T + matrix[:3, 3]
            yield points, corners[:, ::-1] if np.linalg.det(linear) < 0 else corners


def _scene_objects(data: bytes, kind: str, scale: float) -> list[tuple[Floats, Ints]]:
    scene = trimesh.load_scene(BytesIO(data), file_type=kind, process=False, skip_materials=True)
    unit_mm = _UNITS_OF_3MF[scene.units or "millimeter"] if kind == "3mf" else scale
    to_mm = _FROM_GLTF if kind == "glb" else unit_mm * np.eye(3)
    # A point that no triangle uses may be anything, as a scan's holes are.
    meshes = (mesh_of(points @ to_mm, corners) for points, corners in _instances(scene))
    return [(mesh.vertices, mesh.triangles) for mesh in meshes]


def _stl_solids(data: bytes, scale: float) -> list[tuple[Floats, Ints]]:
    """A scene would check the file's normals, which takes longer than all the rest."""
    # trimesh passes over a last solid that has no end.
    _, end, rest = data.lower().rpartition(b"endsolid")
    if end and b"vertex" in rest.partition(b"\n")[2]:
        raise ValueError("cut short")
    found = load_stl(BytesIO(data))
    solids = found["geometry"].values() if "geometry" in found else [found]
    return [(np.array(solid["vertices"], float) * scale, np.array(solid["faces"], np.int64)) for solid in solids]


def _ply_object(data: bytes, scale: float) -> list[tuple[Floats, Ints]]:
    """trimesh would fold a concave face over, so the faces are taken as the file has them."""
    found = load_ply(BytesIO(data), fix_texture=False, skip_materials=True)
    if found.get("faces") is None:
        return []
    records = found["metadata"]["_ply_raw"]["face"]["data"]
    is_text = isinstance(records, dict)
    names = list(records if is_text else records.dtype.names)
    column = records[next((name for name in names if name.startswith("vertex_ind")), names[0])]
    faces, vertices = column if is_text else column["f1"], np.asarray(found["vertices"], float) * scale
    groups = [faces] if faces.ndim == 2 else [list(alike) for _, alike in groupby(sorted(faces, key=len), len)]
    mesh = mesh_of(vertices, np.concatenate([_triangles(vertices, np.array(group, np.int64)) for group in groups]))
    return [(mesh.vertices, mesh.triangles)]


def _triangles(vertices: Floats, polygons: Ints) -> Ints:
    """For polygons that have equally many corners."""
    if (count := polygons.shape[1]) <= 3:
        return polygons if count == 3 else np.empty((0, 3), np.int64)
    concave = fan_folds(vertices[polygons])
    fans = polygons[~concave][:, [(0, at, at + 1) for at in range(1, count - 1)]].reshape(-1, 3)
    return np.concatenate([fans, *(polygon[_ears(vertices[polygon])] for polygon in polygons[concave])])


def _plain_obj(text: str) -> str:
    """The file with its concave faces as triangles, and with corners that count from its start.

    trimesh folds a concave face over, and counts a negative corner from the file's last point, not the face's.
    """
    if not _ODD_FACE.search(text):
        return text
    lines = re.sub(r"#.*|\\\r?\n", "", text.lstrip()).split("\n")
    points: list[str] = []
    by_size: defaultdict[int, list[int]] = defaultdict(list)
    for at, line in enumerate(lines):
        if line.startswith("v "):
            points.append(line)
        elif line.startswith("f "):
            if " -" in line:
                lines[at] = re.sub(r" (-\d+)", lambda back: f" {len(points) + 1 + int(back[1])}", line)
            by_size[len(line.split()) - 1].append(at)
    vertices = np.loadtxt(points, usecols=(1, 2, 3), ndmin=2)
    for rows in (rows for size, rows in by_size.items() if size > 3):
        numbers = re.sub(r"f|/\S*", "", "\n".join(lines[at] for at in rows))
        polygons = vertices[np.loadtxt(numbers.split("\n"), np.int64, ndmin=2) - 1]
        for index in np.flatnonzero(fan_folds(polygons)).tolist():
            words = lines[rows[index]].split()[1:]
            lines[rows[index]] = "\n".join(f"f {words[a]} {words[b]} {words[c]}" for a, b, c in _ears(polygons[index]))
    return "\n".join(lines)


def _ears(polygon: Floats) -> Ints:
    across = np.array(perpendiculars(unit(as_vec(area_vector(polygon)))))
    return filled((polygon - polygon[0]) @ across.T, [range(len(polygon))])


def read_mesh(path: Path, scale: float = 1.0) -> Mesh:
    """`scale` is the unit, in mm, of a format that has none."""
    kind, hint = path.suffix.lower()[1:], "export it again"
    try:
        data = path.read_bytes()
        if kind == "obj":
            # trimesh passes over a line that has a byte order mark or a tab in its keyword's place.
            data = _plain_obj(data.decode("utf-8-sig", "replace").expandtabs(1)).encode()
        read = {"stl": _stl_solids, "ply": _ply_object}.get(kind)
        parts = read(data, scale) if read else _scene_objects(data, kind, scale)
        usable = all((np.abs(points) <= COORDINATE_MM).all() for points, _ in parts)
    except (ImportError, MemoryError):
        raise
    # trimesh has no exception of its own for a damaged file.
    except Exception:
        hint += ", as text or with triangles only: a binary file can't mix kinds of face" * (kind == "ply")
        raise Fault("bad-geometry-file", f"`{path.name}` is damaged, or isn't a .{kind} file", hint) from None
    if not usable:
        raise Fault("bad-geometry-file", f"`{path.name}` has coordinates that are too large, or aren't numbers", hint)
    # Objects that touch stay apart, unless they are only the faces of one solid.
    mesh = joined([welded(*part) for part in parts])
    if not mesh.area_vectors.any():
        raise Fault("bad-geometry-file", f"`{path.name}` holds no triangles: it is empty, or cut short", hint)
    return mesh if len(parts) == 1 or mesh.watertight else welded(mesh.vertices, mesh.triangles)
