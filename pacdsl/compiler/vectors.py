"""Points, directions, planes and the matrices between them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.dsl.diagnostics import Fault

Triple = Sequence[float]


class Point2(NamedTuple):
    x: float
    y: float


class Point(NamedTuple):
    x: float
    y: float
    z: float


class Direction(NamedTuple):
    """Of length 1."""

    x: float
    y: float
    z: float


ORIGIN, ORIGIN2 = Point(0.0, 0.0, 0.0), Point2(0.0, 0.0)
X, Y, Z = Direction(1.0, 0.0, 0.0), Direction(0.0, 1.0, 0.0), Direction(0.0, 0.0, 1.0)
DOWN = Direction(0.0, 0.0, -1.0)
AXES = {"x": X, "y": Y, "z": Z}
IDENTITY: Matrix = ((1.0, 0.0, 0.0, 0.0), (0.0, 1.0, 0.0, 0.0), (0.0, 0.0, 1.0, 0.0))


def vec(point: Triple) -> Vec:
    """A plain tuple, as a node's arguments must be. Adding 0.0 turns -0.0 into 0.0, so that keys agree."""
    return (point[0] + 0.0, point[1] + 0.0, point[2] + 0.0 if len(point) == 3 else 0.0)


def add(a: Triple, b: Triple, times: float = 1.0) -> Vec:
    return (a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times)


def subtract(a: Triple, b: Triple) -> Vec:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def scaled(a: Triple, factor: float) -> Vec:
    return (a[0] * factor + 0.0, a[1] * factor + 0.0, a[2] * factor + 0.0)


def dot(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Triple, b: Triple) -> Vec:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def direction(a: Triple) -> Direction:
    length = math.hypot(*a)
    if length < 1e-12:
        raise Fault("zero-direction", "(0, 0, 0) points nowhere", "a direction needs a part that isn't 0")
    return Direction(*(coordinate / length + 0.0 for coordinate in vec(a)))


def parallel(a: Triple, b: Triple) -> bool:
    """Of unit vectors, either way round."""
    return math.hypot(*cross(a, b)) < 1e-9


def projected(a: Triple, normal: Triple) -> Direction:
    return direction(add(a, normal, -dot(a, normal)))


def cos_sin(angle: float) -> tuple[float, float]:
    """Exact at quarter turns, so that what should be coplanar after a turn is."""
    quarters = angle / (math.pi / 2)
    if abs(quarters - round(quarters)) < 1e-13:
        return ((1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0))[round(quarters) % 4]
    return math.cos(angle), math.sin(angle)


class Plane(NamedTuple):
    """A right-handed frame: u × v is the normal."""

    at: Point
    u: Direction
    v: Direction
    normal: Direction

    def point(self, at: Point2 | Point) -> Point:
        """A Point2 is (u, v) in this plane."""
        return at if isinstance(at, Point) else Point(*add(add(self.at, self.u, at.x), self.v, at.y))

    def through(self, at: Triple) -> Plane:
        return Plane(Point(*at), self.u, self.v, self.normal)

    @property
    def matrix(self) -> Matrix:
        """From the plane's coordinates to the world's."""
        return tuple(zip(self.u, self.v, self.normal, vec(self.at), strict=True))


def plane_facing(normal: Direction, at: Point = ORIGIN) -> Plane:
    v = projected(Y if parallel(normal, Z) else Z, normal)
    return Plane(at, direction(cross(v, normal)), v, normal)


_ACROSS = tuple(plane_facing(normal) for normal in (Z, Direction(0.0, -1.0, 0.0), X))


def across(axis: Direction) -> Plane:
    """(x, y), (x, z) or (y, z) across a world axis, whichever way it points. Else as for a Plane with that normal."""
    return next((plane for plane in _ACROSS if parallel(plane.normal, axis)), None) or plane_facing(axis)


def apply(matrix: Matrix, point: Triple) -> Vec:
    (a, b, c, d), (e, f, g, h), (i, j, k, m) = matrix
    x, y, z = point
    return (a * x + b * y + c * z + d, e * x + f * y + g * z + h, i * x + j * y + k * z + m)


def turned(matrix: Matrix, way: Triple) -> Vec:
    """A vector, which no shift moves."""
    first, second, third = matrix
    return (dot(first, way), dot(second, way), dot(third, way))


def compose(outer: Matrix, inner: Matrix) -> Matrix:
    """`inner` first."""
    (a, b, c, d), (e, f, g, h), (i, j, k, m) = inner
    return tuple(
        (
            p * a + q * e + r * i + 0.0,
            p * b + q * f + r * j + 0.0,
            p * c + q * g + r * k + 0.0,
            p * d + q * h + r * m + s,
        )
        for p, q, r, s in outer
    )


def inverse(matrix: Matrix) -> Matrix:
    """Of a rotation or reflection times a uniform scale, which is all that a Matrix can be."""
    *columns, shift = zip(*matrix, strict=True)
    rows = [scaled(column, 1 / dot(column, column)) for column in columns]
    return tuple((*row, 0.0 - dot(row, shift)) for row in rows)


def translation(by: Triple) -> Matrix:
    x, y, z = vec(by)
    return ((1.0, 0.0, 0.0, x), (0.0, 1.0, 0.0, y), (0.0, 0.0, 1.0, z))


def _about(centre: Triple, rows: Sequence[Triple]) -> Matrix:
    return tuple((*vec(row), centre[index] - dot(row, centre)) for index, row in enumerate(rows))


def rotation(axis: Direction, angle: float, centre: Triple) -> Matrix:
    cosine, sine = cos_sin(angle)
    # The matrix's rows are the world axes turned the other way.
    rows = [
        add(add(scaled(basis, cosine), cross(axis, basis), -sine), axis, dot(axis, basis) * (1 - cosine))
        if not parallel(axis, basis)
        else basis
        for basis in (X, Y, Z)
    ]
    return _about(centre, rows)


def reflection(plane: Plane) -> Matrix:
    return _about(plane.at, [add(basis, plane.normal, -2 * dot(basis, plane.normal)) for basis in (X, Y, Z)])


def scaling(factor: float, centre: Triple) -> Matrix:
    return _about(centre, [scaled(basis, factor) for basis in (X, Y, Z)])


def plane_with(at: Point, normal: Direction, u: Triple) -> Plane:
    across_normal = projected(u, normal)
    return Plane(at, across_normal, direction(cross(normal, across_normal)), normal)


def determinant(matrix: Matrix) -> float:
    (a, b, c, _), (d, e, f, _), (g, h, i, _) = matrix
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def is_rigid(matrix: Matrix) -> bool:
    return abs(determinant(matrix) - 1) <= 1e-12
