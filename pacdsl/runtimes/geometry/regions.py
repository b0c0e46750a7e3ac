"""Sampled sketches as Shapely's polygons."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from pacdsl.compiler.vectors import cos_sin
from pacdsl.runtimes.geometry.arrays import Floats, Ints

# A Shapely polygon, or several as one.
Region = Any


def region_of(faces: Sequence[Sequence[Floats]]) -> Region:
    """The region of a sketch's `Samples.loops`. Chords may cross where their curves only come near."""
    polygons = [shapely.Polygon(outer[:, :2], [hole[:, :2] for hole in holes]) for outer, *holes in faces]
    whole = polygons[0] if len(polygons) == 1 else shapely.MultiPolygon(polygons)
    return whole if whole.is_valid else shapely.make_valid(whole, method="structure", keep_collapsed=False)


def shifted(region: Region, by: Floats) -> Region:
    return shapely.transform(region, lambda points: points + by)


def rotated(region: Region, angle: float) -> Region:
    cos, sin = cos_sin(angle)
    return shapely.transform(region, lambda points: points @ np.array([[cos, sin], [-sin, cos]]))


def pixel_runs(region: Region, shape: Ints, pixel: float) -> tuple[Ints, Ints, Ints]:
    """The runs of pixels whose centres are in the region: the column of each, its first row, and the row past it."""
    points, rings = shapely.get_coordinates(shapely.get_rings(shapely.get_parts(region)), return_index=True)
    points, joined = points / pixel - 0.5, rings[1:] == rings[:-1]
    starts, ends = points[:-1][joined], points[1:][joined]
    first, last = np.sort(np.clip(np.ceil([starts[:, 0], ends[:, 0]]), 0, shape[0]).astype(int), axis=0)
    sides = np.repeat(np.arange(len(starts)), last - first)
    columns = np.arange(len(sides)) + (last - np.cumsum(last - first))[sides]
    start, step = starts[sides], (ends - starts)[sides]
    rows = np.clip(np.ceil(start[:, 1] + (columns - start[:, 0]) * step[:, 1] / step[:, 0]), 0, shape[1]).astype(int)
    # Up each column, the outline is crossed inward and outward in turn.
    order = np.lexsort((rows, columns))
    bottoms, tops = rows[order].reshape(-1, 2).T
    full = tops > bottoms
    return columns[order[::2]][full], bottoms[full], tops[full]
