"""Laying triangles over a region of a surface's (u, v), from a lattice as fine as its bends need."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.mesh import side_codes
from pacdsl.runtimes.geometry.triangulation import with_inner_points
from pacdsl.runtimes.occt.mesh.bends import Extent, Spacing, spacings
from pacdsl.runtimes.occt.mesh.strips import cell_triangles, framed, sides_of_rectangle

MOST_POINTS = 2_000_000
# The share of the chord that the lattice aims at.
_AIM = 0.72
_LONGEST_CELL = 4

Loops = Sequence[Sequence[int]]


def lattices(extents: Sequence[Extent], chord: float, angle: float) -> list[Lattice | None]:
    """There is none for a face that is too intricate."""
    return [
        Lattice(extent, chord, along, across) if 0 < along.cells * across.cells <= MOST_POINTS else None
        for extent, (along, across) in zip(extents, spacings(extents, _AIM * chord, 2 * angle), strict=True)
    ]


class Lattice:
    def __init__(self, extent: Extent, chord: float, along: Spacing, across: Spacing) -> None:
        self.surface, self.chord = extent.surface, chord
        self._along, self._across, self._counts = along, across, (along.cells, across.cells)

    def in_cells(self, places: Floats) -> Floats:
        """The places in a measure by which the lattice's points are the whole numbers."""
        rows = zip(places.T, (self._along, self._across), strict=True)
        return np.array([np.interp(row, way.stations, way.marks) for row, way in rows]).T

    def triangles(self, places: Floats, loops: Loops) -> tuple[Floats, Ints]:
        """The border's places followed by inner ones, and triangles of them. The region is left of each loop.

        Raises ArithmeticError if the border crosses itself.
        """
        border = self.in_cells(places)
        sides = sides_of_rectangle(listed := border.tolist(), loops[0], self._counts) if len(loops) == 1 else None
        inner, triangles = framed(listed, sides, self._counts) if sides else self._trimmed(border, loops)
        if not len(inner):
            return places, triangles
        rows = zip(inner.T, (self._along, self._across), strict=True)
        added = np.array([np.interp(row, way.marks, way.stations) for row, way in rows]).T
        return np.concatenate([places, added]), triangles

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
        sizes = np.array([way.length / way.cells for way in (self._along, self._across)])
        stretch = np.maximum(1, sizes / (_LONGEST_CELL * sizes[::-1] + 1e-300))
        rank, points = np.cumsum(needed) - 1, np.concatenate([border, inner])[needed] * stretch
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
        windings = np.zeros(np.add(self._counts, 1), np.int64)
        np.add.at(windings, (columns, np.maximum(here, there)), here - there)
        clear = np.zeros(windings.shape, bool)
        clear[1:-1, 1:-1] = np.cumsum(windings, axis=0)[1:-1, 1:-1] > 0
        clear[columns, rows] = False
        return clear
