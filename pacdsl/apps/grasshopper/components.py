"""What a worker does for the component of a plan file, and for the script component.

Each has two halves: one gives the run its parameters' values, and the other is the product that makes the reply.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.incoming import value_of
from pacdsl.apps.grasshopper.measures import unit_size
from pacdsl.apps.grasshopper.outgoing import Branches, branches_of
from pacdsl.apps.grasshopper.ports import REFRESH, levels, ports_of, settable
from pacdsl.apps.grasshopper.wire import Tree
from pacdsl.dsl import spelling, types
from pacdsl.dsl.diagnostics import Fault, has_errors
from pacdsl.dsl.host import Host
from pacdsl.dsl.terms import Binding, Program
from pacdsl.dsl.units import LENGTH_UNITS, reporting_in
from pacdsl.runtimes.rhino.document import UNIT_SYSTEMS

if TYPE_CHECKING:
    from pacdsl.runtimes.run import Run


def describe(run: Run, unit: str | None) -> dict[str, Any] | None:
    """None if the plan's types aren't known. An error at its defaults is no reason: other values may mend it."""
    program = run.program
    if has_errors(program.diagnostics):
        return None
    ports = ports_of(program, run.host, unit or program.unit)
    if not ports.outputs:
        return None
    return {
        "Description": f"{program.title}\nDefaults and ranges are in {unit or program.unit}.",
        "Inputs": [*ports.inputs, ports.refresh],
        "Outputs": ports.outputs,
    }


def file_values(
    program: Program, host: Host, trees: dict[str, Tree], system: str | None, unit: str | None
) -> dict[Binding, Any]:
    """`system` is the document's unit, and `unit` the one that the component was described in."""
    ports = ports_of(program, host, unit or program.unit)
    if unknown := trees.keys() - {each["Name"] for each in (*ports.inputs, ports.refresh)}:
        names = sorted(name[:60] for name in unknown if not name.startswith(REFRESH + "#"))[:5]
        reason = f": it has no parameter {spelling.listed(names, 'or')}" if names else ""
        raise Fault("component-changed", f"the plan's inputs or outputs have changed{reason}", "recompute")
    return _values(program, trees, document_size(program, system, unit))


def file_reply(run: Run, trees: dict[str, Tree], system: str | None, unit: str | None) -> list[dict[str, Any]]:
    program = run.program
    if has_errors(program.diagnostics):
        return []
    size = document_size(program, system, unit)
    if size != LENGTH_UNITS[unit or program.unit]:
        _warn_of_defaults(run, trees, str(system), unit or program.unit)
    if not run.report["ok"]:
        return []
    echoes = [
        tree for each in program.inputs if levels(each.binding.type) > 1 and (tree := trees.get(each.binding.name))
    ]
    made = {each.binding.name: _tree(branches_of(each, size), echoes) for each in run.outputs}
    return for_hops(run, made)


def script_values(program: Program, host: Host, trees: dict[str, Tree], system: str | None) -> dict[Binding, Any]:
    return named_values(program, trees, document_size(program, system))


def script_reply(run: Run, system: str | None) -> list[dict[str, Any]]:
    size = document_size(run.program, system)
    return wire.values_of({each.binding.name: _tree(branches_of(each, size), []) for each in run.outputs})


def document_size(program: Program, system: str | None, unit: str | None = None) -> float:
    return unit_size(system, LENGTH_UNITS[unit or program.unit])


def named_values(program: Program, trees: Mapping[str, Tree], size: float) -> dict[Binding, Any]:
    """For names that a user typed."""
    names = [each.binding.name for each in settable(program)]
    for name in trees:
        if name not in names:
            meant = spelling.nearest(name[:60], names)
            hint = f"did you mean `{meant}`? " * bool(meant) + f"The plan has {spelling.listed(names) or 'no inputs'}"
            raise Fault("unknown-parameter", f"there is no parameter `{name[:60]}`", hint)
    return _values(program, trees, size)


def for_hops(run: Run, trees: Mapping[str, Tree]) -> list[dict[str, Any]]:
    """Hops trims quote marks from text, and unescapes any that starts with a brace."""
    for name, tree in trees.items():
        for item in (item for item in wire.items_in(tree) if item["type"] == wire.STRING):
            trimmed = item["data"].strip('"')
            if trimmed != item["data"]:
                message = f"Hops drops the quote marks at the ends of `{name}`"
                run.diagnostics.append(Fault("text-changed", message, severity="warning").at(None))
            if trimmed.lstrip().startswith("{"):
                item["data"] = item["data"].replace("\\", "\\\\")
    return wire.values_of(trees)


def _values(program: Program, trees: Mapping[str, Tree], size: float) -> dict[Binding, Any]:
    """An input with nothing in it leaves its parameter at the default."""
    bindings = [each.binding for each in settable(program) if any(trees.get(each.binding.name, {}).values())]
    with reporting_in(program.unit):
        return {each: value_of(each, trees[each.name], size) for each in bindings}


def _tree(branches: Branches, echoes: Iterable[Tree]) -> Tree:
    """An output with a branch for each of a tree input's takes that input's paths."""
    paths = [(0, *path) for path in branches]
    paths = next(([wire.indices(path) or (0,) for path in tree] for tree in echoes if len(tree) == len(paths)), paths)
    if len(set(paths)) < len(paths):
        return _tree(branches, [])
    return dict(zip(map(wire.path_of, paths), branches.values(), strict=True))


def _warn_of_defaults(run: Run, trees: Mapping[str, Tree], system: str, unit: str) -> None:
    """An input with no wire sends its default, a bare number that was meant in another unit than the document's."""
    defaults = {each["Name"]: each.get("Default") for each in ports_of(run.program, run.host, unit).inputs}
    names = [
        binding.name
        for binding in (each.binding for each in settable(run.program))
        if defaults[binding.name] is not None
        and any(trees.get(binding.name, {}).values())
        and _is_default(binding, trees[binding.name], defaults[binding.name])
    ]
    if names:
        short = next((key for key, each in UNIT_SYSTEMS.items() if each == system), None)
        hint = f"end the component's path with `@{short}`" if short else "wire a value into each"
        message = f"the defaults of {spelling.listed(names)} are in {unit}, but were taken in the document's {system}"
        run.diagnostics.append(Fault("document-unit", message, hint, severity="warning").at(None))


def _is_default(binding: Binding, tree: Tree, default: Any) -> bool:
    """Only of what has a length in it, other than 0."""
    value = value_of(binding, tree, 1.0)
    if binding.type.length:
        sent, described = [value / (math.pi / 180) ** binding.type.angle], [default]
    elif binding.type in (types.POINT, types.POINT2, types.PLANE):
        sent, described = getattr(value, "at", value), list(default.get("Origin", default).values())
    else:
        return False
    return any(sent) and all(map(math.isclose, sent, described))
