"""How much there is to a shape, as a guide to how long the kernel may need for it."""

from __future__ import annotations

from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_BSplineCurve, GeomAbs_BSplineSurface
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.occt.explore import distinct, real_edges


def control_points(shape: TopoDS_Shape, *, of_edges: bool) -> int:
    """The number of control points in the shape's spline edges, or else in its spline faces."""
    if of_edges:
        curves = map(BRepAdaptor_Curve, real_edges(shape))
        return sum(curve.NbPoles() for curve in curves if curve.GetType() == GeomAbs_BSplineCurve)
    surfaces = (BRepAdaptor_Surface(TopoDS.Face(face), False) for face in distinct(shape, TopAbs_FACE))
    return sum(
        surface.NbUPoles() * surface.NbVPoles() for surface in surfaces if surface.GetType() == GeomAbs_BSplineSurface
    )
