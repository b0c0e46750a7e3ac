"""The table beside the graph: where in the plan each node comes from."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from pacdsl.compiler.display import show
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.values import shapes_in
from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Apply, Binding, Iterate, Term

_WIDEST = 60


class Round(NamedTuple):
    """One pass of a loop's `for`, within the `outer` ones."""

    outer: Round | None
    clause: Iterate
    number: int
    row: tuple[Any, ...]

    def words(self) -> list[str]:
        """The values of its variables, or where they are all shapes, their place in the list."""
        counter, variables, lists = self.clause
        bound = [*([(counter, self.number)] if counter else []), *zip(variables, self.row, strict=True)]
        plain = [equation(binding, value) for binding, value in bound if not binding.type.holds_geometry]
        return plain or [f"item {self.number} of `{shortened(lists[0].span.one_line, _WIDEST)}`"]


def equation(binding: Binding, value: Any) -> str:
    return f"`{binding.name}` = {shortened(show(value, binding.type), _WIDEST)}"


class Use(NamedTuple):
    """One call or operator, as evaluated once.

    `arguments` hold each term with its value. `callers` are the calls of a plan's functions that led here, outermost
    first. `lenient` is inside an `expect`, where an empty result is an answer.
    """

    term: Term
    op: str
    arguments: Mapping[str, tuple[Term, Any]]
    callers: tuple[Apply, ...]
    step: str
    lenient: bool
    round: Round | None = None

    @property
    def span(self) -> Span:
        return shown_span(self.term.span, self.callers)

    def diagnostic(self, fault: Fault) -> Diagnostic:
        return in_round(located(fault, self.term.span, self.callers), self.round, self.span)


def shown_span(span: Span, callers: tuple[Apply, ...]) -> Span:
    """A place inside a library is of little use to the plan's author, so it gives way to the plan's own call."""
    plan = callers[0].span.source if callers else span.source
    return next(place for place in (span, *(call.span for call in reversed(callers))) if place.source is plan)


def located(fault: Fault, span: Span, callers: tuple[Apply, ...]) -> Diagnostic:
    shown = shown_span(span, callers)
    found = fault.at(shown)
    if not callers:
        return found
    name = callers[-1].callee.signature.name
    if shown is span:
        return found._replace(
            message=f"{found.message} (in `{name}`, called on line {callers[-1].span.location().line})"
        )
    return found._replace(message=f"{found.message} (in `{name}`, {span.source.path} line {span.location().line})")


def in_round(found: Diagnostic, round: Round | None, shown: Span) -> Diagnostic:
    """The diagnostic, with the pass of each loop that led to it. A library's own loops mean nothing to the author."""
    words: list[str] = []
    while round:
        if round.clause.lists[0].span.source is shown.source:
            words[:0] = round.words()
        round = round.outer
    return found._replace(message=f"{found.message}, for {' and '.join(words)}") if words else found


class Uses:
    """Keyed by node object, not by key: equal nodes made at two places are two uses."""

    def __init__(self) -> None:
        self.of: dict[Node, Use] = {}
        self.names: dict[Node, str] = {}

    def record(self, result: Any, use: Use) -> None:
        roots = [result] if isinstance(result, Node) else [shape.node for _, shape in shapes_in(result)]
        for node in inputs_first(roots, skip=self.of.__contains__):
            self.of[node] = use
        if len(self.of) > limits.OPERATIONS:
            raise Fault("limit", f"the plan has more than {limits.OPERATIONS:,} operations")

    def name(self, name: str, value: Any) -> None:
        for path, shape in shapes_in(value, name):
            self.names.setdefault(shape.node, path)
