"""What operators and conversions do. The checker has already chosen which one applies."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from pacdsl.compiler import instructions, vectors
from pacdsl.compiler.materials import mixed
from pacdsl.compiler.values import (
    Bounds,
    Mesh,
    Query,
    Range,
    Segment,
    Shape,
    check_length,
    combined,
    leaf_count,
    leaves,
)
from pacdsl.compiler.vectors import Direction, Point, Point2
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type


def bounded(number: Any) -> Any:
    """Written as a negation so that it refuses NaN too."""
    if not abs(number) <= limits.NUMBER_SIZE:
        raise _too_large()
    return number


def _too_large() -> Fault:
    return Fault("limit", f"this number is too large; the limit is {limits.NUMBER_SIZE:g}")


def snapped(number: float) -> float:
    """Forgives rounding error next to a whole number, so that `floor(0.3 / 0.1)` is 3."""
    whole = round(number)
    return whole if abs(number - whole) <= 1e-9 else number


def divided(dividend: float, divisor: float) -> float:
    if divisor == 0:
        raise Fault("division-by-zero", "this divides by zero", "rule the zero out with `require`, or with `if`")
    return float(bounded(dividend / divisor))


def _floor_divided(dividend: float, divisor: float) -> int:
    if isinstance(dividend, int) and isinstance(divisor, int) and divisor:
        return dividend // divisor
    return math.floor(snapped(divided(dividend, divisor)))


def _remainder(dividend: float, divisor: float) -> float:
    left = dividend - _floor_divided(dividend, divisor) * divisor
    return left if left * divisor >= 0 else 0.0


def _power(base: float, exponent: float) -> float:
    try:
        return float(bounded(math.pow(base, exponent)))
    except OverflowError:
        raise _too_large() from None
    except ValueError:
        raise Fault("not-a-number", f"{base:g} to the power {exponent:g} is not a number") from None


def _whole_power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Fault("not-a-number", f"{base} to the power {exponent} is not an Int", f"write `{base}.0 ** n`")
    _power(base, exponent)
    return int(base**exponent)


def _range(low: float, high: float) -> Range:
    if low > high + 1e-9:
        raise Fault("descending-range", "this range descends", "write the lower end first")
    return Range(low, max(low, high))


def _index(items: list[Any], index: int) -> Any:
    if not -len(items) <= index < len(items):
        hint = f"indices run from 0 to {len(items) - 1}" if items else None
        raise Fault("index-out-of-range", f"there is no item {index} in a list of {len(items)}", hint)
    return items[index]


def _slice(items: list[Any], start: int | None, stop: int | None, step: int | None) -> list[Any]:
    if step == 0:
        raise Fault("not-positive", "a slice's step can't be 0")
    return items[start:stop:step]


def _concatenate(first: Any, second: Any) -> Any:
    if isinstance(first, str):
        if len(first) + len(second) > limits.TEXT_LENGTH:
            raise Fault("limit", f"a text has at most {limits.TEXT_LENGTH:,} characters")
    else:
        check_length(leaf_count(first) + leaf_count(second))
    return first + second


def _list(*items: Any) -> list[Any]:
    check_length(leaf_count(list(items)))
    return list(items)


def _record(names: tuple[str, ...], *fields: Any) -> dict[str, Any]:
    check_length(leaf_count(made := dict(zip(names, fields, strict=True))))
    return made


def united(value: Any) -> Any:
    """A list of shapes or queries as the one that it stands for."""
    members = leaves(value)
    if not members:
        raise Fault(
            "empty-list", "this list is empty, so there is nothing to use", "rule that out with `require`, or with `if`"
        )
    if isinstance(members[0], Query):
        return combined("+", members)
    first = _leading(members[0], members)
    if len(members) == 1:
        return first
    # Parts that are fused with each other are no longer members of their group.
    fuses_parts = first.style.groups and any(other.style.groups for other in members[1:])
    style = first.style._replace(groups=(), part=None) if fuses_parts else first.style
    return type(first)(instructions.union([first.node, *(other.node for other in members[1:])]), mixed(style, members))


def _leading(first: Shape, others: list[Shape]) -> Shape:
    """The first operand of a boolean, whose type the result has: a Mesh if any operand is one."""
    if any(isinstance(other, Mesh) for other in others):
        return Mesh(instructions.tessellate(first.node), first.style)
    return first


def _union(left: Any, right: Any) -> Any:
    listed = (member for side in (left, right) if type(side) is list for member in leaves(side))
    if grouped := next((member for member in listed if isinstance(member, Shape) and member.style.groups), None):
        message = f"`+` would fuse the parts of the assembly `{grouped.style.groups[0].name}` into one solid"
        raise Fault(
            "bad-assembly", message, "write `concat(a, [b])` to keep them apart, or `union(a) + b` to fuse them"
        )
    return united(leaves(left) + leaves(right))


def _difference(left: Any, right: Any) -> Any:
    target, tools = united(left), leaves(right)
    if isinstance(target, Query):
        return combined("-", [target, *tools])
    target = _leading(target, tools)
    return target.changed(instructions.cut(target.node, [tool.node for tool in tools]))


def _intersection(left: Any, right: Any) -> Any:
    first, second = united(left), united(right)
    if isinstance(first, Query):
        return combined("&", [first, second])
    first = _leading(first, [second])
    return first.changed(instructions.intersect(first.node, second.node))


def _by_coordinate(function: Callable[[float, float], float]) -> Callable[[Any, Any], Any]:
    def combine(left: Any, right: Any) -> Any:
        return type(left)(*(bounded(function(a, b)) for a, b in zip(left, right, strict=True)))

    return combine


def _field(subject: Any, name: str) -> Any:
    if isinstance(subject, Point2):
        return 0.0 if name == "z" else subject[name in "yv"]
    return subject[name] if type(subject) is dict else getattr(subject, name)


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": lambda left, right: bounded(left + right),
    "-": lambda left, right: bounded(left - right),
    "*": lambda left, right: bounded(left * right),
    "/": divided,
    "//": _floor_divided,
    "%": _remainder,
    "**": _power,
    "whole**": _whole_power,
    "..": _range,
    "not": operator.not_,
    "negative": operator.neg,
    "opposite": lambda point: type(point)(*(0.0 - part for part in point)),
    "point": lambda *parts: Point(*parts) if len(parts) == 3 else Point2(*parts),
    "direction": Direction._make,
    "direction sum": lambda *ways: vectors.direction(list(map(sum, zip(*ways, strict=True)))),
    "point+": _by_coordinate(operator.add),
    "point-": _by_coordinate(operator.sub),
    "point*": lambda point, factor: type(point)(*(bounded(part * factor) for part in point)),
    "point/": lambda point, divisor: type(point)(*(divided(part, divisor) for part in point)),
    "along": lambda way, length: Point(*vectors.scaled(way, length)),
    "flatten": lambda point: Point2(point.x, point.y),
    "field": _field,
    "record": _record,
    "list": _list,
    "flat list": lambda *items: _list(*(leaf for item in items for leaf in leaves(item))),
    "index": _index,
    "slice": _slice,
    "concatenate": _concatenate,
    "union": _union,
    "difference": _difference,
    "intersection": _intersection,
}


def convert(value: Any, actual: Type, wanted: Type, unit: float) -> Any:
    if wanted.name == "Quantity":
        return value * unit**wanted.length if actual.is_bare else value
    if actual.name == "List":
        if wanted.name != "List":
            return united(value)
        if actual.depth > wanted.depth:
            return convert([member for inner in value for member in inner], actual.element, wanted, unit)
        return [convert(member, actual.element, wanted.element, unit) for member in value]
    if wanted.name == "Range":
        return Range(*(convert(end, actual.element, wanted.element, unit) for end in value))
    if wanted.fields:
        given = dict(actual.fields)
        return {name: convert(value[name], given[name], of_type, unit) for name, of_type in wanted.fields}
    if wanted.name in (actual.name, "Union"):
        return value
    if wanted == types.BOUNDS:
        return Bounds(*(Point(*vectors.vec(member)) for member in value))
    if wanted == types.DIRECTION:
        return vectors.direction(value)
    point = Point(*vectors.vec(value))
    return Segment(point) if wanted == types.SEGMENT else point
