"""The convex hull of sketches.

In each direction, one corner or one convex curve reaches furthest. The hull follows those, with a straight wherever
one gives way to another.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from cadquery import Face, Shape
from OCP.Geom import Geom_Circle, Geom_Line
from OCP.TopAbs import TopAbs_FACE

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.sketches import HULL
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.cadquery.sketches import flat_face
from pacdsl.runtimes.geometry.arrays import Floats, as_vec, norms
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN
from pacdsl.runtimes.occt.curves.level import merged
from pacdsl.runtimes.occt.curves.segments import loops_of, sampled, samples_at, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, segment_of
from pacdsl.runtimes.occt.explore import distinct

# A curve that stands out only between two of these directions does so by about a millionth of its radius. They start
# at an odd angle, so that none is square to a row of equal circles.
_DIRECTIONS = 0.000123 + np.linspace(0.0, math.tau, 2049)
_LEVEL_WITH = 1e-9
_NO_LENGTH = 1e-5


def _outward(angles: Floats) -> Floats:
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(len(angles))])


def _along(point: Vec | Floats, angle: float) -> float:
    return float(point[0] * math.cos(angle) + point[1] * math.sin(angle))


class _Bulge:
    """A stretch of a curve that turns left all along, by less than a full turn. `angles` are of its outward normals."""

    def __init__(self, segment: CurveSegment, parameters: Floats, angles: Floats, points: Floats) -> None:
        self.segment, self.parameters, self.angles, self.points = segment, parameters, angles, points
        self._span = float(angles[0]), float(angles[-1])
        self._behind = sum(self._span) / 2 - math.pi

    def reach(self, angle: float) -> float:
        """How far it goes in one direction. Most of a hull's time is spent here, so a circle needs no arrays."""
        if isinstance(circle := self.segment[0], Geom_Circle):
            turned = (angle - self._behind) % math.tau + self._behind
            past_end = max(self._span[0] - turned, turned - self._span[1], 0.0)
            return _along(circle.Location().Coord(), angle) + float(circle.Radius()) * math.cos(past_end)
        return _along(self.furthest(np.array([angle]))[1][0], angle)

    def furthest(self, angles: Floats) -> tuple[Floats, Floats]:
        """The parameter and the point that reach furthest in each direction."""
        wanted = aimed = np.clip((angles - self._behind) % math.tau + self._behind, *self._span)
        if isinstance(circle := self.segment[0], Geom_Circle):
            points = circle.Location().Coord() + circle.Radius() * _outward(wanted)
            return np.interp(wanted, self.angles, self.parameters), points
        for _ in range(12):
            parameters = np.interp(aimed, self.angles, self.parameters)
            samples = samples_at(self.segment, parameters)
            misses = (samples.tangents * _outward(wanted)).sum(axis=1)
            if np.abs(misses).max() < 1e-10:
                break
            aimed = aimed + misses
        return parameters, samples.points


