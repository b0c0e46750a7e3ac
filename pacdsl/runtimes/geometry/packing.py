"""Packing outlines on sheets, largest first, each on the first sheet that has room.

Places are proposed in three ways. Free rectangles between the parts' boxes give exact fits. A raster finds the hollows
and holes that boxes hide. A few guesses catch what is too tight for the raster. The best place is then slid up against
its neighbours. Whatever doesn't come from a free rectangle is tested on the outlines themselves.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely

from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.runtimes.geometry.arrays import Floats, Ints
from pacdsl.runtimes.geometry.regions import Region, pixel_runs, shifted

_PIXELS = 40_000
_FEW_CORNERS = 30
# How much a part's right side and its top count against a place: sheets fill from the left, or else from the bottom.
_LEFT, _DOWN = np.array([(1.0, 0.05), (0.05, 1.0)])
# Each attempt has a gravity, and may keep every part's long side along one axis, which leaves neater rows.
_ATTEMPTS = ((_LEFT, None), (_DOWN, 0), (_LEFT, 1), (_LEFT, 0), (_DOWN, 1), (_DOWN, None))
# A small job gets more attempts, up to about this many parts placed in all.
_EFFORT = 300
# The newest sheets are always tried. An older one gets only a part that is this much smaller than one it refused.
_NEWEST, _SMALLER = 3, 0.8
_SLIDES, _FINEST_SLIDE = 40, 1 / 32


class Pose(NamedTuple):
    """A part at one turn. Its box runs from the origin to `size`."""

    region: Region
    size: Floats


class Place(NamedTuple):
    """`corner` is where the box of the part's pose begins."""

    sheet: int
    pose: int
    corner: Floats


