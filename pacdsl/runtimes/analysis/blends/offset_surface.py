"""The surface at one distance from a solid's faces: the inside of a shell's wall, or the outside of an offset."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases, located
from pacdsl.runtimes.analysis.blends.thin_roots import Neck, necks, thin_roots
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, unit
from pacdsl.runtimes.kernel.topology import BrepEdge, BrepFace, Topology
from pacdsl.runtimes.kernel.watch import WATCH

# How far a wall may run on past its face to reach an opening at a slant, in walls. Not round, so as to end on nothing.
RUN_ON = 3.37
# How far the end of a wall runs on, in walls, where it must clearly cross a tube.
PAST_A_TUBE = 1.5
# Fitted edges that share a vertex may end this far apart, in mm.
_SAME_VERTEX = 1e-4
_FEW_EDGES = 20


class OffsetSurface:
    """A solid's offset surface. `by` is negative going into the solid. B-rep faces are known by their indices.

    `open` has a point on each open face of a shell, and is None for an offset.
    """

    def __init__(self, topology: Topology, by: float, open: Sequence[Vec] | None = None) -> None:
        self.topology = topology
        self.by = by
        self.depth = abs(by)
        self.tolerance = min(1e-3, 0.01 * self.depth)
        self.creases = Creases(topology)
        self.open = frozenset(located(topology.brep_faces, open or ()))
        self.closed = [index for index in range(len(topology.brep_faces)) if index not in self.open]
        self._is_cavity = open is not None and by < 0

    @cached_property
    def kept(self) -> frozenset[int]:
        """The closed B-rep faces that don't shrink to nothing, as a fillet no larger than the wall does."""
        return frozenset(index for index in self.closed if not self._vanishes(self.topology.brep_faces[index]))

    def _vanishes(self, brep_face: BrepFace) -> bool:
        analytic = brep_face.analytic
        if analytic.kind == "freeform":
            return len(brep_face.samples) > 4 and all(self._folds(brep_face, point) for point in brep_face.samples)
        radius = analytic.minor if analytic.kind == "torus" else analytic.radius
        is_round = analytic.kind in ("cylinder", "sphere", "torus")
        return is_round and analytic.concave == (self.by > 0) and radius <= self.depth + 1e-6

    def _folds(self, brep_face: BrepFace, point: Vec) -> bool:
        """Whether the face bends toward its offset there, with a radius of no more than the distance."""
        normal, step = brep_face.foot(point)[1], self.depth / 200
        if not any(normal):
            return False
        ways = perpendiculars(normal)
        turns = [subtract(brep_face.foot(add(point, way, step))[1], normal) for way in ways]
        bends = np.array(turns) @ np.transpose(ways) * -self.by / step
        # A fitted fillet has its radius only to within a percent or so.
        return bool(np.linalg.eigvalsh(bends + bends.T).max() / 2 > 0.99)

    @cached_property
    def lips(self) -> list[Crease]:
        """The edges where an open face runs smoothly into a closed one.

        The wall ends perpendicular to its face there.
        """
        borders = {brep_edge for index in self.open for brep_edge in self.topology.brep_faces[index].brep_edges}
        creases = (self.creases[index] for index in sorted(borders))
        return [
            crease for crease in creases if not self.open.issuperset(crease.brep_edge.brep_faces) and not crease.sense
        ]

    @cached_property
    def _lip_ends(self) -> frozenset[int]:
        return frozenset(vertex for lip in self.lips for vertex in lip.vertices)

    @cached_property
    def unwalled(self) -> frozenset[int]:
        """The faces with no wall behind them: the open ones, and a small fillet round one, which the cavity passes."""
        brep_faces = self.topology.brep_faces
        return self.open.union(
            index
            for index in self.closed
            if index not in self.kept
            and any(self._lip_ends & self.creases[brep_edge].vertices for brep_edge in brep_faces[index].brep_edges)
        )

    @cached_property
    def _parting(self) -> dict[int, Crease]:
        """The edges at which a small fillet round an opening moves apart from another closed face."""
        faces = (self.topology.brep_faces[index] for index in sorted(self.unwalled - self.open))
        creases = (self.creases[edge] for brep_face in faces for edge in brep_face.brep_edges)
        return {
            crease.index: crease
            for crease in creases
            if crease.sense * self.by > 0 and self.open.isdisjoint(crease.brep_edge.brep_faces)
        }

    @cached_property
    def mitres(self) -> dict[int, Crease]:
        """Those of them that need a wall of their own, as they stand out of the others in an inside corner."""

        def stands_out(crease: Crease) -> bool:
            ends = (end for end, vertex in enumerate(crease.brep_edge.vertices) if vertex in self._lip_ends)
            joints = (crease.brep_edge.joint(float(end)) for end in ends)
            tips = (add(joint.point, joint.normals[0], by) for joint in joints for by in (0.0, self.by))
            return any(not list(self._face_distances(tip, self.depth + self.tolerance)) for tip in tips)

        return {
            index: crease
            for index, crease in self._parting.items()
            if not self.unwalled.issuperset(crease.brep_edge.brep_faces) or stands_out(crease)
        }

    @cached_property
    def wall_ends(self) -> list[Crease]:
        """The lips at which a wall ends."""
        mitred = {index for mitre in self.mitres.values() for index in mitre.brep_edge.brep_faces}
        return [lip for lip in self.lips if lip.index in self.rim or not mitred.isdisjoint(lip.brep_edge.brep_faces)]

    @cached_property
    def rim(self) -> dict[int, tuple[int, int]]:
        """For each edge at which the wall ends: its face that has a wall, and the one that has none."""
        pairs = (
            (brep_edge, other, index)
            for index in self.unwalled
            for brep_edge in self.topology.brep_faces[index].brep_edges
            for other in self.topology.brep_edges[brep_edge].brep_faces
            if brep_edge not in self._parting
        )
        return {brep_edge: (other, index) for brep_edge, other, index in pairs if other not in self.unwalled}

    @cached_property
    def _thin_roots(self) -> list[tuple[int, list[Crease], list[int]]]:
        roots = thin_roots(self.creases, self.closed, self.depth) if self._is_cavity else ()
        return [root for root in roots if not any(crease.index in self.rim for crease in root[1])]

    @cached_property
    def necks(self) -> list[Neck]:
        found = necks(self.creases, self.depth) if self._is_cavity else ()
        return [neck for neck in found if neck.near.index not in self.rim and neck.far.index not in self.rim]

    @cached_property
    def bridged(self) -> frozenset[int]:
        """The edges at the root of a thin rib or pin. The cavity passes beneath as if it weren't there."""
        roots = [creases for _, creases, _ in self._thin_roots]
        roots += [[neck.near, neck.far, *neck.ends] for neck in self.necks]
        return frozenset(crease.index for creases in roots for crease in creases)

    @cached_property
    def _loops_bridged(self) -> frozenset[int]:
        return frozenset(crease.index for _, creases, _ in self._thin_roots for crease in creases)

    @cached_property
    def _bases(self) -> frozenset[int]:
        """The faces that thin ribs stand on."""
        return frozenset(at for index, _, islands in self._thin_roots for at in (index, *islands))

    @cached_property
    def moving(self) -> list[int]:
        """The faces that may be found again in the offset surface."""
        return sorted(self.kept.difference(*(islands for _, _, islands in self._thin_roots)))

    @cached_property
    def rounded(self) -> dict[int, Crease]:
        """The edges at which the faces move apart, and leave a corner to fill."""
        creases = (self.creases[index] for index in range(len(self.topology.brep_edges)))
        return {
            crease.index: crease
            for crease in creases
            if crease.sense * self.by > 0
            and (self.unwalled.isdisjoint(crease.brep_edge.brep_faces) or crease.index in self.mitres)
            and crease.index not in self.bridged
        }

    @cached_property
    def balls(self) -> dict[int, list[tuple[Crease, int]]]:
        """The vertices at which three or more faces all move apart, with the edges there and their ends."""
        found = {}
        for crease in self.rounded.values():
            for end, vertex in enumerate(crease.brep_edge.vertices):
                sharp = [(crease, end), *(pair for pair in self.creases.meeting(crease, end) if pair[0].sense)]
                if len(sharp) > 2 and all(other.index in self.rounded for other, _ in sharp):
                    found[vertex] = sharp
        return found

    def smooth_edges(self, index: int) -> list[Crease]:
        """The edges at which a face runs smoothly into one that doesn't vanish, or into an open one."""
        creases = (self.creases[edge] for edge in self.topology.brep_faces[index].brep_edges)
        return [
            crease
            for crease in creases
            if not crease.sense and all(at in self.kept or at in self.open for at in crease.brep_edge.brep_faces)
        ]

    def behind(self, brep_face: BrepFace, point: Vec) -> Vec:
        return add(point, brep_face.foot(point)[1], self.by)

    def exit(self, start: Vec, way: Vec, within: float) -> tuple[float, int] | None:
        """How far a ray goes before it next meets a face from the side it started on, and that face."""
        end = add(start, way, within)
        (x0, x1), (y0, y1), (z0, z1) = (sorted(pair) for pair in zip(start, end, strict=True))
        boxes = [brep_face.box for brep_face in self.topology.brep_faces]
        hits = (
            (far, index)
            for _, index in meeting([((x0, y0, z0), (x1, y1, z1))], boxes, 1e-6)
            for far, normal in self.topology.brep_faces[index].crossings(start, way)
            if 1e-6 < far <= within + 1e-6 and dot(normal, way) * self.by < 0
        )
        return min(hits, default=None)

    def distances(self, point: Vec, within: float) -> Iterator[float]:
        """The point's distances from those faces with a wall that are nearer than `within`."""
        yield from self._face_distances(point, within)
        for edge in (mitre.brep_edge for mitre in self.mitres.values()):
            counts = math.dist(point, edge.point) < within + edge.length and not self._is_over_opening(point)
            if counts and (distance := math.dist(point, edge.nearest(point))) < within:
                yield distance

    def _is_over_opening(self, point: Vec) -> bool:
        """Whether the point is straight in front of or behind an open face that has a lip."""
        openings = (self.topology.brep_faces[at] for at in self.near(point, 2 * self.depth) if at in self._lipped)
        return any(opening.touches(opening.foot(point)[0], 1e-5) for opening in openings)

    @cached_property
    def _lipped(self) -> frozenset[int]:
        return self.open.intersection(index for lip in self.lips for index in lip.brep_edge.brep_faces)

    def _face_distances(self, point: Vec, within: float) -> Iterator[float]:
        for index in self.near(point, within):
            if index not in self.unwalled and (distance := self.distance(index, point, within)) < within:
                yield distance

    def is_on_it(self, point: Vec, slack: float) -> bool:
        """Whether the point is one wall from the nearest face that has one, within the slack."""
        return self.is_clear(point, slack) and not self.is_clear(point, -slack)

    def is_clear(self, point: Vec, slack: float = 0.0) -> bool:
        """Whether the point is a whole wall, less the slack, from every face that has one."""
        return next(self.distances(point, self.depth - slack), None) is None

    def near(self, point: Vec, within: float) -> list[int]:
        """The faces that may be that near the point, nearest first, but with those that are slow to search last."""
        # All long work on an offset, in making it or checking it, passes through here.
        WATCH.get().keep_time()
        lows, highs, margins = self._face_boxes
        gaps = norms(np.maximum(np.maximum(lows - point, point - highs), 0.0))
        found = np.flatnonzero(gaps < within + margins)
        return list(found[np.lexsort((gaps[found], self._intricate[found]))].tolist())

    def distance(self, index: int, point: Vec, within: float) -> float:
        """How far the point is from a face, which runs on beneath thin ribs and as far as the surface of an opening.

        A distance of `within` or more isn't exact.
        """
        brep_face = self.topology.brep_faces[index]
        runs_on = bool(self._face_boxes[2][index])
        foot, normal = brep_face.continued_foot(point) if runs_on else brep_face.foot(point)
        away = math.dist(point, foot)
        if away >= within and not runs_on:
            return math.inf
        height = abs(dot(subtract(point, foot), normal)) if any(normal) else away
        if height >= within:
            return height
        if runs_on and self.by > 0 and any(self._is_cut_off(at, point) for at in brep_face.brep_edges):
            return math.inf
        if away - height < 1e-7 and brep_face.touches(foot, 1e-5):
            return height
        if any(neck.face == index and _is_across(neck, foot) for neck in self.necks):
            return height
        least, borders = self._nearest_edges(index, point, math.inf if runs_on else within)
        if borders and index in self._bases and self._loops_bridged.issuperset(borders):
            return height
        # The round about a face's border stops at the opening, unless the face's own wall passes it too.
        is_outside = borders and self.by > 0 and self._is_outside(point)
        if is_outside and not self._is_outside(add(next(iter(borders.values())), normal, self.by)):
            return math.inf
        rims = [at for at in borders if at in self.rim]
        if not rims:
            return least
        if least > RUN_ON * self.depth or any(self.is_past(at, point) for at in rims):
            return math.inf
        for edge in (self.topology.brep_edges[at] for at in borders if at not in self.rim):
            end = int(math.dist(edge.samples[-1], borders[rims[0]]) < 2 * _SAME_VERTEX)
            joint = edge.joint(float(end))
            side = int(edge.brep_faces[0] != index)
            inward = dot(subtract(point, joint.point), cross(joint.normals[side], joint.tangent)) * (-1 if side else 1)
            if inward < 0 and edge.brep_faces[0] != edge.brep_faces[-1]:
                if edge.vertices[end] in self._lip_ends:
                    return least if dot(subtract(point, joint.point), edge.ends[end][1]) > 0 else math.inf
                return math.dist(point, _on_whole_curve(edge, point) or _on_line(joint.point, joint.tangent, point))
        return height

    def is_past(self, rim: int, point: Vec) -> bool:
        """Whether the point is beyond where the wall ends at that edge of the rim."""
        sense, opening = self.creases[rim].sense, self.rim[rim][1]
        if not sense:
            return opening in self.open
        foot, normal = self.topology.brep_faces[opening].continued_foot(point)
        return dot(subtract(point, foot), normal) * sense > 1e-5

    def _is_cut_off(self, edge: int, point: Vec) -> bool:
        """Whether the edge is on the rim, and an outward wall that leans past the opening there has the point."""
        if edge not in self.rim or self.creases[edge].sense <= 0 or not self.is_past(edge, point):
            return False
        return math.dist(_nearest(self.topology.brep_edges[edge], point), point) < RUN_ON * self.depth

    def _is_outside(self, point: Vec) -> bool:
        """Whether the point is beyond where an outward wall ends."""
        for index in self.open.intersection(self.near(point, 2 * self.depth)) if self.open else ():
            opening = self.topology.brep_faces[index]
            foot, normal = opening.continued_foot(point)
            if dot(subtract(point, foot), normal) > 1e-5:
                if index in self._lipped and opening.touches(foot, 1e-5):
                    return True
                if all(self._is_cut_off(at, point) for at in self._nearest_edges(index, point, math.inf)[1]):
                    return True
        return False

    def at_opening(self, point: Vec) -> bool:
        """Whether the point is on the end of a wall, which comes right up to the solid's faces."""
        for index in self.open.intersection(self.near(point, 2 * self.depth)) if self.open else ():
            foot = self.topology.brep_faces[index].continued_foot(point)[0]
            height = math.dist(foot, point)
            if height < self.tolerance:
                return True
            lips = self.wall_ends if index in self._lipped and height < PAST_A_TUBE * self.depth else ()
            if any(_is_in_line(lip.brep_edge, foot, 2 * self.tolerance) for lip in lips):
                return True
        return False

    @cached_property
    def _face_boxes(self) -> tuple[Floats, Floats, Floats]:
        """The corners of the faces' boxes, and how far each face may run on past its border."""
        boxes = np.array([brep_face.box for brep_face in self.topology.brep_faces])
        margins = np.zeros(len(boxes))
        margins[[index for pair in self.rim.values() for index in pair]] = RUN_ON * self.depth
        margins[[index for index, _, _ in self._thin_roots]] += self.tolerance
        margins[[neck.face for neck in self.necks]] = RUN_ON * self.depth
        return boxes[:, 0], boxes[:, 1], margins

    @cached_property
    def _intricate(self) -> NDArray[np.bool_]:
        return np.array([len(brep_face.brep_edges) > _FEW_EDGES for brep_face in self.topology.brep_faces])

    @cached_property
    def _edge_boxes(self) -> Floats:
        return np.array([brep_edge.box for brep_edge in self.topology.brep_edges])

    def _nearest_edges(self, index: int, point: Vec, within: float) -> tuple[float, dict[int, Vec]]:
        """The distance to a face's border, and the edges that are that near, each with its nearest point."""
        edges = self.topology.brep_faces[index].brep_edges
        boxes = self._edge_boxes[edges]
        gaps = norms(np.maximum(np.maximum(boxes[:, 0] - point, point - boxes[:, 1]), 0.0))
        least, found = within, {}
        for gap, at in sorted(zip(gaps.tolist(), edges, strict=True)):
            if gap > least + _SAME_VERTEX:
                break
            found[at] = _nearest(self.topology.brep_edges[at], point)
            least = min(least, math.dist(point, found[at]))
        nearest = [place for place in found.values() if math.dist(point, place) < least + 1e-7]
        return least, {
            at: place for at, place in found.items() if any(math.dist(place, other) < _SAME_VERTEX for other in nearest)
        }


