"""A body held as an OpenCASCADE shape."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from typing import TYPE_CHECKING, Any

from cadquery import Compound, Shape
from OCP.BinTools import BinTools, BinTools_FormatVersion
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.gp import gp_Trsf
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import SINGULAR, Matrix, Vec
from pacdsl.runtimes.body import Body, Counts, Gap, Mass
from pacdsl.runtimes.cadquery import extent, integrals, proximity
from pacdsl.runtimes.cadquery.explore import connected, indexed
from pacdsl.runtimes.cadquery.fragments import describe
from pacdsl.runtimes.topology import Topology
from pacdsl.runtimes.vectors import dot, placed

if TYPE_CHECKING:
    from pacdsl.runtimes.mesh import Mesh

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

    def __init__(self, shape: Shape, kind: Kind, valid: bool | None = None) -> None:
        self.shape = shape
        self.kind: Kind = kind
        self._source: tuple[OcctBody, Matrix] | None = None
        self._meshes: dict[float | None, Mesh] = {}
        if valid is not None:
            self.valid = valid

    @staticmethod
    def of_members(shapes: Sequence[Shape], kind: Kind) -> OcctBody:
        """A body of a plural kind. Each shape is one member, whatever is in it."""
        return OcctBody(Compound.makeCompound(shapes), kind)

    def dump(self) -> bytes:
        stream = BytesIO()
        known = {name: vars(self)[name] for name in _KEPT if name in vars(self)}
        stream.write(json.dumps(known).encode() + b"\n")
        geometry = BytesIO()
        BinTools.Write_s(
            self.shape.wrapped, geometry, False, False, BinTools_FormatVersion.BinTools_FormatVersion_VERSION_3
        )
        return stream.getvalue() + geometry.getvalue()

    @staticmethod
    def restore(data: bytes, kind: Kind) -> OcctBody:
        known, _, geometry = data.partition(b"\n")
        shape = TopoDS_Shape()
        BinTools.Read_s(shape, BytesIO(geometry))
        body = OcctBody(Shape.cast(shape), kind)
        vars(body).update({name: _KEPT[name](found) for name, found in json.loads(known).items()})
        return body

    def moved(self, matrix: Matrix) -> OcctBody:
        motion = gp_Trsf()
        motion.SetValues(*matrix[0], *matrix[1], *matrix[2])
        # SetValues derives a scale from the determinant, and a location refuses one that rounding has moved off 1.
        motion.SetScaleFactor(1.0)
        body = OcctBody(Shape.cast(self.shape.wrapped.Moved(TopLoc_Location(motion))), self.kind)
        body._source = (self._source[0], _after(matrix, self._source[1])) if self._source else (self, matrix)
        return body

    @property
    def original(self) -> tuple[Body, Matrix] | None:
        return self._source

    @property
    def _dimension(self) -> int:
        return {"solid": 3, "curve": 1}.get(SINGULAR.get(self.kind, self.kind), 2)

    @cached_property
    def mass(self) -> Mass:
        if self._source:
            mass = self._source[0].mass
            return mass._replace(centroid=placed(self._source[1], mass.centroid))
        return integrals.mass(self.shape.wrapped, self._dimension)

    @cached_property
    def length(self) -> float:
        return self._source[0].length if self._source else integrals.length(self.shape.wrapped, self._dimension)

    @cached_property
    def bounds(self) -> tuple[Vec, Vec]:
        if self._source and all(max(map(abs, row[:3])) == 1.0 == sum(map(abs, row[:3])) for row in self._source[1]):
            one, other = (placed(self._source[1], corner) for corner in self._source[0].bounds)
            (x0, x1), (y0, y1), (z0, z1) = (sorted(ends) for ends in zip(one, other, strict=True))
            return (x0, y0, z0), (x1, y1, z1)
        return extent.bounds(self.shape.wrapped)

    @cached_property
    def counts(self) -> Counts:
        if self._source:
            return self._source[0].counts
        shape = self.shape.wrapped
        return Counts(len(self._pieces), indexed(shape, TopAbs_FACE).Extent(), indexed(shape, TopAbs_EDGE).Extent())

    @cached_property
    def valid(self) -> bool:
        return self._source[0].valid if self._source else bool(BRepCheck_Analyzer(self.shape.wrapped).IsValid())

    @cached_property
    def _pieces(self) -> list[Shape]:
        if self.kind in SINGULAR or self.kind == "group":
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
        return extent.reach(self.shape.wrapped, direction)

    def mesh(self, chord: float | None = None) -> Mesh:
        from pacdsl.runtimes.cadquery.meshing import mesh_shape

        if chord not in self._meshes:
            self._meshes[chord] = mesh_shape(self.shape, chord)
        return self._meshes[chord]

    def contains(self, points: Sequence[Vec]) -> list[bool]:
        return proximity.contains(self.shape.wrapped, points)

    def gap(self, other: Body | Vec) -> Gap:
        return proximity.gap(self.shape.wrapped, other if isinstance(other, tuple) else other.shape.wrapped)


def _after(second: Matrix, first: Matrix) -> Matrix:
    columns = list(zip(*first, (0.0, 0.0, 0.0, 1.0), strict=True))
    return tuple(tuple(sum(a * b for a, b in zip(row, column, strict=True)) for column in columns) for row in second)
