"""Finding what is near what, by bounding boxes, without trying every pair."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.arrays import Floats, Ints

Box = tuple[Vec, Vec]

_PAIRS_AT_ONCE = 4096
_PAIRS_IN_A_BATCH = 400_000


def meeting(these: Sequence[Box], those: Sequence[Box], margin: float = 0.0) -> list[tuple[int, int]]:
    """The index pairs, in order, of boxes that come within `margin` on every axis. A point is the box (p, p)."""
    if not len(these) or not len(those):
        return []
    first = np.array(these, float) + np.array([[-margin], [margin]])
    batches = _meeting_batches(first, np.array(those, float))
    return sorted(pair for mine, theirs in batches for pair in zip(mine.tolist(), theirs.tolist(), strict=True))


def overlapping(lows: Floats, highs: Floats) -> Iterator[tuple[Ints, Ints]]:
    """Each pair of these boxes that meet, once, in batches of a bounded size. They may have any dimension."""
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
    """Halves the first boxes until few of the second are near each part."""
    stack = [(np.arange(len(first)), np.arange(len(second)))]
    while stack:
        mine, theirs = stack.pop()
        a, b = first[mine], second[theirs]
        near = _overlap(b, np.array([a[:, 0].min(axis=0), a[:, 1].max(axis=0)]))
        theirs, b = theirs[near], b[near]
        if len(mine) == 1 or len(mine) * len(theirs) <= _PAIRS_AT_ONCE:
            rows, columns = np.nonzero(_overlap(a[:, None], b[None]))
            yield mine[rows], theirs[columns]
        else:
            centres = a.sum(axis=1)
            order = np.argsort(centres[:, np.ptp(centres, axis=0).argmax()])
            stack += [(half, theirs) for half in np.array_split(mine[order], 2)]


def _overlap(a: NDArray[Any], b: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(((a[..., 0, :] <= b[..., 1, :]) & (b[..., 0, :] <= a[..., 1, :])).all(axis=-1))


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
