"""Meshing a region of a surface's (u, v): a lattice as fine as its bends need, refined where it strays."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms, unit
from pacdsl.runtimes.geometry.mesh import side_codes
from pacdsl.runtimes.geometry.triangulation import with_inner_points
from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.occt.mesh.refine import halved
from pacdsl.runtimes.occt.mesh.strips import cell_triangles, framed, sides_of_rectangle
from pacdsl.runtimes.occt.surface_points import Evaluator, lattice

# As shares of the chord: what the lattice aims at, and the most that a side or a triangle's middle may stray.
_AIM, _SIDE, _MIDDLE = 0.72, 0.85, 0.9
_LONGEST_CELL = 4
_GREEDY_ROUNDS, _ROUNDS = 4, 20
_MOST_POINTS = 2_000_000

Loops = Sequence[Sequence[int]]
OnGrid = Callable[[Floats, Floats], tuple[Floats, Floats]]


class Lattice:
    """Its methods raise ArithmeticError where this way of meshing doesn't suit the face."""

    def __init__(
        self,
        evaluate: Evaluator,
        knots: Sequence[Sequence[float]],
        chord: float,
        angle: float,
        on_grid: OnGrid | None = None,
    ) -> None:
        """`on_grid` is a quicker way to evaluate every pair of some us and vs."""
        self._evaluate, self._chord = evaluate, chord
        self._stations = [np.array(spread(row, 2 + (len(row) < 30), 12)) for row in knots]
        # A pole has no normal, so the outermost samples are taken just within the bounds.
        us, vs = (np.clip(row, row[0] + 1e-6 * np.ptp(row), row[-1] - 1e-6 * np.ptp(row)) for row in self._stations)
        samples = on_grid(us, vs) if on_grid else evaluate(lattice(us, vs))
        points, normals = (table.reshape(len(us), len(vs), 3) for table in samples)
        needs, lengths = _cells_needed(points, unit(normals), _AIM * chord, 2 * angle)
        self._counts = np.array([math.ceil(need.sum()) for need in needs])
        if self._counts.prod() > _MOST_POINTS:
            raise ArithmeticError("the face is too intricate")
        # Cells are spread a little even where there is no bend, so that the lattice has no fold.
        marks = [np.cumsum([0, *(need + 0.05 * need.mean())]) for need in needs]
        self._marks = [row * count / row[-1] for row, count in zip(marks, self._counts, strict=True)]
        sizes = lengths / self._counts
        self._stretch = np.maximum(1, sizes / (_LONGEST_CELL * sizes[::-1] + 1e-300))

    def in_cells(self, places: Floats) -> Floats:
        """The places in a measure by which the lattice's points are the whole numbers."""
        return np.stack([np.interp(places[:, axis], self._stations[axis], self._marks[axis]) for axis in (0, 1)], 1)

    def fill(self, places: Floats, twins: Ints, loops: Loops) -> tuple[Floats, Ints]:
        """As `CurvedFace.fill`, but it gives the inner points' places."""
        border = self.in_cells(places)
        sides = sides_of_rectangle(border, loops[0], self._counts) if len(loops) == 1 else None
        inner, triangles = framed(border, sides, self._counts) if sides else self._trimmed(border, loops)
        added = np.stack([np.interp(inner[:, axis], self._marks[axis], self._stations[axis]) for axis in (0, 1)], 1)
        places, triangles = self._refined(np.concatenate([places, added]), triangles, twins)
        return places[len(border) :], triangles

    def _trimmed(self, border: Floats, loops: Loops) -> tuple[Floats, Ints]:
        """Whole cells are cut in two, and a Delaunay triangulation fills the margin between them and the border."""
        starts = np.concatenate(loops)
        ends = np.concatenate([[*loop[1:], loop[0]] for loop in loops])
        clear = self._well_within(border[starts], border[ends])
        inner = np.argwhere(clear).astype(np.float64)
        numbers = len(border) - 1 + np.cumsum(clear).reshape(clear.shape)
        whole = cell_triangles(numbers, clear[:-1, :-1] & clear[1:, :-1] & clear[:-1, 1:] & clear[1:, 1:])
        _, first, uses = np.unique(side_codes(whole), return_index=True, return_counts=True)
        bare = first[uses == 1]
        starts, ends = np.append(starts, whole[:, [1, 2, 0]].ravel()[bare]), np.append(ends, whole.ravel()[bare])
        needed = np.ones(len(border) + len(inner), bool)
        needed[whole] = False
        needed[starts] = True
        rank, points = np.cumsum(needed) - 1, np.concatenate([border, inner])[needed] * self._stretch
        triangles = np.concatenate([whole, np.flatnonzero(needed)[with_inner_points(points, rank[starts], rank[ends])]])
        used = np.arange(len(needed)) < len(border)
        used[triangles] = True
        return inner[used[len(border) :]], (np.cumsum(used) - 1)[triangles]

    def _well_within(self, starts: Floats, ends: Floats) -> NDArray[np.bool_]:
        """For each point of the lattice, whether it is within the border and not near a side of it."""
        steps = np.ceil(3 * norms(ends - starts)).astype(np.int64) + 1
        sides = np.repeat(np.arange(len(steps)), steps)
        shares = (np.arange(len(sides)) - (np.cumsum(steps) - steps)[sides]) / steps[sides]
        samples = starts[sides] + shares[:, None] * (ends - starts)[sides]
        following = np.roll(samples, -1, axis=0)
        following[np.cumsum(steps) - 1] = ends
        # Along each row, the winding number changes where a step of the border crosses it.
        here, there = np.floor(samples[:, 1]).astype(np.int64), np.floor(following[:, 1]).astype(np.int64)
        columns, rows = np.rint(samples).astype(np.int64).T
        windings = np.zeros(self._counts + 1, np.int64)
        np.add.at(windings, (columns, np.maximum(here, there)), here - there)
        clear = np.zeros(self._counts + 1, bool)
        clear[1:-1, 1:-1] = np.cumsum(windings, axis=0)[1:-1, 1:-1] > 0
        clear[columns, rows] = False
        return clear

    def _refined(self, places: Floats, triangles: Ints, twins: Ints) -> tuple[Floats, Ints]:
        """Halves inner sides until every triangle is within the chord."""
        points = self._evaluate(places)[0]
        has_twins = (twins != np.arange(len(twins))).any()
        strays = np.empty(0)
        known = np.empty(0, np.int64)
        for attempt in range(_ROUNDS):
            codes, sides, uses = np.unique(side_codes(triangles), return_inverse=True, return_counts=True)
            sides, fresh = sides.reshape(-1, 3), ~np.isin(codes, known, assume_unique=True)
            old, strays = strays[np.searchsorted(known, codes[~fresh])], np.empty(len(codes))
            middles, normals = self._evaluate(_middles(places, codes[fresh]))
            strays[fresh] = ((middles - _middles(points, codes[fresh])) * unit(normals)).sum(axis=1) / self._chord
            strays[~fresh], known = old, codes
            inner = np.where(uses == 2, np.abs(strays), 0.0)
            # No halving brings a triangle nearer than its side on the border is.
            allowed = 1.02 * (np.abs(strays) - inner)[sides].max(axis=1)
            limits = np.full(len(codes), _SIDE)
            np.maximum.at(limits, sides[allowed > _SIDE], allowed[allowed > _SIDE, None])
            # Where a surface is quadratic, a triangle's middle strays by 4/9 of what its sides do together.
            loose = sides[np.abs(strays[sides].sum(axis=1)) * 4 / 9 > np.maximum(_MIDDLE, allowed)]
            worst = loose[np.arange(len(loose)), inner[loose].argmax(axis=1)]
            chosen = codes[np.union1d(np.flatnonzero(inner > limits), worst[inner[worst] > 0])]
            if len(chosen) and attempt >= _GREEDY_ROUNDS:
                # On a saddle, halving the worst side can go round in circles. Halving the longest can't.
                cells, loose = self.in_cells(places), sides[np.isin(codes, chosen)[sides].any(axis=1)]
                lengths = norms(cells[codes[loose] >> 32] - cells[codes[loose] & 0xFFFFFFFF]) * (uses[loose] == 2)
                chosen = np.union1d(chosen, codes[loose[np.arange(len(loose)), lengths.argmax(axis=1)]])
            if not len(chosen) and has_twins:
                chosen = codes[np.intersect1d(sides[_pinched(triangles, twins)], np.flatnonzero(uses == 2))]
            if not len(chosen):
                return places, triangles
            if len(points) > _MOST_POINTS:
                break
            added = _middles(places, chosen)
            triangles = halved(triangles, chosen, len(points))
            places, points = np.concatenate([places, added]), np.concatenate([points, self._evaluate(added)[0]])
        raise ArithmeticError("the triangles don't settle onto the face")


