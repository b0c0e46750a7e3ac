"""The hooks around an operation, in the order in which `operations.perform` uses them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from pacdsl.compiler.graph import Node
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.protocol import Built, Call, Kernel

F = TypeVar("F")


class Job(NamedTuple):
    """`node` tells how the inputs were made. `build` builds any graph, guarded and cached, or raises its Fault."""

    kernel: Kernel
    call: Call
    node: Node
    build: Callable[[Node], Built]

    def again(self, inputs: Sequence[Node]) -> Built:
        """The same operation on other inputs."""
        return self.build(Node(self.node.op, self.node.kind, *inputs, **self.node.args))


class Hook(Generic[F]):
    def __init__(self) -> None:
        self.functions: defaultdict[str, list[F]] = defaultdict(list)

    def __call__(self, *ops: str) -> Callable[[F], F]:
        def register(function: F) -> F:
            for op in ops:
                self.functions[op].append(function)
            return function

        return register


# Turns the node's call into the kernel's: a query into points, say.
prepare: Hook[Callable[[Job], Call]] = Hook()
# Raises the Fault of a request that is impossible, or that would crash or hang the kernel.
before: Hook[Callable[[Job], None]] = Hook()
# A way that is known to be better than the kernel's own for this case, or None.
shortcut: Hook[Callable[[Job], Built | None]] = Hook()
# Raises a Fault if the result is wrong. Rescues are then tried, and checked in turn.
after: Hook[Callable[[Job, Built], None]] = Hook()
# Rescues made of other operations, which serve every kernel. They come after the kernel's own.
detour: Hook[Callable[[Job], Iterable[Built]]] = Hook()
# When nothing worked: the reason in the designer's terms, or None.
explain: Hook[Callable[[Job, Fault], Fault | None]] = Hook()
