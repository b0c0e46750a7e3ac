"""Recognises the analytic type of an OpenCASCADE curve or surface."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TopAbs import TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import scaled
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic, recognise_curve, recognise_surface
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.occt.knots import curve_knots, spread, surface_knots

# Uneven, so that they don't fall in step with a repeating shape.
_FRACTIONS = (0.02, 0.17, 0.36, 0.51, 0.69, 0.83, 0.97)
_MOST_SAMPLES = 60


def analytic_curve(curve: BRepAdaptor_Curve) -> Analytic:
    kind = curve.GetType()
    if kind == GeomAbs.GeomAbs_Line:
        line = curve.Line()
        return Analytic("line", line.Location().Coord(), line.Direction().Coord())
    if kind == GeomAbs.GeomAbs_Circle:
        circle = curve.Circle()
        return Analytic("circle", circle.Location().Coord(), circle.Axis().Direction().Coord(), circle.Radius())
    return recognise_curve([curve.Value(at).Coord() for at in spread(curve_knots(curve), 3, 11)])


def analytic_surface(surface: BRepAdaptor_Surface, flipped: bool) -> Analytic:
    """What the surface is, however it is stored. It is never an `extrusion`."""
    stored = _as_stored(surface, flipped)
    return _fitted(surface, flipped) if stored.kind in ("extrusion", "freeform") else stored


def stored_surface(face: TopoDS_Shape) -> Analytic:
    """The face's surface as the kernel's algorithms see it: a spline is freeform, whatever its shape."""
    # Finding the face's own range is slow where it has many holes, and only a cone's radii depend on it.
    surface = BRepAdaptor_Surface(TopoDS.Face(face), False)
    if surface.GetType() == GeomAbs.GeomAbs_Cone:
        surface = BRepAdaptor_Surface(TopoDS.Face(face))
    return _as_stored(surface, face.Orientation() == TopAbs_REVERSED)


def _as_stored(surface: BRepAdaptor_Surface, flipped: bool) -> Analytic:
    kind = surface.GetType()
    if kind == GeomAbs.GeomAbs_Plane:
        origin, axis, inward = _frame(surface.Plane(), flipped)
        return Analytic("plane", origin, scaled(axis, -1) if inward else axis)
    if kind == GeomAbs.GeomAbs_Cylinder:
        (origin, axis, inward), radius = _frame(cylinder := surface.Cylinder(), flipped), cylinder.Radius()
        return Analytic("cylinder", origin, axis, radius, 0.0, inward, radius, radius)
    if kind == GeomAbs.GeomAbs_Sphere:
        (origin, axis, inward), radius = _frame(sphere := surface.Sphere(), flipped), sphere.Radius()
        return Analytic("sphere", origin, axis, radius, 0.0, inward, 0.0, radius)
    if kind == GeomAbs.GeomAbs_Torus:
        origin, axis, inward = _frame(torus := surface.Torus(), flipped)
        ring, tube = torus.MajorRadius(), torus.MinorRadius()
        return Analytic("torus", origin, axis, ring, tube, inward, ring - tube, ring + tube)
    if kind == GeomAbs.GeomAbs_Cone:
        (_, axis, inward), angle = _frame(cone := surface.Cone(), flipped), cone.SemiAngle()
        ends = (surface.FirstVParameter(), surface.LastVParameter())
        inner, outer = sorted(abs(cone.RefRadius() + v * math.sin(angle)) for v in ends)
        opening = scaled(axis, math.copysign(1, angle))
        return Analytic("cone", cone.Apex().Coord(), opening, 0.0, abs(angle), inward, inner, outer)
    if kind == GeomAbs.GeomAbs_SurfaceOfExtrusion:
        return Analytic("extrusion", surface.Value(0, 0).Coord(), surface.Direction().Coord())
    return FREEFORM


def _frame(quadric: Any, flipped: bool) -> tuple[Vec, Vec, bool]:
    """The origin, the axis, and whether the face's normal points inward, as a left-handed frame makes it."""
    frame = quadric.Position()
    return frame.Location().Coord(), frame.Direction().Coord(), frame.Direct() == flipped


def normal_at(surface: BRepAdaptor_Surface, flipped: bool, u: float, v: float) -> tuple[Vec, Vec]:
    """The point and the outward normal, which is zero at a pole."""
    point, along_u, along_v = gp_Pnt(), gp_Vec(), gp_Vec()
    surface.D1(u, v, point, along_u, along_v)
    normal = along_v.Crossed(along_u) if flipped else along_u.Crossed(along_v)
    return point.Coord(), unit(normal.Coord())


def parameters_near(surface: BRepAdaptor_Surface, point: gp_Pnt) -> tuple[float, float]:
    """The u and v of the point's foot on a cone or a torus.

    Either may pass through its own axis, and the kernel then takes the nearer half, though the face is on the other.
    """
    is_cone = surface.GetType() == GeomAbs.GeomAbs_Cone
    shape = surface.Cone() if is_cone else surface.Torus()
    frame, middle = shape.Position(), (surface.FirstVParameter() + surface.LastVParameter()) / 2
    spoke = gp_Vec(frame.Location(), point)
    x, y, z = (spoke.Dot(gp_Vec(way)) for way in (frame.XDirection(), frame.YDirection(), frame.Direction()))
    side = math.copysign(1.0, gp_Vec(frame.Location(), surface.Value(0.0, middle)).Dot(gp_Vec(frame.XDirection())))
    u, out = math.atan2(side * y, side * x) % math.tau, side * math.hypot(x, y)
    if not is_cone:
        return u, math.atan2(z, out - shape.MajorRadius()) % math.tau
    return u, (out - shape.RefRadius()) * math.sin(shape.SemiAngle()) + z * math.cos(shape.SemiAngle())


def within_range(surface: BRepAdaptor_Surface, uv: gp_Pnt2d) -> gp_Pnt2d:
    """The same place on a turned or extruded part of a closed curve, which the kernel may give a whole period out."""
    kind = surface.GetType()
    turned = kind == GeomAbs.GeomAbs_SurfaceOfRevolution
    if (turned or kind == GeomAbs.GeomAbs_SurfaceOfExtrusion) and (curve := surface.BasisCurve()).IsPeriodic():
        first, *_, last = surface_knots(surface)[turned]
        middle = (first + last) / 2
        uv.SetCoord(1 + turned, middle + math.remainder(uv.Coord()[turned] - middle, curve.Period()))
    return uv


def _fitted(surface: BRepAdaptor_Surface, flipped: bool) -> Analytic:
    def fit(us: Sequence[float], vs: Sequence[float]) -> Analytic:
        points, normals = zip(*(normal_at(surface, flipped, u, v) for u in us for v in vs), strict=True)
        return recognise_surface(points, normals)

    knots = surface_knots(surface)
    analytic = fit(*([knot[0] + (knot[-1] - knot[0]) * at for at in _FRACTIONS] for knot in knots))
    if analytic is FREEFORM or max(map(len, knots)) <= 4:
        return analytic
    # A bump can hide between a few samples of a surface with many knots.
    dense = (spread(knot, 2, 8)[1:-1] for knot in knots)
    return fit(*(samples[:: 1 + len(samples) // _MOST_SAMPLES] for samples in dense))
