"""Writing a model to files. This module is light: each writer is imported when it is first needed."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from pathlib import Path

    from pacdsl.runtimes.formats.drawing.sheet import Sheet
    from pacdsl.runtimes.formats.marks import Mark
    from pacdsl.runtimes.formats.model import Item, Model


_EXACT = ("solid", "surface", "sketch", "curve")
_SHAPES = (*_EXACT, "mesh", "open mesh")


class Writer(NamedTuple):
    """How to write one format. `encode` is given the part of the model that is of these `kinds`.

    With no kinds, the file reports on the whole run: it is given all of the model, even one with no geometry.
    """

    encode: Callable[[Model], bytes | str]
    kinds: tuple[str, ...] = _SHAPES
    holds: str = "shapes"
    hint: str = ".3dm holds points and planes, and .dxf points"


def _in_module(name: str, function: str = "encode") -> Callable[[Any], bytes]:
    return lambda held: getattr(import_module(f"{__package__}.{name}"), function)(held)


_STEP = (_EXACT, "exact shapes", ".3dm holds meshes, points and planes, .stl meshes, and .dxf points")
_CLOSING = "`thicken` or `extrude` makes a solid; .step, .3dm and .glb hold any geometry"
_FLAT = (
    ("sketch", "curve"),
    "sketches, and curves that lie parallel to XY",
    "`section(solid, z=...)` makes a sketch; .step and .3dm hold any geometry",
)
_WRITERS = {
    ".step": Writer(_in_module("step.writer"), *_STEP),
    ".stp": Writer(_in_module("step.writer"), *_STEP),
    ".stl": Writer(_in_module("stl"), ("solid", "mesh", "open mesh"), "closed solids and meshes", _CLOSING),
    ".3mf": Writer(_in_module("threemf"), ("solid", "mesh"), "closed solids and closed meshes", _CLOSING),
    ".glb": Writer(_in_module("glb")),
    ".3dm": Writer(_in_module("rhino3d"), (*_SHAPES, "point", "plane")),
    ".dxf": Writer(_in_module("dxf"), (*_FLAT[0], "point"), "points, " + _FLAT[1], _FLAT[2]),
    ".svg": Writer(_in_module("svg"), *_FLAT),
    ".png": Writer(_in_module("picture.sheet")),
    ".csv": Writer(_in_module("tables", "encode_csv"), ("table",)),
    ".xlsx": Writer(_in_module("tables", "encode_xlsx"), ("table",)),
}
# These are given sheets. Only a PDF draws solids that the plan has no drawing of.
_SHEET_WRITERS = {
    ".pdf": _in_module("drawing.pdf"),
    ".svg": _in_module("drawing.svg"),
    ".dxf": _in_module("drawing.dxf"),
    ".png": _in_module("drawing.pdf", "encode_png"),
}
EXTENSIONS = tuple({**_WRITERS, **_SHEET_WRITERS})
_LEVEL_MM = 1e-5
_NAMES_SHOWN = 5


def export(
    model: Model,
    paths: Sequence[Path],
    on_start: Callable[[Path], None] = lambda path: None,
    writers: Mapping[str, Writer] | None = None,
    limited: Mapping[Path, Model] | None = None,
) -> list[Fault]:
    """Writes every file, in the format of its extension, or raises a Fault and changes none.

    Returns a warning for each file that leaves outputs out. `on_start` is told of each file as work on it begins.
    `writers` are for further extensions. `limited` has the model of each file that is to hold only some outputs.
    """
    from pacdsl.dsl.atomic import check_writable, destination, unwritable, write_files

    firsts: dict[Path, Path] = {}
    for path in paths:
        if (first := firsts.setdefault(destination(path), path)).suffix.lower() != path.suffix.lower():
            raise Fault("output-unwritable", f"{first.name} and {path.name} are links to one file", "write only one")
    warnings: list[Fault] = []
    encoders = {path: _encoder((limited or {}).get(path, model), path, writers or {}, warnings) for path in paths}
    try:
        for path in encoders:
            check_writable(path)
        contents = {}
        for path, encode in encoders.items():
            on_start(path)
            contents[path] = encode()
        write_files(contents)
    except OSError as problem:
        raise unwritable(problem) from problem
    return warnings


def _encoder(
    model: Model, path: Path, writers: Mapping[str, Writer], warnings: list[Fault]
) -> Callable[[], bytes | str]:
    """What makes the file's content. It adds to the `warnings`, now and when it is called."""
    extension = path.suffix.lower()
    if draw := _sheets_for(model, extension):
        warnings += _beside_drawing(model, path)

        def encode() -> bytes:
            from pacdsl.runtimes.formats.drawing.sheet import warnings_for

            sheets = draw()
            warnings.extend(warnings_for(sheets, path.name))
            return _SHEET_WRITERS[extension](sheets)

        return encode
    if extension == ".pdf":
        present = model.marks or any(item.body.counts.pieces for item in model.items)
        code = "output-format-unsuited" if present else "output-no-geometry"
        hint = "`output` a solid or a `drawing`; .svg and .dxf hold sketches, and .png any shape"
        raise Fault(code, f"{path.name} holds drawings of solids, and there is none to draw", hint)
    writer = writers.get(extension) or _writer_of(path)
    held, left_out = _share(model, path, writer)
    warnings += left_out
    return lambda: writer.encode(held)


