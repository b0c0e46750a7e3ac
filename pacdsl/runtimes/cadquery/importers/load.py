"""Geometry from STEP and DXF files."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from cadquery import Shape
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_SOLID

from pacdsl.compiler.instructions import (
    LOAD,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import GEOMETRY_FILE_BYTES
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.cadquery.importers.dxf import outlines_in
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import anticlockwise, flat_face
from pacdsl.runtimes.geometry.boxes import overlapping
from pacdsl.runtimes.geometry.polygons import crossing, depths
from pacdsl.runtimes.occt.curves.segments import polyline, reverse
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.surfaces.skinning import together


@operation(LOAD)
def load(path: str, digest: str, kind: str) -> Shape:
    file = Path(path)
    try:
        with file.open("rb") as stream:
            size = stream.seek(0, 2)
            stream.seek(max(0, size - 4096))
            ending = stream.read()
    except OSError as failure:
        raise Fault(
            "bad-geometry-file", f"`{file.name}` can't be read: {failure.strerror}", "paths are relative to the plan"
        ) from None
    if not size:
        raise Fault("bad-geometry-file", f"`{file.name}` is empty", "export it again")
    if size > GEOMETRY_FILE_BYTES:
        raise Fault("limit", f"`{file.name}` is over the limit of {GEOMETRY_FILE_BYTES:,} bytes")
    return _sketch_in(file) if kind == "sketch" else _solids_in(file, ending)


def _solids_in(file: Path, ending: bytes) -> Shape:
    reader = STEPControl_Reader()
    if b"END-ISO-10303-21" not in ending or reader.ReadFile(str(file)) != IFSelect_RetDone:
        raise Fault(
            "bad-geometry-file",
            f"`{file.name}` isn't a whole STEP file: it is cut short or of another kind",
            "export it again",
        )
    reader.SetSystemLengthUnit(1.0)
    if not reader.WS().ModelCheckList().IsEmpty(True):
        raise Fault(
            "bad-geometry-file",
            f"`{file.name}` is damaged: some of its records are missing or malformed",
            "export it again",
        )
    solids = distinct(reader.OneShape(), TopAbs_SOLID) if reader.TransferRoots() else []
    if not solids:
        raise Fault(
            "bad-geometry-file", f"`{file.name}` holds no solid", "export it as solids, not as surfaces or a mesh"
        )
    return together(solids)


def _sketch_in(file: Path) -> Shape:
    loops = [anticlockwise(loop) for loop in outlines_in(file)]
    if not loops:
        raise Fault(
            "bad-geometry-file",
            f"`{file.name}` holds no closed outline",
            "draw it in model space, and explode any text",
        )
    return nested(loops, f"outlines in `{file.name}`")


def nested(loops: list[list[CurveSegment]], called: str) -> Shape:
    """The sketch of anticlockwise loops in z=0. One inside another is a hole, and one inside that an island."""
    rings = [polyline(loop)[:, :2] for loop in loops]
    lows, highs = np.array([ring.min(axis=0) for ring in rings]), np.array([ring.max(axis=0) for ring in rings])
    around: list[list[int]] = [[] for _ in loops]
    inner: dict[int, list[int]] = {}
    for one, other in overlapping(lows, highs):
        swap = (highs - lows).sum(axis=1)[one] < (highs - lows).sum(axis=1)[other]
        for large, small in zip(np.where(swap, other, one).tolist(), np.where(swap, one, other).tolist(), strict=True):
            inner.setdefault(large, []).append(small)
    for large, smalls in inner.items():
        for small, depth in zip(smalls, depths(np.array([rings[at][0] for at in smalls]), [rings[large]]), strict=True):
            around[small] += [large] if depth > 0 else []
    faces = {index: [loops[index]] for index, outer in enumerate(around) if len(outer) % 2 == 0}
    for index, outer in enumerate(around):
        if index not in faces:
            faces.get(max(outer, key=lambda at: len(around[at])), []).append(reverse(loops[index]))
    if (point := crossing(rings)) is not None:
        raise Fault(
            "self-crossing",
            f"{called} cross or touch at {show_point(point)}, so it isn't clear what is inside",
            "merge or trim them in the drawing",
            place=(point[0], point[1], 0.0),
        )
    return together([flat_face(face) for face in faces.values()])
