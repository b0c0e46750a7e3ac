"""rhino3dm's NURBS as OpenCASCADE's B-splines."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface
from OCP.gp import gp_Pnt
from OCP.TColgp import TColgp_Array1OfPnt, TColgp_Array2OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal, TColStd_Array2OfReal


def filled(array_type: Any, values: Sequence[Any]) -> Any:
    array = array_type(1, len(values))
    for index, value in enumerate(values, start=1):
        array.SetValue(index, value)
    return array


def knot_arrays(knots: Sequence[float]) -> tuple[Any, Any]:
    """Distinct knots and their multiplicities, from a vector that lacks its first and last."""
    distinct: list[float] = []
    repeats: list[int] = []
    for knot in (knots[0], *knots, knots[-1]):
        if distinct and knot - distinct[-1] <= 1e-14 * max(abs(knot), knots[-1] - knots[0]):
            repeats[-1] += 1
        else:
            distinct.append(knot)
            repeats.append(1)
    return filled(TColStd_Array1OfReal, distinct), filled(TColStd_Array1OfInteger, repeats)


def _pole(point: Any) -> gp_Pnt:
    weight = point.W
    return gp_Pnt(point.X / weight, point.Y / weight, point.Z / weight)


def spline_curve(curve: Any) -> Geom_BSplineCurve:
    """The curve, clamped, with the parameters of its NURBS form."""
    nurbs = curve.ToNurbsCurve()
    control, knots = nurbs.Points, nurbs.Knots
    points = [control[index] for index in range(len(control))]
    spline = Geom_BSplineCurve(
        filled(TColgp_Array1OfPnt, [_pole(point) for point in points]),
        filled(TColStd_Array1OfReal, [point.W for point in points]),
        *knot_arrays(knots.ToList()),
        nurbs.Degree,
    )
    if not (knots.IsClampedStart and knots.IsClampedEnd):
        spline.Segment(spline.FirstParameter(), spline.LastParameter())
    return spline


def spline_surface(surface: Any) -> Geom_BSplineSurface:
    """The surface, clamped, with the parameters of its NURBS form."""
    nurbs = surface.ToNurbsSurface()
    control = nurbs.Points
    sizes = 1, control.CountU, 1, control.CountV
    poles, weights = TColgp_Array2OfPnt(*sizes), TColStd_Array2OfReal(*sizes)
    for row in range(control.CountU):
        for column in range(control.CountV):
            point = control[row, column]
            poles.SetValue(row + 1, column + 1, _pole(point))
            weights.SetValue(row + 1, column + 1, point.W)
    (u_knots, u_repeats), (v_knots, v_repeats) = knot_arrays(nurbs.KnotsU.ToList()), knot_arrays(nurbs.KnotsV.ToList())
    spline = Geom_BSplineSurface(poles, weights, u_knots, v_knots, u_repeats, v_repeats, *map(nurbs.Degree, (0, 1)))
    ends = (u_repeats, nurbs.OrderU), (v_repeats, nurbs.OrderV)
    if any(min(repeats.First(), repeats.Last()) < order for repeats, order in ends):
        spline.Segment(*spline.Bounds())
    return spline
