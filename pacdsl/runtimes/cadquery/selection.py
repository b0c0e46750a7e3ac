"""Finding a shape's edges and faces again from a point on each."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist

from cadquery import Edge, Face, Shape, Wire
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.graph import Kind
from pacdsl.compiler.instructions import FIND, Vec
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.distance import nearest_point
from pacdsl.runtimes.occt.explore import distinct, real_edges
from pacdsl.runtimes.occt.making import surface_from
from pacdsl.runtimes.occt.mass import in_piece_order


def edges_at(shape: Shape, points: Sequence[Vec]) -> list[Edge]:
    """The edge nearest each point, in the points' order."""
    return [Edge(edge) for edge in _nearest_each(real_edges(shape.wrapped), points)]


def faces_at(shape: Shape, points: Sequence[Vec]) -> list[Face]:
    """The face nearest each point, in the points' order."""
    return [Face(face) for face in _nearest_each(distinct(shape.wrapped, TopAbs_FACE), points)]


def _nearest_each(parts: Sequence[TopoDS_Shape], points: Sequence[Vec]) -> list[TopoDS_Shape]:
    nearby: list[list[TopoDS_Shape]] = [[] for _ in points]
    for at, index in meeting([(point, point) for point in points], [loose_bounds(part) for part in parts], 1e-4):
        nearby[at].append(parts[index])
    return [
        few[0] if len(few) == 1 else min(few or parts, key=lambda part: dist(point, nearest_point(part, point)))
        for point, few in zip(points, nearby, strict=True)
    ]


@operation(FIND)
def find(shape: Shape, features: Sequence[Sequence[Vec]], kind: Kind) -> list[Shape]:
    points = [point for feature in features for point in feature]
    if kind == "curves":
        edges = iter(edges_at(shape, points))
        return in_piece_order([Wire.assembleEdges([next(edges) for _ in feature]) for feature in features], 1)
    faces = iter(faces_at(shape, points))
    return in_piece_order([surface_from([next(faces).wrapped for _ in feature]) for feature in features], 2)
