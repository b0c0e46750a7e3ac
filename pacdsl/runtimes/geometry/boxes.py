"""Finding what is near what, by bounding boxes, without trying every pair."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import hypot, inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats, Ints

Box = tuple[Vec, Vec]

# So few boxes are quicker to try in all pairs than to sort into a tree.
_FEW = 160
_PAIRS_AT_ONCE = 50_000
_PAIRS_IN_A_BATCH = 400_000


def meeting(these: Sequence[Box] | Floats, those: Sequence[Box] | Floats, margin: float = 0.0) -> list[tuple[int, int]]:
    """The index pairs, in order, of boxes that come within `margin` on every axis. A point is the box (p, p)."""
    if not len(these) or not len(those):
        return []
    first = np.array(these, float) + np.array([[-margin], [margin]])
    mine, theirs = np.hstack(list(_meeting_batches(first, np.asarray(those, float))))
    order = np.lexsort((theirs, mine))
    return list(zip(mine[order].tolist(), theirs[order].tolist(), strict=True))


def overlapping(lows: Floats, highs: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Each pair of these boxes that meet, once, in batches of a bounded size. They may be flat or solid."""
    corners = np.stack([lows, highs], axis=1)
    found, count = [], 0
    for one, other in _meeting_batches(corners, corners):
        found.append(np.stack([one, other])[:, one < other])
        if (count := count + found[-1].shape[1]) > _PAIRS_IN_A_BATCH:
            yield _as_pair(found)
            found, count = [], 0
    if count:
        yield _as_pair(found)


def _as_pair(batches: list[Ints]) -> tuple[Ints, Ints]:
    one, other = np.hstack(batches)
    return one, other


def _meeting_batches(first: Floats, second: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Goes down a tree of each set of boxes, with many pairs of nodes at a time."""
    order, levels = tree = _tree(first, len(second))
    other_order, other_levels = tree if second is first else _tree(second, len(first))
    # Then two boxes meet if no number of the one is above its fellow in the other.
    other_levels = [-level.reshape(2, len(level) // 2, -1)[::-1].reshape(level.shape) for level in other_levels]
    mine, theirs = np.nonzero((levels[-1][:, :, None] <= other_levels[-1][:, None]).all(axis=0))
    stack = [(len(levels) - 1, len(other_levels) - 1, mine, theirs)]
    while stack:
        height, other_height, mine, theirs = stack.pop()
        if not height and not other_height:
            yield order[mine], other_order[theirs]
        elif len(mine) > _PAIRS_AT_ONCE:
            halves = zip(np.array_split(mine, 2), np.array_split(theirs, 2), strict=True)
            stack += [(height, other_height, *half) for half in halves]
        else:
            if height >= other_height:
                height, mine, theirs = height - 1, np.append(2 * mine, 2 * mine + 1), np.tile(theirs, 2)
            else:
                other_height, mine, theirs = other_height - 1, np.tile(mine, 2), np.append(2 * theirs, 2 * theirs + 1)
            meet = (levels[height].take(mine, axis=1) <= other_levels[other_height].take(theirs, axis=1)).all(axis=0)
            stack.append((height, other_height, mine[meet], theirs[meet]))


def _tree(boxes: Floats, others: int) -> tuple[Ints, list[Floats]]:
    """The order of the leaves, and the levels from them up. A column is a low corner and a negated high one.

    Node i holds nodes 2i and 2i + 1 of the level below. A spare node is NaN, which meets nothing.
    """
    most = max(_FEW, _FEW**2 // max(others, 1))
    order = (
        z_order(np.nan_to_num(boxes, posinf=0.0, neginf=0.0).sum(axis=1))
        if len(boxes) > most
        else np.arange(len(boxes))
    )
    levels = [np.ascontiguousarray(np.hstack([boxes[order, 0], -boxes[order, 1]]).T)]
    while levels[-1].shape[1] > most:
        if levels[-1].shape[1] % 2:
            levels[-1] = np.column_stack([levels[-1], np.full(len(levels[-1]), np.nan)])
        levels.append(np.fmin(levels[-1][:, ::2], levels[-1][:, 1::2]))
    return order, levels


def z_order(points: Floats) -> Ints:
    """Their order along a Morton curve, in which those that are near tend to come together."""
    arms = np.ascontiguousarray(points.T)
    arms = arms - arms.min(axis=1, keepdims=True)
    cells = (arms * ((2**20 - 1) / (arms.max() or 1.0))).astype(np.int64)
    spaced = sum((np.arange(2**10) >> bit & 1) << bit * len(cells) for bit in range(10))
    codes = np.take(spaced, cells >> 10) << 10 * len(cells) | np.take(spaced, cells & 2**10 - 1)
    return np.asarray(np.argsort((codes << np.arange(len(cells))[:, None]).sum(axis=0), kind="stable"))


def nearest_first(
    box: Box,
    others: Sequence[Box] | NDArray[Any],
    exact: Callable[[int], float],
    slack: float = 0.0,
    limit: float = inf,
) -> Iterator[tuple[float, int]]:
    """The `exact` distance and index of each of `others` that could be within `slack` of the nearest, or of `limit`."""
    corners = np.reshape(others, (-1, 2, 3))
    least = np.linalg.norm(np.maximum(np.maximum(corners[:, 0] - box[1], box[0] - corners[:, 1]), 0.0), axis=1)
    for index in np.argsort(least, kind="stable").tolist():
        if least[index] >= limit + slack:
            return
        distance = exact(index)
        limit = min(limit, distance)
        yield distance, index


def around(boxes: Sequence[Box]) -> Box:
    lows, highs = zip(*boxes, strict=True)
    x0, y0, z0 = map(min, zip(*lows, strict=True))
    x1, y1, z1 = map(max, zip(*highs, strict=True))
    return (x0, y0, z0), (x1, y1, z1)


def shared(one: Box, other: Box) -> Box:
    """The box common to two boxes that meet."""
    x0, y0, z0 = map(max, one[0], other[0])
    x1, y1, z1 = map(min, one[1], other[1])
    return (x0, y0, z0), (x1, y1, z1)


def box_gap(box: Box, point: Vec) -> float:
    return hypot(*(max(low - at, at - high, 0.0) for low, high, at in zip(*box, point, strict=True)))
