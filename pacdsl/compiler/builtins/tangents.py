"""Routes and curves"""

import math
from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler import instructions, tangents, vectors
from pacdsl.compiler.builtins.curves import line
from pacdsl.compiler.declare import Angle, Length, Size, builtin
from pacdsl.compiler.instructions import Leg
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.values import Curve, Sketch
from pacdsl.compiler.vectors import Point, Point2
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point

Touched = Point2 | Sketch | Curve
_DRAWN_LENGTH = 100.0


class TangentCircle(TypedDict):
    center: Point2
    r: Length
    touch: list[Point2]


@builtin("slope = line((0, 5), angle=30deg)\nexpect point_at(slope, 1).y ~= 55", "line")
def line_at_angle(p: Point2, *, angle: Angle) -> Curve:
    """A line for `tangent_circle`.

    It passes through `p` at that angle from +u, and `tangent_circle` takes it as endless. As a curve, it runs for 100
    mm from `p`."""
    cosine, sine = vectors.cos_sin(angle)
    return line(Point(p.x, p.y, 0.0), Point(p.x + _DRAWN_LENGTH * cosine, p.y + _DRAWN_LENGTH * sine, 0.0))


@builtin(
    "blend = tangent_circle(circle(r=10), line((0, 0), angle=0), r=24, near=(30, 20))\n"
    "expect blend.center ~= (sqrt(34**2 - 24**2), 24)",
    exactly_one=(("c", "r"),),
)
def tangent_circle(
    a: Touched, b: Touched, c: Touched | None = None, *, r: Size | None = None, near: Point2
) -> TangentCircle:
    """Touches each point, `circle` or endless `line`. Its centre is the nearest to `near`.

    This finds a circle, for `via` or `circle` to draw. Give two things and the radius `r`, or three things. Several
    circles may touch them, so put `near` about where the centre should be. `touch` has the point where it meets each of
    them, in their order."""
    targets = [_target(label, given) for label, given in zip("abc", (a, b, c), strict=True) if given is not None]
    wanted = complex(*near)
    found = tangents.touching(targets, r, wanted)
    if not found:
        raise _none_touches(targets, r)
    best = found[0]
    for other in found[1:]:
        if abs(other.point - wanted) - abs(best.point - wanted) < 1e-9 and not tangents.coincide(
            best, other, CLEARANCE
        ):
            centres = " and ".join(show_point(_point(circle.point)) for circle in (best, other))
            message = f"two circles are equally near {show_point(near)}: their centres are {centres}"
            raise Fault("no-tangent", message, "move `near=` toward the one that you mean")
    return {"center": _point(best.point), "r": best.radius, "touch": [_point(target.touch(best)) for target in targets]}


def _point(point: complex) -> Point2:
    return Point2(point.real + 0.0, point.imag + 0.0)


def _none_touches(targets: list[tangents.Target], radius: float | None) -> Fault:
    if radius is None:
        return Fault("no-tangent", "no one circle touches all three of these", "move one, or give two of them and `r=`")
    message = f"no circle of r={show_length(radius)} touches both of these"
    if (limit := tangents.nearest_radius(targets[0], targets[1], radius)) is None:
        return Fault("no-tangent", message, "move one of them")
    # The size that is offered must work as it is printed.
    scale = 10.0 ** (4 - math.floor(math.log10(limit)))
    rounded = (math.ceil(limit * scale - 1e-6) if limit > radius else math.floor(limit * scale + 1e-6)) / scale
    limit = rounded if tangents.touching(targets, rounded, 0) else limit
    return Fault("no-tangent", f"{message}; the {'smallest' if limit > radius else 'largest'} is {show_length(limit)}")


def _target(label: str, given: Touched) -> tangents.Target:
    """It is read from the steps that made the shape, so no kernel is needed."""
    if isinstance(given, Point2):
        return tangents.Circle(complex(*given), 0.0)
    node, matrix = given.node, vectors.IDENTITY
    while node.op in (instructions.TRANSFORM, instructions.OUTLINE):
        node, matrix = node.inputs[0], vectors.compose(matrix, node.args.get("matrix", vectors.IDENTITY))
    legs: Sequence[Leg] = node.args["legs"] if node.op is instructions.CURVE else []
    if node.op is instructions.REGION and not node.args["holes"]:
        legs = node.args["outer"]
    if len(legs) == 1 and legs[0][0] == "line":
        start, end = (vectors.apply(matrix, point) for point in legs[0][1:])
        if abs(start[2] - end[2]) < TOUCHING:
            way = complex(*end[:2]) - complex(*start[:2])
            return tangents.Line(complex(*start[:2]), way / abs(way))
    if len(legs) == 1 and legs[0][0] == "circle" and math.hypot(*matrix[2][:2]) < 1e-9:
        return tangents.Circle(complex(*vectors.apply(matrix, legs[0][1])[:2]), legs[0][2] * abs(matrix[2][2]))
    message = f"`{label}` of `tangent_circle` must be a point, or one `circle` or `line` that lies parallel to XY"
    raise Fault("no-tangent", message, "it may be moved, turned, mirrored or scaled, but not otherwise changed")
