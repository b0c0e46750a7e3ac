"""Outside geometry"""

from pathlib import PurePath
from typing import Annotated

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import Context, builtin
from pacdsl.compiler.values import Shape, Sketch, Solid
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type

_LOADS = {".step": types.SOLID, ".stp": types.SOLID, ".dxf": types.SKETCH}


def _loaded_type(call: KnownArguments) -> Type:
    if "file" not in call.literals:
        raise Fault(
            "type-mismatch",
            "the file's name must be written out, since its type depends on it",
            'write `load("motor.step")`',
        )
    suffix = PurePath(call.literals["file"]).suffix.lower()
    if suffix not in _LOADS:
        hint = 'write `ref("file.3dm", name="...")`' if suffix == ".3dm" else "export it as STEP or DXF"
        raise Fault("unreadable", f"`load` reads .step and .dxf files, not `{call.literals['file']}`", hint)
    return _LOADS[suffix]


@builtin('output mount = box(x=60, y=60, z=-5..5) - load("motor.step")', result_rule=_loaded_type)
def load(context: Context, file: str) -> Annotated[Shape, types.one_of(types.SOLID, types.SKETCH)]:
    """A STEP file as a Solid, or a DXF file's closed outlines as a Sketch. The path is relative to the plan, and the
    file's units are converted."""
    path = context.locate(file)
    if _LOADS[PurePath(file).suffix.lower()] == types.SOLID:
        return Solid(instructions.load(str(path), context.host.digest(path), "solid"))
    return Sketch(instructions.load(str(path), context.host.digest(path), "sketch"))
