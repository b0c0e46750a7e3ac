"""Lists whose length only a kernel knows."""

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import Context
from pacdsl.compiler.graph import Node


def members(context: Context, plural: Node) -> list[Node]:
    count = context.measure(instructions.measure("members", [plural]))
    return [instructions.item(plural, index) for index in range(count)]
