"""Solids and surfaces from sketches and curves"""

import math
from collections.abc import Sequence
from typing import Annotated, Literal

from pacdsl.compiler import instructions, outlines, vectors
from pacdsl.compiler.builtins.curves import divide
from pacdsl.compiler.declare import NOT_ZERO, Angle, At, Context, Reach, Rule, Size, builtin
from pacdsl.compiler.graph import Node
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.placement import ONE_EXTENT, placed, run_of, turning_frame
from pacdsl.compiler.values import Curve, Range, Shape, Sketch, Solid, Surface
from pacdsl.compiler.vectors import ORIGIN, Direction, Plane, Point, Point2, Z
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_angle, show_length

FEW_TURNS = Rule(lambda angle: abs(angle) <= limits.TURNS * math.tau, f"at most {limits.TURNS:,} turns", "limit")
Taper = Annotated[
    Angle, Rule(lambda angle: abs(angle) < math.radians(89.9), "less than 90deg either way", "out-of-range")
]
Turn = Annotated[Angle, NOT_ZERO, FEW_TURNS]


@builtin(
    "bar = extrude(ngon(6, flats=10), x=0..50)\nexpect volume(bar) ~= sqrt(3) / 2 * 10**2 * 50",
    maps_over="at",
    **ONE_EXTENT,
)
def extrude(
    sketch: Sketch,
    *,
    x: Reach | Range | None = None,
    y: Reach | Range | None = None,
    z: Reach | Range | None = None,
    from_: Point | None = None,
    to: Point | None = None,
    at: At = ORIGIN,
    taper: Taper | None = None,
    twist: Annotated[Angle, FEW_TURNS] | None = None,
    corners: Literal["round", "sharp"] = "round",
) -> Solid:
    """A prism along its one extent. A positive `taper` narrows. `twist` is the total, right-handed, about the sketch's
    origin.

    Give one of `x`, `y` and `z`, as a Length or a Range. The sketch's (u, v) become (x, y) along Z, (x, z) along Y, and
    (y, z) along X. `taper` is the angle of the sides to the axis. Where a taper opens a corner, the corner is rounded
    unless `corners` is "sharp"."""
    plane, height = run_of(x, y, z, from_, to, at)
    return Solid(placed(_prism(sketch, height, taper, twist, corners), plane.matrix), sketch.style)


def _prism(sketch: Sketch, height: float, taper: float | None, twist: float | None, corners: str) -> Node:
    if not taper or corners == "round":
        return instructions.extrude(
            sketch.node, height, taper or 0.0, (twist if height > 0 else -twist) if twist else 0.0
        )
    if twist:
        raise Fault("conflicting-arguments", "a taper with sharp corners can't twist", "leave out `corners` or `twist`")
    pull = (0.0, 0.0, math.copysign(1.0, height))
    return instructions.draft(instructions.extrude(sketch.node, height), None, (), taper, pull, (0.0, 0.0, 0.0))


@builtin(
    "post = extrude(rect(u=4, v=4), on=plane(z=0), until=box(x=20, y=20, z=10..12))\nexpect volume(post) ~= 160",
    "extrude",
    exactly_one=(("by", "until"),),
    at_most_one=(("until", "taper"), ("until", "twist")),
)
def extrude_on(
    sketch: Sketch,
    *,
    on: Plane,
    by: Reach | None = None,
    until: Solid | Surface | None = None,
    taper: Taper | None = None,
    twist: Annotated[Angle, FEW_TURNS] | None = None,
    corners: Literal["round", "sharp"] = "round",
) -> Solid:
    """A prism from a plane, along its normal.

    The sketch lies in the (u, v) of `on`, and `by` is the length. With `until` in its place, each point goes as far as
    it first meets that shape, and it is an error if one never does."""
    if until:
        prism = instructions.extrude_until(sketch.node, placed(until.node, vectors.inverse(on.matrix)))
    else:
        prism = _prism(sketch, by or 0.0, taper, twist, corners)
    return Solid(placed(prism, on.matrix), sketch.style)


@builtin("wall = extrude(line((0, 0), (40, 0)), by=(0, 0, 10))\nexpect area(wall) ~= 400", "extrude")
def extrude_curve(curve: Curve, *, by: Point) -> Surface:
    """The surface that a curve sweeps out along `by`. Its front is tangent × `by`: for +X and +Z, it is -Y.

    `by` is a Point that says how far and which way, such as `(0, 0, 10)`. The front is the side that the surface's
    normal points to, and that `thicken` grows on."""
    return Surface(instructions.drag(curve.node, extrusion_vector(by)), curve.style)


