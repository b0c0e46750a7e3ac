"""Questions about sampled outlines in a plane."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import overlapping

_AT_ONCE = 400_000
_RUN = 128
_SHORT_RUN = 16
_FEW_PAIRS = 10_000
_MANY_LOOPS = 50


def sides_of(loops: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Where each side starts and ends, in x and y."""
    return np.vstack(loops)[:, :2], np.vstack([part for loop in loops for part in (loop[1:], loop[:1])])[:, :2]


def wedge(one: Floats, other: Floats) -> Floats:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def crossing(loops: Sequence[Floats]) -> Floats | None:
    """A point where the loops cross or touch themselves or each other."""
    starts, ends = sides_of(loops)
    steps = ends - starts
    suspects = _suspects(starts, ends)
    for pairs in overlapping(np.minimum(starts, ends)[suspects], np.maximum(starts, ends)[suspects]):
        one, other = suspects[pairs[0]], suspects[pairs[1]]
        apart, turn = starts[other] - starts[one], wedge(steps[one], steps[other])
        with np.errstate(divide="ignore", invalid="ignore"):
            here, there = wedge(apart, steps[other]) / turn, wedge(apart, steps[one]) / turn
        neighbours = (ends[one] == starts[other]).all(axis=1) | (starts[one] == ends[other]).all(axis=1)
        neighbours &= (abs(one - other) == 1) | (len(loops) > 1) | (abs(one - other) == len(starts) - 1)
        met = np.flatnonzero((abs(here - 0.5) <= 0.5 + 1e-9) & (abs(there - 0.5) <= 0.5 + 1e-9) & ~neighbours)
        if len(met):
            return np.asarray(starts[one[met[0]]] + here[met[0]] * steps[one[met[0]]])
    return None


def _suspects(starts: Floats, ends: Floats) -> Ints:
    """The sides that could cross another. A run that heads into one quadrant can meet only the sides of other runs."""
    indices = np.arange(len(starts))
    if len(starts) < 20 * _RUN:
        return indices
    headings = np.sign(ends - starts)
    breaks = ((headings[1:] != headings[:-1]) | (starts[1:] != ends[:-1])).any(axis=1)
    firsts = np.flatnonzero(np.append(True, breaks) | (indices % _RUN == 0))
    counts = np.diff(firsts, append=len(starts))
    lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)
    run_lows, run_highs = np.minimum.reduceat(lows, firsts), np.maximum.reduceat(highs, firsts)
    found = np.zeros(len(starts), bool)
    for pairs in overlapping(run_lows, run_highs):
        for own, other in (pairs, pairs[::-1]):
            for step in range(counts[own].max()):
                own, other = own[counts[own] > step], other[counts[own] > step]
                sides = firsts[own] + step
                found[sides[((lows[sides] <= run_highs[other]) & (run_lows[other] <= highs[sides])).all(axis=1)]] = True
    return np.flatnonzero(found)


def side_distances(points: Floats, starts: Floats, ends: Floats) -> Floats:
    """The distance in x and y from each point to its side. The arguments broadcast together."""
    x, y = (points[..., axis] - starts[..., axis] for axis in (0, 1))
    run, rise = (ends[..., axis] - starts[..., axis] for axis in (0, 1))
    shares = np.clip((x * run + y * rise) / np.maximum(run * run + rise * rise, 1e-300), 0.0, 1.0)
    return np.asarray(np.hypot(x - shares * run, y - shares * rise))


def ray_crosses(points: Floats, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
    """Whether a ray from each point toward +X crosses its side. One from inside crosses an odd number of sides."""
    x, y = (points[..., axis] - starts[..., axis] for axis in (0, 1))
    run, rise = (ends[..., axis] - starts[..., axis] for axis in (0, 1))
    return np.asarray(((y < 0) != (points[..., 1] < ends[..., 1])) & ((run * y > rise * x) == (rise > 0)))


def depths(points: Floats, loops: Sequence[Floats]) -> Floats:
    """How far inside the loops each point lies; negative outside."""
    starts, ends = sides_of(loops)
    if len(points) * len(starts) < _FEW_PAIRS or len(starts) < 4 * _SHORT_RUN:
        return np.concatenate([_depths(batch[:, None], starts, ends) for batch in _batches(points, len(starts))])
    # The sides are sifted in runs, which are whole loops if those are many.
    whole = len(loops) >= _MANY_LOOPS
    firsts = np.cumsum([0, *map(len, loops[:-1])]) if whole else np.arange(0, len(starts), _SHORT_RUN)
    counts = np.diff(firsts, append=len(starts))
    lows, highs = (most.reduceat(most(starts, ends), firsts).T[:, None] for most in (np.minimum, np.maximum))
    found = []
    for batch in _batches(points, 8 * len(firsts)):
        # A run matters if its box is as near as the start of every other, or if a ray may cross it an odd number of
        # times. One from outside a whole loop doesn't.
        places = batch.T[..., None]
        gaps, reaches = np.maximum(lows - places, places - highs).clip(0), starts[firsts].T[:, None] - places
        near = (gaps * gaps).sum(axis=0) <= (reaches * reaches).sum(axis=0).min(axis=1, keepdims=True)
        rows, runs = np.nonzero(near if whole else near | ((gaps[1] == 0) & (places[0] <= highs[0])))
        distances, crossings = np.full(len(batch), np.inf), np.zeros(len(batch), int)
        for pairs in np.array_split(np.arange(len(rows)), 1 + counts[runs].sum() // _AT_ONCE):
            sizes = counts[runs[pairs]]
            offsets = np.cumsum(sizes) - sizes
            sides = np.arange(sizes.sum()) + np.repeat(firsts[runs[pairs]] - offsets, sizes)
            tried = np.repeat(batch[rows[pairs]], sizes, axis=0), starts.take(sides, axis=0), ends.take(sides, axis=0)
            np.minimum.at(distances, rows[pairs], np.minimum.reduceat(side_distances(*tried), offsets))
            np.add.at(crossings, rows[pairs], np.add.reduceat(ray_crosses(*tried), offsets, dtype=int))
        found.append(np.where(crossings % 2, distances, -distances))
    return np.concatenate(found)


def _batches(points: Floats, work_per_point: int) -> list[Floats]:
    return np.array_split(points[:, :2], 1 + len(points) * work_per_point // _AT_ONCE)


def _depths(points: Floats, starts: Floats, ends: Floats) -> Floats:
    distances = side_distances(points, starts, ends).min(axis=1)
    return np.asarray(np.where(ray_crosses(points, starts, ends).sum(axis=1) % 2, distances, -distances))


def deepest(loops: Sequence[Floats]) -> tuple[float, Floats]:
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


def chord_error(loops: Sequence[Floats]) -> float:
    """A bound on how far the true outlines lie from their samples: nothing, where every turn is a corner."""
    starts, ends = sides_of(loops)
    steps = ends - starts
    lasts = np.cumsum([len(loop) for loop in loops]) - 1
    following = np.roll(steps, -1, axis=0)
    following[lasts] = steps[np.append(0, lasts[:-1] + 1)]
    turns = np.abs(np.arctan2(wedge(steps, following), (steps * following).sum(axis=1)))
    return float((np.minimum(norms(steps), 4 * norms(following)) * turns * (turns < 0.1)).max() / 4)


def spread(points: Floats, most: int) -> Floats:
    """At most that many of the points, evenly spread."""
    return points[:: 1 + len(points) // most]
