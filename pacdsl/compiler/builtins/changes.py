"""Changes"""

import math
from typing import Annotated, Literal

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import Angle, Context, FaceQuery, G, Length, Rule, Size, Unitable, builtin
from pacdsl.compiler.instructions import (
    CHAMFER,
    FILLET,
    ITEM,
    SPLIT,
    Hole,
)
from pacdsl.compiler.members import members
from pacdsl.compiler.operators import united
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.step_files import imported_pieces
from pacdsl.compiler.values import Curve, Query, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import DOWN, ORIGIN, Direction, Plane, Point, Point2
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length

_BLOCK = "block = box(x=40, y=20, z=10)\n"
Points = Point2 | Point | list[Point2] | list[Point]
Cutter = Plane | Curve | Surface
PointAngle = Annotated[
    Angle, Rule(lambda angle: 0.01 < angle < math.pi - 0.01, "between 0deg and 180deg", "out-of-range")
]


@builtin("cross = union([box(x=30, y=10, z=2), box(x=10, y=30, z=2)])\nexpect volume(cross) ~= 1000")
def union(list: list[Unitable] | Unitable) -> Unitable:
    """All of a list of solids, sketches or queries as one."""
    whole: Unitable = united(list)
    return whole


@builtin(
    _BLOCK + "part = drill(block, d=5, at=[(-10, 0), (10, 0)], cbore_d=9, cbore_depth=3)\n"
    "expect volume(part) ~= 8000 - 2 * pi * (2.5**2 * 7 + 4.5**2 * 3)",
    at_most_one=(("at", "from"), ("cbore_d", "csink_d")),
    together=(("cbore_d", "cbore_depth"),),
)
def drill(
    context: Context,
    solid: Solid,
    *,
    d: Size | list[Size],
    at: Points = ORIGIN,
    toward: Direction = DOWN,
    from_: Points | None = None,
    depth: Size | None = None,
    cbore_d: Size | None = None,
    cbore_depth: Size | None = None,
    csink_d: Size | None = None,
    csink_angle: PointAngle = math.pi / 2,
) -> Solid:
    """A hole at each point (`d` may then be a list too). `at` locates an endless line, and the hole goes through
    everything on it; `from` starts it there instead. `cbore_d` adds a counterbore and `csink_d` a
    countersink. Depths count from where the hole's disc first touches material."""
    plane = vectors.across(toward)
    points = within_reach([plane.point(each) for each in leaves(at if from_ is None else from_)])
    diameters = d if isinstance(d, list) else [d] * len(points)
    if len(diameters) != len(points):
        raise Fault("length-mismatch", f"`drill` has {len(diameters)} diameters for {len(points)} points")
    if not points:
        context.warn(Fault("empty-list", "the list of points is empty, so nothing is drilled", severity="warning"))
        return solid
    for name, wider in (("counterbore", cbore_d), ("countersink", csink_d)):
        if wider is not None and wider <= max(diameters):
            message = (
                f"the {name}, {show_length(wider)} across, is no wider than its hole, {show_length(max(diameters))}"
            )
            raise Fault("doesnt-fit", message)
    sunk = (csink_d - min(diameters)) / 2 / math.tan(csink_angle / 2) if csink_d else cbore_depth
    if depth and sunk and sunk > depth - limits.SMALLEST_SIZE_MM:
        name = "countersink" if csink_d else "counterbore"
        raise Fault(
            "doesnt-fit", f"the {name}, {show_length(sunk)} deep, leaves nothing of a hole {show_length(depth)} deep"
        )
    mouth = (cbore_d and cbore_d / 2, cbore_depth, csink_d and csink_d / 2, csink_d and csink_angle)
    holes = tuple(Hole(point, diameter / 2, depth, *mouth) for point, diameter in zip(points, diameters, strict=True))
    return solid.changed(instructions.drill(solid.node, holes, vectors.vec(toward), endless=from_ is None))


@builtin(_BLOCK + "part = fillet(block, edges(along=Z), r=5)\nexpect volume(part) ~= 8000 - (4 - pi) * 250")
def fillet(solid: Solid, query: Query, *, r: Size) -> Solid:
    """Rounds edges, following tangent ones. A face query means those faces' edges. It may use up a face."""
    return solid.changed(instructions.blend(FILLET, solid.node, query.selector, query.others, r))


