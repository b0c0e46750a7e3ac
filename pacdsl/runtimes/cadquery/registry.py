"""Which function does each operation.

A function takes the input shapes and then the call's arguments by name, and `op` and `kind` too if it has those
parameters. It returns a Shape, a list of them for a plural kind, or a `OpResult`. It may raise a Fault.

`compile --to cadquery` copies these functions, and all they refer to, into a script. So they refer only to the
standard library, CadQuery and what it installs, and to top-level names of pacdsl that do the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from cadquery import Shape

F = TypeVar("F", bound=Callable[..., Any])

# For each operation, its function under None, and then its rescues in order, by the words that the trace shows.
STRATEGIES: defaultdict[str, dict[str | None, Callable[..., Any]]] = defaultdict(dict)


class OpResult(NamedTuple):
    """A shape with what `Built` says of it.

    `OpResult(shape, stages=())` is valid by construction, and isn't checked.
    """

    shape: Shape
    missed: tuple[int, ...] = ()
    stages: tuple[tuple[tuple[Shape, ...], Shape, bool], ...] | None = None


def operation(op: str | tuple[str, ...], rescue: str | None = None) -> Callable[[F], F]:
    def register(function: F) -> F:
        for name in [op] if isinstance(op, str) else op:
            STRATEGIES[name][rescue] = function
        return function

    return register
