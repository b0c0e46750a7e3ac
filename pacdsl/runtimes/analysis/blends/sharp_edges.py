"""The sharp edges of a solid, and the shape of its faces beside them."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.cross_section import Flank, Section, flanks_of, section_of
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, unit
from pacdsl.runtimes.kernel.topology import BrepEntity, BrepFace, Joint, Topology

_IN_LINE = math.cos(1e-2)


class Station(NamedTuple):
    """A place on an edge. `x` and `y` span its cross-section, and `turning` is the edge's curvature in those terms."""

    point: Vec
    tangent: Vec
    x: Vec
    y: Vec
    flanks: tuple[Flank, Flank]
    turning: complex

    def flat(self, point: Vec) -> complex:
        offset = subtract(point, self.point)
        return complex(dot(offset, self.x), dot(offset, self.y))

    def placed(self, point: complex) -> Vec:
        return add(add(self.point, self.x, point.real), self.y, point.imag)

    def stretch(self, point: complex) -> float:
        """How far a point of the section moves, as the edge moves by 1. Below 0 the blend folds over itself."""
        return 1 - (point * self.turning.conjugate()).real

    def section(self, op: str, size: float) -> Section | None:
        return section_of(op, size, self.flanks)


class Crease:
    """A B-rep edge between two B-rep faces.

    `sense` is 1 on an outside edge, -1 on an inside one and 0 on a smooth one.
    """

    def __init__(self, topology: Topology, index: int) -> None:
        self.topology = topology
        self.index = index
        self.brep_edge = topology.brep_edges[index]
        self.brep_faces = [topology.brep_faces[brep_face] for brep_face in self.brep_edge.brep_faces]
        self._stations: dict[float, Station] = {}

    @cached_property
    def sense(self) -> int:
        if len(self.brep_faces) != 2:
            return 0
        smooth = self.topology.smooth(self.brep_edge)
        angles = (self.brep_edge.joint(at).angle for at in (0.5, 0.21, 0.83))
        return next((1 if angle > 0 else -1 for angle in angles if abs(angle) > smooth), 0)

    @cached_property
    def vertices(self) -> frozenset[int]:
        return frozenset(vertex for vertex, _ in self.brep_edge.ends)

    @cached_property
    def uniform(self) -> bool:
        """Whether one cross-section of lines and arcs holds all along the edge, so that what is worked out from it is
        exact.
        """
        kinds = {brep_face.analytic.kind for brep_face in self.brep_faces}
        if self.brep_edge.analytic.kind == "line":
            return kinds <= {"plane", "cylinder"}
        if self.brep_edge.analytic.kind != "circle" or "freeform" in kinds:
            return False
        axis = self.brep_edge.analytic.axis
        return all(
            brep_face.analytic.kind == "sphere" or abs(dot(brep_face.analytic.axis, axis)) > 1 - 1e-10
            for brep_face in self.brep_faces
        )

    def station(self, fraction: float = 0.5) -> Station:
        if fraction not in self._stations:
            self._stations[fraction] = self._surveyed(fraction)
        return self._stations[fraction]

    def crossings(self, station: Station) -> Iterator[tuple[float, Vec]]:
        """The fractions and points at which this edge passes through the plane of another edge's cross-section."""

        def ahead(point: Vec) -> float:
            return dot(subtract(point, station.point), station.tangent)

        for (low, start), (high, end) in pairwise(self._outline):
            before, after = ahead(start), ahead(end)
            if (before < 0) == (after < 0):
                continue
            for _ in range(8):
                at = low + (high - low) * before / (before - after)
                point = self.brep_edge.joint(at).point
                if abs(miss := ahead(point)) < 1e-8:
                    break
                if (miss < 0) == (before < 0):
                    low, before = at, miss
                else:
                    high, after = at, miss
            yield at, point

    def fraction_near(self, point: Vec) -> float:
        def on(piece: tuple[tuple[float, Vec], tuple[float, Vec]]) -> tuple[float, float]:
            (low, start), (high, end) = piece
            chord = subtract(end, start)
            share = min(max(dot(subtract(point, start), chord) / (dot(chord, chord) or 1.0), 0.0), 1.0)
            return math.dist(point, add(start, chord, share)), low + (high - low) * share

        return min(max(min(map(on, pairwise(self._outline)))[1], 0.01), 0.99)

    @cached_property
    def _outline(self) -> list[tuple[float, Vec]]:
        count = {"line": 1, "circle": 11}.get(self.brep_edge.analytic.kind, 23)
        return [(at / count, self.brep_edge.joint(at / count).point) for at in range(count + 1)]

    def _surveyed(self, fraction: float) -> Station:
        joint = self.brep_edge.joint(fraction)
        one, other = joint.normals
        ways = cross(one, joint.tangent), cross(joint.tangent, other)
        x, y = ways[0], scaled(one, -self.sense)
        if self.uniform and fraction != 0.5:
            return self.station()._replace(point=joint.point, tangent=joint.tangent, x=x, y=y)
        first, second = (
            _rounded(self.sense * _bend(brep_face, joint.point, way, normal, self.brep_edge.length))
            for brep_face, way, normal in zip(self.brep_faces, ways, joint.normals, strict=True)
        )
        opening = math.pi - max(joint.angle * self.sense, 1e-6)
        turning = self._turning(joint, fraction)
        flanks = flanks_of(_rounded(max(opening, 1e-6)), (first, second))
        return Station(joint.point, joint.tangent, x, y, flanks, complex(dot(turning, x), dot(turning, y)))

    def _turning(self, joint: Joint, fraction: float) -> Vec:
        analytic = self.brep_edge.analytic
        if analytic.kind == "line":
            return 0.0, 0.0, 0.0
        if analytic.kind == "circle":
            return scaled(subtract(analytic.origin, joint.point), analytic.radius**-2)
        # Of the circle that is tangent here and passes through a point close by.
        chord = subtract(self.brep_edge.joint(fraction + (1e-3 if fraction < 0.5 else -1e-3)).point, joint.point)
        return scaled(across(chord, joint.tangent), 2 / (dot(chord, chord) or 1.0))


