"""Shapes that the plan made by moving others, and the guard of mirroring and scaling."""

from __future__ import annotations

import math
from functools import reduce

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import TRANSFORM, Matrix, TransformArgs, Vec
from pacdsl.compiler.vectors import apply, determinant, is_rigid
from pacdsl.runtimes.guards.common import check_area, check_length, check_place, check_volume
from pacdsl.runtimes.guards.registry import Job, after
from pacdsl.runtimes.kernel.protocol import Built

# The first is made first.
Moves = tuple[Matrix, ...]


def unmoved(node: Node) -> tuple[Node, Moves]:
    moves: Moves = ()
    while node.op is TRANSFORM:
        node, moves = node.inputs[0], (node.args["matrix"], *moves)
    return node, moves


def moved(node: Node, moves: Moves) -> Node:
    return reduce(ops.transform, moves, node)


def through(moves: Moves, point: Vec) -> Vec:
    for matrix in moves:
        point = apply(matrix, point)
    return point


@after(TRANSFORM)
def check_transformed(job: Job[TransformArgs], built: Built) -> None:
    """A rigid move only places the same geometry. A mirror or a scale rebuilds it, and may turn it inside out."""
    (shape,), body, matrix = job.call.inputs, built.body, job.call.args["matrix"]
    if is_rigid(matrix):
        return
    factor = math.cbrt(abs(determinant(matrix)))
    if body.kind == "solid":
        check_volume(job, body, expected := shape.mass.volume * factor**3, 2e-4 * expected)
    elif body.kind == "curve":
        check_length(job, body, expected := shape.length * factor, 2e-4 * expected)
    else:
        check_area(job, body.mass.area, expected := shape.mass.area * factor**2, 2e-4 * expected)
    size = math.sqrt(body.mass.area) or body.length
    check_place(job, "centroid", body.mass.centroid, apply(matrix, shape.mass.centroid), 2e-4 * size)
