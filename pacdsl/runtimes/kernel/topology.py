"""Faces and edges as a designer sees them, from the B-rep faces and edges in which a kernel holds them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from math import cos
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import SMOOTH, SMOOTH_FREEFORM
from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.boxes import Box, around
from pacdsl.runtimes.geometry.components import linked

T = TypeVar("T")


class Gap(NamedTuple):
    distance: float
    here: Vec
    there: Vec


class Joint(NamedTuple):
    """Two B-rep faces at a point of their common edge.

    `angle` is the turn between their outward normals: positive on an outside edge, negative on an inside one, 0 where
    they are tangent. The first face is to the left of `tangent`.
    """

    point: Vec
    tangent: Vec
    normals: tuple[Vec, Vec]
    angle: float


class BrepEntity(Protocol):
    @property
    def analytic(self) -> Analytic: ...

    @property
    def box(self) -> Box:
        """A bounding box that is quick to find, and perhaps loose."""

    @property
    def point(self) -> Vec:
        """A point on the entity, away from its border."""

    @property
    def samples(self) -> Sequence[Vec]:
        """Points spread over the entity. Along an edge they are in order, with both ends."""

    def reach(self, direction: Vec) -> tuple[float, float]:
        """Exactly how far the entity goes against and along a unit direction, from the origin."""

    def nearest(self, point: Vec) -> Vec: ...

    def touches(self, point: Vec, tolerance: float) -> bool:
        """Whether the point is on the entity.

        A face may say no for a point beside its border, since its edges say yes.
        """


class BrepFace(BrepEntity, Protocol):
    """A face as the kernel holds it."""

    @property
    def brep_edges(self) -> Sequence[int]: ...

    @property
    def hollow(self) -> bool:
        """Whether the surface is analytic and concave. This is quicker than recognising a spline."""

    @property
    def area(self) -> float: ...

    def foot(self, point: Vec) -> tuple[Vec, Vec]:
        """The nearest point of its surface, which may be beyond its border, and the outward normal there."""

    def continued_foot(self, point: Vec) -> tuple[Vec, Vec]:
        """The same, but a freeform surface goes straight on from where it ends."""

    def gap(self, other: Any) -> Gap:
        """The least distance to another B-rep face of the same kernel."""

    def crossings(self, start: Vec, direction: Vec) -> list[tuple[float, Vec]]:
        """How far along an endless line each crossing is, and the outward normal there."""


class BrepEdge(BrepEntity, Protocol):
    """An edge as the kernel holds it."""

    @property
    def brep_faces(self) -> Sequence[int]:
        """The indices of the edge's faces: one on a free border, the same one twice along a seam, more than two where a
        solid is pinched.
        """

    @property
    def vertices(self) -> tuple[int, int]:
        """The indices of the edge's two vertices."""

    @property
    def ends(self) -> Sequence[tuple[int, Vec]]:
        """Each end's vertex, and the direction in which the B-rep edge leaves it."""

    @property
    def length(self) -> float: ...

    @property
    def fair(self) -> bool:
        """Whether the edge's two faces have the same curvature across it."""

    def joint(self, fraction: float) -> Joint:
        """The joint of the edge's first two faces, at a fraction of its parameter."""


class Feature:
    """What a query matches."""

    def __init__(self, topology: Topology, entities: Sequence[BrepEntity]) -> None:
        self.topology = topology
        self.entities = entities

    @property
    def analytic(self) -> Analytic:
        return self.entities[0].analytic

    @property
    def box(self) -> Box:
        return self.entities[0].box if len(self.entities) == 1 else around([entity.box for entity in self.entities])

    @property
    def points(self) -> tuple[Vec, ...]:
        """A point on each of the kernel's own faces or edges."""
        return tuple(entity.point for entity in self.entities)

    def reach(self, direction: Vec) -> tuple[float, float]:
        lows, highs = zip(*(entity.reach(direction) for entity in self.entities), strict=True)
        return min(lows), max(highs)


class Face(Feature):
    def __init__(self, topology: Topology, indices: Sequence[int]) -> None:
        self.indices = indices
        self.brep_faces = [topology.brep_faces[index] for index in indices]
        super().__init__(topology, self.brep_faces)

    @cached_property
    def brep_edges(self) -> list[BrepEdge]:
        """The face's B-rep edges, with its seams."""
        return [self.topology.brep_edges[index] for index in self._edge_indices]

    @cached_property
    def edges(self) -> list[Edge]:
        edge_of = self.topology.edge_of
        return list(dict.fromkeys(edge_of[index] for index in self._edge_indices if index in edge_of))

    @cached_property
    def neighbours(self) -> list[Face]:
        beside = (self.topology.face_of[index] for brep_edge in self.brep_edges for index in brep_edge.brep_faces)
        return [face for face in dict.fromkeys(beside) if face is not self]

    @property
    def _edge_indices(self) -> Iterable[int]:
        return dict.fromkeys(index for brep_face in self.brep_faces for index in brep_face.brep_edges)


