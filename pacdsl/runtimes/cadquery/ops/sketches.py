"""Sketches."""

from __future__ import annotations

from cadquery import Face, Shape
from OCP.BRep import BRep_Builder
from OCP.Geom import Geom_Plane
from OCP.gp import gp_Ax3
from OCP.TopoDS import TopoDS_Face

from pacdsl.compiler.instructions import Loop
from pacdsl.runtimes.cadquery.legs import loop_of
from pacdsl.runtimes.cadquery.registry import operation


@operation("region")
def region(outer: Loop, holes: tuple[Loop, ...] = ()) -> Shape:
    builder, face = BRep_Builder(), TopoDS_Face()
    builder.MakeFace(face, Geom_Plane(gp_Ax3()), 1e-7)
    builder.Add(face, loop_of(outer, True))
    for hole in holes:
        builder.Add(face, loop_of(hole, False))
    return Face(face)
