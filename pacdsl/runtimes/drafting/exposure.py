"""How much a view shows of each part of an assembly, and where a balloon's leader can end on it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pacdsl.runtimes.drafting.views import Projection
from pacdsl.runtimes.geometry.arrays import Ints
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.rays import evenly, points_in

# In pixels of the view's raster: the most depth that is counted, and the depth at which a part is plainly seen.
_DEEPEST, _PLAIN_DEPTH = 12, 4
# A part that is too slender for that is plainly seen if no other is in front of this share of its samples.
_SAMPLES, _PLAIN_SHARE = 24, 0.5
_AROUND = np.exp(1j * (0.4 + np.arange(6) * np.pi / 3))


class Exposure:
    """Parts go by their numbers in the whole assembly, and those that a section has cut away are out of sight."""

    def __init__(self, projection: Projection) -> None:
        self._points, owners = projection.raster
        self._owners = np.append(projection.numbers, -1)[owners]
        self._depths = _depths(owners)
        count = len(projection.subject.parts)
        # The last place is for the background, whose number is -1.
        self._deepest = np.zeros(count + 1, np.int64)
        np.maximum.at(self._deepest, self._owners.ravel(), self._depths.ravel())
        self._samples, self._seen = np.zeros((count, _SAMPLES), complex), np.zeros((count, _SAMPLES), bool)
        self._samples[projection.numbers], self._seen[projection.numbers] = _sampled(projection)

    def shows(self, parts: Sequence[int]) -> bool:
        return bool(self._deepest[parts].any() or self._seen[parts].any())

    def shows_plainly(self, parts: Sequence[int]) -> bool:
        return self.room_on(parts) == _PLAIN_DEPTH or bool(self._seen[parts].mean(axis=1).max() >= _PLAIN_SHARE)

    def room_on(self, parts: Sequence[int]) -> int:
        """How far a leader's dot can be from the edge of one of the parts, up to as far as it needs."""
        return min(int(self._deepest[parts].max()), _PLAIN_DEPTH)

    def points_on(self, parts: Sequence[int]) -> Flat:
        """A few points that are well inside what is seen of the parts, toward each side of the view."""
        if deepest := self._deepest[parts].max():
            options = self._points[np.isin(self._owners, parts) & (self._depths == deepest)]
        else:
            options = self._samples[parts][self._seen[parts]]
        return np.asarray(options[np.unique((options[:, None] * _AROUND).real.argmax(axis=0))])


def _depths(owners: Ints) -> Ints:
    """How many steps each pixel is from the edge of its part. It is 0 for the background."""
    depths, inside = np.zeros_like(owners), owners >= 0
    for _ in range(_DEEPEST):
        depths += inside
        padded = np.pad(np.where(inside, owners, -1), 1, constant_values=-1)
        for beside in padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2]:
            inside = inside & (beside == owners)
    return depths


def _sampled(projection: Projection) -> tuple[Flat, np.typing.NDArray[np.bool_]]:
    """For each part that is left, a row of points spread over its image, and whether it is in front at each."""
    shown, view, spots = projection.shown, projection.view, evenly(_SAMPLES, 3)
    totals = np.append(0.0, np.cumsum(np.abs(shown.mesh.area_vectors @ view.toward)))
    first, last = shown.starts[:-1, None], shown.starts[1:, None]
    wanted = totals[first] + spots[:, 0] * (totals[last] - totals[first])
    triangles = np.clip(np.searchsorted(totals, wanted) - 1, first, last - 1)
    points = points_in(shown.mesh, triangles.ravel(), np.tile(spots[:, 1:], (len(first), 1)))
    in_front = shown.first_met(points, view.toward).reshape(triangles.shape)
    return view.flat(points).reshape(triangles.shape), in_front == np.arange(len(first))[:, None]
