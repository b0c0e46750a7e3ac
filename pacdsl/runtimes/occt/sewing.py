"""Joining faces and solids that were made apart."""

from __future__ import annotations

from collections.abc import Sequence

from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Sewing
from OCP.BRepLib import BRepLib
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL
from OCP.TopoDS import TopoDS_Shape, TopoDS_Solid

from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import shell_from, solid_from


def sewn(faces: Sequence[TopoDS_Shape], slack: float = 2e-4) -> BRepBuilderAPI_Sewing:
    sewing = BRepBuilderAPI_Sewing(slack)
    for face in faces:
        sewing.Add(face)
    sewing.Perform()
    return sewing


def shells_of(shape: TopoDS_Shape) -> list[TopoDS_Shape]:
    """The shape's shells. A face that stands alone is a shell too."""
    shells = distinct(shape, TopAbs_SHELL)
    inside = {hash(face) for shell in shells for face in distinct(shell, TopAbs_FACE)}
    return shells + [shell_from([face]) for face in distinct(shape, TopAbs_FACE) if hash(face) not in inside]


def sewn_solid(faces: Sequence[TopoDS_Shape]) -> TopoDS_Solid:
    """The solid of faces that already point out of the material."""
    sewing = sewn(faces)
    if sewing.NbFreeEdges():
        raise ArithmeticError("its faces don't meet")
    return solid_from(shells_of(sewing.SewedShape()))


def outward(shell: TopoDS_Shape) -> TopoDS_Solid:
    solid = solid_from([shell])
    BRepLib.OrientClosedSolid_s(solid)
    return solid


def fused(solids: Sequence[TopoDS_Shape | Shape], glue: bool = False) -> Shape:
    """The union of the solids. `glue` says that they only touch."""
    first, *others = (solid if isinstance(solid, Shape) else Shape.cast(solid) for solid in solids)
    return first.fuse(*others, glue=glue, tol=1e-5 if glue else 1e-4) if others else first
