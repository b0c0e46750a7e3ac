"""Sketches."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from cadquery import Face, Shape
from OCP.Geom import Geom_Curve, Geom_Line, Geom_Plane
from OCP.gp import gp_Ax3, gp_Vec
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS_Face

from pacdsl.compiler.instructions import FILL, REGION, ROUND_CORNERS, Loop, Vec
from pacdsl.compiler.instructions.sketches import CHAMFER_CORNERS
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.curves.corners import arc_about, left_of, meeting, turn_between
from pacdsl.runtimes.occt.curves.segments import loops_of, path_of, reverse, samples_at, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained, loop_of, segment_of, signed_area
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import face_from, together

# A joint that turns by less, in radians, isn't a corner to a designer.
_CORNER = 1e-3


def flat_face(loops: Sequence[Sequence[CurveSegment]]) -> TopoDS_Face:
    """The face in z=0 that lies on the left of each loop."""
    return face_from(Geom_Plane(gp_Ax3()), (chained(loop, math.inf) for loop in loops))


def anticlockwise(loop: list[CurveSegment]) -> list[CurveSegment]:
    return loop if signed_area(loop) > 0 else reverse(loop)


@operation(REGION)
def region(outer: Loop, holes: tuple[Loop, ...] = ()) -> Shape:
    return Face(face_from(Geom_Plane(gp_Ax3()), [loop_of(outer, True), *(loop_of(hole, False) for hole in holes)]))


@operation(FILL)
def fill(boundary: Shape) -> Shape:
    path = path_of(boundary.wrapped)
    down = gp_Vec(0.0, 0.0, -start_of(path[0])[2])
    return Face(flat_face([anticlockwise([(curve.Translated(down), first, last) for curve, first, last in path])]))


# What takes a corner's place: the parameters at which it leaves one side and meets the next, and its own curve.
_Blend = tuple[float, float, CurveSegment]
# Given a corner's two sides and a size. It gives None if they have no room.
_Blender = Callable[[CurveSegment, CurveSegment, float], _Blend | None]


@operation(ROUND_CORNERS)
def round_corners(sketch: Shape, radius: float, near: tuple[Vec, ...] | None) -> Shape:
    return _blended(sketch, _arc_across, radius, near)


@operation(CHAMFER_CORNERS)
def chamfer_corners(sketch: Shape, size: float, near: tuple[Vec, ...] | None) -> Shape:
    return _blended(sketch, _line_across, size, near)


def _blended(sketch: Shape, blender: _Blender, size: float, near: tuple[Vec, ...] | None) -> Shape:
    call, verb, label, noun = (
        ("fillet", "round", "r", "radius") if blender is _arc_across else ("chamfer", "cut", "size", "size")
    )
    faces = [loops_of(face) for face in distinct(sketch.wrapped, TopAbs_FACE)]
    loops = [loop for face in faces for loop in face]
    corners = [
        start_of(segment)
        for loop in loops
        for index, segment in enumerate(loop)
        if abs(turn_between(loop[index - 1], segment)) > _CORNER
    ]
    if not corners:
        raise Fault("no-corners", f"this sketch has no corners to {verb}", f"remove the `{call}`")
    chosen = (
        set(corners) if near is None else {min(corners, key=lambda at: math.dist(at[:2], point[:2])) for point in near}
    )
    try:
        return together([flat_face([_blended_loop(loop, blender, size, chosen) for loop in face]) for face in faces])
    except _Crowded as crowded:
        place = crowded.args[0]
    fits, fails = 0.0, size
    for _ in range(40):
        try:
            for loop in loops:
                _blended_loop(loop, blender, (fits + fails) / 2, chosen)
            fits = (fits + fails) / 2
        except _Crowded as crowded:
            fails, place = (fits + fails) / 2, crowded.args[0]
    raise Fault(
        "doesnt-fit",
        f"{label}={show_length(size)} doesn't fit the sides of the corner at {show_point(place[:2])}; "
        f"the largest is {show_length(round(fits, 5))}",
        f"use a smaller {noun}, or choose corners with `near=`",
        place=place,
    )


class _Crowded(Exception):
    """A corner has no room for its blend. The argument is that corner."""


def _arc_across(before: CurveSegment, after: CurveSegment, radius: float) -> _Blend | None:
    turn = turn_between(before, after)
    by = math.copysign(radius, turn)
    met = meeting(before, after, by)
    if not met or met[0] > before[2] or met[1] < after[1]:
        return None
    leaving, arriving = samples_at(before, np.array(met[:1])), samples_at(after, np.array(met[1:]))
    (ax, ay, _), (bx, by_, _) = leaving.tangents[0], arriving.tangents[0]
    sweep = math.copysign(1, turn) * math.atan2(ax * by_ - ay * bx, ax * bx + ay * by_) % math.tau
    spoke = -by * left_of(leaving.tangents[0])
    return *met, arc_about(leaving.points[0] - spoke, spoke, math.copysign(sweep, turn))


def _line_across(before: CurveSegment, after: CurveSegment, size: float) -> _Blend | None:
    leaves, arrives = _set_back(before[0], before[2], before[1], size), _set_back(*after, size)
    if leaves is None or arrives is None:
        return None
    return leaves, arrives, segment_of(("line", before[0].Value(leaves).Coord(), after[0].Value(arrives).Coord()))


def _set_back(curve: Geom_Curve, corner: float, far_end: float, size: float) -> float | None:
    """The first parameter, going from the corner toward the far end, whose point is `size` from the corner's."""
    if isinstance(curve, Geom_Line):
        return corner + math.copysign(size, far_end - corner)
    from scipy.optimize import brentq

    def excess(parameter: float) -> float:
        return float(curve.Value(parameter).Distance(curve.Value(corner))) - size

    for near, far in pairwise(np.linspace(corner, far_end, 65).tolist()):
        if excess(far) > -1e-9:
            return float(brentq(excess, near, far)) if excess(far) > 0 else far
    return None


def _blended_loop(loop: Sequence[CurveSegment], blender: _Blender, size: float, chosen: set[Vec]) -> list[CurveSegment]:
    spans = [[first, last] for _, first, last in loop]
    blends: dict[int, CurveSegment] = {}
    for index, after in enumerate(loop):
        if start_of(after) in chosen and abs(turn_between(loop[index - 1], after)) > _CORNER:
            if not (blend := blender(loop[index - 1], after, size)):
                raise _Crowded(start_of(after))
            spans[index - 1][1], spans[index][0], blends[index] = blend
    made = []
    for index, ((curve, *_), (first, last)) in enumerate(zip(loop, spans, strict=True)):
        left = (last - first) * curve.DN((first + last) / 2, 1).Magnitude()
        if left < -1e-6:
            raise _Crowded(start_of(loop[index if index in blends else (index + 1) % len(loop)]))
        made += [blends[index]] if index in blends else []
        made += [(curve, first, last)] if left > 1e-6 else []
    return made
