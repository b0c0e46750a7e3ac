"""Points and planes"""

import math
from typing import Annotated

from pacdsl.compiler import vectors
from pacdsl.compiler.declare import NOT_NEGATIVE, Angle, Count, Length, Size, builtin
from pacdsl.compiler.operators import bounded
from pacdsl.compiler.placement import plane_of
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import Range, check_length
from pacdsl.compiler.vectors import ORIGIN, ORIGIN2, Direction, Plane, Point, Point2
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type


@builtin("expect polar(10, 90deg) ~= (0, 10)")
def polar(r: Length, angle: Angle) -> Point2:
    """The point `r` from the origin, counter-clockwise from +u."""
    cosine, sine = vectors.cos_sin(angle)
    return Point2(r * cosine, r * sine)


@builtin("expect ring(4, d=20)[1] ~= (0, 10)")
def ring(n: Count, *, d: Size, start: Angle = 0.0, at: Point2 = ORIGIN2) -> list[Point2]:
    """`n` points on a circle, counter-clockwise from `start`.

    Give them as `at=` to `drill` for a bolt circle. `start` is the angle of the first from +u."""
    check_length(n)
    offsets = (polar(d / 2, start + math.tau * index / n) for index in range(n))
    return [Point2(at.x + u, at.y + v) for u, v in offsets]


@builtin("expect grid(2, 2, dx=40, dy=20) ~= [(-20, -10), (20, -10), (-20, 10), (20, 10)]")
def grid(
    nx: Count,
    ny: Count,
    *,
    dx: Annotated[Length, NOT_NEGATIVE],
    dy: Annotated[Length, NOT_NEGATIVE],
    at: Point2 = ORIGIN2,
) -> list[Point2]:
    """Points centred on `at`, `dx` and `dy` apart, x running fastest.

    There are `nx` columns and `ny` rows, listed row by row from the lowest."""
    check_length(nx * ny)
    for label, count, spacing in (("dx", nx, dx), ("dy", ny, dy)):
        if count > 1 and spacing < TOUCHING:
            raise Fault("not-positive", f"`{label}` of `grid` must be positive, or its {count} points coincide")
    return [
        Point2(at.x + (i - (nx - 1) / 2) * dx, at.y + (j - (ny - 1) / 2) * dy) for j in range(ny) for i in range(nx)
    ]


@builtin("expect centered(10).min == -5")
def centered(h: Size) -> Range:
    """The range `-h/2..h/2`.

    Use it for an extent that should be centred, as in `cylinder(d=8, x=centered(30))`."""
    return Range(-h / 2, h / 2)


@builtin("expect plane(at=(0, 0, 5), normal=X).u ~= Y")
def plane(*, normal: Direction, at: Point = ORIGIN, u: Direction | None = None) -> Plane:
    """A plane through `at`. Unless `u` is given, v is Z projected (Y if the normal is along Z) and u = v × normal.

    u and v are its own axes, in which a sketch on it is drawn. So v points as nearly up as it can, and u points to the
    right of someone who faces the plane's front."""
    if u is None:
        return vectors.plane_facing(normal, at)
    if vectors.parallel(u, normal):
        raise Fault("zero-direction", "`u` of `plane` is along its normal", "give a `u` that lies in the plane")
    return vectors.plane_with(at, normal, u)


@builtin("expect plane(y=5).normal ~= -Y", "plane", exactly_one=(("x", "y", "z"),))
def plane_across(*, x: Length | None = None, y: Length | None = None, z: Length | None = None) -> Plane:
    """The plane at that coordinate. Their normals are +X, -Y and +Z.

    Those normals make the planes' (u, v) equal to (y, z), (x, z) and (x, y)."""
    return plane_of(x, y, z, None)


def _product_type(call: KnownArguments) -> Type:
    return types.quantity(sum(of_type.name == "Point" for of_type in call.types.values()))


@builtin("expect dot((3, 4, 5), Y) == 4mm and dot((1, 2), (3, 4)) == 11mm2", result_rule=_product_type)
def dot(a: Point | Direction, b: Point | Direction) -> float:
    """The dot product: a Number for two Directions, a Length for one, and an Area for two Points."""
    return float(bounded(vectors.dot(a, b)))


@builtin("expect cross(X, (0, 5, 0)) == Z")
def cross(a: Direction, b: Direction) -> Direction:
    """The direction perpendicular to both, by the right-hand rule."""
    if vectors.parallel(a, b):
        raise Fault("zero-direction", "these are parallel, so no one direction is perpendicular to both")
    return vectors.direction(vectors.cross(a, b))


@builtin("expect angle(X, (-1, 1)) == 135deg", "angle")
def angle_between(a: Direction, b: Direction) -> Angle:
    """Between two directions or points, from 0 to 180deg.

    A point stands for the direction to it from the origin."""
    return math.atan2(math.hypot(*vectors.cross(a, b)), vectors.dot(a, b))
