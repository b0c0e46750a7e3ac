"""Curves that a format has no entity for, as B-splines."""

from __future__ import annotations

from OCP.Adaptor3d import Adaptor3d_Curve
from OCP.Geom import Geom_BSplineCurve
from OCP.GeomAbs import GeomAbs_BezierCurve, GeomAbs_BSplineCurve, GeomAbs_C1
from OCP.GeomConvert import GeomConvert, GeomConvert_ApproxCurve


def as_spline(curve: Adaptor3d_Curve) -> Geom_BSplineCurve:
    """The curve as a B-spline with the same parameter. Offset curves, hyperbolas and the like are fitted."""
    if curve.GetType() == GeomAbs_BSplineCurve:
        return curve.BSpline()
    if curve.GetType() == GeomAbs_BezierCurve:
        return GeomConvert.CurveToBSplineCurve_s(curve.Bezier())
    return fitted(curve)


def fitted(curve: Adaptor3d_Curve, tolerance: float = 1e-7, highest_degree: int = 9) -> Geom_BSplineCurve:
    return GeomConvert_ApproxCurve(curve, tolerance, GeomAbs_C1, 10_000, highest_degree).Curve()
