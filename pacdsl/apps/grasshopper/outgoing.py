"""From a plan's outputs to Grasshopper's data."""

from __future__ import annotations

import json
from collections.abc import Iterator
from decimal import Decimal
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.measures import to_document
from pacdsl.apps.grasshopper.wire import Item
from pacdsl.compiler import vectors
from pacdsl.compiler.values import mapped
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import Type
from pacdsl.runtimes.rhino.document import placed
from pacdsl.runtimes.rhino.meshes import body_to_rhino

if TYPE_CHECKING:
    from pacdsl.runtimes.kernel.body import Body
    from pacdsl.runtimes.report.outputs import Output

Branches = dict[tuple[int, ...], list[Item]]
_STRUCTURES = {"Direction": "Vector3d", "Plane": "Plane"}
# What a slider leaves alone stays in the worker's cache, and so isn't converted again.
_converted: WeakKeyDictionary[Body, tuple[float, list[Any]]] = WeakKeyDictionary()


class Field(NamedTuple):
    """What one port gives: an output or, of records, one field. `path` leads through the records to it."""

    name: str
    type: Type
    path: tuple[str, ...] = ()


def fields_of(name: str, of_type: Type, path: tuple[str, ...] = ()) -> Iterator[Field]:
    if not of_type.innermost.fields and of_type.innermost != types.DRAWING:
        yield Field(name, of_type, path)
    for label, inner in of_type.innermost.fields:
        yield from fields_of(f"{name}.{label}", types.list_of(inner, of_type.depth), (*path, label))


def branches_of(output: Output, size: float) -> Iterator[tuple[Field, Branches]]:
    """For each field, each innermost list under its subscripts. `size` is the document's unit in mm."""
    bodies = (item.body for item in output.items)

    def items(value: Any, of_type: Type) -> list[Item]:
        if of_type not in types.GEOMETRY:
            return [_plain(value, of_type, size)]
        return [_encoded(geometry) for geometry in _geometry(next(bodies), size)]

    for field in fields_of(output.binding.name, output.binding.type):
        value, depth, single = output.value, field.type.depth, field.type.innermost
        for label in field.path:
            value = mapped(itemgetter(label), value)
        lists = _innermost(value if depth else [value], depth, ())
        try:
            yield (
                field,
                {path: [item for member in members for item in items(member, single)] for path, members in lists},
            )
        except Fault as fault:
            raise Fault(fault.code, f"`{field.name}`: {fault.message}", fault.hint) from None


def compound(value: Any, of_type: Type, size: float) -> dict[str, Any]:
    """A point, a direction or a plane as RhinoCommon's JSON."""
    if of_type == types.PLANE:
        axes = {"XAxis": value.u, "YAxis": value.v, "ZAxis": value.normal}
        origin = compound(value.at, types.POINT, size)
        return {"Origin": origin, **{key: compound(axis, types.DIRECTION, size) for key, axis in axes.items()}}
    part = types.NUMBER if of_type == types.DIRECTION else types.LENGTH
    return {
        axis: to_document(coordinate, part, size) for axis, coordinate in zip("XYZ", vectors.vec(value), strict=True)
    }


def _innermost(value: list[Any], depth: int, path: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], list[Any]]]:
    if depth <= 1:
        yield path, value
    else:
        for index, member in enumerate(value):
            yield from _innermost(member, depth - 1, (*path, index))


def _plain(value: Any, of_type: Type, size: float) -> Item:
    match of_type.name:
        case "Int" if abs(value) <= wire.MOST_ITEMS:
            return {"type": wire.INTEGER, "data": str(value)}
        case "Int" | "Quantity":
            return {"type": wire.DOUBLE, "data": _without_point(to_document(value, of_type, size))}
        case "Bool":
            return {"type": wire.BOOLEAN, "data": json.dumps(value)}
        case "Text":
            return {"type": wire.STRING, "data": value}
    name = _STRUCTURES.get(of_type.name, "Point3d")
    return {"type": wire.GEOMETRY + name, "data": json.dumps(compound(value, of_type, size))}


def _without_point(number: float) -> str:
    """Hops reads numbers in the user's locale, where `2.5` may be 25. `25E-1` is the same in all, and in JSON."""
    exact = Decimal(repr(number)).normalize()
    places = max(0, -int(exact.as_tuple().exponent))
    return f"{int(exact.scaleb(places))}" + f"E-{places}" * bool(places)


def _geometry(body: Body, size: float) -> list[Any]:
    if body.original:
        original, matrix = body.original
        motion = [(*row[:3], row[3] / size) for row in matrix]
        return [placed(geometry, motion) for geometry in _geometry(original, size)]
    if body not in _converted or _converted[body][0] != size:
        _converted[body] = size, body_to_rhino(body, 1 / size)
    return _converted[body][1]


def _encoded(geometry: Any) -> Item:
    name = geometry.ObjectType.name if geometry.ObjectType.name in ("Brep", "Mesh") else "Curve"
    return {"type": wire.GEOMETRY + name, "data": json.dumps(geometry.Encode())}
