"""Transforms, patterns and style"""

import math
from collections.abc import Mapping
from typing import Annotated, Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.numbers import as_text
from pacdsl.compiler.declare import Angle, Context, Count, Density, Fraction, Length, Movable, Rule, Shapes, builtin
from pacdsl.compiler.instructions import Matrix, Vec
from pacdsl.compiler.materials import density_of_material
from pacdsl.compiler.placement import ONE_PLANE, on_axis, placed, plane_of
from pacdsl.compiler.values import GradientColor, Shape, Sketch, check_length, leaves, mapped
from pacdsl.compiler.vectors import ORIGIN, Direction, Plane, Point, Point2, Z
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_angle

_CUBE = "cube = box(x=0..10, y=0..10, z=0..10)\n"
Factor = Annotated[
    float,
    Rule(lambda factor: factor > 0, "positive"),
    Rule(lambda factor: 1e-6 <= factor <= 1e6, "in 1e-6..1e6", "limit"),
]
_VIRIDIS = ((68, 1, 84), (59, 82, 139), (33, 145, 140), (94, 201, 98), (253, 231, 37))


def _lifting(given: Mapping[str, Type]) -> Mapping[str, Type]:
    """A Point2 stays one unless another argument speaks of the third dimension."""
    shape = given.get("shape", types.ERROR)
    spatial = any(label in ("z", "axis", "on") or given[label].name == "Point" for label in given if label != "shape")
    return (
        {**given, "shape": types.list_of(types.POINT, shape.depth)}
        if spatial and shape.innermost.name == "Point2"
        else given
    )


def _copies_type(call: KnownArguments) -> Type:
    return types.list_of(call.types["shape"].innermost)


def _transformed(shape: Any, matrix: Matrix) -> Any:
    def transformed(member: Any) -> Any:
        if isinstance(member, Shape):
            node = placed(member.node, _in_plane(matrix) if isinstance(member, Sketch) else matrix)
            return type(member)(node, member.style.moved(matrix))
        if isinstance(member, Plane):
            normal, u = (vectors.turned(matrix, way) for way in (member.normal, member.u))
            return vectors.plane_with(Point(*vectors.apply(matrix, member.at)), vectors.direction(normal), u)
        moved = vectors.apply(matrix, vectors.vec(member))
        return Point2(*moved[:2]) if isinstance(member, Point2) else Point(*moved)

    return mapped(transformed, shape)


def _in_plane(matrix: Matrix) -> Matrix:
    (a, b, _, u), (c, d, _, v), (tilt_u, tilt_v, _, lift) = matrix
    if max(abs(tilt_u), abs(tilt_v), abs(lift)) > 1e-9:
        raise _not_flat()
    return ((a, b, 0.0, u), (c, d, 0.0, v), (0.0, 0.0, math.hypot(a, c), 0.0))


def _not_flat() -> Fault:
    hint = "give it a position in space first: `place(sketch, z=5)` or `extrude(sketch, z=5..10)`"
    return Fault("not-flat", "this would take a sketch out of its plane", hint)


def _copies(shape: Any, n: int, matrix_for: Any) -> list[Any]:
    originals = leaves(shape)
    check_length(n * len(originals))
    return [moved for index in range(n) for moved in _transformed(originals, matrix_for(index))]


@builtin(
    _CUBE + "expect centroid(cube |> move(x=5, z=-5)) ~= (10, 5, 0)",
    argument_rule=_lifting,
    at_most_one=(("by", "x"), ("by", "y"), ("by", "z")),
)
def move(
    shape: Movable,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    by: Point2 | Point | None = None,
) -> Movable:
    """Shifts by these amounts.

    Give any of `x`, `y` and `z`, or all at once as a point in `by`. To put a shape at a place on another, see `orient`
    and `mate`."""
    moved: Movable = _transformed(shape, vectors.translation(by or (x or 0.0, y or 0.0, z or 0.0)))
    return moved


@builtin(_CUBE + "expect centroid(cube |> rotate(90deg)) ~= (-5, 5, 5)", argument_rule=_lifting)
def rotate(shape: Movable, angle: Angle, *, axis: Direction = Z, at: Point2 | Point = ORIGIN) -> Movable:
    """Turns right-handed about the axis through `at`.

    A positive angle is counter-clockwise as seen from the tip of the axis. The axis passes through the origin by
    default, and not through the shape's centre."""
    turned: Movable = _transformed(shape, vectors.rotation(axis, angle, on_axis(axis, at)))
    return turned


@builtin(_CUBE + "expect centroid(cube |> mirror(x=0)) ~= (-5, 5, 5)", argument_rule=_lifting, **ONE_PLANE)
def mirror(
    shape: Movable,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    on: Plane | None = None,
) -> Movable:
    """The mirror image alone. For both halves, write `half + mirror(half, x=0)`.

    `x=0` is the mirror's plane, so it changes the sign of every x. `on` takes any Plane."""
    image: Movable = _transformed(shape, vectors.reflection(plane_of(x, y, z, on)))
    return image


