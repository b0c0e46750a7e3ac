"""Curves as they are seen from above, laid in z=0."""

from __future__ import annotations

from OCP.Geom import Geom_BezierCurve, Geom_BSplineCurve, Geom_Conic, Geom_Line, Geom_TrimmedCurve
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Dir, gp_Pnt, gp_Vec

from pacdsl.runtimes.occt.curves.segments import end_of, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of

# In radians. A circle that tilts by less looks round from above, to within rounding error.
_LEVEL = 1e-5


def levelled(segment: CurveSegment) -> CurveSegment:
    """Lines stay lines, and level circles and ellipses stay so. The segment must nowhere run straight up."""
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        return segment_of(("line", (*start_of(segment)[:2], 0.0), (*end_of(segment)[:2], 0.0)))
    if isinstance(curve, Geom_Conic) and curve.Axis().Direction().IsParallel(gp_Dir(0, 0, 1), _LEVEL):
        conic = curve.Translated(gp_Vec(0.0, 0.0, -curve.Location().Z()))
        axes = conic.Position()
        axes.SetDirection(gp_Dir(0.0, 0.0, axes.Direction().Z()))
        conic.SetPosition(axes)
        return conic, first, last
    if isinstance(curve, Geom_BSplineCurve | Geom_BezierCurve):
        spline = curve.Copy()
    else:
        spline = GeomConvert.CurveToBSplineCurve_s(Geom_TrimmedCurve(curve, first, last))
        first, last = spline.FirstParameter(), spline.LastParameter()
    for index in range(1, spline.NbPoles() + 1):
        spline.SetPole(index, gp_Pnt(spline.Pole(index).X(), spline.Pole(index).Y(), 0.0))
    return spline, first, last
