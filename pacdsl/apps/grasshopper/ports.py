"""A plan's parameters and outputs as a component's ports."""

from __future__ import annotations

import json
from contextlib import suppress
from hashlib import blake2b
from typing import Any, NamedTuple

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.measures import to_document
from pacdsl.apps.grasshopper.outgoing import compound, fields_of
from pacdsl.apps.grasshopper.wire import Tree
from pacdsl.compiler.display import show
from pacdsl.compiler.evaluator import Evaluation
from pacdsl.compiler.interpreter import Stopped
from pacdsl.compiler.values import UNKNOWN, Range
from pacdsl.dsl import types
from pacdsl.dsl.dependencies import reached
from pacdsl.dsl.host import Host
from pacdsl.dsl.terms import Define, Input, Program, Term
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import LENGTH_UNITS, reporting_in

# Hops' name for the type of a port. A Brep port keeps a surface's trims, which a Surface port would lose.
KINDS = {
    **dict.fromkeys(("Quantity", "Range"), "Number"),
    **dict.fromkeys(("Point", "Point2", "Segment"), "Point"),
    **dict.fromkeys(("Solid", "Surface"), "Brep"),
    **dict.fromkeys(("Curve", "Sketch"), "Curve"),
    "Mesh": "Mesh",
    "Int": "Integer",
    "Bool": "Boolean",
    "Text": "Text",
    "Direction": "Vector",
    "Plane": "Plane",
}
REFRESH = "refresh"
_SIGNATURE = "137"


class Ports(NamedTuple):
    inputs: list[dict[str, Any]]
    outputs: list[dict[str, Any]]

    @property
    def refresh(self) -> dict[str, Any]:
        """Its name changes with the other ports, so a request shows whether its sender knows the present ones."""
        stamp = blake2b(json.dumps(self).encode(), digest_size=4).hexdigest()
        tip = "Hops remembers every answer. After editing the plan, set this to a number that you haven't used."
        return {**wire.port(f"{REFRESH}#{stamp}", "Integer", tip), "Nickname": REFRESH, "Default": 0}


def settable(program: Program) -> list[Input]:
    """Grasshopper has nothing to give for a Query, Bounds or a record."""
    return [parameter for parameter in program.inputs if parameter.binding.type.innermost.name in KINDS]


def output_kind(of_type: Type) -> str:
    return "Brep" if of_type.innermost == types.SKETCH else KINDS.get(of_type.innermost.name, "Text")


def levels(of_type: Type) -> int:
    """How deep in lists its items are. A Range is a list of its two ends."""
    return of_type.depth + (of_type.innermost.name == "Range")


def ports_of(program: Program, host: Host, unit: str | None) -> Ports:
    """Hops sends a default as if it were wired in, and enforces a range itself, so those that depend on other
    parameters are left to the plan.

    `unit` is the document's. Where it isn't known, lengths have no range, and their defaults are in the plan's unit,
    signed so that they are known again.
    """
    needed = reached(parameter.binding for parameter in program.inputs)
    head = tuple(
        instruction
        for instruction in program.instructions
        if isinstance(instruction, Define | Input) and instruction.binding in needed
    )
    unset = {parameter.binding: lambda allowed: UNKNOWN for parameter in program.inputs}
    evaluation = Evaluation(program._replace(instructions=head), host, unset)

    def fixed(term: Term | None) -> Any:
        with suppress(Stopped, RecursionError):
            return evaluation.machine.evaluate(term) if term else UNKNOWN
        return UNKNOWN

    with reporting_in(unit or program.unit):
        size = LENGTH_UNITS[unit or program.unit]
        inputs = [
            _input(parameter, fixed(parameter.value), fixed(parameter.allowed), size) for parameter in settable(program)
        ]
    for parameter, port in zip(settable(program), inputs, strict=True):
        if not unit and _has_length(parameter.binding.type):
            port.pop("Minimum", None)
            port.pop("Maximum", None)
            if "Default" in port:
                port["Default"] = _signed(port["Default"])
    fields = [field for output in program.outputs for field in fields_of(output.name, output.type)]
    return Ports(inputs, [wire.output_port(field.name, output_kind(field.type)) for field in fields])


def is_default(port: dict[str, Any], of_type: Type, tree: Tree) -> bool:
    """Whether Hops has sent back the default of something with a length, as it does for an input with no wire."""
    if not _has_length(of_type) or "Default" not in port or len(items := wire.items_in(tree)) != 1:
        return False
    sent, default = _lengths(wire.parsed(items[0])), _lengths(port["Default"])
    return sent == default and any(default)


def _has_length(of_type: Type) -> bool:
    single = of_type.innermost.item or of_type.innermost
    return bool(single.length) or single in (types.POINT, types.POINT2, types.PLANE)


def _lengths(value: Any) -> list[Any]:
    """Those in the JSON of a number, a point or a plane."""
    if not isinstance(value, dict):
        return [value]
    return _lengths(value["Origin"]) if "Origin" in value else [value.get(axis) for axis in "XYZ"]


def _signed(default: Any) -> Any:
    """The default with the last of each length's 15 digits changed, so that no slider gives the same."""
    if isinstance(default, dict):
        return {key: part if key.endswith("Axis") else _signed(part) for key, part in default.items()}
    return float(f"{default:.11e}".replace("e", _SIGNATURE + "e")) if default else default


def _input(parameter: Input, default: Any, allowed: Any, size: float) -> dict[str, Any]:
    of_type = parameter.binding.type
    extras = {}
    if levels(of_type) > 1:
        counts = (-1, -1)
    elif of_type.depth or of_type == types.SKETCH:
        counts = (0, wire.MOST_ITEMS)
    elif of_type.name == "Range":
        counts = (0, 2)
    elif not _can_be_sent(default, of_type):
        counts = (0, 1)
    else:
        counts, extras["Default"] = (1, 1), _bare(default, of_type, size)
    if isinstance(allowed, Range):
        extras["Minimum"], extras["Maximum"] = (_bare(end, of_type.innermost, size) for end in allowed)
    tip = _tooltip(parameter, default, allowed)
    return {**wire.port(parameter.binding.name, KINDS[of_type.innermost.name], tip, *counts), **extras}


def _can_be_sent(default: Any, of_type: Type) -> bool:
    if default is UNKNOWN or of_type in (*types.GEOMETRY, types.SEGMENT):
        return False
    return of_type != types.INT or bool(abs(default) <= wire.MOST_ITEMS)


def _bare(value: Any, of_type: Type, size: float) -> Any:
    if of_type.name == "Quantity":
        return to_document(value, of_type, size)
    return compound(value, of_type, size) if isinstance(value, tuple) else value


def _tooltip(parameter: Input, default: Any, allowed: Any) -> str:
    def shown(value: Any, term: Term) -> str:
        if value is UNKNOWN or term.type.innermost in types.GEOMETRY:
            return term.span.one_line
        return show(value, term.type, whole=term is parameter.allowed)

    of_type = parameter.binding.type
    number = of_type.innermost.item or of_type.innermost
    what = str(of_type) + (", in degrees" if number.angle else ", in document units" if number.length else "")
    what += ", in grams" * bool(number.mass)
    what += ": two numbers" * (of_type.innermost.name == "Range") + ": closed curves" * (number == types.SKETCH)
    lines = [parameter.statement.label, what, f"Default: {shown(default, parameter.value)}"]
    if parameter.allowed:
        lines.append(f"Allowed: {shown(allowed, parameter.allowed)}")
    return "\n".join(filter(None, lines))
