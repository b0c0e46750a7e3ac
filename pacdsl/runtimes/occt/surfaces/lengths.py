"""Lengths along the parameter lines of a surface."""

from __future__ import annotations

import math

import numpy as np

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.curves.segments import divided
from pacdsl.runtimes.occt.surfaces.patch import Patch
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid


class MeasuredGrid(PatchGrid):
    """Axis 0 is s, and axis 1 is t. A line along one axis is at a constant place `across` it."""

    def at_fraction(self, axis: int, fraction: float, across: Floats) -> Floats:
        """The place along each of several lines that is at this fraction of its length."""
        return self._along(axis, np.full(len(across), fraction), across)

    def patch_at(self, axis: int, index: int, across: float) -> tuple[Patch, float]:
        """One of the patches that a line passes through, and how far across it the line is."""
        patch, *shares = self.locate(*((across, index) if axis else (index, across)))
        return patch, shares[1 - axis]

    def steps(self, axis: int, index: int) -> Floats:
        """Shares of a patch, from 0 to 1, between which its speed along the axis is smooth and changes little."""
        cells = self._cells[axis]
        return divided(cells[(cells >= index) & (cells <= index + 1)] - index, 8)

    def is_closed(self, axis: int) -> bool:
        for across in (0.3 * self.size[1 - axis], 0.6 * self.size[1 - axis]):
            (first, share), (last, _) = (self.patch_at(axis, index, across) for index in (0, self.size[axis] - 1))
            ends = (
                (first.point(share, 0), last.point(share, 1)) if axis else (first.point(0, share), last.point(1, share))
            )
            if math.dist(*ends) > CLEARANCE:
                return False
        return True


def places_along(axis: int, along: Floats, across: Floats | float) -> Floats:
    """Pairs of s and t."""
    return np.stack(np.broadcast_arrays(*((across, along) if axis else (along, across))), axis=-1)
