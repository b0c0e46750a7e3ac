"""OpenCASCADE's solids, faces and edges as STEP entities."""

from __future__ import annotations

from dataclasses import dataclass, field

from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepClass3d import BRepClass3d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_REVERSED, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.runtimes.formats.step.faces import written_curve, written_face, written_surface
from pacdsl.runtimes.formats.step.geometry import point
from pacdsl.runtimes.formats.step.syntax import Records, listed, reals
from pacdsl.runtimes.occt.explore import connected, distinct, uses
from pacdsl.runtimes.occt.memo import unplaced

_REVERSED = TopAbs_REVERSED.value


@dataclass(slots=True)
class _Edge:
    """An edge. It is written last, since each of its faces may add the edge's course over that face."""

    reference: str
    start: str
    end: str
    curve: str
    courses: list[str] = field(default_factory=list)
    seam: bool = False


def representation_items(shape: TopoDS_Shape, records: Records) -> tuple[str, list[str]]:
    """The kind of shape representation that holds the shape, and its items."""
    if solids := distinct(shape, TopAbs_SOLID):
        return "ADVANCED_BREP", [_Piece(records).solid(solid) for solid in solids]
    if sheets := connected(shape, 2):
        return "MANIFOLD_SURFACE", [_Piece(records).sheet(sheet) for sheet in sheets]
    curves = [_trimmed(TopoDS.Edge(edge), records) for edge in distinct(shape, TopAbs_EDGE)]
    return "GEOMETRICALLY_BOUNDED_WIREFRAME", [records.add(f"GEOMETRIC_CURVE_SET('',{listed(curves)})")]


def _trimmed(edge: TopoDS_Edge, records: Records) -> str:
    curve = BRepAdaptor_Curve(edge)
    ends = ",".join(
        f"({point(records, curve.Value(at).Coord())},PARAMETER_VALUE({reals([at])}))"
        for at in (curve.FirstParameter(), curve.LastParameter())
    )
    return records.add(f"TRIMMED_CURVE('',{records.place(written_curve(edge)[0])},{ends},.T.,.PARAMETER.)")


class _Piece:
    """One solid or one connected sheet. Pieces share no edge or vertex in the file, even where they touch."""

    def __init__(self, records: Records) -> None:
        self._records, self._add = records, records.add
        self._edge_numbers, self._vertex_numbers = TopTools_IndexedMapOfShape(), TopTools_IndexedMapOfShape()
        self._edges: list[_Edge] = []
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

    def _face(self, face: TopoDS_Shape) -> str:
        records, place = self._records, face.Location()
        surface, scaling = written_surface(face)
        block, border, courses, vertex = written_face(unplaced(face), scaling, face.Orientation().value != _REVERSED)
        edges = list(map(self._edge, border if place.IsIdentity() else [edge.Moved(place) for edge in border]))
        bounds = [self._vertex(TopoDS.Vertex(vertex.Moved(place)))] if vertex else [edge.reference for edge in edges]
        reference = records.place(block, [records.place(surface), *bounds])
        for at, back, seam in courses:
            if len((edge := edges[at]).courses) < 2:
                edge.courses.append(f"#{records.count - back}")
                edge.seam = seam
        return reference

    def _edge(self, edge: TopoDS_Shape) -> _Edge:
        number: int = self._edge_numbers.Add(edge)
        if number > len(self._edges):
            curve, first, last = written_curve(edge)
            ends = self._vertex(first), self._vertex(last)
            self._edges.append(_Edge(self._records.reserve(), *ends, self._records.place(curve)))
        return self._edges[number - 1]

    def _vertex(self, vertex: TopoDS_Vertex) -> str:
        number: int = self._vertex_numbers.Add(vertex)
        if number > len(self._vertices):
            at = point(self._records, BRep_Tool.Pnt_s(vertex).Coord())
            self._vertices.append(self._add(f"VERTEX_POINT('',{at})"))
        return self._vertices[number - 1]

    def _finish(self) -> None:
        for edge in self._edges:
            curve = edge.curve
            if edge.courses:
                kind = "SEAM" if edge.seam else "SURFACE"
                curve = self._add(f"{kind}_CURVE('',{curve},{listed(edge.courses)},.CURVE_3D.)")
            self._records.fill(edge.reference, f"EDGE_CURVE('',{edge.start},{edge.end},{curve},.T.)")
