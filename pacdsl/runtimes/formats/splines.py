"""Curves that a format has no entity for, as B-splines."""

from __future__ import annotations

from OCP.Adaptor3d import Adaptor3d_Curve
from OCP.Geom import Geom_BSplineCurve
from OCP.GeomAbs import GeomAbs_BezierCurve, GeomAbs_BSplineCurve, GeomAbs_C0, GeomAbs_C1
from OCP.GeomConvert import GeomConvert, GeomConvert_ApproxCurve

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point


def as_spline(curve: Adaptor3d_Curve) -> Geom_BSplineCurve:
    """The curve as a B-spline with the same parameter. Offset curves, hyperbolas and the like are fitted."""
    if curve.GetType() == GeomAbs_BSplineCurve:
        return curve.BSpline()
    if curve.GetType() == GeomAbs_BezierCurve:
        return GeomConvert.CurveToBSplineCurve_s(curve.Bezier())
    return fitted(curve)


def fitted(curve: Adaptor3d_Curve, tolerance: float = 1e-7, highest_degree: int = 9) -> Geom_BSplineCurve:
    # A smooth spline would round off a corner.
    continuity = GeomAbs_C0 if curve.Continuity() == GeomAbs_C0 else GeomAbs_C1
    fit = GeomConvert_ApproxCurve(curve, tolerance, continuity, 10_000, highest_degree)
    if not fit.HasResult() or fit.MaxError() > CLEARANCE:
        place = curve.Value(curve.FirstParameter()).Coord()
        message = (
            f"no spline fits the curve that starts at {show_point(place)}, and the format has no other way to hold it"
        )
        raise Fault("curve-unfaithful", message, "look for a cusp or a very tight bend in it", place=place)
    return fit.Curve()
