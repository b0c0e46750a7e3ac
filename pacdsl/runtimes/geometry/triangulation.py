"""Filling flat regions with triangles, in near linear time however many holes they have."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain

import manifold3d
import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.mesh import among
from pacdsl.runtimes.geometry.polygons import wedge

# Ear clipping costs about loops × points. Past this product, a Delaunay triangulation is quicker.
_CLIPPING_BUDGET = 2_000_000


def filled(points: Floats, loops: Sequence[Sequence[int]], clockwise: bool = False) -> Ints:
    """Triangles over the region to the left of each loop of indices into `points`, or to the right if `clockwise`.

    They turn the same way. No point of a loop is left out, and no other is used.
    """
    if clockwise:
        return filled(points, [loop[::-1] for loop in loops])[:, ::-1]
    if len(loops) * sum(map(len, loops)) <= _CLIPPING_BUDGET:
        return _by_clipping(points, loops)
    starts = np.fromiter(chain.from_iterable(loops), np.int64)
    ends = np.fromiter(chain.from_iterable((*loop[1:], loop[0]) for loop in loops), np.int64)
    # The two ends of a perforated plate are one region, which is put in an order that doesn't tell them apart.
    rounded, used = np.round(points, 7) + 0.0, np.unique(starts)
    order, rank = used[np.lexsort(rounded[used].T)], np.empty(len(points), np.int64)
    rank[order] = np.arange(len(order))
    sides = np.sort(rank[starts] << 32 | rank[ends])
    triangles = order[_large_region(rounded[order].tobytes(), sides.tobytes())]
    areas = _turn(*points[triangles.T])
    # Loops that touch or cross can mislead it, and then some triangles fold over.
    return _by_clipping(points, loops) if -areas[areas < 0].sum() > 1e-9 * areas.sum() else triangles


@lru_cache(maxsize=2)
def _large_region(points: bytes, sides: bytes) -> Ints:
    codes = np.frombuffer(sides, np.int64)
    return _by_delaunay(np.frombuffer(points).reshape(-1, 2).copy(), codes >> 32, codes & 0xFFFFFFFF)


def with_inner_points(points: Floats, starts: Ints, ends: Ints) -> Ints:
    """Well-shaped triangles over the region to the left of these sides. They may use any other points that are in it.

    Raises ArithmeticError if the sides cross or touch so that no such triangles are found.
    """
    triangles = _by_delaunay(points, starts, ends)
    areas, count = _turn(*points[triangles.T]), len(points)
    sides, following = triangles.ravel(), triangles[:, [1, 2, 0]].ravel()
    # Every side must be met by one that runs the other way, in a triangle or from beyond the border.
    sides, following = np.concatenate([sides, ends]), np.concatenate([following, starts])
    closed = np.array_equal(np.sort(sides * count + following), np.sort(following * count + sides))
    if not closed or -areas[areas < 0].sum() > 1e-6 * areas.sum():
        raise ArithmeticError("the border crosses itself")
    return triangles


def fan_folds(polygons: Floats) -> NDArray[np.bool_]:
    """For polygons in space, as (count, corners, 3), whether the triangles from the first corner of each fold over."""
    spokes = polygons[:, 1:] - polygons[:, :1]
    normals = np.cross(spokes[:, :-1], spokes[:, 1:])
    whole = normals.sum(axis=1, keepdims=True)
    return np.asarray((np.vecdot(normals, whole) < -1e-9 * np.vecdot(whole, whole)).any(axis=1))


def closed_loops(runs: Iterable[Sequence[int]]) -> list[list[int]]:
    """Joins runs of indices head to tail. A loop doesn't repeat its first index at its end."""
    starting: dict[int, list[Sequence[int]]] = {}
    for run in runs:
        starting.setdefault(run[0], []).append(run)
    loops = []
    for first, waiting in starting.items():
        while waiting:
            loop = list(waiting.pop())
            while loop[-1] != first and starting.get(loop[-1]):
                loop += starting[loop[-1]].pop()[1:]
            loops.append(loop[:-1] if loop[-1] == first else loop)
    return loops


