"""Parallel views, and where a point falls in one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats, unit

# The direction from the model to the eye.
VIEWS: dict[str, Vec] = {
    "iso": (1.0, -1.0, 1.0),
    "front": (0.0, -1.0, 0.0),
    "top": (0.0, 0.0, 1.0),
    "right": (1.0, 0.0, 0.0),
    "back": (0.0, 1.0, 0.0),
    "bottom": (0.0, 0.0, -1.0),
    "left": (-1.0, 0.0, 0.0),
    "iso-back": (-1.0, 1.0, 1.0),
    "iso-below": (1.0, -1.0, -1.0),
}
View = str | Vec


def axes_of(view: View) -> Floats:
    """Rows: rightward, downward, and away from the eye. Z is up, or Y in a view along Z."""
    if isinstance(view, str) and view not in VIEWS:
        raise Fault("picture-invalid", f"there is no view named {view!r}", "the views are " + ", ".join(VIEWS))
    toward = direction(VIEWS[view] if isinstance(view, str) else view, "a view")
    right = unit(np.cross((0, 0, 1), toward)) if abs(toward[2]) < 1 - 1e-9 else np.array([1.0, 0, 0])
    return np.array([right, np.cross(right, toward), -toward])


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
