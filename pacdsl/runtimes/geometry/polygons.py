"""Questions about sampled outlines in a plane."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.samples import Array, norms

Indices = NDArray[np.int64]
_AT_ONCE = 400_000


def sides_of(loops: Sequence[Array]) -> tuple[Array, Array]:
    """Where each side starts and ends, in x and y."""
    return np.vstack(loops)[:, :2], np.vstack([part for loop in loops for part in (loop[1:], loop[:1])])[:, :2]


def wedge(one: Array, other: Array) -> Array:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def overlapping(lows: Array, highs: Array) -> Iterator[tuple[Indices, Indices]]:
    """Each pair of boxes that meet, once, in batches of a bounded size."""
    axis = int(np.argmax(np.ptp(lows, axis=0) / ((highs - lows).mean(axis=0) + 1e-12)))
    order = np.argsort(lows[:, axis])
    counts = np.searchsorted(lows[order, axis], highs[order, axis], "right") - np.arange(1, len(order) + 1)
    batches = np.flatnonzero(np.diff(np.cumsum(counts) // _AT_ONCE)) + 1
    for rows in np.split(np.arange(len(order)), batches):
        firsts = np.repeat(rows, counts[rows])
        steps = np.arange(len(firsts)) - np.repeat(np.cumsum(counts[rows]) - counts[rows], counts[rows])
        one, other = order[firsts], order[firsts + 1 + steps]
        meet = ((lows[one] <= highs[other]) & (lows[other] <= highs[one])).all(axis=1)
        yield one[meet], other[meet]


def crossing(loops: Sequence[Array]) -> Array | None:
    """A point where the loops cross or touch themselves or each other."""
    starts, ends = sides_of(loops)
    steps = ends - starts
    for one, other in overlapping(np.minimum(starts, ends), np.maximum(starts, ends)):
        apart, turn = starts[other] - starts[one], wedge(steps[one], steps[other])
        with np.errstate(divide="ignore", invalid="ignore"):
            here, there = wedge(apart, steps[other]) / turn, wedge(apart, steps[one]) / turn
        neighbours = (ends[one] == starts[other]).all(axis=1) | (starts[one] == ends[other]).all(axis=1)
        neighbours &= (abs(one - other) == 1) | (len(loops) > 1) | (abs(one - other) == len(starts) - 1)
        met = np.flatnonzero((abs(here - 0.5) <= 0.5 + 1e-9) & (abs(there - 0.5) <= 0.5 + 1e-9) & ~neighbours)
        if len(met):
            return np.asarray(starts[one[met[0]]] + here[met[0]] * steps[one[met[0]]])
    return None


def depths(points: Array, loops: Sequence[Array]) -> Array:
    """How far inside the loops each point lies; negative outside."""
    if len(loops) < 50:
        return _depths(points, loops)
    lows, highs, members = np.array([(loop.min(axis=0), loop.max(axis=0), loop[0]) for loop in loops])[
        ..., :2
    ].swapaxes(0, 1)
    found = []
    for point in points[:, :2]:
        near = norms(point - np.clip(point, lows, highs)) <= norms(members - point).min()
        found.append(_depths(point[None], [loops[index] for index in np.flatnonzero(near).tolist()])[0])
    return np.array(found)


def _depths(points: Array, loops: Sequence[Array]) -> Array:
    starts, ends = sides_of(loops)
    steps = ends - starts
    squares = np.maximum((steps * steps).sum(axis=1), 1e-300)
    found = []
    for batch in np.array_split(points[:, :2], 1 + len(points) * len(starts) // _AT_ONCE):
        x, y = batch[:, :1] - starts[:, 0], batch[:, 1:] - starts[:, 1]
        shares = np.clip((x * steps[:, 0] + y * steps[:, 1]) / squares, 0.0, 1.0)
        distances = np.hypot(x - shares * steps[:, 0], y - shares * steps[:, 1]).min(axis=1)
        level = (y < 0) != (batch[:, 1:] < ends[:, 1])
        passes = level & ((steps[:, 0] * y > steps[:, 1] * x) == (steps[:, 1] > 0))
        found.append(np.where(passes.sum(axis=1) % 2, distances, -distances))
    return np.concatenate(found)


def deepest(loops: Sequence[Array]) -> tuple[float, Array]:
    """The radius and centre of the largest disc inside the loops, found by quartering the cells that could hold it."""
    low, high = np.vstack(loops)[:, :2].min(axis=0), np.vstack(loops)[:, :2].max(axis=0)
    cells, half = (low + high)[None] / 2, (high - low).max() / 2
    best, centre = 0.0, cells[0]
    for _ in range(26):
        found = depths(cells, loops)
        if found.max() > best:
            best, centre = float(found.max()), cells[found.argmax()]
        hopeful = np.argsort(-found)[: min(64, int((found + 1.42 * half >= best).sum()) or 1)]
        half /= 2
        cells = (cells[hopeful, None] + half * np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])).reshape(-1, 2)
    return best, centre


def chord_error(loops: Sequence[Array]) -> float:
    """A bound on how far the true outlines lie from their samples: nothing, where every turn is a corner."""
    starts, ends = sides_of(loops)
    steps = ends - starts
    following = np.vstack(
        [np.roll(each, -1, axis=0) for each in np.split(steps, np.cumsum([len(each) for each in loops])[:-1])]
    )
    turns = np.abs(np.arctan2(wedge(steps, following), (steps * following).sum(axis=1)))
    return float((np.minimum(norms(steps), 4 * norms(following)) * turns * (turns < 0.1)).max() / 4)


def spread(points: Array, most: int) -> Array:
    """At most that many of the points, evenly spread."""
    return points[:: 1 + len(points) // most]
