"""Meshing a curved face in its own (u, v): a lattice as fine as its bends need, refined where it strays."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.TopoDS import TopoDS_Face

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms, unit
from pacdsl.runtimes.geometry.mesh import first_alike, side_codes
from pacdsl.runtimes.geometry.triangulation import with_inner_points
from pacdsl.runtimes.occt.knots import spread, surface_knots
from pacdsl.runtimes.occt.mesh.refine import halved
from pacdsl.runtimes.occt.surface_points import evaluator, lattice

# As shares of the chord: what the lattice aims at, and the most that a side or a triangle's middle may stray.
_AIM, _SIDE, _MIDDLE = 0.72, 0.85, 0.9
_LONGEST_CELL = 4
_GREEDY_ROUNDS, _ROUNDS = 4, 20
_MOST_POINTS = 2_000_000


class CurvedFace:
    """Its methods raise ArithmeticError where this way of meshing doesn't suit the face."""

    def __init__(self, face: TopoDS_Face, chord: float, angle: float) -> None:
        surface = BRepAdaptor_Surface(face)
        self._evaluate, self._chord = evaluator(surface), chord
        self._stations = [np.array(spread(knots, 2 + (len(knots) < 30), 12)) for knots in surface_knots(surface)]
        # A pole has no normal, so the outermost samples are taken just within the bounds.
        us, vs = (np.clip(row, row[0] + 1e-6 * np.ptp(row), row[-1] - 1e-6 * np.ptp(row)) for row in self._stations)
        points, normals = (table.reshape(len(us), len(vs), 3) for table in self._evaluate(lattice(us, vs)))
        grids = (points, unit(normals)), (points.swapaxes(0, 1), unit(normals).swapaxes(0, 1))
        needs = [_cells_needed(*grid, _AIM * chord, 2 * angle) + 1e-9 for grid in grids]
        self._counts = np.array([math.ceil(need.sum()) for need in needs])
        if self._counts.prod() > _MOST_POINTS:
            raise ArithmeticError("the face is too intricate")
        # Cells are spread a little even where there is no bend, so that the lattice has no fold.
        marks = [np.cumsum([0, *(need + 0.05 * need.mean())]) for need in needs]
        self._marks = [row * count / row[-1] for row, count in zip(marks, self._counts, strict=True)]
        sizes = np.array([norms(np.diff(grid, axis=0)).sum(axis=0).mean() for grid, _ in grids]) / self._counts
        self._stretch = np.maximum(1, sizes / (_LONGEST_CELL * sizes[::-1] + 1e-300))

    def in_cells(self, places: Floats) -> Floats:
        """The places in a measure by which the lattice's points are the whole numbers."""
        return np.stack([np.interp(places[:, axis], self._stations[axis], self._marks[axis]) for axis in (0, 1)], 1)

    def fill(self, places: Floats, points: Floats, loops: Sequence[Sequence[int]]) -> tuple[Floats, Ints]:
        """The inner points, and triangles that number them after those of the border. The face is left of each loop."""
        starts = np.concatenate(loops)
        ends = np.concatenate([[*loop[1:], loop[0]] for loop in loops])
        border = self.in_cells(places)
        inner = self._clear_of(border[starts], border[ends])
        triangles = with_inner_points(np.concatenate([border, inner]) * self._stretch, starts, ends)
        used = np.ones(len(border) + len(inner), bool)
        used[len(border) :] = np.bincount(triangles.ravel(), minlength=len(used))[len(border) :] > 0
        inner = inner[used[len(border) :]]
        added = np.stack([np.interp(inner[:, axis], self._marks[axis], self._stations[axis]) for axis in (0, 1)], 1)
        points, triangles = self._refined(
            np.concatenate([places, added]),
            np.concatenate([points, self._evaluate(added)[0]]),
            (np.cumsum(used) - 1)[triangles],
            first_alike(points),
        )
        return points[len(border) :], triangles

    def _clear_of(self, starts: Floats, ends: Floats) -> Floats:
        """The lattice's points, but for those that are near a side of the border."""
        if self._counts.min() < 2:
            return np.empty((0, 2))
        steps = np.ceil(3 * norms(ends - starts)).astype(np.int64) + 1
        sides = np.repeat(np.arange(len(steps)), steps)
        shares = (np.arange(len(sides)) - (np.cumsum(steps) - steps)[sides]) / steps[sides]
        columns, rows = np.rint(starts[sides] + shares[:, None] * (ends - starts)[sides]).astype(np.int64).T
        clear = np.ones(self._counts + 1, bool)
        clear[columns, rows] = False
        return np.argwhere(clear[1:-1, 1:-1]).astype(np.float64) + 1

    def _refined(self, places: Floats, points: Floats, triangles: Ints, twins: Ints) -> tuple[Floats, Ints]:
        """Halves inner sides until every triangle is within the chord.

        `twins` gives for each point of the border the first that is at the same place, as on a seam or at a pole.
        """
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
                return points, triangles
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


def _cells_needed(points: Floats, normals: Floats, chord: float, angle: float) -> Floats:
    """For each step down the rows of a grid of samples, into how many cells it should be divided."""

    def differences(grid: Floats) -> tuple[Floats, Floats]:
        down, across = np.diff(grid, axis=0), np.diff(grid, axis=1)
        return (down[:, 1:] + down[:, :-1]) / 2, (across[1:] + across[:-1]) / 2

    (down, across), (tilt, other_tilt) = differences(points), differences(normals)
    bend, twist, other_bend = (
        np.abs((one * other).sum(axis=-1)) for one, other in ((tilt, down), (other_tilt, down), (other_tilt, across))
    )
    # A cell's diagonal strays by both bends and the twist, and the two directions share that.
    ratio = norms(down) / np.maximum(norms(across), 1e-12)
    cells = np.sqrt((bend + twist * ratio + np.minimum(bend, other_bend * ratio**2)) / (8 * chord))
    turns = np.maximum(norms(tilt), norms(np.gradient(unit(down), axis=0)))
    cells = np.maximum(cells, turns / angle)
    # A sharp bend in a few places is left to refinement.
    return np.asarray(np.minimum(cells.max(axis=1), 1.5 * cells.mean(axis=1)))
