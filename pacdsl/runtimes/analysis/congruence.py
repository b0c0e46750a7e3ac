"""Which solids are one shape, however each was built and placed.

Equal figures don't prove it: a part has those of its mirror image. So a rotation is looked for that takes one solid's
landmarks to the other's, and points of the one must then lie on the other.
"""

from __future__ import annotations

from bisect import bisect, insort
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from math import inf, isclose

import numpy as np

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.analysis.queries import lying_on
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms, unit
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import perpendiculars
from pacdsl.runtimes.kernel.body import BrepBody, at_home

# Volumes and areas that differ by more than this fraction are of different shapes.
_ALIKE = 1e-5
_MOST_PROBES = 60


def shape_classes(bodies: Sequence[BrepBody]) -> list[int]:
    """For each solid, the index of the first that a rigid move makes it."""
    firsts: dict[BrepBody, int] = {}
    # The first of each shape and its index, in order of volume.
    distinct: list[tuple[float, int, _Shape]] = []
    for index, body in enumerate(map(at_home, bodies)):
        if body not in firsts:
            shape = _Shape(body)
            start, end = (bisect(distinct, (shape.volume * (1 + 2 * side * _ALIKE), side * inf)) for side in (-1, 1))
            firsts[body] = next((first for _, first, other in distinct[start:end] if other.is_congruent(shape)), index)
            if firsts[body] == index:
                insort(distinct, (shape.volume, index, shape))
    return [firsts[at_home(body)] for body in bodies]


class _Shape:
    def __init__(self, body: BrepBody) -> None:
        self.body = body
        self.volume, self.area, self.centre = body.mass

    def is_congruent(self, other: _Shape) -> bool:
        if not (isclose(self.volume, other.volume, rel_tol=_ALIKE) and isclose(self.area, other.area, rel_tol=_ALIKE)):
            return False
        if not self.body.counts.pieces:
            return True
        if self.body.kind == "mesh":
            # Triangles have no faces to serve as landmarks, so only moved copies of one mesh are known to be alike.
            return False
        # A rigid move keeps each face's distance from the centroid, and nearly all unlike shapes fail on that.
        mine, theirs = np.sort(norms(self.face_centres)), np.sort(norms(other.face_centres))
        if len(mine) != len(theirs) or np.abs(mine - theirs).max() > CLEARANCE:
            return False
        return any(self._lands_on(other, turn) for turn in _turns(self.landmarks, other.landmarks))

    @cached_property
    def face_centres(self) -> Floats:
        """They are measured from the centroid, and don't depend on where the kernel put its seams."""
        masses = self.body.face_masses
        faces = ([masses[index] for index in face.indices] for face in self.body.topology.faces)
        centres = [np.average([m.centroid for m in face], axis=0, weights=[m.area for m in face]) for face in faces]
        return np.asarray(np.subtract(centres, self.centre))

    @cached_property
    def landmarks(self) -> Floats:
        """Where the faces' centres are in one line, as in an elliptical bar, the principal axes are added."""
        centres = self.face_centres
        if norms(np.cross(centres, unit(centres[norms(centres).argmax()] + 1e-30))).max() > 100 * CLEARANCE:
            return centres
        moments, axes = np.linalg.eigh(self.body.second_moments / self.volume)
        alone = (np.abs(moments[:, None] - moments) < 10 * _ALIKE * moments[-1]).sum(axis=1) == 1
        arms = (axes * np.sqrt(moments)).T[alone]
        return np.vstack([centres, arms, -arms])

    def _lands_on(self, other: _Shape, turn: Floats) -> bool:
        these, those = (np.stack([at, at], axis=1).tolist() for at in (self.face_centres @ turn.T, other.face_centres))
        if len({mine for mine, _ in meeting(these, those, CLEARANCE)}) < len(these):
            return False
        topology = self.body.topology
        entities = (topology.brep_faces, topology.brep_edges)
        probes = [entity.point for kind in entities for entity in kind[:: 1 + len(kind) // _MOST_PROBES]]
        moved = np.subtract(probes, self.centre) @ turn.T + other.centre
        return all(lying_on(other.body, list(map(as_vec, moved)), CLEARANCE))


def _turns(these: Floats, those: Floats) -> Iterator[Floats]:
    """The rotations that take two well-spread points of the first set to any two such of the second."""
    first = these[norms(these).argmax()]
    if norms(first) < 100 * CLEARANCE:
        yield np.eye(3)
        return
    second = these[norms(np.cross(these, first)).argmax()]
    firsts, seconds = (those[np.abs(norms(those) - norms(point)) < CLEARANCE] for point in (first, second))
    if norms(np.cross(second, unit(first))) < 100 * CLEARANCE:
        # The solid may be round, and any turn about its axis then serves.
        yield from (_frame(image, None).T @ _frame(first, None) for image in firsts)
        return
    for image, second_image in product(firsts, seconds):
        if abs(norms(image - second_image) - norms(first - second)) < 2 * CLEARANCE:
            yield _frame(image, second_image).T @ _frame(first, second)


def _frame(along: Floats, beside: Floats | None) -> Floats:
    axis = unit(along)
    normal = np.array(perpendiculars(as_vec(axis))[0]) if beside is None else unit(np.cross(axis, beside))
    return np.array([axis, normal, np.cross(axis, normal)])
