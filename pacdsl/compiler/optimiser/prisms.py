"""Straight extrusions, seen as a sketch and a run along an axis, so that parallel ones can be combined in 2D."""

from __future__ import annotations

from typing import NamedTuple

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import EXTRUDE, REGION, TRANSFORM, Matrix

# Ends nearer than this, in mm, are flush.
FLUSH = 1e-9


class Prism(NamedTuple):
    """`sketch`, from z=`low` to z=`high`, in the coordinates that `frame` takes to the world's."""

    sketch: Node
    low: float
    high: float
    frame: Matrix

    def solid(self) -> Node:
        lifted = vectors.compose(self.frame, vectors.translation((0.0, 0.0, self.low)))
        return moved(instructions.extrude(self.sketch, _tidy(self.high - self.low)), lifted)


def moved(node: Node, matrix: Matrix) -> Node:
    """One transform, however many it stands for."""
    if node.op is TRANSFORM and node.inputs[0].kind == node.kind:
        node, matrix = node.inputs[0], vectors.compose(matrix, node.args["matrix"])
    return node if matrix == vectors.IDENTITY else instructions.transform(node, matrix)


def prism_of(node: Node) -> Prism | None:
    frame = vectors.IDENTITY
    if node.op is TRANSFORM:
        node, frame = node.inputs[0], node.args["matrix"]
    if node.op is not EXTRUDE or node.args["taper"] or node.args["twist"]:
        return None
    height = node.args["height"]
    return Prism(node.inputs[0], min(height, 0.0), max(height, 0.0), frame)


def seen_from(prism: Prism, node: Node, from_world: Matrix) -> Prism | None:
    """`node` in the coordinates of `prism`, if it is a parallel prism. `from_world` is the inverse of that frame."""
    other = prism_of(node)
    if other is None:
        return None
    (a, b, _, u), (c, d, _, v), (tilt_u, tilt_v, stretch, lift) = vectors.compose(from_world, other.frame)
    if max(abs(tilt_u), abs(tilt_v)) > 1e-13 * abs(stretch):
        return None
    flat = ((a, b, 0.0, _tidy(u)), (c, d, 0.0, _tidy(v)), (0.0, 0.0, abs(stretch), 0.0))
    low, high = sorted((lift + stretch * other.low, lift + stretch * other.high))
    return Prism(moved(other.sketch, flat), low, high, prism.frame)


def through_holes(prism: Prism, drilling: Node) -> list[Node] | None:
    """Discs in the prism's sketch, if the drilling is of plain holes that go right through along its axis."""
    holes, from_world = drilling.args["holes"], vectors.inverse(prism.frame)
    tilt_u, tilt_v, stretch = vectors.turned(from_world, drilling.args["toward"])
    if (
        max(abs(tilt_u), abs(tilt_v)) > 1e-13 * abs(stretch)
        or not drilling.args["endless"]
        or not all(hole.is_plain for hole in holes)
    ):
        return None
    centres = (vectors.apply(from_world, hole.point) for hole in holes)
    return [
        instructions.region((("circle", (_tidy(u), _tidy(v), 0.0), hole.radius * abs(stretch)),))
        for hole, (u, v, _) in zip(holes, centres, strict=True)
    ]


def is_plain_prism(node: Node) -> bool:
    """An extrusion of one region, which is one piece with no place of zero thickness."""
    prism = prism_of(node)
    sketch = prism and (prism.sketch.inputs[0] if prism.sketch.op is TRANSFORM else prism.sketch)
    return bool(sketch and sketch.op is REGION)


def _tidy(millimetres: float) -> float:
    """Without rounding noise, so that the same shape made in two places has one key."""
    return round(millimetres, 10) + 0.0
