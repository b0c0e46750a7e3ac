"""Joining, cutting, drilling and splitting."""

from __future__ import annotations

from collections.abc import Sequence
from math import tan
from typing import NamedTuple, TypedDict

from pacdsl.compiler.callouts import Callout
from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import PLURAL, NoArgs, Vec

UNION = Op("union", NoArgs, boolean=True)


def union(shapes: Sequence[Node]) -> Node:
    """Of sketches or of solids."""
    return Node(UNION, shapes[0].kind, *shapes)


CUT = Op(
    "cut",
    NoArgs,
    boolean=True,
    modifies_first=True,
    within_first=True,
    takes_tools=True,
    may_miss=True,
    may_be_empty=True,
)


def cut(target: Node, tools: Sequence[Node]) -> Node:
    """Sketches from a sketch, or solids from a solid or surface. Tools may overlap each other. The build notes
    which of them take nothing from the target."""
    return Node(CUT, target.kind, target, *tools)


INTERSECT = Op(
    "intersect", NoArgs, boolean=True, modifies_first=True, within_first=True, may_miss=True, may_be_empty=True
)
BOOLEANS = (UNION, CUT, INTERSECT)


def intersect(first: Node, second: Node) -> Node:
    """Two sketches, two solids, or a surface and a solid."""
    return Node(INTERSECT, first.kind, first, second)


class Hole(NamedTuple):
    """`point` is on the axis. Depths count from where a disc of the hole's own radius first touches material."""

    point: Vec
    radius: float
    depth: float | None = None
    cbore_radius: float | None = None
    cbore_depth: float | None = None
    csink_radius: float | None = None
    csink_angle: float | None = None
    tip_angle: float | None = None
    callout: Callout | None = None

    @property
    def is_plain(self) -> bool:
        """Whether it has one diameter and no bottom."""
        return not (self.depth or self.cbore_radius or self.csink_radius)

    @property
    def seat_depth(self) -> float:
        """How deep its counterbore or its countersink goes."""
        if self.csink_radius and self.csink_angle:
            return (self.csink_radius - self.radius) / tan(self.csink_angle / 2)
        return self.cbore_depth or 0.0


class DrillArgs(TypedDict):
    holes: tuple[Hole, ...]
    toward: Vec
    endless: bool


DRILL = Op(
    "drill",
    DrillArgs,
    modifies_first=True,
    within_first=True,
    may_miss=True,
    may_be_empty=True,
    unguarded="it is a `cut`, which is guarded",
)


def drill(solid: Node, holes: tuple[Hole, ...], toward: Vec, endless: bool) -> Node:
    """Along the unit vector `toward`: an endless line through each point, or one that starts there. The build notes
    which holes meet no material. Written once above the kernels, from `revolve` and `cut`."""
    return Node(DRILL, "solid", solid, holes=holes, toward=toward, endless=endless)


class SplitArgs(TypedDict):
    planes: tuple[tuple[Vec, Vec], ...]


SPLIT = Op("split", SplitArgs, keeps_faces=True, takes_tools=True, may_be_empty=True)


def split(shape: Node, cutters: Sequence[Node], planes: tuple[tuple[Vec, Vec], ...]) -> Node:
    """By curves, surfaces and endless planes (a point and a normal). Seams never cut. In the order of `pieces`."""
    return Node(SPLIT, PLURAL[shape.kind], shape, *cutters, planes=planes)
