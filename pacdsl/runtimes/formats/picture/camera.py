"""Parallel views, and where a point falls in one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.picture.choices import View, named_view
from pacdsl.runtimes.geometry.arrays import Floats, unit


def axes_of(view: View) -> Floats:
    """Rows: rightward, downward, and away from the eye. Z is up, or Y in a view along Z."""
    toward = direction(named_view(view) if isinstance(view, str) else view, "a view")
    right = unit(np.cross((0, 0, 1), toward)) if abs(toward[2]) < 1 - 1e-9 else np.array([1.0, 0, 0])
    return np.array([right, np.cross(right, toward), -toward])


def is_square(axes: Floats) -> bool:
    """Whether the view is along X, Y or Z."""
    return bool(np.abs(axes[2]).max() > 1 - 1e-9)


def direction(given: Vec, of: str) -> Floats:
    vector = np.array(given, float)
    if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
        raise Fault("picture-invalid", f"{given} is no direction for {of}", "give three numbers, not all 0")
    return unit(vector / np.abs(vector).max())


class Camera(NamedTuple):
    """`centre` falls on the pixel `anchor`, and `scale` is in pixels a millimetre."""

    axes: Floats
    centre: Floats
    scale: float
    size: tuple[int, int]
    anchor: tuple[float, float]

    def project(self, points: Floats) -> Floats:
        """To pixels from the top left corner, and then depth in pixels."""
        return np.asarray((points - self.centre) @ (self.axes.T * self.scale) + (*self.anchor, 0))

    def unproject(self, pixels: Floats) -> Floats:
        step = self.axes / self.scale
        return np.asarray(pixels @ step + (self.centre - np.array(self.anchor) @ step[:2]))


def framing(axes: Floats, points: Floats, size: tuple[int, int], margins: Sequence[float]) -> Camera:
    """As close as it can be with every point inside the left, top, right and bottom margins."""
    seen = points @ axes.T
    low, high = seen.min(axis=0), seen.max(axis=0)
    # A line seen end on has no width or height of its own.
    spans = np.maximum((high - low)[:2], 0.05 * max(float((high - low).max()), 1e-6))
    room = np.array(size) - margins[:2] - margins[2:]
    x, y = (room / 2 + margins[:2]).tolist()
    return Camera(axes, (low + high) / 2 @ axes, float((room / spans).min()), size, (x, y))
