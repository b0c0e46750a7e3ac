"""Sketches"""

import math
from typing import Annotated

from pacdsl.compiler import instructions, outlines, paths, routes, vectors
from pacdsl.compiler.declare import At2, Context, Length, Rule, Size, SizeOrZero, builtin
from pacdsl.compiler.instructions import Loop, Vec
from pacdsl.compiler.placement import ONE_PLANE, centred, placed, plane_of, same
from pacdsl.compiler.routes import Step
from pacdsl.compiler.self_intersection import check_simple
from pacdsl.compiler.text import Align, lettering, strokes
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.typefaces import outline_typeface, stroke_typeface
from pacdsl.compiler.values import Curve, Range, Segment, Sketch, Solid, Surface, check_length
from pacdsl.compiler.vectors import ORIGIN2, Direction, Plane, Point, Point2
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_length, show_point


def _sketch(outline: Loop, at: vectors.Triple = ORIGIN2) -> Sketch:
    return Sketch(placed(instructions.region(outline), vectors.translation(at)))


@builtin("washer = circle(d=20) - circle(d=10)\nexpect area(washer) ~= pi * 75", maps_over="at")
def circle(*, d: Size, at: At2 = ORIGIN2) -> Sketch:
    """A disc."""
    return _sketch(outlines.ring(d / 2), at)


@builtin("oval = ellipse(u=40, v=20)\nexpect area(oval) ~= pi * 20 * 10", maps_over="at")
def ellipse(*, u: Size, v: Size, at: At2 = ORIGIN2) -> Sketch:
    """An ellipse. `u` and `v` are full widths."""
    return _sketch(outlines.ring(u / 2) if u == v else (("ellipse", (0.0, 0.0, 0.0), u / 2, v / 2),), at)


@builtin("card = rect(u=0..40, v=20, round=3)\nexpect area(card) ~= 800 - (4 - pi) * 9", maps_over="at")
def rect(*, u: Size | Range, v: Size | Range, round: SizeOrZero | None = None, at: At2 = ORIGIN2) -> Sketch:
    """A rectangle. A Length is centred on `at`. `round` is the corners' radius.

    `u` and `v` are its sides. Either may be a Range, such as `u=0..40`, which says where it starts and ends."""
    (middle_u, width), (middle_v, height) = centred("u", u, at.x), centred("v", v, at.y)
    largest = min(width, height) / 2
    if round and round > largest * (1 + 1e-9):
        message = f"round={show_length(round)} doesn't fit a side of {show_length(2 * largest)}"
        raise Fault("doesnt-fit", f"{message}; the largest is {show_length(largest)}")
    outline = outlines.rectangle(width, height)
    return _sketch(paths.rounded(outline, round) if round else outline, (middle_u, middle_v))


@builtin("head = ngon(6, flats=13)\nexpect size(head).y ~= 13", maps_over="at", exactly_one=(("d", "flats"),))
def ngon(
    n: Annotated[int, Rule(lambda sides: sides >= 3, "3 or more", "too-few")],
    *,
    d: Size | None = None,
    flats: Size | None = None,
    at: At2 = ORIGIN2,
) -> Sketch:
    """A regular polygon with a corner on +u. `d` is across corners; `flats` is the inscribed circle's diameter.

    For an even `n`, `flats` is the size across the flats, as of a spanner."""
    check_length(n)
    radius = (d or (flats or 0) / math.cos(math.pi / n)) / 2
    turns = (vectors.cos_sin(math.tau * index / n) for index in range(n))
    return _sketch(outlines.corners([(radius * cosine, radius * sine) for cosine, sine in turns]), at)


@builtin("opening = slot(from=(-10, 0), to=(10, 0), d=6)\nexpect size(opening) ~= (26, 6)")
def slot(*, from_: Point2, to: Point2, d: Size, center: Point2 | None = None) -> Sketch:
    """`from` and `to` are the centres of its round ends. With `center`, it follows the shorter arc.

    `d` is its width, so a straight slot is `d` longer than the distance between those centres. The arc is about
    `center`. For half a turn or more, add two slots."""
    if same(from_, to):
        return _sketch(outlines.ring(d / 2), to)
    if center:
        return _arc_slot(from_, to, center, d / 2)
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


