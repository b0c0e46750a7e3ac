"""Circles that touch points, circles and lines: the problem of Apollonius. Points are complex numbers."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import Triple, add, cross, dot, scaled

# The coefficients of a circle's x, y and radius, and what they add up to.
_Equation = tuple[Triple, float]


class Circle(NamedTuple):
    """A point is a circle of radius 0."""

    point: complex
    radius: float

    def touch(self, other: Circle) -> complex:
        """The point of this circle that comes nearest to touching the other."""
        way = _unit(other.point - self.point)
        sides = (self.point + self.radius * way, self.point - self.radius * way)
        return min(sides, key=lambda side: abs(abs(side - other.point) - other.radius))


class Line(NamedTuple):
    """An endless line. `way` is of length 1."""

    point: complex
    way: complex

    def touch(self, other: Circle) -> complex:
        return self.point + self.way * ((other.point - self.point) / self.way).real


Target = Circle | Line


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def touching(targets: Sequence[Target], radius: float | None, near: complex) -> list[Circle]:
    """The circles that touch three targets, or two and have that radius. The nearest to `near` is first."""
    # Squares of coordinates lose precision far from the origin.
    origin = targets[0].point
    local = [target._replace(point=target.point - origin) for target in targets]
    found = [circle for sides in product((1, -1), repeat=len(local)) for circle in _solutions(local, sides, radius)]
    if radius:
        # Between parallel lines or concentric circles there are endlessly many.
        foot = local[0].touch(Circle(near - origin, 0.0))
        across = 1j * local[0].way if isinstance(local[0], Line) else _unit(foot or near - origin)
        found += [Circle(foot + side * radius * across, radius) for side in (1, -1)]
    return sorted(
        (
            circle._replace(point=circle.point + origin)
            for circle in found
            if circle.radius > TOUCHING and all(_touches(circle, target) for target in local)
        ),
        key=lambda circle: abs(circle.point - near),
    )


def coincide(one: Circle, other: Circle, slack: float) -> bool:
    return abs(one.point - other.point) + abs(one.radius - other.radius) < slack


def _touches(circle: Circle, target: Target) -> bool:
    if isinstance(target, Circle) and coincide(circle, target, 100 * TOUCHING):
        return False
    return abs(abs(target.touch(circle) - circle.point) - circle.radius) < TOUCHING / 10


def _solutions(targets: Sequence[Target], sides: Sequence[int], radius: float | None) -> Iterator[Circle]:
    """Candidates on these sides of the targets. Two linear equations leave a line of them, and the last chooses."""
    linear: list[_Equation] = [((0.0, 0.0, 1.0), radius)] if radius else []
    circles = []
    for target, side in zip(targets, sides, strict=True):
        x, y = target.point.real, target.point.imag
        if isinstance(target, Line):
            linear.append(((-target.way.imag, target.way.real, side), target.way.real * y - target.way.imag * x))
        else:
            circles.append((x, y, side * target.radius))
    # The difference between two circles' equations is linear.
    for other in circles[1:]:
        difference, total = add(other, circles[0], -1), add(other, circles[0])
        linear.append(((difference[0], difference[1], -difference[2]), _power(difference, total) / 2))
    (first, first_sum), (second, second_sum), *last = linear
    way = cross(first, second)
    if (size := dot(way, way)) <= 1e-20 * dot(first, first) * dot(second, second):
        return
    start = scaled(add(scaled(cross(second, way), first_sum), cross(way, first), second_sum), 1 / size)
    way = scaled(way, 1 / math.sqrt(size))
    if last:
        steps = _roots(0.0, dot(last[0][0], way) / 2, dot(last[0][0], start) - last[0][1])
    else:
        arm = add(start, circles[0], -1)
        steps = _roots(_power(way, way), _power(arm, way), _power(arm, arm), 1e-14 * dot(arm, arm))
    for x, y, r in (add(start, way, step) for step in steps):
        yield Circle(complex(x, y), radius or r)


def _power(a: Triple, b: Triple) -> float:
    return a[0] * b[0] + a[1] * b[1] - a[2] * b[2]


def _roots(a: float, b: float, c: float, noise: float = 0.0) -> list[float]:
    """Of a t² + 2 b t + c, or where it comes nearest to having one."""
    if abs(a) < 1e-12:
        return [-c / (2 * b)] if abs(b) > 1e-12 else []
    if (discriminant := b * b - a * c) <= noise:
        return [-b / a]
    larger = -b - math.copysign(math.sqrt(discriminant), b)
    return [larger / a, c / larger]


def nearest_radius(a: Target, b: Target, radius: float) -> float | None:
    """Of the radii at which a circle can just touch both, the nearest to this one."""
    if isinstance(a, Circle) and isinstance(b, Circle):
        apart = abs(a.point - b.point)
    else:
        line, other = (a, b) if isinstance(a, Line) else (b, a)
        apart = abs(line.touch(Circle(other.point, 0.0)) - other.point)
    first, second = (target.radius if isinstance(target, Circle) else 0.0 for target in (a, b))
    limits = (abs(apart + one + other) / 2 for one in (first, -first) for other in (second, -second))
    possible = [limit for limit in limits if limit > TOUCHING and touching([a, b], limit, a.point)]
    return min(possible, key=lambda limit: abs(limit - radius), default=None)
