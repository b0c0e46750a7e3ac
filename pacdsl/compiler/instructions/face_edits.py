"""Changing some faces of a solid, whatever made it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Node, Op
from pacdsl.compiler.instructions.common import Vec
from pacdsl.compiler.selectors import Selector


class RemoveArgs(TypedDict):
    faces: tuple[Vec, ...]


REMOVE = Op("remove", RemoveArgs, modifies_first=True, selects="faces", local=True)


def remove(solid: Node, query: Selector, others: Sequence[Node]) -> Node:
    """The faces go, and their neighbours grow to close the gap."""
    return Node(REMOVE, "solid", solid, *others, query=query)


class PushArgs(TypedDict):
    faces: tuple[Vec, ...]
    by: float


PUSH = Op("push", PushArgs, modifies_first=True, selects="faces", local=True)


def push(solid: Node, query: Selector, others: Sequence[Node], by: float) -> Node:
    """The faces move along their outward normals. Every other face keeps its surface, but for fillets, which follow."""
    return Node(PUSH, "solid", solid, *others, query=query, by=by)


class DraftArgs(TypedDict):
    faces: tuple[Vec, ...]
    angle: float
    pull: Vec
    at: Vec


DRAFT = Op("draft", DraftArgs, modifies_first=True, selects="faces", local=True)


def draft(solid: Node, query: Selector | None, others: Sequence[Node], angle: float, pull: Vec, at: Vec) -> Node:
    """The faces, or with no query all that are parallel to `pull`, turn about their outline in the plane through `at`
    until their normals rise by `angle` toward `pull`. Other faces do as in `push`."""
    return Node(DRAFT, "solid", solid, *others, query=query, angle=angle, pull=pull, at=at)
