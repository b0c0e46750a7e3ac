"""Joining surfaces."""

from __future__ import annotations

from cadquery import Shape
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.instructions.sheet_metal import SEW
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import surface_from
from pacdsl.runtimes.occt.sewing import sewn


@operation(SEW)
def sew(*surfaces: Shape) -> Shape:
    faces = [face for surface in surfaces for face in distinct(surface.copy().wrapped, TopAbs_FACE)]
    sewing = sewn(faces, CLEARANCE)
    # Sewing turns the faces to agree with each other, but not with the first, and it changes their order.
    ranks = {hash(sewing.ModifiedSubShape(sewing.Modified(face))): rank for rank, face in enumerate(faces)}
    joined = sorted(distinct(sewing.SewedShape(), TopAbs_FACE), key=lambda face: ranks.get(hash(face), len(faces)))
    if joined[0].Orientation() != faces[0].Orientation():
        joined = [face.Reversed() for face in joined]
    return surface_from(joined)
