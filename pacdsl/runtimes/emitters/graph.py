"""A plan's graph of operations, as JSON."""

from __future__ import annotations

import json
from typing import Any

from pacdsl.compiler.graph import inputs_first
from pacdsl.compiler.guids import guid
from pacdsl.runtimes.run import Run


def graph(run: Run) -> str:
    """A `Product`. Each node comes after its inputs."""
    roots = [shape.node for output in run.outputs for shape in output.shapes.values()]
    uses, title = run.evaluation.uses, run.program.title
    nodes, steps = {}, []
    for node in inputs_first(roots):
        inputs = [operand.key for operand in node.inputs]
        nodes[node.key] = {
            "key": node.key,
            "op": node.op.name,
            "kind": node.kind,
            "inputs": inputs,
            "args": _plain(node.args),
        }
        if name := uses.names.get(node):
            steps.append(
                {"name": name, "guid": guid(title, name), "line": uses.of[node].span.location().line, "node": node.key}
            )
    outputs = [
        {"name": output.binding.name, "guid": output.guid, "type": str(output.binding.type)}
        | (
            {"nodes": [shape.node.key for shape in output.shapes.values()]}
            if output.shapes
            else {"value": output.to_json().get("value")}
        )
        for output in run.outputs
    ]
    lists = {"parameters": run.report["parameters"], "nodes": nodes.values(), "steps": steps, "outputs": outputs}
    parts = [
        f'"{name}": [' + ",".join(f"\n    {json.dumps(item)}" for item in items) + "\n  ]"
        for name, items in lists.items()
    ]
    return "{\n  " + ",\n  ".join([f'"title": {json.dumps(title)}', *parts]) + "\n}\n"


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(field) for name, field in value._asdict().items() if field not in (None, ())}
    if isinstance(value, dict):
        return {name: _plain(field) for name, field in value.items()}
    return [_plain(member) for member in value] if isinstance(value, tuple) else value
