"""Measurements"""

import math
from typing import Annotated, Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import Angle, Area, Context, Length, Rule, Volume, builtin
from pacdsl.compiler.hole_memory import overlap_of
from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.compiler.materials import densities_of
from pacdsl.compiler.values import Bounds, Curve, Mesh, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import Point, Point2
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type

_BLOCK = "block = box(x=40, y=20, z=10)\n"
_ANY = (*types.GEOMETRY, types.POINT2, types.POINT)
Anything = Annotated[Any, types.one_of(*_ANY, *map(types.list_of, _ANY))]
Solids = Solid | list[Solid]
Bulk = Solid | Mesh | list[Solid | Mesh]


def _total(context: Context, name: instructions.Measurement, shape: Any) -> float:
    nodes = [leaf.node for leaf in leaves(shape)]
    return float(context.measure(instructions.measure(name, nodes))) if nodes else 0.0


def at_least_one(shape: Any) -> list[Any]:
    if not (found := leaves(shape)):
        raise Fault("empty-list", "this list is empty, so there is nothing to measure")
    return found


def _flat_or(flat: Type, spatial: Type) -> Any:
    def rule(call: KnownArguments) -> Type:
        return flat if call.types["shape"].innermost.name in ("Sketch", "Point2") else spatial

    return rule


def _like(shape: Any, point: vectors.Triple) -> Any:
    return Point2(point[0], point[1]) if isinstance(leaves(shape)[0], Sketch | Point2) else Point(*point)


@builtin(_BLOCK + "expect volume(block) ~= 8cm3")
def volume(context: Context, shape: Bulk) -> Volume:
    """The volume; of a list, the total.

    Members that overlap are each counted whole. Take their `union` first to count that material once."""
    return _total(context, "volume", shape)


@builtin(_BLOCK + "expect area(block) ~= 2800")
def area(context: Context, shape: Bulk | Surface | Sketch | list[Surface] | list[Sketch]) -> Area:
    """The area; of a solid, its whole surface; of a list, the total."""
    return _total(context, "area", shape)


@builtin("expect length(rect(u=30, v=10)) ~= 80 and length((3, 4)) == 5")
def length(
    context: Context, shape: Curve | Sketch | Surface | Point | list[Curve] | list[Sketch] | list[Surface]
) -> Length:
    """The length of a curve, or of a sketch's or a surface's boundary. Of a point, its distance from the origin."""
    return math.hypot(*shape) if isinstance(shape, Point) else _total(context, "length", shape)


@builtin(_BLOCK + "expect centroid(block) ~= (0, 0, 5)", result_rule=_flat_or(types.POINT2, types.POINT))
def centroid(context: Context, shape: Anything) -> Point:
    """The centre of mass, by density if every member has one. Of a sketch it is a Point2."""
    found = at_least_one(shape)
    if isinstance(found[0], Shape):
        nodes = [member.node for member in found]
        centre = context.measure(instructions.measure("centroid", nodes, densities=densities_of(found)))
    else:
        centre = [math.fsum(parts) / len(found) for parts in zip(*found, strict=True)]
    point: Point = _like(shape, centre)
    return point


@builtin(_BLOCK + "expect size(block) ~= (40, 20, 10)")
def size(context: Context, shape: Anything) -> Point:
    """The width, depth and height of the bounds.

    They are along X, Y and Z, and are read as `.x`, `.y` and `.z`."""
    low, high, _ = bounds(context, shape)
    return Point(*vectors.subtract(vectors.vec(high), vectors.vec(low)))


@builtin(_BLOCK + "expect bounds(block).max.z ~= 10", result_rule=_flat_or(types.BOUNDS2, types.BOUNDS))
def bounds(context: Context, shape: Anything) -> Bounds:
    """The tight box around it, as `.min`, `.max` and `.center`."""
    found = at_least_one(shape)
    if isinstance(found[0], Shape):
        low, high = context.measure(instructions.measure("bounds", [member.node for member in found]))
    else:
        low, high = ([extreme(parts) for parts in zip(*found, strict=True)] for extreme in (min, max))
    middle = [(a + b) / 2 for a, b in zip(low, high, strict=True)]
    return Bounds(*(_like(shape, corner) for corner in (low, high, middle)))


@builtin(_BLOCK + "expect distance(block, (0, 0, 25)) ~= 15")
def distance(context: Context, a: Anything, b: Anything) -> Length:
    """The least distance. It is 0 when they touch or overlap. A sketch lies on z=0.

    Each of `a` and `b` is a shape, a point, or a list of them."""
    parties = at_least_one(a), at_least_one(b)
    nodes = [[member.node for member in party if isinstance(member, Shape)] for party in parties]
    points = tuple(tuple(vectors.vec(member) for member in party if not isinstance(member, Shape)) for party in parties)
    if all(points):
        context.spend(len(points[0]) * len(points[1]))
        return min(math.dist(here, there) for here in points[0] for there in points[1])
    return float(
        context.measure(instructions.measure("distance", nodes[0] + nodes[1], first=len(nodes[0]), points=points))
    )


