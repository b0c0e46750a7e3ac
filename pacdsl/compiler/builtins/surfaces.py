"""Surfaces"""

from typing import Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.curves import clamped
from pacdsl.compiler.declare import Context, Count, Fraction, Length, Reach, builtin
from pacdsl.compiler.members import members
from pacdsl.compiler.placement import ONE_PLANE, placed, plane_of
from pacdsl.compiler.values import Curve, Solid, Surface, check_length
from pacdsl.compiler.vectors import Direction, Plane, Point

_WALL = "wall = extrude(line((0, 0), (40, 0)), by=(0, 0, 10))\n"
_DRUM = "drum = extrude(outline(circle(r=5)), by=(0, 0, 10))\n"


@builtin(_WALL + "expect bounds(thicken(wall, by=2)).min ~= (0, -2, 0)")
def thicken(surface: Surface, *, by: Reach) -> Solid:
    """A solid `by` thick, along the normal."""
    return Solid(instructions.thicken(surface.node, by), surface.style)


@builtin(_DRUM + "expect volume(cap(drum)) ~= pi * 250")
def cap(surface: Surface) -> Solid:
    """A solid, by closing each planar opening."""
    return Solid(instructions.cap(surface.node), surface.style)


@builtin(_WALL + "expect normal_at(flip(wall), 0.5, 0.5) ~= Y")
def flip(surface: Surface) -> Surface:
    """The same surface, facing the other way."""
    return surface.changed(instructions.flip(surface.node))


@builtin(_WALL + "expect centroid(panels(wall, 4, 2)[1]) ~= (15, 0, 2.5)")
def panels(context: Context, surface: Surface, nu: Count, nv: Count) -> list[Surface]:
    """A grid of patches at equal fractions of length, u running fastest. Those of a trimmed surface are trimmed, and
    empty ones are left out."""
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
    frame = plane_of(x, y, z, on).matrix
    curves = instructions.section(placed(surface.node, vectors.inverse(frame)))
    return [Curve(placed(each, frame), surface.style) for each in members(context, curves)]


def _sample(context: Context, surface: Surface, u: float, v: float) -> Any:
    return context.measure(instructions.measure("surface_at", [surface.node], fractions=((clamped(u), clamped(v)),)))[0]


@builtin(_WALL + "expect point_at(wall, 0.25, 1) ~= (10, 0, 10)", "point_at")
def point_on_surface(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Point:
    """The point at fractions of the length along (u) and across (v) the section curves."""
    return Point(*_sample(context, surface, u, v)["point"])


@builtin(_WALL + "expect normal_at(wall, 0.5, 0.5) ~= -Y")
def normal_at(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Direction:
    """u × v, which is outward on a closed surface."""
    return vectors.direction(_sample(context, surface, u, v)["normal"])


@builtin(_WALL + "expect centroid(place(circle(d=2), on=plane_at(wall, 0.5, 0.5))) ~= (20, 0, 5)")
def plane_at(context: Context, surface: Surface, u: Fraction, v: Fraction) -> Plane:
    """The tangent plane, with its u along the surface's."""
    found = _sample(context, surface, u, v)
    return vectors.plane_with(Point(*found["point"]), vectors.direction(found["normal"]), found["u_direction"])
