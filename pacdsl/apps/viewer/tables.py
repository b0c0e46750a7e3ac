"""An output table, as the page lists it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from pacdsl.compiler.display import show
from pacdsl.dsl import types
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import REPORT_UNIT, show_number, shown_unit

_MOST_ROWS = 1000


def table(name: str, rows: Sequence[dict[str, Any]], of_type: Type) -> dict[str, Any]:
    """Quantities are plain numbers, with their unit in the heading."""
    columns = list(_columns(of_type.element, ()))
    return {
        "name": name,
        "count": len(rows),
        "columns": [{"heading": _heading(path, field), "numeric": field.is_numeric} for path, field in columns],
        "rows": [[_cell(row, path, field) for path, field in columns] for row in rows[:_MOST_ROWS]],
    }


def _columns(of_type: Type, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Type]]:
    for name, field in of_type.fields:
        yield from _columns(field, (*path, name)) if field.fields else [((*path, name), field)]


def _heading(path: Sequence[str], field: Type) -> str:
    unit = shown_unit(field.dimension)[1] if field.is_numeric else REPORT_UNIT.get() * field.name.startswith("Point")
    return ".".join(path) + f" ({unit})" * bool(unit)


def _cell(value: Any, path: Sequence[str], field: Type) -> str:
    for name in path:
        value = value[name]
    if field.name == "Quantity":
        return show_number(value / shown_unit(field.dimension)[0])
    return str(value) if field == types.TEXT else show(value, field)
