"""Shapes that the plan made by moving others."""

from __future__ import annotations

from functools import reduce

from pacdsl.compiler import instructions as ops
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import (
    TRANSFORM,
    Matrix,
    Vec,
)
from pacdsl.compiler.vectors import apply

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
