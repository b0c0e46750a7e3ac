"""Rhino's .3dm, with true Breps and curves."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.kernel.body import Body
from pacdsl.runtimes.rhino.document import Document, placed
from pacdsl.runtimes.rhino.write import to_rhino


def write(model: Model, path: Path) -> None:
    document = Document(model.unit)
    originals: dict[Body, list[Any]] = {}
    for item in model.items:
        try:
            geometries = _geometries(item.body, document.scale, originals)
        except Fault as fault:
            raise Fault(fault.code, f"`{item.name}`: {fault.message}", fault.hint) from None
        for geometry in geometries:
            document.add(geometry, item.name, item.guid, item.layer, item.color)
    document.save(str(path))


def _geometries(body: Body, scale: float, originals: dict[Body, list[Any]]) -> list[Any]:
    """Moved copies of one shape are converted once."""
    if body.original:
        source, matrix = body.original
        if source not in originals:
            originals[source] = to_rhino(source.shape.wrapped, scale)
        copies = [placed(each, [(*row[:3], row[3] * scale) for row in matrix]) for each in originals[source]]
        if all(each.IsValid for each in copies):
            return copies
    return to_rhino(body.shape.wrapped, scale)
