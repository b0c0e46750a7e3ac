"""Surfaces"""

import math
from typing import Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.curves import clamped
from pacdsl.compiler.declare import Context, Count, Fraction, Length, Reach, builtin
from pacdsl.compiler.members import members
from pacdsl.compiler.placement import ONE_PLANE, placed, plane_of, span_of
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import Curve, Mesh, Range, Sketch, Solid, Surface, check_length
from pacdsl.compiler.vectors import Direction, Plane, Point, Point2
from pacdsl.dsl import types

_WALL = "wall = extrude(line((0, 0), (40, 0)), by=(0, 0, 10))\n"
_DRUM = "drum = extrude(outline(circle(r=5)), by=(0, 0, 10))\n"


@builtin(_WALL + "expect bounds(thicken(wall, by=2)).min ~= (0, -2, 0)")
def thicken(surface: Surface, *, by: Reach | Range) -> Solid:
    """A solid `by` thick, along the normal. A Range, such as `-3..1`, says from where to where.

    A negative `by` thickens behind the surface."""
    node = surface.node
    if isinstance(by, Range):
        (near, far), thickness = sorted(by, key=abs), span_of("by", by, 0.0)
        node = instructions.offset(node, near, "sharp") if abs(near) > TOUCHING else node
        by = math.copysign(thickness, far - near)
    return Solid(instructions.thicken(node, by), surface.style)


@builtin(_WALL + "expect volume(thicken(panels(wall, 4, 1), by=-3..1)[0]) ~= 400", "thicken")
def thicken_all(surfaces: list[Surface], *, by: Reach | Range) -> list[Solid]:
    """A solid for each.

    It suits the lists that `wrap` and `panels` give."""
    return [thicken(surface, by=by) for surface in surfaces]


@builtin("sail = surface(path([(0, 0, 0), (30, 0, 0), (0, 0, 20)], closed=true))\nexpect area(sail) ~= 300")
def surface(curve: Curve) -> Surface:
    """Fills a closed curve, flat or not.

    A curve that isn't flat gets a smooth patch. From the surface's front, the curve runs counter-clockwise."""
    return Surface(instructions.patch(curve.node), curve.style)


@builtin(_DRUM + "label = wrap(rect(u=20, v=4), onto=drum)\nexpect area(label) ~= 80")
def wrap(context: Context, sketch: Sketch, *, onto: Surface, u: Fraction = 0.5, v: Fraction = 0.5) -> list[Surface]:
    """Lays each piece on a surface, with the origin at (u, v).

    Lengths are measured along u and v from there, so it is exact on a cylinder. The results face as the surface does;
    `thicken` them to emboss or cut. The sketch may cross a seam, but running off an edge is an error."""
    wrapped = instructions.wrap(onto.node, sketch.node, clamped(u), clamped(v))
    return [Surface(piece, sketch.style) for piece in members(context, wrapped)]


@builtin(_DRUM + "expect length(isocurve(drum, v=0.3)) ~= 10 * pi", exactly_one=(("u", "v"),))
def isocurve(surface: Surface, *, u: Fraction | None = None, v: Fraction | None = None) -> Curve:
    """The curve at that fraction of u or v.

    It passes through the points of `point_at`. Where the surface has been cut away, so has the curve."""
    return Curve(instructions.isocurve(surface.node, int(u is None), clamped(u or v or 0.0)), surface.style)


@builtin(_WALL + _DRUM + "expect length(intersect(wall, drum)) ~= 10")
def intersect(context: Context, a: Surface, b: Surface) -> list[Curve]:
    """Where they meet, if anywhere. For solids, use `&`."""
    return [Curve(curve, a.style) for curve in members(context, instructions.intersection_curves(a.node, b.node))]


@builtin(_DRUM + "expect intersect(line((-9, 3, 1), (9, 3, 1)), drum) ~= [(-4, 3, 1), (4, 3, 1)]", "intersect")
def intersect_curve(context: Context, a: Curve, b: Curve | Surface | Mesh) -> list[Point]:
    """Crossings, in order along the curve.

    Where the two run together, the ends of that stretch count. The list may be empty."""
    return [Point(*point) for point in context.measure(instructions.measure("crossings", [a.node, b.node]))]


