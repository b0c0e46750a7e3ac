"""A face as a four-sided patch.

A face's own parameters are its u and v, but u runs backward on a reversed face, so that u × v is always the normal.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepTools import BRepTools
from OCP.Geom import (
    Geom_BSplineCurve,
    Geom_BSplineSurface,
    Geom_Circle,
    Geom_Line,
    Geom_OffsetSurface,
    Geom_Plane,
    Geom_RectangularTrimmedSurface,
    Geom_Surface,
    Geom_SurfaceOfRevolution,
    Geom_SweptSurface,
    Geom_TrimmedCurve,
)
from OCP.GeomAbs import GeomAbs_Cone, GeomAbs_Cylinder, GeomAbs_Line, GeomAbs_Plane, GeomAbs_Sphere, GeomAbs_Torus
from OCP.GeomAdaptor import GeomAdaptor_Surface
from OCP.gp import gp_Dir, gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FORWARD, TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Face

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.curves.segments import segments_in
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.knots import knots_in
from pacdsl.runtimes.occt.splines import MANY_POINTS, SplineSurface

Pair = tuple[float, float]


class Patch(NamedTuple):
    """A four-sided part of a surface.

    `corners` are in the surface's own parameters: at (u, v) = (0, 0), (1, 0), (1, 1) and (0, 1).
    """

    surface: Geom_Surface
    corners: tuple[Pair, Pair, Pair, Pair]

    def native(self, s: float, t: float) -> Pair:
        (au, av), (bu, bv), (cu, cv), (du, dv) = self.corners
        a, b, c, d = (1 - s) * (1 - t), s * (1 - t), s * t, (1 - s) * t
        return a * au + b * bu + c * cu + d * du, a * av + b * bv + c * cv + d * dv

    def point(self, s: float, t: float) -> Vec:
        return self.surface.Value(*self.native(s, t)).Coord()  # type: ignore[no-any-return]

    def slopes(self, s: float, t: float) -> tuple[gp_Vec, gp_Vec]:
        (au, av), (bu, bv), (cu, cv), (du, dv) = self.corners
        along_u, along_v, along_s, along_t = gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec()
        self.surface.D1(*self.native(s, t), gp_Pnt(), along_u, along_v)
        along_s.SetLinearForm(
            (1 - t) * (bu - au) + t * (cu - du), along_u, (1 - t) * (bv - av) + t * (cv - dv), along_v
        )
        along_t.SetLinearForm(
            (1 - s) * (du - au) + s * (cu - bu), along_u, (1 - s) * (dv - av) + s * (cv - bv), along_v
        )
        return along_s, along_t

    def table(self, places: Floats) -> Floats:
        """The point, and the derivatives along s and t, for many places at once."""
        a, b, c, d = np.array(self.corners)
        s, t, warp = places[..., :1], places[..., 1:], a - b + c - d
        along_s, along_t = b - a + t * warp, d - a + s * warp
        found = self._slopes((a + s * along_s + t * (d - a)).reshape(-1, 2)).reshape(*places.shape[:-1], 3, 3)
        found[..., 1:, :] = np.stack([along_s, along_t], axis=-2) @ found[..., 1:, :]
        return found

    def _slopes(self, natives: Floats) -> Floats:
        if isinstance(self.surface, Geom_BSplineSurface) and len(natives) > MANY_POINTS:
            found = SplineSurface.of(self.surface).at(natives)
            return np.stack([found[0, 0], found[1, 0], found[0, 1]], axis=1)
        point, along_u, along_v, rows = gp_Pnt(), gp_Vec(), gp_Vec(), []
        for u, v in natives.tolist():
            self.surface.D1(u, v, point, along_u, along_v)
            rows.append(point.Coord() + along_u.Coord() + along_v.Coord())
        return np.array(rows)

    def knots(self, axis: int) -> list[float]:
        """The knots inside the patch, as fractions of its u (axis 0) or v (axis 1)."""
        surface = self.surface
        while isinstance(surface, Geom_OffsetSurface | Geom_RectangularTrimmedSurface):
            surface = surface.BasisSurface()
        knots: Iterable[float] = ()
        if isinstance(surface, Geom_BSplineSurface):
            knots = knots_in(surface.VKnots() if axis else surface.UKnots())
        elif isinstance(surface, Geom_SweptSurface) and axis == isinstance(surface, Geom_SurfaceOfRevolution):
            curve = surface.BasisCurve()
            curve = curve.BasisCurve() if isinstance(curve, Geom_TrimmedCurve) else curve
            knots = knots_in(curve.Knots()) if isinstance(curve, Geom_BSplineCurve) else ()
        first, last = self.corners[0][axis], self.corners[2][axis]
        return [share for knot in knots if 1e-6 < (share := (knot - first) / (last - first)) < 1 - 1e-6]

    @property
    def is_box(self) -> bool:
        a, b, c, d = self.corners
        return abs(a[0] - d[0]) + abs(b[0] - c[0]) + abs(a[1] - b[1]) + abs(c[1] - d[1]) < 1e-9

    @property
    def is_even(self) -> bool:
        """Whether equal steps of u, or of v, are equal lengths."""
        kind = GeomAdaptor_Surface(self.surface).GetType()
        round_kinds = (GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)
        return bool(kind == GeomAbs_Plane or (kind in round_kinds and self.is_box))


def mesh_of(ss: Floats, ts: Floats) -> Floats:
    """Every pair of an s and a t, indexed by s and then t."""
    places = np.empty((len(ss), len(ts), 2))
    places[..., 0], places[..., 1] = ss[:, None], ts
    return places


def surface_of(face: TopoDS_Face) -> Geom_Surface:
    surface = BRep_Tool.Surface_s(face)
    return surface.BasisSurface() if isinstance(surface, Geom_RectangularTrimmedSurface) else surface


def boxed(face: TopoDS_Face, corners: Sequence[Pair]) -> Patch:
    a, b, c, d = corners
    return Patch(surface_of(face), (b, a, d, c) if face.Orientation() == TopAbs_REVERSED else (a, b, c, d))


def patch_of(face: TopoDS_Face) -> Patch:
    """A face with four sides that are straight in its parameters is its own patch. Any other lies in a box."""
    edges = distinct(face, TopAbs_EDGE)
    sides = [BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), face) for edge in edges] if len(edges) == 4 else []
    u0, u1, v0, v1 = BRepTools.UVBounds_s(face)
    corners = [(u0, v0), (u1, v0), (u1, v1), (u0, v1)]
    if sides and all(side.GetType() == GeomAbs_Line or is_chord(side) for side in sides):
        ends = [side.Value(at).Coord() for side in sides for at in (side.FirstParameter(), side.LastParameter())]
        shares = [((u - u0) / (u1 - u0), (v - v0) / (v1 - v0)) for u, v in ends]
        middle_u, middle_v = (sum(values) / 8 for values in zip(*shares, strict=True))
        order = sorted(range(8), key=lambda at: math.atan2(shares[at][1] - middle_v, shares[at][0] - middle_u))
        ring = [ends[at] for at in order[::2]]
        headings = [
            math.atan2((b[1] - a[1]) / (v1 - v0), (b[0] - a[0]) / (u1 - u0))
            for a, b in zip(ring, ring[1:] + ring[:1], strict=True)
        ]
        bottom = min(range(4), key=lambda at: abs(headings[at]))
        convex = all(
            0 < (b - a) % math.tau < math.pi for a, b in zip(headings, headings[1:] + headings[:1], strict=True)
        )
        if convex and (abs(headings[bottom]) < 1e-6 or not isinstance(surface_of(face), Geom_Plane)):
            corners = ring[bottom:] + ring[:bottom]
    return boxed(face, corners)


def fan_of(face: TopoDS_Face, alone: bool) -> Patch | None:
    """A flat face as `revolve` makes it, between arcs about one centre: u goes round. A disc alone isn't one."""
    if not isinstance(plane := surface_of(face), Geom_Plane):
        return None
    segments = segments_in(compound([edge.Oriented(TopAbs_FORWARD) for edge in distinct(face, TopAbs_EDGE)]))
    arcs = sorted(
        (segment for segment in segments if isinstance(segment[0], Geom_Circle)), key=lambda arc: -arc[0].Radius()
    )
    if not 1 <= len(arcs) <= 2 or (alone and len(segments) == 1):
        return None
    (circle, first, last), centre = arcs[0], arcs[0][0].Location()
    for curve, start, end in segments:
        if isinstance(curve, Geom_Circle):
            fits = curve.Location().Distance(centre) + abs(end - start - last + first) < 1e-7
        else:
            fits = isinstance(curve, Geom_Line) and curve.Lin().Distance(centre) < 1e-7 and len(segments) > 2
        if not fits:
            return None
    spoke = Geom_Line(centre, gp_Dir(gp_Vec(centre, circle.Value(first))))
    inner, outer = arcs[1][0].Radius() if len(arcs) == 2 else 0.0, circle.Radius()
    # Round and then outward makes a normal against the axis.
    if (circle.Axis().Direction().Dot(plane.Axis().Direction()) > 0) == plane.Position().Direct():
        spoke, inner, outer = spoke.Reversed(), -outer, -inner
    a, b, c, d = (0.0, inner), (last - first, inner), (last - first, outer), (0.0, outer)
    corners = (b, a, d, c) if face.Orientation() == TopAbs_REVERSED else (a, b, c, d)
    return Patch(Geom_SurfaceOfRevolution(spoke, circle.Axis()), corners)


def is_chord(side: BRepAdaptor_Curve2d) -> bool:
    first, last = side.FirstParameter(), side.LastParameter()
    a, b, c, d = (side.Value(first + share * (last - first)) for share in (0.0, 0.3, 0.6, 1.0))
    return bool(a.Distance(b) + b.Distance(c) + c.Distance(d) < a.Distance(d) * (1 + 1e-12))
