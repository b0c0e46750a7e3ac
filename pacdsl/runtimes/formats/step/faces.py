"""The entities of one face or edge. They are kept for any later shape that has the same one."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Cylinder, GeomAbs_Line, GeomAbs_Plane, GeomAbs_Sphere
from OCP.TopAbs import TopAbs_EDGE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.formats.step.geometry import Geometry, Scaling, Surface
from pacdsl.runtimes.formats.step.syntax import Block, Draft, listed, logical
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.memo import remembered

_PLANE, _CYLINDER, _SPHERE = GeomAbs_Plane.value, GeomAbs_Cylinder.value, GeomAbs_Sphere.value
_PLAIN_CURVES = (GeomAbs_Line.value, GeomAbs_Circle.value)
_REVERSED = TopAbs_REVERSED.value
_USE_BYTES = 400


class WrittenFace(NamedTuple):
    """The block is to be given the face's surface and then its `edges`, or for a whole ball its one `vertex`.

    A course is the index of an edge, how many entities before the block's last its course over this face is, and
    whether the edge is a seam.
    """

    block: Block
    edges: list[TopoDS_Edge]
    courses: list[tuple[int, int, bool]]
    vertex: TopoDS_Vertex | None


class _Use(NamedTuple):
    edge: TopoDS_Edge
    along: bool


@remembered(lambda written: len(written[0].text))
def written_curve(shape: TopoDS_Shape) -> tuple[Block, TopoDS_Vertex, TopoDS_Vertex]:
    """An edge's curve, and its first and last vertices."""
    edge, draft = TopoDS.Edge(shape), Draft()
    Geometry(draft).curve(BRepAdaptor_Curve(edge))
    return draft.block(), TopExp.FirstVertex_s(edge), TopExp.LastVertex_s(edge)


@remembered(lambda written: len(written[0].text))
def written_surface(shape: TopoDS_Shape) -> tuple[Block, Scaling]:
    face, draft = TopoDS.Face(shape), Draft()
    scaling = Geometry(draft).surface(BRepAdaptor_Surface(face, False), face).scaling
    return draft.block(), scaling


@remembered(lambda written: len(written.block.text) + _USE_BYTES * len(written.edges))
def written_face(shape: TopoDS_Shape, scaling: Scaling, forward: bool) -> WrittenFace:
    """It holds no place in space, so it serves all moved copies of the face."""
    face, draft = TopoDS.Face(shape), Draft()
    kind, add = BRepAdaptor_Surface(face, False).GetType().value, draft.add
    loops = [loop for wire in uses(face, TopAbs_WIRE) if (loop := _from_a_pole(_loop(wire, face)))]
    border = [use for loop in loops for use in loop]
    edges, surface = [use.edge for use in border], Surface(draft.given(0), scaling)
    courses, vertex = [], None
    if kind == _SPHERE and len(loops) == 1 and len(edges) == 2 and edges[0].IsSame(edges[1]):
        edges, vertex = [], TopExp.FirstVertex_s(edges[0])
        written = [add(f"VERTEX_LOOP('',{draft.given(1)})")]
    else:
        slots = (
            add(f"ORIENTED_EDGE('',*,*,{draft.given(at)},{logical(use.along)})") for at, use in enumerate(border, 1)
        )
        written = [add(f"EDGE_LOOP('',{listed([next(slots) for _ in loop])})") for loop in loops]
    if kind != _PLANE and not (kind == _CYLINDER and all(map(_is_plain, edges))):
        geometry, seen = Geometry(draft), TopTools_IndexedMapOfShape()
        for at, edge in enumerate(edges):
            if geometry.curve_on(surface, BRepAdaptor_Curve2d(edge, face)):
                courses.append((at, len(draft.lines), seen.Extent() >= seen.Add(edge)))
    bounds = [add(f"FACE_BOUND('',{loop},{logical(forward)})") for loop in written]
    add(f"ADVANCED_FACE('',{listed(bounds)},{surface.reference},{logical(forward != scaling.flipped)})")
    return WrittenFace(draft.block(), edges, [(at, len(draft.lines) - end, seam) for at, end, seam in courses], vertex)


def _is_plain(edge: TopoDS_Edge) -> bool:
    return BRepAdaptor_Curve(edge).GetType().value in _PLAIN_CURVES


def _from_a_pole(loop: list[_Use]) -> list[_Use]:
    """Starts a long loop at a pole, where it turns back along a seam.

    OpenCASCADE's reader otherwise turns a ball inside out if holes cut its seam.
    """
    turns = (at for at in range(len(loop)) if loop[at].edge.IsSame(loop[at - 1].edge))
    return loop[(start := next(turns, 0)) :] + loop[:start] if len(loop) > 4 else loop


def _loop(wire: TopoDS_Shape, face: TopoDS_Face) -> list[_Use]:
    """A wire's edges head to tail. Those that have no length, at poles, are left out."""
    loop = _bounding(uses(wire, TopAbs_EDGE))
    if len(loop) < 3:
        return loop
    number_of = TopTools_IndexedMapOfShape().Add
    heads = [number_of(TopExp.LastVertex_s(use.edge, True)) for use in loop]
    tails = [number_of(TopExp.FirstVertex_s(use.edge, True)) for use in loop]
    if heads == tails[1:] + tails[:1] and len(set(heads)) > 1:
        return loop
    revisits, leaving, order = len(set(heads)) < len(heads), {tail: at for at, tail in enumerate(tails)}, [0]
    while not revisits and (following := leaving.get(heads[order[-1]])):
        order.append(following)
    if len(order) == len(loop):
        return [loop[at] for at in order]
    # Given the face, the explorer can tell the two sides of a seam apart, but it measures the whole face first.
    explorer = BRepTools_WireExplorer(TopoDS.Wire(wire), *([face] if revisits else []))
    edges = []
    while explorer.More():
        edges.append(explorer.Current())
        explorer.Next()
    ordered = _bounding(edges)
    return ordered if len(ordered) == len(loop) else loop


def _bounding(edges: Iterable[TopoDS_Shape]) -> list[_Use]:
    # The orientations past REVERSED are of edges that bound nothing.
    return [
        _Use(edge, way != _REVERSED)
        for edge in map(TopoDS.Edge, edges)
        if (way := int(edge.Orientation())) <= _REVERSED and not BRep_Tool.Degenerated_s(edge)
    ]