def _sheets_for(model: Model, extension: str) -> Callable[[], list[Sheet]] | None:
    if extension == ".pdf":
        return model.drawings.every
    # A picture's own options, such as its view, ask for a picture.
    if extension == ".png" and model.picture:
        if model.drawings.asked and not model.items:
            hint = "`output` the part too; a drawing's own views and paper are arguments of `drawing`"
            raise Fault("picture-invalid", "a picture's options were given, and there is only a drawing to write", hint)
        return None
    return model.drawings.asked if extension in _SHEET_WRITERS else None


def _beside_drawing(model: Model, path: Path) -> list[Fault]:
    """A warning about the shapes that a file of sheets leaves out."""
    is_pdf = path.suffix.lower() == ".pdf"
    left = [
        item for item in model.items if item.guid not in model.drawings.shown and not (is_pdf and item.kind == "solid")
    ]
    if not left:
        return []
    rule = ".pdf holds only drawings and solids" if is_pdf else "it holds the drawing"
    example = f"{path.stem}{'.dxf' if is_pdf else path.suffix}:{left[0].name.partition('[')[0]}"
    hint = f"to choose, name the outputs after the file, as in `-o {example}`"
    return [Fault("output-left-out", f"{path.name} leaves out {_listed(left)}: {rule}", hint, severity="warning")]


def _listed(left: Sequence[Item | Mark]) -> str:
    names = ", ".join(f"`{item.name}` (a {item.kind})" for item in left[:_NAMES_SHOWN])
    return names + f" and {len(left) - _NAMES_SHOWN:,} more" * (len(left) > _NAMES_SHOWN)


def suited_extensions(model: Model) -> list[str]:
    """The extensions of the formats that can hold some of the model."""
    return [
        extension
        for extension in EXTENSIONS
        if _sheets_for(model, extension) or (extension in _WRITERS and _holds_any(model, _WRITERS[extension]))
    ]


def _holds_any(model: Model, writer: Writer) -> bool:
    kinds = {mark.kind for mark in model.marks} | ({"table"} if model.tables else set())
    return not kinds.isdisjoint(writer.kinds) or any(_fits(item, writer) for item in model.items)


def _writer_of(path: Path) -> Writer:
    if (found := _WRITERS.get(path.suffix.lower())) is None:
        message = f"the name {path.name} doesn't end in a format that can be written"
        raise Fault("output-format-unknown", message, "end it in one of " + ", ".join(EXTENSIONS))
    return found


def _share(model: Model, path: Path, writer: Writer) -> tuple[Model, list[Fault]]:
    """The part of the model that the file can hold, and a warning about the rest."""
    if not writer.kinds:
        return model, []
    if "table" in writer.kinds:
        if not model.tables:
            hint = '`output` a list of records, such as `[{name: "lid", area: area(lid)}]`'
            raise Fault("output-no-table", f"there is no table to write to {path.name}", hint)
        return model, []
    if not model.items and not model.marks:
        hint = "`output` a shape" + "; a drawing goes in .pdf, .svg, .dxf or .png" * bool(model.drawings.asked)
        raise Fault("output-no-geometry", f"there is no geometry to write to {path.name}", hint)
    held: list[Item] = []
    left: list[Item | Mark] = []
    for item in model.items:
        if not item.body.counts.pieces:
            raise Fault("output-no-geometry", f"`{item.name}` is empty, so it can't be written to {path.name}")
        (held if _fits(item, writer) else left).append(item)
    marks = tuple(mark for mark in model.marks if mark.kind in writer.kinds)
    left += [mark for mark in model.marks if mark.kind not in writer.kinds]
    if not left:
        return model, []
    names = _listed(left)
    rule = f"{path.suffix.lower()} holds only {writer.holds}"
    if not held and not marks:
        raise Fault("output-format-unsuited", f"{path.name} can't hold {names}: {rule}", writer.hint)
    warning = Fault("output-left-out", f"{path.name} leaves out {names}: {rule}", writer.hint, severity="warning")
    return model._replace(items=tuple(held), marks=marks), [warning]


def _fits(item: Item, writer: Writer) -> bool:
    if item.kind == "curve" and "curve" in writer.kinds and "solid" not in writer.kinds:
        low, high = item.body.bounds
        return high[2] - low[2] < _LEVEL_MM
    return ("open mesh" if item.kind == "mesh" and not item.closed else item.kind) in writer.kinds
