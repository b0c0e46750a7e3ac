"""B-spline surfaces, and the lines, circles, planes, cylinders and cones that some of them really are."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OCP.Geom import (
    Geom_BezierCurve,
    Geom_BSplineCurve,
    Geom_BSplineSurface,
    Geom_Circle,
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Line,
    Geom_Plane,
)
from OCP.gp import gp_Ax2, gp_Ax3, gp_Dir, gp_Pnt
from OCP.TColgp import TColgp_Array2OfPnt

from pacdsl.runtimes.geometry.arrays import Floats, crossed, flattest, norms, unit
from pacdsl.runtimes.geometry.bspline import ROUND_DEGREE, Basis, fitted, round_basis
from pacdsl.runtimes.occt.curves.segments import breaks_of, points_at
from pacdsl.runtimes.occt.curves.wires import CurveSegment, knots_of, poles_of
from pacdsl.runtimes.occt.knots import knots_in
from pacdsl.runtimes.occt.surfaces.patch import Patch

# A fitted spline is exact at its sites, so there it is told from a simpler form by rounding error alone.
EXACT = 5e-8


class BSplineSurface(NamedTuple):
    """A surface whose parameters both run over 0..1. `poles` is indexed along, then across."""

    along: Basis
    across: Basis
    poles: Floats


def basis_for(segments: Sequence[CurveSegment], lost: int = 0) -> Basis:
    """A basis over 0..1 that suits all the segments, or functions of them that have `lost` that many orders of
    smoothness.
    """
    degree, smoothness, turn, knots = 1, ROUND_DEGREE, 0.0, [0.0, 1.0]
    for segment in segments:
        curve, first, last = segment
        if isinstance(curve, Geom_BSplineCurve | Geom_BezierCurve):
            degree = max(degree, ROUND_DEGREE if lost or curve.IsRational() else curve.Degree())
            if inner := breaks_of(segment)[1:-1]:
                knots += [(knot - first) / (last - first) for knot in inner]
                repeats = max(knots_in(curve.Multiplicities())[1:-1], default=1)
                smoothness = min(smoothness, curve.Degree() - repeats)
        elif not isinstance(curve, Geom_Line):
            degree, turn = max(degree, ROUND_DEGREE), max(turn, min(last - first, math.tau))
    if len(knots) == 2:
        return round_basis(turn) if turn and degree == ROUND_DEGREE else Basis.over(knots, degree)
    breaks = np.sort(knots)
    breaks = breaks[np.append(True, np.diff(breaks) > 1e-7)]
    return Basis.over(breaks, degree, max(1, degree - max(smoothness - lost, 0)))


def at_shares(segment: CurveSegment, shares: Floats) -> Floats:
    return points_at(segment[0], segment[1] + shares * (segment[2] - segment[1]))


def splined(segments: Sequence[CurveSegment]) -> tuple[Basis, Floats]:
    """The segments as splines on one basis, with their poles side by side.

    A circle's parameter stays even with its angle.
    """
    return fitted(lambda at: np.stack([at_shares(segment, at) for segment in segments], axis=1), basis_for(segments))


def spline_of(basis: Basis, poles: Floats) -> CurveSegment:
    return Geom_BSplineCurve(poles_of(poles.tolist()), *knots_of(basis), basis.degree), 0.0, 1.0


def simplest_curve(basis: Basis, poles: Floats) -> CurveSegment | None:
    """A line or an arc where the spline runs evenly along one. None if it is a point."""
    if np.ptp(poles, axis=0).max() < 10 * EXACT:
        return None
    sites, chord = basis.sites, poles[-1] - poles[0]
    if len(poles) == 2 or np.abs(poles[0] + sites[:, None] * chord - poles).max() < EXACT:
        return Geom_Line(gp_Pnt(*poles[0]), gp_Dir(*chord)), 0.0, math.hypot(*chord)
    if basis.degree == ROUND_DEGREE and np.abs((poles - poles[0]) @ flattest(poles - poles[0])).max() < EXACT:
        points = basis.values(poles, sites) - poles[0]
        one, other = points[len(points) // 3], points[2 * len(points) // 3]
        normal = crossed(one, other)
        if norms(normal) > 1e-6 * (other @ other):
            centre = crossed((one @ one) * other - (other @ other) * one, normal) / (2 * normal @ normal)
            x, y = -centre, crossed(unit(normal), -centre)
            angles = np.unwrap(np.arctan2((points - centre) @ y, (points - centre) @ x))
            even = (sites * angles[-1])[:, None]
            if (
                0 < angles[-1] < math.tau + 1e-9
                and np.abs(centre + x * np.cos(even) + y * np.sin(even) - points).max() < EXACT
            ):
                axes = gp_Ax2(gp_Pnt(*(poles[0] + centre)), gp_Dir(*unit(normal)), gp_Dir(*unit(x)))
                return Geom_Circle(axes, float(norms(centre))), 0.0, min(float(angles[-1]), math.tau)
    return spline_of(basis, poles)


def plane_of(wall: BSplineSurface) -> Geom_Plane | None:
    """The surface's plane, if it is flat: with x along its first side, and with its own normal."""
    poles = wall.poles - wall.poles[0, 0]
    quads = crossed(poles[1:, 1:] - poles[:-1, :-1], poles[:-1, 1:] - poles[1:, :-1]).reshape(-1, 3)
    normal = unit(quads.sum(axis=0))
    if not normal.any() or np.abs(poles @ normal).max() > EXACT or norms(poles[-1, 0]) < 10 * EXACT:
        return None
    return Geom_Plane(gp_Ax3(gp_Pnt(*wall.poles[0, 0]), gp_Dir(*normal), gp_Dir(*unit(poles[-1, 0]))))


