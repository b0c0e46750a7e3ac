"""Surfaces that repeat at equal steps: round a world axis, or along one. A grid is rows along two."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import pairwise
from math import atan2, hypot, log, pi, remainder, tau
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.features.faces import PARALLEL, MeasuredFace, Snap, grouped, mean, world_axis
from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.vectors import AXES, across, sine, unit

# Each face that may repeat, with whatever else must be alike in its copies, such as a hole's size.
Candidates = Mapping[MeasuredFace, Hashable]
Series = tuple[MeasuredFace, ...]
_FEWEST = 3
_MOST_CENTRES = 24


class Ring(NamedTuple):
    """Each series has a face at each of `copies` equal turns, anticlockwise about the axis through `centre`."""

    axis: int
    centre: Vec
    copies: int
    series: tuple[Series, ...]


class Row(NamedTuple):
    """Each series has a face at each of `copies` steps of `pitch` along the axis."""

    axis: int
    pitch: float
    copies: int
    series: tuple[Series, ...]


def patterns_of(candidates: Candidates, faces: Sequence[MeasuredFace]) -> tuple[list[Ring], list[Row]]:
    left = dict(candidates)
    rings, sieve = [], _Sieve(candidates)
    for axis, centre, rim in _centres(candidates, faces):
        likely = {face: left[face] for face in sieve.equidistant(axis, centre) if face in left}
        for copies, series in grouped(_round(likely, axis, centre, rim), len).items():
            rings.append(Ring(axis, centre, copies, tuple(series)))
            for face in (face for members in series for face in members):
                del left[face]
    rows = []
    for axis in range(3):
        rows += _rows(left, axis)
    return rings, rows


def _rows(candidates: Candidates, axis: int) -> list[Row]:
    snap = Snap()
    found = list(_along(candidates, axis))
    # Among many holes, a few stand in rows by chance.
    in_rows, totals = Counter(candidates[face] for run in found for face in run), Counter(candidates.values())
    lengths = grouped(found, lambda run: candidates[run[0]])
    regular = {
        size for size, runs in lengths.items() if len(set(map(len, runs))) <= 3 and 2 * in_rows[size] >= totals[size]
    }
    kept = (run for run in found if candidates[run[0]] in regular or candidates[run[0]] is None)
    runs = grouped(kept, lambda run: (snap(_pitch(run, axis)), len(run)))
    return [Row(axis, pitch, copies, tuple(series)) for (pitch, copies), series in runs.items()]


def bearing(direction: Vec, axis: int) -> float:
    """The angle of a direction about a world axis."""
    return atan2(direction[(axis + 2) % 3], direction[(axis + 1) % 3])


def _likeness(face: MeasuredFace, snap: Snap) -> Hashable:
    analytic = face.analytic
    return face.kind, analytic.concave, snap(analytic.radius), snap(10 * analytic.minor)


def _area(face: MeasuredFace, snap: Snap) -> float:
    return snap(log(face.area + 1e-12))


def _centres(candidates: Candidates, faces: Sequence[MeasuredFace]) -> list[tuple[int, Vec, float]]:
    """The axes that a ring may turn about, each with the largest radius of a cylinder on it."""
    snap = Snap()
    found: dict[Hashable, tuple[int, Vec, float]] = {}
    cylinders = sorted((face for face in faces if face.kind == "cylinder"), key=lambda face: -face.analytic.radius)
    sizes = grouped(cylinders, lambda face: snap(face.analytic.radius))
    for face in cylinders:
        axis, centre = face.world_axis, face.on_axis(0)
        # A field of alike holes has no rings about each of them.
        if axis is not None and len(sizes[snap(face.analytic.radius)]) <= 8 and len(found) < _MOST_CENTRES / 2:
            found.setdefault((axis, snap.all(centre)), (axis, centre, face.analytic.radius))
    alike = grouped(candidates, lambda face: (candidates[face], _likeness(face, snap), _area(face, snap)))
    for group in sorted((group for group in alike.values() if len(group) >= _FEWEST), key=len, reverse=True):
        middle = mean([face.centroid for face in group])
        for axis, direction in enumerate(AXES):
            radii = {snap(hypot(*across(subtract(face.centroid, middle), direction))) for face in group}
            if len(radii) * _FEWEST <= len(group) and len(radii) <= 4 and len(found) < _MOST_CENTRES:
                centre = across(middle, direction)
                found.setdefault((axis, snap.all(centre)), (axis, centre, 0.0))
    return list(found.values())


class _Sieve:
    """Finds, for many centres, the few faces that are as far from one as others of their kind are."""

    def __init__(self, candidates: Candidates) -> None:
        snap = Snap()
        kinds = grouped(candidates, lambda face: (candidates[face], _likeness(face, snap))).values()
        self._faces = [face for kind in kinds for face in kind]
        self._kinds = np.repeat(np.arange(len(kinds)), [len(kind) for kind in kinds])
        self._origins = np.reshape([face.origin for face in self._faces], (-1, 3))
        self._normals = np.reshape([scaled(face.axis, face.kind == "plane") for face in self._faces], (-1, 3))

    def equidistant(self, axis: int, centre: Vec) -> list[MeasuredFace]:
        offsets = self._origins - centre
        from_axis = norms(np.delete(offsets, axis, axis=1))
        distances = np.where(self._normals.any(axis=1), (offsets * self._normals).sum(axis=1), from_axis)
        order = np.lexsort((distances, self._kinds))
        parted = (np.diff(distances[order], prepend=-np.inf) > CLEARANCE) | (
            np.diff(self._kinds[order], prepend=-1) > 0
        )
        runs = np.cumsum(parted)
        return [self._faces[index] for index in np.sort(order[np.bincount(runs)[runs] >= _FEWEST])]


def _round(candidates: Candidates, axis: int, centre: Vec, rim: float) -> list[Series]:
    snap, angles = Snap(), Snap(PARALLEL)
    placed = ((face, _polar(face, AXES[axis], centre)) for face in candidates)
    orbits = grouped(
        ((face, *place) for face, place in placed if place),
        lambda entry: (candidates[entry[0]], _likeness(entry[0], snap), snap.all(entry[2])),
    )
    found: list[Series] = []
    lattice_like: Counter[Hashable] = Counter()
    for orbit in (orbit for orbit in orbits.values() if len(orbit) >= _FEWEST):
        at = {angles((bearing(spoke, axis) + 1e-3) % tau): face for face, spoke, _ in orbit}
        turns = sorted(at)
        copies = _order(turns)
        # The corners of a square are a ring only on a round part, and its sides never are.
        first, spoke, _ = orbit[0]
        if copies == 4 and first.kind == "plane":
            copies *= any(world_axis(unit(spoke)) is None for _, spoke, _ in orbit)
        elif copies == 4 and first.world_axis is not None:
            copies *= first.world_axis == axis and hypot(*spoke) < rim
        if copies:
            lattice_like[candidates[first]] += copies in (4, 6)
            per_copy = len(turns) // copies
            found += [tuple(at[turn] for turn in turns[start::per_copy]) for start in range(per_copy)]
    # The holes of a square or a staggered grid stand in many rings of four or six.
    return [series for series in found if not candidates[series[0]] or lattice_like[candidates[series[0]]] <= 2]


def _polar(face: MeasuredFace, axis: Vec, centre: Vec) -> tuple[Vec, tuple[float, ...]] | None:
    """A direction that turns with the face's surface, and the figures of the surface that turning leaves alone."""
    offset = subtract(face.origin, centre)
    if face.kind == "plane":
        spoke = across(face.axis, axis)
        # The two sides of a spoke are equally far from its middle, but lie on opposite hands.
        sideways = [dot(subtract(point, centre), cross(axis, spoke)) for point in face.border]
        hand = (min(sideways) > -CLEARANCE) - (max(sideways) < CLEARANCE)
        return (spoke, (50 * dot(face.axis, axis), dot(offset, face.axis), hand)) if any(spoke) else None
    spoke = across(offset, axis)
    if hypot(*spoke) < CLEARANCE:
        return None
    height = 0.0 if face.runs_along(axis) else dot(offset, axis)
    if face.kind == "sphere" or sine(face.axis, axis) < PARALLEL:
        return spoke, (hypot(*spoke), height, dot(face.axis, axis) * (face.kind == "cone"))
    out, up, on = (dot(face.axis, direction) for direction in (unit(spoke), axis, cross(axis, unit(spoke))))
    return spoke, (hypot(*spoke), height, *(20 * part for part in (out * out, up * up, out * up, out * on, up * on)))


