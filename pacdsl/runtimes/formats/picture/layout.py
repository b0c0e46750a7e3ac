"""Sharing a page among views, so that each is as large as it can be with its labels inside its frame."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.geometry.arrays import Floats

# Left, top, right and bottom, in pixels.
Box = tuple[int, int, int, int]
# The shares of the page that the small views may take, beside the large one or under it.
_SHARES = (0.3, 0.36)
_PREFERENCE_FOR_BESIDE = 1.2


class Footprint(NamedTuple):
    """The room that a view needs. Each row of `places` is a point as it is seen, in mm, with something that reaches
    from `before` to `after` it, in pixels: the model's corners, dimensions and their labels."""

    places: Floats
    before: Floats
    after: Floats

    def sizes(self, scales: Floats) -> Floats:
        """The width and the height at each scale."""
        places = self.places * scales[:, None, None]
        return np.asarray((places + self.after).max(axis=1) - (places + self.before).min(axis=1))

    def scale_in(self, box: Box) -> float:
        """The largest that fits, in pixels a millimetre. It is 0 or less if the labels alone don't."""
        apart = self.places[:, None] - self.places
        room = np.array(size_of(box)) - (self.after[:, None] - self.before)
        if (room[apart == 0] < 0).any():
            return 0.0
        return float((room[apart > 0] / apart[apart > 0]).min())

    def camera(self, axes: Floats, middle: Floats, box: Box, scale: float) -> Camera:
        """`middle` is the point that `places` are measured from."""
        start = (self.places * scale + self.before).min(axis=0)
        x, y = ((size_of(box) - self.sizes(np.array([scale]))[0]) / 2 - start).tolist()
        return Camera(axes, middle, scale, size_of(box), (x, y))


def size_of(box: Box) -> tuple[int, int]:
    return box[2] - box[0], box[3] - box[1]


def with_first_large(footprints: Sequence[Footprint], page: Box) -> list[Box]:
    """The others are beside it, or under it if that suits the model much better."""
    left, top, right, bottom = page
    options = []
    for share in _SHARES:
        x, y = round(right - share * (right - left)), round(bottom - share * (bottom - top))
        for large, rest, preference in (
            ((left, top, x, bottom), (x, top, right, bottom), _PREFERENCE_FOR_BESIDE),
            ((left, top, right, y), (left, y, right, bottom), 1.0),
        ):
            scale, boxes = _packed(footprints[1:], rest)
            options.append((preference * max(footprints[0].scale_in(large), 0) ** 2 * scale, [large, *boxes]))
    return max(options)[1]


def shared(footprints: Sequence[Footprint], page: Box, *, one_scale: bool) -> list[Box]:
    """Without `one_scale`, a view that is small in mm claims more of the page than it otherwise would."""
    if not one_scale:
        footprints = [one._replace(places=one.places / np.ptp(one.places, axis=0).max() ** 0.6) for one in footprints]
    return _packed(footprints, page)[1]


def _packed(footprints: Sequence[Footprint], page: Box) -> tuple[float, list[Box]]:
    """In rows or in columns, whichever allows the largest common scale. Frames share what is left over."""
    count, room = len(footprints), np.array(size_of(page))
    largest = max(min(one.scale_in(page) for one in footprints), 1e-12)
    scales = largest * np.append(np.geomspace(1, 0.02, 160), 0)
    sizes = np.array([one.sizes(scales) for one in footprints])
    options = []
    for along in (0, 1):
        for strips in (np.array_split(np.arange(count), number) for number in range(1, count + 1)):
            lengths = np.max([sizes[strip, :, along].sum(axis=0) for strip in strips], axis=0)
            depths = np.sum([sizes[strip, :, 1 - along].max(axis=0) for strip in strips], axis=0)
            crowding = np.maximum(lengths / room[along], depths / room[1 - along])
            step = int((crowding <= 1).argmax()) if crowding[-1] <= 1 else len(scales) - 1
            options.append((step, crowding[step], along, strips))
    step, _, along, strips = min(options, key=lambda option: option[:2])
    needs, across = sizes[:, step], 1 - along
    boxes: list[Box] = []
    levels = _divided(page[across], page[across + 2], np.array([needs[strip, across].max() for strip in strips]))
    for strip, (near, far) in zip(strips, levels, strict=True):
        for start, end in _divided(page[along], page[along + 2], needs[strip, along]):
            boxes.append((near, start, far, end) if along else (start, near, end, far))
    return float(scales[step]), boxes


def _divided(start: int, end: int, needs: Floats) -> list[tuple[int, int]]:
    spare = end - start - needs.sum()
    shares = needs + spare / len(needs) if spare >= 0 else np.full(len(needs), (end - start) / len(needs))
    marks = np.round(start + np.append(0, np.cumsum(shares))).astype(int).tolist()
    return [(marks[at], marks[at + 1]) for at in range(len(needs))]
