"""Moving, mirroring and scaling."""

from __future__ import annotations

from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.gp import gp_Trsf
from OCP.ShapeCustom import ShapeCustom
from OCP.TopAbs import TopAbs_FACE
from OCP.TopLoc import TopLoc_Location

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import TRANSFORM, Matrix
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import shell_from, together


@operation(TRANSFORM)
def transform(shape: Shape, matrix: Matrix, kind: Kind) -> OpResult:
    if kind == "sketch" and matrix[2][2] < 0:
        # Reflecting in z=0 as well moves no point of a sketch, and brings its normal back to +Z.
        matrix = tuple((x, y, -z, shift) for x, y, z, shift in matrix)
    motion = gp_Trsf()
    motion.SetValues(*matrix[0], *matrix[1], *matrix[2])
    if abs(motion.ScaleFactor() - 1) < 1e-12:
        motion.SetScaleFactor(1.0)
        return OpResult(Shape.cast(shape.wrapped.Moved(TopLoc_Location(motion))), stages=())
    # A mirrored face is only turned right side out when it is a part of a shell.
    whole = shell_from(distinct(shape.wrapped, TopAbs_FACE)) if kind in ("sketch", "surface") else shape.wrapped
    changed = BRepBuilderAPI_Transform(whole, motion, True).Shape()
    # A reflection leaves left-handed surfaces, which offsets, fillets and STEP readers handle badly.
    # A surface keeps them, since making them right-handed can reverse its u or v.
    if motion.IsNegative() and kind != "surface":
        changed = ShapeCustom.DirectFaces_s(changed)
    if kind in ("sketch", "surface") and shape.ShapeType() != "Shell":
        return OpResult(together(distinct(changed, TopAbs_FACE)), stages=())
    return OpResult(Shape.cast(changed), stages=())
