"""Arrays of points and directions, whose last axis holds the coordinates."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_NEXT, _PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def as_vec(point: Floats) -> Vec:
    return float(point[0]), float(point[1]), float(point[2])


def norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """The vectors at length 1. Zero stays zero."""
    return vectors / np.maximum(norms(vectors), 1e-300)[..., None]


def crossed(one: Floats, other: Floats) -> Floats:
    """The cross products. On small arrays, NumPy's own spends most of its time on its options."""
    return np.asarray(one[..., _NEXT] * other[..., _PREVIOUS] - one[..., _PREVIOUS] * other[..., _NEXT])


def flattest(vectors: Floats) -> Floats:
    """The unit direction that is most nearly perpendicular to all the vectors."""
    return np.asarray(np.linalg.eigh(vectors.T @ vectors)[1][:, 0], dtype=float)


def feet_on_segments(points: Floats, starts: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """What share of the way along its segment each point is nearest to, and its distance. The arguments broadcast."""
    arms, runs = points - starts, ends - starts
    shares = np.clip((arms * runs).sum(axis=-1) / np.maximum(norms(runs) ** 2, 1e-300), 0.0, 1.0)
    return shares, norms(arms - runs * shares[..., None])


def distance_to_segments(point: Floats, segments: Floats) -> float:
    """Each segment is a pair of ends. With none, the distance is infinite."""
    return float(feet_on_segments(point, segments[:, 0], segments[:, 1])[1].min(initial=np.inf))
