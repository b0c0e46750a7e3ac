"""Holes: concave cylindrical walls that go all the way round."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, pairwise
from math import atan2, hypot, remainder, tau

from pacdsl.compiler.selectors import Features
from pacdsl.runtimes.geometry.analytic import Form
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import across, cross, dot, minus, square_to, step
from pacdsl.runtimes.kernel.topology import Edge, Face, Feature, Span, Topology


class Hole(Feature):
    """In a sketch or a flat surface it has no wall: it is a round opening, and `faces` is empty."""

    def __init__(self, topology: Topology, faces: Sequence[Face], rim: Edge | None = None) -> None:
        super().__init__(topology, rim.spans if rim else [patch for face in faces for patch in face.patches])
        self.faces = faces
        self._rim = rim

    @property
    def edges(self) -> list[Edge]:
        return [self._rim] if self._rim else list(dict.fromkeys(edge for face in self.faces for edge in face.edges))

    @cached_property
    def depth(self) -> float:
        low, high = self.reach(self.form.axis)
        return high - low

    @cached_property
    def through(self) -> bool:
        form = self.form
        # Just off the axis, so as not to meet a drill point exactly at its tip.
        u, v = square_to(form.axis)
        start = step(step(form.origin, u, form.radius * 8e-4), v, form.radius * 6e-4)
        return not any(patch.crossings(start, form.axis) for face in self._floors() for patch in face.patches)

    def _floors(self) -> Iterator[Face]:
        """Faces that could close it: all that carry on inside its radius, and those that it meets at an inside edge."""
        seen = set(self.faces)
        waiting = list(self.faces)
        while waiting:
            face = waiting.pop()
            for span in face.spans:
                for beside in (self.topology.face_of[index] for index in span.patches):
                    if beside in seen:
                        continue
                    if self._surrounds(beside):
                        waiting.append(beside)
                    elif span.joint(0.5).angle > -self.topology.smooth(span):
                        continue
                    seen.add(beside)
                    yield beside

    def _surrounds(self, face: Face) -> bool:
        form = self.form
        points = (point for span in face.spans for point in span.samples)
        return all(hypot(*across(minus(point, form.origin), form.axis)) < form.radius + 1e-3 for point in points)


def holes_of(topology: Topology) -> Sequence[Hole]:
    return topology.derived(_find_holes)


def features_of(topology: Topology, kind: Features) -> Sequence[Feature]:
    """All that a query of that kind could match."""
    return holes_of(topology) if kind == "holes" else topology.faces if kind == "faces" else topology.edges


def _find_holes(topology: Topology) -> list[Hole]:
    walls = [face for face in topology.faces if face.form.kind == "cylinder" and face.form.concave]
    # A cross hole of the same size leaves two walls that meet only at points, and the bore is still one.
    at_vertex: defaultdict[int, set[int]] = defaultdict(set)
    for index, wall in enumerate(walls):
        for span in wall.spans:
            for vertex in span.vertices:
                at_vertex[vertex].add(index)
    pairs = (pair for indices in at_vertex.values() for pair in combinations(indices, 2))
    links = ((one, other) for one, other in pairs if walls[one].form.continues(walls[other].form))
    groups = ([walls[index] for index in group] for group in linked(len(walls), links))
    holes = [
        Hole(topology, faces)
        for faces in groups
        if _goes_round(faces[0].form, [span for face in faces for span in face.spans])
    ]
    if any(len(span.patches) == 1 for span in topology.spans):
        holes += [Hole(topology, (), edge) for edge in topology.edges if _is_round_opening(edge)]
    return holes


def _goes_round(form: Form, spans: Sequence[Span]) -> bool:
    """Whether some loop of its border winds about the axis. The crest of a thread winds, but never closes."""
    if any(span.form.kind == "circle" and span.vertices[0] == span.vertices[1] for span in spans):
        return True
    u, v = square_to(form.axis)
    turns: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    for span in spans:
        spokes = (minus(point, form.origin) for point in span.samples)
        angles = (atan2(dot(spoke, v), dot(spoke, u)) for spoke in spokes)
        turn = sum(remainder(after - before, tau) for before, after in pairwise(angles))
        start, end = span.vertices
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
    span, form = edge.spans[0], edge.form
    if len(span.patches) != 1 or form.kind != "circle" or edge.faces[0].form.kind != "plane":
        return False
    joint = span.joint(0.5)
    spoke = minus(joint.point, form.origin)
    clockwise = dot(cross(spoke, joint.tangent), joint.normals[0]) < 0
    return clockwise and abs(edge.length - tau * form.radius) < 1e-3
