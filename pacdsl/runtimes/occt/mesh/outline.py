"""The points along edges, which the faces on either side share."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import cross
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.borders import CIRCLE, LINE, POLE, Edge
from pacdsl.runtimes.occt.explore import matrix_of
from pacdsl.runtimes.occt.memo import remembered, remembered_by_value, unplaced
from pacdsl.runtimes.occt.mesh.strips import steps_per_quarter

# Where along an edge its points lie. There are none if it has only its two ends.
Parameters = tuple[float, ...]
# An edge's points, from its first vertex to its last.
Polyline = Floats | tuple[Vec, Vec]


class Settings(NamedTuple):
    chord: float
    angle: float
    by_kernel: bool = False
    delabella: bool = False
    shortcuts: bool = True


class Outline:
    """Numbers the points of polylines. A vertex keeps the number that it got first."""

    def __init__(self) -> None:
        self.count = 0
        self._chunks: list[Polyline] = [np.empty((0, 3))]
        self._corners: dict[int, int] = {}

    @property
    def points(self) -> Floats:
        return np.concatenate(self._chunks)

    def add(self, points: Polyline) -> range:
        self._chunks.append(points)
        first, self.count = self.count, self.count + len(points)
        return range(first, self.count)

    def run(self, edge: Edge, line: Polyline) -> list[int]:
        run = list(self.add(line))
        run[0] = self._corners.setdefault(edge.first, run[0])
        run[-1] = self._corners.setdefault(edge.last, run[-1])
        return run[:1] * len(run) if edge.kind == POLE else run


def division_of(edge: Edge, chord: float, angle: float) -> Parameters:
    if edge.kind in (LINE, POLE):
        return ()
    if edge.kind == CIRCLE:
        return _even(*BRep_Tool.Range_s(edge.shape), steps_per_quarter(edge.radius, chord, angle))
    return _by_deflection(unplaced(edge.shape), chord, angle)


@remembered(lambda parameters: 32 * len(parameters))
def _by_deflection(edge: TopoDS_Shape, chord: float, angle: float) -> Parameters:
    # The tool checks only the middle of each step, so it is asked for less than is promised.
    steps = GCPnts_TangentialDeflection(BRepAdaptor_Curve(TopoDS.Edge(edge)), angle, chord * 0.7, 3)
    return tuple(map(steps.Parameter, range(1, steps.NbPoints() + 1)))


def polyline_of(edge: Edge, parameters: Parameters) -> Polyline:
    return _polyline(edge, parameters) if parameters else edge.ends


@remembered_by_value(lambda points: points.nbytes)
def _polyline(edge: Edge, parameters: Parameters) -> Floats:
    if edge.kind == CIRCLE:
        centre, axis, x = edge.frame
        points = _arc(parameters, edge.radius) @ (x, cross(axis, x), centre)
    elif edge.kind == POLE:
        points = np.empty((len(parameters), 3))
    else:
        points = placed(_points_on(unplaced(edge.shape), parameters).copy(), edge.shape)
    return between_ends(edge, points)


@remembered(lambda points: points.nbytes)
def _points_on(edge: TopoDS_Shape, parameters: Parameters) -> Floats:
    value = BRepAdaptor_Curve(TopoDS.Edge(edge)).Value
    return np.array([value(at).Coord() for at in parameters])


def between_ends(edge: Edge, points: Floats) -> Floats:
    """Moves the first and the last of these points onto the edge's vertices."""
    points[slice(None) if edge.kind == POLE else 0], points[-1] = edge.ends
    return points


def placed(points: Floats, shape: TopoDS_Shape) -> Floats:
    """The points of an unplaced shape, moved to where this copy of it is."""
    return points if (place := shape.Location()).IsIdentity() else moved(points, matrix_of(place))


def moved(points: Floats, matrix: Floats) -> Floats:
    return np.asarray(points @ matrix[:3, :3].T + matrix[:3, 3])


@lru_cache(maxsize=256)
def _even(first: float, last: float, per_quarter: int) -> Parameters:
    steps = max(2, math.ceil((last - first) / (math.pi / 2) * per_quarter - 1e-6))
    return tuple(first + (last - first) / steps * step for step in range(steps + 1))


@lru_cache(maxsize=256)
def _arc(parameters: Parameters, radius: float) -> Floats:
    """The points of an arc, as multiples of its two axes and its centre."""
    angles = np.array(parameters)
    return np.array([radius * np.cos(angles), radius * np.sin(angles), np.ones(len(angles))]).T
