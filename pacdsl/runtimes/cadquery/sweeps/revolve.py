"""Turning about the Z axis."""

from __future__ import annotations

import math

import numpy as np
from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.Geom import Geom_Line
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt, gp_Trsf
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD

from pacdsl.compiler.instructions import REVOLVE
from pacdsl.compiler.tolerances import CLEARANCE, THREAD_CORE
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.curves.segments import end_of, loops_of, path_of, polyline, reverse, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained, segment_of
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import surface_from, together
from pacdsl.runtimes.occt.surfaces.skinning import screw_rows, solid_through, surface_through


@operation(REVOLVE)
def revolve(shape: Shape, angle: float, pitch: float, kind: str) -> Shape:
    rise = pitch * angle / math.tau
    axis = gp_Ax1(gp_Pnt(), gp_Dir(0, 0, math.copysign(1, angle)))
    if kind == "surface":
        return _turned_curve(shape, axis, angle, rise)
    upright = gp_Trsf()
    upright.SetValues(1, 0, 0, 0, 0, 0, -1, 0, 0, 1, 0, 0)
    faces = distinct(BRepBuilderAPI_Transform(shape.wrapped, upright, True).Shape(), TopAbs_FACE)
    if not pitch:
        return together([BRepPrimAPI_MakeRevol(face, axis, min(abs(angle), math.tau)).Shape() for face in faces])
    # Standing up, the sketch faces -Y, and on the +X side a positive angle carries it toward +Y.
    side = math.copysign(1.0, shape.Center().x)
    backward = angle * side > 0
    outlines = [[[_off_axis(segment, side) for segment in loop] for loop in loops_of(face)] for face in faces]
    tubes = [[screw_rows(reverse(loop) if backward else loop, angle, rise) for loop in loops] for loops in outlines]
    return together([solid_through(tube) for tube in tubes])


def _off_axis(segment: CurveSegment, side: float) -> CurveSegment:
    """The segment moved off the axis.

    A screwed side that lies on it would be a face with no area, so a hair-thin core is left open.
    """
    ends = start_of(segment), end_of(segment)
    if not isinstance(segment[0], Geom_Line) or min(abs(x) for x, _, _ in ends) > THREAD_CORE:
        return segment
    return segment_of(("line", *((side * max(abs(x), THREAD_CORE), y, z) for x, y, z in ends)))


def _turned_curve(curve: Shape, axis: gp_Ax1, angle: float, rise: float) -> Shape:
    """The surface of a revolved curve.

    u goes round the axis and v along the curve; on a helical surface, u follows the curve.
    """
    path = path_of(curve.wrapped)
    points = np.vstack([polyline(path), end_of(path[-1])])
    radii, heights = np.hypot(points[:, 0], points[:, 1]), points[:, 2]
    ring = math.dist(points[0], points[-1]) < CLEARANCE
    # The volume that it encloses with the axis, positive if it rises.
    rising = float(((radii[1:] + radii[:-1]) ** 2) @ np.diff(heights)) * angle
    if rise:
        return surface_through(screw_rows(reverse(path) if ring and rising > 0 else path, angle, rise))
    maker = BRepPrimAPI_MakeRevol(chained(path, CLEARANCE), axis, min(abs(angle), math.tau))
    made = maker.Shape()
    faces = [face.Oriented(TopAbs_FORWARD) for face in distinct(made, TopAbs_FACE)]
    inward = (ring or abs(angle) > math.tau - 1e-9) and rising < 0
    return surface_from([face.Reversed() if inward else face for face in faces])
