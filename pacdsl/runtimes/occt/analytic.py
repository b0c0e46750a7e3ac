"""Recognises the analytic type of an OpenCASCADE curve or surface."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from OCP import GeomAbs
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_SurfaceType
from OCP.gp import gp_Ax1, gp_Pnt, gp_Vec
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic, recognise_curve, recognise_surface
from pacdsl.runtimes.geometry.vectors import times, unit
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
    kind = surface.GetType()
    if kind == GeomAbs.GeomAbs_Plane:
        frame = surface.Plane().Position()
        analytic = Analytic("plane")
    elif kind == GeomAbs.GeomAbs_Cylinder:
        frame = surface.Cylinder().Position()
        analytic = Analytic("cylinder", radius=surface.Cylinder().Radius())
    elif kind == GeomAbs.GeomAbs_Sphere:
        frame = surface.Sphere().Position()
        analytic = Analytic("sphere", radius=surface.Sphere().Radius())
    elif kind == GeomAbs.GeomAbs_Torus:
        frame = surface.Torus().Position()
        analytic = Analytic("torus", radius=surface.Torus().MajorRadius(), minor=surface.Torus().MinorRadius())
    elif kind == GeomAbs.GeomAbs_Cone:
        cone = surface.Cone()
        axis = times(cone.Axis().Direction().Coord(), 1 if cone.SemiAngle() > 0 else -1)
        return Analytic(
            "cone", cone.Apex().Coord(), axis, 0.0, abs(cone.SemiAngle()), cone.Position().Direct() == flipped
        )
    else:
        return _fitted(surface, flipped)
    # A left-handed frame turns a surface's own normal inward.
    inward = frame.Direct() == flipped
    origin, axis = frame.Location().Coord(), frame.Direction().Coord()
    if analytic.kind == "plane":
        return Analytic("plane", origin, times(axis, -1) if inward else axis)
    return Analytic(analytic.kind, origin, axis, analytic.radius, analytic.minor, inward)


def normal_at(surface: BRepAdaptor_Surface, flipped: bool, u: float, v: float) -> tuple[Vec, Vec]:
    """The point and the outward normal, which is zero at a pole."""
    point, along_u, along_v = gp_Pnt(), gp_Vec(), gp_Vec()
    surface.D1(u, v, point, along_u, along_v)
    normal = along_v.Crossed(along_u) if flipped else along_u.Crossed(along_v)
    return point.Coord(), unit(normal.Coord())


def _fitted(surface: BRepAdaptor_Surface, flipped: bool) -> Analytic:
    def fit(us: Sequence[float], vs: Sequence[float]) -> Analytic:
        points, normals = zip(*(normal_at(surface, flipped, u, v) for u in us for v in vs), strict=True)
        return recognise_surface(points, normals)

    knots = surface_knots(surface)
    analytic = fit(*([each[0] + (each[-1] - each[0]) * at for at in _FRACTIONS] for each in knots))
    if analytic is FREEFORM or max(map(len, knots)) <= 4:
        return analytic
    # A bump can hide between a few samples of a surface with many knots.
    dense = (spread(each, 2, 8)[1:-1] for each in knots)
    return fit(*(each[:: 1 + len(each) // _MOST_SAMPLES] for each in dense))


class Carrier(NamedTuple):
    """The endless surface that a face lies on. It keeps between `inner` and `outer` from its axis."""

    kind: str
    axis: gp_Ax1
    inner: float = 0.0
    outer: float = math.inf


def carrier_of(face: TopoDS_Shape) -> Carrier:
    surface = BRepAdaptor_Surface(TopoDS.Face(face), False)
    kind = surface.GetType()
    if kind == GeomAbs_SurfaceType.GeomAbs_Plane:
        return Carrier("plane", surface.Plane().Axis())
    if kind == GeomAbs_SurfaceType.GeomAbs_Cylinder:
        cylinder = surface.Cylinder()
        return Carrier("cylinder", cylinder.Axis(), cylinder.Radius(), cylinder.Radius())
    if kind == GeomAbs_SurfaceType.GeomAbs_Cone:
        cone, bounded = surface.Cone(), BRepAdaptor_Surface(TopoDS.Face(face))
        ends = (bounded.FirstVParameter(), bounded.LastVParameter())
        return Carrier(
            "cone", cone.Axis(), *sorted(abs(cone.RefRadius() + v * math.sin(cone.SemiAngle())) for v in ends)
        )
    if kind == GeomAbs_SurfaceType.GeomAbs_Sphere:
        sphere = surface.Sphere()
        return Carrier("sphere", sphere.Position().Axis(), 0.0, sphere.Radius())
    if kind == GeomAbs_SurfaceType.GeomAbs_Torus:
        torus = surface.Torus()
        ring, tube = torus.MajorRadius(), torus.MinorRadius()
        return Carrier("torus", torus.Axis(), ring - tube, ring + tube)
    if kind == GeomAbs_SurfaceType.GeomAbs_SurfaceOfExtrusion:
        return Carrier("wall", gp_Ax1(surface.Value(0, 0), surface.Direction()))
    return Carrier("freeform", gp_Ax1())
