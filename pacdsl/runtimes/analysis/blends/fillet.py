"""A fillet or chamfer of some edges: whether it has room, and how much it should take or add."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.analysis.blends.cross_section import EXACT, Section, flanks_of, section_of
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases, Station
from pacdsl.runtimes.geometry.boxes import Box, box_gap, meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import halfway, sine, unit
from pacdsl.runtimes.kernel.topology import BrepEdge, Topology

# Uneven, so that they don't all fall beside the holes of a row.
FRACTIONS = (0.5, 0.137, 0.871, 0.283, 0.719, 0.389, 0.607, 0.211)
# A blend may run off its face here and there, as past a hole. Off it at more stations than this, it doesn't fit.
_MOST_OVERRUN = 5
_ON_EDGE = 1e-5


class Misfit(NamedTuple):
    """Why a blend has no room.

    `room` is a face's width (`narrow`, or `shared` with another blend) or a radius (`curved`).
    """

    reason: Literal["narrow", "shared", "curved", "wedged", "small", "breach"]
    place: Vec
    room: float = 0.0


class Border(NamedTuple):
    """Where a face ends, going across it from a station."""

    width: float
    point: Vec
    crease: Crease
    fraction: float


class Blend:
    """A planned fillet or chamfer. A method that takes a size accepts any size up to the blend's own."""

    def __init__(self, topology: Topology, op: str, points: Sequence[Vec], size: float) -> None:
        self.topology = topology
        self.op = op
        self.size = size
        self.all = Creases(topology)
        self.creases = self.all.followed(points)
        self.chosen = {crease.index for crease in self.creases}
        self._borders: dict[tuple[int, float, int], Border | None] = {}

    def section(self, station: Station, size: float) -> Section:
        """The cross-section at the station. Where the faces curve too tightly to hold one, they are taken as flat."""
        if found := station.section(self.op, size):
            return found
        way = station.flanks[1].way
        flat = section_of(self.op, size, flanks_of(min(math.atan2(way.imag, way.real), math.pi - 1e-3), (0.0, 0.0)))
        assert flat is not None
        return flat

    def misfit(self, crease: Crease, size: float, overruns: int = _MOST_OVERRUN) -> Misfit | None:
        """A reason why this edge's blend certainly can't be built, with more than `overruns` stations off a face."""
        if crease.uniform and (curved := self.too_curved(crease.station(), size)) and not self.folds(crease, size):
            return curved
        for side in (0, 1):
            found: list[Misfit] = []
            for tried, fraction in enumerate(FRACTIONS):
                if len(found) + len(FRACTIONS) - tried <= overruns:
                    break
                if overrun := self.overrun(crease, fraction, side, size):
                    found.append(overrun)
            if len(found) > overruns:
                return min(found, key=lambda pinch: round(pinch.room, 6))
        return self._swallowed(crease, size) or self._breach(crease, size)

    @cached_property
    def uses_up_a_face(self) -> bool:
        """Whether the blend is somewhere exactly as wide as a face. A kernel's own algorithm may crash on that."""
        more = self.size + 3 * EXACT
        return any(
            self.overrun(crease, fraction, side, more, smooth=True)
            and not self.overrun(crease, fraction, side, self.size - 3 * EXACT, smooth=True)
            for crease in self.creases
            if self._beside(crease)
            for fraction in FRACTIONS[:3]
            for side in (0, 1)
        )

    @cached_property
    def runs_off_a_face(self) -> bool:
        return any(
            self.overrun(crease, at / 32 + 1 / 64, side, self.size)
            for crease in self.creases
            if crease.uniform and any(other.sense and other.index not in self.chosen for other in self._beside(crease))
            for at in range(32)
            for side in (0, 1)
        )

    def too_curved(self, station: Station, size: float) -> Misfit | None:
        if not (section := station.section(self.op, size)):
            radius = 1 / (max(abs(flank.curl) for flank in station.flanks) or 1.0)
            return Misfit("curved" if radius <= size + EXACT else "wedged", station.point, radius)
        if min(map(station.stretch, section.contacts)) < -EXACT * abs(station.turning):
            return Misfit("curved", station.point, 1 / abs(station.turning))
        return None

    def folds(self, crease: Crease, size: float | None = None) -> bool:
        """Whether the edge is a rounded corner of a flat face, with a smaller radius than the blend's width there.

        Its blend then stops at the corner's axis, and those on either side meet in a mitre beyond.
        """
        analytic = crease.brep_edge.analytic
        if analytic.kind != "circle" or not crease.uniform or crease.brep_edge.length > 3.1 * analytic.radius:
            return False
        station = crease.station()
        if not (section := station.section(self.op, size or self.size)):
            return False
        across = [
            brep_face.analytic.kind
            for brep_face, contact in zip(crease.brep_faces, section.contacts, strict=True)
            if station.stretch(contact) < -EXACT * abs(station.turning)
        ]
        return across == ["plane"] and not any(
            (other := self.all.onward(crease, end)) and analytic.continues(other.brep_edge.analytic) for end in (0, 1)
        )

    def fold_doubt(self, crease: Crease) -> float:
        """The most by which the mitre beyond a tight corner differs from what `volume` counts there."""
        if not self.folds(crease):
            return 0.0
        section, radius = self.section(crease.station(), self.size), crease.brep_edge.analytic.radius
        half_turn = crease.brep_edge.length / radius / 2
        return section.area * abs(section.reach - radius) * (math.tan(half_turn) - half_turn)

    @cached_property
    def groups(self) -> list[list[Crease]]:
        """The chosen edges, in groups that don't meet."""
        first_at: dict[int, int] = {}
        links = [
            (first_at.setdefault(vertex, number), number)
            for number, crease in enumerate(self.creases)
            for vertex in crease.vertices
        ]
        return [[self.creases[number] for number in group] for group in linked(len(self.creases), links)]

    def stands_alone(self, crease: Crease, fraction: float) -> bool:
        """Whether this edge's blend is whole here: it stays on its faces, and no other edge comes near."""
        station = crease.station(fraction)
        overruns = (self.overrun(crease, fraction, side, self.size, smooth=True) for side in (0, 1))
        if self.too_curved(station, self.size) or any(overruns):
            return False
        in_line = {crease, *(self.all.onward(crease, end) for end in (0, 1))}
        return all(
            math.dist(other.brep_edge.nearest(station.point), station.point)
            > 2 * (self.reach(crease) + self._reaches.get(other.index, 0.0))
            for other in map(self.all.__getitem__, self.near_edges[crease.index])
            if other.sense and other not in in_line
        )

    def overrun(self, crease: Crease, fraction: float, side: int, size: float, smooth: bool = False) -> Misfit | None:
        """How the blend runs off its face here, if it does.

        A kernel may roll it on over a smooth edge, so that counts only with `smooth`.
        """
        border = self._border(crease, fraction, side)
        if not border or not (border.crease.sense or smooth):
            return None
        station, shared = crease.station(fraction), 0.0
        if border.crease.index in self.chosen:
            facing = border.crease.station(border.fraction)
            theirs = border.crease.brep_edge.brep_faces.index(crease.brep_edge.brep_faces[side])
            shared = self.section(facing, size).setbacks[theirs] / max(abs(dot(facing.tangent, station.tangent)), 0.5)
        slack = EXACT if crease.uniform else 0.1 * border.width
        if self.section(station, size).setbacks[side] + shared <= border.width + slack:
            return None
        return Misfit("shared" if shared else "narrow", halfway(station.point, border.point), border.width)

    def pinches(self) -> Iterator[Misfit]:
        """The places with too little room, which may or may not be why the blend can't be built."""
        for crease in self.creases:
            for fraction in (*FRACTIONS, 0.001, 0.999):
                found = [self.overrun(crease, fraction, side, self.size, smooth=True) for side in (0, 1)]
                yield from filter(None, (*found, self.too_curved(crease.station(fraction), self.size)))
            ends = [crease.station(fraction).point for fraction in (0.0, 1.0)]
            for other in self._beside(crease):
                shared = other.index in self.chosen
                for end in ends if other.sense else ():
                    there = other.brep_edge.nearest(end)
                    if (gap := math.dist(end, there)) < self.reach(crease) + shared * self.size - EXACT:
                        yield Misfit("shared" if shared else "narrow", halfway(end, there), gap)

    def reach(self, crease: Crease) -> float:
        return self._reaches[crease.index]

    def volume(self, crease: Crease) -> float:
        """The volume that this edge's blend adds, if its ends were perpendicular to the edge."""
        if crease.uniform:
            parts = [(crease.station(), crease.brep_edge.length)]
        else:
            marks = [crease.brep_edge.joint(at / 8).point for at in range(9)]
            chords = [math.dist(*pair) for pair in pairwise(marks)]
            scale = crease.brep_edge.length / sum(chords)
            parts = [(crease.station((at + 0.5) / 8), chord * scale) for at, chord in enumerate(chords)]
        sections = ((self.section(station, self.size), station, length) for station, length in parts)
        return -crease.sense * sum(
            section.area * at.stretch(section.centroid) * length for section, at, length in sections
        )

    def end_doubt(self, crease: Crease, end: int) -> float:
        """The most that a slanting end, or a corner with other blends, should change its volume."""
        if self.all.onward(crease, end):
            return 0.0
        leaving = crease.brep_edge.ends[end][1]
        others = [(other, at) for other, at in self.all.meeting(crease, end) if other.sense]
        sines = [sine(leaving, other.brep_edge.ends[at][1]) for other, at in others]
        slant = max((math.sqrt(max(1 - sine**2, 0.0)) / max(sine, 0.05) for sine in sines), default=1.0)
        section = self.section(crease.station(0.5 if crease.uniform else 0.02 + 0.96 * end), self.size)
        blended = [self.reach(other) for other, _ in others if other.index in self.chosen]
        corner = max(blended, default=0.0) * (1 + slant) * (1.5 if len(blended) > 1 else 0.6)
        curved = any(brep_face.analytic.kind != "plane" for other, _ in others for brep_face in other.brep_faces)
        return section.area * (section.reach * (slant + 0.5 * curved) + corner)

    def overrun_share(self, crease: Crease) -> float:
        """A generous estimate of the fraction of the edge along which its blend runs off a face."""
        if not self._beside(crease):
            return 0.0
        fractions = [(at + 0.5) / 32 for at in range(32)]
        off = sum(any(self.overrun(crease, at, side, self.size, smooth=True) for side in (0, 1)) for at in fractions)
        return (off + 1) / len(fractions)

    @cached_property
    def _reaches(self) -> dict[int, float]:
        return {
            crease.index: max(
                self.section(crease.station(at), self.size).reach for at in FRACTIONS[: 1 if crease.uniform else 3]
            )
            for crease in self.creases
        }

    def _grown(self, index: int) -> Box:
        (x0, y0, z0), (x1, y1, z1) = self.topology.brep_edges[index].box
        by = self._reaches.get(index, 0.0) + 1e-4
        return (x0 - by, y0 - by, z0 - by), (x1 + by, y1 + by, z1 + by)

    def _near(self, boxes: Sequence[Box]) -> defaultdict[int, list[int]]:
        found = defaultdict(list)
        for at, index in meeting([self._grown(crease.index) for crease in self.creases], boxes):
            found[self.creases[at].index].append(index)
        return found

    @cached_property
    def near_edges(self) -> defaultdict[int, list[int]]:
        """For each chosen edge, those that its blend or theirs might reach."""
        return self._near([self._grown(index) for index in range(len(self.topology.brep_edges))])

    @cached_property
    def _besides(self) -> dict[int, list[Crease]]:
        found = {}
        for crease in self.creases:
            near = (self.all[index] for index in self.near_edges[crease.index])
            stops = {crease.brep_edge.ends[end][0] for end in (0, 1) if not self.all.onward(crease, end)}
            found[crease.index] = [
                other
                for other in near
                if other.vertices.isdisjoint(
                    stops if other.sense and other.index not in self.chosen else crease.vertices
                )
                and len(faces := set(other.brep_edge.brep_faces)) == 2
                and not faces.isdisjoint(crease.brep_edge.brep_faces)
            ]
        return found

    def _beside(self, crease: Crease) -> list[Crease]:
        """The edges of this edge's two faces that are near it but don't meet it, or only graze it where it runs on."""
        return self._besides[crease.index]

    def _border(self, crease: Crease, fraction: float, side: int) -> Border | None:
        key = (crease.index, fraction, side)
        if key not in self._borders:
            self._borders[key] = min(
                self._crossed(crease, fraction, side), key=lambda border: border.width, default=None
            )
        return self._borders[key]

    def _crossed(self, crease: Crease, fraction: float, side: int) -> Iterator[Border]:
        for other in self._beside(crease):
            if crease.brep_edge.brep_faces[side] not in other.brep_edge.brep_faces:
                continue
            station = crease.station(fraction)
            if box_gap(self._grown(other.index), station.point) > self.reach(crease):
                continue
            flank = station.flanks[side]
            for at, point in other.crossings(station):
                flat = station.flat(point)
                if (width := flank.along(flat)) > 0 and abs(flank.height(flat)) < 0.2 * abs(flat):
                    yield Border(width, point, other, at)

    @cached_property
    def _strangers(self) -> dict[int, list[int]]:
        """For each chosen edge, the B-rep faces near it that are neither its own faces nor next to them."""
        brep_edges, brep_faces = self.topology.brep_edges, self.topology.brep_faces
        near = self._near([brep_face.box for brep_face in brep_faces])
        supports = {brep_face for crease in self.creases for brep_face in crease.brep_edge.brep_faces}
        family = {
            support: {
                other for brep_edge in brep_faces[support].brep_edges for other in brep_edges[brep_edge].brep_faces
            }
            for support in supports
        }
        found = {}
        for crease in self.creases:
            one, other = (family[brep_face] for brep_face in crease.brep_edge.brep_faces)
            # A blend of the other sense, on the far side of a wall, keeps out of this one's way.
            opposed = (self.all[index] for index in self.near_edges[crease.index] if index in self.chosen)
            moved = {
                brep_face
                for blend in opposed
                if blend.sense != crease.sense
                for brep_face in blend.brep_edge.brep_faces
            }
            found[crease.index] = [at for at in near[crease.index] if not (at in one or at in other or at in moved)]
        return found

    def _swallowed(self, crease: Crease, size: float) -> Misfit | None:
        """A face on which every blend is squeezed out by its neighbours, as a triangle's are past its incircle."""
        for face, brep_face in zip(crease.brep_edge.brep_faces, crease.brep_faces, strict=True):
            if self._is_squeezed(crease, face, size) and all(
                self._is_squeezed(self.all[index], face, size) for index in brep_face.brep_edges if index in self.chosen
            ):
                return Misfit("small", brep_face.point)
        return None

    def _is_squeezed(self, crease: Crease, face: int, size: float) -> bool:
        def setback(edge: Crease) -> float:
            side = edge.brep_edge.brep_faces.index(face)
            return self.section(edge.station(), size).setbacks[side] if edge.index in self.chosen else 0.0

        side = crease.brep_edge.brep_faces.index(face)
        if crease.brep_edge.analytic.kind != "line" or crease.brep_faces[side].analytic.kind != "plane":
            return False
        station, left = crease.station(), crease.brep_edge.length
        inward = subtract(station.placed(station.flanks[side].way), station.point)
        for end in (0, 1):
            for other, at in self.all.meeting(crease, end):
                way = other.brep_edge.ends[at][1]
                if face in other.brep_edge.brep_faces and abs(rise := dot(way, inward)) > 1e-2:
                    if other.brep_edge.analytic.kind != "line":
                        return False
                    left -= (setback(other) + setback(crease) * dot(way, crease.brep_edge.ends[end][1])) / rise
        return left < -10 * EXACT

    def _breach(self, crease: Crease, size: float) -> Misfit | None:
        for index in self._strangers[crease.index]:
            brep_face = self.topology.brep_faces[index]
            for fraction in (0.47, round(crease.fraction_near(halfway(*brep_face.box)), 4)):
                station = crease.station(fraction)
                section = station.section(self.op, size)
                if not section or not _touches(brep_face.box, [station.point, *map(station.placed, section.contacts)]):
                    continue
                way = unit(subtract(station.placed(section.crown), station.point))
                points = [
                    section.crown * far / abs(section.crown) for far, _ in brep_face.crossings(station.point, way)
                ]
                rim = set(brep_face.brep_edges).intersection(self.near_edges[crease.index])
                points += [
                    station.flat(point) for brep_edge in rim for _, point in self.all[brep_edge].crossings(station)
                ]
                if inside := next(filter(section.holds, points), None):
                    return Misfit("breach", station.placed(inside))
        return None


def _touches(box: Box, points: Sequence[Vec]) -> bool:
    sides = zip(*box, zip(*points, strict=True), strict=True)
    return all(low <= max(values) and min(values) <= high for low, high, values in sides)


def remnants(creases: Sequence[Crease], later: Topology) -> list[tuple[Crease, BrepEdge]]:
    """The edges of a later solid that are what is left of these. Another blend may have cut one in two."""
    points = [brep_edge.point for brep_edge in later.brep_edges]
    pairs = meeting([crease.brep_edge.box for crease in creases], [(point, point) for point in points], _ON_EDGE)
    return [
        (creases[row], later.brep_edges[index])
        for row, index in pairs
        if creases[row].brep_edge.touches(points[index], _ON_EDGE)
    ]