def _turn(a: Floats, b: Floats, c: Floats) -> Floats:
    """Twice the area of a triangle, positive if it runs counter-clockwise."""
    return wedge(b - a, c - a)


def _by_clipping(points: Floats, loops: Sequence[Sequence[int]]) -> Ints:
    indices = [np.array(loop) for loop in loops if len(loop) > 2]
    if not indices:
        return np.empty((0, 3), np.int64)
    triangles = manifold3d.triangulate([points[loop] for loop in indices], allow_convex=False)
    found: Ints = np.concatenate(indices)[triangles]
    return found


def _by_delaunay(points: Floats, starts: Ints, ends: Ints) -> Ints:
    """Keeps the Delaunay triangles that lie inside the region, and clips ears from the small gaps that remain."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import Delaunay, QhullError

    count = len(points)
    # Qhull is several times slower on points that share a circle exactly.
    shaken = points - points.mean(axis=0)
    shaken += np.random.default_rng(0).uniform(-1e-9, 1e-9, shaken.shape) * np.ptp(shaken)
    try:
        delaunay = Delaunay(shaken, qhull_options="Qbb Qz Q12 Q5")
    except QhullError as error:
        raise ArithmeticError("the points are in a line") from error
    triangles, across = delaunay.simplices.astype(np.int64), delaunay.neighbors
    # Side k lies opposite corner k, as does neighbour k. A directed side is coded as start × count + end.
    sides = triangles[:, [1, 2, 0]] * count + triangles[:, [2, 0, 1]]
    border, border_back = starts * count + ends, ends * count + starts
    on_border, on_back = among(sides, border), among(sides, border_back)

    missing = ~among(border, sides[on_border]) & ~among(border_back, sides[on_back])
    crossed = _crossed(shaken, triangles, across, starts[missing], ends[missing])
    rows, columns = np.nonzero(~(on_border | on_back) & (across >= 0) & ~crossed[:, None] & ~crossed[across])
    links = coo_array((np.ones(len(rows), bool), (rows, across[rows, columns])), shape=(len(triangles),) * 2)
    patches = connected_components(links, directed=False)[1]
    inside = np.isin(patches, patches[on_border.any(axis=1)]) & ~crossed

    bare = border[~among(border, sides[on_border & inside[:, None]])]
    rim = sides[inside[:, None] & ~on_border & ((across < 0) | ~inside[across])]
    gaps = np.concatenate([np.stack(np.divmod(bare, count), axis=1), np.stack(np.divmod(rim, count)[::-1], axis=1)])
    return np.concatenate([triangles[inside], _by_clipping(points, closed_loops(gaps.tolist()))])


def _crossed(points: Floats, triangles: Ints, across: Ints, starts: Ints, ends: Ints) -> np.ndarray:
    """Marks the triangles that these segments run through, walking along all of them in step."""
    crossed = np.zeros(len(triangles), bool)
    order = np.argsort(triangles.ravel())
    first, last = (np.searchsorted(triangles.ravel()[order], starts, side) for side in ("left", "right"))
    segment = np.repeat(np.arange(len(starts)), last - first)
    current = order[np.arange(len(segment)) + (last - np.cumsum(last - first))[segment]] // 3
    while len(segment):
        corners = triangles[current]
        start, end = starts[segment, None], ends[segment, None]
        sides = _turn(points[start], points[end], points[corners])
        # A segment leaves through the side that runs from its right to its left.
        leaves = (sides[:, [1, 2, 0]] < 0) & (sides[:, [2, 0, 1]] > 0)
        crossed[current[leaves.any(axis=1)]] = True
        rows, columns = np.nonzero(leaves & (across[current] >= 0))
        segment, current = segment[rows], across[current[rows], columns]
        crossed[current] = True
        going = (triangles[current] != ends[segment, None]).all(axis=1)
        segment, current = segment[going], current[going]
    return crossed