def pack(parts: Sequence[Sequence[Pose]], room: Floats, gap: float) -> list[Place]:
    """A place for each part, between the origin and `room`. Every pose must fit an empty sheet."""
    grid = _Grid(room, gap)
    fewest = math.ceil(sum(poses[0].region.area for poses in parts) / room.prod() - 1e-9)

    def cost(places: Sequence[Place]) -> tuple[int, float]:
        """The count of sheets, and the area that is taken of the last."""
        last = max(place.sheet for place in places)
        areas = (poses[0].region.area for poses, place in zip(parts, places, strict=True) if place.sheet == last)
        return last + 1, sum(areas)

    layouts = []
    for gravity, axis in _ATTEMPTS[: max(1, _EFFORT // len(parts))]:
        layouts.append(_packed(parts, grid, gravity, axis))
        if cost(layouts[-1])[0] <= fewest:
            break
    return min(layouts, key=cost)


def _packed(parts: Sequence[Sequence[Pose]], grid: _Grid, gravity: Floats, axis: int | None) -> list[Place]:
    narrowest = min(pose.size.min() for poses in parts for pose in poses)
    sheets: list[_Sheet] = []
    places: dict[int, Place] = {}
    part: _Part | None = None
    for index in sorted(range(len(parts)), key=lambda at: -round(parts[at][0].region.convex_hull.area, 3)):
        if part is None or part.given is not parts[index]:
            part = _Part(parts[index], grid, axis)
        for number in range(len(sheets) + 1):
            if number == len(sheets):
                sheets.append(_Sheet(grid, gravity, narrowest))
            if found := sheets[number].add(part, searching=number >= len(sheets) - _NEWEST):
                places[index] = Place(number, *found)
                break
    return [places[index] for index in range(len(parts))]


class _Grid:
    """The pixels of a sheet. A set of them is the bits of one integer, column after column, so that a shift moves all
    of them at once."""

    def __init__(self, room: Floats, gap: float) -> None:
        self.room, self.gap = room, gap
        self.pixel = max(math.sqrt(room.prod() / _PIXELS), float(room.max()) / 2000)
        self.columns, self.rows = (math.ceil(side / self.pixel) + 1 for side in room)

    def runs(self, region: Region, margin: float, within: Floats) -> Ints:
        """The first bit and length of each run of pixels, up to `within`, that are within `margin` of the region."""
        if shapely.get_num_coordinates(region) > _FEW_CORNERS:
            region = shapely.simplify(region, self.pixel / 16)
        rough = region.buffer(margin + 0.75 * self.pixel, quad_segs=3)
        columns, starts, ends = pixel_runs(rough, np.ceil(within / self.pixel).astype(int), self.pixel)
        return np.column_stack([columns * self.rows + starts, ends - starts])

    def block(self, columns: int, rows: int) -> int:
        pixels = np.zeros((columns, self.rows), bool)
        pixels[:, :rows] = True
        return int.from_bytes(np.packbits(pixels, bitorder="little").tobytes(), "little")

    def lowest(self, bits: int) -> Floats:
        """The corner of the lowest pixel in each column that has any."""
        data = np.frombuffer(bits.to_bytes(self.columns * self.rows // 8 + 1, "little"), np.uint8)
        pixels = np.unpackbits(data, count=self.columns * self.rows, bitorder="little").reshape(-1, self.rows)
        columns = np.flatnonzero(pixels.any(axis=1))
        return np.asarray(self.pixel * np.column_stack([columns, pixels[columns].argmax(axis=1)]))


class _Part:
    def __init__(self, poses: Sequence[Pose], grid: _Grid, axis: int | None) -> None:
        self.given, self._grid = poses, grid
        every = dict(enumerate(poses))
        along = {at: pose for at, pose in every.items() if axis is None or pose.size[axis] > pose.size.max() - TOUCHING}
        self.poses = along or every
        self.area: float = poses[0].region.area
        self.is_box = all(self.area > pose.size.prod() * (1 - 1e-9) for pose in poses)

    @cached_property
    def rasters(self) -> list[tuple[int, list[list[int]]]]:
        """For each pose, the pixels at which it stays on the sheet, and its runs: the longest, which rule out most
        places, first."""
        grid, found = self._grid, []
        for region, size in self.poses.values():
            runs, slack = grid.runs(region, 0.0, size), np.maximum(grid.room - size, 0.0)
            starts = grid.block(*(slack / grid.pixel).astype(int) + 1)
            found.append((starts, runs[np.argsort(-runs[:, 1], kind="stable")].tolist()))
        return found


class _Sheet:
    """Boxes and free rectangles are rows of left, bottom, right and top."""

    def __init__(self, grid: _Grid, gravity: Floats, narrowest: float) -> None:
        self._grid, self._gravity, self._narrowest = grid, gravity, narrowest
        self._regions: list[Region] = []
        self._boxes, self._holes = np.empty((0, 4)), np.empty((0, 4))
        self._free = np.array([[0.0, 0.0, *grid.room]])
        self._spare, self._only_boxes = float(grid.room.prod()), True
        self._refused: _Part | None = None
        self._least_refused = math.inf
        self._open, self._drawn = {1: grid.block(grid.columns, grid.rows)}, 0

    def add(self, part: _Part, searching: bool) -> tuple[int, Floats] | None:
        """Places the part if there is room, and gives its pose and corner."""
        if not searching:
            # The runs of every length, on every sheet of a large job, would fill the memory.
            self._open = {1: self._open[1]}
        if self._regions and (part is self._refused or part.area > self._spare * (1 + 1e-9)):
            return None
        if not searching and part.area > _SMALLER * self._least_refused:
            return None
        by_outline = bool(self._regions) and not (self._only_boxes and part.is_box)
        options = [(number, corner, True) for number, pose in part.poses.items() for corner in self._between(pose)]
        if by_outline:
            options += [(number, corner, False) for number, corner in self._by_outline(part)]
        options.sort(key=lambda option: round(float((option[1] + part.poses[option[0]].size) @ self._gravity), 6))
        for number, corner, is_sure in options:
            pose = part.poses[number]
            if is_sure or self._is_clear(pose, corner):
                corner = self._slid(pose, corner) if by_outline else corner
                self._keep(part, pose, corner)
                return number, corner
        self._refused, self._least_refused = part, min(self._least_refused, part.area)
        return None

    def _between(self, pose: Pose) -> list[Floats]:
        """The best corner of a free rectangle, if one is large enough."""
        corners = self._free[_hold(self._free, pose.size), :2]
        return [corners[(corners @ self._gravity).argmin()]] if len(corners) else []

    def _by_outline(self, part: _Part) -> Iterator[tuple[int, Floats]]:
        grid = self._grid
        for region in self._regions[self._drawn :]:
            runs = grid.runs(region, grid.gap, grid.room).tolist()
            self._open = {1: self._open[1] & ~sum(((1 << length) - 1) << start for start, length in runs)}
        self._drawn = len(self._regions)
        for (number, pose), (clear, runs) in zip(part.poses.items(), part.rasters, strict=True):
            for start, length in runs:
                if not (clear := clear & self._open_for(length) >> start):
                    break
            if clear:
                corners = grid.lowest(clear)
                yield number, corners[(corners @ self._gravity).argmin()]
            else:
                slack = np.maximum(grid.room - pose.size, 0.0)
                yield from ((number, slack * side) for side in ((1, 0), (0, 1), (1, 1)))
            for hole in self._holes[_hold(self._holes, pose.size + 2 * grid.gap)][-4:]:
                yield number, (hole[:2] + hole[2:] - pose.size) / 2

    def _open_for(self, length: int) -> int:
        """The pixels from which a run of this length is free."""
        if length not in self._open:
            half = self._open_for((length + 1) // 2)
            self._open[length] = half & half >> length // 2
        return self._open[length]

    def _is_clear(self, pose: Pose, corner: Floats) -> bool:
        gap = self._grid.gap - TOUCHING / 100
        (x, y), (width, height) = corner.tolist(), pose.size.tolist()
        left, bottom, right, top = self._boxes.T
        near = (left < x + width + gap) & (right > x - gap) & (bottom < y + height + gap) & (top > y - gap)
        region, others = shifted(pose.region, corner), [self._regions[at] for at in near.nonzero()[0].tolist()]
        if gap > 0:
            return not any(shapely.dwithin(other, region, gap) for other in others)
        return not any(other.intersects(region) and not other.touches(region) for other in others)

    def _slid(self, pose: Pose, corner: Floats) -> Floats:
        step = self._grid.pixel
        for _ in range(_SLIDES):
            for axis in np.argsort(-self._gravity):
                trial = corner.copy()
                trial[axis] = max(corner[axis] - step, 0.0)
                if corner[axis] > 0 and self._is_clear(pose, trial):
                    corner = trial
                    break
            else:
                if (step := step / 2) < self._grid.pixel * _FINEST_SLIDE:
                    break
        return corner

    def _keep(self, part: _Part, pose: Pose, corner: Floats) -> None:
        region, box = shifted(pose.region, corner), np.append(corner, corner + pose.size)
        shapely.prepare(region)
        self._regions.append(region)
        self._boxes = np.vstack([self._boxes, box])
        holes = np.reshape([hole.bounds for piece in shapely.get_parts(region) for hole in piece.interiors], (-1, 4))
        self._holes = np.vstack([self._holes, holes[_hold(holes, self._narrowest)]])
        self._spare -= part.area
        self._only_boxes &= part.is_box
        self._free = _without(self._free, box + self._grid.gap * np.array([-1, -1, 1, 1]), self._narrowest)


def _hold(rectangles: Floats, size: Floats | float) -> np.typing.NDArray[np.bool_]:
    return np.asarray((rectangles[:, 2:] - rectangles[:, :2] >= size - TOUCHING).all(axis=1))


def _without(free: Floats, box: Floats, narrowest: float) -> Floats:
    """The largest rectangles that are left of the free ones once the box is taken."""
    hit = ((free[:, :2] < box[2:]) & (free[:, 2:] > box[:2])).all(axis=1)
    sides = np.repeat(free[hit][None], 4, axis=0)
    for side in range(4):
        sides[side, :, side] = box[(side + 2) % 4]
    new = sides.reshape(-1, 4)
    new = np.unique(new[_hold(new, narrowest)], axis=0)
    every = np.vstack([free[~hit], new])
    within = ((every[:, :2] <= new[:, None, :2]) & (every[:, 2:] >= new[:, None, 2:])).all(axis=2)
    return np.vstack([free[~hit], new[within.sum(axis=1) == 1]])
