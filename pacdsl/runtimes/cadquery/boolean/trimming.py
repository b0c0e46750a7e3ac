"""Trimming faces to others that lie on the same surface."""

from __future__ import annotations

from collections.abc import Sequence

from OCP.BOPTools import BOPTools_AlgoTools3D
from OCP.gp import gp_Pnt, gp_Pnt2d
from OCP.IntTools import IntTools_Context
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.tolerances import FUZZY, FUZZY_FINE
from pacdsl.runtimes.cadquery.boolean.bop import run_builder, splitter_with
from pacdsl.runtimes.occt.explore import distinct


def parts_on(
    trimmed: Sequence[TopoDS_Shape], blank: TopoDS_Shape, border: Sequence[TopoDS_Shape], context: IntTools_Context
) -> list[TopoDS_Shape]:
    """The parts of the blank that lie on the trimmed faces, whose border crosses it along these edges.

    Cutting by edges is many times quicker than intersecting surfaces that coincide. `context` keeps what is learnt of
    the trimmed faces from one call to the next.
    """
    if border:
        blank = run_builder(splitter_with(border), [blank], FUZZY_FINE)
    kept = []
    for part in distinct(blank, TopAbs_FACE):
        BOPTools_AlgoTools3D.PointInFace_s(TopoDS.Face(part), inside := gp_Pnt(), gp_Pnt2d(), context)
        if any(context.IsValidPointForFace(inside, TopoDS.Face(face), FUZZY) for face in trimmed):
            kept.append(part)
    return kept
