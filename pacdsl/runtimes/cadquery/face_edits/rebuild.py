"""A solid with some faces on new surfaces. They join as they did, and its corners and edges go where they now meet.

Only the faces that move and those that touch them are made again.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d
from OCP.BRepCheck import BRepCheck_Edge
from OCP.gp import gp_Pnt
from OCP.TopAbs import (
    TopAbs_EDGE,
    TopAbs_FACE,
    TopAbs_FORWARD,
    TopAbs_REVERSED,
    TopAbs_SHELL,
    TopAbs_SOLID,
    TopAbs_VERTEX,
    TopAbs_WIRE,
)
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, TOUCHING
from pacdsl.compiler.vectors import add, dot, subtract
from pacdsl.runtimes.cadquery.face_edits.edges import LEAST_TOLERANCE, SHARES, line_or_arc, pcurve, spline_along
from pacdsl.runtimes.cadquery.face_edits.joins import Joins, Split
from pacdsl.runtimes.cadquery.face_edits.meetings import Condition, above, meeting_point, nearest_to_meeting
from pacdsl.runtimes.cadquery.face_edits.surfaces import NewSurfaces
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import distinct, filled, indexed, uses
from pacdsl.runtimes.occt.topology import OcctEdge


class Side(NamedTuple):
    """An edge's use in a B-rep face: whether it runs forward there, and about where in the face's parameters it is."""

    face: int
    forward: bool
    near: Callable[[float], Sequence[float]]


def rebuilt(shape: TopoDS_Shape, surfaces: NewSurfaces) -> list[TopoDS_Shape]:
    """The shape's solids. It is an ArithmeticError if its faces can no longer join as they did."""
    faces = _Rebuilding(shape, surfaces).faces

    def shell(old: TopoDS_Shape) -> TopoDS_Shape:
        return filled(old, (faces.get(hash(face), face) for face in uses(old, TopAbs_FACE)))

    return [filled(solid, map(shell, uses(solid, TopAbs_SHELL))) for solid in distinct(shape, TopAbs_SOLID)]


