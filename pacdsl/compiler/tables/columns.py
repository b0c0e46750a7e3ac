"""How a table of records is laid out in columns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pacdsl.dsl import types
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import shown_unit

# The axes of the types that take a column for each, and the type of one such cell.
_COORDINATES = {"Point2": ("xy", types.LENGTH), "Point": ("xyz", types.LENGTH), "Direction": ("xyz", types.NUMBER)}
Cell = str | float | bool


class Column(NamedTuple):
    """`path` leads through the records to a field of the type `whole`. `part` is one of its coordinates, if any."""

    path: tuple[str, ...]
    whole: Type
    type: Type
    part: int | None = None

    @property
    def field(self) -> str:
        return ".".join(self.path)

    @property
    def name(self) -> str:
        return self.field if self.part is None else f"{self.field}.{'xyz'[self.part]}"

    def heading(self, plan_unit: str) -> str:
        unit = shown_unit(self.type.dimension, plan_unit)[1]
        return f"{self.name} ({unit})" if unit else self.name


class Table(NamedTuple):
    """An output table, with its quantities as plain numbers in the units that its headings name."""

    name: str
    headings: list[str]
    rows: list[list[Cell]]


def columns_of(record: Type) -> list[Column]:
    return list(_columns(record, ()))


def _columns(of_type: Type, path: tuple[str, ...]) -> Iterator[Column]:
    if of_type.fields:
        for name, field in of_type.fields:
            yield from _columns(field, (*path, name))
    elif of_type.name in _COORDINATES:
        axes, cell = _COORDINATES[of_type.name]
        yield from (Column(path, of_type, cell, part) for part in range(len(axes)))
    elif of_type.name == "Plane":
        yield from _columns(types.record_of({"at": types.POINT, "normal": types.DIRECTION, "u": types.DIRECTION}), path)
    else:
        yield Column(path, of_type, of_type)


def table_of(name: str, records: Sequence[dict[str, Any]], of_type: Type, plan_unit: str) -> Table:
    columns = columns_of(of_type.element)
    sized = [(column, shown_unit(column.type.dimension, plan_unit)[0]) for column in columns]
    rows = [[_cell(record, column, size) for column, size in sized] for record in records]
    return Table(name, [column.heading(plan_unit) for column in columns], rows)


def _cell(value: Any, column: Column, size: float) -> Cell:
    for name in column.path:
        value = value[name] if type(value) is dict else getattr(value, name)
    if column.type.name != "Quantity":
        cell: Cell = value
        return cell
    number = (value if column.part is None else value[column.part]) / size
    # Twelve digits leave out the noise of a kernel's arithmetic, and so does a coordinate that is all but zero.
    return float(f"{number if abs(number) > 1e-12 else 0:.12g}")
