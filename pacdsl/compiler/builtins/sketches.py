"""Sketches"""

import math
from typing import Annotated

from pacdsl.compiler import instructions, outlines, paths, vectors
from pacdsl.compiler.declare import At2, Context, Length, Rule, Size, SizeOrZero, builtin
from pacdsl.compiler.instructions import Loop
from pacdsl.compiler.instructions.sketches import fill_curves, flatten
from pacdsl.compiler.placement import ONE_PLANE, centred, placed, plane_of, same
from pacdsl.compiler.self_intersection import check_simple
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import Curve, Range, Segment, Sketch, Solid, Surface, check_length
from pacdsl.compiler.vectors import ORIGIN2, Plane, Point, Point2
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point


def _sketch(outline: Loop, at: vectors.Triple = ORIGIN2) -> Sketch:
    return Sketch(placed(instructions.region(outline), vectors.translation(at)))


@builtin("washer = circle(d=20) - circle(d=10)\nexpect area(washer) ~= pi * 75", each="at")
def circle(*, d: Size, at: At2 = ORIGIN2) -> Sketch:
    """A disc."""
    return _sketch(outlines.ring(d / 2), at)


@builtin("oval = ellipse(u=40, v=20)\nexpect area(oval) ~= pi * 20 * 10", each="at")
def ellipse(*, u: Size, v: Size, at: At2 = ORIGIN2) -> Sketch:
    """`u` and `v` are full widths."""
    return _sketch(outlines.ring(u / 2) if u == v else (("ellipse", (0.0, 0.0, 0.0), u / 2, v / 2),), at)


@builtin("card = rect(u=0..40, v=20, round=3)\nexpect area(card) ~= 800 - (4 - pi) * 9", each="at")
def rect(*, u: Size | Range, v: Size | Range, round: SizeOrZero | None = None, at: At2 = ORIGIN2) -> Sketch:
    """A rectangle. A Length is centred on `at`. `round` is the corners' radius."""
    (middle_u, width), (middle_v, height) = centred("u", u, at.x), centred("v", v, at.y)
    largest = min(width, height) / 2
    if round and round > largest * (1 + 1e-9):
        message = f"round={show_length(round)} doesn't fit a side of {show_length(2 * largest)}"
        raise Fault("doesnt-fit", f"{message}; the largest is {show_length(largest)}")
    outline = outlines.rectangle(width, height)
    return _sketch(paths.rounded(outline, round) if round else outline, (middle_u, middle_v))


@builtin("head = ngon(6, flats=13)\nexpect size(head).y ~= 13", each="at", exactly_one=(("d", "flats"),))
def ngon(
    n: Annotated[int, Rule(lambda sides: sides >= 3, "3 or more", "too-few")],
    *,
    d: Size | None = None,
    flats: Size | None = None,
    at: At2 = ORIGIN2,
) -> Sketch:
    """A regular polygon with a corner on +u. `d` is across corners; `flats` is the inscribed circle's diameter."""
    check_length(n)
    radius = (d or (flats or 0) / math.cos(math.pi / n)) / 2
    turns = (vectors.cos_sin(math.tau * index / n) for index in range(n))
    return _sketch(outlines.corners([(radius * cosine, radius * sine) for cosine, sine in turns]), at)


@builtin("opening = slot(from=(-10, 0), to=(10, 0), d=6)\nexpect size(opening) ~= (26, 6)")
def slot(*, from_: Point2, to: Point2, d: Size) -> Sketch:
    """A slot with round ends. `from` and `to` are their centres."""
    if same(from_, to):
        return _sketch(outlines.ring(d / 2), to)
    half, r = math.dist(from_, to) / 2, d / 2
    a, b, c, e = (-half, -r, 0.0), (half, -r, 0.0), (half, r, 0.0), (-half, r, 0.0)
    outline = (
        ("line", a, b),
        ("arc", b, (half + r, 0.0, 0.0), c),
        ("line", c, e),
        ("arc", e, (-half - r, 0.0, 0.0), a),
    )
    way = vectors.direction((to.x - from_.x, to.y - from_.y))
    frame = vectors.plane_with(Point((from_.x + to.x) / 2, (from_.y + to.y) / 2, 0.0), vectors.Z, way)
    return Sketch(placed(instructions.region(outline), frame.matrix))


