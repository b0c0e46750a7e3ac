"""Triangles between rows of points, for the faces that need no general mesher."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, Ints


def steps_per_quarter(radius: float, chord: float, angle: float) -> int:
    """Whole quarter turns put a point at each extreme of a circle, so the mesh is as wide as the shape."""
    return math.ceil(math.pi / 2 / min(angle, 2 * math.acos(max(0.0, 1 - chord / radius))) - 1e-9)


@lru_cache(maxsize=256)
def even_band(near: int, far: int) -> Ints:
    """The triangles between two rows of that many evenly spread points, numbered one row after the other."""
    return _zipped(*((np.arange(count - 1) + 0.5) / (count - 1) for count in (near, far)))


def wall_band(near: Floats, far: Floats, upright: Floats) -> Ints:
    """The triangles between two rows of points along a wall, however they are spread."""
    rows = (np.linalg.norm(np.cross(np.diff(row, axis=0), upright), axis=1) for row in (near, far))
    return _zipped(*((np.cumsum(steps) - steps / 2) / steps.sum() for steps in rows))


def _zipped(near_middles: Floats, far_middles: Floats) -> Ints:
    """The triangles between two rows, each given by how far along it the middle of each step is."""
    on_near = np.argsort(np.concatenate([near_middles, far_middles]), kind="stable") < len(near_middles)
    here: Ints = np.cumsum(on_near) - on_near
    there: Ints = len(near_middles) + 1 + np.cumsum(~on_near) - ~on_near
    return np.stack([here, np.where(on_near, here, there) + 1, there], axis=1)


def rings(points: Floats, origin: Floats, axis: Floats, chord: float, angle: float) -> Floats:
    """For each point, the others of a circle through it about the axis, in order. All circles have equally many."""
    sideways = np.cross(axis, points - origin)
    spokes = np.cross(sideways, axis)
    count = 4 * steps_per_quarter(float(np.linalg.norm(spokes, axis=1).max(initial=chord)), chord, angle)
    turns = (np.arange(1, count) * math.tau / count)[:, None]
    return np.asarray(points[:, None] + spokes[:, None] * (np.cos(turns) - 1) + sideways[:, None] * np.sin(turns))
