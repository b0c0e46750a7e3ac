"""Giving a solid moved copies of notches. Its edges are divided, and its faces are remade from their new borders."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepCheck import BRepCheck_NoError, BRepCheck_Shell
from OCP.ElCLib import ElCLib
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY
from pacdsl.runtimes.cadquery.boolean.bop import faces_within
from pacdsl.runtimes.cadquery.boolean.hosts import Host
from pacdsl.runtimes.cadquery.boolean.notches import Notch, sides_of
from pacdsl.runtimes.cadquery.boolean.seams import divided_edge
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.explore import compound, connected, distinct, indexed, matrix_of, uses
from pacdsl.runtimes.occt.making import shell_from, solid_from
from pacdsl.runtimes.occt.mass import mass_of

Copy = tuple[Notch, TopLoc_Location]


def with_notches(core: TopoDS_Shape, copies: Sequence[Copy]) -> TopoDS_Shape:
    """Raises ArithmeticError unless the result is closed, and its volume has changed by just that of the notches."""
    if not copies:
        return core
    if indexed(core, TopAbs_SOLID).Extent() != 1:
        raise ArithmeticError("the other tools divide the solid")
    faces = _Recut(core, copies).faces()
    faces += [wall.Moved(motion) for notch, motion in copies for wall in notch.walls]
    shells = [shell_from(uses(piece, TopAbs_FACE)) for piece in connected(compound(faces), 2)]
    if len(shells) != (1 if any(notch.joins for notch, _ in copies) else indexed(core, TopAbs_SHELL).Extent()):
        raise ArithmeticError("together they divide the solid")
    for check in map(BRepCheck_Shell, shells):
        if check.Closed() != BRepCheck_NoError or check.Orientation() != BRepCheck_NoError:
            raise ArithmeticError("the faces don't close")
    solid, before, gains = solid_from(shells), mass_of(core, 3).volume, [notch.gain for notch, _ in copies]
    if abs(mass_of(solid, 3).volume - before - sum(gains)) > 1e-6 * before + 1e-3 * sum(map(abs, gains)):
        raise ArithmeticError("the volume is wrong")
    return solid


class _Recut:
    """The solid's own faces with the notches. Edges are known by their numbers, and faces by their rows."""

    def __init__(self, core: TopoDS_Shape, copies: Sequence[Copy]) -> None:
        self._copies = copies
        self._faces, self._edges = distinct(core, TopAbs_FACE), indexed(core, TopAbs_EDGE)
        self._sides = sides_of(self._faces, self._edges)
        self._cuts: dict[int, list[tuple[float, TopoDS_Vertex]]] = defaultdict(list)
        self._gaps: dict[int, list[float]] = defaultdict(list)
        # For each copy, the faces whose edges it divides.
        self._beside: list[set[int]] = [set() for _ in copies]
        vertices = [
            (row, TopoDS.Vertex(cut.Moved(motion))) for row, (notch, motion) in enumerate(copies) for cut in notch.cuts
        ]
        places = self._on_edges([BRep_Tool.Pnt_s(vertex).Coord() for _, vertex in vertices])
        for (row, vertex), (number, at) in zip(vertices, places, strict=True):
            self._cuts[number].append((at, vertex))
            self._beside[row].update(face for face, _ in self._sides[number])
        gaps = [gp_Pnt(*gap).Transformed(motion.Transformation()) for notch, motion in copies for gap in notch.gaps]
        for number, at in self._on_edges([gap.Coord() for gap in gaps]):
            self._gaps[number].append(at)

    def faces(self) -> list[TopoDS_Shape]:
        parts, rims = {number: self._parts(number) for number in self._cuts}, self._rims()
        changed, faces = {*rims, *(row for rows in self._beside for row in rows)}, []
        for row, face in enumerate(self._faces):
            if row not in changed:
                faces.append(face)
                continue
            forward, way = face.Oriented(TopAbs_FORWARD), face.Orientation()
            border = [
                part.Oriented(edge.Orientation())
                for edge in uses(forward, TopAbs_EDGE)
                for part in parts.get(self._edges.FindIndex(edge), [edge])
            ]
            border += [edge.Composed(way) for edge in rims[row]]
            faces += [piece.Oriented(way) for piece in faces_within(forward, border)]
        return faces

    def _on_edges(self, points: Sequence[Vec]) -> list[tuple[int, float]]:
        """The line or the circle that each point lies on, and its parameter there."""
        numbers = list(self._sides)
        curves = [BRepAdaptor_Curve(self._sides[number][0][1]) for number in numbers]
        boxes, found = [loose_bounds(curve.Edge()) for curve in curves], defaultdict(list)
        for row, index in meeting([(point, point) for point in points], boxes, CLEARANCE):
            curve, point = curves[index], gp_Pnt(*points[row])
            if (kind := curve.GetType()) == GeomAbs_Line:
                at = ElCLib.Parameter_s(curve.Line(), point)
            elif kind == GeomAbs_Circle:
                at = (
                    curve.FirstParameter()
                    + (ElCLib.Parameter_s(curve.Circle(), point) - curve.FirstParameter()) % math.tau
                )
            else:
                continue
            if curve.FirstParameter() < at < curve.LastParameter() and curve.Value(at).Distance(point) < 10 * FUZZY:
                found[row].append((numbers[index], at))
        if any(len(found[row]) != 1 for row in range(len(points))):
            raise ArithmeticError("an edge isn't where a notch needs it")
        return [found[row][0] for row in range(len(points))]

    def _parts(self, number: int) -> list[TopoDS_Edge]:
        """What is left of an edge."""
        cuts = sorted(self._cuts[number], key=lambda cut: cut[0])
        gone = set(np.searchsorted([at for at, _ in cuts], self._gaps[number]).tolist())
        return [part for index, part in enumerate(divided_edge(self._edges.FindKey(number), cuts)) if index not in gone]

    def _rims(self) -> dict[int, list[TopoDS_Edge]]:
        """The new edges of each face, with their courses over it."""
        hosts, placed = [Host(face) for face in self._faces], []
        for row, (notch, motion) in enumerate(self._copies):
            matrix = matrix_of(motion)
            placed += [
                (row, TopoDS.Edge(rim.edge.Moved(motion)), rim.course, rim.anchor.moved(matrix)) for rim in notch.rims
            ]
        near, rims = defaultdict(list), defaultdict(list)
        points = [(anchor.point, anchor.point) for *_, anchor in placed]
        for index, face in meeting(points, [loose_bounds(face) for face in self._faces], CLEARANCE):
            near[index].append(face)
        for index, (row, edge, course, anchor) in enumerate(placed):
            homes = [(face, shift) for face in near[index] if (shift := hosts[face].shift_to(anchor))]
            # A rim lies beyond its face where the tool continues that.
            homes = homes or [
                (face, shift) for face in self._beside[row] if (shift := hosts[face].shift_to(anchor, beyond=True))
            ]
            if len(homes) != 1 or not hosts[homes[0][0]].attach(edge, course, homes[0][1]):
                raise ArithmeticError("a face isn't where a notch needs it")
            rims[homes[0][0]].append(edge)
        return rims
