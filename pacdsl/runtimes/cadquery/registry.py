"""Which function does each operation.

A function takes the input shapes and then the call's arguments by name, and `kind` too if it has that parameter. It
returns a Shape, a list of them for a plural kind, or a Shape with the tools that missed. It may raise a Fault.

`compile --to cadquery` copies these functions, and all they refer to, into a script. So they refer only to the
standard library, CadQuery and what it installs, and to top-level names of pacdsl that do the same.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# For each operation, its function under None, and then its rescues in order, by the words that the trace shows.
WAYS: defaultdict[str, dict[str | None, Callable[..., Any]]] = defaultdict(dict)


def operation(op: str, rescue: str | None = None) -> Callable[[F], F]:
    def register(function: F) -> F:
        WAYS[op][rescue] = function
        return function

    return register
