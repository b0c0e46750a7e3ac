"""The untrimmed faces of a solid's offset: its faces moved, tubes about its edges, and balls about its vertices."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import cast

import numpy as np
from cadquery import Edge, Vector, Vertex, Wire
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.BRepLib import BRepLib
from OCP.BRepOffset import BRepOffset_Offset
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.BRepTools import BRepTools
from OCP.Geom import (
    Geom_BSplineSurface,
    Geom_Circle,
    Geom_Curve,
    Geom_OffsetSurface,
    Geom_SphericalSurface,
    Geom_Surface,
    Geom_SurfaceOfLinearExtrusion,
    Geom_TrimmedCurve,
)
from OCP.GeomAbs import GeomAbs_Cone, GeomAbs_Cylinder, GeomAbs_Sphere, GeomAbs_Torus
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pnt, gp_Vec
from OCP.ShapeFix import ShapeFix_Face
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import RUN_ON, OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.fillet.by_boolean import swept
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.bspline import Basis, fitted
from pacdsl.runtimes.geometry.vectors import across, halfway, unit
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.curves.wires import knots_of
from pacdsl.runtimes.occt.explore import has_apex
from pacdsl.runtimes.occt.surfaces.bspline import spline_of
from pacdsl.runtimes.occt.surfaces.patch import surface_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace

_TURNED = (GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)
# How far a fitted tube or border may lie from the true one, in mm.
_FIT = 1e-5
_ROUND_A_TUBE = Basis.over([0.0, 1.0], 7)


def moved_surface(
    brep_face: OcctFace, by: float, margin: float, loose: Sequence[bool]
) -> tuple[Geom_Surface, TopoDS_Face]:
    """The face's offset surface, and the enlarged face that it is an offset of."""
    larger = _enlarged(TopoDS.Face_s(BRepBuilderAPI_Copy(brep_face.shape).Shape()), margin, loose)
    surface = surface_of(larger)
    if not by:
        return surface, larger
    moved = Geom_OffsetSurface(surface, -by if brep_face.flipped else by, True)
    return moved.Surface() or moved, larger


def _enlarged(face: TopoDS_Face, margin: float, loose: Sequence[bool]) -> TopoDS_Face:
    """Extending raises a spline's degree in place, so the face must be a copy."""
    surface, larger = surface_of(face), TopoDS_Face()
    # The kernel extends neither an offset surface, nor an extruded one lengthways.
    if isinstance(surface, Geom_OffsetSurface):
        larger = _enlarged(_spanning(surface.BasisSurface(), BRepTools.UVBounds_s(face)), margin, loose)
        larger = _spanning(Geom_OffsetSurface(surface_of(larger), surface.Offset(), True), BRepTools.UVBounds_s(larger))
    else:
        BRepLib.ExtendFace_s(face, margin, *loose, larger)
    if isinstance(surface, Geom_SurfaceOfLinearExtrusion):
        u0, u1, v0, v1 = BRepTools.UVBounds_s(larger)
        larger = _spanning(surface, (u0, u1, v0 - margin * loose[2], v1 + margin * loose[3]))
    larger.Orientation(face.Orientation())
    return larger


def _spanning(surface: Geom_Surface, bounds: Sequence[float]) -> TopoDS_Face:
    return BRepBuilderAPI_MakeFace(surface, *bounds, 1e-7).Face()


def moved_face(offset: OffsetSurface, index: int, margin: float, tangent: Sequence[Crease]) -> Iterator[TopoDS_Shape]:
    """The face moved, without its holes, and larger by the margin except on a side that is one of those edges."""
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    by = 0.0 if index in offset.unwalled else offset.by
    held = {side_of(brep_face, crease) for crease in tangent}
    if brep_face.analytic.kind == "cone" and has_apex(brep_face.shape):
        start = brep_face.surface.Value(0.0, brep_face.surface.FirstVParameter()).Coord()
        held.add(2 if math.dist(start, brep_face.analytic.origin) < 1e-5 else 3)
    loose = [side not in held for side in range(4)]
    if brep_face.surface.GetType() in _TURNED:
        yield from _turned(brep_face, by, [margin * free for free in loose])
        return
    surface, larger = moved_surface(brep_face, by, margin, loose)
    u0, u1, v0, v1 = BRepTools.UVBounds_s(larger)
    # One that closes on itself has no seam here, and cutting it all round would lose some of its parts.
    closes = surface.Value(u0, (v0 + v1) / 2).Distance(surface.Value(u1, (v0 + v1) / 2)) < CLEARANCE
    for first, last in pairwise(np.linspace(u0, u1, 4 if closes else 2).tolist()):
        yield _spanning(surface, (first, last, v0, v1))


