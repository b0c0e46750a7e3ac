"""Fitting B-splines to functions. Importing SciPy's would take longer than building most parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, Ints

# How far a fitted curve or surface may lie from the true one, in mm.
FIT = 1e-6
# With this degree, this many spans to a turn hold a small circle within FIT.
ROUND_DEGREE = 7
SPANS_PER_TURN = 10
# Small splines come again and again with the same knots and parameters, so their weights are kept.
_MOST_KEPT_NUMBERS = 300


class Basis(NamedTuple):
    """`knots` repeat by their multiplicity, and are clamped at both ends."""

    degree: int
    knots: Floats

    @staticmethod
    def over(breaks: Sequence[float] | Floats, degree: int, repeats: int = 1) -> Basis:
        inner = np.repeat(breaks[1:-1], repeats)
        return Basis(degree, np.concatenate([[breaks[0]] * (degree + 1), inner, [breaks[-1]] * (degree + 1)]))

    @property
    def sites(self) -> Floats:
        """The Greville abscissae: the parameters where each pole has most weight."""
        sites = np.convolve(self.knots[1:-1], np.ones(self.degree), "valid") / self.degree
        sites[0], sites[-1] = self.knots[0], self.knots[-1]
        return sites

    def blend(self, at: Floats, order: int = 0) -> tuple[Ints, Floats]:
        """For each parameter: the first pole that matters there, and a row of weights for each derivative from 0."""
        if len(at) + len(self.knots) > _MOST_KEPT_NUMBERS:
            return _blend(self.degree, self.knots, at, order)
        return _kept_blend(self.degree, *(np.asarray(row, float).tobytes() for row in (self.knots, at)), order)

    def weights(self, at: Floats) -> tuple[Ints, Floats]:
        """For each parameter, the poles that matter there and their weights."""
        first, weights = self.blend(at)
        return first[:, None] + np.arange(self.degree + 1), weights[:, 0]

    def derivatives(self, poles: Floats, at: Floats, order: int) -> Floats:
        """The values and their derivatives up to this order, indexed by order and then by parameter."""
        first, weights = self.blend(at, order)
        found = weights @ poles.reshape(len(poles), -1)[first[:, None] + np.arange(self.degree + 1)]
        return np.asarray(found.swapaxes(0, 1).reshape(order + 1, len(at), *poles.shape[1:]))

    def values(self, poles: Floats, at: Floats) -> Floats:
        return np.asarray(self.derivatives(poles, at, 0)[0])

    def poles(self, values: Floats, at: Floats | None = None) -> Floats:
        """The poles of the spline that takes these values at its sites, or else at `at`."""
        if self.degree == 1:
            return values
        which, weights = self.weights(self.sites if at is None else at)
        count, flat = len(values), values.reshape(len(values), -1)
        rows = np.arange(count)[:, None]
        if count > 1000:
            from scipy.linalg import solve_banded

            bands = np.zeros((2 * self.degree + 1, count))
            bands[self.degree + rows - which, which] = weights
            return np.asarray(solve_banded((self.degree, self.degree), bands, flat)).reshape(values.shape)
        matrix = np.zeros((count, count))
        matrix[rows, which] = weights
        return np.asarray(np.linalg.solve(matrix, flat), dtype=float).reshape(values.shape)


def _blend(degree: int, knots: Floats, at: Floats, order: int) -> tuple[Ints, Floats]:
    first = np.searchsorted(knots[degree + 1 : -degree - 1], at, "right")
    return first, weights_from(first, degree, knots, at, order)


def weights_from(first: Ints, degree: int, knots: Floats, at: Floats, order: int) -> Floats:
    """De Boor's recurrence, for the poles from each `first` on. The nth derivative's last n steps are differences."""
    near = knots[np.arange(1, 2 * degree + 1)[:, None] + first]
    past = at - near[:degree]
    weights = np.ones((order + 1, 1, len(at)))
    weights[degree + 1 :] = 0.0
    for step in range(1, degree + 1):
        rising = weights / (near[degree : degree + step] - near[degree - step : degree])
        plain, grown = degree - step + 1, np.zeros((order + 1, step + 1, len(at)))
        rising[:plain] *= past[degree - step :]
        rising[plain:] *= step
        grown[:plain, :-1] = weights[:plain]
        grown[:, :-1] -= rising
        grown[:, 1:] += rising
        weights = grown
    return np.ascontiguousarray(weights.transpose(2, 0, 1))


@lru_cache(maxsize=256)
def _kept_blend(degree: int, knots: bytes, at: bytes, order: int) -> tuple[Ints, Floats]:
    return _blend(degree, np.frombuffer(knots), np.frombuffer(at), order)


def fitted(
    function: Callable[[Floats], Floats], basis: Basis, tolerance: float = FIT, most: int = 50_000
) -> tuple[Basis, Floats]:
    """Halves the spans of `basis` until the spline is that near to the function, whose values may have any shape."""
    worst = []
    for _ in range(24):
        sites = basis.sites
        poles = basis.poles(function(sites))
        between = sites[:-1] + 0.45 * np.diff(sites)
        errors = np.abs(basis.values(poles, between) - function(between)).reshape(len(between), -1).max(axis=1)
        if errors.max() <= tolerance:
            return basis, poles
        worst.append(errors.max())
        # At a jump in the function, halving gains nothing.
        if len(sites) > most or (len(worst) > 6 and worst[-1] > worst[-7] / 4):
            break
        ends = np.unique(np.searchsorted(basis.knots, between[errors > max(tolerance, errors.max() / 300)]))
        middles = (basis.knots[ends - 1] + basis.knots[ends]) / 2
        basis = Basis(basis.degree, np.insert(basis.knots, ends, middles))
    raise ArithmeticError("no smooth surface fits")


def through(values: Floats, at: Floats) -> tuple[Basis, Floats]:
    """The cubic through values at these parameters, with no knot beside either end; a lower degree through fewer."""
    basis = Basis.over([at[0], *at[2:-2], at[-1]], min(3, len(at) - 1))
    return basis, basis.poles(values, at)


def round_basis(angle: float) -> Basis:
    """A basis over 0..1 for something that turns through this angle."""
    return Basis.over(np.linspace(0.0, 1.0, 2 + int(abs(angle) / 6.2832 * SPANS_PER_TURN)), ROUND_DEGREE)


def screwed(points: Floats, angles: Floats, rises: Floats) -> Floats:
    """The points turned about Z and raised. The three arguments broadcast together, but for the points' last axis."""
    x, y, z = np.moveaxis(points, -1, 0)
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([x * cos - y * sin, x * sin + y * cos, z + rises], axis=-1)
