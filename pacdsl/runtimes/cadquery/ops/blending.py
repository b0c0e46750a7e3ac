"""Fillets and chamfers."""

from __future__ import annotations

from collections.abc import Sequence

from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_Sewing
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.ShapeFix import ShapeFix_Solid
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.blends.blend import Blend
from pacdsl.runtimes.blends.creases import Creases
from pacdsl.runtimes.cadquery import integrals
from pacdsl.runtimes.cadquery.explore import compound, distinct
from pacdsl.runtimes.cadquery.fragments import describe
from pacdsl.runtimes.cadquery.fusing import Manner, fuse, merged
from pacdsl.runtimes.cadquery.ops.picking import edges_at
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.slivers import slivers

BLENDS = ("fillet", "chamfer")


@operation(BLENDS)
def blend(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    # The algorithm changes the edges that it is given, and these are shared with other steps.
    solid = Shape.cast(BRepBuilderAPI_Copy(solid.wrapped, False).Shape())
    maker = (BRepFilletAPI_MakeFillet if op == "fillet" else BRepFilletAPI_MakeChamfer)(solid.wrapped)
    for edge in edges_at(solid, edges):
        maker.Add(size, edge.wrapped)
    return Shape.cast(maker.Shape())


@operation(BLENDS, "made each blend as a solid of its own")
def blend_by_booleans(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    plan, result = Blend(describe(solid.wrapped), op, edges, size), solid.wrapped
    tools = [(crease.sense, part) for crease in plan.creases for part in slivers(plan, crease)]
    for sense, boolean in ((-1, "union"), (1, "cut")):
        if parts := [part for theirs, part in tools if theirs == sense]:
            result = fuse(boolean, "solid", distinct(result, TopAbs_SOLID), parts, Manner()).shape
    return Shape.cast(result)


@operation(BLENDS, "made it 0.000002 mm smaller and closed the gap")
def blend_nearly(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return _without_slivers(blend(solid, edges, size - 2e-6, op).wrapped, 2e-5)


@operation(BLENDS, "made it 0.0001 mm smaller and closed the gap")
def blend_less_nearly(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return _without_slivers(blend(solid, edges, size - 1e-4, op).wrapped, 5e-4)


@operation(BLENDS, "blended the inside edges first")
def blend_inside_first(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return _in_two_passes(solid, edges, size, op, -1)


@operation(BLENDS, "blended the outside edges first")
def blend_outside_first(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return _in_two_passes(solid, edges, size, op, 1)


@operation(BLENDS, "divided closed faces first")
def blend_divided(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    divider = ShapeUpgrade_ShapeDivideClosed(solid.copy().wrapped)
    divider.SetNbSplitPoints(2)
    divider.Perform()
    return blend(Shape.cast(divider.Result()), edges, size, op)


def _in_two_passes(solid: Shape, edges: Sequence[Vec], size: float, op: str, first: int) -> Shape:
    creases = Creases(describe(solid.wrapped)).followed(edges)
    passes = [[crease.span.point for crease in creases if crease.sense == sense] for sense in (first, -first)]
    if not all(passes):
        raise ValueError("the edges are all of one sense")
    halfway = blend(solid, passes[0], size, op)
    if not halfway.isValid():
        raise ValueError("the first pass failed")
    return blend(halfway, passes[1], size, op)


def _without_slivers(shape: TopoDS_Shape, width: float) -> Shape:
    """What is left of a face that has been used up is taken out, and its neighbours are joined."""
    solids = []
    for solid in distinct(shape, TopAbs_SOLID):
        mended = ShapeFix_Solid()
        sewing = BRepBuilderAPI_Sewing(width)
        sewing.SetMinTolerance(width)
        for face in distinct(solid, TopAbs_FACE):
            if 2 * abs(integrals.mass(face, 2).area) > width * integrals.length(face, 2):
                sewing.Add(face)
        sewing.Perform()
        if sewing.NbFreeEdges():
            raise ValueError("the faces don't close")
        shells = [TopoDS.Shell_s(shell) for shell in distinct(sewing.SewedShape(), TopAbs_SHELL)]
        outer, *voids = sorted((Shape.cast(mended.SolidFromShell(each)) for each in shells), key=lambda s: -s.Volume())
        solids.append((outer.cut(*voids) if voids else outer).wrapped)
    return Shape.cast(merged(compound(solids), within=width))
