"""Rhino's .3dm, with true Breps and curves."""

from __future__ import annotations

from pathlib import Path

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.model import Model
from pacdsl.runtimes.rhino.document import Document
from pacdsl.runtimes.rhino.write import to_rhino


def write(model: Model, path: Path) -> None:
    document = Document(model.unit)
    for item in model.items:
        try:
            geometries = to_rhino(item.body.shape.wrapped, document.scale)
        except Fault as fault:
            raise Fault(fault.code, f"`{item.name}`: {fault.message}", fault.hint) from None
        for geometry in geometries:
            document.add(geometry, item.name, item.guid, item.layer, item.color)
    document.save(str(path))
