"""Arrays of points and directions, whose last axis holds the coordinates."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


def as_vec(point: Floats) -> Vec:
    return float(point[0]), float(point[1]), float(point[2])


def norms(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i", vectors, vectors)))


def unit(vectors: Floats) -> Floats:
    """The vectors at length 1. Zero stays zero."""
    return vectors / np.maximum(norms(vectors), 1e-300)[..., None]


def flattest(vectors: Floats) -> Floats:
    """The unit direction that is most nearly perpendicular to all the vectors."""
    return np.asarray(np.linalg.eigh(vectors.T @ vectors)[1][:, 0], dtype=float)
