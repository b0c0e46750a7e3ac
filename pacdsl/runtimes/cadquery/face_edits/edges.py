"""The curve along which two surfaces meet, in space and in each one's parameters."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.GC import GC_MakeCircle
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Line
from OCP.Geom2d import Geom2d_Curve, Geom2d_Line
from OCP.GeomAbs import GeomAbs_Plane
from OCP.GeomProjLib import GeomProjLib
from OCP.gp import gp_Ax2, gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.cadquery.face_edits.meetings import Condition, meeting_point
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import FIT, ROUND_DEGREE, Basis, fitted, through
from pacdsl.runtimes.geometry.samples import travelled
from pacdsl.runtimes.geometry.vectors import sine, unit
from pacdsl.runtimes.occt.curves.wires import CurveSegment, knots_of, pcurve_of, poles_of
from pacdsl.runtimes.occt.topology import OcctFace

LEAST_TOLERANCE = 1e-7
SHARES = (0.0, 0.3, 0.55, 0.8, 1.0)
_SPANS = (2, 6, 16, 40, 100)


def line_or_arc(points: Sequence[Vec], closed: bool) -> CurveSegment | None:
    """That through points at the `SHARES` of the way along a curve, if there is one."""
    start, chord = points[0], subtract(points[-1], points[0])
    if not closed and all(sine(subtract(point, start), unit(chord)) < LEAST_TOLERANCE for point in points):
        return Geom_Line(gp_Pnt(*start), gp_Dir(*chord)), 0.0, math.hypot(*chord)
    maker = GC_MakeCircle(*(gp_Pnt(*points[index]) for index in (0, 1, 3)))
    if not maker.IsDone() or any(maker.Value().Circ().Distance(gp_Pnt(*point)) > LEAST_TOLERANCE for point in points):
        return None
    circle = maker.Value().Circ()
    centre, axis = circle.Location().Coord(), circle.Axis().Direction().Coord()
    first, last = subtract(start, centre), subtract(points[-1], centre)
    turn = math.tau if closed else math.atan2(dot(cross(first, last), axis), dot(first, last)) % math.tau
    return Geom_Circle(gp_Ax2(gp_Pnt(*centre), gp_Dir(*axis), gp_Dir(*first)), circle.Radius()), 0.0, turn


def spline_along(guess: Callable[[float], Vec], conditions: Sequence[Condition]) -> CurveSegment:
    """The curve that meets the conditions. Each fit is the guess for the next, so that its speed stays smooth."""

    def settled(points: Floats) -> Floats:
        return np.array([meeting_point(point, conditions) for point in points.tolist()])

    points = settled(np.array([guess(share) for share in np.linspace(0.0, 1.0, 17).tolist()]))
    basis, poles = through(points, (marks := travelled(points)) / marks[-1])
    for spans in _SPANS:
        finer = Basis.over(np.linspace(0.0, 1.0, spans + 1), ROUND_DEGREE)
        basis, poles = finer, finer.poles(settled(basis.values(poles, finer.sites)))
        between = basis.values(poles, (basis.sites[1:] + basis.sites[:-1]) / 2)
        if norms(settled(between) - between).max() < 10 * FIT:
            break
    return Geom_BSplineCurve(poles_of(poles.tolist()), *knots_of(basis), basis.degree), 0.0, 1.0


def pcurve(segment: CurveSegment, face: OcctFace, near: Callable[[float], Sequence[float]]) -> Geom2d_Curve:
    """The curve in the face's parameters. Where those repeat, they are the nearest to `near` of each share of it."""
    (curve, _, last), surface = segment, face.surface
    if surface.GetType() == GeomAbs_Plane:
        return GeomProjLib.Curve2d_s(curve, 0.0, last, BRep_Tool.Surface_s(face.shape))
    periods = surface.IsUPeriodic() and surface.UPeriod(), surface.IsVPeriodic() and surface.VPeriod()

    def place(share: float) -> list[float]:
        found = face.parameters(curve.Value(share * last).Coord()).Coord()
        return [
            was + math.remainder(value - was, period) if period else value
            for value, was, period in zip(found, near(share), periods, strict=True)
        ]

    def places(shares: Floats) -> Floats:
        return np.array(list(map(place, shares.tolist())))

    few = places(np.array(SHARES))
    heading = few[-1] - few[0]
    if np.abs(few[0] + np.outer(SHARES, heading) - few).max() > 1e-9:
        basis, poles = fitted(places, Basis.over([0.0, 0.5, 1.0], ROUND_DEGREE), most=300)
    elif abs(math.hypot(*heading) - last) > 1e-9:
        basis, poles = Basis.over([0.0, 1.0], 1), few[[0, -1]]
    else:
        return Geom2d_Line(gp_Pnt2d(*few[0]), gp_Dir2d(*heading))
    return pcurve_of(basis._replace(knots=last * basis.knots), poles)
