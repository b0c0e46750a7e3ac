"""Shells, and offsets of solids."""

from __future__ import annotations

from collections.abc import Sequence

from cadquery import Shape
from OCP.BRepOffset import BRepOffset_Mode
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeOffsetShape, BRepOffsetAPI_MakeThickSolid
from OCP.GeomAbs import GeomAbs_Arc, GeomAbs_Intersection
from OCP.TopTools import TopTools_ListOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.cadquery.registry import operation


def offset_solid(solid: Shape, by: float, corners: str) -> Shape:
    maker = BRepOffsetAPI_MakeOffsetShape()
    join = GeomAbs_Arc if corners == "round" else GeomAbs_Intersection
    maker.PerformByJoin(solid.Solids()[0].wrapped, by, 1e-6, BRepOffset_Mode.BRepOffset_Skin, False, False, join)
    return Shape.cast(maker.Shape())


@operation("shell")
def shell(solid: Shape, open: Sequence[Vec], wall: float) -> Shape:
    if not open:
        return solid.cut(offset_solid(solid, -wall, "round"))
    removed = TopTools_ListOfShape()
    from pacdsl.runtimes.cadquery.ops.picking import faces_at

    for face in faces_at(solid, open):
        removed.Append(face.wrapped)
    maker = BRepOffsetAPI_MakeThickSolid()
    maker.MakeThickSolidByJoin(solid.Solids()[0].wrapped, removed, -wall, 1e-6)
    return Shape.cast(maker.Shape())
