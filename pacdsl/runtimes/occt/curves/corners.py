"""Curves that run beside others in z=0, and the corners between them."""

from __future__ import annotations

import math

import numpy as np
from OCP.Geom import Geom_Circle, Geom_Line
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Vec

from pacdsl.runtimes.geometry.samples import Array
from pacdsl.runtimes.occt.curves.segments import run_at
from pacdsl.runtimes.occt.curves.wires import Stretch

# Legs that meet at a smaller angle, in radians, are tangent.
TANGENT = 1e-6


def left_of(tangents: Array) -> Array:
    return np.asarray(tangents[..., [1, 0, 2]] * (-1.0, 1.0, 0.0))


def heading(stretch: Stretch, end: int) -> Array:
    """The unit tangent at its start (0) or its end (1)."""
    if isinstance(stretch[0], Geom_Line):
        return np.array(stretch[0].Position().Direction().Coord())
    return np.asarray(run_at(stretch, np.array([stretch[2] if end else stretch[1]])).tangents[0])


def turn_between(before: Stretch, after: Stretch) -> float:
    """To the left is positive."""
    (ax, ay, _), (bx, by, _) = heading(before, 1), heading(after, 0)
    return math.atan2(ax * by - ay * bx, ax * bx + ay * by)


def points_beside(stretch: Stretch, parameters: Array, by: float) -> Array:
    run = run_at(stretch, parameters)
    return run.points + by * left_of(run.tangents)


def arc_about(centre: Array, spoke: Array, turn: float) -> Stretch:
    axes = gp_Ax2(gp_Pnt(*centre), gp_Dir(0.0, 0.0, math.copysign(1.0, turn)), gp_Dir(*spoke))
    return Geom_Circle(axes, math.hypot(*spoke)), 0.0, abs(turn)


def meeting(before: Stretch, after: Stretch, by: float) -> tuple[float, float] | None:
    """The parameters at which the curves `by` to the left of a corner's two legs meet, followed out from the corner."""
    places = [before[2], after[1]]
    straight = isinstance(before[0], Geom_Line) and isinstance(after[0], Geom_Line)
    for share in (1.0,) if straight else (0.02, 0.1, 0.3, 0.6, 1.0):
        for _ in range(30):
            (ax, ay, adx, ady), (bx, by_, bdx, bdy) = (
                _beside(stretch, place, by * share) for stretch, place in zip((before, after), places, strict=True)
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


def _beside(stretch: Stretch, parameter: float, by: float) -> tuple[float, float, float, float]:
    """x and y, and their rates."""
    point, speed, change = gp_Pnt(), gp_Vec(), gp_Vec()
    stretch[0].D2(parameter, point, speed, change)
    if speed.Magnitude() < 1e-10:
        stretch[0].D2(parameter + 1e-6 * ((stretch[1] + stretch[2]) / 2 - parameter), point, speed, change)
    dx, dy, pace = speed.X(), speed.Y(), speed.Magnitude()
    rate = 1 - by * (dx * change.Y() - dy * change.X()) / pace**3
    return point.X() - by * dy / pace, point.Y() + by * dx / pace, dx * rate, dy * rate
