"""OpenCASCADE's solids, faces and edges as STEP entities."""

from __future__ import annotations

from dataclasses import dataclass, field

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepClass3d import BRepClass3d
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Cylinder, GeomAbs_Line, GeomAbs_Plane, GeomAbs_Sphere
from OCP.TopAbs import (
    TopAbs_EDGE,
    TopAbs_FACE,
    TopAbs_FORWARD,
    TopAbs_REVERSED,
    TopAbs_SHELL,
    TopAbs_SOLID,
    TopAbs_WIRE,
)
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.formats.step.geometry import Geometry, Surface
from pacdsl.runtimes.formats.step.syntax import Records, listed, logical, reals
from pacdsl.runtimes.occt.explore import connected, distinct, uses

_PLANE, _CYLINDER = GeomAbs_Plane.value, GeomAbs_Cylinder.value
_PLAIN_CURVES = (GeomAbs_Line.value, GeomAbs_Circle.value)
_REVERSED = TopAbs_REVERSED.value


@dataclass(slots=True)
class _Edge:
    """An edge. It is written last, since each of its faces may add the edge's course over that face."""

    reference: str
    start: str
    end: str
    curve: str
    plain: bool
    courses: list[str] = field(default_factory=list)
    seam: bool = False


_Use = tuple[_Edge, bool, TopoDS_Edge]


def representation_items(shape: TopoDS_Shape, records: Records, geometry: Geometry) -> tuple[str, list[str]]:
    """The kind of shape representation that holds the shape, and its items."""
    if solids := distinct(shape, TopAbs_SOLID):
        return "ADVANCED_BREP", [_Piece(records, geometry).solid(solid) for solid in solids]
    if sheets := connected(shape, 2):
        return "MANIFOLD_SURFACE", [_Piece(records, geometry).sheet(sheet) for sheet in sheets]
    curves = [_trimmed(TopoDS.Edge(edge), records, geometry) for edge in distinct(shape, TopAbs_EDGE)]
    return "GEOMETRICALLY_BOUNDED_WIREFRAME", [records.add(f"GEOMETRIC_CURVE_SET('',{listed(curves)})")]


def _trimmed(edge: TopoDS_Edge, records: Records, geometry: Geometry) -> str:
    curve = BRepAdaptor_Curve(edge)
    ends = ",".join(
        f"({geometry.point(curve.Value(at).Coord())},PARAMETER_VALUE({reals([at])}))"
        for at in (curve.FirstParameter(), curve.LastParameter())
    )
    return records.add(f"TRIMMED_CURVE('',{geometry.curve(curve)},{ends},.T.,.PARAMETER.)")


def _from_a_pole(loop: list[_Use]) -> list[_Use]:
    """Starts a long loop at a pole, where it turns back along a seam.

    OpenCASCADE's reader otherwise turns a ball inside out if holes cut its seam.
    """
    turns = (at for at in range(len(loop)) if len(loop) > 4 and loop[at][0] is loop[at - 1][0])
    return loop[(start := next(turns, 0)) :] + loop[:start]


