"""The pure, content-addressed graph of operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from hashlib import blake2b
from typing import Any, Generic, Literal, TypeVar

# The plural kinds are ordered lists whose length only a kernel knows; `item` takes one member.
Kind = Literal[
    "sketch", "curve", "surface", "solid", "mesh", "sketches", "curves", "surfaces", "solids", "meshes", "value"
]


# The TypedDict of the arguments that a kernel is given for an operation.
Args = TypeVar("Args", bound=Mapping[str, Any])


class Op(Generic[Args]):
    """What an operation is like. The code around the kernels reads these fields, and keeps no list of names.

    modifies_first   The result is its first input, changed.
    within_first     The result lies within the bounding box of its first input.
    keeps_faces      A face of the result may be one of its first input's. `modifies_first` implies it.
    boolean          It is a union, a cut or an intersection, so a face of the result may be any input's.
    takes_tools      The later inputs act on the first, and an empty one does nothing.
    may_miss         The build notes a tool that takes nothing, or a result that is empty, for each use to judge.
    may_be_empty     An empty result is no failure of the kernel.
    may_find_nothing An empty result is an answer, and no mistake of the plan.
    passes_on        The result is made of solids that have been checked already.
    selects          The node has a `query`, and after its first input the shapes that the query's `on` counts through.
                     The kernel gets neither, but an argument of this name: a point on each of the `edges` or `faces`
                     that match, or for `features` such points for each match.
    local            The Rhino runtime leaves it to OpenCASCADE, since Compute has no endpoint that means the same.
    imports          The result is someone else's geometry, so the plan isn't blamed for its flaws.
    makes_mesh       It gives only meshes, so no kernel does it, and its guards are written for them.
    unguarded        Why it has no guard of its own, besides the check on every solid.
    """

    def __init__(
        self,
        name: str,
        args: type[Args],
        *,
        modifies_first: bool = False,
        within_first: bool = False,
        keeps_faces: bool = False,
        boolean: bool = False,
        takes_tools: bool = False,
        may_miss: bool = False,
        may_be_empty: bool = False,
        may_find_nothing: bool = False,
        passes_on: bool = False,
        selects: Literal["edges", "faces", "features"] | None = None,
        local: bool = False,
        imports: bool = False,
        makes_mesh: bool = False,
        unguarded: str = "",
    ) -> None:
        self.name, self.args, self.selects, self.local, self.unguarded = name, args, selects, local, unguarded
        self.modifies_first, self.within_first, self.passes_on = modifies_first, within_first, passes_on
        self.keeps_faces, self.boolean, self.takes_tools = keeps_faces or modifies_first, boolean, takes_tools
        self.may_miss, self.may_be_empty, self.imports = may_miss, may_be_empty, imports
        self.may_find_nothing = may_find_nothing
        self.makes_mesh = makes_mesh

    def __repr__(self) -> str:
        return self.name


class Node:
    """One use of an operation. Arguments are numbers, text, None and tuples of them."""

    __slots__ = ("_key", "args", "inputs", "kind", "op")

    def __init__(self, op: Op[Any], kind: Kind, /, *inputs: Node, **args: Any) -> None:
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
                content = (
                    node.op.name,
                    node.kind,
                    sorted(node.args.items()),
                    [operand._key for operand in node.inputs],
                )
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
                stack.extend((operand, False) for operand in reversed(node.inputs))