@builtin(_CUBE + "expect volume(cube |> scale(2)) ~= 8000", argument_rule=_lifting)
def scale(shape: Movable, factor: Factor, *, at: Point2 | Point = ORIGIN) -> Movable:
    """Grows evenly away from `at`."""
    grown: Movable = _transformed(shape, vectors.scaling(factor, vectors.vec(at)))
    return grown


@builtin(_CUBE + "expect size(cube |> scale(x=2, z=0.5)) ~= (20, 10, 5)", "scale", argument_rule=_lifting)
def scale_unevenly(
    shape: Movable,
    *,
    x: Factor | None = None,
    y: Factor | None = None,
    z: Factor | None = None,
    at: Point2 | Point = ORIGIN,
) -> Movable:
    """By a factor for each axis.

    Each factor is 1 by default. Circles become ellipses, and the curved faces of a solid become freeform."""
    if x is y is z is None:
        raise Fault("missing-argument", "`scale` needs a factor, or some of `x=`, `y=` and `z=`")
    factors, centre = (x or 1.0, y or 1.0, z or 1.0), vectors.vec(at)

    def times(vector: vectors.Triple, power: int = 1) -> Vec:
        return vector[0] * factors[0] ** power, vector[1] * factors[1] ** power, vector[2] * factors[2] ** power

    def one(member: Any) -> Any:
        if isinstance(member, Plane):
            return vectors.plane_with(one(member.at), vectors.direction(times(member.normal, -1)), times(member.u))
        shift = vectors.subtract(centre, times(centre))
        if not isinstance(member, Shape):
            moved = vectors.add(times(vectors.vec(member)), shift)
            return Point2(*moved[:2]) if isinstance(member, Point2) else Point(*moved)
        if len(set(factors[:2] if isinstance(member, Sketch) else factors)) == 1:
            grown = _transformed(member, vectors.scaling(factors[0], ORIGIN))
        else:
            grown = member.changed(instructions.stretch(member.node, factors))
        return _transformed(grown, vectors.translation(shift))

    scaled: Movable = mapped(one, shape)
    return scaled


def _always_lifting(given: Mapping[str, Type]) -> Mapping[str, Type]:
    return {**given, "shape": _lifting({**given, "on": types.PLANE})["shape"]} if "shape" in given else given


@builtin(_CUBE + "expect centroid(cube |> orient(to=plane(x=20))) ~= (25, 5, 5)", argument_rule=_always_lifting)
def orient(shape: Movable, *, from_: Plane | None = None, to: Plane) -> Movable:
    """The rigid move that takes one Plane, by default `plane(z=0)`, to another.

    The shape moves as if it were fixed to `from`, until that plane's origin, normal and u are those of `to`. A Sketch
    goes only between planes that are parallel to XY."""
    start = from_ or vectors.across(Z)
    matrix = vectors.compose(to.matrix, vectors.inverse(start.matrix))
    if any(isinstance(member, Sketch) for member in leaves(shape)):
        if not (vectors.parallel(start.normal, Z) and vectors.parallel(to.normal, Z)):
            raise _not_flat()
        matrix = (*matrix[:2], vectors.IDENTITY[2])
    oriented: Movable = _transformed(shape, matrix)
    return oriented


@builtin(
    _CUBE + "lid = cube |> mate(from=frame(cube, faces(side=-Z)), to=frame(cube, faces(side=X)), gap=2)\n"
    "expect centroid(lid) ~= (17, 5, 5)",
    argument_rule=_always_lifting,
)
def mate(shape: Movable, *, from_: Plane, to: Plane, gap: Length = 0.0, turn: Angle = 0.0) -> Movable:
    """Face to face: `from` lands `gap` along `to`'s normal, with the normals opposed and the v's alike, and then turns
    about `to`'s normal.

    `from` is a Plane on the shape, and `to` is one on its neighbour. `frame` gives both from their faces. `turn` is the
    angle of that last turn."""
    cosine, sine = vectors.cos_sin(turn)
    u = vectors.add(vectors.scaled(to.u, -cosine), to.v, -sine)
    at = Point(*vectors.add(to.at, to.normal, gap))
    return orient(shape, from_=from_, to=vectors.plane_with(at, Direction(*vectors.scaled(to.normal, -1)), u))


