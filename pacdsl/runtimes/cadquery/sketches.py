"""Sketches."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from cadquery import Face, Shape
from OCP.Geom import Geom_Plane
from OCP.gp import gp_Ax3, gp_Vec
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS_Face

from pacdsl.compiler.instructions import (
    FILL,
    REGION,
    ROUND_CORNERS,
    Loop,
    Vec,
)
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_length, show_point
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.curves.corners import arc_about, left_of, meeting, turn_between
from pacdsl.runtimes.occt.curves.segments import loops_of, path_of, reverse, samples_at, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained, loop_of, signed_area
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.surfaces.skinning import face_from, together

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


@operation(ROUND_CORNERS)
def round_corners(sketch: Shape, radius: float, near: tuple[Vec, ...] | None) -> Shape:
    faces = [loops_of(face) for face in distinct(sketch.wrapped, TopAbs_FACE)]
    loops = [loop for face in faces for loop in face]
    corners = [
        start_of(segment)
        for loop in loops
        for index, segment in enumerate(loop)
        if abs(turn_between(loop[index - 1], segment)) > _CORNER
    ]
    if not corners:
        raise Fault("no-corners", "this sketch has no corners to round", "remove the `fillet`")
    chosen = (
        set(corners) if near is None else {min(corners, key=lambda at: math.dist(at[:2], point[:2])) for point in near}
    )
    try:
        return together([flat_face([_rounded(loop, radius, chosen) for loop in face]) for face in faces])
    except _Crowded as crowded:
        place = crowded.args[0]
    fits, fails = 0.0, radius
    for _ in range(40):
        try:
            for loop in loops:
                _rounded(loop, (fits + fails) / 2, chosen)
            fits = (fits + fails) / 2
        except _Crowded as crowded:
            fails, place = (fits + fails) / 2, crowded.args[0]
    raise Fault(
        "doesnt-fit",
        f"r={show_length(radius)} doesn't fit the sides of the corner at {show_point(place[:2])}; "
        f"the largest is {show_length(round(fits, 5))}",
        "use a smaller radius, or choose corners with `near=`",
        place=place,
    )


class _Crowded(Exception):
    """A corner has no room to be rounded. The argument is that corner."""


def _rounded(loop: Sequence[CurveSegment], radius: float, chosen: set[Vec]) -> list[CurveSegment]:
    spans = [[first, last] for _, first, last in loop]
    arcs: dict[int, CurveSegment] = {}
    for index, after in enumerate(loop):
        if start_of(after) in chosen and abs(turn := turn_between(loop[index - 1], after)) > _CORNER:
            before, by = loop[index - 1], math.copysign(radius, turn)
            met = meeting(before, after, by)
            if not met or met[0] > before[2] or met[1] < after[1]:
                raise _Crowded(start_of(after))
            spans[index - 1][1], spans[index][0] = met
            leaving, arriving = samples_at(before, np.array(met[:1])), samples_at(after, np.array(met[1:]))
            (ax, ay, _), (bx, by_, _) = leaving.tangents[0], arriving.tangents[0]
            sweep = math.copysign(1, turn) * math.atan2(ax * by_ - ay * bx, ax * bx + ay * by_) % math.tau
            spoke = -by * left_of(leaving.tangents[0])
            arcs[index] = arc_about(leaving.points[0] - spoke, spoke, math.copysign(sweep, turn))
    rounded = []
    for index, ((curve, *_), (first, last)) in enumerate(zip(loop, spans, strict=True)):
        left = (last - first) * curve.DN((first + last) / 2, 1).Magnitude()
        if left < -1e-6:
            raise _Crowded(start_of(loop[index if index in arcs else (index + 1) % len(loop)]))
        rounded += [arcs[index]] if index in arcs else []
        rounded += [(curve, first, last)] if left > 1e-6 else []
    return rounded
