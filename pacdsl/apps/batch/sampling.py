"""Variants spread over all that a plan claims to hold for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product
from random import Random
from typing import Any, NamedTuple

from pacdsl.apps.batch.plan import Plan
from pacdsl.apps.batch.variants import Family, check_count, in_turn
from pacdsl.compiler.display import show
from pacdsl.compiler.tables.cells import measure_of
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl import spelling, types
from pacdsl.dsl.diagnostics import Diagnostic, Fault
from pacdsl.dsl.terms import Binding
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import reporting_in, shown_unit

# For each variant wanted, and at the least, so that a plan that allows little or nothing still comes to an end.
_DRAWS_EACH, _FEWEST_DRAWS = 20, 2000
# A value is rounded to about this share of its range, so that it is short enough to read and to type.
_STEP = 1e-3
_HALVINGS = 16


def sample(plan: Plan, count: int, seed: int) -> Family:
    """`count` different variants that no `require` refuses, or as many as can be found."""
    check_count(count)
    allowed = plan.evaluate().allowed
    varied = [
        parameter.binding
        for name, parameter in plan.inputs.items()
        if name not in plan.fixed and _can_vary(allowed.get(parameter.binding, UNKNOWN), parameter.binding.type)
    ]
    if not varied:
        hint = "declare one, as in `param wall: Length = 4mm in 2mm..8mm`"
        raise Fault("no-samples", "no parameter has a range or choices to sample", hint)
    kept: list[dict[str, str]] = []
    seen: set[str] = set()
    refused, reason = 0, ""
    space = _Space(plan, varied)
    for fractions in islice(_draws(len(varied), count, Random(seed)), max(_DRAWS_EACH * count, _FEWEST_DRAWS)):
        values, refusal = space.at(fractions)
        if refusal and set(fractions) <= {0, 1} and (edge := space.nearest_allowed(fractions)):
            values, refusal = space.at(edge)
        if (key := repr(values)) in seen:
            continue
        seen.add(key)
        if refusal:
            refused, reason = refused + 1, reason or refusal.message
            continue
        kept.append(values)
        if len(kept) == count:
            break
    if not kept:
        hint = "narrow the ranges to what the `require`s allow"
        raise Fault("no-samples", f"the plan rules out all of {refused:,} samples; the first because: {reason}", hint)
    notes = []
    if refused:
        notes.append(f"ruled out by the plan, and neither built nor counted: {refused:,} of {len(seen):,} draws")
    if len(kept) < count:
        notes.append(f"only {len(kept):,} different samples were found, of the {count:,} asked for")
    if still := [
        name for name, parameter in plan.inputs.items() if parameter.binding not in varied and name not in plan.fixed
    ]:
        notes.append(f"with no range to sample, and so at the plan's default: {spelling.listed(still)}")
    return Family(in_turn(plan, kept), notes, sampled=True)


class _Space(NamedTuple):
    """The unit cube, with a side for each parameter that varies."""

    plan: Plan
    varied: list[Binding]

    def at(self, fractions: Sequence[float]) -> tuple[dict[str, str], Diagnostic | None]:
        """The values there, and why the plan refuses them, if it does."""
        plan = self.plan
        evaluation = plan.evaluate(
            {
                binding: partial(_pick, fraction, binding.type, plan.unit)
                for binding, fraction in zip(self.varied, fractions, strict=True)
            }
        )
        # A parameter whose range has an error is left as it is, for the build to report.
        values = {
            binding.name: _literal(value, binding.type, plan.unit)
            for binding in self.varied
            if (value := evaluation.values.get(binding, UNKNOWN)) is not UNKNOWN
        }
        return values, next(filter(plan.rules_out, evaluation.diagnostics), None)

    def nearest_allowed(self, corner: Sequence[float]) -> list[float] | None:
        """Along an edge of the cube. Plans often fail just inside a `require`, so that stands for the corner."""
        found = []
        for index, start in enumerate(corner):
            point, refused, allowed = list(corner), start, None
            for _ in range(_HALVINGS):
                point[index] = 1 - start if allowed is None else (allowed + refused) / 2
                if self.at(point)[1] is None:
                    allowed = point[index]
                elif allowed is None:
                    break
                else:
                    refused = point[index]
            if allowed is not None:
                point[index] = allowed
                found.append((abs(allowed - start), point))
        return min(found)[1] if found else None


def _can_vary(allowed: Any, of_type: Type) -> bool:
    if isinstance(allowed, Range):
        return not of_type.depth
    return isinstance(allowed, list) or (allowed is None and of_type == types.BOOL)


def _draws(dimensions: int, count: int, dice: Random) -> Iterator[Sequence[float]]:
    """Points of the unit cube: its two far corners, further corners, and then Latin hypercubes."""
    yield from ((0.0,) * dimensions, (1.0,) * dimensions)
    if (corners := 2**dimensions) <= count:
        yield from product((0.0, 1.0), repeat=dimensions)
    else:
        corners = max(count // 2, 2)
        yield from ([float(dice.random() < 0.5) for _ in range(dimensions)] for _ in range(corners - 2))
    size = max(count - corners, 1)
    while True:
        # Only `random` is promised to give the same numbers in every version of Python.
        strata = [sorted(range(size), key=lambda _: dice.random()) for _ in range(dimensions)]
        yield from ([(cell + dice.random()) / size for cell in point] for point in zip(*strata, strict=True))


def _pick(fraction: float, of_type: Type, unit: str, allowed: Any) -> Any:
    """`allowed` is as it stands after the earlier picks, which its ends may depend on."""
    if not isinstance(allowed, Range):
        choices = [False, True] if allowed is None else allowed
        return choices[min(int(fraction * len(choices)), len(choices) - 1)] if choices else UNKNOWN
    low, high = allowed
    if of_type == types.INT:
        return min(low + int(fraction * (high - low + 1)), high)
    if fraction in (0, 1) or low == high:
        return high if fraction else low
    size = shown_unit(of_type.dimension, unit)[0]
    digits = math.ceil(-math.log10((high - low) / size * _STEP))
    return min(max(round((low + fraction * (high - low)) / size, digits) * size, low), high)


def _literal(value: Any, of_type: Type, unit: str) -> str:
    """As `show`, but with every digit."""
    if of_type.name == "List":
        return "[" + ", ".join(_literal(member, of_type.element, unit) for member in value) + "]"
    if of_type.name in ("Point", "Point2", "Direction"):
        part = types.NUMBER if of_type == types.DIRECTION else measure_of(of_type)
        return "(" + ", ".join(_literal(coordinate, part, unit) for coordinate in value) + ")"
    if of_type.fields:
        return "{" + ", ".join(f"{name}: {_literal(value[name], field, unit)}" for name, field in of_type.fields) + "}"
    if of_type.name != "Quantity":
        return show(value, of_type)
    with reporting_in(unit):
        return show(value, of_type, number=lambda number: f"{number:.14g}")
