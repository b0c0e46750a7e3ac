"""Changes"""

import math
from typing import Annotated, Literal

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.declare import Angle, Context, FaceQuery, G, Length, Rule, Size, Unitable, builtin
from pacdsl.compiler.instructions import CHAMFER, FILLET, ITEM, SPLIT
from pacdsl.compiler.members import members
from pacdsl.compiler.operators import united
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.step_files import imported_pieces
from pacdsl.compiler.values import Curve, Query, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import Plane, Point, Point2
from pacdsl.dsl.diagnostics import Fault

_BLOCK = "block = box(x=40, y=20, z=10)\n"
Slope = Annotated[Angle, Rule(lambda angle: 0 < angle < math.pi / 2, "between 0deg and 90deg", "out-of-range")]
Cutter = Plane | Curve | Surface


@builtin("cross = union([box(x=30, y=10, z=2), box(x=10, y=30, z=2)])\nexpect volume(cross) ~= 1000")
def union(list: list[Unitable] | Unitable) -> Unitable:
    """All of a list of solids, sketches or queries as one."""
    whole: Unitable = united(list)
    return whole


@builtin(_BLOCK + "part = fillet(block, edges(along=Z), r=5)\nexpect volume(part) ~= 8000 - (4 - pi) * 250")
def fillet(solid: Solid, query: Query, *, r: Size) -> Solid:
    """Rounds edges, following tangent ones. A face query means those faces' edges. It may use up a face.

    The query chooses the edges, as in `edges(along=Z)`. An edge that carries on smoothly from a chosen one is rounded
    too. If the radius doesn't fit, the error says so."""
    return solid.changed(instructions.blend(FILLET, solid.node, query.selector, query.others, r))


@builtin(
    _BLOCK + "part = fillet(block, edges(y=10, z=10), r=[2, 5], start=(-20, 10, 10))\n"
    "expect volume(part) ~= 8000 - (1 - pi / 4) * 40 * 13",
    "fillet",
)
def fillet_varying(solid: Solid, query: Query, *, r: list[Size], start: Point) -> Solid:
    """Two radii, linear along one chain from its end nearest `start`.

    `r=[2, 5]` is the radius at that end and at the other. The query must choose one open chain of edges."""
    if len(r) != 2:
        raise Fault("out-of-range", f"`r` needs a radius for each end, and has {len(r)}", "write `r=[2, 5]`")
    return solid.changed(instructions.variable_fillet(solid.node, query.selector, query.others, r, vectors.vec(start)))


@builtin("tab = fillet(rect(u=20, v=10), r=4, near=[(10, 5)])\nexpect area(tab) ~= 200 - (4 - pi) * 4", "fillet")
def fillet_sketch(sketch: Sketch, *, r: Size, near: Point2 | list[Point2] | None = None) -> Sketch:
    """Rounds every corner of a sketch, or those nearest the given points."""
    return sketch.changed(instructions.round_corners(sketch.node, r, _corner_points(near)))


def _corner_points(near: Point2 | list[Point2] | None) -> tuple[instructions.Vec, ...] | None:
    if near == []:
        raise Fault("empty-list", "`near` is empty, so no corner is chosen")
    return None if near is None else tuple(map(vectors.vec, leaves(near)))


@builtin(_BLOCK + "part = chamfer(block, edges(along=Z), size=2)\nexpect volume(part) ~= 8000 - 4 * 2 * 10")
def chamfer(solid: Solid, query: Query, *, size: Size) -> Solid:
    """Bevels edges as `fillet` rounds them. `size` is the setback on each face.

    The setback is the distance from the old edge to the new one."""
    return solid.changed(instructions.blend(CHAMFER, solid.node, query.selector, query.others, size))


@builtin("tab = chamfer(rect(u=20, v=10), size=4, near=[(10, 5)])\nexpect area(tab) ~= 200 - 8", "chamfer")
def chamfer_sketch(sketch: Sketch, *, size: Size, near: Point2 | list[Point2] | None = None) -> Sketch:
    """Cuts corners as `fillet` rounds them.

    Every corner, or the one nearest each given point, becomes a line between the points `size` from it."""
    return sketch.changed(instructions.chamfer_corners(sketch.node, size, _corner_points(near)))


