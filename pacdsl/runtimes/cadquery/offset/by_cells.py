"""Offsetting a solid with sharp corners, where its faces vanish or pass each other on the way.

Every face is moved and made larger, space is divided by them all, and each cell is kept or not by its distance from
the solid's faces.
"""

from __future__ import annotations

from cadquery import Solid
from OCP.BOPAlgo import BOPAlgo_MakerVolume
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.vectors import add
from pacdsl.runtimes.analysis.blends.offset_surface import RUN_ON, OffsetSurface
from pacdsl.runtimes.cadquery.boolean.bop import BooleanOptions, fuse, run_builder
from pacdsl.runtimes.cadquery.offset.sheets import moved_face
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.topology import describe


def offset_by_cells(solid: TopoDS_Shape, offset: OffsetSurface) -> TopoDS_Shape:
    """The solid offset. It is empty if nothing is left."""
    sheets = [
        sheet
        for index in offset.moving
        for sheet in moved_face(offset, index, RUN_ON * offset.depth, offset.smooth_edges(index))
    ]
    faces = distinct(compound(sheets), TopAbs_FACE)
    if not faces:
        return compound([])
    maker = BOPAlgo_MakerVolume()
    maker.SetAvoidInternalShapes(True)
    maker.SetIntersect(len(faces) > 1)
    cells = distinct(run_builder(maker, faces, 1e-6), TopAbs_SOLID)
    kept = [cell for cell in cells if _is_beyond(solid, offset, cell) == (offset.by < 0)]
    return fuse("union", "solid", kept[:1], kept[1:], BooleanOptions()).shape if len(kept) > 1 else compound(kept)


def _is_beyond(solid: TopoDS_Shape, offset: OffsetSurface, cell: TopoDS_Shape) -> bool:
    """Whether the cell lies on the far side of the wall."""
    points = [add(face.point, face.foot(face.point)[1], -3 * offset.tolerance) for face in describe(cell).brep_faces]
    if not all(offset.is_clear(point, offset.tolerance) for point in points):
        return False
    return any(Solid(piece).isInside(points[0]) for piece in distinct(solid, TopAbs_SOLID)) == (offset.by < 0)