class _Piece:
    """One solid or one connected sheet. Pieces share no edge or vertex in the file, even where they touch."""

    def __init__(self, records: Records, geometry: Geometry) -> None:
        self._records, self._add, self._geometry = records, records.add, geometry
        self._edge_numbers, self._vertex_numbers = TopTools_IndexedMapOfShape(), TopTools_IndexedMapOfShape()
        self._edges: list[_Edge | None] = []
        self._vertices: list[str] = []

    def solid(self, solid: TopoDS_Shape) -> str:
        shells = distinct(solid, TopAbs_SHELL)
        outer = shells[0] if len(shells) == 1 else BRepClass3d.OuterShell_s(TopoDS.Solid(solid))
        skin = self._shell("CLOSED", outer)
        # A cavity is written as the solid that would fill it, and then turned inside out.
        cavities = [self._shell("CLOSED", shell.Reversed()) for shell in shells if not shell.IsSame(outer)]
        voids = [self._add(f"ORIENTED_CLOSED_SHELL('',*,{cavity},.F.)") for cavity in cavities]
        self._finish()
        return self._add(f"BREP_WITH_VOIDS('',{skin},{listed(voids)})" if voids else f"MANIFOLD_SOLID_BREP('',{skin})")

    def sheet(self, sheet: TopoDS_Shape) -> str:
        shell = self._shell("OPEN", sheet)
        self._finish()
        return self._add(f"SHELL_BASED_SURFACE_MODEL('',({shell}))")

    def _shell(self, kind: str, shell: TopoDS_Shape) -> str:
        return self._add(f"{kind}_SHELL('',{listed(map(self._face, uses(shell, TopAbs_FACE)))})")

    def _face(self, used: TopoDS_Shape) -> str:
        face = TopoDS.Face(used.Oriented(TopAbs_FORWARD))
        adaptor = BRepAdaptor_Surface(face, False)
        surface, kind = self._geometry.surface(adaptor, face), adaptor.GetType().value
        loops = [loop for wire in uses(face, TopAbs_WIRE) if (loop := _from_a_pole(self._loop(wire, face)))]
        if kind != _PLANE and not (kind == _CYLINDER and all(use[0].plain for loop in loops for use in loop)):
            for loop in loops:
                self._add_courses(loop, face, surface)
        forward = used.Orientation().value != _REVERSED
        bounds = []
        for loop in loops:
            if kind == GeomAbs_Sphere.value and len(loops) == 1 and len(loop) == 2 and loop[0][0] is loop[1][0]:
                written = self._add(f"VERTEX_LOOP('',{loop[0][0].start})")
            else:
                edges = [
                    self._add(f"ORIENTED_EDGE('',*,*,{edge.reference},{logical(along)})") for edge, along, _ in loop
                ]
                written = self._add(f"EDGE_LOOP('',{listed(edges)})")
            bounds.append(self._add(f"FACE_BOUND('',{written},{logical(forward)})"))
        return self._add(
            f"ADVANCED_FACE('',{listed(bounds)},{surface.reference},{logical(forward != surface.flipped)})"
        )

    def _loop(self, wire: TopoDS_Shape, face: TopoDS_Face) -> list[_Use]:
        """Writes a wire's edges head to tail. Those that have no length, at poles, are left out."""
        loop = self._uses(list(uses(wire, TopAbs_EDGE)))
        if len(loop) < 3:
            return loop
        heads = [edge.end if along else edge.start for edge, along, _ in loop]
        tails = [edge.start if along else edge.end for edge, along, _ in loop]
        if heads == tails[1:] + tails[:1] and len(set(heads)) > 1:
            return loop
        # Given the face, the explorer can tell the two sides of a seam apart, but it measures the whole face first.
        revisits = len(set(heads)) < len(heads)
        explorer = BRepTools_WireExplorer(TopoDS.Wire(wire), *([face] if revisits else []))
        edges = []
        while explorer.More():
            edges.append(explorer.Current())
            explorer.Next()
        ordered = self._uses(edges)
        return ordered if len(ordered) == len(loop) else loop

    def _uses(self, edges: list[TopoDS_Shape]) -> list[_Use]:
        found = []
        for edge in edges:
            number = self._edge_numbers.Add(edge)
            if number > len(self._edges):
                self._edges.append(self._edge(TopoDS.Edge(edge)))
            # The orientations past REVERSED are of edges that bound nothing.
            if (written := self._edges[number - 1]) and (orientation := edge.Orientation().value) <= _REVERSED:
                found.append((written, orientation != _REVERSED, edge))
        return found

    def _edge(self, edge: TopoDS_Edge) -> _Edge | None:
        if BRep_Tool.Degenerated_s(edge):
            return None
        curve = BRepAdaptor_Curve(edge)
        start, end = self._vertex(TopExp.FirstVertex_s(edge)), self._vertex(TopExp.LastVertex_s(edge))
        plain = curve.GetType().value in _PLAIN_CURVES
        return _Edge(self._records.reserve(), start, end, self._geometry.curve(curve), plain)

    def _vertex(self, vertex: TopoDS_Vertex) -> str:
        number: int = self._vertex_numbers.Add(vertex)
        if number > len(self._vertices):
            self._vertices.append(
                self._add(f"VERTEX_POINT('',{self._geometry.point(BRep_Tool.Pnt_s(vertex).Coord())})")
            )
        return self._vertices[number - 1]

    def _add_courses(self, loop: list[_Use], face: TopoDS_Face, surface: Surface) -> None:
        seen = set()
        for edge, _, used in loop:
            course = self._geometry.curve_on(surface, BRepAdaptor_Curve2d(TopoDS.Edge(used), face))
            if course and len(edge.courses) < 2:
                edge.courses.append(course)
                edge.seam = edge.reference in seen
                seen.add(edge.reference)

    def _finish(self) -> None:
        for edge in filter(None, self._edges):
            curve = edge.curve
            if edge.courses:
                kind = "SEAM" if edge.seam else "SURFACE"
                curve = self._add(f"{kind}_CURVE('',{curve},{listed(edge.courses)},.CURVE_3D.)")
            self._records.fill(edge.reference, f"EDGE_CURVE('',{edge.start},{edge.end},{curve},.T.)")
