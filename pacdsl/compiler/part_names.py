"""What a part is called in a parts list and in files."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Protocol

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.compiler.values import Shape


class BuiltPlan(Protocol):
    """The part of `declare.Context` that is still there once the plan has been evaluated."""

    def measure(self, node: Node) -> Any: ...

    def name_of(self, node: Node) -> str | None: ...


def like_parts(context: BuiltPlan, parts: Sequence[Shape]) -> list[list[int]]:
    """The numbers of the parts that have one shape, name and material, in the order first seen."""
    kinds = defaultdict(list)
    for index, part in enumerate(parts):
        kinds[part_name(part, context), part.style.material or "", part.style.density or 0.0].append(index)
    alike = defaultdict(list)
    for members in kinds.values():
        firsts = context.measure(instructions.measure("shape_classes", [parts[index].node for index in members]))
        for member, first in zip(members, firsts, strict=True):
            alike[members[first]].append(member)
    return [alike[first] for first in sorted(alike)]


def part_name(shape: Shape, context: BuiltPlan) -> str:
    return shape.style.name or shape.style.part or step_of(shape.node, context) or ""


def step_of(node: Node, context: BuiltPlan) -> str | None:
    """The step that made a shape, which names it if nothing else does. A moved copy goes by its original's."""
    step, kind = context.name_of(node), node.kind
    while node.op is TRANSFORM or node.op.modifies_first:
        if step and not (node.op is TRANSFORM and vectors.is_rigid(node.args["matrix"])):
            break
        node = node.inputs[0]
        step = context.name_of(node) or step if node.kind == kind else step
    return step and step.partition("[")[0]
