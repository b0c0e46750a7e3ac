"""The kernel's check of a shape, in a time that is linear even on a face with thousands of holes.

A large solid is checked face by face, so that moved copies and the faces that an operation left alone cost nothing.
"""

from __future__ import annotations

from collections.abc import Iterator

from OCP.BRep import BRep_Builder
from OCP.BRepCheck import BRepCheck_Analyzer, BRepCheck_NoError, BRepCheck_Shell, BRepCheck_Solid
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD, TopAbs_SHELL, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.kernel.parallel import forked_map
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.explore import distinct, uses
from pacdsl.runtimes.occt.memo import recalled_for_each, remembered, unplaced

_MANY_FACES = 60
_MANY_HOLES = 60
_HOLES_AT_ONCE = 12


def is_valid(shape: TopoDS_Shape) -> bool:
    faces = distinct(shape, TopAbs_FACE)
    large = len(faces) > _MANY_FACES and next(uses(shape, TopAbs_SOLID), None)
    if not large and all(face.NbChildren() <= _MANY_HOLES for face in faces):
        return bool(BRepCheck_Analyzer(shape).IsValid())
    for solid in map(TopoDS.Solid_s, uses(shape, TopAbs_SOLID)):
        shells = [BRepCheck_Shell(TopoDS.Shell_s(shell)) for shell in uses(solid, TopAbs_SHELL)]
        statuses = [status for shell in shells for status in (shell.Closed(), shell.Orientation())]
        if len(shells) > 1:
            check = BRepCheck_Solid(solid)
            statuses += check.Status()
        if any(status != BRepCheck_NoError for status in statuses):
            return False
    return all(recalled_for_each(_is_valid_face, list(map(unplaced, faces))))


@remembered()
def _is_valid_face(face: TopoDS_Shape) -> bool:
    return all(forked_map(lambda part: BRepCheck_Analyzer(part).IsValid(), list(_with_few_holes(face))))


def _with_few_holes(face: TopoDS_Shape) -> Iterator[TopoDS_Shape]:
    """Copies of the face that share out its holes.

    The kernel tries every pair, but only those whose boxes meet can clash.
    """
    if face.NbChildren() <= _MANY_HOLES:
        yield face
        return
    face = TopoDS.Face_s(face.Oriented(TopAbs_FORWARD))
    outer = BRepTools.OuterWire_s(face)
    holes = [wire for wire in uses(face, TopAbs_WIRE) if not wire.IsSame(outer)]
    extents = [loose_bounds(hole) for hole in holes]
    batches: list[list[int]] = [[]]
    # Each copy has its border checked again, which must not cost more than its holes do.
    at_once = max(_HOLES_AT_ONCE, outer.NbChildren() // 4)
    for group in linked(len(holes), pairs := meeting(extents, extents)):
        if len(group) <= _MANY_HOLES:
            if len(batches[-1]) >= at_once:
                batches.append([])
            batches[-1] += group
    # Holes whose boxes chain across the face, as in a honeycomb, each go with their own neighbours.
    placed = {index for batch in batches for index in batch}
    chained: dict[int, list[int]] = {}
    for one, other in pairs:
        if one not in placed and one <= other:
            chained.setdefault(one, []).append(other)
    builder = BRep_Builder()
    for batch in filter(None, [*batches, *chained.values()]):
        copy = face.EmptyCopied()
        for wire in (outer, *(holes[index] for index in batch)):
            builder.Add(copy, wire)
        yield copy
