"""Loops that lie across the seam of a round face. Both the loop and the seam are divided where they cross.

Anything but two clean crossings raises ArithmeticError, and is left to the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from OCP.BOPTools import BOPTools_AlgoTools
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d
from OCP.Extrema import Extrema_ExtPC
from OCP.Geom2d import Geom2d_Curve
from OCP.gp import gp_Vec2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopExp import TopExp
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.tolerances import CLEARANCE, FUZZY_FINE
from pacdsl.runtimes.cadquery.boolean.bop import faces_within
from pacdsl.runtimes.cadquery.boolean.hosts import Host
from pacdsl.runtimes.cadquery.boolean.traces import Feature, Loop
from pacdsl.runtimes.occt.explore import filled, indexed, matrix_of, real_edges, uses
from pacdsl.runtimes.occt.making import wire_from

_SAMPLES = 65
_HALVINGS = 45
# A shorter piece of an edge or of the seam would be a sliver.
_SHORTEST = 20 * CLEARANCE

Cut = tuple[float, TopoDS_Vertex]


def seams_of(face: TopoDS_Face) -> list[TopoDS_Edge]:
    """Those at which u starts again. A torus has another, where v does."""
    closed = (edge for edge in real_edges(face) if BRep_Tool.IsClosed_s(edge, face))
    return [edge for edge in closed if _keeps_u(BRepAdaptor_Curve2d(edge, face))]


def _keeps_u(course: BRepAdaptor_Curve2d) -> bool:
    return bool(abs(course.Value(course.FirstParameter()).X() - course.Value(course.LastParameter()).X()) < 1e-9)


def divided_edge(edge: TopoDS_Shape, cuts: Sequence[Cut]) -> list[TopoDS_Edge]:
    """The parts of an edge between these vertices, in the order of its parameter, which the cuts must have too."""
    edge, parts = TopoDS.Edge(edge.Oriented(TopAbs_FORWARD)), []
    first, last = BRep_Tool.Range_s(edge)
    stops = [(first, TopExp.FirstVertex_s(edge)), *cuts, (last, TopExp.LastVertex_s(edge))]
    for (start, one), (end, other) in pairwise(stops):
        BOPTools_AlgoTools.MakeSplitEdge_s(edge, one, start, other, end, part := TopoDS_Edge())
        parts.append(part)
    return parts


def across_seams(feature: Feature, hosts: Sequence[Host], motion: TopLoc_Location, central: bool) -> Feature:
    """The feature in its place, with its loops divided at the seams of these hosts, one for each loop."""
    matrix, loops, replaced = matrix_of(motion), [], dict[TopoDS_Shape, list[TopoDS_Edge]]()
    for loop, host in zip(feature.loops, hosts, strict=True):
        anchor = loop.anchor.moved(matrix)
        if not (shift := host.shift_to(anchor)):
            raise ArithmeticError("a loop starts on the seam")
        courses, cuts = [], []
        for own, course in loop.courses:
            edge = TopoDS.Edge(own.Moved(motion))
            if not (course := host.course_of_circle(edge) if central else course.Translated(gp_Vec2d(*shift))):
                raise ArithmeticError("a loop has no course")
            _loosen(edge)
            found = _cuts(edge, course, host.seam) if host.seam is not None else []
            parts = replaced[edge] = divided_edge(edge, found) if found else [edge]
            courses += [(TopoDS.Edge(part.Oriented(edge.Orientation())), _within(part, course, host)) for part in parts]
            cuts += [vertex for _, vertex in found]
        points = [BRep_Tool.Pnt_s(vertex) for vertex in cuts]
        if cuts and (len(cuts) != 2 or points[0].Distance(points[1]) < _SHORTEST):
            raise ArithmeticError("a loop only touches the seam, or crosses it again")
        if not cuts and any(host.meets_seam(edge, course, (0.0, 0.0)) for edge, course in courses):
            raise ArithmeticError("a loop runs close beside the seam")
        anchor = anchor._replace(place=(anchor.place[0] + shift[0], anchor.place[1] + shift[1]))
        loops.append(Loop(loop.blank, loop.wire.Moved(motion), courses, anchor, tuple(cuts)))
    faces = [_with_parts(face.Moved(motion), replaced) for face in feature.faces]
    return Feature(faces, loops, feature.hull.moved(matrix))


def _loosen(edge: TopoDS_Edge) -> None:
    """Allows for a fitted course."""
    BRep_Builder().UpdateEdge(edge, FUZZY_FINE / 2)
    for vertex in uses(edge, TopAbs_VERTEX):
        BRep_Builder().UpdateVertex(TopoDS.Vertex(vertex), FUZZY_FINE)


def _cuts(edge: TopoDS_Edge, course: Geom2d_Curve, seam: float) -> list[Cut]:
    """Where the edge passes from one turn of u to another."""

    def turn(at: float) -> float:
        return float((course.Value(at).X() - seam) // math.tau)

    curve, cuts = BRepAdaptor_Curve(edge), []
    stations = np.linspace(curve.FirstParameter(), curve.LastParameter(), _SAMPLES).tolist()
    for (low, before), (high, after) in pairwise((at, turn(at)) for at in stations):
        if before != after:
            for _ in range(_HALVINGS):
                middle = (low + high) / 2
                low, high = (middle, high) if turn(middle) == before else (low, middle)
            if min(curve.Value(low).Distance(curve.Value(end)) for end in (stations[0], stations[-1])) < _SHORTEST:
                raise ArithmeticError("a corner is on the seam")
            BRep_Builder().MakeVertex(vertex := TopoDS_Vertex(), curve.Value(low), 2 * BRep_Tool.Tolerance_s(edge))
            cuts.append((low, vertex))
    return cuts


def _within(part: TopoDS_Edge, course: Geom2d_Curve, host: Host) -> Geom2d_Curve:
    """The course, moved by whole turns to where the part lies on the face."""
    turns = 0 if host.seam is None else (course.Value(sum(BRep_Tool.Range_s(part)) / 2).X() - host.seam) // math.tau
    return course.Translated(gp_Vec2d(-turns * math.tau, 0))


def _with_parts(face: TopoDS_Shape, replaced: dict[TopoDS_Shape, list[TopoDS_Edge]]) -> TopoDS_Shape:
    divided = [(edge, parts) for edge, parts in replaced.items() if len(parts) > 1]

    def parts_of(edge: TopoDS_Shape) -> list[TopoDS_Shape]:
        parts = next((parts for whole, parts in divided if whole.IsSame(edge)), [edge])
        return [
            part.Oriented(edge.Orientation()) for part in parts[:: -1 if edge.Orientation() == TopAbs_REVERSED else 1]
        ]

    if not any(indexed(face, TopAbs_EDGE).Contains(edge) for edge, _ in divided):
        return face
    forward = face.Oriented(TopAbs_FORWARD)
    wires = (
        wire_from(part for edge in uses(wire, TopAbs_EDGE) for part in parts_of(edge))
        for wire in uses(forward, TopAbs_WIRE)
    )
    return filled(forward, wires).Oriented(face.Orientation())


def notched(face: TopoDS_Shape, loops: Sequence[Loop]) -> TopoDS_Shape:
    """The face with these divided loops in its border, and without the parts of its seam that lie within them."""
    forward, edges = TopoDS.Face(face.Oriented(TopAbs_FORWARD)), indexed(face, TopAbs_EDGE)
    parts, placed = dict[int, list[TopoDS_Edge]](), 0
    for seam in seams_of(forward):
        pairs = ([_cut_on(seam, vertex) for vertex in loop.cuts] for loop in loops)
        if cuts := sorted((cut for pair in pairs if all(pair) for cut in pair if cut), key=lambda cut: cut[0]):
            parts[edges.FindIndex(seam)], placed = divided_edge(seam, cuts)[::2], placed + len(cuts)
    border = [
        part.Oriented(edge.Orientation())
        for edge in uses(forward, TopAbs_EDGE)
        for part in parts.get(edges.FindIndex(edge), [edge])
    ]
    border += [edge.Composed(face.Orientation()) for loop in loops for edge, _ in loop.courses]
    if placed != 2 * len(loops) or len(pieces := faces_within(forward, border)) != 1:
        raise ArithmeticError("the seam isn't where a loop crosses it")
    return pieces[0].Oriented(face.Orientation())


def _cut_on(seam: TopoDS_Edge, vertex: TopoDS_Vertex) -> Cut | None:
    curve = BRepAdaptor_Curve(seam)
    feet = Extrema_ExtPC(BRep_Tool.Pnt_s(vertex), curve)
    for at in range(1, 1 + (feet.NbExt() if feet.IsDone() else 0)):
        if feet.SquareDistance(at) < BRep_Tool.Tolerance_s(vertex) ** 2:
            return feet.Point(at).Parameter(), vertex
    return None
