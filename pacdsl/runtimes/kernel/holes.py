"""Holes: concave cylindrical walls that go all the way round."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import atan2, hypot, remainder, tau

from pacdsl.compiler.callouts import RememberedHole
from pacdsl.compiler.hole_memory import ends_of, runs_along
from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.selectors import Features
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, cross, dot, subtract
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.boxes import around, meeting
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, perpendiculars, sine
from pacdsl.runtimes.kernel.topology import BrepEdge, Edge, Face, Feature, Topology


class Hole(Feature):
    """A hole. In a sketch or a flat surface it has no wall: it is a round opening, and `faces` is empty."""

    def __init__(self, topology: Topology, faces: Sequence[Face], rim: Edge | None = None) -> None:
        super().__init__(
            topology, rim.brep_edges if rim else [brep_face for face in faces for brep_face in face.brep_faces]
        )
        self.faces = faces
        self._rim = rim

    @property
    def edges(self) -> list[Edge]:
        return [self._rim] if self._rim else list(dict.fromkeys(edge for face in self.faces for edge in face.edges))

    @cached_property
    def depth(self) -> float:
        low, high = self.reach(self.analytic.axis)
        return high - low

    @cached_property
    def through(self) -> bool:
        return not self._floor_normals

    def opens_toward(self, axis: Vec) -> bool:
        """Whether that end has no floor, and no shoulder such as a counterbore's."""
        if not self.through:
            return all(dot(normal, axis) > 0 for normal in self._floor_normals)
        middle = sum(self.reach(axis)) / 2
        return not any(self._surrounds(face) and dot(face.points[0], axis) > middle for face in self._floors())

    def flared_reach(self, axis: Vec) -> tuple[float, float]:
        """How far it goes along its axis, with a countersink, a chamfer or a fillet at either mouth."""
        ends = list(self.reach(axis))
        for face in (beside for wall in self.faces for beside in wall.neighbours):
            flare = face.analytic
            off_axis = hypot(*across(subtract(flare.origin, self.analytic.origin), axis))
            if flare.kind in ("cone", "torus") and max(sine(flare.axis, axis), off_axis) < CLEARANCE:
                low, high = face.reach(axis)
                # A taller cone is a funnel that the hole leads out of.
                if high - low < 4 * self.analytic.radius and not self._surrounds(face):
                    ends += low, high
        return min(ends), max(ends)

    @cached_property
    def _floor_normals(self) -> list[Vec]:
        analytic = self.analytic
        # Just off the axis, so as not to meet a drill point exactly at its tip.
        u, v = perpendiculars(analytic.axis)
        start = add(add(analytic.origin, u, analytic.radius * 8e-4), v, analytic.radius * 6e-4)
        floors = (brep_face for face in self._floors() for brep_face in face.brep_faces)
        crossings = sorted(crossing for floor in floors for crossing in floor.crossings(start, analytic.axis))
        if not crossings:
            return []
        # A curved floor may be crossed again further off.
        middle = sum(self.reach(analytic.axis)) / 2 - dot(start, analytic.axis)
        behind, ahead = ([normal for at, normal in crossings if (at > middle) == side] for side in (False, True))
        return behind[-1:] + ahead[:1]

    def _floors(self) -> Iterator[Face]:
        """The faces that could close the hole: all that carry on inside its radius, and those that it meets at an
        inside edge.
        """
        seen = set(self.faces)
        waiting = list(self.faces)
        while waiting:
            face = waiting.pop()
            for brep_edge in face.brep_edges:
                for beside in (self.topology.face_of[index] for index in brep_edge.brep_faces):
                    if beside in seen:
                        continue
                    if self._surrounds(beside):
                        waiting.append(beside)
                    elif brep_edge.joint(0.5).angle > -self.topology.smooth(brep_edge):
                        continue
                    seen.add(beside)
                    yield beside

    def _surrounds(self, face: Face) -> bool:
        analytic = self.analytic
        points = (point for brep_edge in face.brep_edges for point in brep_edge.samples)
        return all(
            hypot(*across(subtract(point, analytic.origin), analytic.axis)) < analytic.radius + 1e-3 for point in points
        )


