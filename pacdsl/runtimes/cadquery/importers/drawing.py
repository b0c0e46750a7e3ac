"""Geometry from drawing files."""

from __future__ import annotations

from cadquery import Shape

from pacdsl.compiler.instructions.drawing_files import LOAD_DRAWING
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.importers.dxf import outlines_in
from pacdsl.runtimes.cadquery.importers.files import readable
from pacdsl.runtimes.cadquery.importers.nesting import nested
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise


@operation(LOAD_DRAWING)
def load_drawing(path: str, digest: str, layers: tuple[str, ...]) -> Shape:
    file = readable(path)
    loops = [anticlockwise(loop) for loop in outlines_in(file, layers)]
    if not loops:
        raise Fault(
            "bad-geometry-file",
            f"`{file.name}` holds no closed outline",
            "draw it in model space, and explode any text",
        )
    return nested(loops, f"outlines in `{file.name}`")
