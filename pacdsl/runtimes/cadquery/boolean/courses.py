"""Fitting the course of an edge over a surface: its (u, v) for each of its own parameters."""

from __future__ import annotations

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.Geom2d import Geom2d_Curve
from OCP.GeomAbs import GeomAbs_Circle
from OCP.gp import gp_Sphere, gp_Vec2d
from OCP.TopoDS import TopoDS_Edge

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import ROUND_DEGREE, Basis, fitted, round_basis, screwed
from pacdsl.runtimes.occt.curves.wires import pcurve_of

# A curve whose fit needs more is left to the kernel.
MOST_POLES = 200


def arc_basis(first: float, last: float, turn: float) -> Basis:
    """A basis between two parameters, for a curve that turns through this angle."""
    return Basis(ROUND_DEGREE, first + (last - first) * round_basis(turn).knots)


def course_on_sphere(edge: TopoDS_Edge, sphere: gp_Sphere, start: float) -> Geom2d_Curve | None:
    """The course of a circle that goes round no pole. Its centre's longitude is within a turn after `start`.

    The kernel takes five times as long to fit one, and circles that differ only in longitude share a fit here.
    """
    if (curve := BRepAdaptor_Curve(edge)).GetType() != GeomAbs_Circle:
        return None
    circle, frame = curve.Circle(), sphere.Position()
    axes = np.transpose([way.Coord() for way in (frame.XDirection(), frame.YDirection(), frame.Direction())])
    centre = np.subtract(circle.Location().Coord(), frame.Location().Coord()) @ axes
    spokes = np.array([axis.Direction().Coord() for axis in (circle.XAxis(), circle.YAxis())]) @ axes
    longitude = math.atan2(centre[1], centre[0])
    rows = screwed(np.vstack([centre, circle.Radius() * spokes]), np.array(-longitude), np.array(0.0))
    course = _round_course(*rows.round(9).ravel().tolist(), curve.FirstParameter(), curve.LastParameter())
    return course and course.Translated(gp_Vec2d(start + (longitude - start) % math.tau, 0))


@lru_cache(maxsize=256)
def _round_course(*numbers: float) -> Geom2d_Curve | None:
    """The numbers are those of a circle's centre and two spokes, in the sphere's frame, and then its range."""
    centre, *spokes = np.reshape(numbers[:9], (3, 3))
    (first, last), radius = numbers[9:], math.hypot(*(centre + spokes[0]))

    def places(at: Floats) -> Floats:
        x, y, z = (centre + np.column_stack([np.cos(at), np.sin(at)]) @ spokes).T
        return np.asarray(radius * np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))

    with suppress(ArithmeticError):
        basis, poles = fitted(places, arc_basis(first, last, 2 * (last - first)), most=MOST_POLES)
        return pcurve_of(basis, poles / radius)
    return None
