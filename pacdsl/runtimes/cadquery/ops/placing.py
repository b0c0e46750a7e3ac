"""Moving, mirroring and scaling."""

from __future__ import annotations

from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Trsf

from pacdsl.compiler.instructions import Matrix
from pacdsl.runtimes.cadquery.registry import operation


@operation("transform")
def transform(shape: Shape, matrix: Matrix) -> Shape:
    motion = gp_Trsf()
    motion.SetValues(*matrix[0], *matrix[1], *matrix[2])
    return Shape.cast(BRepBuilderAPI_Transform(shape.wrapped, motion, True).Shape())
