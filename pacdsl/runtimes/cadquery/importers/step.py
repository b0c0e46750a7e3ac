"""Solids from STEP files."""

from __future__ import annotations

from cadquery import Shape
from OCP.IFSelect import IFSelect_RetDone
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_SOLID

from pacdsl.compiler.instructions import LOAD
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.importers.files import readable
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.surfaces.skinning import together


@operation(LOAD)
def load(path: str, digest: str) -> Shape:
    file = readable(path)
    with file.open("rb") as stream:
        stream.seek(max(0, stream.seek(0, 2) - 4096))
        ending = stream.read()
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