def _bulges(segment: CurveSegment) -> Iterator[_Bulge]:
    parameters, samples = sampled(segment)
    angles = np.unwrap(np.arctan2(-samples.tangents[:, 0], samples.tangents[:, 1]))
    halves = np.where(np.diff(angles) > 0, (angles[:-1] - angles.min()) // math.pi, -1)
    for first, last in pairwise([0, *(np.flatnonzero(np.diff(halves)) + 1).tolist(), len(halves)]):
        if halves[first] >= 0:
            rows = slice(first, last + 1)
            yield _Bulge(segment, parameters[rows], angles[rows], samples.points[rows])


class _Rivals:
    """The corners and then the bulges that may be on the hull, which are known by their indices."""

    def __init__(self, segments: Sequence[CurveSegment]) -> None:
        from scipy.spatial import ConvexHull

        bulges = [bulge for segment in segments if not isinstance(segment[0], Geom_Line) for bulge in _bulges(segment)]
        corners = np.vstack([[start_of(segment) for segment in segments], *(bulge.points[[0, -1]] for bulge in bulges)])
        sides = ConvexHull(np.vstack([corners, *(bulge.points for bulge in bulges)])[:, :2]).equations

        def heights(points: Floats) -> Floats:
            return np.asarray((points[:, :2] @ sides[:, :2].T + sides[:, 2]).max(axis=1))

        self.corners = corners[heights(corners) > -_NO_LENGTH]
        self.bulges = [
            bulge
            for bulge in bulges
            if heights(bulge.points).max() > -SAMPLE_TURN * norms(np.diff(bulge.points, axis=0)).max()
        ]
        self._spans = np.array([bulge.angles[[0, -1]] for bulge in self.bulges]).reshape(-1, 2)

    def leaders(self, angles: Floats) -> tuple[list[int], Floats]:
        """What reaches furthest in each direction, and how far."""
        ways = _outward(angles)
        reaches = np.column_stack([ways @ self.corners.T, np.full(len(angles), -np.inf)])
        leaders, furthest = reaches.argmax(axis=1), reaches.max(axis=1)
        facing = (angles - self._spans[:, :1]) % math.tau < np.diff(self._spans)
        for index in np.flatnonzero(facing.any(axis=1)).tolist():
            rows = np.flatnonzero(facing[index])
            found = (self.bulges[index].furthest(angles[rows])[1] * ways[rows]).sum(axis=1)
            leaders[rows[found > furthest[rows]]] = len(self.corners) + index
            furthest[rows] = np.maximum(furthest[rows], found)
        return leaders.tolist(), furthest

    def place(self, rival: int, angle: float) -> tuple[float, Floats]:
        if rival < len(self.corners):
            return 0.0, self.corners[rival]
        parameters, points = self.bulges[rival - len(self.corners)].furthest(np.array([angle]))
        return float(parameters[0]), points[0]

    def reach(self, rival: int, angle: float) -> float:
        if rival < len(self.corners):
            return _along(self.corners[rival], angle)
        return self.bulges[rival - len(self.corners)].reach(angle)

    def changes(self, one: int, other: int, low: float, high: float) -> Iterator[tuple[float, int]]:
        """Each angle between these at which the lead passes on, and to what."""
        from scipy.optimize import brentq

        def lead(angle: float) -> float:
            return self.reach(one, angle) - self.reach(other, angle)

        angle = low if lead(low) <= 0 else high if lead(high) >= 0 else brentq(lead, low, high, xtol=1e-14, disp=False)
        (leader,), (furthest,) = self.leaders(np.array([angle]))
        if furthest > max(self.reach(one, angle), self.reach(other, angle)) + _LEVEL_WITH:
            yield from self.changes(one, leader, low, angle)
            yield from self.changes(leader, other, angle, high)
        else:
            yield angle, other

    def stretch(self, rival: int, low: float, high: float) -> tuple[Floats, Floats, list[CurveSegment]]:
        """Where the hull joins it and leaves it, and any curve between."""
        (first, start), (last, end) = self.place(rival, low), self.place(rival, high)
        if math.dist(start, end) < _NO_LENGTH:
            return start, start, []
        bulge = self.bulges[rival - len(self.corners)]
        # Where curves join smoothly, the angle at which the lead passes is only found roughly.
        if math.dist(start, bulge.points[0]) < _NO_LENGTH:
            first, start = float(bulge.parameters[0]), bulge.points[0]
        if math.dist(end, bulge.points[-1]) < _NO_LENGTH:
            last, end = float(bulge.parameters[-1]), bulge.points[-1]
        return start, end, [(bulge.segment[0], first, last)]


@operation(HULL)
def hull(*sketches: Shape) -> Shape:
    faces = [face for sketch in sketches for face in distinct(sketch.wrapped, TopAbs_FACE)]
    rivals = _Rivals([segment for face in faces for segment in loops_of(face)[0]])
    leaders, _ = rivals.leaders(_DIRECTIONS[:-1])
    changes = [
        change
        for one, other, low, high in zip(leaders, leaders[1:] + leaders[:1], _DIRECTIONS, _DIRECTIONS[1:], strict=False)
        if one != other
        for change in rivals.changes(one, other, low, high)
    ]
    stretches = [
        rivals.stretch(rival, low, high)
        for (low, rival), (high, _) in zip(changes, changes[1:] + changes[:1], strict=True)
    ]
    loop = []
    for (_, end, curve), (start, _, _) in zip(stretches, stretches[1:] + stretches[:1], strict=True):
        loop += curve
        if math.dist(end, start) > _NO_LENGTH:
            loop.append(segment_of(("line", as_vec(end), as_vec(start))))
    return Face(flat_face([merged(loop)]))
