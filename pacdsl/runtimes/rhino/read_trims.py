"""A trim as a curve on its OpenCASCADE surface.

Rhino lets a trim and its edge run at different speeds. OpenCASCADE needs them at the same place at each parameter.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from math import dist
from typing import Any, NamedTuple

import numpy
from OCP.Adaptor3d import Adaptor3d_CurveOnSurface
from OCP.BRepLib import BRepLib_ValidateEdge
from OCP.Geom2d import Geom2d_BSplineCurve, Geom2d_Line
from OCP.Geom2dAdaptor import Geom2dAdaptor_Curve
from OCP.Geom2dAPI import Geom2dAPI_Interpolate
from OCP.GeomAdaptor import GeomAdaptor_Curve, GeomAdaptor_Surface
from OCP.gp import gp_Dir2d, gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TColgp import TColgp_Array1OfPnt2d, TColgp_HArray1OfPnt2d
from OCP.TColStd import TColStd_Array1OfReal, TColStd_HArray1OfReal

from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.rhino.read_curves import EXACT, CurveSegment
from pacdsl.runtimes.rhino.read_surfaces import Locate
from pacdsl.runtimes.rhino.splines import filled, knot_arrays, spline_curve

UV = tuple[float, float]
_MOST_SAMPLES = 3000
# A multiple of the 22 steps at which OpenCASCADE's validity check compares the two curves.
_STEPS = 22


class Fit(NamedTuple):
    curve: Any
    gap: float


def straight_trim(start: UV, end: UV, first: float, last: float) -> Any:
    """A true line where the speed allows one, since OpenCASCADE's algorithms look for those."""
    if abs(dist(start, end) - (last - first)) < 1e-9 * max(1, last - first):
        direction = gp_Dir2d(end[0] - start[0], end[1] - start[1])
        return Geom2d_Line(gp_Pnt2d(start[0] - first * direction.X(), start[1] - first * direction.Y()), direction)
    poles = filled(TColgp_Array1OfPnt2d, [gp_Pnt2d(*start), gp_Pnt2d(*end)])
    return Geom2d_BSplineCurve(poles, *knot_arrays([first, last]), 1)


def trim_ends(trim: Any, locate: Locate) -> tuple[UV, UV]:
    start, end = trim.PointAtStart, trim.PointAtEnd
    return locate(start.X, start.Y), locate(end.X, end.Y)


def measured(curve: Any, edge: CurveSegment, surface: Any) -> Fit:
    on_surface = Adaptor3d_CurveOnSurface(
        Geom2dAdaptor_Curve(curve, edge.first, edge.last), GeomAdaptor_Surface(surface)
    )
    check = BRepLib_ValidateEdge(GeomAdaptor_Curve(*edge), on_surface, True)
    check.SetControlPointsNumber(_STEPS * (4 if isinstance(curve, Geom2d_BSplineCurve) else 1))
    check.Process()
    return Fit(curve, check.GetMaxDistance())


def fitted_trim(trim: Any, edge: CurveSegment, surface: Any, locate: Locate) -> Fit:
    """`trim` runs the same way as `edge`. The simplest curve that keeps step with the edge is taken."""
    if trim.IsLinear(1e-9):
        line = measured(straight_trim(*trim_ends(trim, locate), edge.first, edge.last), edge, surface)
        if line.gap < 2 * EXACT:
            return line
    spline = spline_curve(trim)
    knots = [spline.Knot(index) for index in range(1, spline.NbKnots() + 1)]

    def place(t: float) -> UV:
        point = spline.Value(t)
        return locate(point.X(), point.Y())

    carried = measured(_carried_over(spline, edge, locate), edge, surface)
    if carried.gap < EXACT:
        return carried
    steps = _in_step(spread(knots, 2, 16), place, edge, surface)
    # How far apart the two really lie, which no change of speed can mend.
    apart = max(edge.curve.Value(step.edge).Distance(surface.Value(*step.uv)) for step in steps)
    if all(_strays(carried.curve, step, surface) < EXACT + apart for step in steps):
        return carried
    return measured(_resampled(steps, place, edge, surface, EXACT + apart / 20), edge, surface)


