"""Routes and curves"""

import math
from typing import Annotated, Any

from pacdsl.compiler import instructions, paths, routes, vectors
from pacdsl.compiler.declare import (
    FRACTION,
    POSITIVE,
    Angle,
    At,
    Context,
    Count,
    Fraction,
    Length,
    Rule,
    Size,
    SizeOrZero,
    builtin,
)
from pacdsl.compiler.placement import placed, same
from pacdsl.compiler.routes import Angled, Rounded, Step
from pacdsl.compiler.values import Curve, Range, Segment, Sketch, Surface, check_length
from pacdsl.compiler.vectors import ORIGIN, Direction, Point, Point2
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault

_STRAIGHT = "road = line((0, 0), (40, 0))\n"


@builtin(
    "arch = polygon([(10, 0), arc_to((-10, 0), through=(0, 10))])\nexpect area(arch) ~= pi * 50\n"
    "hook = path([(0, 0), (20, 0), arc_to((20, 10))])\nexpect length(hook) ~= 20 + 5 * pi",
    at_most_one=(("through", "center", "r"),),
)
def arc_to(
    p: Point, *, through: Point | None = None, center: Point | None = None, r: Size | None = None, cw: bool = False
) -> Step:
    """In a route, an arc to `p`: tangent to the last leg, through a point, or the shorter with that centre or `r`.

    With only `p`, it carries on smoothly from the leg before it. With `through`, it passes through that point. With
    `center` or `r`, it is the shorter of the two possible arcs. An arc with `r` lies parallel to XY, and turns left, or
    right with `cw=true`."""
    if r:
        return Rounded("radius", p, -r if cw else r)
    if cw:
        raise Fault("conflicting-arguments", "`cw` of `arc_to` goes with `r=`", "add `r=`, or remove `cw`")
    other = through or center
    return Segment(p, "through" if through else "center", (other,)) if other else Segment(p, "tangent")


@builtin("belt = path([via((0, 0), d=20), via((50, 0), d=20)], closed=true)\nexpect length(belt) ~= 100 + 20 * pi")
def via(center: Point2, *, d: Size, cw: bool = False) -> Step:
    """In a route, goes round a circle as a belt does, turning left unless `cw`. A closed route may start with it.

    There are straight tangents to and from its neighbours, and an arc between them. It may touch a neighbour, and
    that straight is then left out."""
    return Rounded("via", Point(center.x, center.y, 0.0), -d / 2 if cw else d / 2)


@builtin(
    "ramp = polygon([(0, 0), line_to(angle=45deg, v=10), (10, 0)])\nexpect area(ramp) ~= 50",
    exactly_one=(("length", "u", "v"),),
)
def line_to(*, angle: Angle, length: Size | None = None, u: Length | None = None, v: Length | None = None) -> Step:
    """In a route, a straight leg at that angle from +u, so long or up to that coordinate.

    After a `via`, it leaves on the tangent at that angle."""
    given = {"length": length, "u": u, "v": v}
    return next(Angled(kind, size, angle) for kind, size in given.items() if size is not None)


@builtin("wave = path([(0, 0), spline_to((30, 0), through=[(10, 4), (20, -4)])])\nexpect distance(wave, (10, 4)) ~= 0")
def spline_to(p: Point, *, through: list[Point]) -> Segment:
    """In a route, a smooth curve to `p` through the points."""
    return Segment(p, "spline", tuple(through))


@builtin("strut = line((0, 0, 0), (0, 3, 4))\nexpect length(strut) ~= 5")
def line(a: Point, b: Point) -> Curve:
    """A straight curve."""
    return path([Segment(a), Segment(b)])


@builtin("run = path([(0, 0, 0), (0, 0, 30), (30, 0, 30)], round=10)\nexpect length(run) ~= 40 + 5 * pi")
def path(route: list[Step], *, round: SizeOrZero | None = None, closed: bool = False) -> Curve:
    """A curve along a route of Segments. `round` is the bend radius at each corner.

    The route is written as for `polygon`, but its points may be in 3D. With `closed=true`, it goes back to its first
    point. `round` bends only corners between straight legs."""
    legs = routes.legs_of(route, closed=closed)
    return Curve(instructions.curve(paths.rounded(legs, round) if round else legs))


@builtin("edge = spline([(0, 0), (10, 5), (20, 0)])\nexpect point_at(edge, 0.5) ~= (10, 5, 0)")
def spline(points: list[Point], *, closed: bool = False) -> Curve:
    """A cubic through its points, by chord length.

    It is smooth, and passes through every point in order. With `closed=true`, it comes smoothly back to the first."""
    through = paths.distinct(paths.within_reach(points))
    if closed and same(through[0], through[-1]):
        through.pop()
    if closed and len(through) < 3:
        raise Fault("bad-route", "a closed spline needs at least three different points")
    return Curve(instructions.curve((("closed_spline" if closed else "spline", *through),)))