def _order(turns: Sequence[float]) -> int:
    """The most equal steps by which sorted angles repeat, or 0."""
    for copies in range(len(turns), _FEWEST - 1, -1):
        step, spare = divmod(len(turns), copies)
        misses = (remainder(b - a - tau / copies, 2 * pi) for a, b in zip(turns, turns[step:], strict=False))
        if not spare and all(abs(miss) < 2 * PARALLEL for miss in misses):
            return copies
    return 0


def _along(candidates: Candidates, axis: int) -> Iterator[Series]:
    snap, direction = Snap(), AXES[axis]

    def line(face: MeasuredFace) -> Hashable:
        size = candidates[face] or _area(face, snap)
        beside = () if face.is_square_to(direction) else across(face.origin, direction)
        if face.kind == "cylinder":
            beside = across(across(face.origin, face.axis), direction) if face.world_axis is not None else beside
        return size, _likeness(face, snap), snap.all(50 * part for part in face.axis), snap.all(beside)

    for group in grouped((face for face in candidates if not face.runs_along(direction)), line).values():
        at = {snap(face.origin[axis]): face for face in group}
        places = sorted(at)
        steps = [after - before for before, after in pairwise(places)]
        start = 0
        while start < len(steps):
            end = start + 1
            while (
                end < len(steps) and abs(places[end + 1] - places[start] - (end + 1 - start) * steps[start]) < CLEARANCE
            ):
                end += 1
            if end + 1 - start >= _FEWEST:
                yield tuple(at[place] for place in places[start : end + 1])
                end += 1
            start = end


def _pitch(run: Series, axis: int) -> float:
    return (run[-1].origin[axis] - run[0].origin[axis]) / (len(run) - 1)
