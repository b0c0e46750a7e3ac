"""Finding a point on a spline surface. The kernel's own search is slow, and too coarse for a long one."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from math import dist

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.gp import gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.ShapeAnalysis import ShapeAnalysis_Surface

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.occt.knots import spread, surface_knots
from pacdsl.runtimes.occt.surface_points import lattice, on_grid

Place = tuple[float, float]
_SEEDS = 3
_MOST_STEPS = 10
# After a step of Newton's method this short, in mm, the error is about its square.
_SETTLED = 1e-5


class SplineSearch:
    def __init__(self, surface: BRepAdaptor_Surface) -> None:
        self._surface = surface
        us, vs = (np.array(spread(knots, 3, 10)) for knots in surface_knots(surface))
        self._range = us[[0, -1]].tolist(), vs[[0, -1]].tolist()
        us, vs = (us[1:] + us[:-1]) / 2, (vs[1:] + vs[:-1]) / 2
        self._places, self._points = lattice(us, vs), on_grid(surface, us, vs)[0]

    def nearest(self, point: Vec) -> Place:
        """The (u, v) of the surface's nearest point, which may be beyond the face's range."""
        found = [self._foot(seed, point) or self._foot_by_kernel(seed, point) for seed in self._seeds(point)]
        return min(found, key=lambda place: dist(self._surface.Value(*place).Coord(), point))

    def _foot_by_kernel(self, seed: Place, point: Vec) -> Place:
        u, v = self._projector.NextValueOfUV(gp_Pnt2d(*seed), gp_Pnt(*point), 1e-7).Coord()
        return u, v

    def _foot(self, seed: Place, point: Vec) -> Place | None:
        """The nearest place about here by Newton's method, unless that doesn't settle or stops at what may be a seam.

        The kernel's own gives up at the surface's side, and then searches all over it.
        """
        (u, v), (first_u, last_u, first_v, last_v) = seed, self._bounds
        at, *derivatives = gp_Pnt(), gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec(), gp_Vec()
        one, other, *seconds = derivatives
        target = gp_Pnt(*point)
        for _ in range(2 * _MOST_STEPS):
            self._surface.D2(u, v, at, *derivatives)
            miss = gp_Vec(at, target)
            in_u, in_v, e, f, g = miss.Dot(one), miss.Dot(other), one.Dot(one), one.Dot(other), other.Dot(other)
            uu, vv, uv = e - miss.Dot(seconds[0]), g - miss.Dot(seconds[1]), f - miss.Dot(seconds[2])
            if uu <= 0 or vv <= 0 or (determinant := uu * vv - uv * uv) <= 1e-9 * e * g:
                return None
            free_u, free_v = u + (vv * in_u - uv * in_v) / determinant, v + (uu * in_v - uv * in_u) / determinant
            next_u, next_v = min(max(free_u, first_u), last_u), min(max(free_v, first_v), last_v)
            if stopped_u := next_u != free_u:
                next_v = min(max(v + (in_v - uv * (next_u - u)) / vv, first_v), last_v)
            if stopped_v := next_v in (first_v, last_v):
                next_u = min(max(u + (in_u - uv * (next_v - v)) / uu, first_u), last_u)
            if e * (next_u - u) ** 2 + g * (next_v - v) ** 2 <= _SETTLED**2:
                at_seam = (stopped_u and self._projector.IsUClosed()) or (stopped_v and self._projector.IsVClosed())
                return None if at_seam else (next_u, next_v)
            u, v = next_u, next_v
        return None

    def places_of(self, point: Vec, tolerance: float) -> Iterator[Place]:
        """Each (u, v) that is found for a point of the surface, the quickest to find first."""
        certain = True
        for seed in self._seeds(point):
            place, away = self._descent(seed, point, tolerance / 100)
            if away is not None and away <= tolerance:
                yield place
            certain = certain and away is not None and away > tolerance
        if not certain and dist(self._surface.Value(*(place := self.nearest(point))).Coord(), point) <= tolerance:
            yield place

    def _seeds(self, point: Vec) -> list[Place]:
        distances = norms(self._points - point)
        rows = np.argpartition(distances, _SEEDS)[:_SEEDS]
        return [(u, v) for u, v in self._places[rows[distances[rows].argsort()]].tolist()]

    def _descent(self, start: Place, point: Vec, precision: float) -> tuple[Place, float | None]:
        """The nearest place about here by the Gauss-Newton method, and its distance. That is None if the method doesn't
        settle, or stops at a side that may be a seam."""
        (u, v), ((first_u, last_u), (first_v, last_v)) = start, self._range
        at, along_u, along_v = gp_Pnt(), gp_Vec(), gp_Vec()
        for _ in range(_MOST_STEPS):
            self._surface.D1(u, v, at, along_u, along_v)
            here, one, other = at.Coord(), along_u.Coord(), along_v.Coord()
            if (away := dist(here, point)) <= precision:
                return (u, v), away
            miss, e, f, g = subtract(point, here), dot(one, one), dot(one, other), dot(other, other)
            if (determinant := e * g - f * f) <= 1e-12 * e * g:
                break
            in_u, in_v = dot(miss, one), dot(miss, other)
            free_u, free_v = u + (g * in_u - f * in_v) / determinant, v + (e * in_v - f * in_u) / determinant
            next_u, next_v = min(max(free_u, first_u), last_u), min(max(free_v, first_v), last_v)
            if stopped := next_u != free_u:
                next_v = min(max(v + (in_v - f * (next_u - u)) / g, first_v), last_v)
            elif stopped := next_v != free_v:
                next_u = min(max(u + (in_u - f * (next_v - v)) / e, first_u), last_u)
            if e * (next_u - u) ** 2 + g * (next_v - v) ** 2 <= max(precision, away / 100) ** 2:
                return (u, v), None if stopped and self._is_closed else away
            u, v = next_u, next_v
        return (u, v), None

    @cached_property
    def _bounds(self) -> tuple[float, ...]:
        return tuple(BRep_Tool.Surface_s(self._surface.Face()).Bounds())

    @cached_property
    def _is_closed(self) -> bool:
        return bool(self._projector.IsUClosed() or self._projector.IsVClosed())

    @cached_property
    def _projector(self) -> ShapeAnalysis_Surface:
        return ShapeAnalysis_Surface(BRep_Tool.Surface_s(self._surface.Face()))
