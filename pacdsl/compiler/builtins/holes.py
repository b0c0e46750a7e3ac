"""Changes"""

import math
import re
from typing import Annotated, Literal, TypedDict

from pacdsl.compiler import instructions, standard_sizes, vectors
from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.declare import Angle, Context, FaceQuery, Length, Rule, Size, builtin
from pacdsl.compiler.hole_memory import listed_holes
from pacdsl.compiler.instructions import Hole
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.standard_sizes import Thread
from pacdsl.compiler.values import Solid, leaves
from pacdsl.compiler.vectors import DOWN, ORIGIN, Direction, Point, Point2
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length

_BLOCK = "block = box(x=40, y=20, z=10)\n"
Points = Point2 | Point | list[Point2] | list[Point]
PointAngle = Annotated[
    Angle, Rule(lambda angle: 0.01 < angle < math.pi - 0.01, "between 0deg and 180deg", "out-of-range")
]
# A hole's tolerance class of ISO 286, perhaps with its shaft's; and a nut thread's class of ISO 965 or ASME B1.1.
_FIT = r"(?:[A-HJKMNPR-VXYZ]|CD|EF|FG|JS|Z[ABC])(?:1[0-8]|[1-9])(?:/[a-z]{1,2}[0-9]{1,2})?"
_THREAD_CLASS = r"(?:[4-8][GH]){1,2}|[123]B"


@builtin(
    _BLOCK + "part = drill(block, d=5, at=[(-10, 0), (10, 0)], cbore_d=9, cbore_depth=3)\n"
    "expect volume(part) ~= 8000 - 2 * pi * (2.5**2 * 7 + 4.5**2 * 3)",
    exactly_one=(("d", "thread", "screw"),),
    at_most_one=(("at", "from"), ("cbore_d", "csink_d"), ("head", "cbore_d"), ("head", "csink_d")),
    together=(("cbore_d", "cbore_depth"),),
)
def drill(
    context: Context,
    solid: Solid,
    *,
    d: Size | list[Size] | None = None,
    thread: str | None = None,
    screw: str | None = None,
    at: Points = ORIGIN,
    toward: Direction = DOWN,
    from_: Points | None = None,
    depth: Size | None = None,
    cbore_d: Size | None = None,
    cbore_depth: Size | None = None,
    csink_d: Size | None = None,
    csink_angle: PointAngle = math.pi / 2,
    head: Literal["cap", "countersunk"] | None = None,
    thread_depth: Size | None = None,
    tip: PointAngle | None = None,
    fit: str | None = None,
) -> Solid:
    """A hole at each point (`d` may then be a list too). `at` locates an endless line, and the hole goes through
    everything on it; `from` starts it there instead. `cbore_d` adds a counterbore and `csink_d` a countersink. Depths
    count from where the hole's disc first touches material. `thread="M6"` taps it. `screw="M6"` makes it a clearance
    hole, with a seat for a `head` that is "cap" or "countersunk".

    A hole runs along `toward`, which is downward by default, and goes right through unless it has a `depth`. A Point2
    for `at` holds the two coordinates across that direction, so with `toward=Y` it is (x, z). A hole that meets no
    material is an error.

    A thread may also be "M8x1", "1/4-20" or "#10-32". The hole is cut at its tap-drill size, which is its diameter less
    its pitch, and `thread_depth` says how far the thread goes. `tip` is the angle of a drill point beyond `depth`.
    `fit`, such as "H7", changes no geometry. The hole remembers its thread and its fit, for drawings and tables."""
    for label, value, needed, given in (
        ("head", head, "screw", screw),
        ("thread_depth", thread_depth, "thread", thread),
        ("tip", tip, "depth", depth),
        ("csink_angle", "csink_angle" in context.call.arguments and head != "countersunk", "csink_d", csink_d),
    ):
        if value and given is None:
            raise Fault("missing-argument", f"`{label}=` of `drill` needs `{needed}=`", f"add it, or remove `{label}=`")
    tap = None if thread is None else standard_sizes.thread_named(thread)
    if tap:
        d = tap.d - tap.pitch
    elif screw is not None:
        shank = standard_sizes.screw_diameter(screw)
        d = standard_sizes.clearance_diameter(shank)
        if head == "cap":
            cbore_d, cbore_depth = standard_sizes.counterbore_diameter(shank), shank
        elif head == "countersunk":
            if not math.isclose(csink_angle, math.pi / 2):
                raise Fault("conflicting-arguments", "a countersunk `head` is 90deg", "remove `csink_angle=`")
            csink_d = standard_sizes.countersink_diameter(shank)
    assert d is not None
    plane = vectors.across(toward)
    points = within_reach([plane.point(place) for place in leaves(at if from_ is None else from_)])
    diameters = d if isinstance(d, list) else [d] * len(points)
    if len(diameters) != len(points):
        raise Fault("length-mismatch", f"`drill` has {len(diameters)} diameters for {len(points)} points")
    if not points:
        context.warn(Fault("empty-list", "the list of points is empty, so nothing is drilled", severity="warning"))
        return solid
    mouth = (cbore_d and cbore_d / 2, cbore_depth, csink_d and csink_d / 2, csink_d and csink_angle)
    callout = _callout(tap, thread_depth, depth, fit)
    holes = tuple(
        Hole(point, diameter / 2, depth, *mouth, tip, callout)
        for point, diameter in zip(points, diameters, strict=True)
    )
    _check_seat(holes[0]._replace(radius=min(diameters) / 2), max(diameters))
    return solid.changed(instructions.drill(solid.node, holes, vectors.vec(toward), endless=from_ is None))


