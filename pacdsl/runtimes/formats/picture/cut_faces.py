"""Which item a section cuts at each pixel. Rays can't tell: where two parts touch, their facets interleave."""

from __future__ import annotations

import numpy as np

from pacdsl.runtimes.formats.picture.camera import Camera
from pacdsl.runtimes.formats.picture.stage import Stage
from pacdsl.runtimes.geometry.arrays import Ints


def cut_items(stage: Stage, camera: Camera) -> Ints:
    """Rows of items' numbers, or -1. Each closed item's outline is filled by its winding number, row by row."""
    width, height = camera.size
    found = np.full((height, width), -1)
    outline = stage.outline
    closed = stage.solid[outline.owners]
    start, end = camera.project(outline.segments[closed])[..., :2].swapaxes(0, 1) - 0.5
    first, last = np.sort(np.clip(np.ceil([start[:, 1], end[:, 1]]), 0, height), axis=0).astype(np.int64)
    segments = np.repeat(np.arange(len(first)), last - first)
    rows = np.arange(len(segments)) + (last - np.cumsum(last - first))[segments]
    (x, y), (across, down) = start[segments].T, (end - start)[segments].T
    columns = np.clip(np.ceil(x + across * (rows - y) / down), 0, width).astype(np.int64)
    owners, starts = np.unique(outline.owners[closed][segments], return_index=True)
    for owner, own in zip(owners, np.split(np.arange(len(rows)), starts[1:]), strict=False):
        top, left = rows[own].min(), columns[own].min()
        crossings = np.zeros((rows[own].max() + 1 - top, columns[own].max() + 1 - left))
        np.add.at(crossings, (rows[own] - top, columns[own] - left), np.sign(down[own]))
        inside = crossings.cumsum(axis=1)[:, :-1] != 0
        found[top : top + inside.shape[0], left : left + inside.shape[1]][inside] = owner
    return found
