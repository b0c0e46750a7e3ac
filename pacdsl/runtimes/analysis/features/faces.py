"""A solid's faces with what recognising features needs: sizes, borders, and how each meets its neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from math import atan2, dist, floor, fsum, hypot, pi, tau
from typing import NamedTuple, TypeVar

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.analysis.frames import upward
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.vectors import AXES, across, perpendiculars, sine, unit
from pacdsl.runtimes.kernel.body import BrepBody, Mass
from pacdsl.runtimes.kernel.topology import BrepEdge, Face

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)
# In radians. Directions that are nearer than this are one direction.
PARALLEL = 2e-5
# Of a `sweep`. A round face has a diameter beyond the first, and is taken to go all the way round beyond the second.
OVER_HALF_A_TURN, MOST_OF_A_TURN = 1.1 * pi, 1.4 * pi


class Join(NamedTuple):
    """`sense` is 1 at an outside edge, -1 at an inside one and 0 where the faces are tangent.

    `normal` is this face's own, at `point`, which is the middle of the edge.
    """

    other: MeasuredFace
    edge: BrepEdge
    sense: int
    point: Vec
    normal: Vec


class MeasuredFace:
    """`number` is its index in `Topology.faces`. The origin of a plane or a cylinder is beside the face's centroid."""

    def __init__(self, number: int, face: Face, masses: Sequence[Mass]) -> None:
        self.number, self.face = number, face
        self.area = fsum(mass.area for mass in masses)
        self.centroid = mean([mass.centroid for mass in masses], [mass.area for mass in masses])
        self.analytic = _tidied(face.analytic, self.centroid)
        if world_axis(self.analytic.axis) is None and self.area < 2 * CLEARANCE * dist(*face.box):
            # A sliver fits almost any surface.
            self.analytic = FREEFORM
        if self.analytic.kind == "torus" and self.analytic.radius < self.analytic.minor:
            self.analytic = _spindle(self.analytic, face)
        self.kind, self.axis, self.origin = self.analytic.kind, self.analytic.axis, self.analytic.origin
        self.world_axis = None if self.kind in ("freeform", "sphere") else world_axis(self.axis)
        self.joins: list[Join] = []

    def __hash__(self) -> int:
        # Sets of faces then have the same order in every run.
        return self.number

    @cached_property
    def neighbours(self) -> list[MeasuredFace]:
        return list(dict.fromkeys(join.other for join in self.joins))

    @cached_property
    def border(self) -> list[Vec]:
        return [point for join in self.joins for point in points_along(join.edge)] or list(self.face.points)

    @property
    def point(self) -> Vec:
        """A point on the face, as near to its middle as is quick to find."""
        return self.face.brep_faces[0].point

    def span(self, direction: Vec) -> tuple[float, float]:
        """How far it goes against and along a unit direction, from the origin."""
        straight = self.kind == "plane" or (self.kind == "cylinder" and sine(self.axis, direction) < PARALLEL)
        if straight and all(_ends_bound(join.edge.analytic, direction) for join in self.joins):
            heights = [dot(point, direction) for point in self.border]
            return min(heights), max(heights)
        return self.face.reach(direction)

    def spoke(self, point: Vec) -> Vec:
        """From the axis to the point, square to the axis."""
        return across(subtract(point, self.origin), self.axis)

    def on_axis(self, height: float) -> Vec:
        return add(across(self.origin, self.axis), self.axis, height)

    @cached_property
    def radii(self) -> tuple[float, float]:
        """The least and the greatest distance of its border from its axis."""
        distances = [hypot(*self.spoke(point)) for point in self.border]
        return min(distances), max(distances)

    def is_coaxial(self, other: MeasuredFace) -> bool:
        if other.kind in ("plane", "freeform") or hypot(*self.spoke(other.origin)) > CLEARANCE:
            return False
        return other.kind == "sphere" or sine(self.axis, other.axis) < PARALLEL

    def crossing_with(self, other: MeasuredFace) -> Vec | None:
        """Where its axis meets that of a cylinder or a cone, as a radial hole's does."""
        if other.kind not in ("cylinder", "cone") or sine(self.axis, other.axis) < PARALLEL:
            return None
        slant = across(self.axis, other.axis)
        point = add(self.origin, self.axis, -dot(other.spoke(self.origin), slant) / dot(slant, slant))
        return point if hypot(*other.spoke(point)) < CLEARANCE else None

    def is_square_to(self, axis: Vec) -> bool:
        return self.kind == "plane" and sine(self.axis, axis) < PARALLEL

    def runs_along(self, direction: Vec) -> bool:
        """Whether its surface is unchanged by a move in that direction."""
        if self.kind == "plane":
            return abs(dot(self.axis, direction)) < PARALLEL
        return self.kind == "cylinder" and sine(self.axis, direction) < PARALLEL


