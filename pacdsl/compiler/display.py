"""Values as a plan's author would write them."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl import types
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import as_suffix, show_number, show_point, shown_unit

_MOST_ITEMS = 8


def show(
    value: Any, of_type: Type, *, bare: bool = False, whole: bool = False, number: Callable[[float], str] | None = None
) -> str:
    """The value in the report unit.

    `bare` leaves a length's unit unsaid. `whole` leaves no item of a list out. `number` writes each number.
    """
    if value is UNKNOWN:
        return "?"
    inner = partial(show, bare=bare, whole=whole, number=number)
    match of_type.name:
        case "List":
            items = [inner(item, of_type.element) for item in (value if whole else value[:_MOST_ITEMS])]
            return "[" + ", ".join(items) + (f", ... {len(value)} in all" if len(value) > len(items) else "") + "]"
        case "Record":
            return "{" + ", ".join(f"{name}: {inner(value[name], field)}" for name, field in of_type.fields) + "}"
        case "Range":
            return "..".join(inner(end, of_type.element) for end in value)
        case "Int":
            return number(value) if number else str(value)
        case "Quantity":
            size, unit = shown_unit(of_type.dimension)
            unit = "" if bare and of_type.length else as_suffix(unit)
            return (number or show_number)(value / size) + unit
        case "Bool":
            return "true" if value else "false"
        case "Text":
            return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
        case "Point" | "Point2":
            if number is None:
                return show_point(value)
            # Less than this is a kernel's noise.
            parts = (part if abs(part) > TOUCHING else 0.0 for part in value)
            return "(" + ", ".join(show(part, types.LENGTH, bare=True, number=number) for part in parts) + ")"
        case "Direction":
            axes = [("-" if part < 0 else "") + name for name, part in zip("XYZ", value, strict=True) if part]
            return axes[0] if len(axes) == 1 else "(" + ", ".join(map(number or show_number, value)) + ")"
        case "Plane":
            return f"plane(at={inner(value.at, types.POINT)}, normal={inner(value.normal, types.DIRECTION)})"
        case "Bounds" | "Bounds2":
            return f"{inner(value.min, types.POINT)}..{inner(value.max, types.POINT)}"
    return str(of_type)


def plain(value: Any, of_type: Type) -> Any:
    """As JSON: lengths in mm, angles in degrees and masses in grams. None for what has no such form."""
    if value is UNKNOWN:
        return None
    if of_type.item and isinstance(value, list | Range):
        return [plain(member, of_type.item) for member in value]
    if of_type.fields:
        return {name: plain(value[name], field) for name, field in of_type.fields}
    if of_type.name in ("Point", "Point2", "Direction"):
        return list(value)
    if of_type.name == "Plane":
        return {name: list(part) for name, part in value._asdict().items()}
    if of_type.angle:
        return value / (math.pi / 180) ** of_type.angle
    return value if isinstance(value, int | float | str) else None
