"""From rhino3dm geometry to an OpenCASCADE shape."""

from __future__ import annotations

from collections import defaultdict
from math import dist
from typing import Any

import rhino3dm
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepClass3d import BRepClass3d_SolidClassifier
from OCP.BRepGProp import BRepGProp
from OCP.GeomProjLib import GeomProjLib
from OCP.gp import gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.TopAbs import TopAbs_FORWARD, TopAbs_IN, TopAbs_REVERSED, TopAbs_VERTEX
from OCP.TopoDS import (
    TopoDS,
    TopoDS_Edge,
    TopoDS_Face,
    TopoDS_Shape,
    TopoDS_Shell,
    TopoDS_Solid,
    TopoDS_Vertex,
    TopoDS_Wire,
)

from pacdsl.compiler.vectors import scaled
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.occt.explore import compound, uses
from pacdsl.runtimes.occt.far import shifted, site_of
from pacdsl.runtimes.occt.healing import divided_at_joints
from pacdsl.runtimes.rhino.archive import Chunk, decoded
from pacdsl.runtimes.rhino.objects import kind_name
from pacdsl.runtimes.rhino.read_curves import EXACT, CurveSegment, point_of, segment_of, smooth_parts
from pacdsl.runtimes.rhino.read_surfaces import Chart, chart_of
from pacdsl.runtimes.rhino.read_trims import fitted_trim, measured, straight_trim, trim_ends
from pacdsl.runtimes.rhino.tables import SEAM, SINGULAR, FaceRecord, Piece, TrimRecord, unpack_tables, with_tolerances
from pacdsl.runtimes.rhino.write import to_brep

_LEAST_TOLERANCE = 1e-7
_MARGIN = 1.1


def from_rhino(geometry: Any, scale: float = 1.0) -> TopoDS_Shape:
    """A closed Brep or extrusion gives solids, an open one or a surface gives faces, a curve a wire, and a point a
    vertex. Lengths are multiplied by `scale`."""
    corner = geometry.GetBoundingBox().Min
    if site := site_of((corner.X, corner.Y), scale):
        geometry = geometry.Duplicate()
        geometry.Translate(rhino3dm.Vector3d(*scaled(site, -1)))
        return shifted(_converted(geometry, scale), scaled(site, scale))
    return _converted(geometry, scale)


def _converted(geometry: Any, scale: float) -> TopoDS_Shape:
    geometry = as_brep(geometry)
    if geometry is not None and scale != 1:
        geometry = geometry.Duplicate()
        geometry.Scale(scale)
    if geometry is None or not geometry.IsValid:
        hint = "in Rhino, SelBadObjects finds it; rebuild or repair it there"
        raise Fault("rhino-conversion", "the Rhino object isn't valid", hint)
    if isinstance(geometry, rhino3dm.Brep):
        return _brep_shape(geometry, scale)
    if isinstance(geometry, rhino3dm.Curve):
        return _wire(geometry)
    if isinstance(geometry, rhino3dm.Point):
        return _vertex(point_of(geometry.Location))
    raise Fault("rhino-unsupported", f"a Rhino {kind_name(geometry)} has no exact form here", "use a Brep or a curve")


def as_brep(geometry: Any) -> Any:
    """An extrusion or a bare surface as a Brep, and anything else as it is."""
    if isinstance(geometry, rhino3dm.Extrusion):
        geometry = geometry.ToBrep(True)
    elif isinstance(geometry, rhino3dm.Surface):
        geometry = rhino3dm.Brep.CreateFromSurface(geometry)
    return with_tolerances(geometry) if isinstance(geometry, rhino3dm.Brep) else geometry


def _brep_shape(brep: Any, scale: float) -> TopoDS_Shape:
    """One Rhino face may have creases. To a designer they are edges, and the parts between them planes or cylinders."""
    reader = _BrepReader(brep, scale)
    if not reader.creased:
        return reader.shape
    try:
        divided = _BrepReader(to_brep(divided_at_joints(reader.shape)), 1.0).shape
    except Fault:
        return reader.shape
    return divided if BRepCheck_Analyzer(divided).IsValid() else reader.shape


def _vertex(point: gp_Pnt, tolerance: float = 0.0) -> TopoDS_Vertex:
    vertex = TopoDS_Vertex()
    BRep_Builder().MakeVertex(vertex, point, max(tolerance, _LEAST_TOLERANCE))
    return vertex


