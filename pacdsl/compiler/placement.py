"""Extents, `at=` and planes: where a shape that is made at the origin goes."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Kind, Node
from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import Range
from pacdsl.compiler.vectors import AXES, ORIGIN, Direction, Plane, Point, Point2
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point

Extent = float | Range
# For `declare.builtin`.
ONE_EXTENT: dict[str, Any] = {
    "exactly_one": (("x", "y", "z", "from"),),
    "together": (("from", "to"),),
    "at_most_one": (("from", "at"),),
}
ONE_PLANE: dict[str, Any] = {"exactly_one": (("x", "y", "z", "on"),)}


class Run(NamedTuple):
    """A shape starts in `plane` and goes `height` along its normal, which may be backward."""

    plane: Plane
    height: float


def placed(node: Node, matrix: Matrix, kind: Kind | None = None) -> Node:
    if max(abs(matrix[0][3]), abs(matrix[1][3]), abs(matrix[2][3])) > limits.COORDINATE_MM:
        raise too_far()
    return node if matrix == vectors.IDENTITY and kind is None else instructions.transform(node, matrix, kind)


def too_far() -> Fault:
    return Fault("limit", f"this is further than {show_length(limits.COORDINATE_MM)} from the origin")


def _too_long() -> Fault:
    return Fault("limit", f"this is longer than {show_length(limits.SIZE_MM)}")


def span_of(label: str, extent: Range, at: float) -> float:
    """The length of a range that stands in for a size."""
    if abs(at) > 1e-12:
        hint = f"a Range is in world coordinates: make that part of `at=` 0, or give `{label}=` as a Length"
        raise Fault("conflicting-placement", f"`{label}=` is a Range, and `at=` moves along the same axis", hint)
    length = extent.max - extent.min
    if length < limits.SMALLEST_SIZE_MM:
        raise Fault(
            "not-positive", f"`{label}=` starts and ends at {show_length(extent.min)}, so there is nothing between"
        )
    if length > limits.SIZE_MM:
        raise _too_long()
    return length


def centred(label: str, extent: Extent, at: float) -> tuple[float, float]:
    """The middle and the width of an extent across the axis."""
    if isinstance(extent, Range):
        return (extent.min + extent.max) / 2, span_of(label, extent, at)
    return at, extent


def run_of(
    x: Extent | None, y: Extent | None, z: Extent | None, start: Point | None, end: Point | None, at: Point2 | Point
) -> Run:
    if start is not None and end is not None:
        length = math.dist(start, end)
        if length < limits.SMALLEST_SIZE_MM:
            raise Fault("not-positive", f"`from=` and `to=` are the same point, {show_point(start)}")
        if length > limits.SIZE_MM:
            raise _too_long()
        return Run(vectors.plane_facing(vectors.direction(vectors.subtract(end, start)), start), length)
    label, extent = ("x", x) if x is not None else ("y", y) if y is not None else ("z", z)
    assert extent is not None
    axis = AXES[label]
    plane = vectors.across(axis)
    origin = plane.point(at)
    if isinstance(extent, Range):
        origin, extent = (
            Point(*vectors.add(origin, axis, extent.min)),
            span_of(label, extent, vectors.dot(origin, axis)),
        )
    return Run(plane.through(origin), extent * vectors.dot(plane.normal, axis))


def plane_of(x: float | None, y: float | None, z: float | None, on: Plane | None) -> Plane:
    for axis, offset in zip(AXES.values(), (x, y, z), strict=True):
        if offset is not None:
            return vectors.across(axis).through(vectors.scaled(axis, offset))
    assert on is not None
    return on


def on_axis(axis: Direction, at: Point2 | Point = ORIGIN) -> Point:
    return vectors.across(axis).point(at)


def turning_frame(axis: Direction, at: Point2 | Point) -> Plane:
    """Its normal is the axis, and its u is where a revolution starts: +X, or +Y around X."""
    return vectors.plane_with(on_axis(axis, at), axis, vectors.Y if vectors.parallel(axis, vectors.X) else vectors.X)


def same(first: vectors.Triple, second: vectors.Triple) -> bool:
    return math.dist(first, second) < TOUCHING
