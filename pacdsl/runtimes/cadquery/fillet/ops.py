"""Fillets and chamfers."""

from __future__ import annotations

from collections.abc import Sequence

from cadquery import Shape
from OCP.BRep import BRep_Tool
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID, TopAbs_VERTEX
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import BLENDS, Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.analysis.blends.fillet import Blend
from pacdsl.runtimes.analysis.blends.sharp_edges import Creases
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse
from pacdsl.runtimes.cadquery.fillet.by_boolean import blend_tools
from pacdsl.runtimes.cadquery.fillet.by_outline import with_outlines_blended
from pacdsl.runtimes.cadquery.fillet.hole_rims import plain_walls, with_rims_blended
from pacdsl.runtimes.cadquery.offset.by_fitting import enclosed
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.selection import edges_at
from pacdsl.runtimes.occt.explore import compound, distinct, with_own_topology
from pacdsl.runtimes.occt.mass import length_of, mass_of
from pacdsl.runtimes.occt.topology import describe

_MANY = 24
# How far apart faces may be where they are said to meet, as a share of the blend's size.
_GAP = 0.02


@operation(*BLENDS)
def blend_many(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    rings = sum(map(BRep_Tool.IsClosed_s, distinct(solid.wrapped, TopAbs_EDGE))) if len(edges) >= _MANY else 0
    if rings < _MANY or len(distinct(solid.wrapped, TopAbs_SHELL)) > 1:
        return blend(solid, edges, size, op)
    creases = Creases(describe(solid.wrapped))
    chosen = creases.followed(edges)
    rims = {rim for pair in plain_walls(creases, chosen).values() for rim in pair}.intersection(chosen)
    if len(rims) < _MANY:
        return blend(solid, edges, size, op)
    if others := [crease.brep_edge.point for crease in chosen if crease not in rims]:
        creases = Creases(describe(blend(solid, others, size, op).wrapped))
        chosen = creases.followed([rim.brep_edge.point for rim in rims])
        if len(chosen) != len(rims):
            raise ValueError("a blend ran over a rim")
    return Shape.cast(with_rims_blended(creases, chosen, op, size))


def blend(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    """The kernel's own blend, unless its faces meet loosely where a boolean could make them meet exactly."""
    made = _by_kernel(solid, edges, size, op)
    if _loosest(made.wrapped) > _loosest(solid.wrapped) + CLEARANCE and all(
        crease.uniform for crease in Creases(describe(solid.wrapped)).followed(edges)
    ):
        raise ValueError("its faces meet loosely")
    return made


def _by_kernel(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    copy = Shape.cast(with_own_topology(solid.wrapped))
    maker = (BRepFilletAPI_MakeFillet if op == "fillet" else BRepFilletAPI_MakeChamfer)(copy.wrapped)
    for edge in edges_at(copy, edges):
        maker.Add(size, edge.wrapped)
    # Where it finds no corner, it declares faces that are far apart to meet, and its validity test accepts that.
    if _loosest(maker.Shape()) > _loosest(solid.wrapped) + max(CLEARANCE, _GAP * size):
        raise ValueError("its faces don't meet")
    return Shape.cast(maker.Shape())


def _loosest(shape: TopoDS_Shape) -> float:
    return float(BRep_Tool.MaxTolerance_s(shape, TopAbs_VERTEX))


@operation(*BLENDS, rescue="by_boolean", done="made each blend as a solid of its own")
def blend_by_booleans(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    plan, result = Blend(describe(solid.wrapped), op, edges, size), solid.wrapped
    tools = [(crease.sense, part) for crease in plan.creases for part in blend_tools(plan, crease)]
    for sense, boolean in ((-1, "union"), (1, "cut")):
        if parts := [part for theirs, part in tools if theirs == sense]:
            result = fuse(boolean, "solid", distinct(result, TopAbs_SOLID), parts, BooleanOptions()).shape
    return Shape.cast(result)


operation(*BLENDS, rescue="loosely", done="let faces meet within 2% of the blend's size")(_by_kernel)


@operation(*BLENDS, rescue="smaller", done="made it 0.00001 mm smaller and closed the gap")
def blend_nearly(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return _without_slivers(_by_kernel(solid, edges, size - 1e-5, op).wrapped, 6e-5)


@operation(*BLENDS, rescue="by_outline", done="made the blend from offsets of the face's outline")
def blend_by_outlines(solid: Shape, edges: Sequence[Vec], size: float, op: str) -> Shape:
    return Shape.cast(with_outlines_blended(solid.wrapped, edges, op, size))


def _without_slivers(shape: TopoDS_Shape, width: float) -> Shape:
    """What is left of a face that has been used up is taken out, and its neighbours are joined."""

    def is_wide(face: TopoDS_Shape) -> bool:
        return 2 * abs(mass_of(face, 2).area) > width * length_of(face, 2)

    pieces = (list(filter(is_wide, distinct(solid, TopAbs_FACE))) for solid in distinct(shape, TopAbs_SOLID))
    return Shape.cast(compound([enclosed(faces, width) for faces in pieces]))
