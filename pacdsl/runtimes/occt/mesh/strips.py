"""Triangles between rows of points, for the faces that need no general mesher."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms

_ON_SIDE = 1e-4


def steps_per_quarter(radius: float, chord: float, angle: float) -> int:
    """Whole quarter turns put a point at each extreme of a circle, so the mesh is as wide as the shape."""
    return math.ceil(math.pi / 2 / min(angle, 2 * math.acos(max(0.0, 1 - chord / radius))) - 1e-9)


@lru_cache(maxsize=256)
def even_band(near: int, far: int) -> Ints:
    """The triangles between two rows of that many evenly spread points, numbered one row after the other."""
    return _zipped(*((np.arange(count - 1) + 0.5) / (count - 1) for count in (near, far)))


def wall_band(near: Floats, far: Floats, upright: Floats) -> Ints:
    """The triangles between two rows of points along a wall, however they are spread."""
    level = np.eye(3) - upright[:, None] * upright
    rows = (norms((row[1:] - row[:-1]) @ level) for row in (near, far))
    return _zipped(*((np.cumsum(steps) - steps / 2) / steps.sum() for steps in rows))


def _zipped(near_middles: Floats, far_middles: Floats) -> Ints:
    """The triangles between two rows, each given by how far along it the middle of each step is."""
    on_near = np.argsort(np.concatenate([near_middles, far_middles]), kind="stable") < len(near_middles)
    here: Ints = np.cumsum(on_near) - on_near
    there: Ints = len(near_middles) + 1 + np.cumsum(~on_near) - ~on_near
    return np.stack([here, np.where(on_near, here, there) + 1, there], axis=1)


def sides_of_rectangle(points: Floats, loop: Sequence[int], size: Ints) -> list[Ints] | None:
    """The loop's four runs, counter-clockwise from the origin, if it goes round the rectangle from there to `size`."""
    ring = points[loop := list(loop)]
    low, high = ring < _ON_SIDE, ring > size - _ON_SIDE
    on_sides = np.stack([low[:, 1], high[:, 0], high[:, 1], low[:, 0]])
    which, corners = np.nonzero(on_sides & on_sides[[3, 0, 1, 2]])
    if which.tolist() != [0, 1, 2, 3] or not on_sides.any(axis=0).all():
        return None
    order, marks = np.roll(loop, -corners[0]), ((corners - corners[0]) % len(loop)).tolist()
    order = np.append(order, order[0])
    return [order[a : b + 1] for a, b in pairwise([*marks, len(loop)])] if marks == sorted(marks) else None


def framed(points: Floats, sides: Sequence[Ints], size: Ints) -> tuple[Floats, Ints]:
    """The points with whole coordinates within such a rectangle, and triangles that number them after `points`."""
    if size.min() == 1:
        # The two long sides are zipped, and each short one is a fan.
        turn = int(size[1] > 1)
        bottom, right, top, left = (sides[(turn + at) % 4] for at in range(4))
        near, far = np.append(bottom[1:], right[1:]), np.append(left[::-1], top[-2:0:-1])
        near_middles = np.append(_middles(points[bottom[1:], turn]), np.full(len(right) - 1, np.inf))
        far_middles = np.append(np.full(len(left) - 1, -np.inf), _middles(points[top[:0:-1], turn]))
        return np.empty((0, 2)), np.append(near, far)[_zipped(near_middles, far_middles)]
    inner = np.argwhere(np.ones(size - 1, bool)).astype(np.float64) + 1
    numbers = len(points) + np.arange(len(inner)).reshape(size - 1)
    every, strips = np.concatenate([points, inner]), [cell_triangles(numbers, np.ones(size - 2, bool))]
    rows = numbers[:, 0], numbers[-1], numbers[::-1, -1], numbers[0, ::-1]
    for turn, (side, row) in enumerate(zip(sides, rows, strict=True)):
        along = every[:, turn % 2] * (1 if turn < 2 else -1)
        strips.append(np.append(side, row)[_zipped(_middles(along[side]), _middles(along[row]))])
    return inner, np.concatenate(strips)


def cell_triangles(numbers: Ints, chosen: NDArray[np.bool_]) -> Ints:
    """Two triangles for each chosen cell of a grid of point numbers."""
    corners = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    return np.stack([corner[chosen] for corner in corners], axis=1)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def _middles(stations: Floats) -> Floats:
    return (stations[1:] + stations[:-1]) / 2


def rings(points: Floats, origin: Floats, axis: Floats, chord: float, angle: float) -> Floats:
    """For each point, the others of a circle through it about the axis, in order. All circles have equally many."""
    sideways = np.cross(axis, points - origin)
    spokes = np.cross(sideways, axis)
    count = 4 * steps_per_quarter(float(np.linalg.norm(spokes, axis=1).max(initial=chord)), chord, angle)
    turns = (np.arange(1, count) * math.tau / count)[:, None]
    return np.asarray(points[:, None] + spokes[:, None] * (np.cos(turns) - 1) + sideways[:, None] * np.sin(turns))