@builtin(
    _BLOCK + "part = chamfer(block, edges(y=10, z=10), size=4, face=faces(side=Z), size2=2)\n"
    "expect volume(part) ~= 8000 - 4 * 40",
    "chamfer",
    exactly_one=(("angle", "size2"),),
)
def chamfer_unevenly(
    solid: Solid, query: Query, *, size: Size, face: FaceQuery, angle: Slope | None = None, size2: Size | None = None
) -> Solid:
    """Uneven: `size` is on `face`, and `angle` from it.

    `face` is a query that matches one of the two faces at each edge, and the chamfer is set back by `size` on that one.
    Give the setback on the other face as `size2`, or the chamfer's `angle` to the first."""
    faces = instructions.find(solid.node, face.selector, face.others, "surfaces")
    return solid.changed(
        instructions.uneven_chamfer(solid.node, query.selector, query.others, faces, size, size2, angle)
    )


@builtin(_BLOCK + "tray = shell(block, wall=2, open=faces(side=Z))\nexpect volume(tray) ~= 8000 - 36 * 16 * 8")
def shell(solid: Solid, *, wall: Size, open: FaceQuery | None = None, outward: bool = False) -> Solid:
    """Hollows inward to an even wall, so the cavity is round at inside edges. Without `open`, it is sealed. With
    `outward`, the solid becomes the cavity.

    `open` is a query of the faces to leave open, such as `faces(side=Z)` for a tray. The outside stays as it is, unless
    `outward=true` builds the wall around it."""
    # The operation takes an outward wall as a negative one.
    wall = -wall if outward else wall
    return solid.changed(instructions.shell(solid.node, open and open.selector, open.others if open else (), wall))


@builtin('margin = offset(rect(u=20, v=10), by=2, corners="sharp")\nexpect area(margin) ~= 24 * 14')
def offset(shape: G, *, by: Length, corners: Literal["round", "sharp"] = "round") -> G:
    """A sketch, solid or closed curve grows if `by` is positive. A surface moves along its normal, and an open curve to
    the left of travel.

    A negative `by` does the opposite. Corners that open are rounded, unless `corners` is "sharp"."""
    within_reach([(by, 0, 0)])
    return shape.changed(instructions.offset(shape.node, by, corners)) if abs(by) > 1e-9 else shape


@builtin(_BLOCK + "halves = split(block, by=plane(x=10))\nexpect [volume(half) for half in halves] ~= [6000, 2000]")
def split(context: Context, shape: G, *, by: Cutter | list[Cutter]) -> list[G]:
    """The pieces on each side, ordered by centroid (z, then y, then x). Seams never cut.

    `by` is a Plane, a Surface, a Curve or a list of them. A curve can't divide a solid. A seam is the line where a
    round face closes on itself, and the shape isn't parted there."""
    cutters = leaves(by)
    planes = tuple(
        (vectors.vec(cutter.at), vectors.vec(cutter.normal)) for cutter in cutters if isinstance(cutter, Plane)
    )
    if isinstance(shape, Solid) and any(isinstance(cutter, Curve) for cutter in cutters):
        hint = (
            "split by a surface, such as `extrude(curve, by=...)`, "
            'or split a face of the solid: `find(solid, faces(kind="cylinder"))[0]`'
        )
        raise Fault("type-mismatch", "a curve can't divide a solid", hint)
    whole, tools = shape.node, [cutter.node for cutter in cutters if isinstance(cutter, Shape)]
    earlier = whole.inputs[0] if whole.op is ITEM else None
    if earlier and earlier.op is SPLIT and len(members(context, earlier)) == 1:
        # A cut that divided nothing, as one line along a tube, left no mark. It counts together with this one.
        whole, *tools = (*earlier.inputs, *tools)
        planes = (*earlier.args["planes"], *planes)
    parts = members(context, instructions.split(whole, tools, planes))
    if len(parts) == 1:
        hint = "a cutter must go right across the shape, alone or with others in a list"
        context.warn(Fault("split-misses", "this `split` leaves the shape in one piece", hint, severity="warning"))
    return [shape.changed(part) for part in parts]


@builtin(_BLOCK + "expect len(pieces(block - box(x=2, y=30, z=20))) == 2")
def pieces(context: Context, shape: G) -> list[G]:
    """The connected pieces, in the order of `split`.

    Those of a STEP file keep their names, colours and groups."""
    if isinstance(shape, Solid) and shape.style.imported:
        return [shape.__class__(piece.node, piece.style) for piece, _ in imported_pieces(shape, context.measure)]
    return [shape.changed(piece) for piece in members(context, instructions.pieces(shape.node))]
