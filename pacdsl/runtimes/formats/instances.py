"""Finding the items that are one shape in different places, so that it is meshed and written once."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OCP.TopLoc import TopLoc_Location
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.formats.model import Item, bounds_of
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for
from pacdsl.runtimes.occt.explore import matrix_of


class Placed(NamedTuple):
    """An item is `meshes[mesh]` moved by the 4×4 `matrix`."""

    item: Item
    mesh: int
    matrix: Floats


def shape_numbers(items: Sequence[Item]) -> list[int]:
    """Copies get one number. Numbers count up from 0 in the order that they first appear."""
    shapes, nowhere = TopTools_IndexedMapOfShape(), TopLoc_Location()
    numbers: dict[object, int] = {}

    def shared(item: Item) -> object:
        if item.kind == "mesh":
            return item.body.original[0] if item.body.original else item.body
        shape = item.body.as_brep().shape.wrapped
        return shapes.Add(shape.Located(nowhere)), shape.Orientation().value

    return [numbers.setdefault(shared(item), len(numbers)) for item in items]


def placement_of(item: Item) -> Floats:
    """The 4×4 matrix that takes the shape which copies share to this item's place."""
    if item.kind == "mesh":
        return np.array([*item.body.original[1], (0, 0, 0, 1)]) if item.body.original else np.eye(4)
    return matrix_of(item.body.as_brep().shape.wrapped.Location())


def meshed(items: Sequence[Item], chord: float | None = None) -> tuple[list[Mesh], list[Placed]]:
    """A mesh for each distinct shape, and each item's place.

    The default chord tolerance is that for the size of them all.
    """
    if len(items) == 1:
        return [items[0].body.mesh(chord)], [Placed(items[0], 0, np.eye(4))]
    chord = chord or chord_for(*bounds_of(items))
    meshes: list[Mesh] = []
    firsts, placed, numbers = [], [], shape_numbers(items)
    bodies = {number: item.body for number, item in zip(reversed(numbers), reversed(items), strict=True)}
    OcctBody.mesh_together([bodies[number] for number in range(len(bodies))], chord)
    for item, number in zip(items, numbers, strict=True):
        if number == len(meshes):
            meshes.append(item.body.mesh(chord))
            firsts.append(np.linalg.inv(placement_of(item)))
            placed.append(Placed(item, number, np.eye(4)))
        else:
            placed.append(Placed(item, number, placement_of(item) @ firsts[number]))
    return meshes, placed


def check_triangle_count(meshes: Sequence[Mesh], placed: Sequence[Placed]) -> None:
    """Refuses too many triangles, for a format that needs every copy's own."""
    if (count := sum(len(meshes[one.mesh].triangles) for one in placed)) > limits.MESH_TRIANGLES:
        raise Fault(
            "mesh-too-large",
            f"the model has {count:,} triangles, and an STL file or a picture may have {limits.MESH_TRIANGLES:,}",
            ".3mf, .glb and .step files hold a repeated shape only once",
        )
