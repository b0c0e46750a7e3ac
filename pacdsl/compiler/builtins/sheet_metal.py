"""Sheet metal and unfolding"""

import math
from typing import Any, TypedDict

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import Angle, Context, Fraction, Size, builtin
from pacdsl.compiler.values import Curve, Query, Shape, Sketch, Solid, Style, Surface
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle

_BRACKET = "bracket = box(x=0..40, y=30, z=2) |> flange(edges(x=40, z=2), length=10)\n"
_WALLS = "walls = [extrude(line((0, 0), (40, 0)), by=(0, 0, 10)), extrude(line((40, 0), (40, 20)), by=(0, 0, 10))]\n"


@builtin(_BRACKET + "expect bounds(bracket).max ~= (44, 15, 14)", exactly_one=(("length", "outside"),))
def flange(
    solid: Solid,
    query: Query,
    *,
    length: Size | None = None,
    outside: Size | None = None,
    angle: Angle = math.pi / 2,
    r: Size | None = None,
    width: Size | None = None,
) -> Solid:
    """Bends walls from a sheet's edges, toward their side. `length` is past the bend; `r` is inside.

    The query chooses straight edges of the sheet. An edge of its top face bends a wall up, and an edge of its bottom
    face bends one down. The bend starts at the edge, and its inside radius `r` is by default the sheet's thickness.

    `length` is the flat part beyond the bend. `outside` is measured from where the outer faces would meet, so at 90deg
    it is the overall height. `width` makes a centred tab. At an inside corner the flange stops one thickness short, as
    bend relief. Flanges that would meet at a corner are mitred."""
    if not 1e-3 < angle <= math.pi + 1e-9:
        hint = "to bend the other way, choose the edge on the other side of the sheet"
        raise Fault("out-of-range", f"`angle` must be over 0deg and at most 180deg, not {show_angle(angle)}", hint)
    if outside and angle > math.pi - 1e-6:
        raise Fault("out-of-range", "at 180deg the outer faces never meet, so there is no `outside`", "give `length=`")
    reach = length or outside or 0.0
    return solid.changed(
        instructions.flange(solid.node, query.selector, query.others, reach, not length, angle, r, width)
    )


# A cutter's software may tell lines apart by colour alone, and a DXF file has no other place for a bend's direction.
_BEND_COLORS = {"up": (0.0, 0.0, 1.0, 1.0), "down": (0.0, 0.6, 0.0, 1.0)}


class Unfolded(TypedDict):
    blank: Sketch
    bends: list[Curve]


@builtin(_BRACKET + "expect size(unfold(bracket, k=0.5).blank).x ~= 50 + 3 * pi / 2")
def unfold(context: Context, solid: Solid, *, k: Fraction = 0.44) -> Unfolded:
    """A bent sheet laid flat.

    It takes any sheet of even thickness that is made of flats and cylindrical bends. A bend takes
    angle × (r + k × thickness). The largest flat stays in place, in the (u, v) of `sketch(surface)`. `bends` are centre
    lines on the layer "bends", with the attributes "angle", such as "90deg", and "direction": "up" or "down".
    Those that go up are blue, and those that go down are green."""
    return _unfolded(context, solid, k=k)


@builtin(_WALLS + "expect bounds(unfold(join(walls)).blank).max ~= (60, 10)", "unfold")
def unfold_surface(context: Context, surface: Surface, *, stretch: Fraction = 0.001) -> Unfolded:
    """A surface laid flat, seen from the front, from its (0, 0) corner.

    The surface may be flat, folded, or curved in one direction only, and may have holes. Its u starts along +u, and a
    closed surface opens at u=0. It is an error if a length would change by more than the fraction `stretch`. `bends`
    are the creases."""
    return _unfolded(context, surface, stretch=stretch)


def _unfolded(context: Context, shape: Shape, **how: float) -> Unfolded:
    pattern: instructions.FlatPattern = context.measure(instructions.measure("flat_pattern", [shape.node], **how))
    outlines, holes = _as_tuples(pattern["outlines"]), _as_tuples(pattern["holes"])
    regions = [instructions.region(outline, holes) for outline in outlines]
    bends = []
    for bend in pattern["bends"]:
        direction = "up" if bend["angle"] > 0 else "down"
        data = (("angle", show_angle(abs(bend["angle"]))), ("direction", direction))
        bends.append(
            Curve(instructions.curve(_as_tuples(bend["legs"])), Style("bends", _BEND_COLORS[direction], data=data))
        )
    style = Style(shape.style.layer, shape.style.color, shape.style.name, shape.style.data)
    return Unfolded(blank=Sketch(instructions.union(regions) if regions[1:] else regions[0], style), bends=bends)


def _as_tuples(value: Any) -> Any:
    """A measurement comes back from the cache as JSON, and a node's arguments are tuples."""
    return tuple(map(_as_tuples, value)) if isinstance(value, list | tuple) else value


@builtin(_WALLS + "expect area(join(walls)) ~= 600", "join")
def join_surfaces(surfaces: list[Surface]) -> Surface:
    """One surface, facing as the first.

    The surfaces must meet along their edges, and no more than two along any one edge."""
    if not surfaces:
        raise Fault("empty-list", "there are no surfaces to join")
    return surfaces[0].changed(instructions.sew([surface.node for surface in surfaces]))
