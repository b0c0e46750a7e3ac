"""Points sampled from a body, on which the guards of curves, sketches and surfaces reason."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec

Array = NDArray[np.float64]

# The most that a sampled curve turns from one point to the next, in radians.
SAMPLE_TURN = 0.05


class Run(NamedTuple):
    """One smooth leg of a curve, both ends included. A bend points at the centre of curvature, and is 1/r long."""

    points: Array
    tangents: Array
    bends: Array


class Skin(NamedTuple):
    """Points all over a surface. Each has two principal curvatures, positive where it bends toward its normal."""

    points: Array
    normals: Array
    curvatures: Array


class Samples(Protocol):
    @property
    def runs(self) -> Sequence[Run]:
        """Of a curve, in order. One in several pieces raises a Fault."""

    @property
    def loops(self) -> Sequence[Sequence[Array]]:
        """For each face, the points round its outline and then round each hole, with the face on their left."""

    @property
    def edges(self) -> Array:
        """Both ends and the middle of each edge."""

    @property
    def skin(self) -> Skin: ...


def as_vec(point: Array) -> Vec:
    return float(point[0]), float(point[1]), float(point[2])


def norms(vectors: Array) -> Array:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1)))


def unit(vectors: Array) -> Array:
    """Zero stays zero."""
    return vectors / np.maximum(norms(vectors), 1e-300)[..., None]


def travelled(points: Array) -> Array:
    return np.append(0.0, np.cumsum(norms(np.diff(points, axis=0))))


def points_along(points: Array, distances: Array) -> Array:
    along = travelled(points)
    return np.column_stack([np.interp(distances, along, column) for column in points.T])


def closed_up(loop: Array) -> Array:
    return np.vstack([loop, loop[:1]])


def area_vector(loop: Array) -> Array:
    """Normal to the loop by the right-hand rule, and as long as the area inside."""
    spokes = loop - loop[0]
    return np.asarray(np.cross(spokes[:-1], spokes[1:]).sum(axis=0) / 2)


def flattest(vectors: Array) -> Array:
    """The unit direction in which the vectors reach least."""
    return np.asarray(np.linalg.eigh(vectors.T @ vectors)[1][:, 0], dtype=float)


def turned(vectors: Array, start: Array, end: Array) -> Array:
    """By the least rotation that takes one unit vector to another, which isn't its opposite."""
    half = unit(start + end)
    mirrored = vectors - 2 * (vectors @ start)[..., None] * start
    return np.asarray(mirrored - 2 * (mirrored @ half)[..., None] * half)
