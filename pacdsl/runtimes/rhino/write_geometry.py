"""OpenCASCADE's curves and surfaces as openNURBS objects.

A surface keeps its parameterisation, so that the trimming curves drawn on it carry over unchanged.
"""

from __future__ import annotations

from itertools import product
from math import dist, tau
from statistics import fmean
from typing import Any, NamedTuple

from OCP.Geom import Geom_BSplineSurface, Geom_TrimmedCurve
from OCP.GeomAbs import (
    GeomAbs_BezierCurve,
    GeomAbs_BezierSurface,
    GeomAbs_BSplineCurve,
    GeomAbs_BSplineSurface,
    GeomAbs_C0,
    GeomAbs_C1,
    GeomAbs_Circle,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Hyperbola,
    GeomAbs_Line,
    GeomAbs_OffsetCurve,
    GeomAbs_Plane,
    GeomAbs_Sphere,
    GeomAbs_SurfaceOfExtrusion,
    GeomAbs_SurfaceOfRevolution,
    GeomAbs_Torus,
)
from OCP.GeomAdaptor import GeomAdaptor_Curve, GeomAdaptor_Surface
from OCP.GeomConvert import GeomConvert, GeomConvert_ApproxCurve, GeomConvert_ApproxSurface
from OCP.gp import gp_Pnt
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TColStd import TColStd_Array2OfReal

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.rhino.archive import EMPTY_BOX, Chunk, archived, doubles, ints, version
from pacdsl.runtimes.rhino.splines import knot_arrays
from pacdsl.runtimes.rhino.tables import Interval

Domain = tuple[Interval, Interval]
FULL_TURN_SLACK = 1e-4
# A sharp hyperbola's exact form has a huge weight, which crowds nearly all its length into the ends of its domain.
FITTED_CURVES = (GeomAbs_OffsetCurve, GeomAbs_Hyperbola)
_FIT, _WORST_FIT = 1e-7, 1e-5
_QUADRICS = {GeomAbs_Cylinder: "Cylinder", GeomAbs_Cone: "Cone", GeomAbs_Sphere: "Sphere", GeomAbs_Torus: "Torus"}


class Spline(NamedTuple):
    """A clamped spline in two or three dimensions. As in openNURBS, the first and last knots are left out."""

    points: list[list[float]]
    weights: list[float] | None
    knots: list[float]

    @property
    def domain(self) -> Interval:
        return self.knots[0], self.knots[-1]

    def packed(self) -> Chunk:
        count, order = len(self.points), len(self.knots) - len(self.points) + 2
        sizes = ints(len(self.points[0]), self.weights is not None, order, count, 0, 0)
        knots = ints(len(self.knots)) + doubles(*self.knots)
        return archived("NurbsCurve", version(1, 0), sizes, EMPTY_BOX, knots, _control(self.points, self.weights))


def _control(points: list[list[float]], weights: list[float] | None) -> bytes:
    if weights:
        points = [
            [*(coordinate * weight for coordinate in point), weight]
            for point, weight in zip(points, weights, strict=True)
        ]
    return ints(len(points)) + doubles(*(coordinate for point in points for coordinate in point))


def _knots(sequence: Any) -> list[float]:
    return [sequence.Value(index) for index in range(sequence.Lower() + 1, sequence.Upper())]


def spline_of(curve: Any) -> Spline:
    """The data of a B-spline curve in 2D or 3D. The curve may be changed."""
    if curve.IsPeriodic():
        curve.SetNotPeriodic()
    if min(curve.Multiplicity(1), curve.Multiplicity(curve.NbKnots())) <= curve.Degree():
        curve.Segment(curve.FirstParameter(), curve.LastParameter())
    poles = range(1, curve.NbPoles() + 1)
    weights = [curve.Weight(index) for index in poles] if curve.IsRational() else None
    return Spline([list(curve.Pole(index).Coord()) for index in poles], weights, _knots(curve.KnotSequence()))


def _plane(origin: Any, x: Any, y: Any) -> bytes:
    z = x.Crossed(y)
    return doubles(*origin.Coord(), *x.Coord(), *y.Coord(), *z.Coord(), *z.Coord(), -z.XYZ().Dot(origin.XYZ()))