def measured_faces(body: BrepBody) -> list[MeasuredFace]:
    topology, masses = body.topology, body.face_masses
    faces = [MeasuredFace(n, face, [masses[index] for index in face.indices]) for n, face in enumerate(topology.faces)]
    owners = {index: face for face in faces for index in face.face.indices}
    for edge in topology.brep_edges:
        sides = [owners[index] for index in edge.brep_faces]
        if len(sides) == 2 and sides[0] is not sides[1]:
            joint = edge.joint(0.5)
            sense = 0 if abs(joint.angle) < topology.smooth(edge) else 1 if joint.angle > 0 else -1
            for face, other, normal in zip(sides, sides[::-1], joint.normals, strict=True):
                face.joins.append(Join(other, edge, sense, joint.point, normal))
    return faces


def _tidied(analytic: Analytic, centroid: Vec) -> Analytic:
    origin, axis = analytic.origin, analytic.axis
    if analytic.kind == "plane":
        origin = add(centroid, axis, dot(subtract(origin, centroid), axis))
    elif analytic.kind == "cylinder":
        origin = add(origin, axis, dot(subtract(centroid, origin), axis))
    x, y, z = (0.0 if abs(part) < PARALLEL else part for part in axis)
    axis = unit((x, y, z))
    return analytic._replace(origin=origin, axis=upward(axis) if analytic.kind in ("cylinder", "torus") else axis)


def _spindle(torus: Analytic, face: Face) -> Analytic:
    """A torus that crosses its own axis has two sheets. The inner, such as a barrel, gets a negative radius."""
    point, normal = face.brep_faces[0].foot(face.brep_faces[0].point)
    out = unit(across(subtract(point, torus.origin), torus.axis))
    spokes = {ring: subtract(point, add(torus.origin, out, ring)) for ring in (torus.radius, -torus.radius)}
    ring = min(spokes, key=lambda ring: abs(hypot(*spokes[ring]) - torus.minor))
    return torus._replace(radius=ring, concave=dot(normal, spokes[ring]) < 0)


def _ends_bound(curve: Analytic, direction: Vec) -> bool:
    return curve.kind == "line" or (curve.kind == "circle" and sine(curve.axis, direction) < PARALLEL)


def points_along(edge: BrepEdge) -> Sequence[Vec]:
    samples = edge.samples
    return (samples[0], samples[-1]) if edge.analytic.kind == "line" else samples


def world_axis(direction: Vec) -> int | None:
    """0, 1 or 2 if the direction is along X, Y or Z, either way."""
    return next((index for index, axis in enumerate(AXES) if sine(axis, direction) < PARALLEL), None)


def mean(points: Sequence[Vec], weights: Sequence[float] = ()) -> Vec:
    weights = weights if any(weights) else [1.0] * len(points)
    x, y, z = (fsum(p * w for p, w in zip(parts, weights, strict=True)) for parts in zip(*points, strict=True))
    return scaled((x, y, z), 1 / fsum(weights))


def sweep(faces: Sequence[MeasuredFace]) -> float:
    """The angle that coaxial faces cover about their axis. Beyond three quarters of a turn, it may be too small."""
    if not faces[0].joins:
        return tau
    u, v = perpendiculars(faces[0].axis)
    spokes = (faces[0].spoke(point) for face in faces for point in face.border)
    angles = sorted(atan2(dot(spoke, v), dot(spoke, u)) for spoke in spokes)
    return tau - max(after - before for before, after in pairwise([*angles, angles[0] + tau]))


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def connected(
    faces: Sequence[MeasuredFace], follows: Callable[[MeasuredFace, Join], bool] = lambda face, join: True
) -> list[list[MeasuredFace]]:
    """The faces in groups that the chosen joins hold together."""
    place = {face: index for index, face in enumerate(faces)}
    links = (
        (index, place[join.other])
        for index, face in enumerate(faces)
        for join in face.joins
        if join.other in place and follows(face, join)
    )
    return [[faces[index] for index in group] for group in linked(len(faces), links)]


class Snap:
    """Gives one value for all that are within a tolerance of it, so that measurements can be keys.

    Rounding would part two equal values that lie on a half step.
    """

    def __init__(self, tolerance: float = CLEARANCE / 2) -> None:
        self._tolerance = tolerance
        self._known: dict[int, float] = {0: 0.0}

    def __call__(self, value: float) -> float:
        cell = floor(value / self._tolerance)
        for near in (cell, cell - 1, cell + 1):
            if (known := self._known.get(near)) is not None and abs(known - value) <= self._tolerance:
                return known
        self._known[cell] = value
        return value

    def all(self, values: Iterable[float]) -> tuple[float, ...]:
        return tuple(map(self, values))
