"""rhino3dm's surfaces as OpenCASCADE's. Planes and surfaces of revolution are recognised by their points alone,
because Rhino holds a cylinder now as a revolved line, now as an extruded circle, now as a NURBS."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from math import atan2, pi, remainder, tau
from typing import Any, NamedTuple

from OCP.BRepTools import BRepTools
from OCP.ElCLib import ElCLib
from OCP.Geom import (
    Geom_BSplineCurve,
    Geom_BSplineSurface,
    Geom_ConicalSurface,
    Geom_CylindricalSurface,
    Geom_Plane,
    Geom_SphericalSurface,
    Geom_SurfaceOfRevolution,
    Geom_ToroidalSurface,
)
from OCP.gp import gp_Ax3, gp_Circ, gp_Dir, gp_Lin, gp_Pln, gp_Pnt, gp_Vec

from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.rhino.read_curves import EXACT, breaks, circle_through, line_through, point_of
from pacdsl.runtimes.rhino.splines import spline_curve, spline_surface

Locate = Callable[[float, float], tuple[float, float]]
Scale = Callable[[float], float]


class Chart(NamedTuple):
    """`locate` turns Rhino's parameters into the surface's, and is None on a plane, where edges need no trims.
    `flipped` says that the two normals are opposed."""

    surface: Any
    locate: Locate | None
    flipped: bool = False

    def is_creased(self, face: Any) -> bool:
        """Whether the surface has a crease within the face. It often has one just where its face ends."""
        if not isinstance(self.surface, (Geom_BSplineSurface, Geom_SurfaceOfRevolution)):
            return False
        u0, u1, v0, v1 = BRepTools.UVBounds_s(face)
        across = (self.surface.VIso((v0 + v1) / 2), u0, u1), (self.surface.UIso((u0 + u1) / 2), v0, v1)
        return any(
            0.01 < (knot - low) / (high - low) < 0.99
            for curve, low, high in across
            if isinstance(curve, Geom_BSplineCurve)
            for knot in breaks(curve)
        )


def chart_of(surface: Any) -> Chart:
    samples = [spread(list(surface.GetSpanVector(axis)), surface.Degree(axis), 4) for axis in (0, 1)]
    if plane := _plane(surface, samples):
        return Chart(Geom_Plane(plane), None)
    candidates = []
    for around in (0, 1):
        turned = _Turned(surface, samples, around)
        if turned.ring:
            if chart := _quadric(turned):
                return chart
            candidates.append(turned)
    for turned in candidates:
        if chart := _revolution(surface, turned):
            return chart
    return Chart(spline_surface(surface), lambda s, t: surface.GetNurbsFormParameterFromSurfaceParameter(s, t)[1:])


def _plane(surface: Any, samples: list[list[float]]) -> gp_Pln | None:
    if not surface.IsPlanar(EXACT):
        return None
    s, t = (sample[len(sample) // 2] for sample in samples)
    return gp_Pln(point_of(surface.PointAt(s, t)), gp_Dir(point_of(surface.NormalAt(s, t)).XYZ()))


class _Turned:
    """A surface taken as a profile (along t) turned about an axis (along s). `ring` is None if it can't be one."""

    def __init__(self, surface: Any, samples: list[list[float]], around: int) -> None:
        self._surface, self.transposed = surface, bool(around)
        self.turn, self.rise = samples[around], samples[1 - around]
        # Not the very middle, where a spindle's profile may cross the axis.
        self._middle = self.rise[len(self.rise) // 2 - 1]
        self.ring: Any = circle_through([self.point(s, self._middle) for s in self.turn], EXACT)

    def point(self, s: float, t: float) -> gp_Pnt:
        return point_of(self._surface.PointAt(t, s) if self.transposed else self._surface.PointAt(s, t))

    def profile(self, t: float) -> gp_Pnt:
        return self.point(self.turn[0], t)

    def chart(self, surface: Any, height: Scale) -> Chart | None:
        """The chart in which `height` gives the surface's v for each t, if the two surfaces then agree at
        every sample.
        """
        angle = _unwrapped(lambda s: ElCLib.Parameter_s(self.ring, self.point(s, self._middle)), self.turn)
        angles, heights = [angle(s) for s in self.turn], [height(t) for t in self.rise]
        for t, v in zip(self.rise, heights, strict=True):
            for s, u in zip(self.turn, angles, strict=True):
                if surface.Value(u, v).Distance(self.point(s, t)) > 2 * EXACT:
                    return None
        locate: Locate = (lambda t, s: (angle(s), height(t))) if self.transposed else lambda s, t: (angle(s), height(t))
        return Chart(surface, locate, self.transposed != (heights[-1] < heights[0]))


def _unwrapped(angle: Scale, samples: list[float]) -> Scale:
    """The same angle without jumps of a turn."""
    known = {}
    last = 0.0
    for sample in samples:
        last = known[sample] = last + remainder(angle(sample) - last, tau)

    def continuous(at: float) -> float:
        if at in known:
            return known[at]
        near = known[samples[min(bisect_left(samples, at), len(samples) - 1)]]
        return near + remainder(angle(at) - near, tau)

    return continuous


def _quadric(turned: _Turned) -> Chart | None:
    profile = [turned.profile(t) for t in turned.rise]
    if line := line_through(profile, EXACT):
        return _ruled(turned, line, profile[0].Distance(profile[-1]))
    circle = circle_through(profile, EXACT)
    return _rounded(turned, circle) if circle else None


def _in_frame(frame: Any, point: gp_Pnt) -> tuple[float, float]:
    """The point's distance from the axis toward the frame's x, and its height along the axis."""
    offset = gp_Vec(frame.Location(), point)
    return offset.Dot(gp_Vec(frame.XDirection())), offset.Dot(gp_Vec(frame.Direction()))


def _ruled(turned: _Turned, line: gp_Lin, length: float) -> Chart | None:
    frame = gp_Ax3(turned.ring.Position())
    direction = line.Direction() if line.Direction().Dot(frame.Direction()) > 0 else line.Direction().Reversed()
    slant = atan2(direction.Dot(frame.XDirection()), direction.Dot(frame.Direction()))
    radius = turned.ring.Radius()
    if abs(slant) > pi / 2 - 1e-6:
        return None
    straight = abs(slant) * length < EXACT
    surface = Geom_CylindricalSurface(frame, radius) if straight else Geom_ConicalSurface(frame, slant, radius)
    generator = gp_Lin(surface.Value(0, 0), direction)
    return turned.chart(surface, lambda t: ElCLib.Parameter_s(generator, turned.profile(t)))


def _rounded(turned: _Turned, circle: gp_Circ) -> Chart | None:
    frame = gp_Ax3(turned.ring.Position())
    reach, height = _in_frame(frame, circle.Location())
    if reach < -EXACT:
        return None
    centred = frame.Translated(gp_Vec(frame.Direction()) * height)

    def latitude(t: float) -> float:
        x, z = _in_frame(centred, turned.profile(t))
        return atan2(z, x - reach)

    if reach < EXACT:
        return turned.chart(Geom_SphericalSurface(centred, circle.Radius()), latitude)
    return turned.chart(Geom_ToroidalSurface(centred, reach, circle.Radius()), _unwrapped(latitude, turned.rise))


def _revolution(surface: Any, turned: _Turned) -> Chart | None:
    profile = surface.IsoCurve(int(not turned.transposed), turned.turn[0])
    first, last = turned.rise[0], turned.rise[-1]
    return turned.chart(
        Geom_SurfaceOfRevolution(spline_curve(profile), turned.ring.Axis()),
        lambda t: profile.GetNurbsFormParameterFromCurveParameter(min(max(t, first), last))[1],
    )
