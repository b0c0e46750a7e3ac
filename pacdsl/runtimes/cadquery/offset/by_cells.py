"""Offsetting a solid whose faces vanish or pass each other on the way.

Every face is moved and made larger, space is divided by them all, and each cell is kept or not by its distance from
the solid's faces.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import cast

from cadquery import Edge, Solid, Vector, Wire
from OCP.BOPAlgo import BOPAlgo_MakerVolume
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_Circle, Geom_Curve, Geom_SphericalSurface, Geom_TrimmedCurve
from OCP.GeomAbs import GeomAbs_Cone, GeomAbs_Cylinder, GeomAbs_Sphere, GeomAbs_Torus
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pnt, gp_Vec
from OCP.ShapeFix import ShapeFix_Face
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse, run_builder
from pacdsl.runtimes.cadquery.fillet.by_boolean import swept
from pacdsl.runtimes.cadquery.offset.by_fitting import moved_surface
from pacdsl.runtimes.geometry.vectors import across, halfway, unit
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.surfaces.patch import surface_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

# How far a moved face runs on past its border, in walls. Not round, so that it ends on nothing.
_MARGIN = 3.37
_TURNED = (GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)


def offset_by_cells(solid: TopoDS_Shape, offset: OffsetSurface, corners: str) -> TopoDS_Shape:
    """The solid offset, with its open faces left where they are. It is empty if nothing is left."""
    sheets = [sheet for index in sorted(offset.kept | offset.open) for sheet in _moved(offset, index)]
    sheets += [_lip(offset, lip) for lip in offset.lips if not offset.kept.isdisjoint(lip.brep_edge.brep_faces)]
    if corners == "round":
        sheets += _corners(offset)
    faces = distinct(compound(sheets), TopAbs_FACE)
    if not faces:
        return compound([])
    maker = BOPAlgo_MakerVolume()
    maker.SetAvoidInternalShapes(True)
    maker.SetIntersect(len(faces) > 1)
    cells = distinct(run_builder(maker, faces, 1e-6), TopAbs_SOLID)
    kept = [cell for cell in cells if _is_beyond(solid, offset, cell) == (offset.by < 0)]
    return fuse("union", "solid", kept[:1], kept[1:], BooleanOptions()).shape if len(kept) > 1 else compound(kept)


def _is_beyond(solid: TopoDS_Shape, offset: OffsetSurface, cell: TopoDS_Shape) -> bool:
    """Whether the cell lies on the far side of the wall."""
    points = []
    for brep_face in describe(cell).brep_faces:
        point = brep_face.point
        if not offset.at_opening(point):
            points.append(add(point, brep_face.foot(point)[1], -3 * offset.tolerance))
    if not points or any(offset.crowded(points, offset.solid_faces, offset.depth - offset.tolerance)):
        return False
    return any(Solid(each).isInside(points[0]) for each in distinct(solid, TopAbs_SOLID)) == (offset.by < 0)


def _moved(offset: OffsetSurface, index: int) -> Iterator[TopoDS_Shape]:
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    by = 0.0 if index in offset.open else offset.by
    loose, margin = _loose_sides(offset, index), _MARGIN * offset.depth
    if brep_face.surface.GetType() in _TURNED:
        yield from _turned(brep_face, by, [margin * each for each in loose])
        return
    surface, larger = moved_surface(brep_face, by, margin, loose)
    yield BRepBuilderAPI_MakeFace(surface, *BRepTools.UVBounds_s(larger), 1e-7).Face()


def _loose_sides(offset: OffsetSurface, index: int) -> list[bool]:
    """Whether the face may be extended at its least u, greatest u, least v and greatest v.

    It may not along a tangent face.
    """
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    bounds, loose = BRepTools.UVBounds_s(brep_face.shape), [True] * 4
    for crease in (offset.creases[brep_edge] for brep_edge in brep_face.brep_edges):
        sides = crease.brep_edge.brep_faces
        if crease.sense or offset.kept.isdisjoint(set(sides) - {index} or sides):
            continue
        trace = BRepAdaptor_Curve2d(cast(OcctEdge, crease.brep_edge).shape, brep_face.shape)
        first, last = trace.FirstParameter(), trace.LastParameter()
        places = [trace.Value(first + (last - first) * share).Coord() for share in (0.1, 0.5, 0.8)]
        for side, bound in enumerate(bounds):
            if all(abs(place[side // 2] - bound) < 1e-6 for place in places):
                loose[side] = False
    return loose


def _turned(brep_face: OcctFace, by: float, margins: list[float]) -> Iterator[TopoDS_Shape]:
    surface = surface_of(brep_face.shape)
    u0, u1, v0, v1 = BRepTools.UVBounds_s(brep_face.shape)
    frame = surface.Position()
    axis = frame.Axis() if frame.Direct() else frame.Axis().Reversed()
    middle = (v0 + v1) / 2
    ring = math.hypot(
        *across(subtract(surface.Value(u0, middle).Coord(), axis.Location().Coord()), axis.Direction().Coord())
    )
    spare = max(math.tau - (u1 - u0), 0.0)
    before, after = (min(margin / ring, spare / 2.1) for margin in margins[:2])
    meridian = surface.UIso(u0 - before)
    meridian = (meridian.BasisCurve() if isinstance(meridian, Geom_TrimmedCurve) else meridian).Copy()
    point, normal = normal_at(brep_face.surface, brep_face.flipped, u0 - before, middle)
    if isinstance(meridian, Geom_Circle):
        centre = meridian.Location().Coord()
        meridian.SetRadius(math.dist(centre, add(point, normal, by)))
        room = max(math.tau - (v1 - v0), 0.0) / 2.1
        low, high = (min(margin / meridian.Radius(), room, 1.0) for margin in margins[2:])
    else:
        meridian.Translate(gp_Vec(*scaled(normal, by)))
        low, high = margins[2:]
    for edge in _off_axis(meridian, v0 - low, v1 + high, axis, point):
        yield BRepPrimAPI_MakeRevol(edge, axis, math.tau - spare + before + after).Shape()


def _off_axis(curve: Geom_Curve, first: float, last: float, axis: gp_Ax1, side: Vec) -> Iterator[TopoDS_Shape]:
    """The segments of a curve that are on the same side of the axis as a point."""
    origin = axis.Location().Coord()
    outward = unit(across(subtract(side, origin), axis.Direction().Coord()))

    def beside(at: float) -> bool:
        return dot(subtract(curve.Value(at).Coord(), origin), outward) > -1e-10

    cuts = [first] if beside(first) else []
    for index in range(32):
        low, high = (first + (last - first) * each / 32 for each in (index, index + 1))
        if (was := beside(low)) != beside(high):
            for _ in range(50):
                middle = (low + high) / 2
                low, high = (middle, high) if beside(middle) == was else (low, middle)
            cuts.append(low)
    for start, end in zip(cuts[::2], [*cuts[1::2], last], strict=False):
        if end - start > 1e-6:
            yield BRepBuilderAPI_MakeEdge(curve, start, end).Edge()


def _lip(offset: OffsetSurface, lip: Crease) -> TopoDS_Shape:
    joint = lip.brep_edge.joint(0.0)
    line = Edge.makeLine(joint.point, add(joint.point, joint.normals[0], offset.by))
    return swept(lip.brep_edge, line.wrapped)


def _overshoots(offset: OffsetSurface, crease: Crease) -> list[float]:
    """How far to extend an edge's tube at each end so that it reaches an open face on which it ends at a slant."""
    at_ends = ([other for other, _ in offset.creases.meeting(crease, end)] for end in (0, 1))
    return [
        _MARGIN * offset.depth * any(offset.open.intersection(other.brep_edge.brep_faces) for other in others)
        for others in at_ends
    ]


