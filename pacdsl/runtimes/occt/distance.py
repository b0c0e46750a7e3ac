"""How near shapes and points are to each other, and what they have in common."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import dist

from cadquery import Shape
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepAlgoAPI import BRepAlgoAPI_Common, BRepAlgoAPI_Cut
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeVertex
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_OUT
from OCP.TopoDS import TopoDS_Shape
from OCP.TopTools import TopTools_ListOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import add, subtract
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.topology import Gap
from pacdsl.runtimes.occt.explore import compound, real_edges
from pacdsl.runtimes.occt.healing import divided
from pacdsl.runtimes.occt.knots import curve_knots

_SPANS_IN_A_PIECE = 4


def contains(solid: TopoDS_Shape, points: Sequence[Vec]) -> list[bool]:
    """Whether points are in a solid by the kernel's own test, which is slow on splines: see `classify`."""
    classifier, found = BRepClass3d_SolidClassifier(solid), []
    for point in points:
        classifier.Perform(gp_Pnt(*point), TOUCHING)
        found.append(classifier.State() != TopAbs_OUT)
    return found


def nearest_point(shape: TopoDS_Shape, point: Vec) -> Vec:
    """The shape's nearest point. That of a solid is on its surface."""
    return _extreme(shape, BRepBuilderAPI_MakeVertex(gp_Pnt(*point)).Vertex()).here


def surface_gap(one: TopoDS_Shape, other: TopoDS_Shape, buried: Callable[[Gap], Vec | None]) -> Gap:
    """The kernel looks only where the distance is stationary, so it misses faces that cross away from any edge.
    Hopping between nearest points closes in on such a crossing, until `buried` finds a point inside both."""
    best = _extreme(one, other)
    stride = 0.0
    for _ in range(40):
        if best.distance < TOUCHING:
            return best._replace(distance=0.0)
        if (inside := buried(best)) is not None:
            return Gap(0.0, inside, inside)
        here = nearest_point(one, best.there)
        there = nearest_point(other, here)
        hop = Gap(dist(here, there), here, there)
        if hop.distance > best.distance - 1e-9:
            break
        # Hops are short in a narrow wedge, so try ever further the same way.
        stride = 2 * stride + 1
        here = nearest_point(one, add(there, subtract(there, best.there), stride))
        there = nearest_point(other, here)
        leap = Gap(dist(here, there), here, there)
        if (inside := buried(leap)) is not None:
            return Gap(0.0, inside, inside)
        best, stride = (leap, stride) if leap.distance < hop.distance else (hop, stride / 8)
    return best


def outline_gap(one: TopoDS_Shape, other: TopoDS_Shape) -> Gap:
    """The gap between two shapes' edges."""
    return surface_gap(_short_edges(one), _short_edges(other), lambda gap: None)


def _short_edges(shape: TopoDS_Shape) -> TopoDS_Shape:
    """Its edges, with long splines in pieces. The kernel searches a whole edge, unless its box is far off."""
    pieces: list[TopoDS_Shape] = []
    for edge in real_edges(shape):
        *knots, last = curve_knots(BRepAdaptor_Curve(edge))
        if len(knots) < 2 * _SPANS_IN_A_PIECE:
            pieces.append(edge)
            continue
        curve = BRep_Tool.Curve_s(edge, 0.0, 0.0)
        ends = pairwise([*knots[::_SPANS_IN_A_PIECE], last])
        made = [BRepBuilderAPI_MakeEdge(curve, start, end) for start, end in ends]
        pieces += [piece.Edge() for piece in made] if all(piece.IsDone() for piece in made) else [edge]
    return compound(pieces)


def _extreme(one: TopoDS_Shape, other: TopoDS_Shape) -> Gap:
    # In a compound, a solid is only its surface, which spares a slow test of every vertex for being inside.
    found = BRepExtrema_DistShapeShape(compound([one]), compound([other]))
    if not found.IsDone():
        raise Fault(
            "unmeasurable",
            "the kernel couldn't find the distance between these shapes",
            "measure simpler parts of them",
        )
    return Gap(found.Value(), found.PointOnShape1(1).Coord(), found.PointOnShape2(1).Coord())


def common(shapes: Sequence[Shape]) -> Iterator[TopoDS_Shape]:
    """What is in the first two and in none of the rest, found in one way after another, unchecked."""
    for fuzzy, divide in ((0.0, False), (1e-5, False), (1e-5, True), (1e-4, False)):
        one, other, *without = ((divided(shape) if divide else shape).wrapped for shape in shapes)
        if (shared := _common(one, other, without, fuzzy)) is not None:
            yield shared


def _common(
    one: TopoDS_Shape, other: TopoDS_Shape, without: Sequence[TopoDS_Shape], fuzzy: float
) -> TopoDS_Shape | None:
    """One attempt at the common part, or None if the kernel reports a failure."""
    for make, tool in [(BRepAlgoAPI_Common, other), *((BRepAlgoAPI_Cut, body) for body in without)]:
        boolean, arguments, tools = make(), TopTools_ListOfShape(), TopTools_ListOfShape()
        arguments.Append(one)
        tools.Append(tool)
        boolean.SetArguments(arguments)
        boolean.SetTools(tools)
        boolean.SetNonDestructive(True)
        boolean.SetToFillHistory(False)
        boolean.SetFuzzyValue(fuzzy)
        boolean.Build()
        if not boolean.IsDone():
            return None
        one = boolean.Shape()
    return one