def _carried_over(spline: Any, edge: CurveSegment, locate: Locate) -> Any:
    """The trim's own control points, relocated. It is the same curve if `locate` is linear."""
    indices = range(1, spline.NbPoles() + 1)
    poles = [gp_Pnt2d(*locate(spline.Pole(index).X(), spline.Pole(index).Y())) for index in indices]
    first, pace = spline.FirstParameter(), (edge.last - edge.first) / (spline.LastParameter() - spline.FirstParameter())
    knots = [edge.first + (spline.Knot(index) - first) * pace for index in range(1, spline.NbKnots())] + [edge.last]
    return Geom2d_BSplineCurve(
        filled(TColgp_Array1OfPnt2d, poles),
        filled(TColStd_Array1OfReal, [spline.Weight(index) for index in indices]),
        filled(TColStd_Array1OfReal, knots),
        spline.Multiplicities(),
        spline.Degree(),
    )


class _Step(NamedTuple):
    """A parameter of the trim, the edge's parameter at the same place, and that place on the surface."""

    trim: float
    edge: float
    uv: UV


def _in_step(samples: list[float], place: Callable[[float], UV], edge: CurveSegment, surface: Any) -> list[_Step]:
    """Pairs by length along the two curves, which holds on closed and coiled ones, and then by nearness."""
    places = [place(t) for t in samples]
    points = [surface.Value(*uv) for uv in places]
    along = numpy.linspace(edge.first, edge.last, 2 * len(samples))
    guesses = numpy.interp(_shares(points), _shares([edge.curve.Value(t) for t in along]), along)
    inner = [
        _Step(t, _nearest(edge.curve, point, guess, edge.first, edge.last), uv)
        for t, point, guess, uv in list(zip(samples, points, guesses.tolist(), places, strict=True))[1:-1]
    ]
    steps, least = [_Step(samples[0], edge.first, places[0])], 1e-7 * (edge.last - edge.first)
    for step in inner:
        if steps[-1].edge + least < step.edge < edge.last - least:
            steps.append(step)
    return [*steps, _Step(samples[-1], edge.last, places[-1])]


def _shares(points: list[gp_Pnt]) -> Any:
    lengths = numpy.cumsum([0.0, *(one.Distance(other) for one, other in pairwise(points))])
    return lengths / (lengths[-1] or 1)


def _nearest(curve: Any, point: gp_Pnt, t: float, low: float, high: float) -> float:
    here, tangent = gp_Pnt(), gp_Vec()
    for _ in range(12):
        curve.D1(t, here, tangent)
        speed = tangent.Magnitude()
        ahead = gp_Vec(here, point).Dot(tangent) / speed if speed else 0.0
        if abs(ahead) < EXACT / 100:
            break
        t = min(max(t + ahead / speed, low), high)
    return t


def _strays(curve: Any, step: _Step, surface: Any) -> float:
    return float(surface.Value(*curve.Value(step.edge).Coord()).Distance(surface.Value(*step.uv)))


def _resampled(
    steps: list[_Step], place: Callable[[float], UV], edge: CurveSegment, surface: Any, within: float
) -> Any:
    """A cubic through the steps, with more of them wherever it strays from the trim."""

    @cache
    def between(before: _Step, after: _Step) -> _Step | None:
        t, margin = (before.trim + after.trim) / 2, (after.edge - before.edge) / 100
        uv = place(t)
        along = _nearest(edge.curve, surface.Value(*uv), (before.edge + after.edge) / 2, before.edge, after.edge)
        roomy = margin > 1e-9 * (edge.last - edge.first) and before.edge + margin < along < after.edge - margin
        return _Step(t, along, uv) if roomy and min(dist(uv, before.uv), dist(uv, after.uv)) > 1e-12 else None

    while True:
        points = filled(TColgp_HArray1OfPnt2d, [gp_Pnt2d(*step.uv) for step in steps])
        cubic = Geom2dAPI_Interpolate(points, filled(TColStd_HArray1OfReal, [step.edge for step in steps]), False, 0.0)
        cubic.Perform()
        curve = cubic.Curve()
        middles = (between(*pair) for pair in pairwise(steps))
        more = [step for step in middles if step and _strays(curve, step, surface) > within]
        if not more or len(steps) > _MOST_SAMPLES:
            return curve
        steps = sorted(steps + more)
