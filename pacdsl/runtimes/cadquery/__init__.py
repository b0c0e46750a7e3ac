"""The CadQuery kernel. Each module listed here registers the strategies for its operations."""

from pacdsl.runtimes.cadquery import (
    boolean,
    curves,
    face_edits,
    fillet,
    flatten,
    importers,
    offset,
    projection,
    selection,
    sewing,
    sketches,
    surfaces,
    sweeps,
    transform,
    unfold,
)

__all__ = [
    "boolean",
    "curves",
    "face_edits",
    "fillet",
    "flatten",
    "importers",
    "offset",
    "projection",
    "selection",
    "sewing",
    "sketches",
    "surfaces",
    "sweeps",
    "transform",
    "unfold",
]
