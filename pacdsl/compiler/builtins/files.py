"""Outside geometry"""

from pathlib import PurePath
from typing import Annotated, Literal

from pacdsl.compiler import instructions
from pacdsl.compiler.declare import NOT_NEGATIVE, Context, builtin
from pacdsl.compiler.members import members
from pacdsl.compiler.step_files import STEP_SUFFIXES, loaded
from pacdsl.compiler.values import Curve, Mesh, Shape, Sketch
from pacdsl.dsl import types
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.signatures import KnownArguments
from pacdsl.dsl.types import Type
from pacdsl.dsl.units import LENGTH_UNITS

_DRAWINGS = (".dxf", ".svg")
_UNITLESS = (".stl", ".obj", ".ply")
_MESHES = (*_UNITLESS, ".3mf", ".glb")
# The options of `load`, and the files that each is for.
_OPTIONS = {"layer": _DRAWINGS, "frames": _DRAWINGS, "name": STEP_SUFFIXES, "unit": _UNITLESS}
_KINDS = {"sketch": _DRAWINGS, "curve": _DRAWINGS, "solid": STEP_SUFFIXES}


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
    if suffix not in STEP_SUFFIXES + _DRAWINGS + _MESHES:
        hint = 'write `ref("file.3dm", name="...")`' if suffix == ".3dm" else "export it as STEP, DXF, SVG or STL"
        raise Fault("unreadable", f"`load` reads .step, .dxf, .svg and mesh files, not `{file}`", hint)
    given = {option: suffixes for option, suffixes in _OPTIONS.items() if option in call.types}
    if (kind := call.literals.get("kind")) in _KINDS:
        given[f'kind="{kind}"'] = _KINDS[kind]
    for option, suffixes in given.items():
        if suffix not in suffixes:
            raise Fault("type-mismatch", f"`{option}` is for {' and '.join(suffixes)} files, not `{file}`", "remove it")
    if "kind" in call.types and "kind" not in call.literals:
        raise Fault("type-mismatch", "`kind` must be written out, since the type depends on it", 'write `kind="curve"`')
    if kind == "curve" and "frames" in call.types:
        raise Fault("type-mismatch", '`frames` is for a sketch, and `kind="curve"` gives every curve', "remove it")
    if kind == "curve":
        return types.list_of(types.CURVE)
    return types.SKETCH if suffix in _DRAWINGS else types.MESH if suffix in _MESHES else types.SOLID


@builtin('output mount = box(x=60, y=60, z=-5..5) - load("motor.step")', result_rule=_loaded_type)
def load(
    context: Context,
    file: str,
    *,
    layer: str | list[str] | None = None,
    frames: Annotated[int, NOT_NEGATIVE] | None = None,
    name: str | None = None,
    kind: Literal["solid", "sketch", "curve"] | None = None,
    unit: Literal["mm", "cm", "m", "in", "ft"] | None = None,
) -> Annotated[Shape | list[Curve], types.one_of(types.SOLID, types.SKETCH, types.MESH, types.list_of(types.CURVE))]:
    """A STEP file, or its part with that `name`, as a Solid; a DXF or SVG file as a Sketch, or with `kind="curve"` as
    curves that keep their z; STL, OBJ, PLY, 3MF or GLB as a Mesh. The path is relative to the plan.

    The file's units are converted. `layer` chooses a drawing's layers by name, even hidden ones. `frames=1` leaves
    out the outline that goes round all the rest. `kind="solid"` leaves out a STEP file's open surfaces and meshes,
    which are otherwise an error. `unit` is that of an STL, OBJ or PLY file, and is mm by default. A GLB file is turned
    so that Z is up."""
    if _suffix(file) in _MESHES:
        path = context.locate(file)
        return Mesh(instructions.load_mesh(str(path), context.host.digest(path), LENGTH_UNITS[unit or "mm"]))
    if _suffix(file) in _DRAWINGS:
        return _drawing(context, file, layer, frames, kind)
    return loaded(context, file, name, solids_only=bool(kind))


def _drawing(
    context: Context, file: str, layer: str | list[str] | None, frames: int | None, kind: str | None
) -> Sketch | list[Curve]:
    path = context.locate(file)
    layers = (layer,) if isinstance(layer, str) else tuple(layer or ())
    if layer == []:
        raise Fault("no-layer", "`layer` is an empty list", "name a layer, or leave `layer=` out to read them all")
    drawing = instructions.load_drawing(
        str(path), context.host.digest(path), "curves" if kind == "curve" else "sketch", layers, frames
    )
    return [Curve(curve) for curve in members(context, drawing)] if kind == "curve" else Sketch(drawing)
