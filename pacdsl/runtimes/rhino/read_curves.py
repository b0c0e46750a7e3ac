"""rhino3dm's curves as OpenCASCADE's, with lines, circles and ellipses recognised whatever class holds them."""

from __future__ import annotations

from itertools import pairwise
from math import atan2, cos, isclose, radians, sin, tau
from typing import Any, NamedTuple

import rhino3dm
from OCP.ElCLib import ElCLib
from OCP.gce import gce_MakeCirc
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Ellipse, Geom_Line
from OCP.GeomLProp import GeomLProp_CLProps
from OCP.gp import gp_Ax2, gp_Circ, gp_Dir, gp_Lin, gp_Pnt, gp_Vec

from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.rhino.splines import spline_curve

# In mm: geometry this near to a line, a circle or a quadric was meant to be one.
EXACT = 1e-6
_CORNER = radians(1)  # Rhino's default angle tolerance


class CurveSegment(NamedTuple):
    """The part of a curve between two parameters."""

    curve: Any
    first: float
    last: float

    def at(self, share: float) -> gp_Pnt:
        return self.curve.Value(self.first + share * (self.last - self.first))


def point_of(point: Any) -> gp_Pnt:
    return gp_Pnt(point.X, point.Y, point.Z)


def line_through(points: list[gp_Pnt], tolerance: float) -> gp_Lin | None:
    """The line from the first point toward the last, if the others lie on it."""
    if points[0].Distance(points[-1]) <= tolerance:
        return None
    line = gp_Lin(points[0], gp_Dir(gp_Vec(points[0], points[-1])))
    return line if all(line.Distance(point) <= tolerance for point in points[1:-1]) else None


def circle_through(points: list[gp_Pnt], tolerance: float) -> gp_Circ | None:
    """The circle that starts at the first point and turns the way that they run, if they lie on one."""
    # Three points far apart, even if the points go round more than once.
    start = points[0]
    far = max(points, key=start.SquareDistance)
    if start.Distance(far) <= tolerance:
        return None
    chord = gp_Lin(start, gp_Dir(gp_Vec(start, far)))
    aside = max(points, key=chord.SquareDistance)
    if chord.Distance(aside) <= tolerance or not (made := gce_MakeCirc(start, aside, far)).IsDone():
        return None
    circle = made.Value()
    if any(circle.Distance(point) > tolerance for point in points):
        return None
    centre, normal = circle.Location(), circle.Axis().Direction()
    spoke = gp_Vec(centre, start)
    if gp_Vec(normal).DotCross(spoke, gp_Vec(centre, points[1])) < 0:
        normal = normal.Reversed()
    return gp_Circ(gp_Ax2(centre, normal, gp_Dir(spoke)), circle.Radius())


def segment_of(curve: Any, closed: bool, tolerance: float = EXACT) -> CurveSegment:
    """One smooth curve as a segment that runs the same way."""
    if isinstance(curve, rhino3dm.LineCurve):
        return _straight(point_of(curve.PointAtStart), point_of(curve.PointAtEnd))
    if isinstance(curve, rhino3dm.ArcCurve):
        arc = curve.Arc
        centre = point_of(arc.Center)
        frame = gp_Ax2(
            centre, gp_Dir(point_of(arc.Plane.ZAxis).XYZ()), gp_Dir(gp_Vec(centre, point_of(arc.StartPoint)))
        )
        return CurveSegment(Geom_Circle(frame, arc.Radius), 0.0, tau if closed else arc.AngleRadians)
    spline = spline_curve(curve)
    knots = [spline.Knot(index) for index in range(1, spline.NbKnots() + 1)]
    points = [spline.Value(t) for t in spread(knots, 3, 12)]
    if not closed and line_through(points, tolerance):
        return _straight(points[0], points[-1])
    if circle := circle_through(points, tolerance):
        return CurveSegment(Geom_Circle(circle), 0.0, tau if closed else ElCLib.Parameter_s(circle, points[-1]))
    if spline.Degree() == 2 and spline.IsRational() and (ellipse := _ellipse(spline, points, closed)):
        return ellipse
    return CurveSegment(spline, knots[0], knots[-1])


