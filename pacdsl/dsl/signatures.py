"""What the checker knows about a function, be it a builtin or a plan's own."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from pacdsl.dsl.host import Host
from pacdsl.dsl.source import Source
from pacdsl.dsl.types import Type


class Parameter(NamedTuple):
    """`twin` is the label that gives a diameter as a radius. `default` is in the language's own words."""

    name: str
    type: Type
    required: bool
    by_position: bool = True
    variadic: bool = False
    twin: str | None = None
    default: str | None = None
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        if self.variadic:
            return f"{self.name}: {self.type}, ..."
        wanted = " | ".join(f'"{choice}"' for choice in self.choices) or str(self.type)
        wanted = f"[{wanted}]" if self.choices and self.type.depth else wanted
        return f"{self.name}{'' if self.required or self.default else '?'}: {wanted}" + (
            f" = {self.default}" if self.default else ""
        )


class KnownArguments(NamedTuple):
    """A call as the type pass sees it. `literals` has the arguments that are written out, or named and written out.

    `declared` is the type that the plan gives the call's result, as in `rows: [{x: Length}] = read("a.csv")`.
    """

    types: Mapping[str, Type]
    literals: Mapping[str, Any]
    source: Source
    host: Host
    declared: Type | None = None


class Signature(NamedTuple):
    """One form of a function.

    Of each group in `exactly_one` or `at_most_one` that many must be given, and of one in `together` all or none.
    A list for the parameter `maps_over` makes the result a list. `result_rule` gives a result that depends on more than
    types, or raises a Fault. `argument_rule` widens the arguments' types before they are matched.
    With `builds_plan`, the first argument names a plan, whose parameters and outputs give the call its real form.
    """

    name: str
    parameters: tuple[Parameter, ...]
    result: Type
    exactly_one: tuple[tuple[str, ...], ...] = ()
    at_most_one: tuple[tuple[str, ...], ...] = ()
    together: tuple[tuple[str, ...], ...] = ()
    maps_over: str | None = None
    result_rule: Callable[[KnownArguments], Type] | None = None
    argument_rule: Callable[[Mapping[str, Type]], Mapping[str, Type]] | None = None
    builds_plan: bool = False

    def __str__(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))}) -> {self.result}"

    @property
    def labels(self) -> dict[str, Parameter]:
        return {
            label: parameter for parameter in self.parameters for label in (parameter.name, parameter.twin) if label
        }


class Callee(Protocol):
    @property
    def signature(self) -> Signature: ...


class Builtins(Protocol):
    def forms(self, name: str) -> Sequence[Callee]:
        """Empty if there is no such builtin."""

    def names(self) -> Iterable[str]: ...
