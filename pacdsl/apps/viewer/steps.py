"""The model at one moment of the timeline: what was added or removed, and what a query matched."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from typing import Any

from pacdsl.apps.viewer.layers import Layer, Role
from pacdsl.apps.viewer.timeline import Moment
from pacdsl.apps.viewer.wording import counted, facts, length
from pacdsl.compiler import instructions
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.values import Query, Shape, leaves
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.outputs import CHANGES
from pacdsl.runtimes.workshop import Workshop

# The exact difference of two shapes with more faces, or with threads, takes far longer than the step itself did.
_MOST_FACES = 2500
_MOST_CONTEXT = 12


def show_moment(
    timeline: Sequence[Moment], index: int, workshop: Workshop, known: Collection[str] = ()
) -> dict[str, Any]:
    """Of a step that can't be built, it shows what the step was given."""
    moment = timeline[index]
    workshop.announce(f"the view of `{moment.step}`", moment.use)
    view = _View(workshop)
    try:
        view.add_result(moment)
    except Fault as fault:
        view.notes.append({"role": "error", "text": fault.message})
        view.add("before", moment.subject, "model")
    view.add_matches(moment)
    for earlier in _standing(timeline[: index + 1]):
        view.add(f"context {earlier.id}", earlier.shapes, "context")
    return {"facts": view.facts, "notes": view.notes, "layers": [each.to_json(workshop, known) for each in view.layers]}


class _View:
    def __init__(self, workshop: Workshop) -> None:
        self.workshop = workshop
        self.layers: list[Layer] = []
        self.facts: list[str] = []
        self.notes: list[dict[str, str]] = []

    def add(self, name: str, shapes: dict[str, Shape], role: Role) -> None:
        with suppress(Fault):
            if (layer := Layer(name, shapes, role)).items(self.workshop):
                self.layers.append(layer)

    def add_result(self, moment: Moment) -> None:
        self.facts = facts([self.workshop.body(each) for each in moment.nodes])
        node, subject = moment.nodes[0], [each.node for each in moment.subject.values()]
        fresh = moment.use is not None and all(each.kind != node.kind for each in subject)
        plain = not any(each.style.color for each in moment.shapes.values())
        self.add(moment.id, moment.shapes, "added" if fresh and plain else "model")
        if node.op == "transform" and len(subject) == len(moment.nodes) and not fresh:
            self.add("before", moment.subject, "context")
        elif moment.nodes == [node] and node.op in (*CHANGES, "union") and subject == [node.inputs[0]]:
            self._add_difference(node)

    def add_matches(self, moment: Moment) -> None:
        subject = list(moment.subject.values())
        for term, value in moment.use.arguments.values() if moment.use and len(subject) == 1 else ():
            for query in (each for each in leaves(value) if isinstance(each, Query)):
                of = query.selector.of
                node = instructions.find(
                    subject[0].node, query.selector, query.others, "curves" if of == "edges" else "surfaces"
                )
                with suppress(Fault):
                    count = counted(len(self.workshop.body(node).members), of[:-1])
                    self.notes.append({"role": "matched", "text": f"`{' '.join(term.span.text.split())}`: {count}"})
                    self.add(f"matched {node.key}", {"": Shape(node)}, "matched")

    def _add_difference(self, node: Node) -> None:
        before = node.inputs[0]
        old, new = self.workshop.body(before), self.workshop.body(node)
        if node.kind not in ("solid", "sketch"):
            return
        power = 3 if node.kind == "solid" else 2
        threaded = any(each.args.get("pitch") and each.op == "revolve" for each in inputs_first([node]))
        if not threaded and max(old.counts.faces, new.counts.faces) <= _MOST_FACES:
            with suppress(Fault):
                parts = [(role, part, self.workshop.body(part)) for role, part in _differences(node)]
                for role, part, body in parts:
                    if amount := body.mass.volume if power == 3 else body.mass.area:
                        self.notes.append({"role": role, "text": f"{role} {length(amount, power)}"})
                        self.add(role, {"": Shape(part)}, role)
                return
        change = new.mass.volume - old.mass.volume if power == 3 else new.mass.area - old.mass.area
        role = "added" if change > 0 else "removed"
        self.notes.append({"role": role, "text": f"{role} {length(abs(change), power)} in all, too intricate to draw"})


def _differences(node: Node) -> Iterator[tuple[Role, Node]]:
    """From the operands if there are any: a result shares most faces with its input, which is hard on a kernel."""
    before, *others = node.inputs
    if node.op in ("union", "cut") and others:
        tools = instructions.union(others) if len(others) > 1 else others[0]
        if node.op == "union":
            yield "added", instructions.cut(tools, [before])
        else:
            yield "removed", instructions.intersect(before, tools)
        return
    if node.op not in ("intersect", "drill", "shell"):
        yield "added", instructions.cut(node, [before])
    yield "removed", instructions.cut(before, others if node.op == "intersect" else [node])


def _standing(so_far: Sequence[Moment]) -> list[Moment]:
    """Earlier steps that nothing has been made from yet."""
    used = set(inputs_first(each for moment in so_far for node in moment.nodes for each in node.inputs))
    standing = []
    for moment in reversed(so_far):
        if moment.step != so_far[-1].step and not moment.unused and used.isdisjoint(moment.nodes):
            standing.append(moment)
        used.update(moment.nodes)
    return standing[:_MOST_CONTEXT]
