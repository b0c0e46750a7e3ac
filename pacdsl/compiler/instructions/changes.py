"""Fillets, chamfers, shells and offsets."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Corners, Vec
from pacdsl.compiler.selectors import Selector


class BlendArgs(TypedDict):
    edges: tuple[Vec, ...]
    size: float


FILLET = Op("fillet", BlendArgs, modifies_first=True, within_first=True, selects="edges")
CHAMFER = Op("chamfer", BlendArgs, modifies_first=True, within_first=True, selects="edges")
BLENDS = (FILLET, CHAMFER)


def blend(op: Op[BlendArgs], solid: Node, query: Selector, others: Sequence[Node], size: float) -> Node:
    """`others` are the shapes that the query's `on` counts through."""
    return Node(op, "solid", solid, *others, query=query, size=size)


class ShellArgs(TypedDict):
    faces: tuple[Vec, ...]
    wall: float


SHELL = Op("shell", ShellArgs, modifies_first=True, within_first=True, selects="faces")


def shell(solid: Node, query: Selector | None, others: Sequence[Node], wall: float) -> Node:
    return Node(SHELL, "solid", solid, *others, query=query, wall=wall)


class OffsetArgs(TypedDict):
    by: float
    corners: Corners


OFFSET = Op("offset", OffsetArgs, modifies_first=True, may_be_empty=True)


def offset(shape: Node, by: float, corners: Corners) -> Node:
    """The language's `offset`, of any kind of shape."""
    return Node(OFFSET, shape.kind, shape, by=by, corners=corners)
