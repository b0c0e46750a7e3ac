"""Finds room on a sheet for groups of boxes. A box is its lower left and its upper right corner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from pacdsl.runtimes.drafting.blocks import MARGIN, TITLE_SIZE
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat

Box = tuple[complex, complex]
Group = Sequence[Box]
_CLEAR, _PLACES = 3.0, 70


def aligned(boxes: Mapping[tuple[int, int], Box], gap: float) -> dict[tuple[int, int], complex]:
    """The shift of each view, by its column and row. Views in one row or column stay in line with the front view."""
    shifts: list[dict[int, float]] = []
    for axis, part in enumerate((np.real, np.imag)):
        # The views above and below the front view clear its whole row, so their width moves no column.
        counted = {place: box for place, box in boxes.items() if axis or place[1] == 0} or boxes
        along, end = {0: 0.0}, 0.0
        for rank in sorted({place[axis] for place in counted} | {place[axis] for place in boxes}):
            held = [box for place, box in counted.items() if place[axis] == rank]
            held = held or [box for place, box in boxes.items() if place[axis] == rank]
            along[rank] = end - min(float(part(low)) for low, _ in held)
            end = along[rank] + max(float(part(high)) for _, high in held) + gap
        shifts.append(along)
    return {(column, row): complex(shifts[0][column], shifts[1][row]) for column, row in boxes}


class Room:
    """A sheet, and the boxes that are on it for good."""

    def __init__(self, size: complex) -> None:
        self._low, self._high = MARGIN * (1 + 1j), size - MARGIN * (1 + 1j)
        self.title_corner = complex(self._high.real - TITLE_SIZE.real, MARGIN)
        self._fixed: list[Box] = [(self.title_corner, self.title_corner + TITLE_SIZE)]

    def dock(self, box: Box, corner: complex = 1 - 0.6j) -> complex | None:
        """Puts a box as far toward a corner as it will go, and gives its shift."""
        shift = self._toward([box], self._fixed, corner)
        if shift is not None:
            self._fixed.append((box[0] + shift, box[1] + shift))
        return shift

    def arrange(self, groups: Sequence[Group], spaced: bool = False) -> list[complex] | None:
        """A shift for each group, or None if they don't fit. If `spaced`, the spare room is shared among them."""
        for first, others in product((-1 + 1j, -1 - 1j, 1 + 1j), (1 + 1j, -1 + 1j) if groups[1:] else (0j,)):
            shifts: list[complex] = []
            for group in groups:
                shift = self._toward(group, self._with(groups, shifts), others if shifts else first)
                if shift is None:
                    break
                shifts.append(shift)
            if not shifts:
                return None
            if len(shifts) == len(groups):
                return self._spaced(groups, shifts) if spaced else shifts
        return None

    def _with(self, groups: Sequence[Group], shifts: Sequence[complex], but: int = -1) -> list[Box]:
        placed = (pair for number, pair in enumerate(zip(groups, shifts, strict=False)) if number != but)
        return [*self._fixed, *((low + shift, high + shift) for group, shift in placed for low, high in group)]

    def _toward(self, group: Group, taken: Sequence[Box], corner: complex) -> complex | None:
        shifts, _ = self._options(group, taken)
        return complex(shifts[(shifts / corner).real.argmax()]) if len(shifts) else None

    def _spaced(self, groups: Sequence[Group], shifts: list[complex]) -> list[complex]:
        for _, (number, group) in product(range(3), enumerate(groups)):
            options, gaps = self._options(group, self._with(groups, shifts, but=number))
            if len(options):
                shifts[number] = complex(options[(1 / (gaps + 4) ** 2).sum(axis=0).argmin()])
        return shifts

    def _options(self, group: Group, taken: Sequence[Box]) -> tuple[Flat, Floats]:
        """The shifts at which the group fits, and for each its gap to each side of the border and each box."""
        corners = np.array(group)
        least = self._low - complex(corners.real.min(), corners.imag.min()) + _CLEAR * (1 + 1j)
        most = self._high - complex(corners.real.max(), corners.imag.max()) - _CLEAR * (1 + 1j)
        if most.real < least.real or most.imag < least.imag:
            return np.empty(0, complex), np.empty(0)
        shifts = np.add.outer(
            np.linspace(least.real, most.real, _PLACES), 1j * np.linspace(least.imag, most.imag, _PLACES)
        ).ravel()
        gaps = [part(gap) + _CLEAR for gap in (shifts - least, most - shifts) for part in (np.real, np.imag)]
        for low, high in taken:
            before, after = low - corners[:, 1:] - shifts, corners[:, :1] + shifts - high
            gaps.append(
                np.maximum(np.maximum(before.real, after.real), np.maximum(before.imag, after.imag)).min(axis=0)
            )
        fits = np.min(gaps, axis=0) >= _CLEAR - 1e-6
        return shifts[fits], np.array(gaps)[:, fits]