def pack_curve(curve: Any, part: Interval, closed: bool, same_parameter: bool = False) -> tuple[Chunk, Interval]:
    """The part of a 3D curve, and its domain in openNURBS."""
    adaptor = GeomAdaptor_Curve(curve, *part)
    kind = adaptor.GetType()
    if kind == GeomAbs_Line:
        ends = doubles(*adaptor.Value(part[0]).Coord(), *adaptor.Value(part[1]).Coord(), *part)
        return archived("LineCurve", version(1, 0), ends, ints(3)), part
    if kind == GeomAbs_Circle:
        circle = adaptor.Circle()
        frame = circle.Position()
        # Turned to start at 0, a whole circle's angle is 2 pi to the last bit.
        frame.Rotate(frame.Axis(), part[0])
        marks = (coordinate for turn in (0, 0.25, 0.5) for coordinate in adaptor.Value(part[0] + turn * tau).Coord())
        sizes = doubles(circle.Radius(), *marks, 0, tau if closed else min(part[1] - part[0], tau), *part)
        plane = _plane(frame.Location(), frame.XDirection(), frame.YDirection())
        return archived("ArcCurve", version(1, 0), plane, sizes, ints(3)), part
    trimmed = Geom_TrimmedCurve(curve, *part, True, False)
    if kind in FITTED_CURVES or (same_parameter and kind != GeomAbs_BSplineCurve):
        spline = fitted_spline(GeomConvert_ApproxCurve, trimmed)
    else:
        spline = spline_of(GeomConvert.CurveToBSplineCurve_s(trimmed))
    if same_parameter:
        # Cutting a periodic curve may move its knots by whole periods.
        spline.knots[:] = [knot + part[0] - spline.knots[0] for knot in spline.knots]
    if closed:
        spline.points[-1] = spline.points[0]
    return spline.packed(), spline.domain


def fitted_spline(fitter: Any, curve: Any) -> Spline:
    """A spline fitted at the curve's own parameters."""
    fit = fitter(curve, _FIT, GeomAbs_C1, 1000, 9)
    if not fit.HasResult() or fit.MaxError() > _WORST_FIT:
        raise _no_fit()
    return spline_of(fit.Curve())


def _no_fit() -> Fault:
    message = f"a freeform face or edge has no NURBS form within {show_length(_WORST_FIT)}"
    return Fault("rhino-conversion", message, "export STEP instead, which Rhino also opens")


def pack_surface(surface: Any, wanted: Domain) -> tuple[Chunk, Domain]:
    """A surface that covers `wanted`, and its domain. One that closes on itself is cut to exactly that."""
    (u0, u1), (v0, v1) = wanted
    adaptor = GeomAdaptor_Surface(surface)
    kind = adaptor.GetType()
    if kind == GeomAbs_Plane:
        frame = adaptor.Plane().Position()
        plane = _plane(frame.Location(), frame.XDirection(), frame.YDirection())
        return archived("PlaneSurface", version(1, 1), plane, doubles(*(u0, u1, v0, v1) * 2)), wanted
    surface = adaptor.Surface()
    low_u, high_u, low_v, high_v = surface.Bounds()
    # A revolved or extruded part of a closed curve may be addressed a period away from its own bounds.
    swept = kind in (GeomAbs_SurfaceOfRevolution, GeomAbs_SurfaceOfExtrusion) and adaptor.BasisCurve().IsPeriodic()
    if not (swept or surface.IsUPeriodic()):
        u0, u1 = max(u0, low_u), min(u1, high_u)
    if not (swept or surface.IsVPeriodic()):
        v0, v1 = max(v0, low_v), min(v1, high_v)
    domain = (u0, u1), (v0, v1)
    turns_once = u1 - u0 < tau + FULL_TURN_SLACK and (kind != GeomAbs_Torus or v1 - v0 < tau + FULL_TURN_SLACK)
    if (kind in _QUADRICS or kind == GeomAbs_SurfaceOfRevolution) and turns_once:
        return _revolved(adaptor, domain), domain
    return _nurbs_surface(_as_spline(adaptor, domain), domain), domain


def _revolved(adaptor: Any, domain: Domain) -> Chunk:
    (u0, u1), (v0, v1) = domain
    if adaptor.GetType() in _QUADRICS:
        frame = getattr(adaptor, _QUADRICS[adaptor.GetType()])().Position()
        # A mirrored frame is left-handed, and turns about the opposite of its own direction.
        origin, direction = frame.Location(), frame.XDirection().Crossed(frame.YDirection())
    else:
        origin, direction = adaptor.AxeOfRevolution().Location(), adaptor.AxeOfRevolution().Direction()
    closed = adaptor.IsVClosed() and adaptor.Value(u0, v0).Distance(adaptor.Value(u0, v1)) < _FIT
    profile, _ = pack_curve(adaptor.Surface().UIso(u0), (v0, v1), closed, same_parameter=True)
    angle = tau if u1 - u0 > tau - 1e-7 else u1 - u0
    axis = doubles(*origin.Coord(), *origin.XYZ().Added(direction.XYZ()).Coord())
    return archived("RevSurface", version(2, 0), axis, doubles(0, angle, u0, u1), EMPTY_BOX, ints(0), b"\1", profile)


