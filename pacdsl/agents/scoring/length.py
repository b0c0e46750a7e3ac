"""How long a plan is."""

from __future__ import annotations

from pacdsl.dsl import types
from pacdsl.dsl.record import descendants
from pacdsl.dsl.terms import Apply, Define, Operate, Program, Term

_BOOLEANS = ("union", "difference", "intersection")


def operations(program: Program) -> int:
    """The calls and operators in its own steps and functions that give geometry. Each counts once, even in a loop."""
    functions = program.functions.values()
    parts = (*program.instructions, *(part for function in functions for part in function.body))
    terms = (*(part.value for part in parts if isinstance(part, Define)), *(function.result for function in functions))
    own = tuple(term for term in terms if term.span.source is program.module.source)
    return sum(
        term.type.innermost in types.GEOMETRY
        for term in descendants(own, Term, but=("callee",))
        if isinstance(term, Apply) or (isinstance(term, Operate) and term.operation in _BOOLEANS)
    )
