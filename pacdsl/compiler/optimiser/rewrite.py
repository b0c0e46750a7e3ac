"""Rewrites a graph into one that gives the same shapes faster.

Transforms are composed, so that a repeated shape is built once and placed. Booleans of parallel prisms, and holes
right through one, are done in 2D.
Chains of unions, cuts and drillings become one operation, but only where each tool would miss or hit just as before.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node, Op, inputs_first
from pacdsl.compiler.instructions import CUT, DRILL, INTERSECT, TRANSFORM, UNION, NoArgs
from pacdsl.compiler.optimiser import prisms
from pacdsl.compiler.optimiser.bounds import Box, all_apart, box_of
from pacdsl.compiler.optimiser.inner_loops import perforated
from pacdsl.compiler.optimiser.prisms import FLUSH

# A chain of this many operations keeps its last apart, so that an edit there finds the rest in the cache.
_LONG_CHAIN = 8
# So does a shorter chain, if it has this many tools for each of the last operation's.
_MANY_TOOLS = 24
# Beyond this many pairs of tools, two operations are each large enough to gain nothing from being one.
_MOST_PAIRS = 100_000


class _Chain(NamedTuple):
    """`reach` has a box for each tool, or is None if some tool's isn't known."""

    links: int
    reach: list[Box] | None


class Optimiser:
    def __init__(self) -> None:
        # For each plain node, what it became; and for each new node, the plain one that it was made for.
        self.images: dict[Node, Node] = {}
        self.origins: dict[Node, Node] = {}
        # For a plain cut or drilling, a new node with the same tools in the same order, whose facts are then its own.
        self.witnesses: dict[Node, Node] = {}
        self._results: dict[Node, Node] = {}
        self._chains: dict[Node, _Chain] = {}
        self._threaded: set[Node] = set()

    def result(self, root: Node) -> Node:
        """What to build for a node whose shape or value is wanted."""
        if root not in self._results:
            for node in inputs_first([root], skip=self.images.__contains__):
                self.images[node] = self._rewritten(node, last=False)
            self._results[root] = self._rewritten(root, last=True) if self._ends_long_chain(root) else self.images[root]
        return self._results[root]

    def _ends_long_chain(self, plain: Node) -> bool:
        merged = self.images[plain]
        links = self._chains.get(merged, _Chain(0, None)).links
        return links >= _LONG_CHAIN or (links > 1 and _tool_count(merged) >= _MANY_TOOLS * _tool_count(plain))

    def _rewritten(self, plain: Node, *, last: bool) -> Node:
        inputs = [self.result(operand) if plain.kind == "value" else self.images[operand] for operand in plain.inputs]
        node = plain if all(a is b for a, b in zip(inputs, plain.inputs, strict=True)) else plain.with_inputs(inputs)
        self.witnesses[plain] = node
        if node.args.get("pitch") or not self._threaded.isdisjoint(inputs):
            # The guards know how to build a thread only as it was written.
            node = self._composed(node) if node.op is TRANSFORM else node
            self._threaded.add(node)
        elif node.op is TRANSFORM:
            node = self._composed(node)
        elif node.op.boolean or node.op is DRILL:
            node = self._flattened(plain, node) or (node if last else self._merged(node))
        for made in inputs_first([node], skip=self.origins.__contains__):
            self.origins[made] = plain
        return node

    def _composed(self, node: Node) -> Node:
        return prisms.moved(node.inputs[0], node.args["matrix"]) if node.kind == node.inputs[0].kind else node

    def _flattened(self, plain: Node, node: Node) -> Node | None:
        first = prisms.prism_of(node.inputs[0])
        if node.op is DRILL:
            discs = first and prisms.through_holes(first, node)
            return (
                first._replace(sketch=self._flat(plain, CUT, [first.sketch, *discs])).solid()
                if first and discs
                else None
            )
        if node.op is CUT and node.kind == "sketch":
            return perforated(node.inputs[0], node.inputs[1:])
        if first is None or len(node.inputs) == 1:
            return None
        from_world = vectors.inverse(first.frame)
        low, high, sketches = first.low, first.high, [first.sketch]
        for operand in node.inputs[1:]:
            other = prisms.seen_from(first, operand, from_world)
            if other is None:
                return None
            goes_through = other.low <= low + FLUSH and other.high >= high - FLUSH
            if node.op is INTERSECT:
                low, high = max(low, other.low), min(high, other.high)
            elif not goes_through or (node.op is UNION and (other.low < low - FLUSH or other.high > high + FLUSH)):
                return None
            sketches.append(other.sketch)
        if high - low < 1e-3:
            return None
        return first._replace(sketch=self._flat(plain, node.op, sketches), low=low, high=high).solid()

    def _flat(self, plain: Node, op: Op[NoArgs], sketches: list[Node]) -> Node:
        flat = self.witnesses[plain] = Node(op, "sketch", *sketches)
        return (op is CUT and perforated(sketches[0], sketches[1:])) or self._merged(flat)

    def _merged(self, node: Node) -> Node:
        if node.op is INTERSECT:
            return node
        inner = node.inputs[0]
        before = self._chains.get(inner) if inner.op == node.op else None
        reach = self._reach(node)
        chain = _Chain(1, reach)
        if before and node.op is UNION:
            node, chain = instructions.union([*inner.inputs, *node.inputs[1:]]), _Chain(before.links + 1, None)
        elif before and (both := _apart(before.reach, reach)) and (merged := _one_operation(inner, node)):
            node, chain = merged, _Chain(before.links + 1, both)
        self._chains[node] = chain
        return node

    def _reach(self, node: Node) -> list[Box] | None:
        if node.op is DRILL:
            plane = vectors.plane_facing(node.args["toward"])
            return [_mouth(hole, plane) for hole in node.args["holes"]] if len(node.args["holes"]) <= 1000 else None
        boxes = (
            [box_of(operand) for operand in node.inputs[1:]] if node.op is CUT and len(node.inputs) <= 1000 else [None]
        )
        return None if None in boxes else [box for box in boxes if box]


def _tool_count(node: Node) -> int:
    return len(node.args["holes"]) if node.op is DRILL else len(node.inputs) - 1


def _apart(first: list[Box] | None, second: list[Box] | None) -> list[Box] | None:
    """Both together, if they are known to be apart."""
    if first and second and len(first) * len(second) <= _MOST_PAIRS and all_apart(first, second):
        return first + second
    return None


def _one_operation(inner: Node, outer: Node) -> Node | None:
    if outer.op is CUT:
        return instructions.cut(inner.inputs[0], [*inner.inputs[1:], *outer.inputs[1:]])
    toward, endless = outer.args["toward"], outer.args["endless"]
    if (inner.args["toward"], inner.args["endless"]) != (toward, endless):
        return None
    return instructions.drill(inner.inputs[0], inner.args["holes"] + outer.args["holes"], toward, endless)


def _mouth(hole: instructions.Hole, plane: vectors.Plane) -> Box:
    """Seen along the hole."""
    u, v = vectors.dot(hole.point, plane.u), vectors.dot(hole.point, plane.v)
    radius = max(hole.radius, hole.cbore_radius or 0, hole.csink_radius or 0)
    return (u - radius, v - radius, -math.inf), (u + radius, v + radius, math.inf)
