"""Solids and surfaces that a moving sketch or curve leaves behind."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Kind, Node, Op
from pacdsl.compiler.instructions.common import Vec


class ExtrudeArgs(TypedDict):
    height: float
    taper: float
    twist: float


EXTRUDE = Op("extrude", ExtrudeArgs)


def extrude(sketch: Node, height: float, taper: float = 0.0, twist: float = 0.0) -> Node:
    """From z=0 to z=height, which may be negative. At the far end the sketch is offset inward by
    |height| * tan(taper), and turned by `twist` about +Z."""
    return Node(EXTRUDE, "solid", sketch, height=height, taper=taper, twist=twist)


class DragArgs(TypedDict):
    by: Vec


DRAG = Op("drag", DragArgs)


def drag(shape: Node, by: Vec) -> Node:
    """What a curve (a surface), a surface (a solid) or an open mesh (a closed one) sweeps out along a vector."""
    swept: dict[Kind, Kind] = {"curve": "surface", "mesh": "mesh"}
    return Node(DRAG, swept.get(shape.kind, "solid"), shape, by=by)


class RevolveArgs(TypedDict):
    angle: float
    pitch: float


REVOLVE = Op("revolve", RevolveArgs)


def revolve(shape: Node, angle: float, pitch: float = 0.0) -> Node:
    """Turns about +Z by `angle`, which may be negative, and rises by pitch * angle / 2 pi. A sketch first stands up
    so that its (x, y) are (x, z); a curve is taken where it is."""
    return Node(REVOLVE, "surface" if shape.kind == "curve" else "solid", shape, angle=angle, pitch=pitch)


class SweepArgs(TypedDict):
    up: Vec | None


SWEEP = Op("sweep", SweepArgs)


def sweep(sketch: Node, path: Node, up: Vec | None) -> Node:
    """The language's `sweep`, with its default for `up`. Sharp corners of the path are mitred."""
    return Node(SWEEP, "solid", sketch, path, up=up)


class LoftArgs(TypedDict):
    ruled: bool


LOFT = Op("loft", LoftArgs)


def loft(sections: Sequence[Node], ruled: bool) -> Node:
    """Through planar surfaces (a solid) or curves (a surface), oriented alike and aligned for least twist."""
    return Node(LOFT, "surface" if sections[0].kind == "curve" else "solid", *sections, ruled=ruled)