def _corners(offset: OffsetSurface) -> Iterator[TopoDS_Shape]:
    """Tubes about the edges, and balls about the vertices, at which faces move apart."""
    creases = (offset.creases[index] for index in range(len(offset.topology.brep_edges)))
    rounded = {crease.index: crease for crease in creases if offset.opens_up(crease) and not offset.beside_thin(crease)}
    seen: set[int] = set()
    for crease in rounded.values():
        if not crease.uniform:
            raise ValueError("a corner's section changes along its edge")
        joint = crease.brep_edge.joint(0.0)
        arc = _arc(joint.point, *joint.normals, offset.by)
        parts: Iterator[TopoDS_Shape] = iter([arc.wrapped])
        if (analytic := crease.brep_edge.analytic).kind == "circle":
            axis = gp_Ax1(gp_Pnt(*analytic.origin), gp_Dir(*analytic.axis))
            parts = _off_axis(arc._geomAdaptor().Curve().Curve(), *arc.bounds(), axis, joint.point)
        yield from (swept(crease.brep_edge, part, *_overshoots(offset, crease)) for part in parts)
        for end, (vertex, _) in enumerate(crease.brep_edge.ends):
            sharp = [(crease, end), *(each for each in offset.creases.meeting(crease, end) if each[0].sense)]
            if vertex not in seen and len(sharp) > 2 and all(other.index in rounded for other, _ in sharp):
                seen.add(vertex)
                joints = [other.brep_edge.joint(float(at)) for other, at in sharp]
                yield _ball(joints[0].point, [joint.normals for joint in joints], offset.by)


def _arc(centre: Vec, start: Vec, end: Vec, by: float) -> Edge:
    return Edge.makeThreePointArc(*(Vector(add(centre, way, by)) for way in (start, unit(halfway(start, end)), end)))


def _ball(centre: Vec, normals: list[tuple[Vec, Vec]], by: float) -> TopoDS_Shape:
    x, y, z = (sum(values) for values in zip(*(normal for pair in normals for normal in pair), strict=True))
    # With the seam opposite the B-rep face, and the poles to its sides.
    seam = unit(scaled((x, y, z), -by))
    frame = gp_Ax3(gp_Pnt(*centre), gp_Dir(*cross(seam, normals[0][0])), gp_Dir(*seam))
    border = Wire.assembleEdges([_arc(centre, *pair, by) for pair in normals])
    fix = ShapeFix_Face(BRepBuilderAPI_MakeFace(Geom_SphericalSurface(frame, abs(by)), border.wrapped, True).Face())
    fix.FixAddNaturalBoundMode = 0
    fix.Perform()
    fix.FixOrientation()
    return TopoDS.Face_s(fix.Face())