@builtin(_BLOCK + "expect contains(block, (0, 0, 5)) and not contains(block, (0, 0, 11))")
def contains(context: Context, solid: Solid | Sketch | Mesh, point: Point | list[Point]) -> bool:
    """Whether the point, or each of a list, is inside or on the boundary."""
    points = tuple(map(vectors.vec, at_least_one(point)))
    return all(context.measure(instructions.measure("contains", [solid.node], points=points)))


@builtin(_BLOCK + "expect overlap(block, move(block, z=9)) ~= 800")
def overlap(context: Context, a: Bulk, b: Bulk) -> Volume:
    """The volume that they share. A screw in a hole that has its `thread` shares none."""
    first, second = at_least_one(a), at_least_one(b)
    return float(context.measure(overlap_of(first + second, len(first), context.measure)))


@builtin(_BLOCK + "expect overlap(repeat(block, 3, by=(0, 0, 10))) ~= 0", "overlap")
def worst_overlap(context: Context, list: list[Solid | Mesh], *, ignore: Bulk | None = None) -> Volume:
    """That of the worst pair, leaving out pairs with a member in `ignore`.

    It finds the two members that share the most, and gives that volume. So `expect overlap(parts) ~= 0` checks an
    assembly for clashes, and names the pair if there is one. List a press fit in `ignore`."""
    solids = _without(context, list, leaves(ignore)) if ignore else list
    return float(context.measure(overlap_of(solids, None, context.measure))) if len(solids) > 1 else 0.0


def _without(context: Context, solids: list[Solid | Mesh], ignored: list[Shape]) -> list[Solid | Mesh]:
    """A solid that isn't in the list itself stands for its moved copies there, as when its assembly has been moved."""
    keys = {solid.node.key for solid in ignored}
    absent = keys - {solid.node.key for solid in solids}
    kept, matched = [], set[str]()
    for solid in solids:
        original = solid.node
        while original.op is TRANSFORM and original.key not in absent:
            original = original.inputs[0]
        if original.key in absent:
            matched.add(original.key)
        elif solid.node.key not in keys:
            kept.append(solid)
    if missing := len(absent - matched):
        message = f"{missing} of the solids in `ignore` {'is' if missing == 1 else 'are'} not in the list"
        context.warn(Fault("not-ignored", message, "give the solids as they are in the list", severity="warning"))
    return kept


@builtin(_BLOCK + "expect min_wall(shell(block, wall=2, open=faces(side=Z))) ~= 2")
def min_wall(context: Context, solid: Solids) -> Length:
    """The least distance through material: between faces opposed within 30deg, or from a drill point, groove or
    countersink to a face that it doesn't touch.

    Use it to claim that no wall is too thin, as in `expect min_wall(part) >= 2mm`. If that fails, the message says
    where the thinnest wall is."""
    return min(
        float(context.measure(instructions.measure("min_wall", [member.node]))) for member in at_least_one(solid)
    )


@builtin(
    "roof = place(rect(u=4m, v=4m), z=3m)\nexpect sun_hours(roof, latitude=45deg, day=80) ~= 12 within 0.3",
    result_rule=lambda call: types.list_of(types.NUMBER, call.types["surfaces"].depth),
)
def sun_hours(
    context: Context,
    surfaces: Surface | Mesh | list[Surface | Mesh],
    *,
    latitude: Annotated[
        Angle, Rule(lambda angle: abs(angle) <= math.pi / 2 + 1e-9, "in -90deg..90deg", "out-of-range")
    ],
    day: Annotated[int, Rule(lambda day: 1 <= day <= 365, "in 1..365", "out-of-range")] | None = None,
    shade: Solid | Surface | Mesh | list[Solid | Surface | Mesh] | None = None,
) -> list[float] | float:
    """Hours of direct sun in a day on the front of each surface, averaged over it: on `day`, or as the year's mean. +Y
    is north. The surfaces shade each other.

    `day` is the day of the year, from 1 to 365. `shade` is other geometry that casts shadows. A list of surfaces gives
    a list of hours."""
    lit = [surface.node for surface in at_least_one(surfaces)]
    nodes = lit + [leaf.node for leaf in leaves(shade or [])]
    hours: list[float] = context.measure(
        instructions.measure("sun_hours", nodes, first=len(lit), latitude=latitude, day=day)
    )
    return list(hours) if isinstance(surfaces, list) else hours[0]
