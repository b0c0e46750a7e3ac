"""The plain outlines that primitives are made from, about the origin."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import Loop, Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import Triple, cross, subtract, vec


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


def convex_corners(points: Sequence[Vec]) -> list[Vec]:
    """The corners of the points' convex hull, counter-clockwise, by Andrew's monotone chain."""
    ordered, found = sorted(set(points)), []
    for sweep in (ordered, ordered[::-1]):
        chain: list[Vec] = []
        for point in sweep:
            while len(chain) > 1 and _standing_out(chain[-2], chain[-1], point) <= 0:
                chain.pop()
            chain.append(point)
        found += chain[:-1]
    # Rounding error leaves corners that hardly turn. They go afterwards, since it also upsets the order above.
    for index in reversed(range(len(found))):
        if len(found) > 2 and _standing_out(found[index - 1], found[index], found[(index + 1) % len(found)]) < TOUCHING:
            del found[index]
    return found


def _standing_out(before: Vec, corner: Vec, after: Vec) -> float:
    """How far the corner lies to the right of the line between its neighbours."""
    return cross(subtract(corner, before), subtract(after, before))[2] / (math.dist(before, after) or 1.0)
