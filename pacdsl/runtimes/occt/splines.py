"""The kernel's splines as arrays, so that many points of one are worked out together.

Asking for the poles one by one would take longer than most uses of them. They are read from the binary BRep record
of the curve or surface instead: a header, the poles, and then each knot with its multiplicity.
"""

from __future__ import annotations

import struct
from collections.abc import Sequence
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from OCP.BinTools import BinTools_Curve2dSet, BinTools_CurveSet, BinTools_SurfaceSet
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface
from OCP.Geom2d import Geom2d_BSplineCurve

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.bspline import Basis, weights_from

# After the record's type: whether it is rational and periodic, its degree, and its numbers of poles and of knots.
_CURVE_HEADER = struct.Struct("<x2?H2i")
_SURFACE_HEADER = struct.Struct("<x4?2H4i")
_KNOT = np.dtype([("value", "<f8"), ("repeats", "<i4")])
_POINTS_AT_ONCE = 2000
# The kernel is the quicker for fewer points than this.
MANY_POINTS = 80


class Tables(NamedTuple):
    """A spline as the kernel holds it. There is a degree, and a table of `value` and `repeats`, for each direction.

    If it is `rational`, the last column of `poles` has their weights.
    """

    degrees: tuple[int, ...]
    knots: tuple[Any, ...]
    poles: Floats
    rational: bool


def curve_tables(curve: Geom_BSplineCurve | Geom2d_BSplineCurve) -> Tables:
    flat = isinstance(curve, Geom2d_BSplineCurve)
    record = _record(BinTools_Curve2dSet() if flat else BinTools_CurveSet(), curve)
    rational, _, degree, count, knot_count = _CURVE_HEADER.unpack_from(record)
    poles = np.ndarray((count, 3 - flat + rational), "<f8", record, _CURVE_HEADER.size)
    knots = np.frombuffer(record, _KNOT, knot_count, _CURVE_HEADER.size + poles.nbytes)
    return Tables((degree,), (knots,), poles, rational)


def surface_tables(surface: Geom_BSplineSurface) -> Tables:
    record = _record(BinTools_SurfaceSet(), surface)
    in_u, in_v, _, _, u_degree, v_degree, rows, columns, u_count, v_count = _SURFACE_HEADER.unpack_from(record)
    poles = np.ndarray((rows, columns, 3 + (rational := in_u or in_v)), "<f8", record, _SURFACE_HEADER.size)
    knots = np.frombuffer(record, _KNOT, u_count + v_count, _SURFACE_HEADER.size + poles.nbytes)
    return Tables((u_degree, v_degree), (knots[:u_count], knots[u_count:]), poles, rational)


class SplineCurve(NamedTuple):
    """`period` is 0 unless it is periodic. The poles of a `rational` one are multiplied by a last column of weights."""

    basis: Basis
    period: float
    poles: Floats
    rational: bool

    @staticmethod
    def of(curve: Geom_BSplineCurve | Geom2d_BSplineCurve) -> SplineCurve:
        if period := curve.Period() if curve.IsPeriodic() else 0.0:
            curve = curve.Copy()
            curve.SetNotPeriodic()
        tables = curve_tables(curve)
        return SplineCurve(_basis(tables, 0), period, _weighted_poles(tables), tables.rational)

    def derivatives(self, at: Floats, order: int) -> Floats:
        """The points, and their derivatives up to the first or the second, indexed by order."""
        found = self.basis.derivatives(self.poles, _wrapped(at, self.basis, self.period), order)
        if not self.rational:
            return found
        weights = found[..., -1:]
        rows = [found[0, :, :-1] / weights[0]]
        if order:
            rows.append((found[1, :, :-1] - weights[1] * rows[0]) / weights[0])
        if order == 2:
            rows.append((found[2, :, :-1] - 2 * weights[1] * rows[1] - weights[2] * rows[0]) / weights[0])
        return np.array(rows)


