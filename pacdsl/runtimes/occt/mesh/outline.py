"""The points along edges, which the faces on either side share."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.explore import matrix_of
from pacdsl.runtimes.occt.memo import remembered, unplaced
from pacdsl.runtimes.occt.mesh.strips import steps_per_quarter

Parameters = tuple[float, ...]
LINE, CIRCLE, POLE = GeomAbs_Line.value, GeomAbs_Circle.value, -1


class Division(NamedTuple):
    """An edge's type of curve, or `POLE` if it has no length, and where along it its points lie."""

    kind: int
    parameters: Parameters


class Polyline(NamedTuple):
    """An edge's points, from its first vertex to its last."""

    points: Floats
    first: TopoDS_Vertex
    last: TopoDS_Vertex
    pole: bool


class Outline:
    """Numbers the points of polylines. A vertex keeps the number that it got first."""

    def __init__(self) -> None:
        self.count = 0
        self._chunks: list[Floats] = [np.empty((0, 3))]
        self._vertices = TopTools_IndexedMapOfShape()
        self._corners: dict[int, int] = {}

    @property
    def points(self) -> Floats:
        return np.concatenate(self._chunks)

    def add(self, points: Floats) -> range:
        self._chunks.append(points)
        self.count += len(points)
        return range(self.count - len(points), self.count)

    def run(self, line: Polyline) -> list[int]:
        run = list(self.add(line.points))
        run[0] = self._corners.setdefault(self._vertices.Add(line.first), run[0])
        run[-1] = self._corners.setdefault(self._vertices.Add(line.last), run[-1])
        return run[:1] * len(run) if line.pole else run


def division_of(edge: TopoDS_Shape, chord: float, angle: float) -> Division:
    return _division(unplaced(edge), chord, angle)


@remembered(lambda division: 32 * len(division.parameters))
def _division(shape: TopoDS_Shape, chord: float, angle: float) -> Division:
    curve = BRepAdaptor_Curve(edge := TopoDS.Edge(shape))
    first, last = curve.FirstParameter(), curve.LastParameter()
    kind = POLE if BRep_Tool.Degenerated_s(edge) else curve.GetType().value
    if kind in (LINE, POLE):
        return Division(kind, (first, last))
    if kind == CIRCLE:
        per_quarter = steps_per_quarter(curve.Circle().Radius(), chord, angle)
        return Division(kind, _even(first, last, math.ceil((last - first) / (math.pi / 2) * per_quarter - 1e-6)))
    # The tool checks only the middle of each step, so it is asked for less than is promised.
    steps = GCPnts_TangentialDeflection(curve, angle, chord * 0.7, 3)
    return Division(kind, tuple(map(steps.Parameter, range(1, steps.NbPoints() + 1))))


@remembered(lambda line: line.points.nbytes)
def polyline_of(shape: TopoDS_Shape, parameters: Parameters) -> Polyline:
    edge, points = TopoDS.Edge(shape), np.empty((len(parameters), 3))
    if parameters[2:] and not BRep_Tool.Degenerated_s(edge):
        curve = BRepAdaptor_Curve(edge)
        if curve.GetType().value == CIRCLE:
            frame = (circle := curve.Circle()).Position()
            basis = np.array((frame.XDirection().Coord(), frame.YDirection().Coord(), frame.Location().Coord()))
            points[1:-1] = _arc(parameters, circle.Radius()) @ basis
        elif (place := edge.Location()).IsIdentity():
            points[1:-1] = [curve.Value(at).Coord() for at in parameters[1:-1]]
        else:
            points = moved(polyline_of(unplaced(edge), parameters).points, matrix_of(place))
    return between_ends(edge, points)


def between_ends(shape: TopoDS_Shape, points: Floats) -> Polyline:
    """The edge's polyline through these points, of which the first and the last are moved onto its vertices."""
    edge = TopoDS.Edge(shape)
    first, last, pole = TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge), BRep_Tool.Degenerated_s(edge)
    points[slice(None) if pole else 0] = BRep_Tool.Pnt_s(first).Coord()
    points[-1] = BRep_Tool.Pnt_s(last).Coord()
    return Polyline(points, first, last, pole)


def moved(points: Floats, matrix: Floats) -> Floats:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


@lru_cache(maxsize=256)
def _even(first: float, last: float, steps: int) -> Parameters:
    steps = max(2, steps)
    return tuple(first + (last - first) / steps * step for step in range(steps + 1))


@lru_cache(maxsize=256)
def _arc(parameters: Parameters, radius: float) -> Floats:
    """The inner points of an arc, as multiples of its two axes and its centre."""
    angles = np.array(parameters[1:-1])
    return np.stack([radius * np.cos(angles), radius * np.sin(angles), np.ones(len(angles))], axis=1)
