"""A bounding volume hierarchy of triangles in double precision, and the nearest points of two sets of them."""

from __future__ import annotations

from math import inf

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.boxes import z_order

_BRANCHES = 8
_BATCH = 20_000


class TriangleTree:
    """`corners` is (count, 3, 3). A point or a straight piece may stand in it as a triangle with no area."""

    def __init__(self, corners: Floats) -> None:
        a, b, c = corners[:, 0], corners[:, 1], corners[:, 2]
        lows, highs = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        self.corners, self._order = corners, z_order(lows + highs)
        # The first level has a box for each triangle, and the last has one box.
        self._levels = [(lows[self._order], highs[self._order])]
        while len((level := self._levels[-1])[0]) > 1:
            starts = np.arange(0, len(level[0]), _BRANCHES)
            self._levels.append((np.minimum.reduceat(level[0], starts), np.maximum.reduceat(level[1], starts)))

    def meeting(self, lows: Floats, highs: Floats) -> tuple[Ints, Ints]:
        """Pairs of one of these boxes and a triangle whose box meets it."""
        asked, nodes = np.arange(len(lows)), np.zeros(len(lows), np.int64)
        for level in reversed(range(len(self._levels))):
            low, high = self._levels[level]
            near = ((low[nodes] <= highs[asked]) & (lows[asked] <= high[nodes])).all(axis=1)
            asked, nodes = asked[near], nodes[near]
            if level:
                nodes, asked = self._children(level, nodes, asked)
        return asked, self._order[nodes]

    def nearest(self, other: TriangleTree) -> tuple[Floats, Floats]:
        """A point of each, with the least distance between them."""
        least, best = inf, (self.corners[0, 0], other.corners[0, 0])
        root = np.zeros(1, np.int64)
        waiting = [(len(self._levels) - 1, len(other._levels) - 1, root, root)]
        while waiting:
            level, other_level, mine, theirs = waiting.pop()
            (low, high), (bottom, top) = self._levels[level], other._levels[other_level]
            apart = norms(np.maximum(np.maximum(low[mine] - top[theirs], bottom[theirs] - high[mine]), 0))
            near = np.argsort(apart)[: np.count_nonzero(apart < least - 1e-9)]
            if not len(near):
                continue
            mine, theirs = mine[near], theirs[near]
            # Above the leaves, the first triangles of a few pairs give a bound to prune with.
            tried = slice(16 if level or other_level else None)
            here, there = _nearest_points(self._first(level, mine[tried]), other._first(other_level, theirs[tried]))
            distances = norms(here - there)
            if distances[at := distances.argmin()] < least:
                least, best = distances[at], (here[at], there[at])
            if level > other_level:
                level, (mine, theirs) = level - 1, self._children(level, mine, theirs)
            elif other_level:
                other_level, (theirs, mine) = other_level - 1, other._children(other_level, theirs, mine)
            else:
                continue
            for start in reversed(range(0, len(mine), _BATCH)):
                waiting.append((level, other_level, mine[start : start + _BATCH], theirs[start : start + _BATCH]))
        return best

    def _first(self, level: int, nodes: Ints) -> Floats:
        return np.asarray(self.corners[self._order[nodes * _BRANCHES**level]])

    def _children(self, level: int, nodes: Ints, partners: Ints) -> tuple[Ints, Ints]:
        children = (nodes[:, None] * _BRANCHES + np.arange(_BRANCHES)).ravel()
        real = children < len(self._levels[level - 1][0])
        return children[real], np.repeat(partners, _BRANCHES)[real]


def _share(part: Floats, whole: Floats) -> Floats:
    """The quotient kept within 0..1, and 0 where there is none."""
    return np.asarray(np.clip(part / np.where(whole == 0, inf, whole), 0, 1))[..., None]


def nearest_in(triangles: Floats, points: Floats) -> Floats:
    """Each triangle's nearest point to the point that goes with it."""
    sides, offsets = triangles[:, [1, 2, 0]] - triangles, points[:, None] - triangles
    on_sides = triangles + sides * _share(np.vecdot(offsets, sides), np.vecdot(sides, sides))
    on_rim = on_sides[np.arange(len(points)), norms(on_sides - points[:, None]).argmin(axis=1)]
    normals = np.cross(sides[:, 0], sides[:, 1])
    over = np.asarray(np.vecdot(np.cross(sides, offsets), normals[:, None]).min(axis=1) > 0)
    heights = np.vecdot(offsets[:, 0], normals) / np.where(over, np.vecdot(normals, normals), 1.0)
    return np.asarray(np.where(over[:, None], points - normals * heights[:, None], on_rim))


def _nearest_points(these: Floats, those: Floats) -> tuple[Floats, Floats]:
    """For pairs of triangles. The nearest points are at a corner, where a side pierces a face, or on two sides."""
    if (those == those[:, :1]).all():
        return nearest_in(these, those[:, 0]), those[:, 0]
    candidates = np.concatenate([these, _toward(these, those), _toward(those, these), those], axis=1)
    count = candidates.shape[1]
    there = nearest_in(np.repeat(those, count, axis=0), candidates.reshape(-1, 3))
    here = nearest_in(np.repeat(these, count, axis=0), there)
    best = np.arange(len(these)) * count + norms(here - there).reshape(-1, count).argmin(axis=1)
    return here[best], there[best]


def _toward(these: Floats, those: Floats) -> Floats:
    """The points of these triangles' sides that are nearest to the planes of those, and to the lines of their sides."""
    sides, others = these[:, [1, 2, 0]] - these, those[:, [1, 2, 0]] - those
    # The plane through the other side and the two lines' common normal crosses a side at its nearest point.
    across = np.cross(others[:, None], np.cross(sides[:, :, None], others[:, None]))
    facing = np.broadcast_to(np.cross(others[:, 0], others[:, 1])[:, None, None], (len(these), 3, 1, 3))
    normals = np.concatenate([across, facing], axis=2)
    offsets = those[:, None, [0, 1, 2, 0]] - these[:, :, None]
    shares = _share(np.vecdot(offsets, normals), np.vecdot(sides[:, :, None], normals))
    return np.asarray(these[:, :, None] + sides[:, :, None] * shares).reshape(len(these), -1, 3)
