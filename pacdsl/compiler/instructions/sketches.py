"""Making and changing sketches."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Loop, NoArgs, Vec


class RegionArgs(TypedDict):
    outer: Loop
    holes: tuple[Loop, ...]


REGION = Op("region", RegionArgs, local=True)


def region(outer: Loop, holes: tuple[Loop, ...] = ()) -> Node:
    """Closed loops in z=0, running either way. The holes lie inside `outer` and apart from each other."""
    return Node(REGION, "sketch", outer=outer, holes=holes)


FILL = Op("fill", NoArgs, local=True)


def fill(boundary: Node) -> Node:
    """The sketch inside a closed curve that lies parallel to XY."""
    return Node(FILL, "sketch", boundary)


SECTION = Op("section", NoArgs)


def section(shape: Node) -> Node:
    """By z=0: a sketch of a solid, or the curves of a surface in the order of `pieces`."""
    return Node(SECTION, "sketch" if shape.kind == "solid" else "curves", shape)


class RoundCornersArgs(TypedDict):
    radius: float
    near: tuple[Vec, ...] | None


ROUND_CORNERS = Op("round_corners", RoundCornersArgs, modifies_first=True, local=True)


def round_corners(sketch: Node, radius: float, near: tuple[Vec, ...] | None) -> Node:
    """Every corner, or the one nearest each point."""
    return Node(ROUND_CORNERS, "sketch", sketch, radius=radius, near=near)


FLATTEN = Op("flatten", NoArgs, local=True)


def flatten(surface: Node) -> Node:
    """The sketch under a flat surface that lies parallel to XY, whichever way it faces."""
    return Node(FLATTEN, "sketch", surface)


FILL_CURVES = Op("fill_curves", NoArgs, local=True)


def fill_curves(curves: Sequence[Node]) -> Node:
    """The sketch inside curves that lie parallel to XY, and are closed or join into loops. One inside another is a
    hole, and one inside that an island."""
    return Node(FILL_CURVES, "sketch", *curves)


class ChamferCornersArgs(TypedDict):
    size: float
    near: tuple[Vec, ...] | None


CHAMFER_CORNERS = Op("chamfer_corners", ChamferCornersArgs, modifies_first=True, local=True)


def chamfer_corners(sketch: Node, size: float, near: tuple[Vec, ...] | None) -> Node:
    """Every corner, or the one nearest each point, becomes a line between the points `size` from it."""
    return Node(CHAMFER_CORNERS, "sketch", sketch, size=size, near=near)


HULL = Op("hull", NoArgs, local=True)


def hull(sketches: Sequence[Node]) -> Node:
    """The convex hull: parts of the sketches' own curves, and the straight tangents between them."""
    return Node(HULL, "sketch", *sketches)


SHADOW = Op("shadow", NoArgs, local=True)


def shadow(solid: Node) -> Node:
    """The points of z=0 that have some of the solid straight above or below them."""
    return Node(SHADOW, "sketch", solid)
