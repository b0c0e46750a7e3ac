"""Fillets and chamfers."""

from __future__ import annotations

from collections.abc import Sequence

from cadquery import Shape
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.cadquery.registry import operation


@operation("fillet")
def fillet(solid: Shape, edges: Sequence[Vec], size: float) -> Shape:
    maker = BRepFilletAPI_MakeFillet(solid.wrapped)
    from pacdsl.runtimes.cadquery.ops.picking import edges_at

    for edge in edges_at(solid, edges):
        maker.Add(size, edge.wrapped)
    return Shape.cast(maker.Shape())


@operation("chamfer")
def chamfer(solid: Shape, edges: Sequence[Vec], size: float) -> Shape:
    maker = BRepFilletAPI_MakeChamfer(solid.wrapped)
    from pacdsl.runtimes.cadquery.ops.picking import edges_at

    for edge in edges_at(solid, edges):
        maker.Add(size, edge.wrapped)
    return Shape.cast(maker.Shape())