@builtin(_DRUM + "expect intersect(drum, line((0, 3, 1), (9, 3, 1))) ~= [(4, 3, 1)]", "intersect")
def intersect_with_curve(context: Context, a: Surface | Mesh, b: Curve) -> list[Point]:
    """The same crossings.

    The curve may come first or second. The points are in order along it."""
    return intersect_curve(context, b, a)


@builtin(
    "expect corners(rect(u=0..4, v=0..2)) ~= [(0, 0), (4, 0), (4, 2), (0, 2)]",
    result_rule=lambda call: types.list_of(types.POINT2 if call.types["shape"] == types.SKETCH else types.POINT),
)
def corners(context: Context, shape: Curve | Surface | Sketch) -> list[Point]:
    """Where the outline turns by over 1deg, counter-clockwise.

    A sketch gives `[Point2]`. A curve's are in its own order, and an open one's ends count. A four-cornered surface's
    begin at its (0, 0). Holes are left out, and a shape in pieces gives those of each piece in turn."""
    pieces = members(context, instructions.pieces(shape.node))
    rims = pieces if isinstance(shape, Curve) else [instructions.outline(piece) for piece in pieces]
    found = context.measure(instructions.measure("corners", rims + pieces if isinstance(shape, Surface) else rims))
    points: list[Any] = [Point2(*point[:2]) if isinstance(shape, Sketch) else Point(*point) for point in found]
    return points


@builtin(_DRUM + "expect volume(cap(drum)) ~= pi * 250")
def cap(surface: Surface) -> Solid:
    """A solid, by closing each planar opening.

    Each opening must be flat, as the ends of a tube are."""
    return Solid(instructions.cap(surface.node), surface.style)


@builtin(_WALL + "expect normal_at(flip(wall), 0.5, 0.5) ~= Y")
def flip(surface: Surface) -> Surface:
    """The same surface, facing the other way."""
    return surface.changed(instructions.flip(surface.node))


@builtin(_WALL + "expect centroid(panels(wall, 4, 2)[1]) ~= (15, 0, 2.5)")
def panels(context: Context, surface: Surface, nu: Count, nv: Count) -> list[Surface]:
    """A grid of patches at equal fractions of length, u running fastest. Those of a trimmed surface are trimmed, and
    empty ones are left out.

    There are `nu` patches along u and `nv` along v."""
    check_length(nu * nv)
    grid = instructions.panels(surface.node, nu, nv)
    return [surface.changed(panel) for panel in members(context, grid)]


@builtin(_DRUM + "expect length(section(drum, z=4)) ~= 10 * pi", "section", **ONE_PLANE)
def section_of_surface(
    context: Context,
    surface: Surface,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    on: Plane | None = None,
) -> list[Curve]:
    """The curves where a plane passes through a surface."""
    return section_curves(context, surface, plane_of(x, y, z, on))


def section_curves(context: Context, shape: Surface | Mesh, plane: Plane) -> list[Curve]:
    curves = instructions.section(placed(shape.node, vectors.inverse(plane.matrix)))
    return [Curve(placed(curve, plane.matrix), shape.style) for curve in members(context, curves)]


def _sample(context: Context, surface: Surface, u: float, v: float) -> Any:
    return context.measure(instructions.measure("surface_at", [surface.node], fractions=((clamped(u), clamped(v)),)))[0]


@builtin(_WALL + "expect point_at(wall, 0.25, 1) ~= (10, 0, 10)", "point_at")
def point_on_surface(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Point:
    """The point at fractions of the length along (u) and across (v) the section curves.

    Both run from 0 to 1. The section curves are those that the surface was extruded, revolved or lofted from."""
    return Point(*_sample(context, surface, u, v)["point"])


@builtin(_WALL + "expect normal_at(wall, 0.5, 0.5) ~= -Y")
def normal_at(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Direction:
    """The normal, u × v: outward on a closed surface.

    `u` and `v` are fractions, as for `point_at`."""
    return vectors.direction(_sample(context, surface, u, v)["normal"])


@builtin(_WALL + "expect centroid(place(circle(d=2), on=plane_at(wall, 0.5, 0.5))) ~= (20, 0, 5)")
def plane_at(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Plane:
    """The tangent plane, with its u along the surface's.

    It touches the surface at the fractions `u` and `v`, as for `point_at`. Use it with `place`, `extrude(on=)` or
    `orient` to stand something on the surface."""
    found = _sample(context, surface, u, v)
    return vectors.plane_with(Point(*found["point"]), vectors.direction(found["normal"]), found["u_direction"])