def moved_exactly(offset: OffsetSurface, index: int) -> TopoDS_Shape:
    """The face moved with its own border."""
    copy = BRepBuilderAPI_Copy(cast(OcctFace, offset.topology.brep_faces[index]).shape).Shape()
    face = BRepOffset_Offset(TopoDS.Face_s(copy), offset.by).Face()
    BRepLib.BuildCurves3d_s(face, _FIT)
    return face


def side_of(brep_face: OcctFace, crease: Crease) -> int | None:
    """Which of the face's least u, greatest u, least v and greatest v the edge runs along, if any."""
    trace = BRepAdaptor_Curve2d(cast(OcctEdge, crease.brep_edge).shape, brep_face.shape)
    first, last = trace.FirstParameter(), trace.LastParameter()
    places = [trace.Value(first + (last - first) * share).Coord() for share in (0.1, 0.5, 0.8)]
    bounds = enumerate(BRepTools.UVBounds_s(brep_face.shape))
    return next((side for side, bound in bounds if all(abs(uv[side // 2] - bound) < 1e-6 for uv in places)), None)


def _turned(brep_face: OcctFace, by: float, margins: list[float]) -> Iterator[TopoDS_Shape]:
    surface = surface_of(brep_face.shape)
    u0, u1, v0, v1 = BRepTools.UVBounds_s(brep_face.shape)
    axis = _axis_of(surface)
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
        low, high = (first + (last - first) * step / 32 for step in (index, index + 1))
        if (was := beside(low)) != beside(high):
            for _ in range(50):
                middle = (low + high) / 2
                low, high = (middle, high) if beside(middle) == was else (low, middle)
            cuts.append(low)
    for start, end in zip(cuts[::2], [*cuts[1::2], last], strict=False):
        if end - start > 1e-6:
            yield BRepBuilderAPI_MakeEdge(curve, start, end).Edge()


def tip(offset: OffsetSurface, index: int) -> Iterator[TopoDS_Shape]:
    """The cap about a cone's apex, if the offset is on the side to which it points."""
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    cone = brep_face.analytic
    if cone.kind == "cone" and cone.concave == (offset.by < 0) and has_apex(brep_face.shape):
        u0, u1, v0, v1 = BRepTools.UVBounds_s(brep_face.shape)
        normal = normal_at(brep_face.surface, brep_face.flipped, u0, (v0 + v1) / 2)[1]
        arc = _arc(cone.origin, normal, scaled(cone.axis, -math.copysign(1, offset.by)), offset.by)
        yield BRepPrimAPI_MakeRevol(arc.wrapped, _axis_of(surface_of(brep_face.shape)), u1 - u0).Shape()


def _axis_of(surface: Geom_Surface) -> gp_Ax1:
    frame = surface.Position()
    return frame.Axis() if frame.Direct() else frame.Axis().Reversed()


def lip(offset: OffsetSurface, crease: Crease) -> TopoDS_Shape:
    """The end of the wall, where an open face runs smoothly into a closed one."""
    # Beside a mitre, the wall is a little deeper.
    by = offset.by * (1.0 if crease.index in offset.rim else 1.5)
    if not crease.uniform:
        line = Basis.over([0.0, 1.0], 1)
        return _fitted_sheet(crease, (0.0, 1.0), line, lambda feet, ways: [feet[0], add(feet[0], ways[0], by)])
    joint = crease.brep_edge.joint(0.0)
    line = Edge.makeLine(joint.point, add(joint.point, joint.normals[0], by))
    # It runs on to close the end of a tube.
    at_ends = (offset.creases.meeting(crease, end) for end in (0, 1))
    corners = (
        any(other.index in offset.rounded for other, _ in others)
        and any(other.index in offset.rim and other.sense for other, _ in others)
        for others in at_ends
    )
    return swept(crease.brep_edge, line.wrapped, *(1.5 * offset.depth * corner for corner in corners))


def border(offset: OffsetSurface, crease: Crease, side: int) -> Iterator[TopoDS_Shape]:
    """The edge, moved with one of its faces."""
    if crease.uniform:
        joint = crease.brep_edge.joint(0.0)
        start = Vertex.makeVertex(*add(joint.point, joint.normals[side], offset.by))
        yield swept(crease.brep_edge, start.wrapped, *_overshoots(offset, crease))
        return
    for span in _spans(offset, crease):
        basis, poles = _fitted_along(crease, span, lambda feet, ways: [add(feet[side], ways[side], offset.by)])
        yield BRepBuilderAPI_MakeEdge(*spline_of(basis, poles[:, 0])).Edge()


def tube(offset: OffsetSurface, crease: Crease) -> Iterator[TopoDS_Shape]:
    """What fills the corner between an edge's two moved faces."""
    if not crease.uniform:
        low, high = _exposed_shares(offset, crease)
        shares = low + (high - low) * _ROUND_A_TUBE.sites
        for span in _spans(offset, crease) if low < high else ():
            yield _fitted_sheet(crease, span, _ROUND_A_TUBE, partial(_round, shares, offset.by))
        return
    joint = crease.brep_edge.joint(0.0)
    section = _arc(joint.point, *joint.normals, offset.by)
    parts: Iterator[TopoDS_Shape] = iter([section.wrapped])
    if (analytic := crease.brep_edge.analytic).kind == "circle":
        axis = gp_Ax1(gp_Pnt(*analytic.origin), gp_Dir(*analytic.axis))
        parts = _off_axis(section._geomAdaptor().Curve().Curve(), *section.bounds(), axis, joint.point)
    yield from (swept(crease.brep_edge, part, *_overshoots(offset, crease)) for part in parts)


def _round(shares: Floats, by: float, feet: Sequence[Vec], ways: Sequence[Vec]) -> Floats:
    """Points at those shares of the way round from one moved face to the other."""
    turn = max(2 * math.asin(min(math.dist(*ways) / 2, 1.0)), 1e-9)
    weights = np.column_stack([1 - shares, shares])
    return np.asarray(weights @ feet + by * np.sin(turn * weights) @ ways / math.sin(turn))


def _exposed_shares(offset: OffsetSurface, crease: Crease) -> tuple[float, float]:
    """How much of the way round a tube may show. The rest is inside other walls, where it often folds over."""
    shares = np.linspace(0.0, 1.0, 17)
    joints = [crease.brep_edge.joint(at) for at in np.linspace(0.0, 1.0, 7).tolist()]
    rows = np.array([_round(shares, offset.by, [joint.point] * 2, joint.normals) for joint in joints])

    def shows(column: int) -> bool:
        return any(offset.is_clear(as_vec(point), offset.depth / 100) for point in rows[:, column])

    first = next(filter(shows, range(17)), None)
    if first is None:
        return 0.0, 0.0
    return shares[max(first - 1, 0)], shares[min(next(filter(shows, range(16, -1, -1))) + 1, 16)]


def joins(offset: OffsetSurface, crease: Crease) -> list[TopoDS_Shape]:
    """The arcs across an edge's tube at which that of a mitre starts, and from which its own runs on."""
    ends = (end for end in (0, 1) if any(other.index in offset.mitres for other, _ in offset.creases.meeting(crease, end)))
    joints = (crease.brep_edge.joint(float(end)) for end in ends)
    return [_arc(joint.point, *joint.normals, offset.by).wrapped for joint in joints]


def ball(offset: OffsetSurface, vertex: int) -> TopoDS_Shape:
    """What fills the corner between the tubes that end at a vertex."""
    joints = [crease.brep_edge.joint(float(end)) for crease, end in offset.balls[vertex]]
    centre, normals = joints[0].point, [normal for joint in joints for normal in joint.normals]
    x, y, z = (sum(values) for values in zip(*normals, strict=True))
    # With the seam opposite the B-rep face, and the poles to its sides.
    seam = unit(scaled((x, y, z), -offset.by))
    frame = gp_Ax3(gp_Pnt(*centre), gp_Dir(*cross(seam, normals[0])), gp_Dir(*seam))
    outline = Wire.assembleEdges([_arc(centre, *joint.normals, offset.by) for joint in joints])
    sphere = Geom_SphericalSurface(frame, offset.depth)
    fix = ShapeFix_Face(BRepBuilderAPI_MakeFace(sphere, outline.wrapped, True).Face())
    fix.FixAddNaturalBoundMode = 0
    fix.Perform()
    fix.FixOrientation()
    return TopoDS.Face_s(fix.Face())


def _arc(centre: Vec, start: Vec, end: Vec, by: float) -> Edge:
    return Edge.makeThreePointArc(*(Vector(add(centre, way, by)) for way in (start, unit(halfway(start, end)), end)))


def _overshoots(offset: OffsetSurface, crease: Crease) -> list[float]:
    """How far to extend an edge at each end so that it reaches an opening on which it ends at a slant."""
    if crease.index in offset.mitres:
        return [0.0, 0.0]
    at_ends = ([other for other, _ in offset.creases.meeting(crease, end)] for end in (0, 1))
    return [RUN_ON * offset.depth * any(other.index in offset.rim for other in others) for others in at_ends]


def _spans(offset: OffsetSurface, crease: Crease) -> list[tuple[float, float]]:
    """An edge and its extensions, as fractions of it."""
    before, after = (overshoot / RUN_ON / crease.brep_edge.length for overshoot in _overshoots(offset, crease))
    return [(low, high) for low, high in ((-before, 0.0), (0.0, 1.0), (1.0, 1.0 + after)) if low < high]


# Points of a cross-section, from an edge's point on each of its two faces and their normals there.
_Section = Callable[[Sequence[Vec], Sequence[Vec]], Sequence[Vec] | Floats]


def _fitted_along(crease: Crease, span: tuple[float, float], section: _Section) -> tuple[Basis, Floats]:
    edge = crease.brep_edge

    def row(fraction: float) -> Sequence[Vec] | Floats:
        end = min(max(fraction, 0.0), 1.0)
        if end == fraction:
            joint = edge.joint(fraction)
            return section([joint.point] * 2, joint.normals)
        point = add(edge.samples[-int(end)], edge.ends[int(end)][1], -abs(fraction - end) * edge.length)
        feet, normals = zip(*(brep_face.continued_foot(point) for brep_face in crease.brep_faces), strict=True)
        return section(feet, normals)

    def rows(shares: Floats) -> Floats:
        return np.array([row(fraction) for fraction in np.interp(shares, (0.0, 1.0), span).tolist()])

    return fitted(rows, Basis.over([0.0, 1.0], 5), _FIT, 400)


def _fitted_sheet(crease: Crease, span: tuple[float, float], sideways: Basis, section: _Section) -> TopoDS_Shape:
    along, rows = _fitted_along(crease, span, section)
    poles = sideways.poles(rows.swapaxes(0, 1)).swapaxes(0, 1)
    grid = TColgp_Array2OfPnt(1, poles.shape[0], 1, poles.shape[1])
    for row, column in np.ndindex(*poles.shape[:2]):
        grid.SetValue(row + 1, column + 1, gp_Pnt(*poles[row, column]))
    (us, u_repeats), (vs, v_repeats) = knots_of(along), knots_of(sideways)
    surface = Geom_BSplineSurface(grid, us, vs, u_repeats, v_repeats, along.degree, sideways.degree)
    return BRepBuilderAPI_MakeFace(surface, 1e-5).Face()
