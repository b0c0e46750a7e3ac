"""Boxes that are sure to hold a node's shape, known from the graph alone."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence

from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import EXTRUDE, REGION, REVOLVE, SHELL, TRANSFORM, UNION, Leg, Loop, Matrix, Vec
from pacdsl.compiler.paths import arc_centre
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, apply, subtract

Box = tuple[Vec, Vec]


def box_of(node: Node, depth: int = 8) -> Box | None:
    """None when it isn't known, or would take a long walk to know."""
    if node.op is REGION:
        return None if any("spline" in leg[0] for leg in node.args["outer"]) else loop_box(node.args["outer"])
    inputs = node.inputs if node.op is UNION else node.inputs[:1]
    boxes = [box_of(operand, depth - 1) for operand in inputs] if depth and len(inputs) <= 4 else []
    known = [box for box in boxes if box]
    if not known or len(known) < len(boxes):
        return None
    low, high = known[0]
    if node.op is UNION:
        return _around([corner for box in known for corner in box])
    if node.op is TRANSFORM:
        return _moved(low, high, node.args["matrix"])
    if node.op is EXTRUDE and not node.args["twist"] and node.args["taper"] >= 0:
        return _around([low, (high[0], high[1], node.args["height"])])
    if node.op is REVOLVE and node.kind == "solid" and not node.args["pitch"]:
        reach = max(-low[0], high[0])
        return (-reach, -reach, low[1]), (reach, reach, high[1])
    outward = node.op is SHELL and node.args["wall"] < 0
    return known[0] if node.op.within_first and not outward else None


def loop_box(loop: Loop) -> Box:
    """Of any legs but splines. An arc counts as its whole circle."""
    return _around([point for leg in loop for point in _hull(leg)])


def _hull(leg: Leg) -> Sequence[Vec]:
    if leg[0] in ("line", "bezier"):
        return leg[1:]
    centre = arc_centre(*leg[1:]) if leg[0] == "arc" else leg[1]
    radius = math.dist(leg[1], centre) if leg[0] == "arc" else max(leg[2:])
    return [add(centre, (radius, radius, 0.0), sign) for sign in (-1, 1)]


def _around(points: Sequence[Vec]) -> Box:
    xs, ys, zs = zip(*points, strict=True)
    return (min(xs), min(ys), min(zs)), (max(xs), max(ys), max(zs))


def _moved(low: Vec, high: Vec, matrix: Matrix) -> Box:
    middle = apply(matrix, [(a + b) / 2 for a, b in zip(low, high, strict=True)])
    reach = [
        sum(abs(entry) * size for entry, size in zip(row, subtract(high, low), strict=False)) / 2 for row in matrix
    ]
    return add(middle, reach, -1), add(middle, reach)


def all_apart(first: Iterable[Box], second: Sequence[Box]) -> bool:
    """Whether no box of the first can touch one of the second."""
    return all(
        low[0] > top[0] + CLEARANCE
        or bottom[0] > high[0] + CLEARANCE
        or low[1] > top[1] + CLEARANCE
        or bottom[1] > high[1] + CLEARANCE
        or low[2] > top[2] + CLEARANCE
        or bottom[2] > high[2] + CLEARANCE
        for low, high in first
        for bottom, top in second
    )
