"""Shape healing: the same shape, or as good as, held differently.

What a boolean trips over is often only a seam or a tangency.
"""

from __future__ import annotations

import math
from itertools import product

import numpy as np
from cadquery import Shape
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepGProp import BRepGProp_Face
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism
from OCP.BRepTools import BRepTools, BRepTools_ReShape, BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_C0, GeomAbs_C1, GeomAbs_CurveType
from OCP.gp import gp_Ax1, gp_Dir, gp_Lin, gp_Pnt, gp_Trsf, gp_Vec
from OCP.ShapeBuild import ShapeBuild_Edge
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed, ShapeUpgrade_ShapeDivideContinuity
from OCP.TopAbs import (
    TopAbs_EDGE,
    TopAbs_FACE,
    TopAbs_FORWARD,
    TopAbs_INTERNAL,
    TopAbs_REVERSED,
    TopAbs_VERTEX,
    TopAbs_WIRE,
)
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Iterator, TopoDS_Shape, TopoDS_Vertex

from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_boxes
from pacdsl.runtimes.occt.explore import distinct, filled, indexed, uses
from pacdsl.runtimes.occt.motions import turn_about


def divided(shape: Shape) -> Shape:
    """The shape with its closed faces in thirds.

    That puts no new edge opposite a seam, where symmetric designs are tangent.
    """
    divider = ShapeUpgrade_ShapeDivideClosed(shape.copy().wrapped)
    divider.SetNbSplitPoints(2)
    divider.Perform()
    return Shape.cast(divider.Result())


