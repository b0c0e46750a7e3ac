"""Faces, edges and holes as a designer sees them, from the patches and spans in which a kernel holds them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import combinations
from math import cos
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.geometry.analytic import Form
from pacdsl.runtimes.geometry.boxes import Box, around
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import dot

T = TypeVar("T")

# Radians. Faces that meet more gently join smoothly; a kernel only approximates freeform blends.
SMOOTH = 1e-3
SMOOTH_FREEFORM = 1e-2


class Gap(NamedTuple):
    distance: float
    here: Vec
    there: Vec


class Joint(NamedTuple):
    """Two patches at a point of their span. `angle` is the turn between their outward normals: positive on an outside
    edge, negative on an inside one, 0 where they are tangent. The first patch is to the left of `tangent`."""

    point: Vec
    tangent: Vec
    normals: tuple[Vec, Vec]
    angle: float


class Fragment(Protocol):
    @property
    def form(self) -> Form: ...

    @property
    def box(self) -> Box:
        """Quick, and perhaps loose."""

    @property
    def point(self) -> Vec:
        """On it, and away from its border."""

    @property
    def samples(self) -> Sequence[Vec]:
        """Spread over it; along a span, in order and with both ends."""

    def reach(self, direction: Vec) -> tuple[float, float]:
        """Exactly how far it goes against and along a unit direction, from the origin."""

    def nearest(self, point: Vec) -> Vec: ...

    def touches(self, point: Vec, tolerance: float) -> bool:
        """A patch needn't own to a point beside its border: its spans do."""


class Patch(Fragment, Protocol):
    """A face as the kernel holds it."""

    @property
    def spans(self) -> Sequence[int]: ...

    @property
    def hollow(self) -> bool:
        """Whether its form is concave and exact. Quicker than asking for the form of a spline."""

    @property
    def area(self) -> float: ...

    def foot(self, point: Vec) -> tuple[Vec, Vec]:
        """The nearest point of its surface, which may be beyond its border, and the outward normal there."""

    def gap(self, other: Any) -> Gap:
        """To another patch of the same kernel."""

    def crossings(self, start: Vec, direction: Vec) -> list[tuple[float, Vec]]:
        """How far along an endless line each crossing is, and the outward normal there."""


class Span(Fragment, Protocol):
    """An edge as the kernel holds it."""

    @property
    def patches(self) -> Sequence[int]:
        """One on a free border, the same one twice along a seam, more than two where a solid is pinched."""

    @property
    def vertices(self) -> tuple[int, int]:
        """By number."""

    @property
    def ends(self) -> Sequence[tuple[int, Vec]]:
        """Each end's vertex, and the direction in which the span leaves it."""

    @property
    def length(self) -> float: ...

    @property
    def fair(self) -> bool:
        """Whether its two patches curve alike across it."""

    def joint(self, fraction: float) -> Joint:
        """Of its first two patches, at a fraction of its parameter."""


class Feature:
    """What a query matches."""

    def __init__(self, topology: Topology, fragments: Sequence[Fragment]) -> None:
        self.topology = topology
        self.fragments = fragments

    @property
    def form(self) -> Form:
        return self.fragments[0].form

    @property
    def box(self) -> Box:
        return self.fragments[0].box if len(self.fragments) == 1 else around([each.box for each in self.fragments])

    @property
    def points(self) -> tuple[Vec, ...]:
        """One on each of the kernel's own faces or edges."""
        return tuple(each.point for each in self.fragments)

    def reach(self, direction: Vec) -> tuple[float, float]:
        lows, highs = zip(*(each.reach(direction) for each in self.fragments), strict=True)
        return min(lows), max(highs)


class Face(Feature):
    def __init__(self, topology: Topology, indices: Sequence[int]) -> None:
        self.indices = indices
        self.patches = [topology.patches[index] for index in indices]
        super().__init__(topology, self.patches)

    @cached_property
    def spans(self) -> list[Span]:
        """With its seams."""
        return [self.topology.spans[index] for index in self._span_indices]

    @cached_property
    def edges(self) -> list[Edge]:
        edge_of = self.topology.edge_of
        return list(dict.fromkeys(edge_of[index] for index in self._span_indices if index in edge_of))

    @cached_property
    def neighbours(self) -> list[Face]:
        beside = (self.topology.face_of[index] for span in self.spans for index in span.patches)
        return [face for face in dict.fromkeys(beside) if face is not self]

    @property
    def _span_indices(self) -> Iterable[int]:
        return dict.fromkeys(index for patch in self.patches for index in patch.spans)