def _straight(start: gp_Pnt, end: gp_Pnt) -> CurveSegment:
    return CurveSegment(Geom_Line(start, gp_Dir(gp_Vec(start, end))), 0.0, start.Distance(end))


def _ellipse(spline: Any, points: list[gp_Pnt], closed: bool) -> CurveSegment | None:
    """The first span is a conic, whose centre and conjugate diameters follow from its three poles and its weight."""
    span = spline.Copy()
    span.Segment(span.Knot(1), span.Knot(2))
    start, corner, end = (gp_Vec(span.Pole(index).XYZ()) for index in (1, 2, 3))
    cosine = span.Weight(2) / (span.Weight(1) * span.Weight(3)) ** 0.5
    if cosine > 1 - 1e-6:
        return None
    middle = (start + end) / 2
    centre = (middle - corner * cosine**2) / (1 - cosine**2)
    one, other = (middle - centre) / cosine, (end - middle) / (1 - cosine**2) ** 0.5
    turn = atan2(2 * one.Dot(other), one.SquareMagnitude() - other.SquareMagnitude()) / 2
    major, minor = one * cos(turn) + other * sin(turn), other * cos(turn) - one * sin(turn)
    if minor.Magnitude() < 1e-4 * major.Magnitude():
        return None
    frame = gp_Ax2(gp_Pnt(centre.XYZ()), gp_Dir(major.Crossed(minor)), gp_Dir(major))
    ellipse = Geom_Ellipse(frame, major.Magnitude(), min(minor.Magnitude(), major.Magnitude()))
    angles = [ElCLib.Parameter_s(ellipse.Elips(), point) for point in points]
    if any(ellipse.Value(angle).Distance(point) > EXACT for angle, point in zip(angles, points, strict=True)):
        return None
    return CurveSegment(ellipse, angles[0], angles[0] + (tau if closed else (angles[-1] - angles[0]) % tau))


def smooth_parts(curve: Any) -> list[Any]:
    """The curve cut at its corners, and where a line or an arc in it ends."""
    if isinstance(curve, rhino3dm.PolyCurve):
        return [part for index in range(curve.SegmentCount) for part in smooth_parts(curve.SegmentCurve(index))]
    if isinstance(curve, (rhino3dm.LineCurve, rhino3dm.ArcCurve)):
        return [curve]
    if curve.Degree == 1:
        spline = spline_curve(curve)
        corners = [rhino3dm.Point3d(*spline.Pole(index).Coord()) for index in range(1, spline.NbPoles() + 1)]
        return [rhino3dm.LineCurve(start, end) for start, end in pairwise(corners) if start.DistanceTo(end) > EXACT]
    spline = spline_curve(curve)
    cuts = breaks(spline, bends=spline.IsRational())
    if not cuts or not isinstance(segment_of(curve, curve.IsClosed).curve, Geom_BSplineCurve):
        return [curve]
    nurbs = curve.ToNurbsCurve()
    return [nurbs.Trim(low, high) for low, high in pairwise([spline.FirstParameter(), *cuts, spline.LastParameter()])]


def breaks(spline: Geom_BSplineCurve, bends: bool = False) -> list[float]:
    """The knots at which the direction jumps or, with `bends`, the curvature."""
    step = 1e-9 * (spline.LastParameter() - spline.FirstParameter())

    def jumps(knot: float) -> bool:
        before, after = (GeomLProp_CLProps(spline, knot + side, 2, 1e-12) for side in (-step, step))
        if min(before.D1().Magnitude(), after.D1().Magnitude()) < 1e-12 or before.D1().Angle(after.D1()) > _CORNER:
            return True
        return bends and not isclose(before.Curvature(), after.Curvature(), rel_tol=1e-3, abs_tol=1e-7)

    joints = (spline.Knot(at) for at in range(2, spline.NbKnots()) if spline.Multiplicity(at) >= spline.Degree())
    return [joint for joint in joints if jumps(joint)]
