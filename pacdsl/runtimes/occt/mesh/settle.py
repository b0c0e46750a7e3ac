"""Halving the inner sides of a lattice's triangles until each is within the chord. Many faces are done together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms
from pacdsl.runtimes.geometry.mesh import among, side_codes
from pacdsl.runtimes.occt.mesh.lattice import MOST_POINTS, Lattice
from pacdsl.runtimes.occt.mesh.refine import halved
from pacdsl.runtimes.occt.surface_points import Surfaces, grouped

# As shares of the chord: the most that a side or a triangle's middle may stray.
_SIDE, _MIDDLE = 0.85, 0.9
_GREEDY_ROUNDS, _ROUNDS = 4, 20
_LOW_HALF = 0xFFFFFFFF


class Draft(NamedTuple):
    """Triangles of places on a lattice's surface. The first places are the border's.

    `twins` gives for each of those the first that is at the same point, as on a seam or at a pole.
    """

    lattice: Lattice
    places: Floats
    triangles: Ints
    twins: Ints


class Settled(NamedTuple):
    """The inner places and their points, which the triangles number after the border's."""

    places: Floats
    points: Floats
    triangles: Ints


def settled(drafts: Sequence[Draft]) -> list[Settled | None]:
    """There is none for a face whose triangles don't settle onto it."""
    if not drafts:
        return []
    together = _Together(drafts)
    for attempt in range(_ROUNDS):
        if not together.refine(greedy=attempt < _GREEDY_ROUNDS):
            break
    return together.apart()