def _arc_slot(start: Point2, end: Point2, centre: Point2, r: float) -> Sketch:
    try:
        leg = paths.arc(vectors.vec(start), vectors.vec(end), vectors.vec(centre), about=True)
    except Fault as fault:
        hint = "put both ends on one circle, less than half of it apart; add two slots to go further"
        raise Fault(fault.code, fault.message, hint, place=fault.place) from None
    a, middle, b = (complex(*point[:2]) - complex(*centre) for point in leg[1:])
    if r > abs(middle) - CLEARANCE:
        message = f"d={show_length(2 * r)} reaches the slot's centre; it must be under {show_length(2 * abs(middle))}"
        raise Fault("doesnt-fit", message)
    a, b = (a, b) if (b / a).imag > 0 else (b, a)

    def beside(point: complex, way: complex) -> Vec:
        moved = point + r * way * point / abs(point)
        return moved.real, moved.imag, 0.0

    outline = (
        ("arc", beside(a, 1), beside(middle, 1), beside(b, 1)),
        ("arc", beside(b, 1), beside(b, 1j), beside(b, -1)),
        ("arc", beside(b, -1), beside(middle, -1), beside(a, -1)),
        ("arc", beside(a, -1), beside(a, -1j), beside(a, 1)),
    )
    return _sketch(outline, centre)


@builtin("gusset = polygon([(0, 0), (30, 0), (0, 20)])\nexpect area(gusset) ~= 300")
def polygon(route: list[Step], *, round: SizeOrZero | None = None) -> Sketch:
    """The region inside a route of Segments. It closes itself. `round` is the corners' radius.

    A route is a list that starts with a point. Each further point is a straight leg, and `line_to`, `arc_to`, `via` and
    `spline_to` give other legs. The outline must not cross itself."""
    points = [point for step in route if isinstance(step, Segment) for point in (step.end, *step.via)]
    if lifted := [point for point in points if abs(point.z) > TOUCHING]:
        raise Fault("not-flat", f"{show_point(lifted[0])} is off the sketch's plane", "a polygon's points are `(u, v)`")
    outline = routes.legs_of(route, closed=True)
    try:
        check_simple(outline)
    except Fault as fault:
        if all(step.kind != "via" for step in route):
            raise
        hint = "go once round, and give `cw=true` to just those `via` circles at which the route turns right"
        raise Fault(fault.code, fault.message, hint, place=fault.place) from None
    if not round:
        return _sketch(outline)
    if any(leg[0] != "line" for leg in outline):
        return Sketch(instructions.round_corners(instructions.region(outline), round, None))
    outline = paths.rounded(outline, round)
    check_simple(outline)
    return _sketch(outline)


@builtin("link = hull(circle(d=10, at=[(0, 0), (30, 0)]))\nexpect area(link) ~= 300 + pi * 25")
def hull(shapes: list[Sketch] | list[Point2]) -> Sketch:
    """The convex hull.

    This is what a tight band round the sketches or the points would enclose. It is made of the sketches' own curves,
    and true tangents between them."""
    if not shapes:
        raise Fault("empty-list", "there is nothing to take the hull of")
    if sketches := [shape for shape in shapes if isinstance(shape, Sketch)]:
        return sketches[0].changed(instructions.hull([shape.node for shape in sketches]))
    corners = outlines.convex_corners(paths.within_reach([point for point in shapes if isinstance(point, Point2)]))
    if len(corners) < 3:
        raise Fault("no-area", "these points are collinear, so their hull has no area", "move one off their line")
    return _sketch(outlines.corners(corners))


def _lettering_type(call: KnownArguments) -> Type:
    if "stroke" in call.types and "stroke" not in call.literals:
        raise Fault(
            "type-mismatch", "`stroke` must be written out, since the type depends on it", "write `stroke=true`"
        )
    if call.literals.get("stroke") and "font" in call.types:
        raise Fault("conflicting-arguments", "a font file has outlines, not strokes", "remove `font=` or `stroke=`")
    one = types.list_of(types.CURVE) if call.literals.get("stroke") else types.SKETCH
    return types.list_of(one) if "at" in call.types and call.types["at"].depth else one


