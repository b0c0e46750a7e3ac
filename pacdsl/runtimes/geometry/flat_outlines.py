"""Curves in a plane that are known only as functions, as the legs of the instruction set."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Leg, Loop, Vec
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN

# How near a leg is to its curve.
_FIT = 2e-5
_DEGREE = 7
_MOST_HALVINGS = 14


def _bernstein(at: Floats) -> Floats:
    orders = np.arange(_DEGREE + 1)
    counts = np.array([math.comb(_DEGREE, order) for order in range(_DEGREE + 1)])
    return np.asarray(counts * at[:, None] ** orders * (1 - at[:, None]) ** orders[::-1])


# A Bézier passes through every second one of these, and is checked at the rest.
FRACTIONS = (1 - np.cos(np.linspace(0.0, math.pi, 2 * _DEGREE + 1))) / 2
_TO_POLES = np.linalg.inv(_bernstein(FRACTIONS[::2]))


class Trace(NamedTuple):
    """A curve over 0..1, its points at FRACTIONS, and the knots inside it."""

    at: Callable[[Floats], Flat]
    points: Flat
    knots: Sequence[float] = ()

    def mapped(self, function: Callable[[Flat], Flat]) -> Trace:
        return Trace(lambda at: function(self.at(at)), function(self.points), self.knots)

    def ending_at(self, end: complex) -> Trace:
        """The curve with a small gap at its end spread along it."""
        gap = end - self.points[-1]
        return Trace(lambda at: self.at(at) + gap * at, self.points + gap * FRACTIONS, self.knots)


def as_point(place: complex) -> Vec:
    return round(float(place.real), 10) + 0.0, round(float(place.imag), 10) + 0.0, 0.0


def _place(point: Vec) -> complex:
    return complex(point[0], point[1])


def legs_of(trace: Trace) -> list[Leg]:
    """A line, an arc or a circle if the curve is one, and else Béziers."""
    start, end = complex(trace.points[0]), complex(trace.points[-1])
    points = np.append(trace.points, trace.at(np.array(trace.knots))) if trace.knots else trace.points
    if _is_straight(start, end, points):
        return [("line", as_point(start), as_point(end))]
    centre = _centre(start, *map(complex, trace.points[[6, 9]]))
    if centre is not None and np.ptp(abs(points - centre)) < _FIT:
        if abs(end - start) < _FIT:
            return [("circle", as_point(centre), round(abs(start - centre), 10))]
        return [("arc", as_point(start), as_point(trace.points[_DEGREE]), as_point(end))]
    return _beziers(trace, 0.0, 1.0, _MOST_HALVINGS)


def _is_straight(start: complex, end: complex, points: Flat) -> bool:
    return bool(np.abs(((points - start) * (end - start).conjugate()).imag).max() < _FIT * abs(end - start))


def _centre(first: complex, second: complex, third: complex) -> complex | None:
    one, other = second - first, third - first
    twice_area = (one.conjugate() * other).imag
    return first + (abs(one) ** 2 * other - abs(other) ** 2 * one) / (2j * twice_area) if twice_area else None


def _beziers(trace: Trace, low: float, high: float, halvings: int) -> list[Leg]:
    knots = [knot for knot in trace.knots if low < knot < high]
    checked = np.append(FRACTIONS, (np.array(knots) - low) / (high - low))
    points = trace.at(low + (high - low) * checked)
    poles = _TO_POLES @ (points[: len(FRACTIONS) : 2] - points[0])
    if not halvings or np.abs(_bernstein(checked) @ poles + points[0] - points).max() < _FIT:
        return [("bezier", *map(as_point, poles + points[0]))]
    middle = knots[len(knots) // 2] if knots else (low + high) / 2
    return _beziers(trace, low, middle, halvings - 1) + _beziers(trace, middle, high, halvings - 1)


def loop_of_traces(traces: Sequence[Trace]) -> Loop:
    """The closed loop of curves that nearly meet end to start. Lines that run on from each other are one."""
    legs: list[Leg] = []
    for trace, following in pairwise([*traces, traces[0]]):
        for leg in legs_of(trace.ending_at(complex(following.points[0]))):
            legs.append(("line", legs.pop()[1], leg[2]) if legs and _in_line(legs[-1], leg) else leg)
    if len(legs) > 2 and _in_line(legs[-1], legs[0]):
        legs[0] = ("line", legs.pop()[1], legs[0][2])
    return tuple(legs)


def _in_line(one: Leg, other: Leg) -> bool:
    if not one[0] == other[0] == "line":
        return False
    start, joint, end = _place(one[1]), _place(one[2]), _place(other[2])
    return abs(end - start) > abs(joint - start) and _is_straight(start, end, np.array([joint]))


def polygon_of(loop: Loop) -> Floats:
    """Points round a loop, in x and y. A circle is taken anticlockwise."""
    places = np.concatenate([_along(leg) for leg in loop])
    return np.column_stack([places.real, places.imag])


def _along(leg: Leg) -> Flat:
    tag, *given = leg
    if tag == "line":
        return np.array([_place(given[0])])
    if tag == "bezier":
        return np.asarray(_bernstein(np.arange(24) / 24) @ np.array([_place(pole) for pole in given]))
    if tag == "circle":
        centre, spoke, sweep = _place(given[0]), complex(given[1]), math.tau
    else:
        start, middle, end = map(_place, given)
        centre = _centre(start, middle, end) or 0j
        spoke, sweep = start - centre, 2 * cmath.phase((end - middle) / (middle - start))
    angles = np.linspace(0.0, sweep, 2 + int(abs(sweep) / SAMPLE_TURN), endpoint=False)
    return np.asarray(centre + spoke * np.exp(1j * angles))