@builtin(_CUBE + "expect centroid(around(cube, 4)[2]) ~= (-5, -5, 5)", argument_rule=_lifting, result_rule=_copies_type)
def around(
    context: Context,
    shape: Movable,
    n: Count,
    *,
    angle: Angle | None = None,
    axis: Direction = Z,
    at: Point2 | Point = ORIGIN,
) -> list[Movable]:
    """`n` copies evenly round the axis, the original first; any `angle` is first to last. Copies of a list come in one
    flat list.

    Without `angle`, the copies share a full turn. With it, the first and the last are that far apart. The axis passes
    through `at`. Add the list to a solid to join the copies to it, or subtract it to cut them."""
    centre = on_axis(axis, at)
    whole, steps = (math.tau, n) if angle is None else (angle, max(n - 1, 1))
    if n > 1 and vectors.cos_sin(whole) == (1.0, 0.0) and angle is not None:
        message = f"`angle` is from the first copy to the last, so at {show_angle(angle)} those two coincide"
        hint = "leave `angle=` out to space the copies evenly round a full turn"
        context.warn(Fault("same-copy", message, hint, severity="warning"))
    return _copies(shape, n, lambda index: vectors.rotation(axis, whole * index / steps, centre))


@builtin(_CUBE + "expect size(repeat(cube, 3, by=(15, 0))).x ~= 40", argument_rule=_lifting, result_rule=_copies_type)
def repeat(shape: Movable, n: Count, *, by: Point2 | Point) -> list[Movable]:
    """`n` copies in a row, each `by` on from the last, the original first.

    `by` is a point, such as `(15, 0)` for a row along X. For rows and columns, repeat the result again."""
    return _copies(shape, n, lambda index: vectors.translation([part * index for part in by]))


def _styled_type(call: KnownArguments) -> Type:
    if "data" in call.types:
        data = call.types["data"]
        if data.name != "Record" or data.holds_geometry:
            message = f"`data` of `style` must be a record without geometry, but this is {types.a(data)}"
            raise Fault("type-mismatch", message, 'write `data={mark: "P1"}`')
    return call.types["shape"]


@builtin(
    _CUBE + 'output lid = style(cube, color="steelblue", layer="Covers", name="Lid", material="abs", data={rev: "B"})',
    result_rule=_styled_type,
)
def style(
    context: Context,
    shape: Shapes,
    *,
    layer: str | None = None,
    color: str | None = None,
    name: str | None = None,
    material: str | None = None,
    density: Density | None = None,
    data: Annotated[dict[str, Any], types.variable("Record")] | None = None,
) -> Shapes:
    """Sets what files and the viewer show. `color` is CSS text, and `"#4682b466"` is translucent. A common `material`,
    such as "steel" or "pla", brings its `density`. `data` is a record. A result keeps the style of its first operand.

    Any other material needs a `density`. The fields of `data` are kept as text, added to any that the shape has, and
    written as Rhino user text."""
    if material is not None and density is None:
        density = density_of_material(material)
    chosen: dict[str, Any] = {"layer": layer, "name": name, "material": material, "density": density}
    chosen["color"] = None if color is None else _color(color)
    changes = {field: value for field, value in chosen.items() if value is not None}
    if color is not None:
        changes["gradient"] = color if isinstance(color, GradientColor) else None
    texts = {key: as_text(data[key], of_type) for key, of_type in context.type_of("data").fields} if data else {}

    def styled(one: Shape) -> Shape:
        return type(one)(one.node, one.style._replace(**changes, data=tuple((dict(one.style.data) | texts).items())))

    result: Shapes = mapped(styled, shape)
    return result


def _color(css: str) -> tuple[float, ...]:
    from tinycss2.color4 import Color, parse_color

    try:
        color = parse_color(css)
    except ValueError:  # The parser raises it for `color()`.
        color = None
    parts = list(color.to("srgb")) if isinstance(color, Color) and color.space in ("srgb", "hsl", "hwb") else []
    if not parts or any(map(math.isnan, parts)):
        raise Fault(
            "bad-color",
            f'"{css}" is not a colour',
            'write a CSS name, "#4682b4", "rgb(70, 130, 180)" or "hsl(207, 44%, 49%)"',
        )
    return tuple(min(max(float(part), 0.0), 1.0) for part in parts)


def gradient_rgb(t: float) -> tuple[int, ...]:
    position = min(max(t, 0.0), 1.0) * (len(_VIRIDIS) - 1)
    below = min(int(position), len(_VIRIDIS) - 2)
    ends = zip(_VIRIDIS[below], _VIRIDIS[below + 1], strict=True)
    return tuple(round(low + (high - low) * (position - below)) for low, high in ends)


@builtin('expect gradient(1) == "#fde725"')
def gradient(context: Context, t: Fraction, *, label: str | None = None) -> str:
    """A colour for `style`, from dark violet at 0 to yellow at 1.

    Pictures get a legend. It shows the values and the unit of `x` if `t` is written as `x / most` or
    `remap(x, low..high, 0..1)`, with or without `clamp`. `label` is its heading."""
    color = GradientColor("#" + bytes(gradient_rgb(t)).hex())
    color.argument, color.label = context.call.arguments["t"], label
    return color
