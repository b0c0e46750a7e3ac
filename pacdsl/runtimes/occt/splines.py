"""The kernel's splines as arrays, so that many points of one are worked out together.

Asking for the poles one by one would take longer than most uses of them. They are read from the binary BRep record
of the curve or surface instead: a header, the poles, and then each knot with its multiplicity.
"""

from __future__ import annotations

import struct
from io import BytesIO
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from OCP.BinTools import BinTools_Curve2dSet, BinTools_CurveSet, BinTools_SurfaceSet
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface
from OCP.Geom2d import Geom2d_BSplineCurve

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis

# After the record's type: whether it is rational and periodic, its degree, and its numbers of poles and of knots.
_CURVE_HEADER = struct.Struct("<x2?H2i")
_SURFACE_HEADER = struct.Struct("<x4?2H4i")
_KNOT = np.dtype([("value", "<f8"), ("repeats", "<i4")])
_POINTS_AT_ONCE = 2000
# The kernel is the quicker for fewer points than this.
MANY_POINTS = 80


class SplineCurve(NamedTuple):
    """`period` is 0 unless it is periodic. The poles of a `rational` one are multiplied by a last column of weights."""

    basis: Basis
    period: float
    poles: Floats
    rational: bool

    @staticmethod
    def of(curve: Geom_BSplineCurve | Geom2d_BSplineCurve) -> SplineCurve:
        flat, period = isinstance(curve, Geom2d_BSplineCurve), curve.Period() if curve.IsPeriodic() else 0.0
        if period:
            curve = curve.Copy()
            curve.SetNotPeriodic()
        record = _record(BinTools_Curve2dSet() if flat else BinTools_CurveSet(), curve)
        rational, _, degree, count, knot_count = _CURVE_HEADER.unpack_from(record)
        poles, knots = _tables(record[_CURVE_HEADER.size :], (count, 3 - flat + rational), knot_count, rational)
        return SplineCurve(_basis(degree, knots), period, poles, rational)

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
        record = _record(BinTools_SurfaceSet(), surface)
        in_u, in_v, _, _, u_degree, v_degree, rows, columns, u_count, v_count = _SURFACE_HEADER.unpack_from(record)
        rational = in_u or in_v
        poles, knots = _tables(
            record[_SURFACE_HEADER.size :], (rows, columns, 3 + rational), u_count + v_count, rational
        )
        along, across = _basis(u_degree, knots[:u_count]), _basis(v_degree, knots[u_count:])
        return SplineSurface(along, across, periods, poles, rational)

    def on_grid(self, us: Floats, vs: Floats, order: int = 1) -> Floats:
        """Indexed by the orders of the derivative in u and in v, and then by u and v. If the surface is rational, only
        the points and the two first derivatives are right."""
        us, vs = self._within(us, vs)
        strips = self.along.derivatives(self.poles, us, order).transpose(2, 0, 1, 3)
        return self._projected(self.across.derivatives(strips, vs, order).transpose(2, 0, 3, 1, 4))

    def at(self, places: Floats) -> Floats:
        """As `on_grid` up to the first derivatives, for rows of (u, v)."""
        rows, columns, width = self.along.degree + 1, self.across.degree + 1, self.poles.shape[-1]
        windows = sliding_window_view(self.poles.reshape(len(self.poles), -1), (rows, columns * width))[:, ::width]
        found = np.empty((len(places), 2, 2, width))
        for start in range(0, len(places), _POINTS_AT_ONCE):
            us, vs = self._within(*places[start : start + _POINTS_AT_ONCE].T)
            (first_u, in_u), (first_v, in_v) = self.along.blend(us, 1), self.across.blend(vs, 1)
            strips = (in_u @ windows[first_u, first_v]).reshape(-1, 2, columns, width)
            found[start : start + _POINTS_AT_ONCE] = in_v[:, None] @ strips
        return self._projected(found.transpose(1, 2, 0, 3))

    def _within(self, us: Floats, vs: Floats) -> tuple[Floats, Floats]:
        return _wrapped(us, self.along, self.periods[0]), _wrapped(vs, self.across, self.periods[1])

    def _projected(self, found: Floats) -> Floats:
        if not self.rational:
            return found
        weights = found[0, 0, ..., 3:]
        points = found[0, 0, ..., :3] / weights
        projected: Floats = (found[..., :3] - found[..., 3:] * points) / weights
        projected[0, 0] = points
        return projected


def _record(table: Any, geometry: Any) -> bytes:
    table.Add(geometry)
    table.Write(stream := BytesIO())
    return stream.getvalue().partition(b"\n")[2]


def _tables(record: bytes, shape: tuple[int, ...], knot_count: int, rational: bool) -> tuple[Floats, Any]:
    poles = np.ndarray(shape, "<f8", record).copy()
    if rational:
        poles[..., :-1] *= poles[..., -1:]
    return poles, np.frombuffer(record, _KNOT, knot_count, poles.nbytes)


def _basis(degree: int, knots: Any) -> Basis:
    return Basis(degree, np.repeat(knots["value"], knots["repeats"]))


def _wrapped(at: Floats, basis: Basis, period: float) -> Floats:
    start = basis.knots[basis.degree]
    return np.asarray(start + (at - start) % period) if period else at
