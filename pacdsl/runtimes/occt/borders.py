"""Faces and edges as plain Python objects, for meshing and writing.

Each question to the kernel takes about a microsecond, and a large model has millions to ask. So what the mesher and the
STEP writer both need is asked once, and kept for any later shape that has the same face or edge.
"""

from __future__ import annotations

from dataclasses import dataclass

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.TopAbs import TopAbs_EDGE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.memo import remembered, unplaced

LINE, CIRCLE, POLE = GeomAbs_Line.value, GeomAbs_Circle.value, -1
# The orientations past this one are of faces and edges that bound nothing.
REVERSED = TopAbs_REVERSED.value
_USE_BYTES = 20


@dataclass(slots=True, eq=False)
class Edge:
    """`kind` is its type of curve, or `POLE` if it has no length. `key`, `first` and `last` are the hashes of the edge
    and of its vertices, which lie at `ends`. `frame` is a line's origin and direction, or a circle's centre, axis and
    x direction.
    """

    shape: TopoDS_Edge
    key: int
    first: int
    last: int
    ends: tuple[Vec, Vec]
    kind: int
    frame: tuple[Vec, ...] = ()
    radius: float = 0.0


@dataclass(slots=True, eq=False)
class Face:
    """It faces forward, and `kind` is its type of surface.

    `edges` bound it, with a seam twice, and `backward` says which it runs against. Each of `wires` indexes both.
    """

    shape: TopoDS_Face
    kind: int
    edges: list[Edge]
    backward: list[bool]
    wires: list[range]
    copied: Face | None

    @property
    def original(self) -> Face:
        """The face of which this is a moved copy, or itself. Their edges are in the same order."""
        return self.copied or self

    def use(self, at: int) -> TopoDS_Edge:
        """One of its edges, running as the face does. That tells the two sides of a seam apart."""
        edge = self.edges[at].shape
        return TopoDS.Edge(edge.Reversed()) if self.backward[at] else edge

    def course(self, at: int) -> BRepAdaptor_Curve2d:
        """One of its edges in its surface's (u, v)."""
        return BRepAdaptor_Curve2d(self.use(at), self.shape)


@remembered()
def edge_of(shape: TopoDS_Shape) -> Edge:
    curve = BRepAdaptor_Curve(edge := TopoDS.Edge(shape))
    start, end = TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge)
    first, last, point = hash(start), hash(end), BRep_Tool.Pnt_s(start).Coord()
    ends = point, point if first == last else BRep_Tool.Pnt_s(end).Coord()
    kind = POLE if first == last and BRep_Tool.Degenerated_s(edge) else curve.GetType().value
    found = Edge(edge, hash(edge), first, last, ends, kind)
    if kind == LINE:
        found.frame = (line := curve.Line()).Location().Coord(), line.Direction().Coord()
    elif kind == CIRCLE:
        frame = (circle := curve.Circle()).Position()
        found.frame = frame.Location().Coord(), frame.Direction().Coord(), frame.XDirection().Coord()
        found.radius = circle.Radius()
    return found


@remembered(lambda face: _USE_BYTES * len(face.edges))
def face_of(shape: TopoDS_Shape) -> Face:
    face, original = TopoDS.Face(shape), unplaced(shape)
    if not original.IsSame(shape):
        copied, place = face_of(original), face.Location()
        edges = [edge_of(edge.shape.Moved(place)) for edge in copied.edges]
        return Face(face, copied.kind, edges, copied.backward, copied.wires, copied)
    found = Face(face, BRepAdaptor_Surface(face, False).GetType().value, [], [], [], None)
    for wire in [face] if face.NbChildren() == 1 else uses(face, TopAbs_WIRE):
        before, explorer = len(found.edges), TopExp_Explorer(wire, TopAbs_EDGE)
        while explorer.More():
            if (way := (edge := explorer.Current()).Orientation().value) <= REVERSED:
                found.edges.append(edge_of(edge))
                found.backward.append(way == REVERSED)
            explorer.Next()
        found.wires.append(range(before, len(found.edges)))
    return found
