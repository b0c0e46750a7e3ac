"""How near shapes and points are to each other."""

from __future__ import annotations

from collections.abc import Sequence

from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeVertex
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_OUT, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.body import Gap
from pacdsl.runtimes.cadquery.explore import distinct


def contains(shape: TopoDS_Shape, points: Sequence[Vec]) -> list[bool]:
    found = [False] * len(points)
    for solid in distinct(shape, TopAbs_SOLID):
        classifier = BRepClass3d_SolidClassifier(solid)
        for index, point in enumerate(points):
            if not found[index]:
                classifier.Perform(gp_Pnt(*point), 1e-6)
                found[index] = classifier.State() != TopAbs_OUT
    return found


def gap(shape: TopoDS_Shape, other: TopoDS_Shape | Vec) -> Gap:
    if isinstance(other, tuple):
        other = BRepBuilderAPI_MakeVertex(gp_Pnt(*other)).Vertex()
    found = BRepExtrema_DistShapeShape(shape, other)
    return Gap(found.Value(), found.PointOnShape1(1).Coord(), found.PointOnShape2(1).Coord())


def nearest_point(shape: TopoDS_Shape, point: Vec) -> Vec:
    return gap(shape, point).here