def _edge(segment: CurveSegment, start: TopoDS_Vertex, end: TopoDS_Vertex) -> TopoDS_Edge:
    builder, edge = BRep_Builder(), TopoDS_Edge()
    builder.MakeEdge(edge, segment.curve, _LEAST_TOLERANCE)
    builder.Range(edge, segment.first, segment.last)
    for vertex, share, orientation in ((start, 0, TopAbs_FORWARD), (end, 1, TopAbs_REVERSED)):
        builder.UpdateVertex(vertex, _MARGIN * BRep_Tool.Pnt_s(vertex).Distance(segment.at(share)))
        builder.Add(edge, vertex.Oriented(orientation))
    return edge


def _gathered(whole: Any, make: Any, parts: list[Any]) -> Any:
    builder = BRep_Builder()
    make(builder, whole)
    for part in parts:
        builder.Add(whole, part)
    whole.Closed(BRep_Tool.IsClosed_s(whole))
    return whole


def _wire(curve: Any) -> TopoDS_Wire:
    segments = [segment_of(part, part.IsClosed) for part in smooth_parts(curve)]
    corners = [_vertex(segment.at(0)) for segment in segments]
    end = segments[-1].at(1)
    corners.append(corners[0] if curve.IsClosed or end.Distance(segments[0].at(0)) < EXACT else _vertex(end))
    edges = [_edge(segment, corners[index], corners[index + 1]) for index, segment in enumerate(segments)]
    return _gathered(TopoDS_Wire(), BRep_Builder.MakeWire, edges)


def _used_part(curves: list[Chunk], piece: Piece, reverse: bool = False) -> Any:
    curve = decoded(curves[piece.curve])
    domain = curve.Domain
    if dist((domain.T0, domain.T1), piece.part) > 1e-12 * (domain.T1 - domain.T0):
        curve = curve.Trim(*piece.part)
    if piece.backwards != reverse:
        curve.Reverse()
    return curve


class _BrepReader:
    """Builds the same topology record by record, and measures each tolerance. Nothing is sewn or healed afterwards,
    which would take time that grows with the square of a face's holes."""

    def __init__(self, brep: Any, scale: float) -> None:
        self._tables = tables = unpack_tables(brep)
        self._builder = BRep_Builder()
        self.creased = False
        self._vertices = [_vertex(gp_Pnt(*record.point), record.tolerance * scale) for record in tables.vertices]
        self._segments, self._edges = [], []
        for record in tables.edges:
            curve = _used_part(tables.curves_3d, record.piece)
            # Rhino often stores a circle that it found by intersection as a cubic, within the edge's tolerance.
            tolerance = max(EXACT, min(record.tolerance * scale, 1e-4 * _span(curve)))
            self._segments.append(segment_of(curve, record.vertices[0] == record.vertices[1], tolerance))
            self._edges.append(_edge(self._segments[-1], *(self._vertices[index] for index in record.vertices)))
        faces = [self._face(record) for record in tables.faces]
        face_of = [tables.loops[trim.loop].face for trim in tables.trims]
        links = [(face_of[edge.trims[0]], face_of[other]) for edge in tables.edges for other in edge.trims[1:]]
        groups = [[faces[index] for index in group] for group in linked(len(faces), links)]
        solid = brep.IsSolid
        parts = [
            _gathered(TopoDS_Shell(), BRep_Builder.MakeShell, group) if solid or len(group) > 1 else group[0]
            for group in groups
        ]
        parts = _solids(parts) if solid else parts
        self.shape: TopoDS_Shape = parts[0] if len(parts) == 1 else compound(parts)

    def _face(self, record: FaceRecord) -> TopoDS_Shape:
        tables, face = self._tables, TopoDS_Face()
        chart = chart_of(decoded(tables.surfaces[record.surface]))
        self._builder.MakeFace(face, chart.surface, _LEAST_TOLERANCE)
        for loop in record.loops:
            trims = [tables.trims[index] for index in tables.loops[loop].trims]
            for chain in [trims] if chart.locate else _without_seams(trims):
                seams: dict[int, Any] = {}
                edges = [self._use(trim, face, chart, seams) for trim in (chain[::-1] if chart.flipped else chain)]
                self._builder.Add(face, _gathered(TopoDS_Wire(), BRep_Builder.MakeWire, edges))
        self.creased = self.creased or chart.is_creased(face)
        return face.Reversed() if record.flipped != chart.flipped else face

    def _use(self, trim: TrimRecord, face: TopoDS_Face, chart: Chart, seams: dict[int, Any]) -> TopoDS_Shape:
        """The trim's edge, with its curve on this face. `seams` holds the first of each seam's two curves."""
        backwards = trim.against_edge != chart.flipped
        if trim.role == SINGULAR:
            edge = self._pole(trim, face, chart)
            return edge.Reversed() if backwards else edge
        edge, segment = self._edges[trim.edge], self._segments[trim.edge]
        if chart.locate:
            drawn = _used_part(self._tables.curves_2d, trim.piece, trim.against_edge)
            curve, gap = fitted_trim(drawn, segment, chart.surface, chart.locate)
        else:
            curve, gap = measured(GeomProjLib.Curve2d_s(*segment, chart.surface), segment, chart.surface)
        if trim.edge in seams:
            pair = (seams[trim.edge], curve) if backwards else (curve, seams[trim.edge])
            self._builder.UpdateEdge(edge, *pair, face, _MARGIN * gap)
        else:
            seams[trim.edge] = curve
            self._builder.UpdateEdge(edge, curve, face, _MARGIN * gap)
        for index, t in zip(self._tables.edges[trim.edge].vertices, segment[1:], strict=True):
            self._cover(index, chart.surface.Value(*curve.Value(t).Coord()), gap)
        return edge.Reversed() if backwards else edge

    def _pole(self, trim: TrimRecord, face: TopoDS_Face, chart: Chart) -> TopoDS_Edge:
        assert chart.locate
        ends = trim_ends(_used_part(self._tables.curves_2d, trim.piece, trim.against_edge), chart.locate)
        edge, vertex = TopoDS_Edge(), self._vertices[trim.vertices[0]]
        self._builder.MakeEdge(edge)
        self._builder.UpdateEdge(edge, straight_trim(*ends, 0.0, dist(*ends)), face, _LEAST_TOLERANCE)
        self._builder.Range(edge, 0.0, dist(*ends))
        self._builder.Degenerated(edge, True)
        for end, orientation in zip(ends, (TopAbs_FORWARD, TopAbs_REVERSED), strict=True):
            self._cover(trim.vertices[0], chart.surface.Value(*end), 0.0)
            self._builder.Add(edge, vertex.Oriented(orientation))
        return edge

    def _cover(self, index: int, point: gp_Pnt, gap: float) -> None:
        reach = dist(self._tables.vertices[index].point, point.Coord())
        self._builder.UpdateVertex(self._vertices[index], _MARGIN * max(reach, gap))


