"""OpenCASCADE's solids, faces and edges as STEP entities."""

from __future__ import annotations

from dataclasses import dataclass

from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepClass3d import BRepClass3d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.runtimes.formats.step.faces import bounds_of
from pacdsl.runtimes.formats.step.geometry import surface_of, written_course, written_curve
from pacdsl.runtimes.formats.step.syntax import Records, listed, logical, reals
from pacdsl.runtimes.occt.borders import POLE, REVERSED, Edge, edge_of, face_of
from pacdsl.runtimes.occt.explore import connected, distinct, uses


@dataclass(slots=True)
class _Written:
    """An edge. Its own entity is written last, since each of its faces may add the edge's course over that face."""

    reference: str
    start: str
    end: str
    curve: str
    courses: tuple[str, ...] = ()
    seam: bool = False


def representation_items(shape: TopoDS_Shape, records: Records) -> tuple[str, list[str]]:
    """The kind of shape representation that holds the shape, and its items."""
    if solids := distinct(shape, TopAbs_SOLID):
        return "ADVANCED_BREP", [_Piece(records).solid(solid) for solid in solids]
    if sheets := connected(shape, 2):
        return "MANIFOLD_SURFACE", [_Piece(records).sheet(sheet) for sheet in sheets]
    curves = [_trimmed(edge_of(edge), records) for edge in distinct(shape, TopAbs_EDGE)]
    return "GEOMETRICALLY_BOUNDED_WIREFRAME", [records.add(f"GEOMETRIC_CURVE_SET('',{listed(curves)})")]


def _trimmed(edge: Edge, records: Records) -> str:
    curve = BRepAdaptor_Curve(edge.shape)
    ends = ",".join(
        f"({records.point(curve.Value(at).Coord())},PARAMETER_VALUE({reals([at])}))"
        for at in (curve.FirstParameter(), curve.LastParameter())
    )
    return records.add(f"TRIMMED_CURVE('',{written_curve(records, edge)},{ends},.T.,.PARAMETER.)")


class _Piece:
    """One solid or one connected sheet. Pieces share no edge or vertex in the file, even where they touch."""

    def __init__(self, records: Records) -> None:
        self._records, self._add = records, records.add
        self._edges: dict[int, _Written] = {}
        self._vertices: dict[int, str] = {}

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
        return self._add(f"{kind}_SHELL('',{listed([self._face(face) for face in uses(shell, TopAbs_FACE)])})")

    def _face(self, shape: TopoDS_Shape) -> str:
        records, add, known, face = self._records, self._add, self._edges, face_of(shape)
        entity, scaling, _ = surface_of(face)
        (loops, courses, _), surface = bounds_of(face.original, scaling), entity(records)
        written = []
        for loop in loops:
            oriented = []
            for at in loop:
                edge = known.get(face.edges[at].key) or self._edge(face.edges[at])
                oriented.append(add(f"ORIENTED_EDGE('',*,*,{edge.reference},{'.F.' if face.backward[at] else '.T.'})"))
            written.append(add(f"EDGE_LOOP('',{listed(oriented)})"))
        if not loops and (seam := next((edge for edge in face.edges if edge.kind != POLE), None)):
            written.append(add(f"VERTEX_LOOP('',{self._vertex(seam.first, seam.ends[0])})"))
        for at, flat, second in courses:
            if len((edge := known[face.edges[at].key]).courses) < 2:
                edge.courses += (written_course(records, surface, flat),)
                edge.seam = second
        forward = shape.Orientation().value != REVERSED
        bounds = [add(f"FACE_BOUND('',{loop},{logical(forward)})") for loop in written]
        return add(f"ADVANCED_FACE('',{listed(bounds)},{surface},{logical(forward != scaling.flipped)})")

    def _edge(self, edge: Edge) -> _Written:
        start = self._vertices.get(edge.first) or self._vertex(edge.first, edge.ends[0])
        end = self._vertices.get(edge.last) or self._vertex(edge.last, edge.ends[1])
        self._edges[edge.key] = _Written(self._records.reserve(), start, end, written_curve(self._records, edge))
        return self._edges[edge.key]

    def _vertex(self, key: int, at: Vec) -> str:
        return self._vertices.setdefault(key, self._add(f"VERTEX_POINT('',{self._records.point(at)})"))

    def _finish(self) -> None:
        for edge in self._edges.values():
            curve = edge.curve
            if edge.courses:
                kind = "SEAM" if edge.seam else "SURFACE"
                curve = self._add(f"{kind}_CURVE('',{curve},{listed(edge.courses)},.CURVE_3D.)")
            self._records.fill(edge.reference, f"EDGE_CURVE('',{edge.start},{edge.end},{curve},.T.)")
