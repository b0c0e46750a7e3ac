"""Shapes as arrays that the page hands to WebGL. A repeated shape is sent once, and all the others as one mesh."""

from __future__ import annotations

from base64 import b64encode
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacdsl.runtimes.formats.instances import Placed, meshed
from pacdsl.runtimes.formats.markup import hex_color
from pacdsl.runtimes.formats.model import Item, bounds_of
from pacdsl.runtimes.formats.normals import shading
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh, joined


def draw(items: Sequence[Item]) -> dict[str, Any]:
    """Coordinates are in mm from `origin`, since single precision would shake a model that is far from the world's."""
    return _drawing(items, *meshed(items))


def draw_meshes(items: Sequence[Item], meshes: Sequence[Mesh]) -> dict[str, Any]:
    """Each mesh is drawn in place of its item's own."""
    return _drawing(items, meshes, [Placed(item, index, np.eye(4)) for index, item in enumerate(items)])


def _drawing(items: Sequence[Item], meshes: Sequence[Mesh], placed: Sequence[Placed]) -> dict[str, Any]:
    low, high = bounds_of(items)
    origin = (np.array(low) + high) / 2
    return {
        "kind": "solid" if all(item.closed for item in items) else items[0].kind,
        "origin": origin.tolist(),
        "colors": [item.color and hex_color(item.color[:3]) for item in items],
        "boxes": _packed(np.array([item.body.bounds for item in items]) - origin, "<f4"),
        "batches": list(_batches(meshes, placed, origin)),
    }


def _batches(meshes: Sequence[Mesh], placed: Sequence[Placed], origin: Floats) -> Iterator[dict[str, Any]]:
    """Each is either several items' meshes side by side, or one mesh with a matrix for each item."""
    copies = Counter(placement.mesh for placement in placed)
    groups: defaultdict[tuple[int | None, float], list[int]] = defaultdict(list)
    for index, (item, mesh, _) in enumerate(placed):
        groups[mesh if copies[mesh] > 1 else None, item.color[3] if item.color else 1.0].append(index)
    for (repeated, opacity), indices in groups.items():
        batch: dict[str, Any] = {"items": indices, "opacity": opacity}
        if repeated is None:
            yield batch | _arrays([meshes[placed[index].mesh] for index in indices], origin)
        else:
            matrices = np.array([placed[index].matrix for index in indices])
            matrices[:, :3, 3] += matrices[:, :3, :3] @ origin - origin
            yield batch | _arrays([meshes[repeated]], origin) | {"matrices": _packed(matrices.mT, "<f4")}


def _arrays(meshes: Sequence[Mesh], origin: Floats) -> dict[str, Any]:
    whole = joined(meshes)
    counts = [len(mesh.triangles) for mesh in meshes]
    arrays = {
        "segments": _packed(whole.segments - origin, "<f4"),
        "triangle_counts": counts,
        "segment_counts": [len(mesh.line_points) - len(mesh.line_starts) + 1 for mesh in meshes],
    }
    if not len(whole.triangles):
        return arrays
    # Shading tells faces apart by number, and each mesh counts its own from 0.
    before = np.cumsum([0] + [mesh.faces.max(initial=0) + 1 for mesh in meshes[:-1]])
    shaded = shading(replace(whole, faces=whole.faces + np.repeat(before, counts)))
    return arrays | {
        "positions": _packed(whole.vertices[shaded.source] - origin, "<f4"),
        "normals": _packed(np.rint(shaded.normals * 32767), "<i2"),
        "triangles": _packed(shaded.triangles, "<u4"),
        "faces": _packed(whole.faces, "<u4"),
    }


def _packed(values: ArrayLike, dtype: str) -> str:
    return b64encode(np.asarray(values, dtype).tobytes()).decode()