def _span(curve: Any) -> float:
    box = curve.GetBoundingBox()
    return float(box.Min.DistanceTo(box.Max))


def _without_seams(trims: list[TrimRecord]) -> list[list[TrimRecord]]:
    """A revolved disc or ring has a seam, and a plane has none. Without it, one loop may be several."""
    kept = [trim for trim in trims if trim.role not in (SEAM, SINGULAR)]
    if len(kept) == len(trims):
        return [trims]
    meeting = defaultdict(list)
    for index, trim in enumerate(kept):
        for vertex in trim.vertices:
            meeting[vertex].append(index)
    links = [(indices[0], other) for indices in meeting.values() for other in indices[1:]]
    return [[kept[index] for index in group] for group in linked(len(kept), links)]


def _solids(shells: list[TopoDS_Shell]) -> list[TopoDS_Shape]:
    """Solids from the shells: right side out, with each cavity in the smallest solid around it."""
    volumes = []
    for shell in shells:
        properties = GProp_GProps()
        BRepGProp.VolumeProperties_s(shell, properties, 1e-3)
        volumes.append(properties.Mass())
    largest = max(volumes, key=abs)
    solids: list[list[TopoDS_Shape]] = []
    for index in sorted(range(len(shells)), key=lambda index: -abs(volumes[index])):
        outward = shells[index] if volumes[index] > 0 else shells[index].Reversed()
        point = BRep_Tool.Pnt_s(TopoDS.Vertex(next(uses(outward, TopAbs_VERTEX))))
        owner = None
        if volumes[index] * largest < 0:
            owner = next((solid for solid in reversed(solids) if _encloses(solid[0], point)), None)
        if owner:
            owner.append(outward.Reversed())
        else:
            solids.append([outward])
    return [_gathered(TopoDS_Solid(), BRep_Builder.MakeSolid, solid) for solid in solids]


def _encloses(shell: TopoDS_Shape, point: gp_Pnt) -> bool:
    solid = _gathered(TopoDS_Solid(), BRep_Builder.MakeSolid, [shell])
    return bool(BRepClass3d_SolidClassifier(solid, point, _LEAST_TOLERANCE).State() == TopAbs_IN)
