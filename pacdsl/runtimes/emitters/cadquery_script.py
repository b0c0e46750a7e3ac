"""A plan as a Python script that needs only CadQuery, and that is run and compared before it is handed over."""

from __future__ import annotations

import re
import textwrap
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pacdsl.compiler.graph import Node
from pacdsl.compiler.values import Shape
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.parsing.tokens import tokenize
from pacdsl.dsl.terms import Define, Input, Program
from pacdsl.runtimes.builder.graph import Builder, Failure
from pacdsl.runtimes.emitters.cadquery_forms import HELPERS
from pacdsl.runtimes.emitters.cadquery_lines import WIDTH, BuildFunction, Nodes, identifier, leaves_of, wrapped
from pacdsl.runtimes.emitters.cadquery_steps import Step, Translator, agrees, faces_the_same_way
from pacdsl.runtimes.emitters.recording import refuse_meshes
from pacdsl.runtimes.kernel.errors import kernel_trying
from pacdsl.runtimes.kernel.watch import WATCH
from pacdsl.runtimes.run import Run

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
    builder, built_as = run.plan_builder.builder, run.plan_builder.built_as
    refuse_meshes(roots := [shape.node for output in run.outputs for shape in output.shapes.values()])
    # The plain graph is preferred, because it has every named step.
    builder.build(roots)

    def nodes_of(value: Any) -> Nodes:
        if not isinstance(value, Shape):
            return list(map(nodes_of, value))
        node = value.node
        return built_as.get(node, node) if isinstance(builder.results.get(node.key), Failure) else node

    values, live = run.evaluation.values, run.evaluation.live
    bindings = [step.binding for step in run.program.instructions if isinstance(step, Define | Input)]
    named = {
        binding.name: nodes_of(values[binding])
        for binding in bindings
        if binding.type.innermost in types.GEOMETRY and binding in live
    }
    outputs = {
        output.binding.name: nodes_of(output.value)
        for output in run.outputs
        if output.binding.type.innermost in types.GEOMETRY
    }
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
            body = builder.body(wrong[key]).as_brep()
            with suppress(Fault), kernel_trying("compare it"):
                if agrees(shape, body) and faces_the_same_way(shape, body):
                    del wrong[key]
    return list(wrong.values())


def _text(run: Run, steps: Mapping[str, Step], named: Mapping[str, Nodes], outputs: Mapping[str, Nodes]) -> str:
    function, comments = BuildFunction(steps, leaves_of(list(outputs.values()))), _comments(run.program)
    for name, nodes in (dict(named) | dict(outputs)).items():
        if name in outputs or function.needs(nodes):
            function.lines += [""] * bool(comments[name]) + comments[name]
            function.assign(name, nodes)
    returned = [
        f"{_quoted(name)}: {function.variables[name] if name in outputs else ascii(output.to_json()['value'])},"
        for output in run.outputs
        for name in [output.binding.name]
    ]
    settings = ", ".join(f"{parameter['name']} = {parameter['shown']}" for parameter in run.report["parameters"])
    about = _comment(run.program.title + f", with {settings}" * bool(settings))
    lines = [*(f"# {line}" for line in textwrap.wrap(about, WIDTH - 6)), *comments[""]]
    lines += [*function.lines, "return {", *(f"    {line}" for line in returned), "}"]
    code = "\n".join(line for line in (*function.lines, *function.outlines) if not line.startswith("#"))
    helpers = [source for name, source in HELPERS.items() if re.search(rf"(?<![\w.]){name}\(", code)]
    modules = [name for name in ("base64", "io", "math", "sys", "zlib") if f"{name}." in " ".join([*helpers, _MAIN])]
    imports = "".join(f"import {name}\n" for name in modules) + "\nimport cadquery.func as cf"
    parts = [f"{_HEAD}\n\n{imports}", "def build():\n" + textwrap.indent("\n".join(lines), "    ")]
    parts += [*helpers, *function.outlines]
    if function.stored:
        parts.append(
            "STORED = {\n" + "".join(f'    "{key}": "{data}",\n' for key, data in function.stored.items()) + "}"
        )
    return "\n\n\n".join([*parts, _ending(run, outputs)]) + "\n"


def _ending(run: Run, outputs: Mapping[str, Nodes]) -> str:
    shapes = []
    for output in run.outputs:
        if output.binding.name in outputs:
            code, depth = f"outputs[{_quoted(output.binding.name)}]", output.binding.type.depth
            shapes.append("*" * bool(depth) + "sum(" * (depth - 1) + code + ", [])" * (depth - 1))
    alone = len(shapes) == 1 and not shapes[0].startswith("*")
    result = shapes[0] if alone else f"cf.Compound.makeCompound([{', '.join(shapes)}])"
    # These come last, since an output may have the name of something that the script uses.
    names = [
        f"{name if identifier(name) == name else f'globals()[{_quoted(name)}]'} = outputs[{_quoted(name)}]"
        for name in (output.binding.name for output in run.outputs)
        if name not in ("outputs", "result")
    ]
    built = "\n".join(["outputs = build()", *wrapped(f"result = {result}")])
    return "\n\n".join(filter(None, [built, _MAIN * bool(leaves_of(list(outputs.values()))), "\n".join(names)]))


def _quoted(name: str) -> str:
    return f'"{name}"'


def _comment(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text).rstrip()


def _comments(program: Program) -> defaultdict[str, list[str]]:
    """By step, the comments above it and on its lines. Those above the plan's first statement are under no name."""
    source, statements = program.module.source, program.module.statements
    last_lines = [source.position(statement.span.end)[0] for statement in statements]
    found: defaultdict[str, list[str]] = defaultdict(list)
    for token in tokenize(source.text):
        at = bisect_left(last_lines, source.position(token.start)[0])
        if token.kind == "COMMENT" and at < len(statements):
            name = getattr(statements[at], "name", None)
            if name or not at:
                found[name.text if name else ""].append(_comment(token.text))
    return found
