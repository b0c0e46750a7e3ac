"""Splines in place of other surfaces. The kernel's own conversion can stray by half a millimetre."""

from __future__ import annotations

from types import UnionType

import numpy as np
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepLib import BRepLib
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_OffsetSurface, Geom_Plane, Geom_Surface
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import scaled, subtract
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis, fitted
from pacdsl.runtimes.occt.explore import distinct, uses, with_own_topology
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, spline_patch
from pacdsl.runtimes.occt.surfaces.patch import Patch, surface_of

_FIT = 1e-5
_DEGREE = 5
_INSIDE = 1e-5


def has_offsets(shape: TopoDS_Shape) -> bool:
    return any(isinstance(surface_of(TopoDS.Face(face)), Geom_OffsetSurface) for face in distinct(shape, TopAbs_FACE))


def refitted(shape: TopoDS_Shape, kinds: type[Geom_Surface] | UnionType = Geom_OffsetSurface) -> TopoDS_Shape:
    """A copy in which each such surface is a spline with the same u and v, so that the edges still lie on it."""
    copy, builder, unmoved = with_own_topology(shape), BRep_Builder(), TopLoc_Location()
    for face in (TopoDS.Face(face.Oriented(TopAbs_FORWARD)) for face in distinct(copy, TopAbs_FACE)):
        if not isinstance(surface := surface_of(face), kinds) or isinstance(surface, Geom_Plane):
            continue
        spline = _spline_for(face)
        used = [TopoDS.Edge(edge) for edge in uses(face, TopAbs_EDGE)]
        for edge in distinct(face, TopAbs_EDGE):
            # A seam has two traces, the forward one first.
            sides = sorted(filter(edge.IsSame, used), key=lambda side: side.Orientation() != TopAbs_FORWARD)
            traces, span = (
                [BRep_Tool.CurveOnSurface_s(side, face, 0.0, 0.0) for side in sides],
                BRep_Tool.Range_s(sides[0], face),
            )
            builder.UpdateEdge(sides[0], *traces, spline, unmoved, BRep_Tool.Tolerance_s(sides[0]) + 2 * _FIT)
            builder.Range(sides[0], spline, unmoved, *span)
        builder.UpdateFace(face, spline, unmoved, BRep_Tool.Tolerance_s(face))
    BRepLib.UpdateTolerances_s(copy)
    return copy


def _spline_for(face: TopoDS_Face) -> Geom_Surface:
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face)
    patch = Patch(surface_of(face), ((u0, v0), (u1, v0), (u1, v1), (u0, v1)))

    def point(u: float, v: float) -> Vec:
        """The kernel may offset a pole to the wrong side, so the border is reached from two points within it."""
        du, dv = (((at <= low) - (at >= high)) * _INSIDE * (high - low) for at, low, high in ((u, u0, u1), (v, v0, v1)))
        near: Vec = patch.surface.Value(u + du, v + dv).Coord()
        return subtract(scaled(near, 2), patch.surface.Value(u + 2 * du, v + 2 * dv).Coord()) if du or dv else near

    def points(us: Floats, vs: Floats) -> Floats:
        return np.array([[point(u, v) for v in vs.tolist()] for u in us.tolist()])

    # An offset is one order less smooth than its source, which may leave it only tangent at a knot.
    along, across = (
        Basis.over([low, *(low + (high - low) * share for share in patch.knots(axis)), high], _DEGREE, _DEGREE - 1)
        for axis, (low, high) in enumerate(((u0, u1), (v0, v1)))
    )
    along, _ = fitted(lambda us: points(us, across.sites), along, _FIT)
    across, poles = fitted(lambda vs: points(along.sites, vs).swapaxes(0, 1), across, _FIT)
    return spline_patch(BSplineSurface(along, across, along.poles(poles.swapaxes(0, 1)))).surface
