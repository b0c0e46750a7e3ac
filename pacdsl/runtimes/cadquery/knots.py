"""Where curves and surfaces change from one polynomial to the next. Sampling that ignores this misses detail."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_CN
from OCP.TColStd import TColStd_Array1OfReal


def curve_knots(curve: Any) -> list[float]:
    """Of any curve adaptor, with both ends."""
    return _knots(curve.NbIntervals, curve.Intervals, curve.FirstParameter(), curve.LastParameter())


def surface_knots(surface: BRepAdaptor_Surface) -> tuple[list[float], list[float]]:
    return (
        _knots(surface.NbUIntervals, surface.UIntervals, surface.FirstUParameter(), surface.LastUParameter()),
        _knots(surface.NbVIntervals, surface.VIntervals, surface.FirstVParameter(), surface.LastVParameter()),
    )


def _knots(count: Callable[..., int], fill: Callable[..., None], first: float, last: float) -> list[float]:
    found = TColStd_Array1OfReal(1, count(GeomAbs_CN) + 1)
    fill(found, GeomAbs_CN)
    inner = (found.Value(index) for index in range(2, found.Length()))
    return [first, *(knot for knot in inner if first < knot < last), last]


def spread(knots: Sequence[float], each: int, least: int) -> list[float]:
    """Parameters with both ends: `each` to an interval, or more if that makes fewer than `least`."""
    each = max(each, -(-least // (len(knots) - 1)))
    return [start + (end - start) * index / each for start, end in pairwise(knots) for index in range(each)] + [
        knots[-1]
    ]
