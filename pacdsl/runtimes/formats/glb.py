"""Binary glTF 2.0, which is always in metres with Y up."""

from __future__ import annotations

import json
from struct import pack
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.formats.instances import meshed
from pacdsl.runtimes.formats.model import PLAIN_COLOR, Item, Model
from pacdsl.runtimes.formats.normals import shading
from pacdsl.runtimes.formats.products import Use, part_meshes, products_of
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh

_Y_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_METRES = 0.001
_FLOAT, _UNSIGNED_INT = 5126, 5125
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_LINES = 1
Json = dict[str, Any]


def encode(model: Model) -> bytes:
    meshes, placed = meshed(model.items)
    file = _File()
    shapes = [file.shape(mesh) for mesh in meshes]
    painted: dict[tuple[int, int], int] = {}
    *products, whole = products_of(model)
    parts = part_meshes(products, placed)

    def node(use: Use) -> int:
        """Nodes can't be shared, so each copy of a subassembly has its own. They share their meshes."""
        name, item, uses = products[use.product]
        if not item:
            children = list(map(node, uses))
            return file.add("nodes", {"name": use.name, "children": children, "matrix": _motion(use.matrix)})
        number, matrix = parts[use.product]
        primitive, centre = shapes[number]
        material = file.material(item)
        if (number, material) not in painted:
            mesh = {"name": name, "primitives": [{**primitive, "material": material}]}
            painted[number, material] = file.add("meshes", mesh)
        extras = {"guid": (use.item or item).guid, **({"layer": item.layer} if item.layer else {})}
        leaf = {"name": use.name, "mesh": painted[number, material], "matrix": _motion(use.matrix @ matrix, centre)}
        return file.add("nodes", {**leaf, "extras": extras})

    file.add("scenes", {"name": model.title, "nodes": list(map(node, whole.uses))})
    return file.finish()


def _motion(matrix: Floats, centre: Floats | None = None) -> list[float]:
    """A node's matrix, for a mesh that is measured from `centre`."""
    motion = np.eye(4)
    motion[:3, :3] = _Y_UP @ matrix[:3, :3] @ _Y_UP.T
    motion[:3, 3] = _Y_UP @ (matrix[:3, 3] + (0.0 if centre is None else matrix[:3, :3] @ centre)) * _METRES
    return [float(value) for value in motion.T.ravel()]


class _File:
    def __init__(self) -> None:
        self._json: Json = {"asset": {"version": "2.0", "generator": "pacdsl"}, "scene": 0}
        self._binary = bytearray()
        self._materials: dict[object, int] = {}

    def add(self, table: str, entry: Json) -> int:
        self._json.setdefault(table, []).append(entry)
        return len(self._json[table]) - 1

    def shape(self, mesh: Mesh) -> tuple[Json, Floats]:
        """A primitive, and the point that it is measured from: single precision is too coarse far from the origin."""
        primitive: Json
        if len(mesh.triangles):
            source, normals, triangles = shading(mesh)
            points = mesh.vertices[source]
            primitive = {
                "attributes": {"NORMAL": self._accessor((normals @ _Y_UP.T).astype("<f4"))},
                "indices": self._accessor(triangles.ravel().astype("<u4")),
            }
        else:
            points, primitive = mesh.segments.reshape(-1, 3), {"attributes": {}, "mode": _LINES}
        centre = (points.min(axis=0) + points.max(axis=0)) / 2
        positions = ((points - centre) @ _Y_UP.T * _METRES).astype("<f4")
        limits = {"min": positions.min(axis=0).tolist(), "max": positions.max(axis=0).tolist()}
        primitive["attributes"]["POSITION"] = self._accessor(positions, **limits)
        return primitive, centre

    def material(self, item: Item) -> int:
        *rgb, alpha = item.color or PLAIN_COLOR
        key = (*rgb, alpha, item.closed)
        if key not in self._materials:
            linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in rgb]
            finish = {"baseColorFactor": [*linear, alpha], "metallicFactor": 0.0, "roughnessFactor": 0.6}
            material = {
                "pbrMetallicRoughness": finish,
                "doubleSided": not item.closed,
                "alphaMode": "BLEND" if alpha < 1 else "OPAQUE",
            }
            self._materials[key] = self.add("materials", material)
        return self._materials[key]

    def finish(self) -> bytes:
        self.add("buffers", {"byteLength": len(self._binary)})
        described = json.dumps(self._json, separators=(",", ":")).encode()
        described += b" " * (-len(described) % 4)
        header = pack("<4sIII4s", b"glTF", 2, 28 + len(described) + len(self._binary), len(described), b"JSON")
        return b"".join([header, described, pack("<I4s", len(self._binary), b"BIN\0"), self._binary])

    def _accessor(self, values: NDArray[Any], **more: list[float]) -> int:
        """Stores an array of vectors or of indices, and gives its accessor."""
        kind, component, target = (
            ("VEC3", _FLOAT, _VERTEX_BUFFER) if values.ndim == 2 else ("SCALAR", _UNSIGNED_INT, _INDEX_BUFFER)
        )
        place = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": values.nbytes, "target": target}
        self._binary += values.tobytes()
        view = self.add("bufferViews", place)
        accessor = {"bufferView": view, "componentType": component, "count": len(values), "type": kind}
        return self.add("accessors", {**accessor, **more})
