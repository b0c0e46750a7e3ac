"""Analytic surfaces and curves, and recognising them from points however they are stored.

OpenCASCADE has `ShapeAnalysis_CanonicalRecognition`, but it knows no torus, and fitting points serves any kernel.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import atan, dist, hypot, inf
from typing import Literal, NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, flattest
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine

AnalyticKind = Literal["line", "circle", "plane", "cylinder", "cone", "sphere", "torus", "extrusion", "freeform"]

_SAME_LENGTH = 1e-3
_SAME_ANGLE = 2e-5
# A sphere or cylinder this many times larger than the piece of it that is seen is more likely a gentle freeform.
_FLATTEST = 1e3


class Analytic(NamedTuple):
    """A plane, quadric, torus, line or circle.

    `axis` is a plane's outward normal, a line's direction, or what the rest turn about. `origin` is a centre, a cone's
    apex (it opens along `axis`), or any point on the plane, line or axis. `minor` is a torus's tube radius or a cone's
    half angle. A `concave` surface has the material outside it.
    """

    kind: AnalyticKind
    origin: Vec = (0.0, 0.0, 0.0)
    axis: Vec = (0.0, 0.0, 1.0)
    radius: float = 0.0
    minor: float = 0.0
    concave: bool = False
    # The surface keeps between these distances from its axis. They are known only for one that is stored as analytic.
    inner: float = 0.0
    outer: float = inf

    def continues(self, other: Analytic) -> bool:
        """Whether two that touch are parts of one simple surface or curve."""
        if self.kind != other.kind or self.kind == "freeform" or self.concave != other.concave:
            return False
        if self.kind != "sphere" and sine(self.axis, other.axis) > _SAME_ANGLE:
            return False
        if self.kind in ("plane", "cone"):
            alike = dot(self.axis, other.axis) > 0 and abs(self.minor - other.minor) < _SAME_ANGLE
            return alike and (self.kind == "plane" or dist(self.origin, other.origin) < _SAME_LENGTH)
        apart = subtract(other.origin, self.origin)
        if self.kind in ("line", "cylinder"):
            apart = across(apart, self.axis)
        return max(hypot(*apart), abs(self.radius - other.radius), abs(self.minor - other.minor)) < _SAME_LENGTH


FREEFORM = Analytic("freeform")


def recognise_curve(samples: Sequence[Vec]) -> Analytic:
    middle, points, size, tolerance = _centred(samples)
    along, sideways, normal = np.linalg.svd(points, full_matrices=False)[2]
    if np.abs(points @ normal).max() > tolerance:
        return FREEFORM
    if np.abs(points @ sideways).max() <= tolerance:
        return Analytic("line", as_vec(middle), as_vec(along))
    frame = np.array([along, sideways])
    centre, radius, error = _ball(points @ frame.T)
    if error <= tolerance and radius < _FLATTEST * size:
        return Analytic("circle", as_vec(middle + centre @ frame), as_vec(normal), radius)
    return FREEFORM


def recognise_surface(samples: Sequence[Vec], outward: Sequence[Vec]) -> Analytic:
    """The analytic surface through points that are well spread over it, given the unit normal at each."""
    middle, points, size, tolerance = _centred(samples)
    for analytic, error in _surface_fits(points, np.array(outward)):
        if error <= tolerance and max(analytic.radius, hypot(*analytic.origin)) < _FLATTEST * size:
            return analytic._replace(origin=as_vec(middle + analytic.origin))
    return FREEFORM


def _surface_fits(points: Floats, normals: Floats) -> Iterator[tuple[Analytic, float]]:
    """The best fit of each kind of surface, simplest first, with how far the points stray from it."""
    axis = flattest(points)
    yield Analytic("plane", axis=as_vec(axis if axis @ normals[0] > 0 else -axis)), np.abs(points @ axis).max()

    axis = flattest(normals)
    frame = np.array(perpendiculars(as_vec(axis)))
    centre, radius, error = _ball(points @ frame.T)
    centre = centre @ frame
    yield (
        Analytic("cylinder", as_vec(centre), as_vec(axis), radius, concave=(points[0] - centre) @ normals[0] < 0),
        error,
    )

    centre, radius, error = _ball(points)
    yield Analytic("sphere", as_vec(centre), radius=radius, concave=(points[0] - centre) @ normals[0] < 0), error

    # Every normal of a surface of revolution meets its axis, which is a linear condition in Plücker coordinates.
    moments = np.cross(points, normals)
    fitted = np.linalg.lstsq(normals, moments, rcond=None)[0]
    axis = flattest(moments - normals @ fitted)
    origin = np.cross(axis, -fitted @ axis)
    heights = (points - origin) @ axis
    spokes = points - origin - np.outer(heights, axis)
    profile = np.column_stack([np.linalg.norm(spokes, axis=1), heights])

    mean = profile.mean(axis=0)
    out, up = flattest(profile - mean)
    if min(abs(out), abs(up)) > _SAME_ANGLE:
        apex = origin + axis * (mean[1] + mean[0] * out / up)
        opening = axis if out * up < 0 else -axis
        cone = Analytic("cone", as_vec(apex), as_vec(opening), 0.0, atan(abs(up / out)), spokes[0] @ normals[0] < 0)
        yield cone, np.abs((profile - mean) @ (out, up)).max()

    (ring, height), tube, error = _ball(profile)
    centre = origin + axis * height
    concave = (points[0] - centre - spokes[0] * ring / (profile[0, 0] or 1.0)) @ normals[0] < 0
    yield Analytic("torus", as_vec(centre), as_vec(axis), float(ring), tube, concave), error


def _centred(samples: Sequence[Vec]) -> tuple[Floats, Floats, float, float]:
    """The middle, the points about it, their spread, and how closely an analytic surface must fit them."""
    points = np.array(samples)
    middle = points.mean(axis=0)
    size = float(np.linalg.norm(np.ptp(points, axis=0)))
    return middle, points - middle, size, min(_SAME_LENGTH, 2e-5 * size) + 1e-8 * size


def _ball(points: Floats) -> tuple[Floats, float, float]:
    """The centre and radius of the circle or sphere through the points, and the worst miss."""
    terms = np.column_stack([2 * points, np.ones(len(points))])
    centre = np.linalg.lstsq(terms, (points**2).sum(axis=1), rcond=None)[0][:-1]
    radii = np.linalg.norm(points - centre, axis=1)
    return centre, float(radii.mean()), float(np.abs(radii - radii.mean()).max())
