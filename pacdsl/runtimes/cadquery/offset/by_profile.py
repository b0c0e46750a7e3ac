"""Offsetting a solid of revolution, or thickening a turned spline, by offsetting the profile and turning that."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakeWire,
    BRepBuilderAPI_Transform,
)
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.Geom import Geom_Circle
from OCP.GeomAbs import GeomAbs_SurfaceOfRevolution
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pln, gp_Pnt, gp_Trsf
from OCP.TopAbs import TopAbs_FACE, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import RUN_ON, OffsetSurface
from pacdsl.runtimes.cadquery.boolean.bop import merged
from pacdsl.runtimes.cadquery.offset.by_trimming import divided_by, is_within, without_loose_edges
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine, unit
from pacdsl.runtimes.kernel.topology import BrepEdge, Topology
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.curves.corners import heading, left_of
from pacdsl.runtimes.occt.curves.offset import offset_spline, parallel_edges
from pacdsl.runtimes.occt.curves.segments import backward, chains, end_of, is_closed, polyline, segments_in, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.surfaces.patch import surface_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

_ON = 1e-5


class Axis(NamedTuple):
    origin: Vec
    way: Vec

    def spoke(self, point: Vec) -> Vec:
        return across(subtract(point, self.origin), self.way)

    def flat(self, point: Vec) -> Vec:
        """Where the point is in the profile, which has the axis as its y."""
        return math.hypot(*self.spoke(point)), dot(subtract(point, self.origin), self.way), 0.0

    def laying_flat(self, spoke: Vec) -> gp_Trsf:
        """The motion that takes the half plane through that spoke to the profile's."""
        motion = gp_Trsf()
        motion.SetTransformation(gp_Ax3(gp_Pnt(*self.origin), gp_Dir(*cross(spoke, self.way)), gp_Dir(*spoke)))
        return motion

    def goes_round(self, edge: BrepEdge) -> bool:
        circle = edge.analytic
        return circle.kind == "circle" and sine(circle.axis, self.way) < 1e-7 and self.flat(circle.origin)[0] < _ON


def axis_of(topology: Topology) -> Axis | None:
    """The axis about which the solid is turned, if there is one: every normal of every face meets it."""
    brep_faces = cast(Sequence[OcctFace], topology.brep_faces)
    turned = (face.surface for face in brep_faces if face.surface.GetType() == GeomAbs_SurfaceOfRevolution)
    axes = [Axis(at.Location().Coord(), at.Direction().Coord()) for at in (face.AxeOfRevolution() for face in turned)]
    axes += [Axis(*face.analytic[1:3]) for face in brep_faces if face.analytic.kind in ("torus", "cone")][:1]
    axes += [Axis(*edge.analytic[1:3]) for edge in topology.brep_edges if edge.analytic.kind == "circle"]

    def meets(axis: Axis, face: OcctFace, point: Vec) -> bool:
        return abs(dot(face.foot(point)[1], cross(axis.way, unit(axis.spoke(point))))) < 1e-6

    # A circle that isn't about the axis is a seam, and no solid has many of those before its first true edge.
    for axis in axes[:4]:
        if all(meets(axis, face, face.point) for face in brep_faces) and all(
            meets(axis, face, point) for face in brep_faces for point in face.samples
        ):
            return axis
    return None


def offset_by_profile(solid: TopoDS_Shape, offset: OffsetSurface, corners: str) -> TopoDS_Shape:
    """The solid offset, with its open faces left where they are. It is empty if nothing is left."""
    if not (axis := axis_of(offset.topology)):
        raise ValueError("it isn't a solid of revolution")
    legs: dict[tuple[float, ...], tuple[int, CurveSegment]] = {}
    for index in range(len(offset.topology.brep_faces)):
        # A face that is held in halves gives each leg several times.
        legs |= {tuple(np.round(_middle(leg), 4)): (index, leg) for leg in _legs(offset.topology, index, axis)}
    walled = [leg for index, leg in legs.values() if index not in offset.unwalled]
    bare = [leg for index, leg in legs.values() if index in offset.unwalled]
    mirror = gp_Trsf()
    mirror.SetMirror(gp_Ax1(gp_Pnt(), gp_Dir(0, 1, 0)))
    # With its mirror image, the profile has no side on the axis, and a tip there is a corner like any other.
    paths = chains(walled + [backward((curve.Transformed(mirror), first, last)) for curve, first, last in walled])
    reach = RUN_ON * offset.depth
    lips = (lip.brep_edge.joint(0.5) for lip in offset.lips if lip.index in offset.rim)
    spokes = ((lip.point, add(lip.point, lip.normals[0], offset.by)) for lip in lips)
    ends = [segment_of(("line", axis.flat(start), axis.flat(end))) for start, end in spokes]
    cuts = parallel_edges([_run_on(path, reach) for path in paths], -offset.by, corners == "sharp")
    ends += [leg for path in chains(bare) for leg in _run_on(path, reach)]
    cuts += [BRepBuilderAPI_MakeEdge(*leg).Edge() for leg in ends]
    size = max(math.dist(corner, axis.origin) for face in offset.topology.brep_faces for corner in face.box)
    half_plane = BRepBuilderAPI_MakeFace(gp_Pln(), 0.0, size := 2 * size + 20 * reach, -size, size).Face()
    back = axis.laying_flat(perpendiculars(axis.way)[0]).Inverted()
    regions = [
        without_loose_edges(cast(OcctFace, region).shape)
        for region in describe(divided_by(half_plane, cuts)).brep_faces
        if _is_kept(solid, offset, [gp_Pnt(*point).Transformed(back).Coord() for point in region.samples])
    ]
    if not regions:
        return compound([])
    profile = BRepBuilderAPI_Transform(merged(compound(regions)), back, True).Shape()
    turn = gp_Ax1(gp_Pnt(*axis.origin), gp_Dir(*axis.way))
    return compound([BRepPrimAPI_MakeRevol(face, turn).Shape() for face in distinct(profile, TopAbs_FACE)])


