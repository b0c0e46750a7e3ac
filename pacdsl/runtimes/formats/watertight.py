"""Watertight meshes, as STL and 3MF files need them."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.formats.instances import Placed, meshed
from pacdsl.runtimes.formats.model import Item
from pacdsl.runtimes.geometry.mesh import Mesh


def closed_meshes(items: Sequence[Item]) -> tuple[list[Mesh], list[Placed]]:
    """As `meshed`, but refuses a solid whose mesh leaks or touches itself along a line."""
    meshes, placed = meshed(items)
    for number, item in {one.mesh: one.item for one in reversed(placed)}.items():
        if item.kind != "mesh":
            _check(meshes[number], item)
    return meshes, placed


def _check(mesh: Mesh, item: Item) -> None:
    # Several solids in one item may touch each other, and an imported one may have come touching itself.
    welded = mesh.welded() if item.body.counts.pieces == 1 and not item.imported else mesh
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
