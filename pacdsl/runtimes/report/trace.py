"""The trace: every named step, with the figures that are at hand, or all of them on demand."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from pacdsl.compiler.display import plain, show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.graph import Node, inputs_first
from pacdsl.compiler.guids import guid
from pacdsl.compiler.instructions import TRANSFORM, UNION
from pacdsl.compiler.uses import Use
from pacdsl.compiler.values import UNKNOWN, Shape, leaves
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Apply, Define, Operate, Pipeline, Term
from pacdsl.dsl.units import reporting_in
from pacdsl.runtimes.builder.graph import Failure
from pacdsl.runtimes.builder.plan import PlanBuilder
from pacdsl.runtimes.builder.store import Entry, Note
from pacdsl.runtimes.kernel.body import LOCAL_KERNEL, BrepBody
from pacdsl.runtimes.report.properties import figures

# Without the full trace, a step with more faces than this isn't measured for the trace's sake alone.
_QUICK_FACES = 60


class Tracer:
    def __init__(self, evaluation: Evaluation, plan_builder: PlanBuilder, *, full: bool) -> None:
        self._evaluation, self._plan_builder, self._full = evaluation, plan_builder, full
        builder, optimiser = plan_builder.builder, plan_builder.optimiser
        self._at_hand: dict[Node, BrepBody] = {}
        if full:
            # First, so that a step which was merged away has its own time too.
            live = {binding.name for binding in evaluation.live}
            for node in plan_builder.uses.names:
                if plan_builder.uses.of[node].step in live:
                    self._body(node)
        self._seconds: defaultdict[str, float] = defaultdict(float)
        for key, use in plan_builder.built_for.items():
            self._seconds[use.step] += builder.seconds.get(key, 0.0)
        self._rescues: defaultdict[str, list[str]] = defaultdict(list)
        self._kernels: defaultdict[str, set[str]] = defaultdict(set)
        from_cache = []
        built = set(inputs_first(plan_builder.built_as.values()))
        for node in built:
            origin = optimiser.origins.get(node, node) if optimiser else node
            entry = builder.results.get(node.key)
            note = plan_builder.notes.get(node.key, Note())
            if origin in plan_builder.uses.of and not isinstance(entry, Failure):
                use = plan_builder.uses.of[origin]
                self._rescues[use.step] += filter(None, [note.rescue])
                # A move, or the taking of a member, usually needs no kernel.
                if not node.op.passes_on or note.kernel != LOCAL_KERNEL:
                    self._kernels[use.step].add(note.kernel)
            if isinstance(entry, Entry) and entry.body and node.kind == origin.kind:
                if node in (origin, plan_builder.built_as.get(origin), optimiser and optimiser.images.get(origin)):
                    self._at_hand[origin] = entry.body
                if node.key not in builder.seconds:
                    from_cache.append(origin)
        self._cached = set(inputs_first(from_cache))

    def entries(self, failed: Collection[str], diagnostics: Iterable[Diagnostic]) -> list[dict[str, Any]]:
        """A step is marked if it is named as `failed`, or an error is shown in it."""
        program, live = self._evaluation.program, self._evaluation.live
        steps = [
            instruction
            for instruction in program.instructions
            if isinstance(instruction, Define) and instruction.value.span.source is program.module.source
        ]
        errors = [
            diagnostic.location for diagnostic in diagnostics if diagnostic.severity == "error" and diagnostic.location
        ]
        entries = [self._entry(step, step.binding in live) for step in steps]
        for step, entry in zip(steps, entries, strict=True):
            if step.binding.name in failed or any(step.value.span.location().holds(error) for error in errors):
                entry["failed"] = True
        return entries

    def _entry(self, step: Define, used: bool) -> dict[str, Any]:
        binding, value = step.binding, self._evaluation.values.get(step.binding, UNKNOWN)
        assert binding.span
        nodes = [leaf.node for leaf in leaves(value) if isinstance(leaf, Shape)]
        entry = {
            "step": binding.name,
            "guid": guid(self._evaluation.program.title, binding.name),
            "op": _operation(step.value),
            "type": str(binding.type),
            **binding.span.to(step.value.span).place(),
            "cached": bool(nodes) and all(node in self._cached for node in nodes),
            "seconds": round(self._seconds[binding.name], 6),
        }
        if isinstance(step.value, Pipeline):
            entry["ops"] = [_operation(stage) for stage in step.value.stages]
        if kernels := self._kernels[binding.name]:
            entry["kernel"] = ", ".join(sorted(kernels))
        if rescues := self._rescues[binding.name]:
            entry["rescues"] = sorted(set(rescues))
        if binding.type.innermost not in types.GEOMETRY:
            return entry | (
                {"value": _brief(value, binding.type), "shown": show(value, binding.type)}
                if value is not UNKNOWN
                else {}
            )
        if binding.type.depth:
            entry["members"] = len(nodes)
        if not used:
            return entry | {"unused": True}
        if len(nodes) == 1 and (stages := self._stages(nodes[0], binding.name)):
            entry["arguments"] = _arguments(self._plan_builder.uses.of[stages[-1]])
            entry |= self._measured(nodes, stages[0])
            if self._full and len(stages) > 1:
                entry["stages"] = [self._stage(stage) for stage in stages]
        elif nodes:
            use = self._plan_builder.uses.of[nodes[0]]
            entry["arguments"] = _arguments(use) if use.term is _last(step.value) else {}
            entry |= self._measured(nodes, None)
        return entry

    def _stages(self, node: Node, step: str) -> list[Node]:
        """The step's own operations that lead to its result, first to last."""
        stages: list[Node] = []
        while (use := self._plan_builder.uses.of[node]).step == step:
            stages.append(node)
            subject = next((value for _, value in use.arguments.values()), None)
            if not isinstance(subject, Shape) or subject.node is node:
                break
            node = subject.node
        return stages[::-1]

    def _stage(self, node: Node) -> dict[str, Any]:
        use = self._plan_builder.uses.of[node]
        return {"op": use.op, **use.span.place(), "arguments": _arguments(use), **self._measured([node], node)}

    def _measured(self, nodes: list[Node], first_stage: Node | None) -> dict[str, Any]:
        bodies = [body for node in nodes if (body := self._body(node))]
        faces = sum(body.counts.faces for body in bodies if body.kind != "mesh")
        if len(bodies) < len(nodes) or (not self._full and faces > _QUICK_FACES):
            return {}
        found = figures(bodies)
        carries_on = first_stage and (first_stage.op.modifies_first or first_stage.op in (UNION, TRANSFORM))
        changed = first_stage.inputs[0] if first_stage and carries_on else None
        if (
            not first_stage
            or not changed
            or changed.kind not in ("solid", "mesh")
            or self._plan_builder.uses.of[changed] is self._plan_builder.uses.of[first_stage]
        ):
            found["volume_change"] = found["volume"]
        elif before := self._body(changed):
            found["volume_change"] = found["volume"] - before.mass.volume
        return found

    def _body(self, node: Node) -> BrepBody | None:
        if not self._full or not self._plan_builder.sound(node):
            return self._at_hand.get(node)
        try:
            return self._plan_builder.body(node)
        except Fault:
            return None


def _last(term: Term) -> Term:
    return term.stages[-1] if isinstance(term, Pipeline) else term


def _operation(term: Term) -> str:
    term = _last(term)
    if isinstance(term, Apply):
        return term.callee.signature.name
    if isinstance(term, Operate) and term.operation in ("union", "difference", "intersection"):
        return term.operation
    return "list" if term.type.depth else "value"


def _brief(value: Any, of_type: types.Type) -> Any:
    """A value as JSON in mm and degrees, or in words where that would be long or impossible."""
    found = plain(value, of_type) if len(leaves(value)) <= 16 else None
    if found is None or (isinstance(found, list) and None in found):
        with reporting_in("mm"):
            return show(value, of_type)
    return found


def _arguments(use: Use) -> dict[str, Any]:
    """Shapes and queries are given as they are written."""
    return {
        label: shortened(term.span.one_line, 80)
        if term.type.innermost.name in (*types.UNITABLE, "Curve", "Surface", "Segment")
        else _brief(value, term.type)
        for label, (term, value) in use.arguments.items()
    }
