"""Cuts that need no kernel: outlines that are clearly inside a region, and clear of each other, are its holes.

The kernel can imprint them too, but takes nearly twice as long over a plan of many faces with a hole or two each.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import REGION, TRANSFORM, Leg, Loop, Matrix, Vec
from pacdsl.compiler.optimiser.bounds import Box, all_apart, loop_box
from pacdsl.compiler.optimiser.prisms import moved
from pacdsl.compiler.tolerances import CLEARANCE

_PLAIN = frozenset({"line", "arc", "circle"})
# Past these, the kernel's own way with many tools is the quicker.
_MOST_TESTS = 400_000
_MOST_HOLES_FOR_EACH_TOOL = 32


def perforated(target: Node, tools: Sequence[Node]) -> Node | None:
    """The sketch `target - tools` as one region, or None if that isn't sure to be right."""
    region, placement = _placed_region(target)
    if region is None or not tools:
        return None
    outer, holes = region.args["outer"], list(region.args["holes"])
    if len(outer) * len(tools) > _MOST_TESTS or len(holes) > _MOST_HOLES_FOR_EACH_TOOL * len(tools):
        return None
    holds, back = _interior(outer), vectors.inverse(placement)
    for node in tools:
        tool, matrix = _placed_region(node)
        if tool is None or tool.args["holes"]:
            return None
        matrix = matrix if placement is vectors.IDENTITY else vectors.compose(back, matrix)
        holes.append(tuple(_moved_leg(leg, matrix) for leg in tool.args["outer"]))
        if not all(holds(*disc) for disc in _discs(holes[-1])):
            return None
    return moved(instructions.region(outer, tuple(holes)), placement) if _apart(list(map(loop_box, holes))) else None


def _placed_region(node: Node) -> tuple[Node | None, Matrix]:
    node, matrix = (node.inputs[0], node.args["matrix"]) if node.op is TRANSFORM else (node, vectors.IDENTITY)
    plain = node.op is REGION and all(leg[0] in _PLAIN for leg in node.args["outer"])
    plain = plain and all(leg[0] in _PLAIN for hole in node.args["holes"] for leg in hole)
    return node if plain else None, matrix


def _moved_leg(leg: Leg, matrix: Matrix) -> Leg:
    if leg[0] == "circle":
        return ("circle", vectors.vec(vectors.apply(matrix, leg[1])), leg[2] * abs(matrix[2][2]))
    return (leg[0], *(vectors.vec(vectors.apply(matrix, point)) for point in leg[1:]))


def _discs(loop: Loop) -> Iterator[tuple[Vec, float]]:
    """Centres and radii whose convex hull holds the loop."""
    for leg in loop:
        if leg[0] == "line":
            yield leg[1], 0.0
        else:
            low, high = loop_box((leg,))
            yield ((low[0] + high[0]) / 2, (low[1] + high[1]) / 2, 0.0), (high[0] - low[0]) / 2


def _interior(outer: Loop) -> Callable[[Vec, float], bool]:
    """A test of discs against a convex part of the region: what lies on the inner side of every edge."""
    if outer[0][0] == "circle":
        _, middle, radius = outer[0]
        return lambda centre, reach: bool(math.dist(centre, middle) + reach < radius - CLEARANCE)
    corners = [complex(*point[:2]) for leg in outer for point in leg[1:-1]]
    sides = list(pairwise([*corners, corners[0]]))
    way_round = math.copysign(1, sum((start.conjugate() * end).imag for start, end in sides))
    for leg in outer:
        # An arc's chords stand for it only if it bulges outward.
        if (
            leg[0] == "arc"
            and vectors.cross(vectors.subtract(leg[2], leg[1]), vectors.subtract(leg[3], leg[2]))[2] * way_round <= 0
        ):
            return lambda centre, reach: False
    frames = [(start, way_round * abs(end - start) / (end - start)) for start, end in sides]
    return lambda centre, reach: all(
        ((complex(centre[0], centre[1]) - start) * turn).imag > reach + CLEARANCE for start, turn in frames
    )


def _apart(boxes: Sequence[Box]) -> bool:
    size = max(max(high[0] - low[0], high[1] - low[1]) for low, high in boxes) + 2 * CLEARANCE
    cells: defaultdict[tuple[int, int], list[Box]] = defaultdict(list)
    for box in boxes:
        column, row = int(box[0][0] // size), int(box[0][1] // size)
        near = [
            neighbour
            for cell in product((column - 1, column, column + 1), (row - 1, row, row + 1))
            for neighbour in cells.get(cell, ())
        ]
        if len(near) > 200 or not all_apart([box], near):
            return False
        cells[column, row].append(box)
    return True
