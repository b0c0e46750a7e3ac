"""From an OpenCASCADE shape to rhino3dm geometry."""

from __future__ import annotations

from collections import Counter
from typing import Any, NamedTuple

import rhino3dm
from OCP.BRep import BRep_Tool
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.errors import cause_of
from pacdsl.runtimes.occt.explore import distinct, indexed, uses
from pacdsl.runtimes.occt.memo import remembered, unplaced
from pacdsl.runtimes.rhino.archive import Chunk, decoded
from pacdsl.runtimes.rhino.tables import (
    BOUNDARY,
    INNER,
    MATED,
    OUTER,
    SEAM,
    SINGULAR,
    EdgeRecord,
    FaceRecord,
    Interval,
    LoopRecord,
    Piece,
    Tables,
    TrimRecord,
    VertexRecord,
    pack_tables,
)
from pacdsl.runtimes.rhino.write_geometry import Domain, pack_curve, pack_surface
from pacdsl.runtimes.rhino.write_trims import Trim, extent_of, in_loops, is_stray_pole, iso_flag, tidy, trim_of

_TRIM_BYTES = 500


class _PackedTrim(NamedTuple):
    edge: TopoDS_Shape
    against_edge: bool
    curve: Chunk
    domain: Interval
    role: int
    iso: int


class _PackedFace(NamedTuple):
    """The outer loop is first. `extent` is the rectangle around it, and `domain` is the packed surface's."""

    surface: Chunk
    extent: Domain
    domain: Domain
    loops: list[list[_PackedTrim]]


def to_rhino(shape: TopoDS_Shape, scale: float = 1.0) -> list[Any]:
    """One Brep of all the shape's faces or, if it has none, a curve for each wire. `scale` multiplies lengths."""
    if TopExp_Explorer(shape, TopAbs_FACE).More():
        return [to_brep(shape, scale)]
    chains = [_in_order(wire) for wire in distinct(shape, TopAbs_WIRE)]
    loose = TopExp_Explorer(shape, TopAbs_EDGE, TopAbs_WIRE)
    while loose.More():
        chains.append([TopoDS.Edge(loose.Current())])
        loose.Next()
    return [_scaled(_curve(chain), scale) for chain in chains]


def to_brep(shape: TopoDS_Shape, scale: float = 1.0) -> Any:
    """A Brep that openNURBS finds valid."""
    brep, reason = _attempt(shape, scale)
    if not reason:
        return brep
    # openNURBS wants a seam along its surface's border. Faces cut in half have no seams.
    halves = ShapeUpgrade_ShapeDivideClosed(shape)
    halves.Perform()
    brep, reason = _attempt(halves.Result(), scale)
    if reason:
        hint = "export STEP instead, which Rhino also opens"
        raise Fault("rhino-conversion", f"the shape doesn't make a valid Rhino Brep: {reason}", hint)
    return brep


def _attempt(shape: TopoDS_Shape, scale: float) -> tuple[Any, str]:
    """The Brep, and what is wrong with it if anything."""
    try:
        brep = _scaled(decoded(pack_tables(_BrepWriter(shape, scale).tables)), scale)
    except (Fault, MemoryError):
        raise
    except Exception as failure:  # OCP's exceptions share no base class
        return None, f"a face can't be converted ({cause_of(failure)})"
    valid, log = brep.IsValidWithLog
    return brep, "" if valid else log.strip().partition("\n")[0] or "openNURBS gives no reason"


def _scaled(geometry: Any, scale: float) -> Any:
    if scale != 1:
        geometry.Scale(scale)
    return geometry


@remembered(lambda curve: len(curve[0]))
def _edge_curve(shape: TopoDS_Shape) -> tuple[Chunk, Interval]:
    edge = TopoDS.Edge(shape)
    closed = TopExp.FirstVertex_s(edge).IsSame(TopExp.LastVertex_s(edge))
    return pack_curve(BRep_Tool.Curve_s(edge, 0.0, 0.0), BRep_Tool.Range_s(edge), closed)


def _in_order(wire: TopoDS_Shape) -> list[Any]:
    explorer, edges = BRepTools_WireExplorer(TopoDS.Wire(wire)), []
    while explorer.More():
        edges.append(explorer.Current())
        explorer.Next()
    return edges


def _curve(edges: list[Any]) -> Any:
    segments = []
    for edge in edges:
        if not BRep_Tool.Degenerated_s(edge):
            segments.append(decoded(_edge_curve(edge)[0]))
            if edge.Orientation() == TopAbs_REVERSED:
                segments[-1].Reverse()
    if len(segments) == 1:
        return segments[0]
    if all(isinstance(segment, rhino3dm.LineCurve) for segment in segments):
        whole = rhino3dm.PolylineCurve([segments[0].PointAtStart, *(segment.PointAtEnd for segment in segments)])
    else:
        whole = rhino3dm.PolyCurve()
        for segment in segments:
            whole.Append(segment)
    if TopExp.FirstVertex_s(edges[0], True).IsSame(TopExp.LastVertex_s(edges[-1], True)) and not whole.IsClosed:
        whole.SetEndPoint(whole.PointAtStart)
    return whole


