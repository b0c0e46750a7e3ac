"""Triangles between rows of points, for the faces that need no general mesher."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.occt.memo import remembered_by_value

_ON_SIDE = 1e-4

# Along a border, plain lists are quicker than arrays.
Rows = Sequence[Sequence[float]]


def steps_per_quarter(radius: float, chord: float, angle: float) -> int:
    """Whole quarter turns put a point at each extreme of a circle, so the mesh is as wide as the shape."""
    return math.ceil(math.pi / 2 / min(angle, 2 * math.acos(max(0.0, 1 - chord / radius))) - 1e-9)


@lru_cache(maxsize=256)
def even_band(near: int, far: int) -> Ints:
    """The triangles between two rows of that many evenly spread points, numbered one row after the other."""
    rows = range(near), range(near, near + far)
    return _triples(_zipped(*rows, *([at / (count - 1) for at in range(count)] for count in (near, far))))


def wall_band(near: Floats, far: Floats, upright: Floats) -> Ints:
    """The triangles between two rows of points along a wall, however they are spread."""
    level, shares = np.eye(3) - upright[:, None] * upright, []
    for row in (near, far):
        lengths = list(accumulate(norms((row[1:] - row[:-1]) @ level).tolist(), initial=0.0))
        shares.append([length / (lengths[-1] or 1.0) for length in lengths])
    return _triples(_zipped(range(len(near)), range(len(near), len(near) + len(far)), *shares))


def _zipped(near: Sequence[int], far: Sequence[int], near_at: list[float], far_at: list[float]) -> list[int]:
    """The corners of the triangles between two rows of points, given how far along its row each point is."""
    corners: list[int] = []
    here, there, last_near, last_far = 0, 0, len(near) - 1, len(far) - 1
    for _ in range(last_near + last_far):
        if there == last_far or (
            here < last_near and near_at[here] + near_at[here + 1] <= far_at[there] + far_at[there + 1]
        ):
            corners += near[here], near[here := here + 1], far[there]
        else:
            corners += near[here], far[there + 1], far[there]
            there += 1
    return corners


def _triples(corners: list[int]) -> Ints:
    return np.array(corners, np.int64).reshape(-1, 3)


def sides_of_rectangle(points: Rows, loop: Sequence[int], size: tuple[int, int]) -> list[list[int]] | None:
    """The loop's four runs, counter-clockwise from the origin, if it goes round the rectangle from there to `size`."""
    corners, most_u, most_v = [], size[0] - _ON_SIDE, size[1] - _ON_SIDE
    for at, number in enumerate(loop):
        u, v = points[number]
        within = (_ON_SIDE <= u <= most_u) + (_ON_SIDE <= v <= most_v)
        if within == 2:
            return None
        if not within:
            corners.append(((0, 1, 3, 2)[(u > most_u) + 2 * (v > most_v)], at))
    if [which for which, _ in sorted(corners)] != [0, 1, 2, 3]:
        return None
    start = min(corners)[1]
    order, marks = [*loop[start:], *loop[: start + 1]], [(at - start) % len(loop) for _, at in sorted(corners)]
    return [order[a : b + 1] for a, b in pairwise([*marks, len(loop)])] if marks == sorted(marks) else None


def framed(points: Rows, sides: Sequence[list[int]], size: tuple[int, int]) -> tuple[Floats, Ints]:
    """The points with whole coordinates within such a rectangle, and triangles that number them after `points`."""
    if min(size) == 1:
        # The two long sides are zipped, and each short one is a fan.
        turn = int(size[1] > 1)
        bottom, right, top, left = (sides[(turn + at) % 4] for at in range(4))
        near_at = [points[at][turn] for at in bottom[1:]] + [math.inf] * (len(right) - 1)
        far_at = [-math.inf] * (len(left) - 1) + [points[at][turn] for at in top[:0:-1]]
        return np.empty((0, 2)), _triples(_zipped(bottom[1:] + right[1:], left[::-1] + top[-2:0:-1], near_at, far_at))
    inner, whole = _grid(*size)
    numbers, column = range(len(points), len(points) + len(inner)), size[1] - 1
    rows = numbers[::column], numbers[-column:], numbers[::-column], numbers[:column][::-1]
    corners = []
    for turn, (side, row) in enumerate(zip(sides, rows, strict=True)):
        # Each is measured from the corner at which its side starts.
        along = [points[at][turn % 2] if turn < 2 else size[turn % 2] - points[at][turn % 2] for at in side]
        corners += _zipped(side, row, along, list(range(1, len(row) + 1)))
    return inner, np.concatenate([whole + len(points), _triples(corners)])


@remembered_by_value(lambda grid: grid[0].nbytes + grid[1].nbytes)
def _grid(across: int, up: int) -> tuple[Floats, Ints]:
    inner = (np.argwhere(np.ones((across - 1, up - 1), bool)) + 1).astype(np.float64)
    return inner, cell_triangles(np.arange(len(inner)).reshape(-1, up - 1), np.ones((across - 2, up - 2), bool))


def cell_triangles(numbers: Ints, chosen: NDArray[np.bool_]) -> Ints:
    """Two triangles for each chosen cell of a grid of point numbers."""
    corners = numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]
    return np.stack([corner[chosen] for corner in corners], axis=1)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def rings(points: Floats, origin: Floats, axis: Floats, chord: float, angle: float) -> Floats:
    """For each point, the others of a circle through it about the axis, in order. All circles have equally many."""
    sideways = np.cross(axis, points - origin)
    spokes = np.cross(sideways, axis)
    count = 4 * steps_per_quarter(float(np.linalg.norm(spokes, axis=1).max(initial=chord)), chord, angle)
    turns = (np.arange(1, count) * math.tau / count)[:, None]
    return np.asarray(points[:, None] + spokes[:, None] * (np.cos(turns) - 1) + sideways[:, None] * np.sin(turns))
