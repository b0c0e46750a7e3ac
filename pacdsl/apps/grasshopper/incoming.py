"""From Grasshopper's data to a parameter's value. Nothing here is ever parsed as a plan."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.measures import Document, from_document
from pacdsl.apps.grasshopper.ports import levels
from pacdsl.apps.grasshopper.wire import Item, Tree, text_of
from pacdsl.compiler import instructions, values, vectors
from pacdsl.compiler.graph import Kind
from pacdsl.dsl import limits, types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Binding
from pacdsl.dsl.types import Type, a
from pacdsl.dsl.units import SUFFIXES, show_length

_SHAPES: dict[str, tuple[type[values.Shape], Kind]] = {
    "Sketch": (values.Sketch, "sketch"),
    "Curve": (values.Curve, "curve"),
    "Surface": (values.Surface, "surface"),
    "Solid": (values.Solid, "solid"),
    "Mesh": (values.Mesh, "mesh"),
}
_WRITTEN_NUMBER = re.compile(r"([-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?) ?([a-z]+[23]?)?")
_ON_XY = 1e-3
Branch = tuple[tuple[int, ...], list[Item]]


def value_of(binding: Binding, tree: Tree, document: Document) -> Any:
    try:
        values.check_length(sum(max(len(items), 1) for items in tree.values()))
        return _gathered([(wire.indices(path), items) for path, items in tree.items()], binding.type, document)
    except Fault as fault:
        raise Fault(fault.code, f"the input `{binding.name}`: {fault.message}", fault.hint) from None


def _gathered(branches: Sequence[Branch], of_type: Type, document: Document) -> Any:
    """Each branch is an innermost list, and the ends of its path say which outer lists it is in."""
    if (depth := levels(of_type)) > 1:
        groups = groupby(branches, key=lambda branch: branch[0][: 2 - depth] if depth > 2 else id(branch))
        return [_gathered(list(group), of_type.element, document) for _, group in groups]
    items = [item for _, branch in branches for item in branch]
    if of_type.depth:
        return [_single(item, of_type.element, document) for item in items]
    if of_type.name == "Range":
        return _range(items, of_type.element, document.size)
    if of_type == types.SKETCH:
        return _shape(items, of_type, document)
    if len(items) != 1:
        hint = "graft the input to build the plan once for each, or make the parameter a list"
        raise Fault("bad-input", f"it takes one {of_type}, but was given {len(items):,}", hint)
    return _single(items[0], of_type, document)


def _single(item: Item, of_type: Type, document: Document) -> Any:
    match of_type.name:
        case "Int" | "Quantity":
            return _number(item, of_type, document.size)
        case "Bool":
            if (word := text_of(item).strip().lower()) in ("true", "false"):
                return word == "true"
        case "Text":
            if item["type"].startswith("System.") and item["data"] != "null":
                return _text(text_of(item))
        case "Direction":
            return vectors.direction(_triple(_fields(item), item, of_type))
        case "Point" | "Point2" | "Segment":
            return _point(_place(_triple(_fields(item), item, of_type), document.size), of_type, document)
        case "Plane":
            at, u, v = (_triple(_fields(item).get(key), item, of_type) for key in ("Origin", "XAxis", "YAxis"))
            return vectors.plane_with(_place(at, document.size), vectors.direction(vectors.cross(u, v)), u)
        case _:
            return _shape([item], of_type, document)
    raise _unsuitable(item, of_type)


def _number(item: Item, of_type: Type, size: float) -> float:
    """Text may carry a unit, as in `3mm`."""
    written = _WRITTEN_NUMBER.fullmatch(text_of(item).strip())
    if not written or not abs(number := float(written[1])) <= limits.NUMBER_SIZE:
        raise _unsuitable(item, of_type)
    if written[2]:
        suffix = SUFFIXES.get(written[2])
        if not suffix or suffix.dimension != of_type.dimension:
            raise _unsuitable(item, of_type)
        return number * suffix.factor
    if of_type.name != "Int":
        return from_document(number, of_type, size)
    if not number.is_integer():
        raise _unsuitable(item, of_type)
    return int(number)


def _text(text: str) -> str:
    if len(text) > limits.TEXT_LENGTH:
        raise Fault("limit", f"the text has {len(text):,} characters; the limit is {limits.TEXT_LENGTH:,}")
    return text


def _range(items: list[Item], of_type: Type, size: float) -> values.Range:
    if len(items) != 2:
        raise Fault("bad-input", f"a Range takes two numbers, but was given {len(items):,}", "give its two ends")
    low, high = (_number(item, of_type, size) for item in items)
    if low > high:
        raise Fault("bad-input", "a Range goes from low to high, but this descends", "swap its ends")
    return values.Range(low, high)


def _fields(item: Item) -> dict[str, Any]:
    """Of a JSON object, or of a point written as Grasshopper prints one: `{1, 2, 3}`."""
    if isinstance(fields := wire.parsed(item), dict):
        return fields
    parts = [_WRITTEN_NUMBER.fullmatch(coordinate.strip()) for coordinate in text_of(item).strip("{}() ").split(",", 3)]
    numbers = [float(part[1]) if part and not part[2] else None for part in parts]
    return dict(zip("XYZ", [*numbers, 0.0], strict=False)) if len(numbers) in (2, 3) else {}


def _triple(fields: Any, item: Item, of_type: Type) -> vectors.Triple:
    parts: list[Any] = [fields.get(axis) if isinstance(fields, dict) else None for axis in "XYZ"]
    if not all(type(part) in (int, float) and abs(part) <= limits.NUMBER_SIZE for part in parts):
        raise _unsuitable(item, of_type)
    return parts


def _place(triple: vectors.Triple, size: float) -> vectors.Point:
    return vectors.Point(*(from_document(coordinate, types.LENGTH, size) for coordinate in triple))


def _point(point: vectors.Point, of_type: Type, document: Document) -> Any:
    if of_type.name != "Point2":
        return values.Segment(point) if of_type == types.SEGMENT else point
    if abs(point.z) > max(_ON_XY, document.tolerance * document.size):
        message = f"a Point2 has two coordinates, but this has z={show_length(point.z)}"
        raise Fault("bad-input", message, "`Project` it onto the XY plane")
    return vectors.Point2(point.x, point.y)


def _shape(items: list[Item], of_type: Type, document: Document) -> values.Shape:
    """It is decoded only if the plan builds on it, and then only once for as long as it stays the same."""
    for item in items:
        if not item["type"].startswith(wire.GEOMETRY) or '"archive3dm"' not in item["data"]:
            raise _unsuitable(item, of_type)
    make, kind = _SHAPES[of_type.name]
    return make(instructions.given(tuple(item["data"] for item in items), *document, kind))


def _unsuitable(item: Item, of_type: Type) -> Fault:
    if item["data"] == "null":
        return Fault("bad-input", f"it takes {a(of_type)}, but was given a null", "`Clean Tree` removes nulls")
    is_shape = '"archive3dm"' in item["data"]
    shown = f"a {item['type'].removeprefix(wire.GEOMETRY)[:40]}" if is_shape else f"`{shortened(text_of(item), 80)}`"
    return Fault("bad-input", f"it takes {a(of_type)}, but was given {shown}")