class _BrepWriter:
    """Geometry is written in mm. Tolerances are scaled here, because scaling a Brep leaves them as they are."""

    def __init__(self, shape: TopoDS_Shape, scale: float) -> None:
        self.tables = Tables()
        self._scale = scale
        self._vertex_map, self._edge_map = indexed(shape, TopAbs_VERTEX), indexed(shape, TopAbs_EDGE)
        self._vertices: dict[int, int] = {}
        self._edges: dict[int, tuple[int, tuple[int, int]]] = {}
        for face in distinct(shape, TopAbs_FACE):
            self._add_face(face)
        for edge in self.tables.edges:
            if len(edge.trims) == 1:
                self.tables.trims[edge.trims[0]] = self.tables.trims[edge.trims[0]]._replace(role=BOUNDARY)

    def _vertex(self, vertex: Any) -> int:
        key = self._vertex_map.FindIndex(vertex)
        if key not in self._vertices:
            self._vertices[key] = len(self.tables.vertices)
            tolerance = BRep_Tool.Tolerance_s(vertex) * self._scale
            self.tables.vertices.append(VertexRecord(BRep_Tool.Pnt_s(vertex).Coord(), [], tolerance))
        return self._vertices[key]

    def _edge(self, edge: Any) -> tuple[int, tuple[int, int]]:
        """The edge's index, which is -1 at a pole, and its vertices."""
        key = self._edge_map.FindIndex(edge)
        if key not in self._edges:
            ends = self._vertex(TopExp.FirstVertex_s(edge)), self._vertex(TopExp.LastVertex_s(edge))
            index = -1 if BRep_Tool.Degenerated_s(edge) else len(self.tables.edges)
            self._edges[key] = index, ends
            if index >= 0:
                curve, domain = _edge_curve(edge)
                self.tables.curves_3d.append(curve)
                # Making trims meet moves their ends by as much as a vertex's tolerance.
                slack = (self.tables.vertices[end].tolerance for end in ends)
                tolerance = max(BRep_Tool.Tolerance_s(edge) * self._scale, *slack)
                self.tables.edges.append(EdgeRecord(Piece(index, domain), ends, [], tolerance))
                for end in ends:
                    self.tables.vertices[end].edges.append(index)
        return self._edges[key]

    def _add_face(self, face: TopoDS_Shape) -> None:
        tables, place, packed = self.tables, face.Location(), _packed_face(unplaced(face))
        surface, domain = (packed.surface, packed.domain) if place.IsIdentity() else _surface(face, packed.extent)
        if domain != packed.domain:
            packed, place = _packed_face(face), TopLoc_Location()
        record = FaceRecord([], len(tables.surfaces), face.Orientation() == TopAbs_REVERSED)
        for loop in packed.loops:
            record.loops.append(len(tables.loops))
            self._add_loop(loop, place, OUTER if loop is packed.loops[0] else INNER)
        tables.surfaces.append(surface)
        tables.faces.append(record)

    def _add_loop(self, loop: list[_PackedTrim], place: TopLoc_Location, role: int) -> None:
        tables = self.tables
        record = LoopRecord([], role, len(tables.faces))
        for trim in loop:
            index, (edge, (first, last)) = len(tables.trims), self._edge(TopoDS.Edge(trim.edge.Moved(place)))
            record.trims.append(index)
            if edge >= 0:
                tables.edges[edge].trims.append(index)
            piece, ends = Piece(index, trim.domain), (last, first) if trim.against_edge else (first, last)
            tables.curves_2d.append(trim.curve)
            tables.trims.append(
                TrimRecord(piece, edge, ends, trim.against_edge, trim.role, trim.iso, len(tables.loops))
            )
        tables.loops.append(record)


@remembered(lambda packed: len(packed[0]))
def _surface(face: TopoDS_Shape, extent: Domain) -> tuple[Chunk, Domain]:
    return pack_surface(BRep_Tool.Surface_s(TopoDS.Face(face)), extent)


@remembered(lambda packed: sum(_TRIM_BYTES + len(trim.curve) for loop in packed.loops for trim in loop))
def _packed_face(shape: TopoDS_Shape) -> _PackedFace:
    """The loops lie in the surface's (u, v), so they serve all moved copies of the face."""
    face, edges, vertices = TopoDS.Face(shape), TopTools_IndexedMapOfShape(), TopTools_IndexedMapOfShape()

    def trim(edge: Any) -> Trim:
        ends = vertices.Add(TopExp.FirstVertex_s(edge)), vertices.Add(TopExp.LastVertex_s(edge))
        return trim_of(edge, face, edges.Add(edge) * (-1 if BRep_Tool.Degenerated_s(edge) else 1), ends)

    loops = []
    for wire in uses(face, TopAbs_WIRE):
        bounding = (use for use in uses(wire, TopAbs_EDGE) if use.Orientation() in (TopAbs_FORWARD, TopAbs_REVERSED))
        loops += in_loops([trim(TopoDS.Edge(use)) for use in bounding])
    if len(loops) > 1:
        loops.insert(0, loops.pop(max(range(len(loops)), key=lambda index: _box_area(loops[index]))))
    surface, domain = _surface(face, extent := extent_of(loops[0]))
    return _PackedFace(surface, extent, domain, [_packed_loop(loop, domain, edges) for loop in loops])


def _packed_loop(loop: list[Trim], domain: Domain, edges: TopTools_IndexedMapOfShape) -> list[_PackedTrim]:
    loop = [trim for trim in loop if not is_stray_pole(trim, domain)]
    tidy(loop, domain)
    times_used = Counter(trim.edge for trim in loop)
    return [
        _PackedTrim(
            edges.FindKey(abs(trim.edge)).Oriented(TopAbs_FORWARD),
            trim.against_edge,
            trim.curve.packed(),
            trim.curve.domain,
            SINGULAR if trim.edge < 0 else SEAM if times_used[trim.edge] > 1 else MATED,
            iso_flag(trim, domain),
        )
        for trim in loop
    ]


def _box_area(loop: list[Trim]) -> float:
    (u0, u1), (v0, v1) = extent_of(loop)
    return (u1 - u0) * (v1 - v0)
