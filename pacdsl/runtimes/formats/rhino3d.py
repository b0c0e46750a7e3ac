"""Rhino's .3dm, with true Breps and curves."""

from __future__ import annotations

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.rhino.document import Document, placed
from pacdsl.runtimes.rhino.write import to_rhino


def encode(model: Model) -> bytes:
    document = Document(model.unit)
    originals: dict[BrepBody, list[Any]] = {}
    for item in model.items:
        try:
            geometries = _geometries(item.body.as_brep(), document.scale, originals)
        except Fault as fault:
            raise Fault(fault.code, f"`{item.name}`: {fault.message}", fault.hint) from None
        for geometry in geometries:
            document.add(geometry, item.name, item.guid, item.layer, item.color)
    # openNURBS writes only to a named file.
    with TemporaryDirectory(prefix="pacdsl-") as folder:
        document.save(str(draft := Path(folder, "model.3dm")))
        return draft.read_bytes()


def _geometries(body: BrepBody, scale: float, originals: dict[BrepBody, list[Any]]) -> list[Any]:
    """Moved copies of one shape are converted once."""
    if body.original:
        source, matrix = body.original
        if source not in originals:
            originals[source] = to_rhino(source.shape.wrapped, scale)
        copies = [placed(each, [(*row[:3], row[3] * scale) for row in matrix]) for each in originals[source]]
        if all(each.IsValid for each in copies):
            return copies
    return to_rhino(body.shape.wrapped, scale)