class SplineSurface(NamedTuple):
    """As a `SplineCurve` in each of u and v."""

    along: Basis
    across: Basis
    periods: tuple[float, float]
    poles: Floats
    rational: bool

    @staticmethod
    def of(surface: Geom_BSplineSurface) -> SplineSurface:
        periods = (
            surface.UPeriod() if surface.IsUPeriodic() else 0.0,
            surface.VPeriod() if surface.IsVPeriodic() else 0.0,
        )
        if any(periods):
            surface = surface.Copy()
            surface.SetUNotPeriodic()
            surface.SetVNotPeriodic()
        tables = surface_tables(surface)
        return SplineSurface(_basis(tables, 0), _basis(tables, 1), periods, _weighted_poles(tables), tables.rational)

    def on_grid(self, us: Floats, vs: Floats, order: int = 1) -> Floats:
        """Indexed by the orders of the derivative in u and in v, and then by u and v. If the surface is rational, only
        the points and the two first derivatives are right."""
        us, vs = _wrapped(us, self.along, self.periods[0]), _wrapped(vs, self.across, self.periods[1])
        strips = self.along.derivatives(self.poles, us, order).transpose(2, 0, 1, 3)
        found = self.across.derivatives(strips, vs, order).transpose(2, 0, 3, 1, 4)
        return _projected(found) if self.rational else found

    def at(self, places: Floats) -> Floats:
        """As `on_grid` up to the first derivatives, for rows of (u, v)."""
        return SplineSurfaces([self]).at(places, np.zeros(len(places), np.int64))

    @property
    def sort(self) -> tuple[int, int, bool]:
        return self.along.degree, self.across.degree, self.rational


class SplineSurfaces:
    """Surfaces of one `sort`, laid end to end, so that points on all of them are worked out together."""

    def __init__(self, surfaces: Sequence[SplineSurface]) -> None:
        self._along = _Bases([surface.along for surface in surfaces], [surface.periods[0] for surface in surfaces])
        self._across = _Bases([surface.across for surface in surfaces], [surface.periods[1] for surface in surfaces])
        self._width = surfaces[0].poles.shape[-1]
        self._starts = np.cumsum([0, *(surface.poles.size for surface in surfaces)])
        self._strides = np.array([surface.poles[0].size for surface in surfaces])
        poles = np.concatenate([surface.poles.ravel() for surface in surfaces])
        self._windows = sliding_window_view(poles, (self._across.degree + 1) * self._width)

    def at(self, places: Floats, owners: Ints) -> Floats:
        """`owners` says which surface each place is on."""
        found = np.empty((len(places), 2, 2, self._width))
        for start in range(0, len(places), _POINTS_AT_ONCE):
            (us, vs), which = places[(part := slice(start, start + _POINTS_AT_ONCE))].T, owners[part]
            (first_u, in_u), (first_v, in_v) = self._along.blend(us, which), self._across.blend(vs, which)
            rows = (first_u[:, None] + np.arange(self._along.degree + 1)) * self._strides[which, None]
            strips = in_u @ self._windows[rows + (self._starts[which] + first_v * self._width)[:, None]]
            found[part] = in_v[:, None] @ strips.reshape(len(us), 2, -1, self._width)
        found = found.transpose(1, 2, 0, 3)
        return _projected(found) if self._width == 4 else found


class _Bases:
    """Bases of one degree, laid end to end."""

    def __init__(self, bases: Sequence[Basis], periods: Sequence[float]) -> None:
        self.degree = bases[0].degree
        counts = [len(basis.knots) for basis in bases]
        self._knots, self._starts = np.concatenate([basis.knots for basis in bases]), np.cumsum([0, *counts])
        self._lasts, self._periods = np.subtract(counts, 2 * self.degree + 2), np.array(periods)
        # Complex numbers sort by their real parts first, so one search serves all the bases.
        self._sorted = np.repeat(np.arange(len(bases)), counts) + 1j * self._knots

    def blend(self, at: Floats, which: Ints) -> tuple[Ints, Floats]:
        """As `Basis.blend`, up to the first derivative."""
        starts = self._starts[which]
        if self._periods.any():
            low, periods = self._knots[starts + self.degree], self._periods[which]
            at = np.where(periods > 0, low + (at - low) % np.where(periods > 0, periods, 1.0), at)
        passed = np.searchsorted(self._sorted, which + 1j * at, "right") - starts
        first = np.minimum(np.maximum(passed - self.degree - 1, 0), self._lasts[which])
        return first, weights_from(starts + first, self.degree, self._knots, at, 1)


def _projected(found: Floats) -> Floats:
    weights = found[0, 0, ..., 3:]
    points = found[0, 0, ..., :3] / weights
    projected: Floats = (found[..., :3] - found[..., 3:] * points) / weights
    projected[0, 0] = points
    return projected


def _record(table: Any, geometry: Any) -> bytes:
    table.Add(geometry)
    table.Write(stream := BytesIO())
    return stream.getvalue().partition(b"\n")[2]


def _weighted_poles(tables: Tables) -> Floats:
    poles = tables.poles.copy()
    if tables.rational:
        poles[..., :-1] *= poles[..., -1:]
    return poles


def _basis(tables: Tables, direction: int) -> Basis:
    knots = tables.knots[direction]
    return Basis(tables.degrees[direction], knots["value"].repeat(knots["repeats"]))


def _wrapped(at: Floats, basis: Basis, period: float) -> Floats:
    start = basis.knots[basis.degree]
    return np.asarray(start + (at - start) % period) if period else at
