"""The frame round a drawing, which looks just like the outline of a plate."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from cadquery import Shape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.polygons import depths, polygon_area
from pacdsl.runtimes.occt.curves.segments import polyline, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, signed_area

# ISO A4 to A0, and ANSI A to E, in mm.
_PAPER = (
    *((210, 297), (297, 420), (420, 594), (594, 841), (841, 1189)),
    *((216, 279), (279, 432), (432, 559), (559, 864), (864, 1118)),
)
# The share of its box that a rectangle fills, with room for slightly rounded corners.
_RECTANGULAR = 0.999

Loops = Sequence[list[CurveSegment]]


def within_frames(loops: Loops, count: int, name: str) -> list[int]:
    """The indices of the loops that are left without that many of the outermost."""
    kept = list(range(len(loops)))
    for removed in range(count):
        if not (frame := _outermost([loops[index] for index in kept])):
            message = f"`frames` is {count}, but no {'further ' * bool(removed)}outline in `{name}` goes round the rest"
            raise Fault("unclear-drawing", message, f"write `frames={removed}`")
        del kept[frame[0]]
    return kept


def doubtful_frame(loops: Loops, sketch: Shape, name: str, *, may_refuse: bool) -> Fault | None:
    """An error if the outermost outline is almost surely a frame, and a warning if it may well be one.

    Within a frame, a part becomes a hole and its holes become islands. A plate seldom has islands, least of all
    round ones.
    """
    pieces = sketch.Faces()
    if (len(pieces) == 1 and sum(len(loop) > 1 for loop in loops) < 2) or not (frame := _outermost(loops)):
        return None
    size = np.ptp(frame[1], axis=0)
    is_paper = any(np.allclose(np.sort(size), paper, atol=0.6) for paper in _PAPER)
    if abs(polygon_area(frame[1])) < _RECTANGULAR * size.prod() or not (is_paper or pieces[1:]):
        return None
    is_sure = may_refuse and pieces[1:] and (is_paper or sum(len(piece.Edges()) == 1 for piece in pieces) > 1)
    why = "is the size of a sheet of paper" if is_paper else "has islands within its holes"
    return Fault(
        "unclear-drawing",
        f"the outermost outline in `{name}`, {' by '.join(map(show_length, size.tolist()))}, {why}, so it may be a "
        f"frame round the part{'' if is_sure else '; it is read as part of the shape'}",
        "add `frames=1` to leave it out, or `frames=0` if it belongs to the part",
        severity="error" if is_sure else "warning",
    )


def _outermost(loops: Loops) -> tuple[int, Floats] | None:
    """The index and the points of the loop that goes round all the others, if there is one."""
    if len(loops) < 2:
        return None
    largest = max(range(len(loops)), key=lambda index: abs(signed_area(loops[index])))
    ring = polyline(loops[largest])[:, :2]
    others = np.array([start_of(loop[0]) for index, loop in enumerate(loops) if index != largest])
    return (largest, ring) if depths(others, [ring]).min() > 0 else None