@builtin("slab = extrude(place(rect(u=10, v=10), z=0), by=(5, 0, 2))\nexpect volume(slab) ~= 200", "extrude")
def extrude_surface(surface: Surface, *, by: Point) -> Solid:
    """The solid that a surface sweeps out along `by`."""
    return Solid(instructions.drag(surface.node, extrusion_vector(by)), surface.style)


def extrusion_vector(by: Point) -> instructions.Vec:
    if math.hypot(*by) < limits.SMALLEST_SIZE_MM:
        raise Fault("not-positive", "`by` of `extrude` goes nowhere")
    return within_reach([by])[0]


@builtin("tube = revolve(rect(u=8..10, v=0..30))\nexpect volume(tube) ~= pi * (10**2 - 8**2) * 30", maps_over="at")
def revolve(
    sketch: Sketch, *, axis: Direction = Z, angle: Turn = math.tau, pitch: Reach | None = None, at: At = ORIGIN
) -> Solid:
    """Turns a sketch whose u is the distance from the axis and v the position along it. Starts at +X (+Y around X),
    right-handed. With `pitch` it advances that far each turn, as a thread does.

    Draw only the half of the section where u >= 0. The axis passes through `at`. Right-handed means counter-clockwise
    as seen from the tip of the axis. An `angle` of more than a turn needs a `pitch`."""
    turned = instructions.revolve(sketch.node, _turn(angle, pitch), pitch or 0.0)
    return Solid(placed(turned, turning_frame(axis, at).matrix), sketch.style)


@builtin("drum = revolve(line((10, 0, 0), (10, 0, 20)))\nexpect area(drum) ~= 2 * pi * 10 * 20", "revolve")
def revolve_curve(
    context: Context,
    curve: Curve,
    *,
    axis: Direction = Z,
    angle: Turn = math.tau,
    pitch: Reach | None = None,
    at: Point2 | Point = ORIGIN,
) -> Surface:
    """Turns a curve, from where it is, about the axis through `at`. Around Z, one drawn on z=0 is read as a sketch.

    A curve on z=0 would only sweep out a flat patch around Z. So it is first stood up, with its x as the radius and its
    y as the height. A straight spoke from the axis stays where it is."""
    turn, frame = _turn(angle, pitch), turning_frame(axis, at).matrix
    drawn = vectors.parallel(axis, Z) and _is_profile(context, curve, at, helical=pitch is not None)
    stance = vectors.across(vectors.Y).matrix if drawn else vectors.inverse(frame)
    return Surface(placed(instructions.revolve(placed(curve.node, stance), turn, pitch or 0.0), frame), curve.style)


def _is_profile(context: Context, curve: Curve, at: Point2 | Point, *, helical: bool) -> bool:
    """Turned where it lies, a curve on z=0 only smears out flat. That is meant only of a spoke: the line that sweeps
    a ramp, or one along X or Y that sweeps a washer."""
    low, high = context.measure(instructions.measure("bounds", [curve.node]))
    if max(abs(low[2]), abs(high[2])) > limits.SMALLEST_SIZE_MM:
        return False
    offsets = [(point.x - at.x, point.y - at.y) for point in divide(context, curve, 8)]
    spokes = [max(offsets, key=lambda offset: math.hypot(*offset))] if helical else [(1.0, 0.0), (0.0, 1.0)]
    return not any(
        all(abs(x * v - y * u) <= limits.SMALLEST_SIZE_MM * math.hypot(u, v) for x, y in offsets) for u, v in spokes
    )


def _turn(angle: float, pitch: float | None) -> float:
    if pitch is not None or abs(angle) < math.tau - 1e-9:
        return angle
    if abs(angle) > math.tau + 1e-9:
        raise Fault("out-of-range", f"{show_angle(angle)} is more than a full turn", "to wind on, add `pitch=`")
    return math.copysign(math.tau, angle)