@builtin('label = text("HEL", height=8)\nexpect size(label).y ~= 8', maps_over="at", result_rule=_lettering_type)
def text(
    context: Context,
    string: str,
    *,
    height: Size,
    at: At2 = ORIGIN2,
    font: str | None = None,
    align: Align = "center",
    stroke: bool = False,
) -> Sketch | list[Curve]:
    """Lettering centred on `at`, with capitals `height` tall. Reads correctly from +Z, -Y and +X. `font` is a file.
    `stroke` gives curves.

    The font is DejaVu Sans Bold, or a .ttf or .otf file beside the plan. With `align`, each line's ink starts or ends
    at `at` instead; the whole is still centred on it from top to bottom. With `stroke=true` the letters are single
    strokes for engraving a label, in Hershey's Roman Simplex."""
    if stroke:
        return [Curve(node) for node in strokes(string, stroke_typeface(), height, at, align)]
    path = None if font is None else context.locate(font)
    typeface = outline_typeface(path, context.host.digest(path)) if path else outline_typeface()
    return Sketch(lettering(string, typeface, height, at, align))


@builtin("lot = sketch(path([(0, 0, 5), (20, 0, 5), (0, 10, 5)], closed=true))\nexpect area(lot) ~= 100")
def sketch(curve: Curve) -> Sketch:
    """The region inside a closed curve that lies parallel to XY."""
    return Sketch(instructions.fill(curve.node), curve.style)


@builtin("ring = sketch([outline(circle(d=20)), outline(circle(d=10))])\nexpect area(ring) ~= pi * 75", "sketch")
def sketch_of_curves(curves: list[Curve]) -> Sketch:
    """Fills them. One inside another is a hole.

    The curves lie parallel to XY, at any heights. Each is closed, or joins others end to end in a loop."""
    if not curves:
        raise Fault("empty-list", "there are no curves to fill")
    return Sketch(instructions.fill_curves([curve.node for curve in curves]), curves[0].style)


@builtin("side = find(box(x=40, y=20, z=10), faces(side=X))[0]\nexpect size(sketch(side)) ~= (20, 10)", "sketch")
def sketch_of_surface(context: Context, surface: Surface, *, on: Plane | None = None) -> Sketch:
    """A flat surface, with its holes.

    This turns a face that `find` gives into a sketch. The result is in the (u, v) of `on`, which must be parallel to
    the surface. Without `on`, a surface that is square to an axis keeps its other two coordinates, and any other takes
    those of `plane(normal=its normal)`."""
    if on is None:
        on = vectors.across(vectors.direction(context.measure(instructions.measure("flat_normal", [surface.node]))))
    return Sketch(instructions.flatten(placed(surface.node, vectors.inverse(on.matrix))), surface.style)


@builtin("waist = section(sphere(d=10), z=3)\nexpect area(waist) ~= pi * 16", **ONE_PLANE)
def section(
    solid: Solid, *, x: Length | None = None, y: Length | None = None, z: Length | None = None, on: Plane | None = None
) -> Sketch:
    """Where a plane passes through a solid, in the plane's (u, v).

    `z=5` is the plane at that height, and gives a sketch in (x, y). `y=` gives one in (x, z), and `x=` in (y, z)."""
    return Sketch(instructions.section(placed(solid.node, vectors.inverse(plane_of(x, y, z, on).matrix))), solid.style)


@builtin("side = shadow(torus(ring_r=10, tube_d=4), toward=Y)\nexpect area(side) ~= 80 + 4 * pi")
def shadow(solid: Solid, *, toward: Direction = vectors.DOWN) -> Sketch:
    """Its outline seen that way, with through holes.

    The sketch's (u, v) are the two coordinates across that axis, whichever way `toward` points along it. Holes that can
    be seen through stay open."""
    return Sketch(instructions.shadow(placed(solid.node, vectors.inverse(vectors.across(toward).matrix))), solid.style)


@builtin("lid = place(circle(d=10), y=4)\nexpect centroid(lid) ~= (0, 4, 0)", **ONE_PLANE)
def place(
    sketch: Sketch,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    on: Plane | None = None,
) -> Surface:
    """A sketch as a planar surface.

    This gives a sketch a position in space, as `loft` needs. Its (u, v) become (x, y) at `z=`, (x, z) at `y=` and (y,
    z) at `x=`, or those of the Plane `on`."""
    return Surface(placed(sketch.node, plane_of(x, y, z, on).matrix, "surface"), sketch.style)
