"""How finely a surface's (u, v) must be divided, judged from a grid of samples. Many surfaces are judged together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.runtimes.geometry.arrays import Floats, crossed
from pacdsl.runtimes.occt.knots import spread
from pacdsl.runtimes.occt.splines import SplineSurface
from pacdsl.runtimes.occt.surface_points import Evaluator, Surfaces

_LEAST_STEPS, _STEPS_PER_DEGREE = 12, 4
# A spline is quicker to sample as a grid of its own from this many points.
_LARGE_GRID = 500


class Extent(NamedTuple):
    """A surface, and its knots in u and in v over the range that a face uses."""

    surface: SplineSurface | Evaluator
    knots: Sequence[Sequence[float]]


class Spacing(NamedTuple):
    """For u or for v: `cells` are needed over a mean `length`, and `marks` count them up to each of `stations`."""

    stations: Floats
    marks: Floats
    cells: int
    length: float


def spacings(extents: Sequence[Extent], chord: float, angle: float) -> list[tuple[Spacing, Spacing]]:
    """The cells stray from the surface by about `chord` at most, and turn through no more than `angle`."""
    stations = list(map(_stations, extents))
    alike: dict[tuple[int, ...], list[int]] = {}
    for number, rows in enumerate(stations):
        alike.setdefault(tuple(map(len, rows)), []).append(number)
    found: dict[int, tuple[Spacing, Spacing]] = {}
    for numbers in alike.values():
        us, vs = (np.array([stations[number][axis] for number in numbers]) for axis in (0, 1))
        needs, lengths = _cells_needed(*_samples([extents[number].surface for number in numbers], us, vs), chord, angle)
        found.update(zip(numbers, zip(*map(_spaced, (us, vs), needs, lengths), strict=True), strict=True))
    return [found[number] for number in range(len(extents))]


def _stations(extent: Extent) -> list[list[float]]:
    degrees = extent.surface.sort[:2] if isinstance(extent.surface, SplineSurface) else (_LEAST_STEPS,) * 2
    return [
        spread(row, 2 + (len(row) < 30), min(_LEAST_STEPS, _STEPS_PER_DEGREE * degree))
        for row, degree in zip(extent.knots, degrees, strict=True)
    ]


def _samples(surfaces: Sequence[SplineSurface | Evaluator], us: Floats, vs: Floats) -> tuple[Floats, Floats]:
    """Points and normals, indexed by coordinate, surface, u and v."""
    # A pole has no normal, so the outermost samples are taken just within the bounds.
    margins = [1e-6 * (rows[:, -1:] - rows[:, :1]) for rows in (us, vs)]
    us, vs = (np.clip(rows, rows[:, :1] + by, rows[:, -1:] - by) for rows, by in zip((us, vs), margins, strict=True))
    found = np.empty((2, *us.shape, vs.shape[1], 3))
    scattered = []
    for number, surface in enumerate(surfaces):
        if isinstance(surface, SplineSurface) and us.shape[1] * vs.shape[1] >= _LARGE_GRID:
            grid = surface.on_grid(us[number], vs[number])
            found[:, number] = grid[0, 0], crossed(grid[1, 0], grid[0, 1])
        else:
            scattered.append(number)
    if scattered:
        places = np.stack(np.broadcast_arrays(us[scattered, :, None], vs[scattered, None]), axis=-1)
        owners = np.arange(len(scattered)).repeat(us.shape[1] * vs.shape[1])
        tables = Surfaces([surfaces[number] for number in scattered])(places.reshape(-1, 2), owners)
        found[:, scattered] = np.reshape(tables, (2, *places.shape[:-1], 3))
    points, normals = np.ascontiguousarray(np.moveaxis(found, -1, 1))
    return points, normals / np.maximum(_norms(normals), 1e-300)


def _cells_needed(points: Floats, normals: Floats, chord: float, angle: float) -> tuple[list[Floats], Floats]:
    """For u and for v, and each surface: into how many cells each step should be divided, and the mean length."""

    def differences(grid: Floats) -> Floats:
        down, across = grid[:, :, 1:] - grid[:, :, :-1], grid[..., 1:] - grid[..., :-1]
        return np.stack([down[..., 1:] + down[..., :-1], across[:, :, 1:] + across[:, :, :-1]], axis=1) / 2

    # After the coordinate, the first index of these is the direction.
    steps, tilts = differences(points), differences(normals)
    bends, twists = (np.abs((tilt * steps).sum(axis=0)) for tilt in (tilts, tilts[:, ::-1]))
    lengths = _norms(steps)
    # A cell's diagonal strays by both bends and the twist, and the two directions share that.
    ratios = lengths / np.maximum(lengths[::-1], 1e-12)
    cells = np.sqrt((bends + twists * ratios + np.minimum(bends, bends[::-1] * ratios**2)) / (8 * chord))
    ways = steps / np.maximum(lengths, 1e-300)
    veers = np.array([_norms(np.gradient(ways[:, axis], axis=2 + axis)) for axis in (0, 1)])
    down, across = np.maximum(cells, np.maximum(_norms(tilts), veers) / angle)
    # A sharp bend in a few places is left to refinement.
    needs = [np.minimum(rows.max(axis=2), 1.5 * rows.mean(axis=2)) + 1e-9 for rows in (down, across.swapaxes(1, 2))]
    return needs, lengths.reshape(*lengths.shape[:2], -1).sum(axis=2) / [[lengths.shape[3]], [lengths.shape[2]]]


def _spaced(stations: Floats, needs: Floats, lengths: Floats) -> list[Spacing]:
    cells, marks = np.ceil(needs.sum(axis=1)), np.zeros(stations.shape)
    # Cells are spread a little even where there is no bend, so that the lattice has no fold.
    marks[:, 1:] = np.cumsum(needs + 0.05 * needs.mean(axis=1, keepdims=True), axis=1)
    marks = marks * cells[:, None] / marks[:, -1:]
    return list(map(Spacing, stations, marks, map(int, np.nan_to_num(cells).tolist()), lengths.tolist()))


def _norms(vectors: Floats) -> Floats:
    """The coordinate is the first index."""
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=0)))
