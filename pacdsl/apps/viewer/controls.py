"""A control for each parameter. Its numbers are in the unit that the default is written in."""

from __future__ import annotations

import math
from typing import Any

from pacdsl.apps.viewer.wording import RAISED
from pacdsl.compiler.display import show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl import syntax, types
from pacdsl.dsl.parsing.tokens import split_number
from pacdsl.dsl.terms import Input
from pacdsl.dsl.units import SUFFIXES, as_suffix, shown_unit

_LEAST_NOTCHES = 40


def controls(evaluation: Evaluation) -> list[dict[str, Any]]:
    return [
        {
            "name": parameter.binding.name,
            "label": parameter.statement.label,
            "line": parameter.statement.span.location().line,
            "default": parameter.statement.default.span.text,
            **_control(parameter, evaluation),
        }
        for parameter in evaluation.program.inputs
    ]


def _control(parameter: Input, evaluation: Evaluation) -> dict[str, Any]:
    of_type = parameter.binding.type
    value, allowed = evaluation.values.get(parameter.binding, UNKNOWN), evaluation.allowed.get(parameter.binding)
    if isinstance(allowed, list):
        written = parameter.statement.allowed
        # As written where possible, since a number that is shown may be rounded.
        literals = (
            [item.span.text for item in written.items]
            if isinstance(written, syntax.List)
            else [show(limit, of_type, whole=True) for limit in allowed]
        )
        labels = [choice if of_type == types.TEXT else show(choice, of_type) for choice in allowed]
        chosen = allowed.index(value) if value in allowed else -1
        return {"kind": "choice", "literals": literals, "labels": labels, "value": chosen}
    if of_type in (types.BOOL, types.TEXT):
        return {"kind": "toggle" if of_type == types.BOOL else "text", "value": None if value is UNKNOWN else value}
    if of_type.is_numeric and of_type in types.NAMED.values():
        return _number(parameter, value, allowed, evaluation.program.unit)
    return {"kind": "expression", "value": parameter.value.span.text}


def _number(parameter: Input, value: float, allowed: Any, plan_unit: str) -> dict[str, Any]:
    """`suffix` is what follows a number in the plan, and `unit` what follows it on the page."""
    of_type = parameter.binding.type
    size, unit = shown_unit(of_type.dimension, plan_unit)
    suffix = as_suffix(unit)
    digits, written = split_number(parameter.statement.default.span.text.removeprefix("-"))
    if written in SUFFIXES and SUFFIXES[written].dimension == of_type.dimension:
        size, unit, suffix = SUFFIXES[written].factor, written, written
    elif digits and not written and of_type.length:
        suffix = ""
    control = {
        "kind": "number",
        "value": None if value is UNKNOWN else _tidy(value / size),
        "suffix": suffix,
        "unit": unit.replace("2", RAISED[2]).replace("3", RAISED[3]),
    }
    if not isinstance(allowed, Range) or allowed.min >= allowed.max:
        return control
    low, high = allowed.min / size, allowed.max / size
    step = 1 if of_type == types.INT else 10.0 ** math.floor(math.log10((high - low) / _LEAST_NOTCHES))
    # On whole notches, so that a slider gives round numbers and none outside the range.
    ends = math.ceil(_tidy(low / step)) * step, math.floor(_tidy(high / step)) * step
    return control | {"kind": "slider", "min": _tidy(ends[0]), "max": _tidy(ends[1]), "step": _tidy(step)}


def _tidy(number: float) -> float:
    return float(f"{number:.12g}")
