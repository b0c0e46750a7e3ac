"""A quick proof that some faces of a solid cross no others, which spares the search for a crossing."""

from __future__ import annotations

from collections.abc import Sequence

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.kernel.body import BrepBody
from pacdsl.runtimes.kernel.topology import BrepFace


def footprint(face: BrepFace) -> tuple[object, ...]:
    """A quick key by which to know a face again in another solid."""
    return face.analytic.kind, *(round(value, 4) for corner in face.box for value in corner)


def are_apart(solid: BrepBody, among: Sequence[int]) -> bool:
    """Whether, wherever one of these B-rep faces is near another, one is flat and has the other to one side."""
    faces = solid.topology.brep_faces
    if any(faces[index].analytic.kind == "freeform" for index in among):
        return False
    near = meeting([faces[index].box for index in among], [face.box for face in faces])
    pairs = {(min(among[row], index), max(among[row], index)) for row, index in near if among[row] != index}
    slack = 10 * TOUCHING + solid.tolerance
    return all(
        _is_to_one_side(faces[one], faces[other], slack) or _is_to_one_side(faces[other], faces[one], slack)
        for one, other in pairs
    )


def _is_to_one_side(face: BrepFace, of: BrepFace, slack: float) -> bool:
    if of.analytic.kind != "plane":
        return False
    normal = of.analytic.axis
    level, ends = (
        dot(of.analytic.origin, normal),
        [sorted((a * n, b * n)) for a, b, n in zip(*face.box, normal, strict=True)],
    )
    low, high = (sum(side) - level for side in zip(*ends, strict=True))
    if min(-low, high) > slack or face.analytic.kind == "plane":
        low, high = (end - level for end in face.reach(normal))
    return (low < -slack) != (high > slack)
