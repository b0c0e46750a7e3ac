"""A plan's parameters, as JSON for sliders, components and tables."""

from __future__ import annotations

from typing import Any

from pacdsl.compiler.display import plain, show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl.units import reporting_in


def describe_parameters(evaluation: Evaluation) -> list[dict[str, Any]]:
    """Numbers are in mm and degrees, and `shown` is in the plan's unit. What needs a kernel is None without one."""
    described = []
    for parameter in evaluation.program.inputs:
        binding, statement = parameter.binding, parameter.statement
        value, allowed = evaluation.values.get(binding, UNKNOWN), evaluation.allowed.get(binding)
        with reporting_in(evaluation.program.unit):
            entry = {
                "name": binding.name,
                "type": str(binding.type),
                "label": statement.label,
                "line": statement.span.location().line,
                "default": statement.default.span.text,
                "value": plain(value, binding.type),
                "shown": show(value, binding.type),
            }
        if isinstance(allowed, Range):
            entry["min"], entry["max"] = (plain(end, binding.type.innermost) for end in allowed)
        elif isinstance(allowed, list):
            entry["choices"] = [plain(choice, binding.type) for choice in allowed]
        described.append(entry)
    return described
