"""A plan as a Python script that needs only CadQuery.

The plan is built once more, with its kernel calls noted. That settles what the script can't: which edges a query means,
how deep a hole starts, which rescue works. The script makes those same calls, to copies of the same functions.
"""

from __future__ import annotations

import keyword
import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from typing import Any

from pacdsl.compiler.instructions import (
    ITEM,
    TRANSFORM,
)
from pacdsl.compiler.values import Shape
from pacdsl.compiler.vectors import translation
from pacdsl.dsl import types
from pacdsl.runtimes.cadquery.boolean import thread_repeat
from pacdsl.runtimes.cadquery.kernel import arguments_for
from pacdsl.runtimes.cadquery.registry import STRATEGIES
from pacdsl.runtimes.emitters import layout
from pacdsl.runtimes.emitters.bundle import PREAMBLE, Bundle
from pacdsl.runtimes.emitters.layout import Bracketed, Code
from pacdsl.runtimes.emitters.recording import EMPTY, REPEAT_SLICE, record
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.protocol import Call
from pacdsl.runtimes.run import Run

_HEAD = '''"""A pacdsl plan as a CadQuery script. `build` has its steps, in millimetres and radians.

    python SCRIPT [OUTPUT.step]

The numbers are those of one set of parameters, and pacdsl's checks are left out: to change the part, change the plan.
"""

from __future__ import annotations

import sys

import cadquery
'''
_PLAIN = """def _plain(operation, **usual):
    def shape(*shapes, **arguments):
        made = operation(*shapes, **(usual | arguments))
        return getattr(made, "shape", made)

    return shape"""
_TAIL = """def _flat(value):
    return [shape for each in value for shape in _flat(each)] if isinstance(value, list) else [value]


outputs = build(_Names(**_OPERATIONS))
_shapes = [each for each in _flat(list(outputs.values())) if isinstance(each, cadquery.Shape)]
result = _shapes[0] if len(_shapes) == 1 else cadquery.Compound.makeCompound(_shapes)

if __name__ == "__main__" and _shapes:
    _path = sys.argv[1] if len(sys.argv) > 1 else sys.argv[0].removesuffix(".py") + ".step"
    result.export(_path)
    print("wrote", _path)

# Each output is also a name of this module.
globals().update({name: value for name, value in outputs.items() if name not in ("outputs", "result")})
"""
_INLINE_WIDTH = 110
# Arguments that are left out of a step when they have these values.
_USUAL = {"kind": "solid", "holes": (), "taper": 0.0, "twist": 0.0, "pitch": 0.0}


def script(run: Run) -> str:
    """A `Product`."""
    assert run.plan_builder
    recording = record(run.plan_builder, [shape.node for output in run.outputs for shape in output.shapes.values()])
    steps = _Steps(recording.made_by, recording.names, list(recording.bodies.values()))
    results: list[Code] = []
    for output in run.outputs:
        name = output.binding.name

        def written(value: Any, step: str = name) -> Code:
            if isinstance(value, Shape):
                return steps.define(recording.bodies[value.node], step)
            return Bracketed("[", [written(each) for each in value], "]")

        is_shape = output.binding.type.innermost in types.GEOMETRY
        value = written(output.value) if is_shape else ascii(output.to_json()["value"])
        results.append(f"{name!a}: {steps.name(name, value)}")
    settings = [f"{each['name']} = {each['shown']}" for each in run.report["parameters"]]
    comments = [f"    # {ascii(each)[1:-1]}" for each in (f"Plan: {run.program.title}", *settings)]
    build = [
        "def build(kernel):",
        *comments,
        *steps.lines,
        *layout.lines(Bracketed("{", results, "}"), "    ", "return "),
    ]
    table = layout.lines(
        Bracketed("{", [f"{name!r}: {code}" for name, code in steps.operations.items()], "}"), "", "_OPERATIONS = "
    )
    library = "# What follows is pacdsl's own code for the operations above.\n\n" + PREAMBLE
    return "\n\n\n".join(
        [_HEAD.rstrip(), "\n".join(build), library, steps.bundle.source(), _PLAIN, "\n".join(table), _TAIL]
    )