@builtin("gusset = polygon([(0, 0), (30, 0), (0, 20)])\nexpect area(gusset) ~= 300")
def polygon(route: list[Segment], *, round: SizeOrZero | None = None) -> Sketch:
    """The region inside a route of points, `arc_to` and `spline_to`. It closes itself. `round` is the corners'
    radius."""
    if lifted := [point for each in route for point in (each.end, *each.via) if abs(point.z) > TOUCHING]:
        raise Fault("not-flat", f"{show_point(lifted[0])} is off the sketch's plane", "a polygon's points are `(u, v)`")
    outline = paths.legs_of(route, closed=True)
    check_simple(outline)
    if not round:
        return _sketch(outline)
    if any(leg[0] != "line" for leg in outline):
        return Sketch(instructions.round_corners(instructions.region(outline), round, None))
    outline = paths.rounded(outline, round)
    check_simple(outline)
    return _sketch(outline)


@builtin('label = text("HEL", height=8)\nexpect size(label).y ~= 8', each="at")
def text(string: str, *, height: Size, at: At2 = ORIGIN2) -> Sketch:
    """Lettering in DejaVu Sans Bold, centred on `at`. `height` is that of capitals. Reads correctly
    from +Z, -Y and +X."""
    from pacdsl.compiler.text import lettering

    return Sketch(lettering(string, height, at))


@builtin("lot = sketch(path([(0, 0, 5), (20, 0, 5), (0, 10, 5)], closed=true))\nexpect area(lot) ~= 100")
def sketch(curve: Curve) -> Sketch:
    """The region inside a closed curve that lies parallel to XY."""
    return Sketch(instructions.fill(curve.node), curve.style)


@builtin("ring = sketch([outline(circle(d=20)), outline(circle(d=10))])\nexpect area(ring) ~= pi * 75", "sketch")
def sketch_of_curves(curves: list[Curve]) -> Sketch:
    """One inside another is a hole.

    The curves lie parallel to XY, at any heights. Each is closed, or joins others end to end in a loop."""
    if not curves:
        raise Fault("empty-list", "there are no curves to fill")
    return Sketch(fill_curves([curve.node for curve in curves]), curves[0].style)


@builtin("side = find(box(x=40, y=20, z=10), faces(side=X))[0]\nexpect size(sketch(side)) ~= (20, 10)", "sketch")
def sketch_of_surface(context: Context, surface: Surface, *, on: Plane | None = None) -> Sketch:
    """A flat surface, with its holes.

    It is in the (u, v) of `on`, which must be parallel to it. Without `on`, it is in those of the axis that it is
    square to, or else in those of `plane(normal=its normal)`."""
    if on is None:
        on = vectors.across(vectors.direction(context.measure(instructions.measure("flat_normal", [surface.node]))))
    return Sketch(flatten(placed(surface.node, vectors.inverse(on.matrix))), surface.style)


@builtin("waist = section(sphere(d=10), z=3)\nexpect area(waist) ~= pi * 16", **ONE_PLANE)
def section(
    solid: Solid, *, x: Length | None = None, y: Length | None = None, z: Length | None = None, on: Plane | None = None
) -> Sketch:
    """Where a plane passes through a solid, in the plane's (u, v)."""
    return Sketch(instructions.section(placed(solid.node, vectors.inverse(plane_of(x, y, z, on).matrix))), solid.style)


@builtin("lid = place(circle(d=10), y=4)\nexpect centroid(lid) ~= (0, 4, 0)", **ONE_PLANE)
def place(
    sketch: Sketch,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    on: Plane | None = None,
) -> Surface:
    """A sketch as a planar surface."""
    return Surface(placed(sketch.node, plane_of(x, y, z, on).matrix, "surface"), sketch.style)
