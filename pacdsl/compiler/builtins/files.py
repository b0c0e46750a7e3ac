"""Outside geometry"""

from pathlib import PurePath
from typing import Annotated

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import Context, builtin
from pacdsl.compiler.instructions.drawing_files import load_drawing
from pacdsl.compiler.values import Shape, Sketch, Solid
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type

_STEP, _DRAWINGS = (".step", ".stp"), (".dxf",)
# The options of `load`, and the files that each is for.
_OPTIONS = {"layer": _DRAWINGS}


def _suffix(file: str) -> str:
    return PurePath(file).suffix.lower()


def _loaded_type(call: KnownArguments) -> Type:
    if "file" not in call.literals:
        raise Fault(
            "type-mismatch",
            "the file's name must be written out, since its type depends on it",
            'write `load("motor.step")`',
        )
    file = call.literals["file"]
    suffix = _suffix(file)
    if suffix not in _STEP + _DRAWINGS:
        hint = 'write `ref("file.3dm", name="...")`' if suffix == ".3dm" else "export it as STEP or DXF"
        raise Fault("unreadable", f"`load` reads .step and .dxf files, not `{file}`", hint)
    for option, suffixes in _OPTIONS.items():
        if option in call.types and suffix not in suffixes:
            raise Fault("type-mismatch", f"`{option}` is for {' and '.join(suffixes)} files, not `{file}`", "remove it")
    return types.SKETCH if suffix in _DRAWINGS else types.SOLID


@builtin('output mount = box(x=60, y=60, z=-5..5) - load("motor.step")', result_rule=_loaded_type)
def load(
    context: Context, file: str, *, layer: str | list[str] | None = None
) -> Annotated[Shape, types.one_of(types.SOLID, types.SKETCH)]:
    """A STEP file as a Solid, or a DXF file's closed outlines as a Sketch. The path is relative to the plan, and the
    file's units are converted."""
    if _suffix(file) in _DRAWINGS:
        return _drawing(context, file, layer)
    return _step(context, file)


def _step(context: Context, file: str) -> Solid:
    path = context.locate(file)
    return Solid(instructions.load(str(path), context.host.digest(path), "solid"))


def _drawing(context: Context, file: str, layer: str | list[str] | None) -> Sketch:
    path = context.locate(file)
    layers = (layer,) if isinstance(layer, str) else tuple(layer or ())
    return Sketch(load_drawing(str(path), context.host.digest(path), "sketch", layers))
