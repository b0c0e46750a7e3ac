"""Evaluating a surface at many places at once."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import (
    GeomAbs_BSplineSurface,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Plane,
    GeomAbs_Sphere,
    GeomAbs_Torus,
)
from OCP.gp import gp_Ax3, gp_Pnt, gp_Vec

from pacdsl.runtimes.geometry.arrays import Floats, crossed
from pacdsl.runtimes.occt.splines import MANY_POINTS, SplineSurface

# From rows of (u, v) to rows of points, and of the cross products of the two derivatives there.
Evaluator = Callable[[Floats], tuple[Floats, Floats]]


class Turned(NamedTuple):
    """A circle of radius `tube`, or with none a line at `slope`, turned at `radius` about the frame's z axis."""

    frame: gp_Ax3
    radius: float
    tube: float = 0.0
    slope: float = 0.0


def turned_form(surface: BRepAdaptor_Surface) -> Turned | None:
    """Of a cylinder, a cone, a sphere or a torus."""
    kind = surface.GetType()
    if kind == GeomAbs_Cylinder:
        return Turned((cylinder := surface.Cylinder()).Position(), cylinder.Radius())
    if kind == GeomAbs_Cone:
        return Turned((cone := surface.Cone()).Position(), cone.RefRadius(), slope=cone.SemiAngle())
    if kind == GeomAbs_Sphere:
        return Turned((sphere := surface.Sphere()).Position(), 0.0, sphere.Radius())
    if kind == GeomAbs_Torus:
        return Turned((torus := surface.Torus()).Position(), torus.MajorRadius(), torus.MinorRadius())
    return None


def evaluator(surface: BRepAdaptor_Surface) -> Evaluator:
    """Planes, splines, and lines and circles that are turned about an axis are worked out here. The kernel is asked
    about the rest."""
    if (kind := surface.GetType()) == GeomAbs_Plane:
        return partial(_on_plane, surface.Plane().Position())
    if kind == GeomAbs_BSplineSurface:
        return partial(_on_spline, surface, SplineSurface.of(surface.BSpline()))
    return turned_evaluator(form) if (form := turned_form(surface)) else partial(_by_kernel, surface)


def turned_evaluator(form: Turned) -> Evaluator:
    frame, radius, tube, slope = form
    basis = np.array([frame.XDirection().Coord(), frame.YDirection().Coord(), frame.Direction().Coord()])
    origin, hand = np.array(frame.Location().Coord()), 1.0 if frame.Direct() else -1.0

    def evaluate(places: Floats) -> tuple[Floats, Floats]:
        u, v = places.T
        if tube:
            across, height = tube * np.cos(v), tube * np.sin(v)
            widening, rising = -height, across
        else:
            widening, rising = np.full_like(v, math.sin(slope)), np.full_like(v, math.cos(slope))
            across, height = v * widening, v * rising
        reach, cos, sin = radius + across, np.cos(u), np.sin(u)
        points = np.array([reach * cos, reach * sin, height]).T @ basis + origin
        return points, (np.array([rising * cos, rising * sin, -widening]) * (hand * reach)).T @ basis

    return evaluate


def on_grid(surface: BRepAdaptor_Surface, us: Floats, vs: Floats) -> tuple[Floats, Floats]:
    """What the surface's evaluator gives for `lattice(us, vs)`, but several times sooner on a spline."""
    if surface.GetType() != GeomAbs_BSplineSurface:
        return evaluator(surface)(lattice(us, vs))
    found = SplineSurface.of(surface.BSpline()).on_grid(us, vs)
    return found[0, 0].reshape(-1, 3), crossed(found[1, 0], found[0, 1]).reshape(-1, 3)


def lattice(us: Floats, vs: Floats) -> Floats:
    """Every (u, v), with v changing fastest."""
    return np.stack([np.repeat(us, len(vs)), np.tile(vs, len(us))], axis=1)


def _on_plane(frame: gp_Ax3, places: Floats) -> tuple[Floats, Floats]:
    x, y = frame.XDirection(), frame.YDirection()
    points = places @ (x.Coord(), y.Coord()) + frame.Location().Coord()
    return points, np.full(points.shape, x.Crossed(y).Coord())


def _on_spline(surface: BRepAdaptor_Surface, spline: SplineSurface, places: Floats) -> tuple[Floats, Floats]:
    if len(places) < MANY_POINTS:
        return _by_kernel(surface, places)
    found = spline.at(places)
    return found[0, 0], crossed(found[1, 0], found[0, 1])


def _by_kernel(surface: BRepAdaptor_Surface, places: Floats) -> tuple[Floats, Floats]:
    point, along_u, along_v, values = gp_Pnt(), gp_Vec(), gp_Vec(), array("d")
    at, cross, position, normal, keep = surface.D1, along_u.Cross, point.Coord, along_u.Coord, values.extend
    for u, v in places.tolist():
        at(u, v, point, along_u, along_v)
        cross(along_v)
        keep(position() + normal())
    table = np.reshape(values, (-1, 6))
    return table[:, :3], table[:, 3:]