def divided_at_joints(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The shape with its faces cut where their surfaces are pieced together, as at the joints of a revolved polycurve.

    The kernel samples a surface evenly, and so overlooks the short pieces of such a one.
    """
    divider = ShapeUpgrade_ShapeDivideContinuity(shape)
    divider.SetBoundaryCriterion(GeomAbs_C0)
    divider.SetPCurveCriterion(GeomAbs_C0)
    divider.SetSurfaceCriterion(GeomAbs_C1)
    divider.Perform()
    return divider.Result()


def grown(shape: Shape, most: float) -> Shape:
    """The shape scaled about its middle so that no point moves further than `most`.

    Only if every face then moves outward: one that drew back from a face flush with it would leave a skin or a crack.
    """
    low, high = loose_boxes([shape.wrapped]).reshape(2, 3)
    middle, point, normal = gp_Pnt(*(low + high) / 2), gp_Pnt(), gp_Vec()
    solid = shape.wrapped if shape.Solids() else BRepPrimAPI_MakePrism(shape.wrapped, gp_Vec(0, 0, 1)).Shape()
    for face in distinct(solid, TopAbs_FACE):
        surface = BRepGProp_Face(TopoDS.Face(face))
        u0, u1, v0, v1 = BRepTools.UVBounds_s(TopoDS.Face(face))
        for u, v in product(np.linspace(u0, u1, 9), np.linspace(v0, v1, 9)):
            surface.Normal(u, v, point, normal)
            if gp_Vec(middle, point).Dot(normal) < -1e-6 * normal.Magnitude() - 1e-12:
                return shape
    scaling = gp_Trsf()
    scaling.SetScale(middle, 1 + 2 * most / math.dist(low, high))
    return Shape.cast(BRepBuilderAPI_Transform(shape.wrapped, scaling, True).Shape())


def spun(shape: Shape, angle: float) -> Shape:
    """A shape of revolution turned about its own axis. Any other is left as it is."""
    axis = _own_axis(distinct(shape.wrapped, TopAbs_FACE))
    return shape if axis is None else Shape.cast(shape.wrapped.Moved(turn_about(axis, angle)))


def _own_axis(faces: list[TopoDS_Shape]) -> gp_Ax1 | None:
    axes, centres = [], []
    for face in map(TopoDS.Face, faces):
        analytic = stored_surface(face)
        if analytic.kind == "sphere":
            centres.append(gp_Pnt(*analytic.origin))
        elif analytic.kind in ("extrusion", "freeform"):
            return None
        elif analytic.kind != "plane":
            axes.append(gp_Ax1(gp_Pnt(*analytic.origin), gp_Dir(*analytic.axis)))
        for edge in map(TopoDS.Edge, distinct(face, TopAbs_EDGE)):
            if not (BRep_Tool.Degenerated_s(edge) or BRep_Tool.IsClosed_s(edge, face)):
                curve = BRepAdaptor_Curve(edge)
                if curve.GetType() != GeomAbs_CurveType.GeomAbs_Circle or not curve.IsClosed():
                    return None
                axes.append(curve.Circle().Axis())
    # A ball turns about any line through its centre, and a skew one moves its poles too.
    axis = axes[0] if axes else gp_Ax1(centres[0], gp_Dir(2, 3, 5))
    points = [*centres, *(axis.Location() for axis in axes)]
    on_axis = all(gp_Lin(axis).Distance(point) < 1e-9 for point in points)
    return axis if on_axis and all(other.IsParallel(axis, 1e-12) for other in axes) else None


def unpinched(surface: TopoDS_Shape) -> TopoDS_Shape:
    """The surface with a vertex of its own for each corner.

    A strip that winds once round a tower ends at the corner where it began.
    """
    edges = [TopoDS.Edge(edge.Oriented(TopAbs_FORWARD)) for edge in distinct(surface, TopAbs_EDGE)]
    # Edge i has the ends 2i and 2i + 1.
    ends = [end for edge in edges for end in (TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge))]
    corners = linked(len(ends), _corners(surface))
    vertices = indexed(surface, TopAbs_VERTEX)
    if len(corners) <= vertices.Extent():
        return surface
    seen, changed = set(), set()
    for corner in corners:
        old = ends[corner[0]]
        if vertices.FindIndex(old) in seen:
            new = TopoDS_Vertex()
            BRep_Builder().MakeVertex(new, BRep_Tool.Pnt_s(old), BRep_Tool.Tolerance_s(old))
            for end in corner:
                ends[end] = new
                changed.add(end // 2)
        seen.add(vertices.FindIndex(old))
    reshaper = BRepTools_ReShape()
    for index in changed:
        edge = ShapeBuild_Edge().CopyReplaceVertices(edges[index], ends[2 * index], ends[2 * index + 1])
        edge.Closed(ends[2 * index].IsSame(ends[2 * index + 1]))
        reshaper.Replace(edges[index], edge)
    return reshaper.Apply(surface)


def _corners(surface: TopoDS_Shape) -> list[tuple[int, int]]:
    """The pairs of edge ends that follow each other round some face."""
    numbers, pairs = indexed(surface, TopAbs_EDGE), []
    for face in distinct(surface, TopAbs_FACE):
        face = TopoDS.Face(face.Oriented(TopAbs_FORWARD))
        for wire in uses(face, TopAbs_WIRE):
            starts, explorer = [], BRepTools_WireExplorer(TopoDS.Wire(wire), face)
            while explorer.More():
                edge = explorer.Current()
                starts.append(2 * (numbers.FindIndex(edge) - 1) + (edge.Orientation() == TopAbs_REVERSED))
                explorer.Next()
            pairs += [(starts[index - 1] ^ 1, start) for index, start in enumerate(starts)]
    return pairs


def without_internal(shape: TopoDS_Shape) -> TopoDS_Shape:
    """The shape without the faces and edges that divide nothing, as a tool leaves where it grazes or stops short."""
    whole = (*uses(shape, TopAbs_FACE), *uses(shape, TopAbs_EDGE))
    if shape.ShapeType() == TopAbs_EDGE or all(part.Orientation() != TopAbs_INTERNAL for part in whole):
        return shape
    children, iterator = [], TopoDS_Iterator(shape)
    while iterator.More():
        if iterator.Value().Orientation() != TopAbs_INTERNAL:
            children.append(without_internal(iterator.Value().Oriented(iterator.Value().Orientation())))
        iterator.Next()
    return filled(shape, (child for child in children if child.NbChildren()))
