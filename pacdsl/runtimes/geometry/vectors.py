"""Arithmetic on single points and directions, where numpy costs more than it saves."""

from __future__ import annotations

from math import hypot

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract

AXES: tuple[Vec, Vec, Vec] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))


def halfway(a: Vec, b: Vec) -> Vec:
    return add(a, subtract(b, a), 0.5)


def unit(a: Vec) -> Vec:
    """Zero stays zero."""
    return scaled(a, 1 / (hypot(*a) or 1.0))


def across(a: Vec, axis: Vec) -> Vec:
    """What is left of `a` without its part along a unit axis."""
    return add(a, axis, -dot(a, axis))


def sine(a: Vec, b: Vec) -> float:
    """The sine of the angle between two unit vectors: 0 if they are parallel, either way."""
    return hypot(*cross(a, b))


def perpendiculars(axis: Vec) -> tuple[Vec, Vec]:
    """Two unit vectors that make a right-handed frame with the axis."""
    u = unit(across(AXES[abs(axis[0]) > 0.7], axis))
    return u, cross(axis, u)


def piece_rank(centroid: Vec, size: float) -> tuple[float, ...]:
    """A key that sorts pieces by centroid to 0.01 mm (z, then y, then x), then largest first."""
    # Rounding twice keeps noise from parting two centroids that lie on a half step, such as 0.125.
    return (*(round(round(value, 6), 2) for value in reversed(centroid)), -size)
