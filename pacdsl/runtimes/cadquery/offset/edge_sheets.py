"""The untrimmed faces of a solid's offset that come from its edges and vertices: tubes, balls and the ends of walls."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from cadquery import Edge, Vector, Vertex, Wire
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge, BRepBuilderAPI_MakeFace
from OCP.Geom import Geom_BSplineSurface, Geom_Curve, Geom_SphericalSurface
from OCP.GeomAPI import GeomAPI
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pln, gp_Pnt
from OCP.ShapeFix import ShapeFix_Face
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import PAST_A_TUBE, RUN_ON, OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.fillet.by_boolean import swept
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.bspline import Basis, fitted, through
from pacdsl.runtimes.geometry.vectors import across, halfway, unit
from pacdsl.runtimes.occt.curves.wires import knots_of
from pacdsl.runtimes.occt.surfaces.bspline import spline_of

# How far a fitted tube or border may lie from the true one, in mm.
FIT = 1e-5
_ROUND_A_TUBE = Basis.over([0.0, 1.0], 7)
_CLOSER_AT_THE_ENDS = (1 - np.cos(np.linspace(0.0, math.pi, 25))) / 2


def lip(offset: OffsetSurface, crease: Crease) -> TopoDS_Shape:
    """The end of the wall, where an open face runs smoothly into a closed one."""
    # Beside a mitre, the wall is a little deeper.
    by = offset.by * (1.0 if crease.index in offset.rim else PAST_A_TUBE)
    if not crease.uniform:
        straight = Basis.over([0.0, 1.0], 1)
        return _fitted_sheet(crease, (0.0, 1.0), straight, lambda feet, ways: [feet[0], add(feet[0], ways[0], by)])
    joint = crease.brep_edge.joint(0.0)
    line = Edge.makeLine(joint.point, add(joint.point, joint.normals[0], by))
    # It runs on to close the end of a tube.
    at_ends = (offset.creases.meeting(crease, end) for end in (0, 1))
    corners = (
        any(other.index in offset.rounded for other, _ in others)
        and any(other.index in offset.rim and other.sense for other, _ in others)
        for others in at_ends
    )
    return swept(crease.brep_edge, line.wrapped, *(PAST_A_TUBE * offset.depth * corner for corner in corners))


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


def tube(offset: OffsetSurface, crease: Crease) -> Iterator[tuple[TopoDS_Shape, list[TopoDS_Shape]]]:
    """What fills the corner between an edge's two moved faces.

    Each part comes with the curves on it where it meets the tube of the next edge in line. The two are tangent or
    nearly so, and the kernel can't find these.
    """
    joins, emerging = [], []
    for end in (0, 1):
        for other, theirs in offset.creases.meeting(crease, end):
            if other.index in offset.rounded and offset.creases.onward(crease, end) is other:
                joint = crease.brep_edge.joint(float(end))
                joins += [arc(joint.point, *joint.normals, offset.by).wrapped] * (other.index in offset.mitres)
                joins += [curve for curve, _ in _emergence(offset, other, theirs, crease)]
                emerging += _emergence(offset, crease, end, other)
    if crease.uniform:
        yield from ((part, joins) for part in _swept_tube(offset, crease))
        return
    low, high = _exposed_shares(offset, crease)
    section = partial(_round, low + (high - low) * _ROUND_A_TUBE.sites, offset.by)
    for span in _spans(offset, crease) if low < high else ():
        face = _fitted_sheet(crease, span, _ROUND_A_TUBE, section)
        own = [
            _laid_on(face, curve, (places - (0.0, low)) / (1.0, high - low))
            for curve, places in emerging
            if span == (0.0, 1.0)
        ]
        yield face, joins + own


def _swept_tube(offset: OffsetSurface, crease: Crease) -> Iterator[TopoDS_Shape]:
    joint = crease.brep_edge.joint(0.0)
    section = arc(joint.point, *joint.normals, offset.by)
    parts: Iterator[TopoDS_Shape] = iter([section.wrapped])
    if (analytic := crease.brep_edge.analytic).kind == "circle":
        axis = gp_Ax1(gp_Pnt(*analytic.origin), gp_Dir(*analytic.axis))
        parts = off_axis(section._geomAdaptor().Curve().Curve(), *section.bounds(), axis, joint.point)
    yield from (swept(crease.brep_edge, part, *_overshoots(offset, crease)) for part in parts)


def _emergence(offset: OffsetSurface, crease: Crease, end: int, other: Crease) -> list[tuple[TopoDS_Shape, Floats]]:
    """Where an edge bends tightly at its end, its tube turns back into the other's. This is where it comes out.

    The curve comes with its places on the tube, as fractions of the edge and shares of the way round.
    """
    if crease.uniform:
        return []
    station = crease.station(float(end))

    def point(along: float, share: float) -> Vec:
        joint = crease.brep_edge.joint(abs(end - along))
        return as_vec(_round(np.array([share]), offset.by, [joint.point] * 2, joint.normals)[0])

    def stretch(share: float) -> float:
        return station.stretch(station.flat(point(0.0, share)))

    def height(along: float, share: float) -> float:
        return math.dist(place := point(along, share), other.brep_edge.nearest(place)) - offset.depth + 1e-12

    def way_out(share: float) -> float:
        steps = pairwise(0.8**power for power in range(25))
        out, within = next((pair for pair in steps if height(pair[1], share) < 0), (0.0, 0.0))
        return out and brentq(height, within, out, (share,), 1e-7)

    if stretch(deepest := min(np.linspace(0.0, 1.0, 17).tolist(), key=stretch)) >= 0:
        return []
    from scipy.optimize import brentq

    low, high = (brentq(stretch, deepest, side) if stretch(side) > 0 else side for side in (0.0, 1.0))
    places = [(way_out(share), share) for share in (low + (high - low) * _CLOSER_AT_THE_ENDS).tolist()]
    basis, poles = through(np.array([point(*place) for place in places]), _CLOSER_AT_THE_ENDS)
    return [(BRepBuilderAPI_MakeEdge(*spline_of(basis, poles)).Edge(), np.abs(np.array(places) - (end, 0.0)))]


def _laid_on(face: TopoDS_Shape, curve: TopoDS_Shape, places: Floats) -> TopoDS_Shape:
    """The curve with its course on a folded face, where the kernel would take the wrong layer."""
    flat = spline_of(*through(np.column_stack([places, np.zeros(len(places))]), _CLOSER_AT_THE_ENDS))[0]
    BRep_Builder().UpdateEdge(TopoDS.Edge_s(curve), GeomAPI.To2d_s(flat, gp_Pln()), TopoDS.Face_s(face), 10 * FIT)
    return curve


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


def ball(offset: OffsetSurface, vertex: int) -> TopoDS_Shape:
    """What fills the corner between the tubes that end at a vertex."""
    joints = [crease.brep_edge.joint(float(end)) for crease, end in offset.balls[vertex]]
    centre, normals = joints[0].point, [normal for joint in joints for normal in joint.normals]
    x, y, z = (sum(values) for values in zip(*normals, strict=True))
    # With the seam opposite the B-rep face, and the poles to its sides.
    seam = unit(scaled((x, y, z), -offset.by))
    frame = gp_Ax3(gp_Pnt(*centre), gp_Dir(*cross(seam, normals[0])), gp_Dir(*seam))
    outline = Wire.assembleEdges([arc(centre, *joint.normals, offset.by) for joint in joints])
    sphere = Geom_SphericalSurface(frame, offset.depth)
    fix = ShapeFix_Face(BRepBuilderAPI_MakeFace(sphere, outline.wrapped, True).Face())
    fix.FixAddNaturalBoundMode = 0
    fix.Perform()
    fix.FixOrientation()
    return TopoDS.Face_s(fix.Face())


def off_axis(curve: Geom_Curve, first: float, last: float, axis: gp_Ax1, side: Vec) -> Iterator[TopoDS_Shape]:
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


def arc(centre: Vec, start: Vec, end: Vec, by: float) -> Edge:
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

    return fitted(rows, Basis.over([0.0, 1.0], 5), FIT, 400)


def _fitted_sheet(crease: Crease, span: tuple[float, float], sideways: Basis, section: _Section) -> TopoDS_Shape:
    along, rows = _fitted_along(crease, span, section)
    poles = sideways.poles(rows.swapaxes(0, 1)).swapaxes(0, 1)
    grid = TColgp_Array2OfPnt(1, poles.shape[0], 1, poles.shape[1])
    for row, column in np.ndindex(*poles.shape[:2]):
        grid.SetValue(row + 1, column + 1, gp_Pnt(*poles[row, column]))
    (us, u_repeats), (vs, v_repeats) = knots_of(along), knots_of(sideways)
    surface = Geom_BSplineSurface(grid, us, vs, u_repeats, v_repeats, along.degree, sideways.degree)
    return BRepBuilderAPI_MakeFace(surface, 1e-5).Face()
