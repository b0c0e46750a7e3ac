"""Values as a plan's author would write them."""

from __future__ import annotations

import math
from typing import Any

from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl import types
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import show_angle, show_length, show_number, show_point

_MOST_ITEMS = 8


def show(value: Any, of_type: Type, *, bare: bool = False, whole: bool = False) -> str:
    """In the report unit. `bare` leaves a length's unit unsaid; `whole` leaves no item of a list out."""
    if value is UNKNOWN:
        return "?"
    match of_type.name:
        case "List":
            items = [
                show(each, of_type.element, bare=bare, whole=whole)
                for each in (value if whole else value[:_MOST_ITEMS])
            ]
            return "[" + ", ".join(items) + (f", ... {len(value)} in all" if len(value) > len(items) else "") + "]"
        case "Range":
            return "..".join(show(end, of_type.element, bare=bare) for end in value)
        case "Int":
            return str(value)
        case "Quantity":
            return _quantity(value, of_type, bare)
        case "Bool":
            return "true" if value else "false"
        case "Text":
            return '"' + str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
        case "Point" | "Point2":
            return show_point(value)
        case "Direction":
            axes = [("-" if part < 0 else "") + name for name, part in zip("XYZ", value, strict=True) if part]
            return axes[0] if len(axes) == 1 else "(" + ", ".join(map(show_number, value)) + ")"
        case "Plane":
            return f"plane(at={show_point(value.at)}, normal={show(value.normal, types.DIRECTION)})"
        case "Bounds" | "Bounds2":
            return f"{show_point(value.min)}..{show_point(value.max)}"
    return str(of_type)


def _quantity(value: float, of_type: Type, bare: bool) -> str:
    if of_type == types.ANGLE:
        return show_angle(value)
    value *= (180 / math.pi) ** of_type.angle
    if not of_type.length:
        return show_number(value)
    shown = show_length(value, of_type.length)
    return shown.rstrip("-0123456789").rstrip("mcinft") if bare else shown


def plain(value: Any, of_type: Type) -> Any:
    """As JSON: lengths in mm, angles in degrees. None for what has no such form."""
    if value is UNKNOWN:
        return None
    if of_type.item and isinstance(value, list | Range):
        return [plain(each, of_type.item) for each in value]
    if of_type.name in ("Point", "Point2", "Direction"):
        return list(value)
    if of_type.angle:
        return value / (math.pi / 180) ** of_type.angle
    return value if isinstance(value, int | float | str) else None
