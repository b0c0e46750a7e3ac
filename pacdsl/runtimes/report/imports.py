"""What outputs owe to other people's files: their parts, and their flaws."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.instructions import ITEM, TRANSFORM, Matrix
from pacdsl.compiler.step_files import imported_pieces
from pacdsl.compiler.values import Shape, Solid
from pacdsl.compiler.vectors import IDENTITY, compose
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.kernel.body import BrepBody


def made_from_imports(roots: Sequence[Node]) -> set[Node]:
    """Those of the graph's nodes that have imported geometry in them."""
    found: set[Node] = set()
    for node in inputs_first(roots):
        if node.op.imports or (found and not found.isdisjoint(node.inputs)):
            found.add(node)
    return found


def imported_parts(shape: Shape, plan_builder: PlanBuilder) -> list[Solid]:
    """The parts of a solid that is still a file's assembly, built. It has none if the plan has cut or added a piece."""
    if not (isinstance(shape, Solid) and shape.style.imported and plan_builder.body(shape.node).counts.pieces > 1):
        return []
    uses = plan_builder.uses

    def measure(node: Node) -> Any:
        uses.record(node, uses.of[shape.node])
        value = plan_builder.measure(node, uses)
        return value if plan_builder.sound(node) else []

    pieces = imported_pieces(shape, measure)
    if len({number for _, number in pieces} - {None}) < len(pieces):
        return []
    parts = [piece for piece, _ in pieces]
    uses.record(parts, uses.of[shape.node])
    plan_builder.settle([part.node for part in parts])
    return parts


def imported_sources(root: Node, plan_builder: PlanBuilder) -> list[tuple[BrepBody, Matrix]]:
    """The imported solids that a node is made from, each with the move that takes it to its place there."""
    found, waiting, seen = [], [(root, IDENTITY)], set()
    while waiting:
        node, matrix = step = waiting.pop()
        if step in seen or node.kind not in ("solid", "solids"):
            continue
        seen.add(step)
        if node.op.imports or (node.op is ITEM and node.inputs[0].op.imports):
            found += [(piece, matrix) for piece in plan_builder.body(node).members]
        else:
            inner = compose(matrix, node.args["matrix"]) if node.op is TRANSFORM else matrix
            waiting += [(operand, inner) for operand in node.inputs]
    return found