def _as_spline(adaptor: Any, domain: Domain) -> Geom_BSplineSurface:
    (u0, u1), (v0, v1) = domain
    kind, surface = adaptor.GetType(), adaptor.Surface()
    polynomial = (GeomAbs_BSplineCurve, GeomAbs_BezierCurve)
    laps = [(u1 - u0) / surface.UPeriod()] if surface.IsUPeriodic() else []
    laps += [(v1 - v0) / surface.VPeriod()] if surface.IsVPeriodic() else []
    once = max(laps, default=0) < 1 + FULL_TURN_SLACK
    if once and kind == GeomAbs_BSplineSurface:
        spline = surface.Copy()
    elif kind == GeomAbs_BezierSurface:
        spline = GeomConvert.SurfaceToBSplineSurface_s(surface)
    elif once and kind == GeomAbs_SurfaceOfExtrusion and adaptor.BasisCurve().GetType() in polynomial:
        spline = _extruded(surface, (v0, v1))
    else:
        return _approximated(GeomAdaptor_Surface(surface, *_short_of_poles(surface, domain)))
    if spline.IsUPeriodic():
        u1 = min(u1, u0 + spline.UPeriod())
    if spline.IsVPeriodic():
        v1 = min(v1, v0 + spline.VPeriod())
    spline.Segment(u0, u1, v0, v1)
    return spline


def _short_of_poles(surface: Any, domain: Domain) -> list[float]:
    """The domain's four sides, each moved in by a hair if it is a pole. There an offset may come out on either side."""
    sides = []
    for axis, (low, high) in enumerate(domain):
        for side, inward in ((low, high - low), (high, low - high)):
            inside = side + 1e-6 * inward
            places = [(at, inside) if axis else (inside, at) for at in spread(domain[1 - axis], 5, 5)]
            first, *others = (surface.Value(*place) for place in places)
            sides.append(inside if all(first.Distance(other) < CLEARANCE for other in others) else side)
    return sides


def _approximated(patch: Any) -> Geom_BSplineSurface:
    """A spline that approximates the surface.

    The error is measured here, because the fitter can report 1e-8 when it is 0.02 off.
    """
    for spans, continuity in product((200, 2000), (GeomAbs_C1, GeomAbs_C0)):
        fit = GeomConvert_ApproxSurface(patch, 10 * _FIT, continuity, continuity, 9, 9, spans, 1)
        if fit.HasResult():
            spline = fit.Surface()
            us, vs = spread(list(spline.UKnots()), 3, 6), spread(list(spline.VKnots()), 3, 6)
            if all(spline.Value(u, v).Distance(patch.Value(u, v)) < _WORST_FIT for u in us for v in vs):
                return _with_poles_closed(spline)
    raise _no_fit()


def _with_poles_closed(spline: Geom_BSplineSurface) -> Geom_BSplineSurface:
    rows, columns = range(1, spline.NbUPoles() + 1), range(1, spline.NbVPoles() + 1)
    for side in (rows[:1], columns), (rows[-1:], columns), (rows, columns[:1]), (rows, columns[-1:]):
        points = [spline.Pole(*place).Coord() for place in product(*side)]
        if all(dist(points[0], point) < 2 * CLEARANCE for point in points):
            centre = gp_Pnt(*map(fmean, zip(*points, strict=True)))
            for place in product(*side):
                spline.SetPole(*place, centre)
    return spline


def _extruded(surface: Any, along: Interval) -> Geom_BSplineSurface:
    rails = [GeomAdaptor_Curve(surface.VIso(v)).Curve() for v in along]
    rails = [GeomConvert.CurveToBSplineCurve_s(rail) for rail in rails]
    first = rails[0]
    poles, weights = TColgp_Array2OfPnt(1, first.NbPoles(), 1, 2), TColStd_Array2OfReal(1, first.NbPoles(), 1, 2)
    for column, rail in enumerate(rails, start=1):
        for row in range(1, rail.NbPoles() + 1):
            poles.SetValue(row, column, rail.Pole(row))
            weights.SetValue(row, column, rail.Weight(row))
    knots, repeats = knot_arrays(along)
    return Geom_BSplineSurface(
        poles, weights, first.Knots(), knots, first.Multiplicities(), repeats, first.Degree(), 1, first.IsPeriodic()
    )


def _nurbs_surface(spline: Geom_BSplineSurface, domain: Domain) -> Chunk:
    rows, columns = range(1, spline.NbUPoles() + 1), range(1, spline.NbVPoles() + 1)
    grid = [[list(spline.Pole(row, column).Coord()) for column in columns] for row in rows]
    # openNURBS calls a surface closed only if its sides agree far more closely than OpenCASCADE asks.
    if all(dist(first, last) < 10 * _FIT for first, last in zip(grid[0], grid[-1], strict=True)):
        grid[-1] = grid[0]
    if all(dist(row[0], row[-1]) < 10 * _FIT for row in grid):
        grid = [[*row[:-1], row[0]] for row in grid]
    rational = spline.IsURational() or spline.IsVRational()
    weights = [spline.Weight(row, column) for row in rows for column in columns] if rational else None
    sizes = ints(3, rational, spline.UDegree() + 1, spline.VDegree() + 1, len(rows), len(columns), 0, 0)
    knots = b""
    for sequence, (low, high) in zip((spline.UKnotSequence(), spline.VKnotSequence()), domain, strict=True):
        own = _knots(sequence)
        knots += ints(len(own)) + doubles(*(high if knot == own[-1] else knot - own[0] + low for knot in own))
    control = _control([point for row in grid for point in row], weights)
    return archived("NurbsSurface", version(1, 0), sizes, EMPTY_BOX, knots, control)
