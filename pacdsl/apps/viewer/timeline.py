"""A plan's shapes in the order that they are made: each step, and each operation on the way to a step's result."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from pacdsl.apps.viewer.layers import shapes_in
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.graph import Node
from pacdsl.compiler.uses import Use, Uses
from pacdsl.compiler.values import Shape
from pacdsl.dsl.source import Span
from pacdsl.dsl.terms import Apply, Define

_SIGNS = {"union": "+", "difference": "−", "intersection": "&"}


class Moment(NamedTuple):
    """`subject` is what its operation worked on. `use` is None unless one operation of the step made all its shapes.

    `stage` counts a step's operations from 0. All that one call of a library does is one of them.
    """

    step: str
    op: str
    span: Span
    shapes: dict[str, Shape]
    subject: dict[str, Shape]
    use: Use | None
    stage: int = 0
    unused: bool = False

    @property
    def id(self) -> str:
        return f"{self.step}/{self.stage}"

    @property
    def nodes(self) -> list[Node]:
        return [shape.node for shape in self.shapes.values()]


def operation(use: Use) -> str:
    """In the plan's own words: for what a library did, the name of the function that the plan called."""
    if call := next((caller for caller in use.callers if caller.span == use.span), None):
        return call.callee.signature.name
    return use.op if isinstance(use.term, Apply) else _SIGNS.get(use.op, use.op)


def moments(evaluation: Evaluation) -> list[Moment]:
    live = evaluation.live
    return [
        moment._replace(stage=index, unused=step.binding not in live)
        for step in evaluation.program.own_steps
        for index, moment in enumerate(reversed(list(_backward(step, evaluation))))
    ]


def _backward(step: Define, evaluation: Evaluation) -> Iterator[Moment]:
    name, uses, span = step.binding.name, evaluation.uses, step.value.span
    shapes = shapes_in(name, evaluation.values.get(step.binding))
    while shapes:
        use = _maker(shapes, uses, name)
        if use is None:
            made_by = [uses.of[shape.node] for shape in shapes.values()]
            own = {operation(use) for use in made_by if use.step == name}
            # A name for other steps' shapes is a step, but handing them to an operation is no stage.
            if own or span is step.value.span:
                op = own.pop() if len(own) == 1 else "list" if len(shapes) > 1 else "="
                yield Moment(name, op, span, shapes, {}, None)
            return
        first, subject = use, _subject(use, name)
        while (earlier := _maker(subject, uses, name)) and earlier is not first and earlier.span == use.span:
            first, subject = earlier, _subject(earlier, name)
        yield Moment(name, operation(use), use.span, shapes, subject, use)
        if not subject or earlier is first:
            return
        written = next(iter(first.arguments.values()))[0].span
        shapes, span = subject, written if written.source is span.source else use.span


def _maker(shapes: dict[str, Shape], uses: Uses, step: str) -> Use | None:
    """The one operation of the step that gave all these. A list of copies starts with what it was given."""
    nodes = [shape.node for shape in shapes.values()]
    if not nodes or (use := uses.of[nodes[-1]]).step != step:
        return None
    given = {shape.node for shape in _subject(use, step).values()}
    return use if all(uses.of[node] is use or node in given for node in nodes) else None


def _subject(use: Use, name: str) -> dict[str, Shape]:
    first: Any = next((value for _, value in use.arguments.values()), None)
    return shapes_in(name, first)
