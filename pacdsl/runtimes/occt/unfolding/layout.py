"""Lays connected faces side by side in a plane, each hinged on one that is already there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d
from OCP.TopAbs import TopAbs_REVERSED
from OCP.TopoDS import TopoDS

from pacdsl.compiler.tolerances import CLEAR_DEPTH
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.development import Flat
from pacdsl.runtimes.geometry.flat_outlines import FRACTIONS, Trace
from pacdsl.runtimes.occt.knots import curve_knots
from pacdsl.runtimes.occt.topology import OcctEdge, OcctTopology
from pacdsl.runtimes.occt.unfolding.charts import Chart


class Motion(NamedTuple):
    """A turn and then a shift."""

    turn: complex = 1
    shift: complex = 0

    def apply(self, places: Flat) -> Flat:
        return places * self.turn + self.shift


class Side(NamedTuple):
    """One face's use of an edge. It runs from vertex to vertex with the face on its left."""

    edge: int
    face: int
    vertices: tuple[int, int]
    trace: Trace


class Layout:
    """`charts` has the faces to lay out, by index, and `root` is the one that `motion` places.

    No face is hinged on one of the `slits`. The two sides of an edge stay together if they land within the fraction
    `stretch` of its length from each other. `hinges` has a side of each edge that did, and `opened` of each that
    didn't. Faces that no hinge reaches are missing from `motions`.
    """

    def __init__(
        self,
        topology: OcctTopology,
        charts: Mapping[int, Chart],
        root: int,
        motion: Motion,
        stretch: float = 0.0,
        slits: Collection[int] = (),
    ) -> None:
        self._topology, self._stretch = topology, stretch
        edges = dict.fromkeys(edge for face in charts for edge in topology.brep_faces[face].brep_edges)
        sides = {edge: _sides_of(edge, topology.brep_edges[edge], charts) for edge in edges}
        self.motions, queue = {root: motion}, [root]
        for face in queue:
            for edge in topology.brep_faces[face].brep_edges:
                if len(sides[edge]) == 2 and edge not in slits:
                    here, there = sides[edge] if sides[edge][0].face == face else sides[edge][::-1]
                    if there.face not in self.motions and self._hinge(here, there):
                        queue.append(there.face)
        self.hinges: list[Side] = []
        self.opened: list[Side] = []
        self.sides: list[Side] = []
        self._border: list[Side] = []
        for pair in sides.values():
            placed = [self._placed(side) for side in pair if side.face in self.motions]
            self.sides += placed
            if len(placed) == 2 and self._together(placed[0], placed[1].trace.points):
                self.hinges.append(placed[0])
            else:
                self._border += placed
                self.opened += placed[:1] if len(pair) > 1 else []

    def _placed(self, side: Side) -> Side:
        return side._replace(trace=side.trace.mapped(self.motions[side.face].apply))

    def _hinge(self, here: Side, there: Side) -> bool:
        """Places a face by the best fit of its side to its neighbour's, unless they differ in shape."""
        here = self._placed(here)
        target, source = here.trace.points, there.trace.points[::-1]
        turn = complex(np.vdot(source - source.mean(), target - target.mean())) or 1
        motion = Motion(turn / abs(turn), complex(target.mean() - turn / abs(turn) * source.mean()))
        if fits := self._together(here, motion.apply(there.trace.points)):
            self.motions[there.face] = motion
        return fits

    def _together(self, side: Side, others: Flat) -> bool:
        points, faces = side.trace.points, self._topology.brep_edges[side.edge].brep_faces
        slack = 0.0 if faces[0] == faces[1] else self._stretch * float(np.abs(points - points[0]).max())
        return bool(np.abs(points - others[::-1]).max() <= CLEAR_DEPTH + slack)

    def loops(self) -> list[list[Trace]]:
        """The border as closed loops, with the faces on their left."""
        leaving: defaultdict[int, set[int]] = defaultdict(set)
        for index, side in enumerate(self._border):
            leaving[side.vertices[0]].add(index)
        loops = []
        for first, side in enumerate(self._border):
            loop, at = [], first
            while at in leaving[self._border[at].vertices[0]]:
                side = self._border[at]
                loop.append(side.trace)
                if at != first:
                    leaving[side.vertices[0]].remove(at)
                # Where an edge was opened, its vertex is in several places.
                gaps = (
                    (abs(self._border[onward].trace.points[0] - side.trace.points[-1]), onward)
                    for onward in leaving[side.vertices[1]]
                )
                if (at := min(gaps)[1]) == first:
                    leaving[side.vertices[1]].remove(first)
                    loops.append(loop)
        return loops


def _sides_of(index: int, edge: OcctEdge, charts: Mapping[int, Chart]) -> list[Side]:
    return [_side(index, edge, use, charts[face]) for use, face in enumerate(edge.brep_faces) if face in charts]


def _side(index: int, edge: OcctEdge, use: int, chart: Chart) -> Side:
    shape, face = edge.uses[use]
    curve = BRepAdaptor_Curve(edge.shape)
    on_face = None if face.analytic.kind == "plane" else BRepAdaptor_Curve2d(TopoDS.Edge_s(shape), face.shape)
    (start, end), first, last = edge.vertices, curve.FirstParameter(), curve.LastParameter()
    if shape.Orientation() == TopAbs_REVERSED:
        start, end, first, last = end, start, last, first

    def at(fractions: Floats) -> Flat:
        along = (first + (last - first) * fractions).tolist()
        parameters = [on_face.Value(parameter).Coord() for parameter in along] if on_face else []
        return chart.at(np.array([curve.Value(parameter).Coord() for parameter in along]), np.array(parameters))

    knots = sorted((knot - first) / (last - first) for knot in curve_knots(curve)[1:-1])
    return Side(index, edge.brep_faces[use], (start, end), Trace(at, at(FRACTIONS), knots))