def round_patch(wall: BSplineSurface, bottom: CurveSegment | None, top: CurveSegment | None) -> Patch | None:
    """A cone or cylinder between two arcs, or the cylinder that an upright line lies on as it is screwed about Z."""
    start, end = wall.poles[0, 0], wall.poles[0, -1]
    arc = next((side for side in (bottom, top) if side and isinstance(side[0], Geom_Circle)), None)
    if arc and wall.poles.shape[1] == 2:
        centre, axis, x = (
            np.array(vector.Coord())
            for vector in (arc[0].Location(), arc[0].Axis().Direction(), arc[0].XAxis().Direction())
        )
        rise, radius, flare = (end - start) @ axis, (start - centre) @ x, (end - start) @ x
        if abs(rise) < 1e-4 * abs(flare) or not rise:
            return None
        axes = gp_Ax3(gp_Pnt(*(centre + (start - centre) @ axis * axis)), gp_Dir(*axis), gp_Dir(*x))
        if abs(flare) < EXACT:
            surface = Geom_CylindricalSurface(axes, max(radius, 0.0))
        else:
            surface = Geom_ConicalSurface(axes, math.atan(flare / rise), max(radius, 0.0))
        slant = math.copysign(math.hypot(rise, flare), rise)
        patch = Patch(surface, ((0.0, 0.0), (arc[2], 0.0), (arc[2], slant), (0.0, slant)))
    elif len(wall.poles) == 2 < wall.poles.shape[1] and math.dist(start[:2], wall.poles[1, 0, :2]) < EXACT:
        angles = np.unwrap(np.arctan2(wall.poles[0, :, 1], wall.poles[0, :, 0]))
        first, last = angles[[0, -1]] - math.tau * math.floor(angles.mean() / math.tau)
        (a, d), (b, c) = wall.poles[:, [0, -1], 2]
        patch = Patch(
            Geom_CylindricalSurface(gp_Ax3(), math.hypot(*start[:2])), ((first, a), (first, b), (last, c), (last, d))
        )
    else:
        return None
    ss, ts = wall.along.sites, wall.across.sites
    points = wall.across.values(wall.along.values(wall.poles, ss).swapaxes(0, 1), ts)
    on = all(
        math.dist(patch.point(s, t), point) < 2 * EXACT
        for t, row in zip(ts, points, strict=True)
        for s, point in zip(ss, row, strict=True)
    )
    return patch if on else None


def spline_patch(wall: BSplineSurface) -> Patch:
    poles = TColgp_Array2OfPnt(1, wall.poles.shape[0], 1, wall.poles.shape[1])
    for along, row in enumerate(wall.poles.tolist(), start=1):
        for across, point in enumerate(row, start=1):
            poles.SetValue(along, across, gp_Pnt(*point))
    (u_knots, u_counts), (v_knots, v_counts) = knots_of(wall.along), knots_of(wall.across)
    surface = Geom_BSplineSurface(poles, u_knots, v_knots, u_counts, v_counts, wall.along.degree, wall.across.degree)
    return Patch(surface, ((0.0, 0.0), (1.0, 0.0), (1.0, 1.0), (0.0, 1.0)))