class _Rebuilding:
    """`faces` has each face that changes, by the hash of the old one."""

    def __init__(self, shape: TopoDS_Shape, surfaces: NewSurfaces) -> None:
        self._surfaces, self._joins, self._old_faces = surfaces, Joins(surfaces), surfaces.topology.brep_faces
        self._builder, self._old_vertices = BRep_Builder(), indexed(shape, TopAbs_VERTEX)
        borders = (index for face in surfaces.changed for index in self._old_faces[face].brep_edges)
        moving = sorted({vertex for index in borders for vertex in surfaces.topology.brep_edges[index].vertices})
        edges = dict.fromkeys(edge for vertex in moving for edge in self._joins.edges_at[vertex])
        self._empty = {
            index: TopoDS.Face(surfaces[index].shape.Oriented(TopAbs_FORWARD).EmptyCopied())
            for index in dict.fromkeys(index for edge in edges for index in edge.brep_faces)
        }
        # By an old edge and the number of an old vertex: where that end now is, and the edges that come after it.
        self._ends: dict[tuple[OcctEdge, int], TopoDS_Vertex] = {}
        self._added: defaultdict[tuple[int, int], list[TopoDS_Shape]] = defaultdict(list)
        for vertex in moving:
            self._move(vertex)
        self._edges = {hash(edge.shape): self._moved(edge) for edge in edges}
        self.faces = {hash(self._old_faces[index].shape): self._face(index) for index in self._empty}

    def _is_ball(self, index: int) -> bool:
        return self._old_faces[index].analytic.kind == "sphere" and bool(self._surfaces.fillet(index))

    def _old_vertex(self, number: int) -> TopoDS_Vertex:
        return TopoDS.Vertex(self._old_vertices.FindKey(number))

    def _place(self, number: int, edges: Sequence[OcctEdge], point: Vec) -> TopoDS_Vertex:
        self._builder.MakeVertex(vertex := TopoDS_Vertex(), gp_Pnt(*point), LEAST_TOLERANCE)
        self._ends.update({(edge, number): vertex for edge in edges})
        return vertex

    def _move(self, number: int) -> None:
        edges = self._joins.edges_at[number]
        faces = {index for edge in edges for index in edge.brep_faces}
        start = self._surfaces.carried(BRep_Tool.Pnt_s(self._old_vertex(number)).Coord(), faces)
        if any(map(self._joins.is_seam, edges)):
            start = nearest_to_meeting(start, self._joins.conditions(edges, with_seams=True))[0]
        point, miss = nearest_to_meeting(start, self._joins.conditions(edges))
        exact = max(10 * TOUCHING, BRep_Tool.Tolerance_s(self._old_vertex(number)))
        if miss > exact and len(edges) == len(faces) == 4 and (split := self._joins.split(number, start)):
            self._split(number, split)
        else:
            self._place(number, edges, meeting_point(point, self._joins.conditions(edges)))

    def _split(self, number: int, split: Split) -> None:
        (one, other), sides = split.points, []
        for edge, _, face in split.corners:
            (side,), end = (side for side in self._sides(edge) if side.face == face), edge.vertices.index(number)
            sides.append(Side(face, side.forward == bool(end), _constant(side.near(end))))
        conditions = [above(self._surfaces[side.face]) for side in sides]
        segment = _curve(lambda share: add(one, subtract(other, one), share), conditions, closed=False)
        ends = [self._place(number, half, point) for half, point in zip(split.halves, split.points, strict=True)]
        new = self._edge(segment, ends, sides)
        for (edge, _, face), side in zip(split.corners, sides, strict=True):
            self._added[face, hash(edge.shape)].append(new if side.forward else new.Reversed())

    def _sides(self, edge: OcctEdge) -> list[Side]:
        sides = []
        for index, (use, face) in zip(edge.brep_faces, edge.uses, strict=True):
            was = BRepAdaptor_Curve2d(TopoDS.Edge(use), face.shape)
            near = _constant((math.pi, 0.0)) if self._is_ball(index) else _by_share(was)
            sides.append(Side(index, (use.Orientation() == TopAbs_REVERSED) == face.flipped, near))
        return sides

    def _moved(self, old: OcctEdge) -> TopoDS_Edge:
        ends = [self._ends.get((old, number)) or self._old_vertex(number) for number in old.vertices]
        was, carriers = _by_share(BRepAdaptor_Curve(old.shape)), () if old.analytic.kind == "line" else old.brep_faces

        def carried(share: float) -> Vec:
            x, y, z = was(share)
            return self._surfaces.carried((x, y, z), carriers)

        shifts = [subtract(BRep_Tool.Pnt_s(end).Coord(), carried(share)) for share, end in enumerate(ends)]

        def guess(share: float) -> Vec:
            return add(add(carried(share), shifts[0], 1 - share), shifts[1], share)

        curve, first, last = segment = _curve(guess, self._joins.conditions([old]), len(set(old.vertices)) == 1)
        if dot(curve.DN((first + last) / 2, 1).Coord(), subtract(was(0.55), was(0.45))) <= 0:
            raise ArithmeticError("an edge is used up")
        return self._edge(segment, ends, self._sides(old))

    def _edge(self, segment: CurveSegment, ends: Sequence[TopoDS_Vertex], sides: Sequence[Side]) -> TopoDS_Edge:
        (curve, first, last), edge, builder = segment, TopoDS_Edge(), self._builder
        builder.MakeEdge(edge, curve, LEAST_TOLERANCE)
        builder.Add(edge, ends[0].Oriented(TopAbs_FORWARD))
        builder.Add(edge, ends[1].Oriented(TopAbs_REVERSED))
        pcurves = defaultdict(list)
        # Of the two sides of a seam, the kernel wants the forward one first.
        for side in sorted(sides, key=lambda side: not side.forward):
            pcurves[side.face].append(pcurve(segment, self._surfaces[side.face], side.near))
        for index, own in pcurves.items():
            builder.UpdateEdge(edge, *own, self._empty[index], LEAST_TOLERANCE)
        builder.Range(edge, first, last)
        builder.UpdateEdge(edge, tolerance := max(1.5 * BRepCheck_Edge(edge).Tolerance(), LEAST_TOLERANCE))
        for end, at in zip(ends, (first, last), strict=True):
            gap = tolerance + 1.5 * curve.Value(at).Distance(BRep_Tool.Pnt_s(end))
            if gap > 2 * max(CLEARANCE, BRep_Tool.Tolerance_s(end)):
                raise ArithmeticError("an edge leaves its faces")
            builder.UpdateVertex(end, gap)
        return edge

    def _face(self, index: int) -> TopoDS_Shape:
        old, face = self._old_faces[index].shape, self._empty[index]
        for wire in uses(old.Oriented(TopAbs_FORWARD), TopAbs_WIRE):
            edges, changed = [], False
            for edge in uses(wire, TopAbs_EDGE):
                if new := self._edges.get(hash(edge)):
                    edges += [new.Oriented(edge.Orientation()), *self._added.get((index, hash(edge)), ())]
                    changed = True
                # A ball's poles are no longer on its face.
                elif not self._is_ball(index):
                    edges.append(edge)
            self._builder.Add(face, filled(wire, edges) if changed else wire)
        return face.Oriented(old.Orientation())


def _constant(place: Sequence[float]) -> Callable[[float], Sequence[float]]:
    return lambda _: place


def _by_share(curve: BRepAdaptor_Curve | BRepAdaptor_Curve2d) -> Callable[[float], Sequence[float]]:
    first, last = curve.FirstParameter(), curve.LastParameter()
    return lambda share: curve.Value(first + share * (last - first)).Coord()


def _curve(guess: Callable[[float], Vec], conditions: Sequence[Condition], closed: bool) -> CurveSegment:
    points = [meeting_point(guess(share), conditions) for share in SHARES]
    if math.dist(*points[:2]) < TOUCHING:
        raise ArithmeticError("an edge is used up")
    return line_or_arc(points, closed) or spline_along(guess, conditions)