@builtin("tab = fillet(rect(u=20, v=10), r=4, near=[(10, 5)])\nexpect area(tab) ~= 200 - (4 - pi) * 4", "fillet")
def fillet_sketch(sketch: Sketch, *, r: Size, near: Point2 | list[Point2] | None = None) -> Sketch:
    """Rounds every corner of a sketch, or those nearest the given points."""
    if near == []:
        raise Fault("empty-list", "`near` is empty, so no corner is chosen")
    points = None if near is None else tuple(map(vectors.vec, leaves(near)))
    return sketch.changed(instructions.round_corners(sketch.node, r, points))


@builtin(_BLOCK + "part = chamfer(block, edges(along=Z), size=2)\nexpect volume(part) ~= 8000 - 4 * 2 * 10")
def chamfer(solid: Solid, query: Query, *, size: Size) -> Solid:
    """Bevels edges as `fillet` rounds them. `size` is the setback on each face."""
    return solid.changed(instructions.blend(CHAMFER, solid.node, query.selector, query.others, size))


@builtin(_BLOCK + "tray = shell(block, wall=2, open=faces(side=Z))\nexpect volume(tray) ~= 8000 - 36 * 16 * 8")
def shell(solid: Solid, *, wall: Size, open: FaceQuery | None = None) -> Solid:
    """Hollows inward to an even wall, so the cavity is round at inside edges. Without `open`, it is sealed."""
    if open and open.selector.of == "edges":
        raise Fault("type-mismatch", "`open` of `shell` must select faces, but this selects edges")
    return solid.changed(instructions.shell(solid.node, open and open.selector, open.others if open else (), wall))


@builtin('margin = offset(rect(u=20, v=10), by=2, corners="sharp")\nexpect area(margin) ~= 24 * 14')
def offset(shape: G, *, by: Length, corners: Literal["round", "sharp"] = "round") -> G:
    """A sketch, solid or closed curve grows if `by` is positive. A surface moves along its normal, and an open curve
    to the left of travel."""
    within_reach([(by, 0, 0)])
    return shape.changed(instructions.offset(shape.node, by, corners)) if abs(by) > 1e-9 else shape


@builtin(_BLOCK + "halves = split(block, by=plane(x=10))\nexpect [volume(each) for each in halves] ~= [6000, 2000]")
def split(context: Context, shape: G, *, by: Cutter | list[Cutter]) -> list[G]:
    """The pieces on each side, ordered by centroid (z, then y, then x). Seams never cut."""
    cutters = leaves(by)
    planes = tuple((vectors.vec(each.at), vectors.vec(each.normal)) for each in cutters if isinstance(each, Plane))
    if isinstance(shape, Solid) and any(isinstance(each, Curve) for each in cutters):
        hint = (
            "split by a surface, such as `extrude(curve, by=...)`, "
            'or split a face of the solid: `find(solid, faces(kind="cylinder"))[0]`'
        )
        raise Fault("type-mismatch", "a curve can't divide a solid", hint)
    whole, tools = shape.node, [each.node for each in cutters if isinstance(each, Shape)]
    earlier = whole.inputs[0] if whole.op is ITEM else None
    if earlier and earlier.op is SPLIT and len(members(context, earlier)) == 1:
        # A cut that divided nothing, as one line along a tube, left no mark. It counts together with this one.
        whole, *tools = (*earlier.inputs, *tools)
        planes = (*earlier.args["planes"], *planes)
    parts = members(context, instructions.split(whole, tools, planes))
    if len(parts) == 1:
        hint = "a cutter must go right across the shape, alone or with others in a list"
        context.warn(Fault("split-misses", "this `split` leaves the shape in one piece", hint, severity="warning"))
    return [shape.changed(each) for each in parts]


@builtin(_BLOCK + "expect len(pieces(block - box(x=2, y=30, z=20))) == 2")
def pieces(context: Context, shape: G) -> list[G]:
    """The connected pieces, in the order of `split`. Those of a STEP file keep their names, colours and groups."""
    if isinstance(shape, Solid) and shape.style.imported:
        return [shape.__class__(piece.node, piece.style) for piece, _ in imported_pieces(shape, context.measure)]
    return [shape.changed(each) for each in members(context, instructions.pieces(shape.node))]
