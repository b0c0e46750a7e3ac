"""Which solids may overlap, and which pairs are the same two shapes placed alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Matrix
from pacdsl.compiler.vectors import IDENTITY
from pacdsl.runtimes.geometry import boxes
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.kernel.body import BrepBody, at_home

# Boxes that cross by less than this only touch.
_TOUCH = 1e-7
# Relative placements that agree to this many decimals are the same.
_DIGITS = 10


class Arrangement(NamedTuple):
    """Two shapes, and where the second is when the first is at home."""

    one: BrepBody
    other: BrepBody
    matrix: Matrix


class Neighbours(NamedTuple):
    """The index pairs that are in one arrangement. They share no more than the volume `room`."""

    room: float
    pairs: list[tuple[int, int]]


def neighbours(bodies: Sequence[BrepBody], first: int | None) -> dict[Arrangement, Neighbours]:
    """The pairs whose boxes cross: of all the bodies, or of one before `first` and one from there on.

    Each box is its shape's own, moved, so no copy has to be measured.
    """
    present = np.array([at for at, body in enumerate(bodies) if body.counts.pieces], int)
    if len(present) < 2:
        return {}
    homes = [at_home(body) for body in bodies]
    own = np.array([home.bounds for home in homes])
    places = np.array([[*(body.original[1] if body.original else IDENTITY), (0, 0, 0, 1)] for body in bodies], float)
    world = _moved(own, places)
    these, those = (present, present) if first is None else (present[present < first], present[present >= first])
    found = np.array(boxes.meeting(world[these].tolist(), world[those].tolist(), -_TOUCH), int).reshape(-1, 2)
    ones, others = these[found[:, 0]], those[found[:, 1]]
    ones, others = ones[ones < others], others[ones < others]
    relative = np.linalg.inv(places[ones]) @ places[others]
    rooms = np.minimum(
        _room(own[ones], _moved(own[others], relative)), _room(own[others], _moved(own[ones], np.linalg.inv(relative)))
    )
    arrangements: dict[Arrangement, Neighbours] = {}
    firsts: dict[tuple[BrepBody, BrepBody, bytes], Arrangement] = {}
    rounded = relative.round(_DIGITS) + 0.0
    for row in np.flatnonzero(rooms).tolist():
        one, other = int(ones[row]), int(others[row])
        if (key := (homes[one], homes[other], rounded[row].tobytes())) not in firsts:
            # Rounding off the last digits makes faces that were turned together coincide exactly again.
            matrix = np.hstack([relative[row, :3, :3].round(14), rounded[row, :3, 3:]]) + 0.0
            firsts[key] = Arrangement(homes[one], homes[other], tuple(map(tuple, matrix.tolist())))
        arrangements.setdefault(firsts[key], Neighbours(float(rooms[row]), [])).pairs.append((one, other))
    return arrangements


def _moved(corners: Floats, matrices: Floats) -> Floats:
    """The boxes around these boxes, each moved by its matrix."""
    middles, halves = corners.mean(axis=1), (corners[:, 1] - corners[:, 0]) / 2
    middles = np.einsum("nij,nj->ni", matrices[:, :3, :3], middles) + matrices[:, :3, 3]
    halves = np.einsum("nij,nj->ni", np.abs(matrices[:, :3, :3]), halves)
    return np.stack([middles - halves, middles + halves], axis=1)


def _room(these: Floats, those: Floats) -> Floats:
    sizes = np.minimum(these[:, 1], those[:, 1]) - np.maximum(these[:, 0], those[:, 0])
    return np.asarray(np.where(sizes > _TOUCH, sizes, 0.0).prod(axis=1))
