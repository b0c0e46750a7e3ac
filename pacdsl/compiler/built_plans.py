"""Evaluates a plan that another one builds."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from typing import Any

from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.interpreter import Machine, Stopped
from pacdsl.compiler.values import UNKNOWN, Shape, mapped
from pacdsl.dsl.terms import Apply, Binding, Program, Result


class _BuiltPlan(Evaluation):
    def __init__(self, plan: Program, machine: Machine, given: dict[str, Any]) -> None:
        self.outputs = [line.binding for line in plan.instructions if isinstance(line, Result)]
        inputs = (line.binding for line in plan.inputs if line.binding.name in given)
        settings = {binding: partial(_given, given[binding.name]) for binding in inputs}
        super().__init__(plan, machine.host, settings, keep_uses=machine.keep_uses, machine=machine)

    def _name(self, binding: Binding) -> None:
        """The outputs are left for the calling plan to name."""
        if binding not in self.outputs:
            super()._name(binding)


def build_plan(machine: Machine, call: Apply, plan: Program, given: dict[str, Any]) -> Any:
    """The record of the plan's outputs. Its errors, and its need of a kernel, become those of the calling statement."""
    # A node's errors belong to the step that first made it, so steps don't share results.
    key = (id(plan), machine.step, machine.oracle is None, _frozen(given))
    if key not in machine.built_plans:
        built = _BuiltPlan(plan, machine.inside(call), given)
        machine.steps = built.machine.steps
        if built.stopped:
            raise Stopped(built.stopped)
        machine.found += (found := built.diagnostics)
        values = {binding.name: built.values.get(binding, UNKNOWN) for binding in built.outputs}
        # A plan whose claims fail can still be built and looked at.
        failed = any(fault.severity == "error" and fault.code != "expect-failed" for fault in found)
        if failed or any(value is UNKNOWN for value in values.values()):
            outputs = UNKNOWN
        else:
            outputs = {name: mapped(partial(_as_part, name), value) for name, value in values.items()}
        machine.built_plans[key] = outputs, built.reads, built.incomplete
    outputs, reads, incomplete = machine.built_plans[key]
    machine.reads |= reads
    machine.unmeasured |= incomplete
    return outputs


def _given(value: Any, allowed: Any) -> Any:
    return value


def _as_part(name: str, value: Any) -> Any:
    """A shape is known in a parts list, and in files, by the name of the output that it was."""
    return type(value)(value.node, value.style._replace(part=name)) if isinstance(value, Shape) else value


def _frozen(value: Any) -> Hashable:
    if type(value) is dict:
        return tuple((name, _frozen(field)) for name, field in value.items())
    return tuple(map(_frozen, value)) if type(value) is list else value
