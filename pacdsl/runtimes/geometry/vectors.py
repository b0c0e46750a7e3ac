"""Arithmetic on single points and directions, where numpy costs more than it saves."""

from __future__ import annotations

from math import hypot

from pacdsl.compiler import vectors
from pacdsl.compiler.instructions import Vec

AXES: tuple[Vec, Vec, Vec] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


dot, cross, minus, placed = vectors.dot, vectors.cross, vectors.subtract, vectors.apply


def times(a: Vec, factor: float) -> Vec:
    return a[0] * factor, a[1] * factor, a[2] * factor


def step(start: Vec, direction: Vec, by: float) -> Vec:
    return start[0] + direction[0] * by, start[1] + direction[1] * by, start[2] + direction[2] * by


def halfway(a: Vec, b: Vec) -> Vec:
    return step(a, minus(b, a), 0.5)


def unit(a: Vec) -> Vec:
    """Zero stays zero."""
    return times(a, 1 / (hypot(*a) or 1.0))


def across(a: Vec, axis: Vec) -> Vec:
    """What is left of `a` without its part along a unit axis."""
    return step(a, axis, -dot(a, axis))


def sine(a: Vec, b: Vec) -> float:
    """The sine of the angle between two unit vectors: 0 if they are parallel, either way."""
    return hypot(*cross(a, b))


def perpendiculars(axis: Vec) -> tuple[Vec, Vec]:
    """Two unit vectors that make a right-handed frame with the axis."""
    u = unit(across(AXES[abs(axis[0]) > 0.7], axis))
    return u, cross(axis, u)
