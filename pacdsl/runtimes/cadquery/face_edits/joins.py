"""The conditions that put a point on the edges where faces meet, once they are on their new surfaces."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, SMOOTH
from pacdsl.compiler.vectors import add, cross, subtract
from pacdsl.runtimes.analysis.blends.recognition import Fillet, is_smooth
from pacdsl.runtimes.cadquery.face_edits.meetings import Condition, above, in_plane, nearest_to_meeting
from pacdsl.runtimes.cadquery.face_edits.surfaces import NewSurfaces
from pacdsl.runtimes.geometry.vectors import across, unit
from pacdsl.runtimes.occt.topology import OcctEdge


class Split(NamedTuple):
    """A vertex of four edges as two `points`, each with half of them.

    `corners` are the two faces that gain an edge between the points, each after its own edge from either half.
    """

    halves: tuple[list[OcctEdge], list[OcctEdge]]
    points: tuple[Vec, Vec]
    corners: list[tuple[OcctEdge, OcctEdge, int]]


class Joins:
    """`edges_at` has the B-rep edges of each vertex."""

    def __init__(self, surfaces: NewSurfaces) -> None:
        self._surfaces, self._topology = surfaces, surfaces.topology
        self._sideways: dict[OcctEdge, list[Condition]] = {}
        self.edges_at: defaultdict[int, list[OcctEdge]] = defaultdict(list)
        for edge in self._topology.brep_edges:
            for vertex in set(edge.vertices):
                self.edges_at[vertex].append(edge)

    def is_seam(self, edge: OcctEdge) -> bool:
        return len({self._topology.face_of[index] for index in edge.brep_faces}) == 1

    def conditions(self, edges: Sequence[OcctEdge], with_seams: bool = False) -> list[Condition]:
        """That a point is on all these edges. Without `with_seams`, a seam may lie anywhere on its face."""
        faces = dict.fromkeys(index for edge in edges for index in edge.brep_faces)
        sideways = (self._across(edge) for edge in edges if with_seams or not self.is_seam(edge))
        return [*(above(self._surfaces[index]) for index in faces), *(one for some in sideways for one in some)]

    def split(self, vertex: int, near: Vec) -> Split | None:
        """Of the two ways to part four faces that no longer meet in a point, that in which their edges don't cross."""
        first, *others = self.edges_at[vertex]
        found = []
        for partner in (edge for edge in others if set(edge.brep_faces) & set(first.brep_faces)):
            halves = [first, partner], [edge for edge in others if edge is not partner]
            (one, miss), (other, also) = (nearest_to_meeting(near, self.conditions(half)) for half in halves)
            corners = [(a, b, face) for a, b in product(*halves) for face in set(a.brep_faces) & set(b.brep_faces)]
            crossing = max(_crossing(vertex, a, b, unit(subtract(other, one))) for a, b, _ in corners)
            if max(miss, also) < CLEARANCE and crossing < 0:
                found.append((crossing, Split(halves, (one, other), corners)))
        return min(found, key=lambda way: way[0])[1] if found else None

    def _across(self, edge: OcctEdge) -> list[Condition]:
        """Tangent faces don't cross, so their edge needs a condition of its own."""
        if edge not in self._sideways:
            self._sideways[edge] = [self._tangency(edge)] if is_smooth(self._topology, edge) else []
        return self._sideways[edge]

    def _tangency(self, edge: OcctEdge) -> Condition:
        for own, other in edge.brep_faces, edge.brep_faces[::-1]:
            if (fillet := self._surfaces.fillet(own)) and self._topology.face_of[other] in fillet.supports:
                return self._contact(fillet, own, other, edge.joint(0.5).tangent)
        first, second = map(self._surfaces.fillet, edge.brep_faces)
        return self._cross_section(edge, first, second) if first and second else _on_old_normals(edge)

    def _contact(self, fillet: Fillet, own: int, support: int, tangent: Vec) -> Condition:
        """That a point is on the support's normal through the centre of the fillet's ball."""
        was = self._topology.brep_faces[own].analytic

        def condition(point: Vec) -> tuple[float, Vec]:
            centre = add(*self._surfaces[own].foot(point), -fillet.depth)
            way = cross(was.axis, subtract(point, was.origin)) if was.kind == "torus" else tangent
            return in_plane(centre, unit(cross(way, self._surfaces[support].foot(centre)[1])))(point)

        return condition

    def _cross_section(self, edge: OcctEdge, *fillets: Fillet) -> Condition:
        """That a point is in the plane where the ball rolls from one fillet on to the next."""
        joint, own = edge.joint(0.5), {index for fillet in fillets for index in fillet.face.indices}
        onward = (other for end in edge.vertices for other in self.edges_at[end] if own.isdisjoint(other.brep_faces))
        fillet, other = sorted(fillets, key=lambda fillet: not fillet.supports)
        also = [*self._surfaces.resting(other), *(condition for join in onward for condition in self._across(join))]
        centre = self._surfaces.centre(fillet, add(joint.point, joint.normals[0], -fillet.depth), also)
        first, second, *_ = (condition(centre)[1] for condition in self._surfaces.resting(fillet))
        return in_plane(centre, unit(cross(first, second)))


def _crossing(vertex: int, one: OcctEdge, other: OcctEdge, apart: Vec) -> float:
    """How far ahead two edges that left a vertex would cross, once it is parted. It is negative if they wouldn't."""
    headings = np.array([dict(edge.ends)[vertex] for edge in (one, other)]).T * (1, -1)
    lengths = np.linalg.lstsq(headings, apart, SMOOTH)[0]
    return float(lengths.min() - np.linalg.norm(headings @ lengths - apart))


def _on_old_normals(edge: OcctEdge) -> Condition:
    """That a point is on one of the normals that two tangent faces had along their edge."""
    joint, circle, face = edge.joint(0.5), edge.analytic, edge.uses[0][1]
    if circle.kind == "line":
        return in_plane(joint.point, cross(joint.tangent, joint.normals[0]))

    def condition(point: Vec) -> tuple[float, Vec]:
        if circle.kind == "circle":
            spoke = unit(across(subtract(point, circle.origin), circle.axis))
            near = add(circle.origin, spoke, circle.radius)
            return in_plane(near, unit(cross(cross(circle.axis, spoke), face.foot(near)[1])))(point)
        near = edge.nearest(point)
        return in_plane(near, unit(across(subtract(point, near), face.foot(near)[1])))(point)

    return condition