class _Steps:
    """The lines of `build`. A shape that has no name and serves once is written in place, if it is short."""

    def __init__(
        self, made_by: dict[BrepBody, Call[Any]], names: dict[BrepBody, list[str]], roots: list[BrepBody]
    ) -> None:
        self.lines: list[str] = []
        self.bundle = Bundle()
        self.operations: dict[str, str] = {}
        self._made_by, self._names = made_by, names
        self._code: dict[BrepBody, Code] = {}
        self._variables: dict[str, str] = {}
        self._taken = {"kernel", "cadquery"}
        self._numbers: Counter[str] = Counter()
        self._servings = Counter(waiting := list(roots))
        for body in waiting:
            for operand in made_by[body].inputs:
                waiting += [operand] * (operand not in self._servings)
                self._servings[operand] += 1

    def name(self, step: str, value: Code) -> str:
        if step not in self._variables:
            plain = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", step).removesuffix("]"))
            variable = plain if plain.isidentifier() else "step"
            while variable in self._taken or keyword.iskeyword(variable) or variable == "__debug__":
                variable += "_"
            self._taken.add(variable)
            self._variables[step] = variable
            self.lines += layout.lines(value, "    ", f"{variable} = ")
        return self._variables[step]

    def define(self, root: BrepBody, step: str) -> Code:
        """Writes the lines that make a body. It doesn't recurse, since a plan may be a chain of thousands of steps."""
        waiting = [(root, step)]
        while waiting:
            body, step = waiting[-1]
            names = self._names.get(body, [])
            step = names[0].partition("[")[0] if names else step
            if needed := [operand for operand in self._made_by[body].inputs if operand not in self._code]:
                waiting += [(operand, step) for operand in reversed(needed)]
                continue
            waiting.pop()
            if body not in self._code:
                code = self._expression(self._made_by[body])
                if not names and (self._servings[body] > 1 or len(layout.flat(code)) > _INLINE_WIDTH):
                    self._numbers[step] += 1
                    names = [f"{step} {self._numbers[step]}"]
                for name in names:
                    code = self.name(name, code)
                self._code[body] = code
        return self._code[root]

    def _expression(self, call: Call[Any]) -> Code:
        inputs = [self._code[operand] for operand in call.inputs]
        if call.op is ITEM:
            return f"{layout.flat(inputs[0])}[{call.args['index']}]"
        if call.op is EMPTY:
            return "cadquery.Compound.makeCompound([])"
        if call.op is REPEAT_SLICE:
            return self._operation("repeat_slice", thread_repeat.repeat_slice, inputs, dict(call.args))
        if call.op is TRANSFORM and call.kind == call.inputs[0].kind:
            shift = [row[3] for row in call.args["matrix"]]
            if call.args["matrix"] == translation(shift):
                offsets = {axis: offset for axis, offset in zip("xyz", shift, strict=True) if offset}
                return layout.call(f"{layout.flat(inputs[0])}.moved", [], offsets) if offsets else inputs[0]
        name = f"{call.op}_{call.rescue}" if call.rescue else call.op.name
        return self._operation(name, STRATEGIES[call.op][call.rescue].function, inputs, arguments_for(call))

    def _operation(
        self, name: str, function: Callable[..., Any], inputs: list[Code], arguments: dict[str, Any]
    ) -> Code:
        usual = {label: _USUAL.get(label, value) for label, value in arguments.items() if label in (*_USUAL, "op")}
        code = layout.flat(layout.call("_plain", [self.bundle.add(function.__module__, function.__name__)], usual))
        while self.operations.setdefault(name, code) != code:
            name += "_"
        unusual = {label: value for label, value in arguments.items() if (label, value) not in usual.items()}
        return layout.call(f"kernel.{name}", inputs, unusual)
