"""Watertight meshes, as STL and 3MF files need them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.formats.instances import Placed, meshed
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.geometry.arrays import Ints
from pacdsl.runtimes.geometry.mesh import Mesh

_SAME_POINT_MM = 1e-7


def closed_meshes(items: Sequence[Item]) -> tuple[list[Mesh], list[Placed]]:
    """As `meshed`, but refuses a solid whose mesh leaks or touches itself along a line."""
    meshes, placed = meshed(items)
    for number, item in {one.mesh: one.item for one in reversed(placed)}.items():
        _check(meshes[number], item)
    return meshes, placed


def first_alike(rows: NDArray[np.generic]) -> Ints:
    """For each row, the index of the first one that equals it."""
    order = np.lexsort(rows.T)
    ordered = rows[order]
    fresh = np.concatenate([[True], (ordered[1:] != ordered[:-1]).any(axis=1)])
    first = np.empty(len(rows), np.int64)
    first[order] = order[fresh][np.cumsum(fresh) - 1]
    return first


def _check(mesh: Mesh, item: Item) -> None:
    # Several solids in one item may touch each other, and an imported one may have come touching itself.
    if item.body.counts.pieces == 1 and not item.imported:
        triangles = first_alike(np.round(mesh.vertices / _SAME_POINT_MM))[mesh.triangles]
        welded = replace(mesh, triangles=triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)])
    else:
        welded = mesh
    if not len(bad := welded.bad_sides()):
        return
    start, end = mesh.vertices[bad[0]]
    where = f"from {show_point(start)} to {show_point(end)}"
    leaks = not _is_shared(welded, *bad[0])
    if item.imported and all(_is_shared(welded, *side) for side in bad):
        return
    fault = f"its mesh has a gap {where}" if leaks else f"its wall has zero thickness along the line {where}"
    x, y, z = ((start + end) / 2).tolist()
    raise Fault(
        "mesh-not-watertight",
        f"`{item.name}` can't be written as a watertight mesh: {fault}",
        "move or resize a feature there, so that it either leaves a wall or breaks right through",
        place=(x, y, z),
    )


def _is_shared(mesh: Mesh, start: int, end: int) -> bool:
    return bool(((mesh.triangles == start).any(axis=1) & (mesh.triangles == end).any(axis=1)).sum() > 2)
