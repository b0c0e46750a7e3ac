"""The corners of a planar offset: where the curves that run parallel to two legs meet."""

from __future__ import annotations

import math

import numpy as np
from OCP.Geom import Geom_Circle, Geom_Line
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Vec

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.curves.segments import samples_at
from pacdsl.runtimes.occt.curves.wires import CurveSegment

# Legs that meet at a smaller angle, in radians, are tangent.
TANGENT = 1e-6


def left_of(tangents: Floats) -> Floats:
    return np.asarray(tangents[..., [1, 0, 2]] * (-1.0, 1.0, 0.0))


def heading(segment: CurveSegment, end: int) -> Floats:
    """The unit tangent at its start (0) or its end (1)."""
    if isinstance(segment[0], Geom_Line):
        return np.array(segment[0].Position().Direction().Coord())
    return np.asarray(samples_at(segment, np.array([segment[2] if end else segment[1]])).tangents[0])


def turn_between(before: CurveSegment, after: CurveSegment) -> float:
    """The angle by which a path turns from one segment to the next. To the left is positive."""
    (ax, ay, _), (bx, by, _) = heading(before, 1), heading(after, 0)
    return math.atan2(ax * by - ay * bx, ax * bx + ay * by)


def offset_points(segment: CurveSegment, parameters: Floats, by: float) -> Floats:
    samples = samples_at(segment, parameters)
    return samples.points + by * left_of(samples.tangents)


def arc_about(centre: Floats, spoke: Floats, turn: float) -> CurveSegment:
    axes = gp_Ax2(gp_Pnt(*centre), gp_Dir(0.0, 0.0, math.copysign(1.0, turn)), gp_Dir(*spoke))
    return Geom_Circle(axes, math.hypot(*spoke)), 0.0, abs(turn)


def meeting(before: CurveSegment, after: CurveSegment, by: float) -> tuple[float, float] | None:
    """The parameters at which the curves `by` to the left of a corner's two legs meet, followed out from the corner."""
    places = [before[2], after[1]]
    straight = isinstance(before[0], Geom_Line) and isinstance(after[0], Geom_Line)
    for share in (1.0,) if straight else (0.02, 0.1, 0.3, 0.6, 1.0):
        for _ in range(30):
            (ax, ay, adx, ady), (bx, by_, bdx, bdy) = (
                _offset(segment, place, by * share) for segment, place in zip((before, after), places, strict=True)
            )
            if math.hypot(bx - ax, by_ - ay) < 1e-9:
                break
            determinant = adx * bdy - ady * bdx
            if abs(determinant) < 1e-14:
                return None
            places[0] += ((bx - ax) * bdy - (by_ - ay) * bdx) / determinant
            places[1] += ((bx - ax) * ady - (by_ - ay) * adx) / determinant
        else:
            return None
    return places[0], places[1]


def _offset(segment: CurveSegment, parameter: float, by: float) -> tuple[float, float, float, float]:
    """The x and y of the offset curve, and their derivatives."""
    point, speed, change = gp_Pnt(), gp_Vec(), gp_Vec()
    segment[0].D2(parameter, point, speed, change)
    if speed.Magnitude() < 1e-10:
        segment[0].D2(parameter + 1e-6 * ((segment[1] + segment[2]) / 2 - parameter), point, speed, change)
    dx, dy, pace = speed.X(), speed.Y(), speed.Magnitude()
    rate = 1 - by * (dx * change.Y() - dy * change.X()) / pace**3
    return point.X() - by * dy / pace, point.Y() + by * dx / pace, dx * rate, dy * rate
