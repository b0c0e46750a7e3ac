"""The plain outlines that primitives are made from, about the origin."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Loop
from pacdsl.compiler.vectors import Triple, vec


def corners(points: Sequence[Triple]) -> Loop:
    """Straight legs round the points, less any that repeats."""
    flat = [vec(point) for point in points]
    return tuple(("line", start, end) for start, end in zip(flat, [*flat[1:], flat[0]], strict=True) if start != end)


def rectangle(width: float, height: float) -> Loop:
    u, v = width / 2, height / 2
    return corners([(-u, -v), (u, -v), (u, v), (-u, v)])


def ring(radius: float, u: float = 0.0) -> Loop:
    return (("circle", (u, 0.0, 0.0), radius),)


def disc(diameter: float, u: float = 0.0) -> Node:
    return instructions.region(ring(diameter / 2, u))
