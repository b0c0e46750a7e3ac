"""Where a step's shape lies in a later one that has moved it, so that an error's pin stays on its part."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pacdsl.apps.viewer.layers import shapes_in
from pacdsl.apps.viewer.listing import diagnostics_for
from pacdsl.compiler.graph import Node
from pacdsl.compiler.instructions import TRANSFORM, Matrix, Vec
from pacdsl.compiler.vectors import IDENTITY, apply, compose, inverse
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.run import Run

_MOST_PINS = 50


def pins(run: Run, step: Sequence[Node] | None = None) -> list[dict[str, Any]]:
    """The diagnostics that have a place, each where it is on the outputs, or on the shapes of one step."""
    assert run.plan_builder
    placed = [found for found in run.diagnostics if found.place][:_MOST_PINS]
    if not placed:
        return []
    values = (run.evaluation.values.get(output) for output in run.program.outputs)
    outputs = [shape.node for value in values for shape in shapes_in("", value).values()]
    shown = outputs if step is None else step
    in_shown, moved = _placements(shown), []
    for found in placed:
        assert found.place
        place = _carried(found.place, _subjects(found, outputs, run.plan_builder), shown, in_shown)
        if place or step is None:
            moved.append(found._replace(place=place or found.place).to_json())
    return diagnostics_for(moved, run.program.module.source.path)


def _placements(roots: Sequence[Node]) -> dict[Node, Matrix]:
    """For each node that these are made from: how it is moved on its way into the first that uses it."""
    found: dict[Node, Matrix] = {}
    waiting = [(root, IDENTITY) for root in reversed(roots)]
    while waiting:
        node, matrix = waiting.pop()
        if node not in found:
            found[node] = matrix
            inner = compose(matrix, node.args["matrix"]) if node.op is TRANSFORM else matrix
            waiting += [(operand, inner) for operand in reversed(node.inputs)]
    return found


def _subjects(found: Diagnostic, outputs: Sequence[Node], plan_builder: PlanBuilder) -> list[Node]:
    """The shapes in whose coordinates its place is given: an operation's, an expectation's, or else an output's."""
    assert found.place
    uses = plan_builder.uses.of
    for use, finding in plan_builder.findings:
        if (finding.location, finding.place) == (found.location, found.place):
            made = [node for node in uses if uses[node] is use]
            return [node for node in made if not plan_builder.sound(node)][:1] or made[-1:]
    if found.code == "expect-failed" and (claim := found.location):
        built = (uses[node] for node in plan_builder.built_as if node in uses and plan_builder.sound(node))
        measured = [use for use in built if use.lenient and claim.holds(use.span.location())]
        values = [value for use in measured for _, value in use.arguments.values()]
        outputs = list(dict.fromkeys(shape.node for value in values for shape in shapes_in("", value).values()))
    present = [node for node in outputs if plan_builder.sound(node) and plan_builder.body(node).counts.pieces]
    around = boxes.meeting([(found.place, found.place)], [plan_builder.body(node).bounds for node in present], 1e-3)
    return [present[index] for _, index in around]


def _carried(place: Vec, subjects: Sequence[Node], shown: Sequence[Node], in_shown: dict[Node, Matrix]) -> Vec | None:
    """None if what is shown comes neither before any subject nor after it."""
    for subject in subjects:
        if subject in in_shown:
            return apply(in_shown[subject], place)
    in_subjects = _placements(subjects)
    return next((apply(inverse(in_subjects[node]), place) for node in shown if node in in_subjects), None)
