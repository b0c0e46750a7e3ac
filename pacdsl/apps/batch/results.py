"""What is kept of a variant's report, and `results.csv`."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pacdsl.apps.batch.plan import Plan, in_plan
from pacdsl.apps.batch.variants import Variant
from pacdsl.compiler.tables.cells import measure_of, never_a_formula
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Diagnostic
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import LENGTH_UNITS, shown_unit
from pacdsl.runtimes.messages import Report

_MEASUREMENTS = ("volume", "area", "size_x", "size_y", "size_z", "solids")
_LAST = ("unit", "files", "warnings", "error_code", "error_at", "error")
_PLANE_FIELDS = (("at", types.POINT), ("u", types.DIRECTION), ("v", types.DIRECTION), ("normal", types.DIRECTION))


class Outcome(NamedTuple):
    """Numbers are in the plan's unit, and degrees. `outputs` has the measurements of each one that is geometry."""

    parameters: dict[str, Any]
    outputs: dict[str, Any]
    measurements: dict[str, float]
    files: list[str]
    warnings: list[str]
    error: dict[str, Any] | None
    ruled_out: bool
    # The time that it was allowed.
    timeout: float

    @property
    def first_error(self) -> Diagnostic | None:
        return Diagnostic.from_json(self.error) if self.error else None


Row = tuple[Variant, Outcome]


def outcome_of(plan: Plan, variant: Variant, report: Report, timeout: float) -> Outcome:
    size = LENGTH_UNITS[plan.unit]
    errors = [diagnostic for diagnostic in report["diagnostics"] if diagnostic["severity"] == "error"]
    refusals = [error for error in errors if plan.rules_out(Diagnostic.from_json(error))]
    parameters = {
        parameter["name"]: _in_unit(parameter["value"], plan.inputs[parameter["name"]].binding.type, plan.unit)
        for parameter in report.get("parameters") or plan.describe(variant.values)
    }
    shapes = [output for output in report["outputs"] if "value" not in output]
    outputs = {
        output["name"]: _in_unit(output["value"], plan.outputs[output["name"]], plan.unit)
        if "value" in output
        else _measured([output], size)
        for output in report["outputs"]
    }
    # The total of only some of the outputs would mislead.
    whole = shapes and len(shapes) == len(_shapes(plan))
    return Outcome(
        parameters,
        outputs,
        _measured(shapes, size) if whole else {},
        [Path(file).name for file in report.get("files", [])],
        sorted({diagnostic["code"] for diagnostic in report["diagnostics"] if diagnostic["severity"] == "warning"}),
        next(iter(refusals or errors), None),
        bool(refusals),
        timeout,
    )


def _in_unit(value: Any, of_type: Type, unit: str) -> Any:
    if isinstance(value, list):
        return [_in_unit(item, of_type, unit) for item in value]
    if isinstance(value, dict):
        return {name: _in_unit(value[name], field, unit) for name, field in _fields(of_type.innermost)}
    # A report has its angles in degrees already.
    dimension = measure_of(of_type).dimension._replace(angle=0)
    return value / shown_unit(dimension, unit)[0] if any(dimension) and value is not None else value


def _fields(of_type: Type) -> Sequence[tuple[str, Type]]:
    """A report gives a plane as it does a record."""
    return _PLANE_FIELDS if of_type == types.PLANE else of_type.fields


def _measured(entries: Sequence[dict[str, Any]], size: float) -> dict[str, float]:
    found = {
        "volume": sum(entry["volume"] for entry in entries) / size**3,
        "area": sum(entry["area"] for entry in entries) / size**2,
        "solids": sum(entry["solids"] for entry in entries),
    }
    if boxes := [entry for entry in entries if "min" in entry]:
        for axis, name in enumerate("xyz"):
            extent = max(box["max"][axis] for box in boxes) - min(box["min"][axis] for box in boxes)
            found[f"size_{name}"] = extent / size
    return found


def _shapes(plan: Plan) -> list[str]:
    return [name for name, of_type in plan.outputs.items() if of_type.innermost in types.GEOMETRY]


def write_results(path: Path, plan: Plan, rows: Iterable[Row]) -> None:
    parameters = {
        name: parameter.binding.type
        for name, parameter in plan.inputs.items()
        if parameter.binding.type.innermost not in types.GEOMETRY
    }
    shapes = _shapes(plan)
    measurements = _MEASUREMENTS if shapes else ()
    apart = [(name, measure) for name in shapes for measure in ("volume", "area")] if len(shapes) > 1 else []
    values = {
        name: of_type
        for name, of_type in plan.outputs.items()
        if of_type.innermost not in (*types.GEOMETRY, types.DRAWING)
    }
    first = "variant" if "name" in parameters else "name"
    taken = {first, "status", *measurements, *_LAST}
    header = [
        first,
        *(f"param.{name}" if name in taken else name for name in parameters),
        "status",
        *measurements,
        *(f"{name}.{measure}" for name, measure in apart),
        *(f"output.{name}" if name in taken or name in parameters else name for name in values),
        *_LAST,
    ]
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        for variant, outcome in rows:
            error = outcome.first_error
            where = error and in_plan(error)
            writer.writerow(
                [
                    _cell(variant.name),
                    *(_cell(outcome.parameters.get(name), of_type) for name, of_type in parameters.items()),
                    "error" if error else "ok",
                    *(_cell(outcome.measurements.get(measurement)) for measurement in measurements),
                    *(_cell(outcome.outputs.get(name, {}).get(measure)) for name, measure in apart),
                    *(_cell(outcome.outputs.get(name), of_type) for name, of_type in values.items()),
                    plan.unit,
                    _cell("|".join(outcome.files)),
                    " ".join(outcome.warnings),
                    error.code if error else "",
                    _cell(f"{where.file}:{where.line}" if where else ""),
                    _cell(error.message if error else ""),
                ]
            )


def _cell(value: Any, of_type: Type = types.NUMBER) -> str:
    text = as_text(value, of_type)
    return text if isinstance(value, int | float) else never_a_formula(text)


def as_text(value: Any, of_type: Type, digits: int = 12) -> str:
    if isinstance(value, list):
        parts = [as_text(member, of_type.item or types.NUMBER, digits) for member in value]
        if of_type.name == "Range":
            return "..".join(parts)
        return f"[{', '.join(parts)}]" if of_type.name == "List" else f"({', '.join(parts)})"
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{name}: {as_text(value[name], field, digits)}" for name, field in _fields(of_type)) + "}"
        )
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value + 0.0:.{digits}g}" if isinstance(value, float) else "" if value is None else str(value)
