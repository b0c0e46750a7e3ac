"""Thickening a freeform surface that is a grid of whole patches.

OpenCASCADE's own leaves holes at creases between curved faces, and makes faces that are slow to measure and mesh.
"""

from __future__ import annotations

import math
from functools import partial

import numpy as np
from OCP.TopoDS import TopoDS_Solid

from pacdsl.compiler.tolerances import CLEARANCE, THICKEN_FIT
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.bspline import Basis, fitted
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface
from pacdsl.runtimes.occt.surfaces.patch import Patch, mesh_of
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid
from pacdsl.runtimes.occt.surfaces.skinning import solid_between

_DEGREE = 5
_MOST_POLES = 400


def is_gentle(patch: Patch) -> bool:
    """Whether the patch turns so little, as a panel does, that no part of it can face another."""
    if len(patch.knots(0)) + len(patch.knots(1)) > 4:
        return False
    steps = np.linspace(0.0, 1.0, 4)
    table = patch.table(mesh_of(steps, steps))
    normals = _normals(table)
    return bool((normals @ normals[1, 1]).min() > 0.8 and norms(table[..., 1:, :]).min() > 1e-6)


def _normals(table: Floats) -> Floats:
    along, across = table[..., 1, :], table[..., 2, :]
    return unit(along[..., [1, 2, 0]] * across[..., [2, 0, 1]] - along[..., [2, 0, 1]] * across[..., [1, 2, 0]])


def slab(sheet: PatchGrid, by: float) -> TopoDS_Solid:
    if not sheet.is_whole:
        raise ArithmeticError("a face is trimmed")
    layers = _Layers(sheet, by)
    columns, rows = (range(count) for count in sheet.size)
    probes = np.array([0.0, 0.5, 1.0])

    def basis(patch: Patch, axis: int) -> Basis:
        return Basis.over([0.0, *sorted(patch.knots(axis)), 1.0], _DEGREE, _DEGREE - 1)

    def down(column: int, at: Floats) -> Floats:
        return np.hstack([layers.points(column, row, at, probes) for row in rows])

    alongs = [
        fitted(partial(down, column), basis(sheet.rows[0][column], 0), THICKEN_FIT, _MOST_POLES)[0]
        for column in columns
    ]
    sites = [along.sites for along in alongs]

    def across(row: int, at: Floats) -> Floats:
        return np.vstack([layers.points(column, row, sites[column], at) for column in columns]).swapaxes(0, 1)

    near: list[list[BSplineSurface]] = []
    far: list[list[BSplineSurface]] = []
    for row in rows:
        shared, poles = fitted(partial(across, row), basis(sheet.rows[row][0], 1), THICKEN_FIT, _MOST_POLES)
        parts = np.split(poles.swapaxes(0, 1), np.cumsum([len(site) for site in sites])[:-1])
        both = [(along, along.poles(part)) for along, part in zip(alongs, parts, strict=True)]
        near.append([BSplineSurface(along, shared, poles[:, :, 0]) for along, poles in both])
        far.append([BSplineSurface(along, shared, poles[:, :, 1]) for along, poles in both])
    return solid_between(near, far) if by > 0 else solid_between(far, near)


class _Layers:
    """The surface and its offset. Beside a crease, the offset is stretched or shrunk to end where it meets the next."""

    def __init__(self, sheet: PatchGrid, by: float) -> None:
        self._sheet, self._by = sheet, by
        self._shifts: dict[tuple[int, int, int, float], Floats] = {}

    def points(self, column: int, row: int, ss: Floats, ts: Floats) -> Floats:
        """Points of both layers, indexed by s, t and layer."""
        patch = self._sheet.rows[row][column]
        places = mesh_of(ss, ts)
        found = self._both(patch, places)
        if self._sheet.size != (1, 1):
            s, t = places[..., :1], places[..., 1:]
            left, right = (
                np.array([self._shift(column + end - 1, row, 0, at)[1 - end] for at in ts.tolist()]) for end in (0, 1)
            )
            low, high = (
                np.array([self._shift(column, row + end - 1, 1, at)[1 - end] for at in ss.tolist()]) for end in (0, 1)
            )
            shifts = (1 - s) * left + s * right + (1 - t) * low[:, None] + t * high[:, None]
            if shifts.any():
                found[..., 1, :] = self._both(patch, places + shifts)[..., 1, :]
        return found

    def _both(self, patch: Patch, places: Floats) -> Floats:
        found = patch.table(places)
        speeds = norms(found[..., 1:, :])
        # At a pole one slope vanishes, and the normal is the one just beside it.
        if (poles := speeds.min(axis=-1) < 1e-9 * speeds.max(axis=-1)).any():
            found[poles, 1:] = patch.table(places[poles] + 1e-7 * (0.5 - places[poles]))[:, 1:]
        found[..., 1, :] = found[..., 0, :] + self._by * _normals(found)
        return found[..., :2, :]

    def _shift(self, column: int, row: int, axis: int, at: float) -> Floats:
        """How far (s, t) moves on a patch, and on the next along an axis, for their offsets to meet."""
        key = column % self._sheet.size[0], row % self._sheet.size[1], axis, at
        if key not in self._shifts:
            rows, (columns, count) = self._sheet.rows, self._sheet.size
            pair = rows[key[1]][key[0]], rows[(row + axis) % count][(column + 1 - axis) % columns]
            self._shifts[key] = self._mitre(
                pair, np.array([(at, 1.0), (at, 0.0)] if axis else [(1.0, at), (0.0, at)]), axis
            )
        return self._shifts[key]

    def _mitre(self, pair: tuple[Patch, Patch], start: Floats, axis: int) -> Floats:
        tables = [patch.table(place) for patch, place in zip(pair, start, strict=True)]
        normals = _normals(np.array(tables))
        if math.dist(tables[0][0], tables[1][0]) > CLEARANCE or abs(self._by) * math.dist(*normals) < THICKEN_FIT / 10:
            return np.zeros((2, 2))
        along = unit(tables[0][2 - axis])
        # Beside a faint crease the offsets meet at too fine an angle to fix a place, and the plane that halves it does.
        planes = np.array([along, 0.01 * np.cross(along, unit(normals.sum(axis=0)))])
        places, steps = start.copy(), np.array([(0.0, 0.0), (1e-6, 0.0), (0.0, 1e-6)])
        for _ in range(12):
            one, other = (self._both(patch, place + steps)[:, 1] for patch, place in zip(pair, places, strict=True))
            here, there = ((points[1:] - points[0]).T / 1e-6 for points in (one, other))
            system = np.vstack([np.hstack([here, -there]), planes @ np.hstack([here, there])])
            wanted = np.append(other[0] - one[0], planes @ (2 * tables[0][0] - one[0] - other[0]))
            step = np.linalg.lstsq(system, wanted, rcond=None)[0].reshape(2, 2)
            places += step
            if np.abs(places - start).max() > 0.5:
                break
            if np.abs(here @ step[0]).max() + np.abs(there @ step[1]).max() < THICKEN_FIT:
                return places - start
        raise ArithmeticError("its offset faces don't meet")
