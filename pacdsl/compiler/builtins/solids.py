"""Solids"""

import math

from pacdsl.compiler import instructions, outlines, vectors
from pacdsl.compiler.declare import At, Reach, Size, SizeOrZero, builtin
from pacdsl.compiler.placement import ONE_EXTENT, centred, placed, run_of, turning_frame
from pacdsl.compiler.values import Range, Solid
from pacdsl.compiler.vectors import ORIGIN, Direction, Point, Z
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length


@builtin("plate = box(x=60, y=40, z=0..5)\nexpect bounds(plate).min ~= (-30, -20, 0)", maps_over="at")
def box(*, x: Size | Range, y: Size | Range, z: Reach | Range, at: At = ORIGIN) -> Solid:
    """A block. A Length is centred on `at` in x and y, and starts at it in z.

    Each of `x`, `y` and `z` is a Length or a Range. A Range, such as `z=10..15`, is in world coordinates. So
    `box(x=60, y=40, z=5)` spans x -30..30, y -20..20 and z 0..5."""
    plane, height = run_of(None, None, z, None, None, at)
    (middle_x, width), (middle_y, depth) = centred("x", x, plane.at.x), centred("y", y, plane.at.y)
    block = instructions.extrude(instructions.region(outlines.rectangle(width, depth)), height)
    return Solid(placed(block, vectors.translation((middle_x, middle_y, plane.at.z))))


@builtin("pin = cylinder(d=8, y=0..30, at=(10, 5))\nexpect centroid(pin) ~= (10, 15, 5)", maps_over="at", **ONE_EXTENT)
def cylinder(
    *,
    d: Size,
    x: Reach | Range | None = None,
    y: Reach | Range | None = None,
    z: Reach | Range | None = None,
    from_: Point | None = None,
    to: Point | None = None,
    at: At = ORIGIN,
) -> Solid:
    """A cylinder along the axis of its one extent, or between two points. A Length starts at `at`; to centre it, write
    `x=centered(30)`.

    Give one of `x`, `y` and `z`, which is both the axis and the length. A Point2 for `at` holds the other two
    coordinates, so with `y=` it is (x, z)."""
    plane, height = run_of(x, y, z, from_, to, at)
    return Solid(placed(instructions.extrude(outlines.disc(d), height), plane.matrix))


@builtin("tip = cone(d1=20, d2=0, z=30)\nexpect volume(tip) ~= pi * 10**2 * 30 / 3", maps_over="at", **ONE_EXTENT)
def cone(
    *,
    d1: SizeOrZero,
    d2: SizeOrZero,
    x: Reach | Range | None = None,
    y: Reach | Range | None = None,
    z: Reach | Range | None = None,
    from_: Point | None = None,
    to: Point | None = None,
    at: At = ORIGIN,
) -> Solid:
    """A cone or frustum. `d1` is at the start; either end may be 0.

    It is placed as a `cylinder` is. With a Range, `d1` is at the lower end."""
    start, end = (round(diameter / 2, 11) + 0.0 for diameter in (d1, d2))
    if not start and not end:
        raise Fault("not-positive", "both ends of this cone are 0 across", "give `d1` or `d2` a size")
    plane, height = run_of(x, y, z, from_, to, at)
    profile = instructions.region(outlines.corners([(0, 0), (start, 0), (end, height), (0, height)]))
    return Solid(placed(instructions.revolve(profile, math.tau), plane.matrix))


@builtin("ball = sphere(d=20, at=(0, 0, 10))\nexpect volume(ball) ~= 4 / 3 * pi * 10**3", maps_over="at")
def sphere(*, d: Size, at: At = ORIGIN) -> Solid:
    """A ball centred on `at`."""
    south, side, north = (0.0, -d / 2, 0.0), (d / 2, 0.0, 0.0), (0.0, d / 2, 0.0)
    half = instructions.region((("arc", south, side, north), ("line", north, south)))
    return Solid(placed(instructions.revolve(half, math.tau), vectors.translation(at)))


@builtin("seal = torus(ring_d=40, tube_d=4)\nexpect size(seal) ~= (44, 44, 4)", maps_over="at")
def torus(*, ring_d: Size, tube_d: Size, axis: Direction = Z, at: At = ORIGIN) -> Solid:
    """A ring. `ring_d` runs through the tube's centre.

    The ring goes round `axis`, and its middle is at `at`. Its outside diameter is `ring_d + tube_d`."""
    if tube_d >= ring_d:
        message = f"the tube's radius, {show_length(tube_d / 2)}, reaches the ring's, {show_length(ring_d / 2)}"
        raise Fault(
            "self-crossing", f"{message}, so the torus passes through itself", "make the tube thinner than the ring"
        )
    ring = instructions.revolve(outlines.disc(tube_d, ring_d / 2), math.tau)
    return Solid(placed(ring, turning_frame(axis, at).matrix))
