"""Questions about sampled outlines in a plane."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import overlapping, z_order

_AT_ONCE = 400_000
_RUN = 128
_SHORT_RUN = 16
_FEW_SIDES, _FEW_PAIRS = 200, 20_000
_MANY_LOOPS = 50
_GROUP = 128


def sides_of(loops: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Where each side starts and ends, in x and y."""
    return np.vstack(loops)[:, :2], np.vstack([part for loop in loops for part in (loop[1:], loop[:1])])[:, :2]


def wedge(one: Floats, other: Floats) -> Floats:
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def polygon_area(loop: Floats) -> float:
    """The area inside a loop, seen from +Z. It is negative if the loop runs clockwise."""
    spokes = loop - loop[0]
    return float(wedge(spokes[:-1], spokes[1:]).sum()) / 2


def part_above(polygon: Sequence[tuple[float, float]], heights: Sequence[float]) -> list[tuple[float, float]]:
    """The part of a convex polygon that is above a line, given each corner's height."""
    kept = []
    for index, (corner, height) in enumerate(zip(polygon, heights, strict=True)):
        (x, y), before = polygon[index - 1], heights[index - 1]
        if before * height < 0:
            share = before / (before - height)
            kept.append((x + share * (corner[0] - x), y + share * (corner[1] - y)))
        if height >= 0:
            kept.append(corner)
    return kept


def crossing_shares(starts: Floats, ends: Floats, other_starts: Floats, other_ends: Floats) -> tuple[Floats, Floats]:
    """How far along each of two sides their lines cross. The shares aren't finite if they are parallel."""
    step, other_step, apart = ends - starts, other_ends - other_starts, other_starts - starts
    with np.errstate(divide="ignore", invalid="ignore"):
        return wedge(apart, other_step) / wedge(step, other_step), wedge(apart, step) / wedge(step, other_step)


def crossing(loops: Sequence[Floats]) -> Floats | None:
    """A point where the loops cross or touch themselves or each other."""
    starts, ends = sides_of(loops)
    steps = ends - starts
    suspects = _suspects(starts, ends)
    for pairs in overlapping(np.minimum(starts, ends)[suspects], np.maximum(starts, ends)[suspects]):
        one, other = suspects[pairs[0]], suspects[pairs[1]]
        here, there = crossing_shares(starts[one], ends[one], starts[other], ends[other])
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
    if len(points) * len(starts) < _FEW_PAIRS or len(starts) < _FEW_SIDES or not np.isfinite(points).all():
        found = []
        for batch in np.array_split(points[:, None, :2], 1 + len(points) * len(starts) // _AT_ONCE):
            distances = side_distances(batch, starts, ends).min(axis=1)
            found.append(np.where(ray_crosses(batch, starts, ends).sum(axis=1) % 2, distances, -distances))
        return np.concatenate(found)
    # The sides are sifted in runs, which are whole loops if those are many.
    whole = len(loops) >= _MANY_LOOPS
    firsts = np.cumsum([0, *map(len, loops[:-1])]) if whole else np.arange(0, len(starts), _SHORT_RUN)
    counts = np.diff(firsts, append=len(starts))
    lows, highs = (most.reduceat(most(starts, ends), firsts) for most in (np.minimum, np.maximum))
    runs = np.array([lows.T, highs.T, starts[firsts].T])
    distances, crossings = np.full(len(points), np.inf), np.zeros(len(points), int)
    # Points that are near each other share a first sifting of the runs.
    for group in np.array_split(z_order(points[:, :2]), 1 + len(points) // _GROUP):
        places = points[group, :2].T[..., None]
        (kept,) = np.nonzero(_matter(runs, places.min(axis=1)[:, None], places.max(axis=1)[:, None], whole)[0])
        rows, columns = np.nonzero(_matter(runs[..., kept], places, places, whole))
        rows, near = group[rows], kept[columns]
        for pairs in np.array_split(np.arange(len(rows)), min(len(rows), 1 + counts[near].sum() // _AT_ONCE)):
            sizes = counts[near[pairs]]
            offsets = np.cumsum(sizes) - sizes
            sides = np.arange(sizes.sum()) + np.repeat(firsts[near[pairs]] - offsets, sizes)
            tried = np.repeat(points[rows[pairs], :2], sizes, axis=0), starts.take(sides, 0), ends.take(sides, 0)
            np.minimum.at(distances, rows[pairs], np.minimum.reduceat(side_distances(*tried), offsets))
            np.add.at(crossings, rows[pairs], np.add.reduceat(ray_crosses(*tried), offsets, dtype=int))
    return np.where(crossings % 2, distances, -distances)


def _matter(runs: Floats, lows: Floats, highs: Floats, whole: bool) -> NDArray[np.bool_]:
    """For each box and each run of sides, whether the run can bear on the depth of a point in the box.

    `runs` has their low corners, their high ones and their starts. A run matters if it may be as near as the start of
    every other, or if a ray may cross it an odd number of times, which one from outside a `whole` loop doesn't.
    """
    run_lows, run_highs, starts = runs[:, :, None]
    gaps = np.maximum(run_lows - highs, lows - run_highs).clip(0)
    reaches = np.maximum(starts - lows, highs - starts)
    near = (gaps * gaps).sum(axis=0) <= (reaches * reaches).sum(axis=0).min(axis=1, keepdims=True)
    return np.asarray(near if whole else near | ((gaps[1] == 0) & (lows[0] <= run_highs[0])))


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