class Creases:
    """Every B-rep edge of a solid as a crease, made when first asked for."""

    def __init__(self, topology: Topology) -> None:
        self.topology = topology
        self._made: dict[int, Crease] = {}

    def __getitem__(self, index: int) -> Crease:
        if index not in self._made:
            self._made[index] = Crease(self.topology, index)
        return self._made[index]

    def meeting(self, crease: Crease, end: int) -> list[tuple[Crease, int]]:
        """The other edges at one end of this one, each with its own end there. A closed edge meets itself."""
        return [
            (self[index], theirs)
            for index, theirs in self._at_vertex[crease.brep_edge.ends[end][0]]
            if (index, theirs) != (crease.index, end)
        ]

    def onward(self, crease: Crease, end: int) -> Crease | None:
        """The edge along which a blend runs on."""
        if len(crease.vertices) == 1 and crease.brep_edge.analytic.kind == "circle" and crease.uniform:
            return crease
        leaving = crease.brep_edge.ends[end][1]
        for other, theirs in self.meeting(crease, end):
            if -dot(leaving, other.brep_edge.ends[theirs][1]) > _IN_LINE and other.sense == crease.sense:
                mine, its = crease.brep_edge.joint(float(end)).normals, other.brep_edge.joint(float(theirs)).normals
                if all(max(dot(normal, other) for other in its) > _IN_LINE for normal in mine):
                    return other
        return None

    def followed(self, points: Sequence[Vec]) -> list[Crease]:
        """The sharp edges at the points, and all that they run on into."""
        found = {index: self[index] for index in located(self.topology.brep_edges, points) if self[index].sense}
        waiting = list(found.values())
        while waiting:
            crease = waiting.pop()
            for end in (0, 1):
                if (other := self.onward(crease, end)) and other.index not in found:
                    found[other.index] = other
                    waiting.append(other)
        return list(found.values())

    @cached_property
    def _at_vertex(self) -> dict[int, list[tuple[int, int]]]:
        found = defaultdict(list)
        for index, brep_edge in enumerate(self.topology.brep_edges):
            for end, (vertex, _) in enumerate(brep_edge.ends):
                found[vertex].append((index, end))
        return found


def located(entities: Sequence[BrepEntity], points: Sequence[Vec]) -> list[int]:
    """The indices of the entities on which the points lie."""
    own = {entity.point: index for index, entity in enumerate(entities)} if points else {}
    strays = [point for point in points if point not in own]
    pairs = meeting([(point, point) for point in strays], [entity.box for entity in entities], 1e-4) if strays else []
    touched = (index for at, index in pairs if entities[index].touches(strays[at], 1e-4))
    return sorted({*(own[point] for point in points if point in own), *touched})


def _bend(brep_face: BrepFace, point: Vec, way: Vec, normal: Vec, scale: float) -> float:
    """The face's curvature in one direction, positive where it is convex."""
    analytic = brep_face.analytic
    sign = -1 if analytic.concave else 1
    if analytic.kind == "plane":
        return 0.0
    if analytic.kind == "sphere":
        return sign / analytic.radius
    if analytic.kind == "freeform":
        foot, there = brep_face.foot(add(point, way, 1e-3 * scale))
        moved = dot(subtract(foot, point), way)
        return dot(subtract(there, normal), way) / moved if moved > 1e-4 * scale else 0.0
    spoke = across(subtract(point, analytic.origin), analytic.axis)
    if not (squared := dot(spoke, spoke)):
        return 0.0
    round_share = dot(way, unit(cross(analytic.axis, spoke))) ** 2
    tube = sign / analytic.minor if analytic.kind == "torus" else 0.0
    return round_share * dot(normal, spoke) / squared + (1 - round_share) * tube


def _rounded(value: float) -> float:
    """The value without noise, so that flat is flat and like edges share one cross-section."""
    return round(value, 13) if abs(value) > 1e-10 else 0.0
