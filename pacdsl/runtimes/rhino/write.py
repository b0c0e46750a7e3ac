"""From an OpenCASCADE shape to rhino3dm geometry."""

from __future__ import annotations

from collections import Counter
from typing import Any

import rhino3dm
from OCP.BRep import BRep_Tool
from OCP.BRepTools import BRepTools_WireExplorer
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopExp import TopExp, TopExp_Explorer
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.kernel.errors import cause_of
from pacdsl.runtimes.occt.explore import distinct, indexed, uses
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


def _edge_curve(edge: Any) -> tuple[Chunk, Interval]:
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

    def _add_face(self, oriented: TopoDS_Shape) -> None:
        face = TopoDS.Face(oriented.Oriented(TopAbs_FORWARD))
        loops = []
        for wire in uses(face, TopAbs_WIRE):
            edges = [TopoDS.Edge(use) for use in uses(wire, TopAbs_EDGE)]
            bounding = [edge for edge in edges if edge.Orientation() in (TopAbs_FORWARD, TopAbs_REVERSED)]
            loops += in_loops([trim_of(edge, face, *self._edge(edge)) for edge in bounding])
        if len(loops) > 1:
            loops.insert(0, loops.pop(max(range(len(loops)), key=lambda index: _box_area(loops[index]))))
        surface, domain = pack_surface(BRep_Tool.Surface_s(face), extent_of(loops[0]))
        record = FaceRecord([], len(self.tables.surfaces), oriented.Orientation() == TopAbs_REVERSED)
        for loop in loops:
            record.loops.append(len(self.tables.loops))
            self._add_loop(loop, domain, OUTER if loop is loops[0] else INNER)
        self.tables.surfaces.append(surface)
        self.tables.faces.append(record)

    def _add_loop(self, loop: list[Trim], domain: Domain, role: int) -> None:
        tables = self.tables
        loop = [trim for trim in loop if not is_stray_pole(trim, domain)]
        tidy(loop, domain)
        record = LoopRecord([], role, len(tables.faces))
        times_used = Counter(trim.edge for trim in loop)
        for trim in loop:
            index = len(tables.trims)
            record.trims.append(index)
            if trim.edge >= 0:
                tables.edges[trim.edge].trims.append(index)
            use = SINGULAR if trim.edge < 0 else SEAM if times_used[trim.edge] > 1 else MATED
            piece, iso = Piece(index, trim.curve.domain), iso_flag(trim, domain)
            tables.curves_2d.append(trim.curve.packed())
            tables.trims.append(
                TrimRecord(piece, trim.edge, trim.vertices, trim.against_edge, use, iso, len(tables.loops))
            )
        tables.loops.append(record)


def _box_area(loop: list[Trim]) -> float:
    (u0, u1), (v0, v1) = extent_of(loop)
    return (u1 - u0) * (v1 - v0)