def slab_by_profile(face: TopoDS_Shape, by: float) -> TopoDS_Shape:
    """A turned curve, thickened. Unlike a fitted far side, this one repeats exactly round the axis."""
    surface = BRepAdaptor_Surface(TopoDS.Face(face))
    if surface.GetType() != GeomAbs_SurfaceOfRevolution or not fills_its_range(face):
        raise ArithmeticError("it isn't a whole turned curve")
    turn, start = surface.AxeOfRevolution(), surface.FirstUParameter()
    first, last = surface.FirstVParameter(), surface.LastVParameter()
    axis = Axis(turn.Location().Coord(), turn.Direction().Coord())
    middle, normal = normal_at(surface, face.Orientation() == TopAbs_REVERSED, start, (first + last) / 2)
    motion = axis.laying_flat(unit(axis.spoke(middle)))
    near = surface_of(TopoDS.Face(face)).UIso(start).Transformed(motion), first, last
    points = polyline([near])
    if is_closed([near]) or np.abs(points[:, 2]).max() > _ON / 100:
        raise ArithmeticError("the curve isn't an open one beside its axis")
    left = left_of(heading((near[0], (first + last) / 2, last), 0)) @ gp_Dir(*normal).Transformed(motion).Coord()
    far = offset_spline(near, by if left > 0 else -by)
    if min(start_of(near)[0], end_of(near)[0], start_of(far)[0], end_of(far)[0], *polyline([far])[:, 0]) < CLEARANCE:
        raise ArithmeticError("it reaches its axis")
    rims = [segment_of(("line", end(near), end(far))) for end in (start_of, end_of)]
    outline = BRepBuilderAPI_MakeWire()
    for leg in (rims[0], near, rims[1], far):
        outline.Add(BRepBuilderAPI_MakeEdge(*leg).Edge())
    profile = BRepBuilderAPI_Transform(BRepBuilderAPI_MakeFace(outline.Wire(), True).Face(), motion.Inverted(), True)
    return BRepPrimAPI_MakeRevol(profile.Shape(), turn, min(surface.LastUParameter() - start, math.tau)).Shape()


def _is_kept(solid: TopoDS_Shape, offset: OffsetSurface, points: Sequence[Vec]) -> bool:
    # Part of a sharp corner is further than the wall from the solid, so one point in the wall speaks for a region.
    return is_within(solid, offset, next((point for point in points if not offset.is_clear(point)), points[0]))


def _middle(leg: CurveSegment) -> Vec:
    return cast(Vec, leg[0].Value((leg[1] + leg[2]) / 2).Coord())


def _legs(topology: Topology, index: int, axis: Axis) -> Iterator[CurveSegment]:
    """A face's part of the profile, with the material on its left."""
    brep_face = topology.brep_faces[index]
    edges = [cast(OcctEdge, topology.brep_edges[at]) for at in brep_face.brep_edges]
    if brep_face.analytic.kind == "plane":
        rims = sorted(axis.flat(edge.point) for edge in edges if axis.goes_round(edge))
        inner = rims[0] if rims[-1][0] - rims[0][0] > _ON else (0.0, rims[0][1], 0.0)
        leg = segment_of(("line", inner, rims[-1]))
        yield backward(leg) if dot(brep_face.analytic.axis, axis.way) > 0 else leg
        return
    for edge in (edge for edge in edges if not axis.goes_round(edge)):
        motion = axis.laying_flat(unit(axis.spoke(edge.point)))
        if any(abs(gp_Pnt(*point).Transformed(motion).Z()) > _ON for point in edge.samples):
            raise ValueError("a seam doesn't follow the profile")
        joint = edge.joint(0.5)
        (curve, first, last), normal = segments_in(edge.shape)[0], gp_Dir(*joint.normals[0]).Transformed(motion)
        leg = curve.Transformed(motion), first, last
        left = left_of(heading((leg[0], (first + last) / 2, last), 0))
        yield backward(leg) if left @ normal.Coord() > 0 else leg


def _run_on(path: Sequence[CurveSegment], reach: float) -> list[CurveSegment]:
    """An open path, made longer at both ends."""
    if is_closed(path):
        return list(path)
    before = [backward(_onward(backward(path[0]), reach))]
    return [*before, *path, _onward(path[-1], reach)]


def _onward(leg: CurveSegment, reach: float) -> CurveSegment:
    curve, first, last = leg
    if isinstance(curve, Geom_Circle):
        return curve, last, last + min(reach / curve.Radius(), (math.tau - (last - first)) / 4.1)
    return segment_of(("line", end_of(leg), as_vec(end_of(leg) + reach * heading(leg, 1))))
