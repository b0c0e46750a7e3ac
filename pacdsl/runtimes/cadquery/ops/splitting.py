"""Taking shapes apart."""

from __future__ import annotations

from cadquery import Shape

from pacdsl.compiler.graph import Kind
from pacdsl.runtimes.cadquery import integrals
from pacdsl.runtimes.cadquery.explore import connected
from pacdsl.runtimes.cadquery.registry import operation


@operation("pieces")
def pieces(shape: Shape, kind: Kind) -> list[Shape]:
    dimension = {"solids": 3, "curves": 1}.get(kind, 2)

    def place(piece: Shape) -> tuple[float, ...]:
        mass = integrals.mass(piece.wrapped, dimension)
        return (*(round(value, 2) for value in reversed(mass.centroid)), -mass.volume, -mass.area)

    return sorted((Shape.cast(piece) for piece in connected(shape.wrapped, dimension)), key=place)


@operation("item")
def item(members: Shape, index: int) -> Shape:
    return list(members)[index]
