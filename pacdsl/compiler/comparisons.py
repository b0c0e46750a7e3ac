"""Comparing values, with the language's tolerances."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from pacdsl.dsl import types
from pacdsl.dsl.types import Type


class Tolerance(NamedTuple):
    amount: float
    relative: bool


def holds(operator: str, left: Any, right: Any, of_type: Type, within: Tolerance | None) -> bool:
    if operator == "~=":
        return _close(left, right, of_type, within, roughly=True)
    equal = _close(left, right, of_type, None, roughly=False)
    if operator in ("==", "!="):
        return equal == (operator == "==")
    return "=" in operator if equal else bool(left < right) == (operator[0] == "<")


def _close(left: Any, right: Any, of_type: Type, within: Tolerance | None, roughly: bool) -> bool:
    if type(left) is dict:
        return all(_close(left[name], right[name], field, within, roughly) for name, field in of_type.fields)
    if isinstance(left, list | tuple):
        part = of_type.item or (types.NUMBER if of_type == types.DIRECTION else types.LENGTH)
        if within and within.relative and isinstance(left, tuple):
            # A fraction of a coordinate that is 0 would allow nothing.
            usual = [_close(a, b, part, None, roughly) and not b for a, b in zip(left, right, strict=True)]
            return all(ok or _close(a, b, part, within, roughly) for ok, a, b in zip(usual, left, right, strict=True))
        return len(left) == len(right) and all(
            _close(a, b, part, within, roughly) for a, b in zip(left, right, strict=True)
        )
    if not of_type.is_numeric or (of_type.name == "Int" and not roughly):
        return bool(left == right)
    # A kernel's lengths are good to about a millionth of a millimetre.
    rounding = 1e-9 * max(abs(left), abs(right)) + (1e-6 if of_type.length > 0 and not of_type.mass else 1e-12)
    return bool(abs(left - right) <= rounding + (_allowance(right, of_type, within) if roughly else 0))


def _allowance(expected: float, of_type: Type, within: Tolerance | None) -> float:
    if within:
        return within.amount * abs(expected) if within.relative else within.amount
    if of_type == types.LENGTH:
        return 0.01
    # Near 0 a fraction allows nothing, so there is a least allowance. It must be far below any real value: a density
    # is about 0.001 g/mm³, and so is the curvature, per mm, of a radius of 1 m.
    least = 0.0 if of_type.mass else 1e-9 if of_type.length < 0 else 0.001
    return math.radians(0.01) if of_type == types.ANGLE else max(0.001 * abs(expected), least)


def equality_keys(values: Sequence[Any], of_type: Type) -> Sequence[Any]:
    """A key for each value, which is the same for values that `==` calls equal, and which sorts as they do."""
    if values and isinstance(values[0], tuple):
        part = types.NUMBER if of_type == types.DIRECTION else types.LENGTH
        return list(zip(*(equality_keys(column, part) for column in zip(*values, strict=True)), strict=True))
    if of_type.name != "Quantity":
        return values
    ordered = sorted(set(values))
    gaps = (not holds("==", below, above, of_type, None) for below, above in pairwise(ordered))
    keys = dict(zip(ordered, accumulate(gaps, initial=0), strict=False))
    return [keys[value] for value in values]
