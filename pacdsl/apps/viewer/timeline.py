"""A plan's shapes in the order that they are made: each step, and each operation on the way to a step's result."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from pacdsl.apps.viewer.layers import shapes_in
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.graph import Node
from pacdsl.compiler.uses import Use
from pacdsl.compiler.values import Shape
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Define

_SIGNS = {"union": "+", "difference": "−", "intersection": "&"}


class Moment(NamedTuple):
    """`stage` counts a step's operations from 0. `use` is None unless one operation of the step made all its shapes."""

    step: str
    stage: int
    shapes: dict[str, Shape]
    use: Use | None
    span: Span
    unused: bool

    @property
    def id(self) -> str:
        return f"{self.step}/{self.stage}"

    @property
    def nodes(self) -> list[Node]:
        return [each.node for each in self.shapes.values()]

    @property
    def subject(self) -> dict[str, Shape]:
        """What its operation worked on."""
        return _subject(self.use, self.step) if self.use else {}

    @property
    def op(self) -> str:
        return operation(self.use) if self.use else "list" if len(self.shapes) > 1 else "="


def operation(use: Use) -> str:
    """In the plan's own words: for what a library did, the name of the function that the plan called."""
    if call := next((each for each in use.callers if each.span == use.span), None):
        return call.callee.signature.name
    return use.op if use.span.text.startswith(use.op) else _SIGNS.get(use.op, use.op)


def place(span: Span) -> dict[str, int]:
    return dict(zip(("line", "column", "end_line", "end_column"), span.location()[1:5], strict=True))


def moments(evaluation: Evaluation) -> list[Moment]:
    program, live = evaluation.program, evaluation.live
    found = []
    for step in program.instructions:
        if isinstance(step, Define) and step.value.span.source is program.module.source:
            stages = reversed(list(_stages_backward(step, evaluation)))
            found += [
                Moment(step.binding.name, index, *each, step.binding not in live) for index, each in enumerate(stages)
            ]
    return found


def _stages_backward(step: Define, evaluation: Evaluation) -> Iterator[tuple[dict[str, Shape], Use | None, Span]]:
    name, uses = step.binding.name, evaluation.uses.of
    shapes = shapes_in(name, evaluation.values.get(step.binding))
    later: Use | None = None
    while shapes:
        made_by = [uses[each.node] for each in shapes.values()]
        use = made_by[0]
        if use is later or (later and use.step != name):
            return
        if use.step != name or any(each is not use for each in made_by):
            yield shapes, None, next(iter(later.arguments.values()))[0].span if later else step.value.span
            return
        # All that one call of a library does is one moment.
        if not later or later.span != use.span:
            yield shapes, use, use.span
        shapes, later = _subject(use, name), use


def _subject(use: Use, name: str) -> dict[str, Shape]:
    first: Any = next((value for _, value in use.arguments.values()), None)
    return shapes_in(name, first)
