"""Lays a freeform patch flat, from its derivatives alone. Points of the flat are complex numbers.

The middle curve along s is laid out with its own lengths and its own turning within the surface, and then each curve
along t from there. That is exact for a developable surface. Any other is stretched between those curves.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.bspline import Basis

Flat = NDArray[np.complex128]
_DEGREE = 6


def basis_over(breaks: Floats) -> Basis:
    """A polynomial for each cell, since a surface is smooth only between its knots."""
    return Basis.over(breaks, _DEGREE, _DEGREE)


class Development(NamedTuple):
    """`places` and `stretches` are at the bases' sites. A stretch is the most that a length changes, as a fraction."""

    places: Flat
    stretches: Floats


def developed(along_s: Floats, along_t: Floats, bases: tuple[Basis, Basis]) -> Development:
    """The derivatives are given at the bases' sites, indexed by s and then t."""
    (slope_s, sum_s), (slope_t, sum_t) = map(_calculus, bases)
    middle = along_s.shape[1] // 2
    ahead = unit(along_s)
    left = np.cross(unit(np.cross(along_s, along_t)), ahead)
    turn_s = (slope_s @ ahead[:, middle] * left[:, middle]).sum(axis=-1)
    turn_t = (slope_t @ ahead * left).sum(axis=-1)
    headings = np.exp(1j * ((sum_s @ turn_s)[:, None] + turn_t @ sum_t.T))
    speeds, sideways = norms(along_s), (along_t * ahead).sum(axis=-1) + 1j * (along_t * left).sum(axis=-1)
    spine, flat_t = (speeds * headings)[:, middle], sideways * headings
    flat_s = spine[:, None] + slope_s @ flat_t @ sum_t.T
    with np.errstate(divide="ignore", invalid="ignore"):
        # These are what become of two unit steps at right angles.
        first = flat_s / speeds
        second = (flat_t - sideways.real * first) / sideways.imag
    even, uneven = abs(first - 1j * second) / 2, abs(first + 1j * second) / 2
    stretches = np.nan_to_num(abs(even - 1) + uneven, nan=0.0, posinf=0.0)
    return Development((sum_s @ spine)[:, None] + flat_t @ sum_t.T, stretches)


def _calculus(basis: Basis) -> tuple[Floats, Floats]:
    """The matrices that take values at the sites to their derivatives, and to their integrals from the middle site."""
    from scipy.interpolate import BSpline

    sites = basis.sites
    spline = BSpline(basis.knots, basis.poles(np.eye(len(sites))), basis.degree)
    integrals = spline.antiderivative()(sites)
    return spline(sites, 1), integrals - integrals[len(sites) // 2]
