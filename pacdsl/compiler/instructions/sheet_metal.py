"""Bending sheets, joining surfaces, and laying either flat."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Loop, NoArgs, Vec
from pacdsl.compiler.selectors import Selector


class FlangeArgs(TypedDict):
    edges: tuple[Vec, ...]
    length: float
    from_outside: bool
    angle: float
    radius: float | None
    width: float | None


FLANGE = Op(
    "flange",
    FlangeArgs,
    modifies_first=True,
    selects="edges",
    unguarded="it is a `union`, which is guarded, and its lowering holds the volume and the area to their closed forms",
)


def flange(
    solid: Node,
    query: Selector,
    others: Sequence[Node],
    length: float,
    from_outside: bool,
    angle: float,
    radius: float | None,
    width: float | None,
) -> Node:
    """The language's `flange`. With `from_outside`, `length` is its `outside`."""
    sizes = {"length": length, "from_outside": from_outside, "angle": angle, "radius": radius, "width": width}
    return Node(FLANGE, "solid", solid, *others, query=query, **sizes)


SEW = Op("sew", NoArgs, local=True)


def sew(surfaces: Sequence[Node]) -> Node:
    """One surface from several that meet along edges. It faces the way the first does."""
    return Node(SEW, "surface", *surfaces)


class Bend(TypedDict):
    """`angle` is how far the sheet turns: toward +Z if it is positive. `radius` is the inside one, if any."""

    legs: Loop
    angle: float
    radius: float


class FlatPattern(TypedDict):
    """The value of the measurement `flat_pattern`, which takes `k` for a solid and `stretch` for a surface.

    The blank is all that is inside any of the `outlines`, less the `holes`. They are in z=0.
    """

    outlines: list[Loop]
    holes: list[Loop]
    bends: list[Bend]
