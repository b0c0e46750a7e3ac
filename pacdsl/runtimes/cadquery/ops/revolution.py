"""Turning about the Z axis."""

from __future__ import annotations

import math

from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt, gp_Trsf

from pacdsl.runtimes.cadquery.registry import operation


@operation("revolve")
def revolve(shape: Shape, angle: float, pitch: float = 0.0, kind: str = "solid") -> Shape:
    profile = shape.wrapped
    if kind == "solid":
        upright = gp_Trsf()
        upright.SetValues(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0)
        profile = BRepBuilderAPI_Transform(profile, upright, True).Shape()
    axis = gp_Ax1(gp_Pnt(), gp_Dir(0, 0, math.copysign(1, angle)))
    return Shape.cast(BRepPrimAPI_MakeRevol(profile, axis, min(abs(angle), math.tau)).Shape())
