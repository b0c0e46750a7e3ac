"""A plan as a Python script that needs only CadQuery, and that is run and compared before it is handed over."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.types import MESH
from pacdsl.runtimes.builder.graph import Builder
from pacdsl.runtimes.emitters.cadquery_forms import HELPERS
from pacdsl.runtimes.emitters.cadquery_primitives import moved
from pacdsl.runtimes.emitters.cadquery_steps import Translator, agrees, faces_the_same_way
from pacdsl.runtimes.emitters.script_layout import wrapped
from pacdsl.runtimes.emitters.script_lines import (
    BuildFunction,
    Dialect,
    Nodes,
    Step,
    identifier,
    leaves_of,
    plan_shapes,
)
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.watch import WATCH
from pacdsl.runtimes.run import Run

_DIALECT = Dialect({"cf", *HELPERS}, moved)
_MODULES = ("base64", "io", "json", "math", "sys", "zlib")
_HEAD = '''"""A pacdsl plan as a CadQuery script, in millimetres and degrees.

    python SCRIPT [OUTPUT.step]

The numbers are those of one set of parameters, and pacdsl's checks are left out.
"""'''
_MAIN = """if __name__ == "__main__":
    path = sys.argv[1] if len(sys.argv) > 1 else sys.argv[0].removesuffix(".py") + ".step"
    result.export(path)
    print("wrote", path)"""


def script(run: Run) -> str:
    """A `Product`."""
    assert run.plan_builder
    builder, (named, outputs) = run.plan_builder.builder, plan_shapes(run)
    translator = Translator(builder, {node.key for node in leaves_of(list(named.values()))})
    translator.translate(leaves_of(list(outputs.values())))
    for _ in range(2):
        text = _text(run, translator.steps, named, outputs)
        if not (wrong := _wrong_outputs(text, outputs, builder)):
            return text
        for node in wrong:
            translator.store(node, "plain CadQuery doesn't give the same shape for this output")
    raise Fault("kernel-failed", "the script doesn't build the same shapes as the plan", "write a STEP file instead")


def _wrong_outputs(text: str, outputs: Mapping[str, Nodes], builder: Builder) -> list[Node]:
    nodes = leaves_of(list(outputs.values()))
    wrong = {node.key: node for node in nodes}
    with suppress(Fault), WATCH.get().attempt(f"script of {len(text)}", "run it"), kernel_trying("run it"):
        scope: dict[str, Any] = {"__name__": "script"}
        exec(text, scope)
        made = leaves_of([scope["outputs"][name] for name in outputs])
        for key, shape in dict(zip((node.key for node in nodes), made, strict=True)).items():
            body = builder.body(wrong[key])
            with suppress(Fault), kernel_trying("compare it"):
                # A mesh is stored whole, so no step of the script can have changed it.
                if body.kind == "mesh" or (agrees(shape, body) and faces_the_same_way(shape, body)):
                    del wrong[key]
    return list(wrong.values())


def _text(run: Run, steps: Mapping[str, Step], named: Mapping[str, Nodes], outputs: Mapping[str, Nodes]) -> str:
    function = BuildFunction(steps, leaves_of(list(outputs.values())), _DIALECT)
    function.write_plan(run, {**named, **outputs}, outputs)
    returned = [
        f"{_quoted(name)}: {function.variables[name] if name in outputs else ascii(output.to_json()['value'])},"
        for output in run.outputs
        for name in [output.binding.name]
    ]
    code = "\n".join(line for line in (*function.lines, *function.outlines) if not line.startswith("#"))
    helpers = [source for name, source in HELPERS.items() if re.search(rf"(?<![\w.]){name}\(", code)]
    modules = [name for name in _MODULES if f"{name}." in " ".join([*helpers, _MAIN])]
    imports = "".join(f"import {name}\n" for name in modules) + "\nimport cadquery.func as cf"
    build = function.source(["return {", *(f"    {line}" for line in returned), "}"])
    parts = [f"{_HEAD}\n\n{imports}", *build, *helpers, *function.stored_source()]
    return "\n\n\n".join([*parts, _ending(run, outputs)]) + "\n"


def _ending(run: Run, outputs: Mapping[str, Nodes]) -> str:
    shapes, meshes = [], [output.binding.name for output in run.outputs if output.binding.type.innermost == MESH]
    exact = {name: nodes for name, nodes in outputs.items() if name not in meshes}
    for output in run.outputs:
        if output.binding.name in exact:
            code, depth = f"outputs[{_quoted(output.binding.name)}]", output.binding.type.depth
            shapes.append("*" * bool(depth) + "sum(" * (depth - 1) + code + ", [])" * (depth - 1))
    alone = len(shapes) == 1 and not shapes[0].startswith("*")
    result = shapes[0] if alone else f"cf.Compound.makeCompound([{', '.join(shapes)}])"
    names = [output.binding.name for output in run.outputs if output.binding.name not in ("outputs", "result")]
    # An output that has the name of something in the script is assigned once that has been used.
    # Those assignments themselves use `globals`, so it comes last.
    late = [name for name in names if name != "globals" and not _is_free(name)] + ["globals"] * ("globals" in names)
    early = [f"{name} = outputs[{_quoted(name)}]" for name in names if name not in late]
    last = [f"globals()[{_quoted(name)}] = outputs[{_quoted(name)}]" for name in late]
    built = "\n".join(["outputs = build()", *wrapped("result = ", result), *early])
    main = _MAIN * bool(leaves_of(list(exact.values())))
    if meshes:
        left_out = f"a STEP file holds no meshes, so these are only in `outputs`: {', '.join(meshes)}"
        main = (main or _MAIN.partition("\n")[0]) + f"\n    print({left_out!a})"
    return "\n\n".join(filter(None, [built, main, "\n".join(last)]))


def _is_free(name: str) -> bool:
    return identifier(name) == name and name not in _DIALECT.names and not re.search(rf"\b{name}\b", _MAIN)


def _quoted(name: str) -> str:
    return f'"{name}"'