def _callout(tap: Thread | None, thread_depth: float | None, depth: float | None, fit: str | None) -> Callout | None:
    if thread_depth and depth and thread_depth > depth + 1e-9:
        message = f"the thread, {show_length(thread_depth)} deep, is deeper than its hole, {show_length(depth)}"
        raise Fault("doesnt-fit", message)
    if fit is not None and not re.fullmatch(_THREAD_CLASS if tap else _FIT, fit):
        hint = 'a thread\'s is such as "6H" or "2B"' if tap else 'a hole\'s is in capitals, such as "H7" or "JS9"'
        raise Fault("unknown-size", f'"{fit}" is not a fit', hint)
    return Callout(tap, (thread_depth or depth) if tap else None, fit or "") if tap or fit else None


def _check_seat(narrowest: Hole, widest: float) -> None:
    name = "countersink" if narrowest.csink_radius else "counterbore"
    if (seat := narrowest.csink_radius or narrowest.cbore_radius) and 2 * seat <= widest:
        message = f"the {name}, {show_length(2 * seat)} across, is no wider than its hole, {show_length(widest)}"
        raise Fault("doesnt-fit", message)
    depths = {"hole": narrowest.depth, "thread": narrowest.callout and narrowest.callout.thread_depth}
    for noun, depth in depths.items():
        if seat and depth and narrowest.seat_depth > depth - limits.SMALLEST_SIZE_MM:
            sunk = show_length(narrowest.seat_depth)
            raise Fault("doesnt-fit", f"the {name}, {sunk} deep, leaves nothing of a {noun} {show_length(depth)} deep")


class HoleRow(TypedDict):
    at: Point
    axis: Direction
    d: Length
    depth: Length
    through: bool
    thread: str
    fit: str


@builtin(
    _BLOCK + 'output table = hole_table(drill(block, thread="M6", depth=8))\n'
    'expect table[0] == {at: (0, 0, 10), axis: Z, d: 5, depth: 8, through: false, thread: "M6", fit: ""}'
)
def hole_table(context: Context, solid: Solid, query: FaceQuery | None = None) -> list[HoleRow]:
    """A row for each hole. `plane(at=h.at, normal=h.axis)` seats a screw.

    The rows are in the order of `split`, and there may be none. `at` is the mouth, and `axis` points out of it. If both
    ends are open, it is the end toward +Z, else +Y, else +X. A countersink or a chamfer is part of its hole, and a
    counterbore is a hole of its own."""
    return [
        HoleRow(
            at=Point(*row["at"]),
            axis=vectors.direction(row["axis"]),
            d=row["d"],
            depth=row["depth"],
            through=row["through"],
            thread=row["thread"],
            fit=row["fit"],
        )
        for row in listed_holes(solid.node, context.measure, query)
    ]
