"""Writing a model to files. This module is light: each writer is imported when it is first needed."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from pacdsl.dsl.diagnostics import Fault

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from pathlib import Path

    from pacdsl.runtimes.formats.model import Item, Model


class _Format(NamedTuple):
    """`module` has `encode(model) -> bytes`."""

    module: str
    kinds: tuple[str, ...] = ("solid", "surface", "sketch", "curve")
    holds: str = "geometry"
    hint: str = ""


_CLOSED = (("solid",), "closed solids", "`thicken` or `extrude` makes a solid; .step, .3dm and .glb hold any geometry")
_FLAT = (
    ("sketch", "curve"),
    "sketches, and curves that lie parallel to XY",
    "`section(solid, z=...)` makes a sketch; .step and .3dm hold any geometry",
)
_FORMATS = {
    ".step": _Format("step.writer"),
    ".stp": _Format("step.writer"),
    ".stl": _Format("stl", *_CLOSED),
    ".3mf": _Format("threemf", *_CLOSED),
    ".glb": _Format("glb"),
    ".3dm": _Format("rhino3d"),
    ".dxf": _Format("dxf", *_FLAT),
    ".svg": _Format("svg", *_FLAT),
    ".png": _Format("picture.sheet"),
}
EXTENSIONS = tuple(_FORMATS)
_LEVEL_MM = 1e-5
_NAMES_SHOWN = 5


def export(
    model: Model,
    paths: Sequence[Path],
    on_start: Callable[[Path], None] = lambda path: None,
    writers: Mapping[str, Callable[[], str]] | None = None,
) -> list[Fault]:
    """Writes every file, in the format of its extension, or raises a Fault and changes none.

    Returns a warning for each file that leaves outputs out. `on_start` is told of each file as work on it begins.
    `writers` give the text for further extensions.
    """
    from pacdsl.dsl.atomic import check_writable, write_files

    writers = writers or {}
    shares = {path: (model, []) if path.suffix.lower() in writers else _share(model, path) for path in paths}
    try:
        for path in shares:
            check_writable(path)
        contents = {}
        for path, (held, _) in shares.items():
            on_start(path)
            writer = writers.get(path.suffix.lower())
            contents[path] = writer() if writer else _encoded(held, path)
        write_files(contents)
    except OSError as problem:
        raise Fault(
            "output-unwritable",
            f"can't write {problem.filename}: {problem.strerror}",
            "choose another place, or close the program that has the file open",
        ) from problem
    return [warning for _, warnings in shares.values() for warning in warnings]


def suited_extensions(model: Model) -> list[str]:
    """The extensions of the formats that can hold some of the model."""
    return [extension for extension, form in _FORMATS.items() if any(_fits(item, form) for item in model.items)]


def _format_of(path: Path) -> _Format:
    if (found := _FORMATS.get(path.suffix.lower())) is None:
        message = f"the name {path.name} doesn't end in a format that can be written"
        raise Fault("output-format-unknown", message, "end it in one of " + ", ".join(EXTENSIONS))
    return found


def _share(model: Model, path: Path) -> tuple[Model, list[Fault]]:
    """The part of the model that the file can hold, and a warning about the rest."""
    form = _format_of(path)
    if not model.items:
        raise Fault("output-no-geometry", f"there is no geometry to write to {path.name}", "`output` a shape")
    held: list[Item] = []
    left: list[Item] = []
    for item in model.items:
        if not item.body.counts.pieces:
            raise Fault("output-no-geometry", f"`{item.name}` is empty, so it can't be written to {path.name}")
        (held if _fits(item, form) else left).append(item)
    if not left:
        return model, []
    names = ", ".join(f"`{item.name}` (a {item.kind})" for item in left[:_NAMES_SHOWN])
    if len(left) > _NAMES_SHOWN:
        names += f" and {len(left) - _NAMES_SHOWN:,} more"
    rule = f"{path.suffix.lower()} holds only {form.holds}"
    if not held:
        raise Fault("output-format-unsuited", f"{path.name} can't hold {names}: {rule}", form.hint)
    warning = Fault("output-left-out", f"{path.name} leaves out {names}: {rule}", form.hint, severity="warning")
    return model._replace(items=tuple(held)), [warning]


def _fits(item: Item, form: _Format) -> bool:
    if item.kind == "curve" and form.kinds == _FLAT[0]:
        low, high = item.body.bounds
        return high[2] - low[2] < _LEVEL_MM
    return item.kind in form.kinds


def _encoded(model: Model, path: Path) -> bytes:
    writer = import_module(f"{__package__}.{_format_of(path).module}")
    if hasattr(writer, "encode"):
        return bytes(writer.encode(model))
    # openNURBS writes only to a named file.
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="pacdsl-") as folder:
        draft = type(path)(folder, "model" + path.suffix.lower())
        writer.write(model, draft)
        return draft.read_bytes()