class _Together:
    """The drafts as one mesh. Each face's points keep their order, so it comes out as it would alone."""

    def __init__(self, drafts: Sequence[Draft]) -> None:
        counts = [len(draft.places) for draft in drafts]
        firsts = np.cumsum([0, *counts]).tolist()
        self._drafts, self._surfaces = drafts, Surfaces([draft.lattice.surface for draft in drafts])
        self._chords = np.array([draft.lattice.chord for draft in drafts])
        self._places = np.concatenate([draft.places for draft in drafts])
        self._owners = np.arange(len(drafts)).repeat(counts)
        self._points = self._surfaces(self._places, self._owners)[0]
        self._triangles = np.concatenate(
            [draft.triangles + first for draft, first in zip(drafts, firsts, strict=False)]
        )
        self._twins = np.arange(len(self._places))
        for draft, first in zip(drafts, firsts, strict=False):
            self._twins[first : first + len(draft.twins)] = draft.twins + first
        self._has_twins = self._faces_of(np.flatnonzero(self._twins != np.arange(len(self._twins))))
        self._border: Ints | None = None
        self._unchecked = np.ones(len(self._triangles), bool)
        self._unsettled, self._failed = np.ones(len(drafts), bool), np.zeros(len(drafts), bool)

    def refine(self, *, greedy: bool) -> bool:
        """One round. Says whether it changed anything."""
        chosen, excused = self._loose_sides(greedy)
        if (finished := self._unsettled & self._has_twins & ~self._faces_of(chosen >> 32)).any():
            chosen = np.union1d(chosen, self._pinched_sides(finished))
        self._failed |= self._faces_of(chosen >> 32) & (
            np.bincount(self._owners, minlength=len(self._drafts)) > MOST_POINTS
        )
        chosen = chosen[~self._failed[self._owners[chosen >> 32]]]
        self._unsettled = self._faces_of(chosen >> 32)
        if not len(chosen):
            return False
        ends = np.zeros(len(self._points), np.int8)
        ends[chosen >> 32] = ends[chosen & _LOW_HALF] = 1
        near = ends[self._triangles].sum(axis=1) > 1
        finer = halved(self._triangles[near], chosen, len(self._points))
        # What a side on the border excuses in a triangle's other sides must be known in the next round too.
        self._unchecked[self._unchecked] = excused
        self._unchecked &= self._unsettled[self._owners[self._triangles[:, 0]]]
        self._unchecked = np.concatenate([self._unchecked[~near], np.ones(len(finer), bool)])
        self._triangles = np.concatenate([self._triangles[~near], finer])
        added, owners = _middles(self._places, chosen), self._owners[chosen >> 32]
        self._points = np.concatenate([self._points, self._surfaces(added, owners)[0]])
        self._places, self._owners = np.concatenate([self._places, added]), np.concatenate([self._owners, owners])
        return True

    def apart(self) -> list[Settled | None]:
        count, numbers = len(self._drafts), np.empty(len(self._owners), np.int64)
        points, triangles = grouped(self._owners, count), grouped(self._owners[self._triangles[:, 0]], count)
        found: list[Settled | None] = []
        for draft, own, rows, bad in zip(self._drafts, points, triangles, self._unsettled | self._failed, strict=True):
            numbers[own], inner = np.arange(len(own)), own[len(draft.twins) :]
            found.append(
                None if bad else Settled(self._places[inner], self._points[inner], numbers[self._triangles[rows]])
            )
        return found

    def _faces_of(self, points: Ints) -> NDArray[np.bool_]:
        return np.bincount(self._owners[points], minlength=len(self._drafts)) > 0

    def _loose_sides(self, greedy: bool) -> tuple[Ints, NDArray[np.bool_]]:
        """The codes of the sides to halve, and which of the triangles that were checked have a loose border."""
        codes, sides, uses = np.unique(
            side_codes(self._triangles[self._unchecked]), return_inverse=True, return_counts=True
        )
        if self._border is None:
            self._border, within = codes[uses != 2], uses == 2
        else:
            within = ~among(codes, self._border)
        sides, owners = sides.reshape(-1, 3), self._owners[codes >> 32]
        middles, normals = self._surfaces(_middles(self._places, codes), owners)
        heights = _sums(((middles - _middles(self._points, codes)) * normals).T)
        strays = heights / np.maximum(np.sqrt(_sums((normals * normals).T)), 1e-300) / self._chords[owners]
        inner = np.abs(strays) * within
        # No halving brings a triangle nearer than its side on the border is.
        allowed = 1.02 * np.maximum.reduce((np.abs(strays) - inner)[sides.T])
        limits, excused = np.full(len(codes), _SIDE), allowed > _SIDE
        np.maximum.at(limits, sides[excused], allowed[excused, None])
        # Where a surface is quadratic, a triangle's middle strays by 4/9 of what its sides do together.
        loose = sides[np.abs(_sums(strays[sides.T])) * 4 / 9 > np.maximum(_MIDDLE, allowed)]
        worst, chosen = loose[np.arange(len(loose)), inner[loose].argmax(axis=1)], inner > limits
        chosen[worst[inner[worst] > 0]] = True
        if not greedy:
            # On a saddle, halving the worst side can go round in circles. Halving the longest can't.
            loose = sides[chosen[sides].any(axis=1)]
            for draft, rows in zip(self._drafts, grouped(owners[loose[:, 0]]), strict=False):
                if len(own := loose[rows]):
                    ends = (self._places[at.ravel()] for at in (codes[own] >> 32, codes[own] & _LOW_HALF))
                    lengths = norms(np.subtract(*map(draft.lattice.in_cells, ends))).reshape(-1, 3) * within[own]
                    chosen[own[np.arange(len(own)), lengths.argmax(axis=1)]] = True
        return codes[chosen], excused

    def _pinched_sides(self, faces: NDArray[np.bool_]) -> Ints:
        """The inner sides of these faces that more than two triangles share, once twins are one point."""
        triangles = self._triangles[faces[self._owners[self._triangles[:, 0]]]]
        joined = np.concatenate([self._twins, np.arange(len(self._twins), len(self._points))])[triangles]
        codes = side_codes(joined)
        ordered = np.sort(codes[(joined != joined[:, [1, 2, 0]]).all(axis=1)].ravel())
        pinched: Ints = ordered[2:][ordered[2:] == ordered[:-2]]
        if not len(pinched) or self._border is None:
            return pinched
        return np.setdiff1d(side_codes(triangles)[among(codes, pinched)], self._border)


def _sums(rows: Floats) -> Floats:
    return np.asarray(rows[0] + rows[1] + rows[2])


def _middles(table: Floats, codes: Ints) -> Floats:
    return np.asarray((table.take(codes >> 32, axis=0) + table.take(codes & _LOW_HALF, axis=0)) / 2)
