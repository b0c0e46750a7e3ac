"""Splits, sections and pieces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from cadquery import Edge, Face, Shape, Vertex, Wire
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepAlgoAPI import BRepAlgoAPI_Section
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_CN
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Wire

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import ITEM, PIECES, SECTION, SPLIT, Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY, PLANE_NUDGE
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.cadquery.boolean.bop import (
    BooleanOptions,
    fuse,
    images_of,
    plane_sheet,
    run_builder,
    splitter_with,
)
from pacdsl.runtimes.cadquery.registry import OpResult, operation
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes
from pacdsl.runtimes.occt.explore import compound, connected, distinct, filled, indexed, uses
from pacdsl.runtimes.occt.healing import divided_at_joints, unpinched, without_internal
from pacdsl.runtimes.occt.making import surface_from
from pacdsl.runtimes.occt.mass import in_piece_order

Planes = tuple[tuple[Vec, Vec], ...]
# Whether a point lies on a tool, given the tolerance of the edge or vertex that it is from.
OnATool = Callable[[Vec, float], bool]
_DIMENSIONS: dict[Kind, int] = {"solids": 3, "surfaces": 2, "sketches": 2, "curves": 1}
# How far a curve may be from the surface that it splits, as a share of that surface's size.
_STRAY = 5e-3
_FLOOR = ((0.0, 0.0, 0.0), (0.0, 0.0, 1.0))


@operation(PIECES)
def pieces(shape: Shape, kind: Kind) -> list[Shape]:
    return _ordered(connected(shape.wrapped, _DIMENSIONS[kind]), kind)


@operation(ITEM)
def item(members: Shape, index: int) -> Shape:
    return list(members)[index]


@operation(SPLIT)
def split(shape: Shape, *cutters: Shape, planes: Planes, kind: Kind) -> list[Shape]:
    # A curve that lies on a surface is only ever close to it.
    curves = any(not cutter.Faces() for cutter in cutters)
    if kind == "surfaces":
        cutters = tuple(tool for cutter in cutters for tool in _reaching(cutter, shape))
    return _split(shape, cutters, planes, kind, fuzzy=CLEARANCE / 2 if curves else 0.0)


def _reaching(cutter: Shape, surface: Shape) -> list[Shape]:
    """A spline through points of a surface strays from it between them. Such a curve cuts as a narrow blade."""
    if cutter.Faces():
        return [cutter]
    # The golden ratio keeps the samples off evenly spaced points.
    samples = Wire.combine(cutter.Edges())[0].positions([index * 0.618034 % 1 for index in range(1, 13)])
    gaps = [surface.distance(Vertex.makeVertex(*point)) for point in samples]
    reach = _STRAY * surface.BoundingBox().DiagonalLength
    near = [gap for gap in gaps if gap <= reach]
    if len(near) < len(gaps) / 2 or max(near) <= CLEARANCE / 2:
        return [cutter]
    return [_blade(edge, surface.Faces(), 2 * reach) for edge in cutter.Edges()]


def _blade(edge: Edge, faces: Sequence[Face], width: float) -> Face:
    """A narrow surface along the edge, perpendicular to the faces.

    It runs on a little at each end so as to reach their boundary.
    """
    count, closed = max(24, 6 * BRepAdaptor_Curve(edge.wrapped).NbIntervals(GeomAbs_CN)), edge.IsClosed()
    points = edge.positions(np.linspace(0, 1, count, endpoint=not closed))
    if not closed:
        lead = min(width, edge.Length() / count)
        points = [points[0] - edge.tangentAt(0) * lead, *points, points[-1] + edge.tangentAt(1) * lead]
    nearest = [min(faces, key=Vertex.makeVertex(*point).distance) if len(faces) > 1 else faces[0] for point in points]
    normals = [face.normalAt(point) for face, point in zip(nearest, points, strict=True)]
    knots = list(accumulate(((end - start).Length for start, end in pairwise(points + points[:closed])), initial=0.0))
    above, below = (
        Edge.makeSpline(
            [point + normal * side for point, normal in zip(points, normals, strict=True)],
            periodic=closed,
            parameters=knots,
        )
        for side in (width, -width)
    )
    return Face.makeRuledSurface(above, below)


@operation(SPLIT, rescue="divided", done="divided faces at the joints of their surfaces")
def split_divided(shape: Shape, *cutters: Shape, planes: Planes, kind: Kind) -> list[Shape]:
    return split(*map(_divided, (shape, *cutters)), planes=planes, kind=kind)


def _divided(shape: Shape) -> Shape:
    return Shape.cast(divided_at_joints(shape.copy().wrapped))


@operation(SPLIT, rescue="fuzzy", done="closed gaps under 0.0001 mm")
def split_snapped(shape: Shape, *cutters: Shape, planes: Planes, kind: Kind) -> list[Shape]:
    return _split(shape, cutters, planes, kind, fuzzy=FUZZY)


@operation(SPLIT, rescue="nudged", done="moved the planes by 0.0002 mm")
def split_nudged(shape: Shape, *cutters: Shape, planes: Planes, kind: Kind) -> list[Shape]:
    nudged = tuple((add(point, unit(normal), PLANE_NUDGE), normal) for point, normal in planes)
    return _split(_divided(shape), cutters, nudged, kind, fuzzy=1e-6)


@operation(SECTION)
def section(shape: Shape, kind: Kind) -> OpResult | list[Shape]:
    return _section(shape, kind, BooleanOptions())


@operation(SECTION, rescue="divided", done="divided faces at the joints of their surfaces")
def section_divided(shape: Shape, kind: Kind) -> OpResult | list[Shape]:
    made = section(_divided(shape), kind)
    return OpResult(made.shape) if isinstance(made, OpResult) else made


@operation(SECTION, rescue="fuzzy", done="closed gaps under 0.0001 mm")
def section_snapped(shape: Shape, kind: Kind) -> OpResult | list[Shape]:
    return _section(shape, kind, BooleanOptions(merge=False, fuzzy=FUZZY))


@operation(SECTION, rescue="nudged", done="moved the shape by 0.0002 mm")
def section_nudged(shape: Shape, kind: Kind) -> OpResult | list[Shape]:
    return section_divided(shape.moved(z=PLANE_NUDGE), kind)


def _section(shape: Shape, kind: Kind, options: BooleanOptions) -> OpResult | list[Shape]:
    floor = plane_sheet(shape.wrapped, *_FLOOR)
    if kind == "sketch":
        fused = fuse("section", kind, [floor], distinct(shape.wrapped, TopAbs_SOLID), options)
        result = Shape.cast(without_internal(fused.shape))
        return OpResult(result, stages=(((shape,), result, fused.doubtful),))
    algorithm = BRepAlgoAPI_Section(shape.wrapped, floor, False)
    algorithm.SetNonDestructive(True)
    algorithm.SetFuzzyValue(options.fuzzy)
    algorithm.Approximation(True)
    # Fitting the curve in space alone can fail, and then there is no curve and no word of it.
    algorithm.ComputePCurveOn1(True)
    algorithm.Build()
    edges = Shape.cast(algorithm.Shape()).Edges()
    return in_piece_order(Wire.combine(edges, CLEARANCE / 10), 1) if edges else []


def _split(shape: Shape, cutters: Sequence[Shape], planes: Planes, kind: Kind, fuzzy: float) -> list[Shape]:
    tools = [cutter.wrapped for cutter in cutters] + [plane_sheet(shape.wrapped, *plane) for plane in planes]
    if not tools:
        return pieces(shape, kind)
    if kind == "curves":
        arguments = [wire.wrapped for wire in Wire.combine(shape.Edges())] if not shape.Wires() else [shape.wrapped]
    else:
        arguments = distinct(shape.wrapped, TopAbs_SOLID) if kind == "solids" else [shape.wrapped]
    splitter = splitter_with(tools)
    result = run_builder(splitter, arguments, fuzzy)
    boxes = loose_boxes(tools)

    def on_a_tool(point: Vec, tolerance: float) -> bool:
        within = max(2 * fuzzy, 1e-5, tolerance)
        near = boxes_meet(boxes, np.r_[np.subtract(point, within), np.add(point, within)]).nonzero()[0]
        return any(Shape.cast(tools[row]).distance(Vertex.makeVertex(*point)) <= within for row in near)

    if kind == "solids":
        return _ordered([without_internal(solid) for solid in distinct(result, TopAbs_SOLID)], kind)
    if kind == "curves":
        return _ordered([run for wire in distinct(result, TopAbs_WIRE) for run in _runs(wire, on_a_tool)], kind)
    old = compound([part for edge in distinct(shape.wrapped, TopAbs_EDGE) for part in images_of(splitter, edge)])
    patches = _patches(without_internal(result), old, on_a_tool)
    return _ordered([unpinched(patch) for patch in patches] if kind == "surfaces" else patches, kind)


def _patches(faces_of: TopoDS_Shape, old: TopoDS_Shape, on_a_tool: OnATool) -> list[TopoDS_Shape]:
    """Groups the faces into pieces.

    They stay together across an edge that the shape had before, such as a seam, unless a tool runs along it.
    """
    faces, old_edges = distinct(faces_of, TopAbs_FACE), indexed(old, TopAbs_EDGE)
    users = defaultdict(set)
    for index, face in enumerate(faces):
        for edge in uses(face, TopAbs_EDGE):
            if not BRep_Tool.Degenerated_s(TopoDS.Edge(edge)):
                users[old_edges.FindIndex(edge)].add(index)
    users.pop(0, None)
    links = []
    for number, (first, *others) in users.items():
        edge = Edge(old_edges.FindKey(number))
        tolerance = BRep_Tool.Tolerance_s(edge.wrapped)
        if others and not all(on_a_tool(edge.positionAt(share).toTuple(), tolerance) for share in (0.31, 0.5, 0.77)):
            links += [(first, other) for other in others]
    return [surface_from([faces[index] for index in group]).wrapped for group in linked(len(faces), links)]


def _runs(wire: TopoDS_Shape, on_a_tool: OnATool) -> list[TopoDS_Shape]:
    """The wire's segments between the vertices that lie on a tool. Where a closed curve starts is no break."""
    runs: list[list[TopoDS_Shape]] = [[]]
    explorer = BRepTools_WireExplorer(TopoDS.Wire(wire))
    while explorer.More():
        vertex = explorer.CurrentVertex()
        if on_a_tool(BRep_Tool.Pnt_s(vertex).Coord(), BRep_Tool.Tolerance_s(vertex)):
            runs.append([])
        runs[-1].append(explorer.Current().Oriented(explorer.Current().Orientation()))
        explorer.Next()
    if len(runs) > 1 and BRep_Tool.IsClosed_s(wire):
        runs[-1] += runs.pop(0)
    blank = TopoDS_Wire()
    BRep_Builder().MakeWire(blank)
    return [filled(blank, run) for run in runs if run]


def _ordered(shapes: Sequence[TopoDS_Shape], kind: Kind) -> list[Shape]:
    return in_piece_order([Shape.cast(shape) for shape in shapes], _DIMENSIONS[kind])
