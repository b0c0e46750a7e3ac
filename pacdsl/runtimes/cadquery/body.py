"""A body held as an OpenCASCADE shape."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from io import BytesIO
from math import dist, fsum
from typing import Any

import numpy as np
from cadquery import Compound, Shape
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRep import BRep_Tool
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_VERTEX
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR, Matrix, Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import apply, compose, dot
from pacdsl.runtimes.geometry.arrays import Floats, as_vec
from pacdsl.runtimes.geometry.boxes import meeting, shared
from pacdsl.runtimes.geometry.mesh import Mesh, chord_for
from pacdsl.runtimes.geometry.polygons import chord_error, depths
from pacdsl.runtimes.geometry.rays import evenly
from pacdsl.runtimes.kernel.body import LOCAL_KERNEL, Body, BrepBody, Counts, Mass
from pacdsl.runtimes.kernel.topology import Gap, Topology
from pacdsl.runtimes.occt import evaluate
from pacdsl.runtimes.occt.bounds import loose_bounds, reach_along, tight_bounds
from pacdsl.runtimes.occt.classify import Classifier
from pacdsl.runtimes.occt.distance import common, nearest_point, outline_gap, surface_gap
from pacdsl.runtimes.occt.evaluate import OcctSamples
from pacdsl.runtimes.occt.explore import connected, distinct, indexed, location_of, point_of
from pacdsl.runtimes.occt.far import far_placement
from pacdsl.runtimes.occt.mass import length_of, mass_of, second_moments_of
from pacdsl.runtimes.occt.topology import describe
from pacdsl.runtimes.occt.validity import is_valid

_PROBES = 50
# The answers that travel with a dumped body, and how each is remade from JSON.
_KEPT: dict[str, Any] = {
    "mass": lambda found: Mass(found[0], found[1], tuple(found[2])),
    "length": float,
    "bounds": lambda found: (tuple(found[0]), tuple(found[1])),
    "counts": lambda found: Counts(*found),
    "valid": bool,
}


class OcctBody:
    """`valid=True` is for a shape that is valid by construction, whose check would cost more than making it."""

    kernel = LOCAL_KERNEL

    def __init__(self, shape: Shape, kind: Kind, valid: bool | None = None) -> None:
        self.shape = shape
        self.kind: Kind = kind
        self._source: tuple[OcctBody, Matrix] | None = None
        if far := far_placement(shape.wrapped):
            self._source = OcctBody(Shape.cast(shape.wrapped.Located(TopLoc_Location())), kind, valid), far
        self._meshes: dict[float | None, Mesh] = {}
        if valid is not None:
            self.valid = valid

    @staticmethod
    def of_members(shapes: Sequence[Shape], kind: Kind) -> OcctBody:
        """A body of a plural kind. Each shape is one member, whatever is in it."""
        return OcctBody(Compound.makeCompound(shapes), kind)

    def dump(self) -> bytes:
        inherited = vars(self._source[0]).keys() - {"bounds"} if self._source else set()
        known = {name: getattr(self, name) for name in _KEPT if name in vars(self) or name in inherited}
        geometry = BytesIO()
        BinTools.Write_s(
            self.shape.wrapped, geometry, False, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3
        )
        return json.dumps(known).encode() + b"\n" + geometry.getvalue()

    @staticmethod
    def restore(data: bytes, kind: Kind) -> OcctBody:
        known, _, geometry = data.partition(b"\n")
        shape = TopoDS_Shape()
        BinTools.Read_s(shape, BytesIO(geometry))
        body = OcctBody(Shape.cast(shape), kind)
        vars(body).update({name: _KEPT[name](found) for name, found in json.loads(known).items()})
        return body

    def as_brep(self) -> OcctBody:
        return self

    def moved(self, matrix: Matrix) -> OcctBody:
        body = OcctBody(Shape.cast(self.shape.wrapped.Moved(location_of(matrix))), self.kind)
        body._source = (self._source[0], compose(matrix, self._source[1])) if self._source else (self, matrix)
        return body

    @property
    def original(self) -> tuple[BrepBody, Matrix] | None:
        return self._source

    @property
    def _dimension(self) -> int:
        return {"solid": 3, "curve": 1}.get(SINGULAR.get(self.kind, self.kind), 2)

    @cached_property
    def mass(self) -> Mass:
        if self._source:
            mass = self._source[0].mass
            return mass._replace(centroid=apply(self._source[1], mass.centroid))
        return mass_of(self.shape.wrapped, self._dimension)

    @cached_property
    def second_moments(self) -> Floats:
        if self._source:
            turn = np.array(self._source[1])[:, :3]
            return np.asarray(turn @ self._source[0].second_moments @ turn.T)
        return second_moments_of(self.shape.wrapped, self.mass.centroid)

    @cached_property
    def face_masses(self) -> Sequence[Mass]:
        return [mass_of(face, 2) for face in distinct(self.shape.wrapped, TopAbs_FACE)]

    @cached_property
    def length(self) -> float:
        if self._source:
            return self._source[0].length
        if self._dimension == 3:
            return fsum(edge.length for edge in self.topology.edges)
        return length_of(self.shape.wrapped, self._dimension)

    @cached_property
    def bounds(self) -> tuple[Vec, Vec]:
        if self._source and all(max(map(abs, row[:3])) == 1.0 == sum(map(abs, row[:3])) for row in self._source[1]):
            one, other = (apply(self._source[1], corner) for corner in self._source[0].bounds)
            (x0, x1), (y0, y1), (z0, z1) = (sorted(ends) for ends in zip(one, other, strict=True))
            return (x0, y0, z0), (x1, y1, z1)
        return tight_bounds(self.shape.wrapped)

    @cached_property
    def counts(self) -> Counts:
        if self._source:
            return self._source[0].counts
        shape = self.shape.wrapped
        return Counts(len(self._pieces), indexed(shape, TopAbs_FACE).Extent(), indexed(shape, TopAbs_EDGE).Extent())

    @cached_property
    def valid(self) -> bool:
        return self._source[0].valid if self._source else is_valid(self.shape.wrapped)

    @cached_property
    def tolerance(self) -> float:
        return float(BRep_Tool.MaxTolerance_s(self.shape.wrapped, TopAbs_VERTEX))

    @cached_property
    def _pieces(self) -> list[Shape]:
        if self.kind in SINGULAR:
            return list(self.shape)
        return [Shape.cast(piece) for piece in connected(self.shape.wrapped, self._dimension)]

    @cached_property
    def members(self) -> Sequence[OcctBody]:
        if self.kind not in SINGULAR and self.counts.pieces == 1:
            return [self]
        valid = vars(self).get("valid") or None
        return [OcctBody(piece, SINGULAR.get(self.kind, self.kind), valid) for piece in self._pieces]

    @cached_property
    def topology(self) -> Topology:
        return describe(self.shape.wrapped)

    def reach(self, direction: Vec) -> tuple[float, float]:
        if max(map(abs, direction)) == 1.0:
            one, other = (dot(corner, direction) for corner in self.bounds)
            return min(one, other), max(one, other)
        return reach_along(self.shape.wrapped, direction)

    @cached_property
    def samples(self) -> OcctSamples:
        return OcctSamples(self.shape)

    def mesh(self, chord: float | None = None) -> Mesh:
        from pacdsl.runtimes.occt.mesh.tessellate import mesh_shape

        if self._source:
            return self._source[0].mesh(chord).moved(np.array(self._source[1]))
        if chord not in self._meshes:
            self._meshes[chord] = mesh_shape(self.shape, chord or chord_for(*self.bounds))
        return self._meshes[chord]

    @staticmethod
    def mesh_together(bodies: Sequence[Body], chord: float) -> None:
        """Makes the meshes that these bodies are about to be asked for, which is quicker than one by one."""
        from pacdsl.runtimes.occt.mesh.tessellate import mesh_shapes

        homes = (body._source[0] if body._source else body for body in bodies if isinstance(body, OcctBody))
        lacking = [body for body in homes if chord not in body._meshes]
        for body, mesh in zip(lacking, mesh_shapes([body.shape for body in lacking], chord), strict=True):
            body._meshes[chord] = mesh

    def contains(self, points: Sequence[Vec]) -> list[bool]:
        if self._source:
            matrix = np.array(self._source[1])
            back = (np.reshape(points, (-1, 3)) - matrix[:, 3]) @ matrix[:, :3]
            return self._source[0].contains(back.tolist())
        if self._dimension < 3:
            return [bool(self.counts.pieces) and self.gap((x, y, z)).distance == 0 for x, y, z in points]
        if self.kind == "solid" and self.counts.pieces == 1:
            return self._classifier.contains(points)
        found = [False] * len(points)
        asked: dict[int, list[int]] = {}
        for index, at in meeting(self._member_boxes, [(point, point) for point in points], TOUCHING):
            asked.setdefault(index, []).append(at)
        for index, nearby in asked.items():
            for at, inside in zip(nearby, self.members[index].contains([points[at] for at in nearby]), strict=True):
                found[at] |= inside
        return found

    @cached_property
    def _classifier(self) -> Classifier:
        return Classifier(self._pieces[0].wrapped, self)

    @cached_property
    def _member_boxes(self) -> list[tuple[Vec, Vec]]:
        return [loose_bounds(member.shape.wrapped) for member in self.members]

    def gap(self, other: Body | Vec) -> Gap:
        if isinstance(other, tuple):
            here = other if _buried(self, [other]) else nearest_point(self.shape.wrapped, other)
            distance = dist(here, other)
            return Gap(distance if distance > TOUCHING else 0.0, here, other)
        other = other.as_brep()
        for outer, inner in (self, other), (other, self):
            if inside := _buried(outer, [point_of(piece.shape.wrapped) for piece in inner.members]):
                return Gap(0.0, inside, inside)
        if self.kind == other.kind == "sketch":
            # Where the outlines don't meet, sketches overlap only if a piece's outer edge is inside the other.
            inside = _in_both(self, other) or _rim_inside(self, other) or _rim_inside(other, self)
            return Gap(0.0, inside, inside) if inside else outline_gap(self.shape.wrapped, other.shape.wrapped)
        return surface_gap(
            self.shape.wrapped,
            other.shape.wrapped,
            lambda gap: _buried(self, [gap.there]) or _buried(other, [gap.here]),
        )

    def common(self, other: BrepBody, without: Sequence[BrepBody]) -> Iterator[Mass]:
        for part in common([body.shape for body in (self, other, *without)]):
            yield mass_of(part, 3)

    def curve_at(self, fractions: Sequence[float]) -> list[dict[str, Any]]:
        return evaluate.curve_at(self.shape, fractions)

    def surface_at(self, fractions: Sequence[tuple[float, float]]) -> list[dict[str, Any]]:
        return evaluate.surface_at(self.shape, fractions)

    @property
    def closed(self) -> bool:
        return evaluate.closed(self.shape)


def _buried(body: BrepBody, points: Sequence[Vec]) -> Vec | None:
    """The first of the points that is inside the body, if the body is a solid."""
    if body.kind not in ("solid", "solids"):
        return None
    return next((point for point, inside in zip(points, body.contains(points), strict=True) if inside), None)


def _in_both(one: BrepBody, other: BrepBody) -> Vec | None:
    """A point that is clearly in two sketches, if one is soon found. The kernel takes long to find that they cross."""
    low, high = np.array(shared(one.bounds, other.bounds))
    if (high - low)[:2].min() <= 0:
        return None
    points = low + evenly(_PROBES, 3) * (high - low)
    for sketch in one, other:
        loops = [loop for face in sketch.samples.loops for loop in face]
        points = points[depths(points, loops) > chord_error(loops) + CLEARANCE] if len(points) else points
    return as_vec(points[0]) if len(points) else None


def _rim_inside(sketch: BrepBody, other: BrepBody) -> Vec | None:
    """A point of the outer edge of one of the sketch's faces that is in the other sketch. One of each face is tried."""
    faces = distinct(sketch.shape.wrapped, TopAbs_FACE)
    points = [point_of(BRepTools.OuterWire_s(TopoDS.Face_s(face))) for face in faces]
    near = (points[at] for at, _ in meeting([(point, point) for point in points], [other.bounds], TOUCHING))
    return next((point for point in near if other.contains([point])[0]), None)


class PrismBody(OcctBody):
    def __init__(self, shape: Shape, sketch: BrepBody, height: float) -> None:
        super().__init__(shape, "solid", valid=True)
        self._sketch, self._height = sketch, height

    @cached_property
    def mass(self) -> Mass:
        _, area, (x, y, _) = self._sketch.mass
        tall = abs(self._height)
        return Mass(area * tall, 2 * area + self._sketch.length * tall, (x, y, self._height / 2))

    @cached_property
    def bounds(self) -> tuple[Vec, Vec]:
        (left, front, _), (right, back, _) = self._sketch.bounds
        return (left, front, min(self._height, 0.0)), (right, back, max(self._height, 0.0))
