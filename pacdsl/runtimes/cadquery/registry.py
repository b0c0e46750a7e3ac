"""Which function does each operation, and which rescue it.

A function takes the input shapes and then the call's arguments by name. It also gets `op` (the operation's name) and
`kind` if it has those parameters. It returns a Shape, a list of them for a plural kind, or an `OpResult`. It may raise
a Fault.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from cadquery import Shape

from pacdsl.compiler.graph import Op
from pacdsl.runtimes.kernel.protocol import Warnings

F = TypeVar("F", bound=Callable[..., Any])


class Strategy(NamedTuple):
    """One way to do an operation. `done` is what the trace says of a rescue."""

    function: Callable[..., Any]
    done: str | None = None


# For each operation, its usual strategy under None, and its rescues by name, in the order to try them.
STRATEGIES: defaultdict[Op[Any], dict[str | None, Strategy]] = defaultdict(dict)


class OpResult(NamedTuple):
    """A shape with what `Built` says of it. With `stages=()` it is valid by construction, and isn't checked."""

    shape: Shape
    missed: tuple[int, ...] = ()
    stages: tuple[tuple[tuple[Shape, ...], Shape, bool], ...] | None = None
    warnings: Warnings = ()


def operation(*ops: Op[Any], rescue: str | None = None, done: str | None = None) -> Callable[[F], F]:
    """Registers the usual strategy of these operations or, with a name and a sentence, a rescue."""

    def register(function: F) -> F:
        for op in ops:
            assert rescue not in STRATEGIES[op], f"{op} has two strategies called {rescue}"
            STRATEGIES[op][rescue] = Strategy(function, done)
        return function

    return register
