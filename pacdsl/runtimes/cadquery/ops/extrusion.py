"""Extrusions."""

from __future__ import annotations

from cadquery import Shape
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.gp import gp_Vec

from pacdsl.runtimes.cadquery.registry import operation


@operation("extrude")
def extrude(sketch: Shape, height: float, taper: float = 0.0, twist: float = 0.0) -> Shape:
    return Shape.cast(BRepPrimAPI_MakePrism(sketch.wrapped, gp_Vec(0, 0, height)).Shape())
