"""The model at one moment of the timeline: what was added or removed, and what a query matched."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pacdsl.apps.viewer.layers import Layer, Role
from pacdsl.apps.viewer.timeline import Moment
from pacdsl.apps.viewer.wording import counted, facts, length
from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Kind, Node, inputs_first
from pacdsl.compiler.instructions import CUT, DRILL, INTERSECT, REVOLVE, SHELL, TRANSFORM, UNION
from pacdsl.compiler.values import Query, Shape
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.builder.plan import PlanBuilder

# The exact difference of two shapes with more faces, or with threads, takes far longer than the step itself did.
_MOST_FACES = 800
_MOST_CONTEXT = 12


def show_moment(
    timeline: Sequence[Moment], index: int, plan_builder: PlanBuilder, known: Collection[str] = ()
) -> dict[str, Any]:
    """Of a step that can't be built, it shows what the step was given."""
    moment = timeline[index]
    plan_builder.announce(f"the view of `{moment.step}`", moment.use)
    view = _View(plan_builder, known)
    try:
        view.add_result(moment)
    except Fault as fault:
        view.notes.append({"role": "error", "text": fault.message})
        view.add_aside("before", moment.subject, "model")
    view.add_matches(moment)
    for earlier in _standing(timeline[: index + 1]):
        view.add_aside(earlier.id, earlier.shapes, "context")
    return {"facts": view.facts, "notes": view.notes, "layers": view.layers}


class _View:
    def __init__(self, plan_builder: PlanBuilder, known: Collection[str]) -> None:
        self._plan_builder, self._known = plan_builder, known
        self.layers: list[dict[str, Any]] = []
        self.facts: list[str] = []
        self.notes: list[dict[str, str]] = []

    def add_result(self, moment: Moment) -> None:
        nodes, subject = moment.nodes, [shape.node for shape in moment.subject.values()]
        self.facts = facts([self._plan_builder.body(node) for node in nodes])
        fresh = moment.use is not None and all(node.kind != nodes[0].kind for node in subject)
        plain = not any(shape.style.color for shape in moment.shapes.values())
        layer = Layer(moment.id, moment.shapes, "added" if fresh and plain else "model")
        self.layers.append(layer.to_json(self._plan_builder, self._known))
        if fresh or len(subject) != len(nodes):
            return
        if nodes[0].op is TRANSFORM:
            self.add_aside("before", moment.subject, "context")
        elif (
            len(nodes) == 1
            and (nodes[0].op.modifies_first or nodes[0].op is UNION)
            and nodes[0].kind in ("solid", "sketch")
        ):
            self._add_difference(subject[0], nodes[0])

    def add_aside(self, name: str, shapes: dict[str, Shape], role: Role) -> None:
        """Left out if it can't be built or drawn."""
        with suppress(Fault):
            self.layers.append(Layer(name, shapes, role, pickable=False).to_json(self._plan_builder, self._known))

    def add_matches(self, moment: Moment) -> None:
        if not moment.use or moment.use.term.span != moment.span or len(moment.subject) != 1:
            return
        [subject] = moment.subject.values()
        for term, query in moment.use.arguments.values():
            if isinstance(query, Query):
                of = query.selector.of
                kind: Kind = "curves" if of == "edges" else "surfaces"
                node = instructions.find(subject.node, query.selector, query.others, kind)
                with suppress(Fault):
                    count = counted(len(self._plan_builder.body(node).members), of[:-1])
                    self.notes.append({"role": "matched", "text": f"`{term.span.one_line}`: {count}"})
                    self.add_aside("matched", {"": Shape(node)}, "matched")

    def _add_difference(self, before: Node, after: Node) -> None:
        body, power = self._plan_builder.body, 3 if after.kind == "solid" else 2

        def amount(node: Node) -> float:
            return body(node).mass.volume if power == 3 else body(node).mass.area

        threaded = any(node.args.get("pitch") and node.op is REVOLVE for node in inputs_first([after]))
        if not threaded and max(body(before).counts.faces, body(after).counts.faces) <= _MOST_FACES:
            with suppress(Fault):
                for role, part in [(role, part) for role, part in _differences(before, after) if amount(part)]:
                    self.notes.append({"role": role, "text": f"{role} {length(amount(part), power)}"})
                    self.add_aside(role, {"": Shape(part)}, role)
                return
        change = amount(after) - amount(before)
        role = "added" if change > 0 else "removed"
        self.notes.append({"role": role, "text": f"{role} {length(abs(change), power)} in all, too intricate to draw"})


def _differences(before: Node, after: Node) -> Iterator[tuple[Role, Node]]:
    """From the operands if there are any: a result shares most faces with its input, which is hard on a kernel."""
    op, others = after.op if after.inputs[0] is before else None, after.inputs[1:]
    if op in (UNION, CUT) and others:
        tools = instructions.union(others) if len(others) > 1 else others[0]
        if op is UNION:
            yield "added", instructions.cut(tools, [before])
        else:
            yield "removed", instructions.intersect(before, tools)
        return
    if op not in (INTERSECT, DRILL, SHELL):
        yield "added", instructions.cut(after, [before])
    yield "removed", instructions.cut(before, others if op is INTERSECT else [after])


def _standing(so_far: Sequence[Moment]) -> list[Moment]:
    """Earlier steps that nothing has been made from yet."""
    used = set(inputs_first(operand for moment in so_far for node in moment.nodes for operand in node.inputs))
    standing = []
    for moment in reversed(so_far):
        if moment.step != so_far[-1].step and not moment.unused and used.isdisjoint(moment.nodes):
            standing.append(moment)
        used.update(moment.nodes)
    return standing[:_MOST_CONTEXT]
