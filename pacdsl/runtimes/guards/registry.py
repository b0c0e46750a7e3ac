"""The hooks around an operation, in the order in which `builder.perform` uses them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar, overload

from pacdsl.compiler.graph import Args, Node, Op
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.protocol import Built, Call, Kernel

Result = TypeVar("Result")
# What a hook is given after the job.
Rest = ParamSpec("Rest")


class Job(NamedTuple, Generic[Args]):
    """`node` tells how the inputs were made. `build` builds any graph, guarded and cached, or raises its Fault."""

    kernel: Kernel
    call: Call[Args]
    node: Node
    build: Callable[[Node], Built]

    def again(self, inputs: Sequence[Node]) -> Built:
        """The same operation on other inputs."""
        return self.build(Node(self.node.op, self.node.kind, *inputs, **self.node.args))


Takes = Callable[Concatenate[Job[Args], Rest], Result]


class Hook(Generic[Rest, Result]):
    def __init__(self) -> None:
        self.functions: defaultdict[Op[Any], list[Takes[Any, Rest, Result]]] = defaultdict(list)

    @overload
    def __call__(self, *ops: Op[Args]) -> Callable[[Takes[Args, Rest, Result]], Takes[Args, Rest, Result]]: ...

    @overload
    def __call__(self, *ops: Op[Any]) -> Callable[[Takes[Any, Rest, Result]], Takes[Any, Rest, Result]]: ...

    def __call__(self, *ops: Op[Any]) -> Callable[[Takes[Any, Rest, Result]], Takes[Any, Rest, Result]]:
        """Where the operations have the same arguments, mypy checks the function's use of them."""

        def register(function: Callable[..., Result]) -> Callable[..., Result]:
            for op in ops:
                self.functions[op].append(function)
            return function

        return register


# The whole of an operation that takes or gives a mesh, with its checks. The other hooks are for exact shapes.
on_meshes: Hook[[], Built] = Hook()
# Changes what the kernel is asked, as by adding the edges that a fillet runs on into.
prepare: Hook[[], Call[Any]] = Hook()
# Raises the Fault of a request that is impossible, or that would crash or hang the kernel.
before: Hook[[], None] = Hook()
# A way that is known to be better than the kernel's own for this case, or None.
shortcut: Hook[[], Built | None] = Hook()
# Given the kernel's strategies by name, with None for the usual one: those worth trying on this case, best first.
order: Hook[[list[str | None]], list[str | None]] = Hook()
# Raises a Fault if the result is wrong. Rescues are then tried, and checked in turn.
after: Hook[[Built], None] = Hook()
# Rescues made of other operations, which serve every kernel. They come after the kernel's own.
detour: Hook[[], Iterable[Built]] = Hook()
# When nothing worked: the reason in the designer's terms, or None.
explain: Hook[[Fault], Fault | None] = Hook()
