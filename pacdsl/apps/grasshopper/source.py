"""The component that takes a plan as text. Its ports can't follow the plan, so they go by type."""

from __future__ import annotations

import json
from collections.abc import Container
from typing import TYPE_CHECKING, Any

from pacdsl.apps.grasshopper import wire
from pacdsl.apps.grasshopper.components import document_size, for_hops, is_built, named_values
from pacdsl.apps.grasshopper.measures import Document
from pacdsl.apps.grasshopper.outgoing import branches_of
from pacdsl.apps.grasshopper.paths import variant_path
from pacdsl.apps.grasshopper.ports import KINDS, output_kind, settable
from pacdsl.apps.grasshopper.wire import SOURCE_OUTPUTS, SOURCE_SHAPES, Tree
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.host import Host
from pacdsl.dsl.shortening import shortened
from pacdsl.dsl.terms import Binding, Program

if TYPE_CHECKING:
    from pacdsl.runtimes.run import Run


def source_values(
    program: Program, host: Host, trees: dict[str, Tree], system: str | None, tolerance: float
) -> dict[Binding, Any]:
    named: dict[str, Tree] = {}
    for line in filter(str.strip, wire.lines_in(trees.get("values", {}))):
        name, equals, text = line.partition("=")
        if not equals:
            raise Fault(
                "bad-input", f"`{shortened(line, 80)}` in `values` names no parameter", "write NAME=VALUE, as in wall=3"
            )
        items = named.setdefault(name.strip(), {"{0}": []})["{0}"]
        items.append({"type": wire.STRING, "data": json.dumps(text.strip())})
    for port, kind in SOURCE_SHAPES.items():
        named |= _dealt(program, port, kind, wire.items_in(trees.get(port, {})), taken=named)
    return named_values(program, named, Document(document_size(program, system), tolerance))


def _dealt(program: Program, port: str, kind: str, items: list[wire.Item], taken: Container[str]) -> dict[str, Tree]:
    """One to each parameter of that kind, in order. A list takes all that are left, and so does a last Sketch."""
    takers = [
        parameter.binding
        for parameter in settable(program)
        if KINDS[parameter.binding.type.innermost.name] == kind and parameter.binding.name not in taken
    ]
    dealt, left = {}, items
    for binding in takers:
        count = len(left) if binding.type.depth or (binding.type == types.SKETCH and binding is takers[-1]) else 1
        dealt[binding.name], left = {"{0}": left[:count]}, left[count:]
    if left:
        message = f"`{port}` has {len(items):,}, but the plan's parameters take {len(items) - len(left)}"
        raise Fault("bad-input", message, "add a parameter for each, or one that is a list")
    return dealt


def source_reply(run: Run, trees: dict[str, Tree], system: str | None, tolerance: float) -> list[dict[str, Any]]:
    """Each output is the next branch of the port for its type, under the path of a grafted input."""
    if not is_built(run):
        return []
    variant = variant_path(trees.values())
    start = variant if any(variant) else ()
    size = document_size(run.program, system)
    port_for = {kind: name for name, kind in SOURCE_OUTPUTS.items()} | {"Integer": "numbers"}
    made: dict[str, Tree] = {name: {} for name in SOURCE_OUTPUTS}
    counts = dict.fromkeys(made, 0)
    for field, branches in (pair for output in run.outputs for pair in branches_of(output, size)):
        port = port_for[output_kind(field.type)]
        made[port] |= {wire.path_of((*start, counts[port], *path)): items for path, items in branches.items()}
        counts[port] += 1
    return for_hops(run, made)
