"""The pure, content-addressed graph of operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from typing import Any, Literal

# The plural kinds are ordered lists whose length only a kernel knows; `item` takes one member.
Kind = Literal["sketch", "curve", "surface", "solid", "sketches", "curves", "surfaces", "solids", "value"]


class Node:
    """One operation of `instructions`. Arguments are numbers, text, None and tuples of them."""

    __slots__ = ("_key", "args", "inputs", "kind", "op")

    def __init__(self, op: str, kind: Kind, /, *inputs: Node, **args: Any) -> None:
        self.op = op
        self.kind: Kind = kind
        self.inputs = inputs
        self.args = args
        self._key = ""

    @property
    def key(self) -> str:
        """Hashed on first use, because `check` never needs it."""
        if not self._key:
            for node in inputs_first([self], skip=lambda node: bool(node._key)):
                content = (node.op, node.kind, sorted(node.args.items()), [each._key for each in node.inputs])
                node._key = blake2b(repr(content).encode(), digest_size=16).hexdigest()
        return self._key

    def with_inputs(self, inputs: Iterable[Node]) -> Node:
        return Node(self.op, self.kind, *inputs, **self.args)

    def __repr__(self) -> str:
        return f"<{self.op} {self.key[:8]}>"


def inputs_first(roots: Iterable[Node], skip: Callable[[Node], bool] = lambda _: False) -> Iterator[Node]:
    """Each node object once, after its inputs, without recursion. Nothing is reached through a skipped node."""
    seen: set[int] = set()
    stack = [(root, False) for root in reversed(list(roots))]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            yield node
        elif id(node) not in seen:
            seen.add(id(node))
            if not skip(node):
                stack.append((node, True))
                stack.extend((each, False) for each in reversed(node.inputs))