def _pinched(triangles: Ints, twins: Ints) -> NDArray[np.bool_]:
    """The sides that more than two triangles share, once twins are one point."""
    joined = np.concatenate([twins, np.arange(len(twins), triangles.max() + 1)])[triangles]
    codes = side_codes(joined)
    ordered = np.sort(codes[(joined != joined[:, [1, 2, 0]]).all(axis=1)].ravel())
    return np.isin(codes, ordered[2:][ordered[2:] == ordered[:-2]])


def _middles(table: Floats, codes: Ints) -> Floats:
    return np.asarray((table[codes >> 32] + table[codes & 0xFFFFFFFF]) / 2)


def _cells_needed(points: Floats, normals: Floats, chord: float, angle: float) -> tuple[list[Floats], Floats]:
    """For u and for v: into how many cells each step of a grid of samples should be divided, and the mean length."""

    def differences(grid: Floats) -> Floats:
        down, across = grid[1:] - grid[:-1], grid[:, 1:] - grid[:, :-1]
        return np.array([down[:, 1:] + down[:, :-1], across[1:] + across[:-1]]) / 2

    # The first index of these is the direction.
    steps, tilts = differences(points), differences(normals)
    bends, twists = (np.abs(np.einsum("...i,...i", tilt, steps)) for tilt in (tilts, tilts[::-1]))
    lengths = norms(steps)
    # A cell's diagonal strays by both bends and the twist, and the two directions share that.
    ratios = lengths / np.maximum(lengths[::-1], 1e-12)
    cells = np.sqrt((bends + twists * ratios + np.minimum(bends, bends[::-1] * ratios**2)) / (8 * chord))
    veers = norms(np.array([np.gradient(ways, axis=axis) for axis, ways in enumerate(unit(steps))]))
    down, across = np.maximum(cells, np.maximum(norms(tilts), veers) / angle)
    # A sharp bend in a few places is left to refinement.
    needs = [np.minimum(rows.max(axis=1), 1.5 * rows.mean(axis=1)) + 1e-9 for rows in (down, across.T)]
    return needs, lengths.sum(axis=(1, 2)) / lengths.shape[:0:-1]