class Edge(Feature):
    def __init__(self, topology: Topology, indices: Sequence[int]) -> None:
        self.indices = indices
        self.brep_edges = [topology.brep_edges[index] for index in indices]
        super().__init__(topology, self.brep_edges)

    @property
    def faces(self) -> list[Face]:
        return list(dict.fromkeys(self.topology.face_of[index] for index in self.brep_edges[0].brep_faces))

    @property
    def length(self) -> float:
        return sum(brep_edge.length for brep_edge in self.brep_edges)

    @cached_property
    def joints(self) -> list[Joint]:
        """A few joints along the edge. A free border has none."""
        return [
            brep_edge.joint(at)
            for brep_edge in self.brep_edges
            if len(brep_edge.brep_faces) == 2
            for at in (0.5, 0.13, 0.83)
        ]

    @property
    def convex(self) -> bool | None:
        """Whether it is an outside edge.

        It is None for a smooth join, a free border, or an edge that is outside here and inside there.
        """
        smooth = self.topology.smooth(self.brep_edges[0])
        senses = {joint.angle > 0 for joint in self.joints if abs(joint.angle) > smooth}
        return senses.pop() if len(senses) == 1 else None


class Topology(ABC):
    """A body's topology.

    `brep_faces` are in the order of a mesh's `faces`. Everything is worked out when first asked for.
    """

    def __init__(self) -> None:
        self._derived: dict[Callable[[Topology], Any], Any] = {}

    def derived(self, derive: Callable[[Topology], T]) -> T:
        """The function's result for this topology, which is kept for as long as the topology is."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast(T, self._derived[derive])

    @property
    @abstractmethod
    def brep_faces(self) -> Sequence[BrepFace]: ...

    @property
    @abstractmethod
    def brep_edges(self) -> Sequence[BrepEdge]: ...

    @property
    @abstractmethod
    def crowded(self) -> bool:
        """Whether more than three B-rep edges meet at any vertex of a solid. If not, it is manifold."""

    @cached_property
    def faces(self) -> list[Face]:
        pairs = ((brep_edge, brep_edge.brep_faces) for brep_edge in self.brep_edges if len(brep_edge.brep_faces) == 2)
        links = ((one, other) for brep_edge, (one, other) in pairs if one != other and self._is_unseen(brep_edge))
        return [Face(self, group) for group in linked(len(self.brep_faces), links)]

    @cached_property
    def face_of(self) -> dict[int, Face]:
        """The designer's face for the index of each B-rep face."""
        return {index: face for face in self.faces for index in face.indices}

    @cached_property
    def edges(self) -> list[Edge]:
        seen = [index for index, brep_edge in enumerate(self.brep_edges) if not self._is_seam(brep_edge)]
        meetings: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
        for position, index in enumerate(seen):
            faces = frozenset(self.face_of[brep_face] for brep_face in self.brep_edges[index].brep_faces)
            for end, vertex in enumerate(self.brep_edges[index].vertices):
                meetings[vertex, faces].append((position, end))
        links = (
            (one, other)
            for ends in meetings.values()
            for (one, end), (other, start) in combinations(ends, 2)
            if one != other and _runs_on(self.brep_edges[seen[one]], end, self.brep_edges[seen[other]], start)
        )
        return [Edge(self, [seen[position] for position in group]) for group in linked(len(seen), links)]

    @cached_property
    def edge_of(self) -> dict[int, Edge]:
        """The designer's edge for the index of each B-rep edge. Seams have none."""
        return {index: edge for edge in self.edges for index in edge.indices}

    def smooth(self, brep_edge: BrepEdge) -> float:
        """The angle below which the faces of this B-rep edge count as tangent."""
        freeform = any(self.brep_faces[index].analytic.kind == "freeform" for index in brep_edge.brep_faces)
        return SMOOTH_FREEFORM if freeform else SMOOTH

    def _is_seam(self, brep_edge: BrepEdge) -> bool:
        sides = brep_edge.brep_faces
        return len(sides) == 2 and self.face_of[sides[0]] is self.face_of[sides[1]] and self._is_unseen(brep_edge, True)

    def _is_unseen(self, brep_edge: BrepEdge, one_face: bool = False) -> bool:
        one, other = (self.brep_faces[index].analytic for index in brep_edge.brep_faces)
        if one.kind == other.kind == "freeform":
            return all(abs(brep_edge.joint(at).angle) < SMOOTH_FREEFORM for at in (0.5, 0.2)) and (
                one_face or brep_edge.fair
            )
        return one_face or one.continues(other)


def _runs_on(one: BrepEdge, end: int, other: BrepEdge, start: int) -> bool:
    alike = one.analytic.kind == other.analytic.kind == "freeform" or one.analytic.continues(other.analytic)
    return alike and dot(one.ends[end][1], other.ends[start][1]) < -cos(SMOOTH_FREEFORM)
