"""A convex polygon, whose validity and measures follow from its corners. A pattern may have thousands."""

from __future__ import annotations

import math
from itertools import pairwise

from cadquery import Shape

from pacdsl.compiler.instructions import Loop
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.kernel.body import Counts, Mass


def region_body(shape: Shape, outer: Loop, holes: tuple[Loop, ...] = ()) -> OcctBody:
    """The body of a `region`. Only that of a convex polygon is measured here."""
    body = OcctBody(shape, "sketch")
    if holes or not _is_convex(outer):
        return body
    xs, ys = ([float(leg[1][axis]) for leg in outer] for axis in (0, 1))
    spokes = [(x - xs[0], y - ys[0]) for x, y in zip(xs, ys, strict=True)]
    fan = [(a * d - b * c, a + c, b + d) for (a, b), (c, d) in pairwise(spokes[1:])]
    twice = sum(area for area, _, _ in fan)
    x, y = (sum(triangle[0] * triangle[axis] for triangle in fan) / (3 * twice) for axis in (1, 2))
    body.valid, body.counts = True, Counts(1, 1, len(outer))
    body.mass = Mass(0.0, abs(twice) / 2, (xs[0] + x, ys[0] + y, 0.0))
    body.bounds = (min(xs), min(ys), 0.0), (max(xs), max(ys), 0.0)
    return body


def _is_convex(loop: Loop) -> bool:
    """Whether straight legs, end to end, turn one way and go round once."""
    turns = []
    for before, leg in zip((loop[-1], *loop), loop, strict=False):
        if not (leg[0] == before[0] == "line" and before[2] == leg[1] and math.dist(leg[1], leg[2]) > CLEARANCE):
            return False
        (a, b), (c, d) = ((end[0] - start[0], end[1] - start[1]) for _, start, end in (before, leg))
        turns.append(math.atan2(a * d - b * c, a * c + b * d))
    sizes = list(map(abs, turns))
    return max(sizes) < math.pi - 0.01 and abs(abs(sum(turns)) - math.tau) + abs(sum(sizes) - math.tau) < 1e-9