class Edge(Feature):
    def __init__(self, topology: Topology, indices: Sequence[int]) -> None:
        self.indices = indices
        self.spans = [topology.spans[index] for index in indices]
        super().__init__(topology, self.spans)

    @property
    def faces(self) -> list[Face]:
        return list(dict.fromkeys(self.topology.face_of[index] for index in self.spans[0].patches))

    @property
    def length(self) -> float:
        return sum(span.length for span in self.spans)

    @cached_property
    def joints(self) -> list[Joint]:
        """A few along it; none on a free border."""
        return [span.joint(at) for span in self.spans if len(span.patches) == 2 for at in (0.5, 0.13, 0.83)]

    @property
    def convex(self) -> bool | None:
        """None for a smooth join, a free border, or an edge that is outside here and inside there."""
        smooth = self.topology.smooth(self.spans[0])
        senses = {joint.angle > 0 for joint in self.joints if abs(joint.angle) > smooth}
        return senses.pop() if len(senses) == 1 else None


class Topology(ABC):
    """`patches` are in the order of a mesh's `faces`. Everything is worked out when first asked for."""

    def __init__(self) -> None:
        self._derived: dict[Callable[[Topology], Any], Any] = {}

    def derived(self, derive: Callable[[Topology], T]) -> T:
        """The function's result for this topology, which is kept for as long as the topology is."""
        if derive not in self._derived:
            self._derived[derive] = derive(self)
        return cast(T, self._derived[derive])

    @property
    @abstractmethod
    def patches(self) -> Sequence[Patch]: ...

    @property
    @abstractmethod
    def spans(self) -> Sequence[Span]: ...

    @property
    @abstractmethod
    def crowded(self) -> bool:
        """Whether more than three spans meet at any vertex of a solid. If not, it is manifold."""

    @cached_property
    def faces(self) -> list[Face]:
        pairs = ((span, span.patches) for span in self.spans if len(span.patches) == 2)
        links = ((one, other) for span, (one, other) in pairs if one != other and self._is_unseen(span))
        return [Face(self, group) for group in linked(len(self.patches), links)]

    @cached_property
    def face_of(self) -> dict[int, Face]:
        """By the index of a patch."""
        return {index: face for face in self.faces for index in face.indices}

    @cached_property
    def edges(self) -> list[Edge]:
        seen = [index for index, span in enumerate(self.spans) if not self._is_seam(span)]
        meetings: defaultdict[object, list[tuple[int, int]]] = defaultdict(list)
        for position, index in enumerate(seen):
            faces = frozenset(self.face_of[patch] for patch in self.spans[index].patches)
            for end, vertex in enumerate(self.spans[index].vertices):
                meetings[vertex, faces].append((position, end))
        links = (
            (one, other)
            for ends in meetings.values()
            for (one, end), (other, start) in combinations(ends, 2)
            if one != other and _runs_on(self.spans[seen[one]], end, self.spans[seen[other]], start)
        )
        return [Edge(self, [seen[position] for position in group]) for group in linked(len(seen), links)]

    @cached_property
    def edge_of(self) -> dict[int, Edge]:
        """By the index of a span. Seams have none."""
        return {index: edge for edge in self.edges for index in edge.indices}

    def smooth(self, span: Span) -> float:
        """The angle below which the patches of this span count as tangent."""
        freeform = any(self.patches[index].form.kind == "freeform" for index in span.patches)
        return SMOOTH_FREEFORM if freeform else SMOOTH

    def _is_seam(self, span: Span) -> bool:
        sides = span.patches
        return len(sides) == 2 and self.face_of[sides[0]] is self.face_of[sides[1]] and self._is_unseen(span, True)

    def _is_unseen(self, span: Span, one_face: bool = False) -> bool:
        one, other = (self.patches[index].form for index in span.patches)
        if one.kind == other.kind == "freeform":
            return all(abs(span.joint(at).angle) < SMOOTH_FREEFORM for at in (0.5, 0.2)) and (one_face or span.fair)
        return one_face or one.continues(other)


def _runs_on(one: Span, end: int, other: Span, start: int) -> bool:
    alike = one.form.kind == other.form.kind == "freeform" or one.form.continues(other.form)
    return alike and dot(one.ends[end][1], other.ends[start][1]) < -cos(SMOOTH_FREEFORM)
