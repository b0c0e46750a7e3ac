"""Points sampled from a body, on which the guards of curves, sketches and surfaces reason."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, crossed, norms, unit

# The most that a sampled curve turns from one point to the next, in radians.
SAMPLE_TURN = 0.05


class CurveSamples(NamedTuple):
    """Samples of one smooth leg of a curve, with both ends.

    `bends` are curvature vectors: each points at the centre of curvature, and is 1/r long.
    """

    points: Floats
    tangents: Floats
    bends: Floats


class SurfaceSamples(NamedTuple):
    """Points all over a surface. Each has two principal curvatures, positive where it bends toward its normal."""

    points: Floats
    normals: Floats
    curvatures: Floats


class Samples(Protocol):
    @property
    def legs(self) -> Sequence[CurveSamples]:
        """The legs of a curve, in order. A curve in several pieces raises a Fault."""

    @property
    def loops(self) -> Sequence[Sequence[Floats]]:
        """For each face, the points round its outline and then round each hole, with the face on their left."""

    @property
    def edges(self) -> Floats:
        """Both ends and the middle of each edge."""

    @property
    def skin(self) -> SurfaceSamples: ...


def travelled(points: Floats) -> Floats:
    return np.append(0.0, np.cumsum(norms(np.diff(points, axis=0))))


def points_along(points: Floats, distances: Floats) -> Floats:
    along = travelled(points)
    return np.column_stack([np.interp(distances, along, column) for column in points.T])


def with_even_points(points: Floats, count: int) -> Floats:
    """The polyline with so many more points on it, evenly spaced."""
    marks = travelled(points)
    return points_along(points, np.union1d(marks, np.linspace(0.0, marks[-1], count)))


def closed_up(loop: Floats) -> Floats:
    return np.vstack([loop, loop[:1]])


def area_vector(loop: Floats) -> Floats:
    """The vector that is normal to the loop by the right-hand rule, and as long as the area inside."""
    spokes = loop - loop[0]
    return np.asarray(crossed(spokes[:-1], spokes[1:]).sum(axis=0) / 2)


def turned(vectors: Floats, start: Floats, end: Floats) -> Floats:
    """The vectors after the least rotation that takes one unit vector to another, which isn't its opposite."""
    half = unit(start + end)
    mirrored = vectors - 2 * (vectors @ start)[..., None] * start
    return np.asarray(mirrored - 2 * (mirrored @ half)[..., None] * half)


def centre_of(loop: Floats) -> Floats:
    """The centroid of the loop's perimeter."""
    following = np.roll(loop, -1, axis=0)
    return np.asarray(np.average((loop + following) / 2, axis=0, weights=norms(following - loop)))


def facing_alike(loops: Sequence[Floats]) -> list[Floats]:
    """A unit normal for each of a loft's closed sections, all pointing the way that it goes."""
    normals = [unit(area_vector(loop)) for loop in loops]
    steps = unit(np.diff([centre_of(loop) for loop in loops], axis=0))
    normals[0] = -normals[0] if normals[0] @ steps[0] < -1e-9 else normals[0]
    for index, step in enumerate(steps):
        before, after = normals[index : index + 2]
        leaving, arriving = before @ step, after @ step
        agreement = leaving * arriving if min(abs(leaving), abs(arriving)) > 1e-6 else before @ after
        normals[index + 1] = -after if agreement < 0 else after
    return normals


def plane_normal(points: Floats) -> Floats:
    """The normal of a curve's plane, on its upper side, or else toward +X or -Y. A line takes its most level plane."""
    spokes = points - points.mean(axis=0)
    sizes, directions = np.linalg.eigh(spokes.T @ spokes)
    for toward in np.array([(0.0, 0.0, 1.0), (1.0, 0.0, 0.0), (0.0, -1.0, 0.0)]):
        free = directions[:, : 2 if sizes[1] < 1e-14 * sizes[2] else 1]
        if norms(normal := free @ (toward @ free)) > 1e-6:
            break
    return unit(normal)
