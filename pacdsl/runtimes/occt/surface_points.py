"""Evaluating a surface at many places at once."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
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

from pacdsl.runtimes.geometry.arrays import Floats, Ints, crossed
from pacdsl.runtimes.occt.splines import MANY_POINTS, SplineSurface, SplineSurfaces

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


class Surfaces:
    """Evaluates many surfaces at once. A point's figures don't depend on which other surfaces there are."""

    def __init__(self, surfaces: Sequence[SplineSurface | Evaluator]) -> None:
        groups: dict[object, list[SplineSurface]] = {}
        numbers: dict[object, int] = {}
        self._others: dict[int, Evaluator] = {}
        places = []
        for surface in surfaces:
            if isinstance(surface, SplineSurface):
                (group := groups.setdefault(surface.sort, [])).append(surface)
                places.append((numbers.setdefault(surface.sort, len(numbers)), len(group) - 1))
            else:
                places.append((number := numbers.setdefault(len(places), len(numbers)), 0))
                self._others[number] = surface
        self._splines = {numbers[sort]: SplineSurfaces(group) for sort, group in groups.items()}
        self._groups, self._ranks = np.array(places).T

    def __call__(self, places: Floats, owners: Ints) -> tuple[Floats, Floats]:
        """As an `Evaluator`. `owners` says which surface each place is on."""
        points, normals = np.empty((2, len(places), 3))
        for number, rows in enumerate(grouped(self._groups[owners])):
            if len(rows) and number in self._splines:
                found = self._splines[number].at(places[rows], self._ranks[owners[rows]])
                points[rows], normals[rows] = found[0, 0], crossed(found[1, 0], found[0, 1])
            elif len(rows):
                points[rows], normals[rows] = self._others[number](places[rows])
        return points, normals


def grouped(labels: Ints, count: int = 0) -> list[Ints]:
    """For each label from 0, and for at least `count` of them, the indices that have it, in order."""
    order, ends = np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels, minlength=count)).tolist()
    return [order[start:end] for start, end in pairwise([0, *ends])]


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