@builtin("coil = helix(d=20, pitch=5, turns=3)\nexpect length(coil) ~= 3 * sqrt((20 * pi)**2 + 25)", maps_over="at")
def helix(
    *,
    d: Size,
    pitch: Size,
    turns: Annotated[float, POSITIVE, Rule(lambda turns: turns <= limits.TURNS, f"at most {limits.TURNS:,}", "limit")],
    at: At = ORIGIN,
    start: Angle = 0.0,
    left: bool = False,
) -> Curve:
    """Rises around Z from `start`, measured from +X.

    `pitch` is the rise in each turn, and `at` is the centre of its foot. It is right-handed unless `left=true`."""
    matrix = vectors.compose(vectors.translation(at), vectors.rotation(vectors.Z, start, ORIGIN))
    return Curve(placed(instructions.helix(d / 2, pitch, turns, left), matrix))


@builtin("rim = outline(rect(u=30, v=10) - circle(d=4))\nexpect length(rim) ~= 80")
def outline(sketch: Sketch) -> Curve:
    """The outer boundary, on z=0.

    Holes are left out. The sketch must be in one piece, and the curve runs counter-clockwise."""
    return Curve(instructions.outline(sketch.node), sketch.style)


@builtin("rim = outline(place(circle(d=10), x=5))\nexpect centroid(rim) ~= (5, 0, 0)", "outline")
def outline_of_surface(surface: Surface) -> Curve:
    """The outer boundary."""
    return Curve(instructions.outline(surface.node), surface.style)


@builtin(_STRAIGHT + "expect length(trim(road, 0.25..0.75)) ~= 20")
def trim(curve: Curve, range: Annotated[Range, types.range_of(types.NUMBER)]) -> Curve:
    """The part between two fractions of the length.

    0 is the curve's start and 1 is its end, so `0..0.5` is its first half."""
    if not all(map(FRACTION.holds, range)) or math.isclose(*range, abs_tol=1e-9):
        raise Fault(
            "out-of-range", f"`trim` needs two different fractions in 0..1, and has {range.min:g}..{range.max:g}"
        )
    return curve.changed(instructions.trim(curve.node, *map(clamped, range)))


@builtin(_STRAIGHT + "expect length(extend(road, by=5)) ~= 50")
def extend(curve: Curve, *, by: Size) -> Curve:
    """Longer by `by` at each end, along its tangents."""
    return curve.changed(instructions.extend(curve.node, by))


@builtin(_STRAIGHT + "expect length(join([road, line((40, 10), (40, 0))])) ~= 50")
def join(curves: list[Curve]) -> Curve:
    """One curve from several that meet end to end.

    They may be in any order and run either way. The result runs as the first one does."""
    if not curves:
        raise Fault("empty-list", "there are no curves to join")
    return curves[0].changed(instructions.join([curve.node for curve in curves]))


def clamped(fraction: float) -> float:
    return min(max(float(fraction), 0.0), 1.0)


def _samples(context: Context, curve: Curve, *fractions: float) -> Any:
    return context.measure(instructions.measure("curve_at", [curve.node], fractions=tuple(map(clamped, fractions))))


@builtin(_STRAIGHT + "expect point_at(road, 0.25) ~= (10, 0, 0)")
def point_at(context: Context, curve: Curve, t: Fraction) -> Point:
    """The point at a fraction of the length.

    `t` is 0 at the curve's start and 1 at its end."""
    return Point(*_samples(context, curve, t)[0]["point"])


@builtin(_STRAIGHT + "expect tangent_at(road, 0.5) ~= X")
def tangent_at(context: Context, curve: Curve, t: Fraction) -> Direction:
    """The direction of travel at a fraction of the length."""
    return vectors.direction(_samples(context, curve, t)[0]["tangent"])


@builtin("expect 1 / curvature(outline(circle(r=5)), 0.3) ~= 5mm")
def curvature(context: Context, curve: Curve, t: Fraction) -> Annotated[float, types.CURVATURE]:
    """One over the bend radius at a fraction of the length. Compare it as `curvature(c, t) < 1 / 5mm`."""
    return float(_samples(context, curve, t)[0]["curvature"])


@builtin(_STRAIGHT + "expect divide(road, 3) ~= [(0, 0), (20, 0), (40, 0)]")
def divide(context: Context, curve: Curve, n: Count) -> list[Point]:
    """`n` evenly spaced points. On an open curve both ends are among them."""
    check_length(n)
    gaps = n if context.measure(instructions.measure("closed", [curve.node])) else max(n - 1, 1)
    return [Point(*sample["point"]) for sample in _samples(context, curve, *(index / gaps for index in range(n)))]
