"""How long a plan is."""

from __future__ import annotations

from pacdsl.dsl import types
from pacdsl.dsl.terms import Apply, Define, Operate, Program, Term

_BOOLEANS = ("union", "difference", "intersection")


def operations(program: Program) -> int:
    """The calls and operators in its own steps and functions that give geometry. Each counts once, even in a loop."""
    functions = program.functions.values()
    parts = (*program.instructions, *(part for each in functions for part in each.body))
    terms = (*(each.value for each in parts if isinstance(each, Define)), *(each.result for each in functions))
    waiting: list[object] = [each for each in terms if each.span.source is program.module.source]
    count = 0
    while waiting:
        part = waiting.pop()
        if isinstance(part, Term):
            is_operation = isinstance(part, Apply) or (isinstance(part, Operate) and part.operation in _BOOLEANS)
            count += is_operation and part.type.innermost in types.GEOMETRY
            waiting += part.arguments.values() if isinstance(part, Apply) else vars(part).values()
        elif isinstance(part, tuple):
            waiting += part
    return count
