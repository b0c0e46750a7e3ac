"""Where curves and surfaces change from one polynomial to the next. Sampling that ignores this misses detail."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import ceil, floor
from typing import Any

from OCP import GeomAbs
from OCP.TColStd import TColStd_Array1OfReal

# The kernel reports no interval at a knot where a spline is C4 or better. Two such spans do act as one.
_SMOOTH_SPANS = 2
# As a share of the whole. A fillet can leave narrower spans, in which its curve runs wild, so they aren't sampled.
_NARROWEST_SPAN = 1e-7


def knots_in(table: Any) -> list[Any]:
    """The kernel's array as a list. Iterating over it would end in a slow C++ exception."""
    return [table.Value(index) for index in range(table.Lower(), table.Upper() + 1)]


def curve_knots(curve: Any) -> list[float]:
    """The knots of any curve adaptor, with both ends."""
    return _knots(curve.NbIntervals, curve.Intervals, curve.FirstParameter(), curve.LastParameter(), _smooth(curve))


def surface_knots(surface: Any) -> tuple[list[float], list[float]]:
    us, vs = _smooth_pair(surface)
    return (
        _knots(surface.NbUIntervals, surface.UIntervals, surface.FirstUParameter(), surface.LastUParameter(), us),
        _knots(surface.NbVIntervals, surface.VIntervals, surface.FirstVParameter(), surface.LastVParameter(), vs),
    )


def _knots(
    count: Callable[..., int], fill: Callable[..., None], first: float, last: float, smooth: Sequence[float]
) -> list[float]:
    found = TColStd_Array1OfReal(1, count(GeomAbs.GeomAbs_CN) + 1)
    fill(found, GeomAbs.GeomAbs_CN)
    inner = {found.Value(index) for index in range(2, found.Length())}
    if smooth:
        # A periodic spline may be used beyond the range of its knots.
        period = smooth[-1] - smooth[0]
        laps = range(floor((first - smooth[0]) / period), floor((last - smooth[0]) / period) + 1)
        every = [knot + lap * period for lap in laps for knot in smooth[:-1]]
        inner.update([knot for knot in every if first < knot < last and knot not in inner][1::_SMOOTH_SPANS])
    knots, least = [first], _NARROWEST_SPAN * (last - first)
    for knot in sorted(inner):
        if knots[-1] + least < knot < last - least:
            knots.append(knot)
    return [*knots, last]


def _smooth(curve: Any) -> list[float]:
    """All the curve's knots, if it is a spline that may hide some."""
    if curve.GetType() != GeomAbs.GeomAbs_BSplineCurve or curve.Degree() < 5 or curve.NbKnots() < 3:
        return []
    spline = curve.BSpline()
    return [spline.Knot(index + 1) for index in range(spline.NbKnots())]


def _smooth_pair(surface: Any) -> tuple[list[float], list[float]]:
    kind = surface.GetType()
    if kind == GeomAbs.GeomAbs_SurfaceOfExtrusion:
        return _smooth(surface.BasisCurve()), []
    if kind == GeomAbs.GeomAbs_SurfaceOfRevolution:
        return [], _smooth(surface.BasisCurve())
    if kind == GeomAbs.GeomAbs_OffsetSurface:
        return _smooth_pair(surface.BasisSurface())
    if kind != GeomAbs.GeomAbs_BSplineSurface or max(surface.UDegree(), surface.VDegree()) < 5:
        return [], []
    spline = surface.BSpline()
    us = [spline.UKnot(index + 1) for index in range(spline.NbUKnots())]
    vs = [spline.VKnot(index + 1) for index in range(spline.NbVKnots())]
    return us if spline.UDegree() >= 5 else [], vs if spline.VDegree() >= 5 else []


def spread(knots: Sequence[float], per_span: int, least: int) -> list[float]:
    """Parameters with both ends: `per_span` from each knot to the next, or more if that makes fewer than `least`."""
    steps = max(per_span, ceil(least / (len(knots) - 1)))
    starts = [start + (end - start) * step / steps for start, end in pairwise(knots) for step in range(steps)]
    return [*starts, knots[-1]]
