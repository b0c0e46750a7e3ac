"""Proving that convex shapes are apart, by finding a plane between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import cos, pi, sin
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.geometry.arrays import Floats, Ints, norms, unit
from pacdsl.runtimes.geometry.boxes import meeting

_MOST_POINTS = 600
_PAIRS_AT_ONCE = 1000
_MOST_STEPS, _NARROWEST_SHARE = 40, 0.01
# Turns about each axis, in steps through a right angle.
_TURNS = np.array(
    [
        np.roll([[cos(angle), -sin(angle), 0], [sin(angle), cos(angle), 0], [0, 0, 1]], axis, (0, 1))
        for axis, angle in product(range(3), np.arange(15) * pi / 30)
    ]
)


class Hull(NamedTuple):
    """All that lies within `slack` of the convex hull of the points."""

    points: Floats
    slack: float

    def moved(self, matrix: Floats) -> Hull:
        return Hull(self.points @ matrix[:3, :3].T + matrix[:3, 3], self.slack)


class Hulls(NamedTuple):
    """A row for each hull. `axes` are its principal directions, the longest last."""

    points: Floats
    slacks: Floats
    centres: Floats
    axes: Floats

    @property
    def boxes(self) -> Any:
        slacks = self.slacks[:, None]
        return np.stack([self.points.min(axis=1) - slacks, self.points.max(axis=1) + slacks], axis=1)


def box_corners(low: Floats, high: Floats) -> Floats:
    return np.array(list(product(*zip(low, high, strict=True))))


def hull_of_points(points: Floats, slack: float) -> Hull:
    """Too many points give way to the corners of a box around them."""
    if len(points) > _MOST_POINTS:
        # Something square has no principal axes of its own, so turns of those are tried too.
        frames = np.linalg.eigh(np.cov(points.T))[1] @ _TURNS
        frames = np.concatenate([np.eye(3)[None], frames])
        sizes = np.ptp(frames.transpose(0, 2, 1) @ points.T, axis=2)
        axes = frames[(sizes * np.roll(sizes, 1, axis=1)).sum(axis=1).argmin()]
        along = points @ axes
        points = box_corners(along.min(axis=0), along.max(axis=0)) @ axes.T
    return Hull(points, slack)


def stacked(hulls: Sequence[Hull]) -> Hulls:
    counts = np.array([len(hull.points) for hull in hulls])
    columns = np.arange(counts.max())
    rows = (np.cumsum(counts) - counts)[:, None] + columns % counts[:, None]
    points = np.concatenate([hull.points for hull in hulls])[rows]
    weights = ((columns < counts[:, None]) / counts[:, None])[..., None]
    arms = points - (points * weights).sum(axis=1, keepdims=True)
    axes = np.linalg.eigh((arms * weights).transpose(0, 2, 1) @ arms)[1]
    along = points @ axes
    centres = np.einsum("nij,nj->ni", axes, along.min(axis=1) + along.max(axis=1)) / 2
    return Hulls(points, np.array([hull.slack for hull in hulls]), centres, axes.transpose(0, 2, 1))


def meeting_hulls(these: Hulls, those: Hulls) -> Ints:
    """The pairs of rows that aren't clearly apart. Given the same hulls twice, each pair comes once."""
    pairs = np.array(meeting(these.boxes, those.boxes, CLEARANCE), np.int64).reshape(-1, 2)
    if these is those:
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    batches = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
    return np.concatenate([_unseparated(these, those, batch) for batch in batches])


def _unseparated(these: Hulls, those: Hulls, pairs: Ints) -> Ints:
    first, second = pairs.T
    margins, left = these.slacks[first] + those.slacks[second] + CLEARANCE, np.arange(len(pairs))
    for normals in _likely_normals(those.centres[second] - these.centres[first], these.axes[first], those.axes[second]):
        normal = unit(normals[left])[..., None]
        one, other = (these.points[first[left]] @ normal)[..., 0], (those.points[second[left]] @ normal)[..., 0]
        gaps = np.maximum(other.min(axis=1) - one.max(axis=1), one.min(axis=1) - other.max(axis=1))
        if not len(left := left[gaps <= margins[left]]):
            return pairs[:0]
    apart = _found_apart(these.points[first[left]], those.points[second[left]], margins[left])
    return np.asarray(pairs[left[~apart]])


def _found_apart(these: Floats, those: Floats, margins: Floats) -> NDArray[np.bool_]:
    """Seeks a plane between each pair of point sets by Gilbert's method, which shortens a span between them."""
    apart, left = np.zeros(len(margins), bool), np.arange(len(margins))
    spans = those.mean(axis=1) - these.mean(axis=1)
    # A narrower gap would take too many steps to find.
    least = margins + _NARROWEST_SHARE * np.minimum(*(norms(np.ptp(points, axis=1)) for points in (these, those)))
    for _ in range(_MOST_STEPS):
        wide = norms(spans) > least[left]
        if not len(left := left[wide]):
            break
        spans = spans[wide]
        one, other = ((points[left] @ spans[..., None])[..., 0] for points in (these, those))
        nearest = those[left, other.argmin(axis=1)] - these[left, one.argmax(axis=1)]
        apart[left] = found = np.vecdot(nearest, unit(spans)) > margins[left]
        steps = nearest - spans
        shares = np.clip(-np.vecdot(spans, steps) / (np.vecdot(steps, steps) + 1e-300), 0, 1)
        left, spans = left[~found], (spans + shares[:, None] * steps)[~found]
    return apart


def _likely_normals(between: Floats, axes: Floats, other_axes: Floats) -> Iterator[Floats]:
    yield between
    yield np.cross(axes[:, 2], other_axes[:, 2])
    for column in (2, 0, 1):
        for axis in (axes[:, column], other_axes[:, column]):
            yield between - axis * (between * axis).sum(axis=1, keepdims=True)
            yield axis