def _is_across(neck: Neck, point: Vec) -> bool:
    """Whether a point in the plane of a neck's root lies between its two edges."""
    return sum(math.dist(point, _nearest(side.brep_edge, point)) for side in (neck.near, neck.far)) < neck.width + 1e-6


def _is_in_line(edge: BrepEdge, point: Vec, tolerance: float) -> bool:
    whole = _on_whole_curve(edge, point)
    return math.dist(whole, point) < tolerance if whole else edge.touches(point, tolerance)


def _on_line(start: Vec, way: Vec, point: Vec) -> Vec:
    return add(start, way, dot(subtract(point, start), way))


def _on_whole_curve(edge: BrepEdge, point: Vec) -> Vec | None:
    """The nearest point of the line or circle that an edge is part of."""
    analytic = edge.analytic
    if analytic.kind == "line":
        return _on_line(analytic.origin, analytic.axis, point)
    if analytic.kind != "circle":
        return None
    spoke = across(subtract(point, analytic.origin), analytic.axis)
    return add(analytic.origin, unit(spoke), analytic.radius) if math.hypot(*spoke) > 1e-9 else edge.point


def _nearest(edge: BrepEdge, point: Vec) -> Vec:
    """The edge's nearest point. The kernel's own search is slow, so lines and arcs are worked out here."""
    if (foot := _on_whole_curve(edge, point)) is None:
        return edge.nearest(point)
    start, end = edge.samples[0], edge.samples[-1]
    chord = subtract(end, start)
    if edge.analytic.kind == "line":
        on_it = 0 <= dot(subtract(foot, start), chord) <= dot(chord, chord)
    else:
        bulge = across(subtract(edge.point, start), scaled(chord, 1 / (math.hypot(*chord) or 1.0)))
        on_it = edge.vertices[0] == edge.vertices[1] or dot(subtract(foot, start), bulge) >= 0
    return foot if on_it else min(start, end, key=lambda place: math.dist(place, point))
