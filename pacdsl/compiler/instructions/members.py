"""Taking a shape apart: its pieces, what a query finds on it, and one member of several."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from pacdsl.compiler.graph import Kind, Node, Op
from pacdsl.compiler.instructions.common import PLURAL, SINGULAR, NoArgs, Vec
from pacdsl.compiler.selectors import Selector

PIECES = Op("pieces", NoArgs, keeps_faces=True, passes_on=True, local=True, unguarded="it builds nothing")


def pieces(shape: Node) -> Node:
    """Connected pieces, by centroid to 0.01 mm (z, then y, then x), then largest first."""
    return Node(PIECES, PLURAL[shape.kind], shape)


class FindArgs(TypedDict):
    features: tuple[tuple[Vec, ...], ...]


FIND = Op("find", FindArgs, keeps_faces=True, selects="features", local=True, unguarded="it builds nothing")


def find(shape: Node, query: Selector, others: Sequence[Node], kind: Kind) -> Node:
    """The matches, in the order of `pieces`. `kind` is `curves` for edges, else `surfaces`."""
    return Node(FIND, kind, shape, *others, query=query)


class ItemArgs(TypedDict):
    index: int


ITEM = Op("item", ItemArgs, keeps_faces=True, passes_on=True, unguarded="it builds nothing")


def item(members: Node, index: int) -> Node:
    return Node(ITEM, SINGULAR[members.kind], members, index=index)
