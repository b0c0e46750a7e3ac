"""What a part is called in a parts list and in files."""

from pacdsl.compiler import vectors
from pacdsl.compiler.declare import Context
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import TRANSFORM
from pacdsl.compiler.values import Shape


def part_name(shape: Shape, context: Context) -> str:
    return shape.style.name or shape.style.part or step_of(shape.node, context) or ""


def step_of(node: Node, context: Context) -> str | None:
    """The step that made a shape, which names it if nothing else does. A moved copy goes by its original's."""
    step, kind = context.name_of(node), node.kind
    while node.op is TRANSFORM or node.op.modifies_first:
        if step and not (node.op is TRANSFORM and vectors.is_rigid(node.args["matrix"])):
            break
        node = node.inputs[0]
        step = context.name_of(node) or step if node.kind == kind else step
    return step and step.partition("[")[0]