def holes_of(topology: Topology) -> Sequence[Hole]:
    return topology.derived(_find_holes)


def remembered_in(holes: Sequence[Hole], remembered: Sequence[RememberedHole]) -> dict[Feature, list[RememberedHole]]:
    """The holes that still have some of a remembered wall, each with those walls."""
    found = defaultdict(list)
    axes = [around([(end, end) for end in ends_of(wall)]) for wall in remembered]
    for number, index in meeting(axes, [hole.box for hole in holes], CLEARANCE):
        hole, (_, origin, axis, radius, *_) = holes[index], holes[index].analytic
        if hole.faces and runs_along(remembered[number], origin, axis, radius, hole.reach(axis)):
            found[hole].append(remembered[number])
    return dict(found.items())


def features_of(topology: Topology, kind: Features) -> Sequence[Feature]:
    """All that a query of that kind could match."""
    return holes_of(topology) if kind == "holes" else topology.faces if kind == "faces" else topology.edges


def _find_holes(topology: Topology) -> list[Hole]:
    walls = [face for face in topology.faces if face.analytic.kind == "cylinder" and face.analytic.concave]
    # A cross hole of the same size leaves two walls that meet only at points, and the bore is still one.
    at_vertex: defaultdict[int, set[int]] = defaultdict(set)
    for index, wall in enumerate(walls):
        for brep_edge in wall.brep_edges:
            for vertex in brep_edge.vertices:
                at_vertex[vertex].add(index)
    pairs = (pair for indices in at_vertex.values() for pair in combinations(indices, 2))
    links = ((one, other) for one, other in pairs if walls[one].analytic.continues(walls[other].analytic))
    groups = ([walls[index] for index in group] for group in linked(len(walls), links))
    holes = [
        Hole(topology, faces)
        for faces in groups
        if _goes_round(faces[0].analytic, [brep_edge for face in faces for brep_edge in face.brep_edges])
    ]
    if any(len(brep_edge.brep_faces) == 1 for brep_edge in topology.brep_edges):
        holes += [Hole(topology, (), edge) for edge in topology.edges if _is_round_opening(edge)]
    return holes


def _goes_round(analytic: Analytic, brep_edges: Sequence[BrepEdge]) -> bool:
    """Whether some loop of the wall's border winds about the axis. The crest of a thread winds, but never closes."""
    if any(
        brep_edge.analytic.kind == "circle" and brep_edge.vertices[0] == brep_edge.vertices[1]
        for brep_edge in brep_edges
    ):
        return True
    u, v = perpendiculars(analytic.axis)
    turns: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    for brep_edge in brep_edges:
        spokes = (subtract(point, analytic.origin) for point in brep_edge.samples)
        angles = (atan2(dot(spoke, v), dot(spoke, u)) for spoke in spokes)
        turn = sum(remainder(after - before, tau) for before, after in pairwise(angles))
        start, end = brep_edge.vertices
        turns[start].append((end, turn))
        turns[end].append((start, -turn))
    reached: dict[int, float] = {}
    for first in turns:
        waiting = [] if first in reached else [(first, 0.0)]
        while waiting:
            vertex, angle = waiting.pop()
            if vertex not in reached:
                reached[vertex] = angle
                waiting += [(onward, angle + turn) for onward, turn in turns[vertex]]
            elif abs(reached[vertex] - angle) > tau / 2:
                return True
    return False


def _is_round_opening(edge: Edge) -> bool:
    brep_edge, analytic = edge.brep_edges[0], edge.analytic
    if len(brep_edge.brep_faces) != 1 or analytic.kind != "circle" or edge.faces[0].analytic.kind != "plane":
        return False
    joint = brep_edge.joint(0.5)
    spoke = subtract(joint.point, analytic.origin)
    clockwise = dot(cross(spoke, joint.tangent), joint.normals[0]) < 0
    return clockwise and abs(edge.length - tau * analytic.radius) < 1e-3
