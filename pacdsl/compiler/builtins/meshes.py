"""Meshes and projection"""

import math
from typing import Annotated, Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.builtins.measurements import Anything, at_least_one
from pacdsl.compiler.builtins.surfaces import section_curves
from pacdsl.compiler.builtins.sweeps import extrusion_vector
from pacdsl.compiler.declare import Context, Length, Size, builtin
from pacdsl.compiler.members import members
from pacdsl.compiler.paths import within_reach
from pacdsl.compiler.placement import ONE_PLANE, on_axis, plane_of
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.values import Curve, Mesh, Shape, Sketch, Solid, Surface, leaves
from pacdsl.compiler.vectors import Direction, Plane, Point, Point2
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_length, show_point

_SLOPE = "slope = terrain([(0, 0, 0), (40, 0, 30), (40, 10, 30), (0, 10, 0)])\n"
_Projected = Point2 | Point | Curve | list[Point2] | list[Point] | list[Curve]


@builtin(_SLOPE + "expect area(slope) ~= 500")
def terrain(points: list[Point]) -> Mesh:
    """Ground through the points, facing up.

    The points are joined into triangles as seen from above (their Delaunay triangulation), which cover their convex
    hull. A repeated point counts once, and two heights at one place are an error."""
    places: dict[tuple[int, int], tuple[int, Point]] = {}
    for index, point in enumerate(points):
        first, earlier = places.setdefault((round(point.x / CLEARANCE), round(point.y / CLEARANCE)), (index, point))
        if abs(earlier.z - point.z) > CLEARANCE:
            heights = f"{show_length(earlier.z)} and {show_length(point.z)}"
            message = f"points {first} and {index} give two heights at {show_point(point[:2])}: {heights}"
            raise Fault("bad-terrain", message, "keep one of them", place=vectors.vec(point))
    distinct = within_reach([point for _, point in places.values()])
    if len(distinct) < 3:
        raise Fault("too-few", f"a terrain needs three places or more, and has {len(distinct)}")
    x0, y0, _ = distinct[0]
    u, v = max(((x - x0, y - y0) for x, y, _ in distinct), key=lambda offset: math.hypot(*offset))
    if max(abs((x - x0) * v - (y - y0) * u) for x, y, _ in distinct) < CLEARANCE * math.hypot(u, v):
        raise Fault("bad-terrain", "seen from above, these points are all on one line", "add a point beside it")
    return Mesh(instructions.terrain(tuple(distinct)))


@builtin("expect volume(mesh(sphere(r=10), tolerance=0.01)) ~= 4 / 3 * pi * 1000 within 15")
def mesh(shape: Solid | Surface | Sketch | Mesh, *, tolerance: Size | None = None) -> Mesh:
    """Its triangles.

    The triangles stray from the shape by at most `tolerance`, which by default is that of exported files. A Mesh stays
    as it is."""
    return Mesh(instructions.tessellate(shape.node, tolerance), shape.style)


@builtin(_SLOPE + "expect volume(extrude(slope, by=(0, 0, -5))) ~= 2000", "extrude")
def extrude_mesh(mesh: Mesh, *, by: Point) -> Mesh:
    """Closes an open mesh.

    The result is the closed Mesh that it sweeps out along `by`, as a terrain does to make a block of ground. No part of
    it may fold back as seen that way."""
    return mesh.changed(instructions.drag(mesh.node, extrusion_vector(by)))


@builtin(_SLOPE + "expect centroid(section(slope, z=15)) ~= (20, 5, 15)", "section", **ONE_PLANE)
def section_mesh(
    context: Context,
    mesh: Mesh,
    *,
    x: Length | None = None,
    y: Length | None = None,
    z: Length | None = None,
    on: Plane | None = None,
) -> list[Curve]:
    """Its contours in that plane.

    They are polylines, where the plane cuts the mesh."""
    return section_curves(context, mesh, plane_of(x, y, z, on))


@builtin("expect len(pieces(mesh(box(x=40, y=20, z=10)) - box(x=2, y=30, z=20))) == 2", "pieces")
def mesh_pieces(context: Context, shape: Mesh) -> list[Mesh]:
    """Those of a mesh.

    A cavity stays with the piece that it is in."""
    return [shape.changed(piece) for piece in members(context, instructions.pieces(shape.node))]


def _projected_type(call: KnownArguments) -> Type:
    shape = call.types["shape"]
    return types.list_of(types.CURVE) if shape.innermost == types.CURVE else types.list_of(types.POINT, shape.depth > 0)


@builtin(
    _SLOPE + "expect project((20, 5), onto=slope) ~= (20, 5, 15)\n"
    "expect length(project(line((-10, 5), (50, 5)), onto=slope)) ~= 50",
    result_rule=_projected_type,
)
def project(
    context: Context, shape: _Projected, *, onto: Surface | Solid | Mesh, toward: Direction = vectors.DOWN
) -> Annotated[Any, types.one_of(types.POINT, types.list_of(types.CURVE))]:
    """Where endless lines through it first meet `onto`. Parts of a curve that miss are left out.

    The lines run along `toward`, so by default this drops a point or a curve onto the top of `onto`. A point gives a
    Point, and a list of points a list. A curve gives curves, joined and in its order; a gap or a step starts another. A
    point that misses, or a curve that misses altogether, is an error."""
    way, given = vectors.vec(toward), leaves(shape)
    if not given or isinstance(given[0], Curve):
        return [
            curve.changed(part)
            for curve in given
            for part in members(context, instructions.project(curve.node, onto.node, way))
        ]
    points = tuple(vectors.vec(on_axis(toward, point)) for point in given)
    hits = [
        Point(*hit) for hit in context.measure(instructions.measure("hits", [onto.node], points=points, toward=way))
    ]
    return hits if type(shape) is list else hits[0]


@builtin("expect closest(box(x=40, y=20, z=10), (0, 0, 8)) ~= (0, 0, 10)")
def closest(context: Context, shape: Anything, p: Point) -> Point:
    """Its nearest point to `p`; of a solid, on its surface."""
    found = at_least_one(shape)
    if isinstance(found[0], Shape):
        nodes = [member.node for member in found]
        return Point(*context.measure(instructions.measure("closest", nodes, point=vectors.vec(p))))
    context.spend(len(found))
    return Point(*min(map(vectors.vec, found), key=lambda point: math.dist(point, p)))