@builtin(
    "rail = sweep(rect(u=4, v=2), path([(0, 0), (30, 0), (30, 30)], round=10))\n"
    "expect volume(rail) ~= 8 * (40 + 5 * pi)"
)
def sweep(sketch: Sketch, path: Curve, *, up: Direction | None = None) -> Solid:
    """The sketch's origin rides the path, square to it. v stays toward `up` (Z, or Y if the path starts along Z), and u
    = v × tangent.

    Draw the sketch about its own origin, and not at the path's start. Sharp corners of the path are mitred. For a round
    section, `pipe` is simpler."""
    return Solid(instructions.sweep(sketch.node, path.node, up and vectors.vec(up)), sketch.style)


@builtin(
    "horn = sweep(sections=[circle(r=2), circle(r=5)], path=line((0, 0), (30, 0)))\nexpect volume(horn) ~= 390 * pi",
    "sweep",
)
def sweep_sections(*, sections: list[Sketch], path: Curve, up: Direction | None = None) -> Solid:
    """Blends through evenly spaced sections.

    The first sketch is at the path's start and the last at its end. The path must be open, with no corners."""
    nodes = [section.node for section in _enough(sections)]
    return Solid(instructions.section_sweep(path.node, nodes, up and vectors.vec(up)), sections[0].style)


@builtin(
    "ramp = sweep(line((0, 0), (0, 5)), rails=[line((0, 0), (20, 0)), line((0, 5), (20, 15))])\n"
    "expect area(ramp) ~= 200",
    "sweep",
)
def sweep_rails(curve: Curve, *, rails: list[Curve]) -> Surface:
    """A curve whose ends start on two rails and ride them.

    The ends keep to equal fractions of the rails' lengths, and the curve scales evenly to fit. The rails must have no
    corners."""
    if len(rails) != 2:
        raise Fault("off-rail", f"`rails` needs two curves, and has {len(rails)}", "give one for each end of the curve")
    return Surface(instructions.rail_sweep(curve.node, [rail.node for rail in rails]), curve.style)


@builtin(
    "elbow = pipe(path([(0, 0), (30, 0), (30, 30)], round=30), d=20, wall=2)\n"
    "expect volume(elbow) ~= pi * (10**2 - 8**2) * 15 * pi",
    maps_over="path",
)
def pipe(
    path: Annotated[Curve, types.one_of(types.CURVE, types.list_of(types.CURVE))], *, d: Size, wall: Size | None = None
) -> Solid:
    """A rod, or with `wall` a tube, along a path. `d` is the outside."""
    if wall is not None and wall > d / 2 - limits.SMALLEST_SIZE_MM:
        message = f"a wall of {show_length(wall)} leaves no bore; it must be under {show_length(d / 2)}"
        raise Fault("doesnt-fit", message, "leave `wall` out for a solid rod")
    section = instructions.region(outlines.ring(d / 2), (outlines.ring(d / 2 - wall),) if wall else ())
    return Solid(instructions.sweep(section, path.node, None), path.style)


@builtin("hopper = loft([place(rect(u=40, v=40), z=0), place(rect(u=20, v=20), z=30)])\nexpect volume(hopper) ~= 28000")
def loft(sections: list[Surface], *, ruled: bool = False, closed: bool = False) -> Solid:
    """A solid through planar surfaces, aligned for least twist. Smooth, unless `ruled`.

    Put each sketch in its place first, as in `place(circle(d=20), z=30)`, and list them in order. A `ruled` loft runs
    straight from each section to the next. A `closed` one comes back to its first section."""
    return Solid(_loft(sections, ruled, closed), sections[0].style)


@builtin("roof = loft([line((0, 0, 0), (10, 0, 0)), line((0, 3, 4), (10, 3, 4))])\nexpect area(roof) ~= 50", "loft")
def loft_curves(sections: list[Curve], *, ruled: bool = False, closed: bool = False) -> Surface:
    """A surface through curves: u follows them and v crosses them.

    The curves must be all open or all closed. `ruled` and `closed` are as for a solid."""
    return Surface(_loft(sections, ruled, closed), sections[0].style)


def _loft(sections: Sequence[Shape], ruled: bool, closed: bool) -> Node:
    nodes = [section.node for section in _enough(sections)]
    if closed and len(nodes) < 3:
        raise Fault("too-few", "a closed loft needs three sections or more, and has 2")
    return instructions.closed_loft(nodes, ruled) if closed else instructions.loft(nodes, ruled)


def _enough(sections: Sequence[Shape]) -> Sequence[Shape]:
    if len(sections) < 2:
        raise Fault("too-few", f"this needs two sections or more, and has {len(sections)}")
    return sections
