"""Moving, mirroring and scaling."""

from __future__ import annotations

from typing import TypedDict

from pacdsl.compiler.graph import Kind, Node, Op
from pacdsl.compiler.instructions.common import Matrix


class TransformArgs(TypedDict):
    matrix: Matrix


TRANSFORM = Op("transform", TransformArgs, passes_on=True)


def transform(shape: Node, matrix: Matrix, kind: Kind | None = None) -> Node:
    """A mirrored solid stays right side out, a mirrored surface's normal is mirrored, and a sketch's stays +Z.
    A sketch becomes a surface when `kind` says so."""
    return Node(TRANSFORM, kind or shape.kind, shape, matrix=matrix)
