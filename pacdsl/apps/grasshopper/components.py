"""What a worker does for the component of a plan file, and for the script component.

Each has two halves: one gives the run its parameters' values, and the other is the product that makes the reply.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.incoming import value_of
from pacdsl.apps.grasshopper.measures import Document, unit_size
from pacdsl.apps.grasshopper.outgoing import branches_of
from pacdsl.apps.grasshopper.paths import output_tree
from pacdsl.apps.grasshopper.ports import REFRESH, is_default, ports_of, settable
from pacdsl.apps.grasshopper.wire import Tree
from pacdsl.dsl import spelling, types
from pacdsl.dsl.diagnostics import Fault, has_errors
from pacdsl.dsl.host import Host
from pacdsl.dsl.terms import Binding, Program
from pacdsl.dsl.units import LENGTH_UNITS, reporting_in

if TYPE_CHECKING:
    from pacdsl.runtimes.run import Run


def describe(run: Run, unit: str | None) -> dict[str, Any] | None:
    """None if the plan's types aren't known. An error at its defaults is no reason: other values may mend it."""
    program = run.program
    if has_errors(program.diagnostics):
        return None
    ports = ports_of(program, run.host, unit)
    if not ports.outputs:
        return None
    drawings = [output.name for output in program.outputs if output.type.innermost == types.DRAWING]
    left_out = f"\nA drawing has no port: write {spelling.listed(drawings)} with `pacdsl run`." * bool(drawings)
    return {
        "Description": f"{program.title}\nDefaults are in {unit or program.unit}.{left_out}",
        "Inputs": [*ports.inputs, ports.refresh],
        "Outputs": ports.outputs,
    }


def file_values(
    program: Program, host: Host, trees: dict[str, Tree], system: str | None, tolerance: float, unit: str | None
) -> dict[Binding, Any]:
    """`system` and `tolerance` are the document's. `unit` is the one that the component was described in, if any."""
    ports = ports_of(program, host, unit)
    if unknown := trees.keys() - {port["Name"] for port in (*ports.inputs, ports.refresh)}:
        names = sorted(name[:60] for name in unknown if not name.startswith(REFRESH + "#"))[:5]
        reason = f": it has no parameter {spelling.listed(names, 'or')}" if names else ""
        raise Fault("component-changed", f"the plan's inputs or outputs have changed{reason}", "recompute")
    wired = {
        port["Name"]: trees[port["Name"]]
        for parameter, port in zip(settable(program), ports.inputs, strict=True)
        if port["Name"] in trees and not is_default(port, parameter.binding.type, trees[port["Name"]])
    }
    return _values(program, wired, Document(document_size(program, system, unit), tolerance))


def file_reply(
    run: Run, trees: dict[str, Tree], system: str | None, tolerance: float, unit: str | None
) -> list[dict[str, Any]]:
    if has_errors(run.program.diagnostics):
        return []
    size = document_size(run.program, system, unit)
    if unit and size != LENGTH_UNITS[unit]:
        message = f"this component's defaults and ranges are in {unit}, but the document is in {system}"
        hint = f"leave `@{unit}` off the path, and `--units` off the server"
        run.diagnostics.append(Fault("document-unit", message, hint, severity="warning").at(None))
    return for_hops(run, _trees(run, trees, size))


def script_values(
    program: Program, host: Host, trees: dict[str, Tree], system: str | None, tolerance: float
) -> dict[Binding, Any]:
    return named_values(program, trees, Document(document_size(program, system), tolerance))


def script_reply(run: Run, trees: dict[str, Tree], system: str | None, tolerance: float) -> list[dict[str, Any]]:
    return wire.values_of(_trees(run, trees, document_size(run.program, system)))


def is_built(run: Run) -> bool:
    """Whether there is something to show. A scheme that only fails an `expect` is just what a designer wants to see."""
    return not has_errors(diagnostic for diagnostic in run.diagnostics if diagnostic.code != "expect-failed")


def _trees(run: Run, inputs: Mapping[str, Tree], size: float) -> dict[str, Tree]:
    outputs = run.outputs if is_built(run) else []
    return {
        field.name: output_tree(output.binding, field.type.depth, branches, run.program, inputs)
        for output in outputs
        for field, branches in branches_of(output, size)
    }


def document_size(program: Program, system: str | None, unit: str | None = None) -> float:
    return unit_size(system, LENGTH_UNITS[unit or program.unit])


def named_values(program: Program, trees: Mapping[str, Tree], document: Document) -> dict[Binding, Any]:
    """For names that a user typed."""
    names = [parameter.binding.name for parameter in settable(program)]
    for name in trees:
        if name not in names:
            meant = spelling.nearest(name[:60], names)
            hint = f"did you mean `{meant}`? " * bool(meant) + f"The plan has {spelling.listed(names) or 'no inputs'}"
            raise Fault("unknown-parameter", f"there is no parameter `{name[:60]}`", hint)
    return _values(program, trees, document)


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


def _values(program: Program, trees: Mapping[str, Tree], document: Document) -> dict[Binding, Any]:
    """An input with nothing in it leaves its parameter at the default."""
    bindings = [
        parameter.binding for parameter in settable(program) if any(trees.get(parameter.binding.name, {}).values())
    ]
    with reporting_in(program.unit):
        return {binding: value_of(binding, trees[binding.name], document) for binding in bindings}
