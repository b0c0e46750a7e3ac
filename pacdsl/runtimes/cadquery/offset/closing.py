"""Sewing the faces of an offset into solids, and patching the holes that they leave."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import cast

from cadquery import Edge, Face, Shape, Wire
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace, BRepBuilderAPI_Sewing
from OCP.Geom import Geom_Surface
from OCP.ShapeFix import ShapeFix_Face
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.cadquery.boolean.bop import merged
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.kernel.topology import BrepFace, Topology
from pacdsl.runtimes.occt.distance import contains
from pacdsl.runtimes.occt.explore import compound
from pacdsl.runtimes.occt.making import solid_from
from pacdsl.runtimes.occt.sewing import outward, sewn, shells_of
from pacdsl.runtimes.occt.surfaces.patch import surface_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

_MOST_HOLES = 12
# How far the border of a patch may lie from its surface, in mm.
_LOOSEST = 2 * CLEARANCE


def closed_up(faces: Sequence[TopoDS_Shape], sheets: Sequence[TopoDS_Shape]) -> TopoDS_Shape:
    """The solids that the faces bound. A hole is patched with the sheet that its border lies on.

    Holes are left where sheets only graze each other, and round the corner of a fillet that isn't quite tangent.
    """
    if not faces:
        return compound([])
    sewing = sewn(faces, CLEARANCE)
    if sewing.NbFreeEdges():
        topology = describe(sewing.SewedShape())
        joined = [cast(OcctFace, face).shape for face in topology.brep_faces if _is_joined(topology, face)]
        edges = [cast(OcctEdge, edge) for edge in describe(compound(joined)).brep_edges if len(edge.brep_faces) == 1]
        holes = Wire.combine([Edge(edge.shape).copy() for edge in edges], _LOOSEST) if edges else []
        if not joined or len(holes) > _MOST_HOLES:
            raise _open(sewing)
        surfaces = cast(Sequence[OcctFace], describe(compound(list(sheets))).brep_faces)
        sewing = sewn([*joined, *filter(None, (_patch(hole, surfaces) for hole in holes))], _LOOSEST)
    if sewing.NbFreeEdges():
        raise _open(sewing)
    return _solids(shells_of(sewing.SewedShape()))


def _is_joined(topology: Topology, face: BrepFace) -> bool:
    edges = [topology.brep_edges[at] for at in face.brep_edges]
    return sum(edge.length for edge in edges if len(edge.brep_faces) == 1) < 0.6 * sum(edge.length for edge in edges)


def _open(sewing: BRepBuilderAPI_Sewing) -> Fault:
    return Fault("shell-failed", "its faces don't meet", place=Edge(sewing.FreeEdge(1)).positionAt(0.5).toTuple())


def _patch(hole: Wire, sheets: Sequence[OcctFace]) -> TopoDS_Face | None:
    points = [point for edge in describe(hole.wrapped).brep_edges for point in edge.samples[::2]]
    near = meeting([(points[0], points[0])], [sheet.box for sheet in sheets], hole.Length() / 10)
    misses = {at: max(math.dist(sheets[at].foot(point)[0], point) for point in points) for _, at in near}
    if not hole.IsClosed() or min(misses.values(), default=math.inf) > _LOOSEST:
        return None
    return face_on(surface_of(sheets[min(misses, key=misses.__getitem__)].shape), [hole.wrapped], _LOOSEST)


def face_on(surface: Geom_Surface, wires: Sequence[TopoDS_Shape], gap: float) -> TopoDS_Face:
    """The part of the surface inside wires that lie within `gap` of it, whichever way they run."""
    faces = [_bounded(surface, wire, gap) for wire in wires]
    faces = [
        face if Face(face).Area() > 0 else _bounded(surface, wire.Reversed(), gap)
        for face, wire in zip(faces, wires, strict=True)
    ]
    outer, *holes = sorted(faces, key=lambda face: -Face(face).Area())
    maker = BRepBuilderAPI_MakeFace(outer)
    for hole in holes:
        maker.Add(TopoDS.Wire_s(Face(hole).outerWire().wrapped.Reversed()))
    return maker.Face()


def _bounded(surface: Geom_Surface, wire: TopoDS_Shape, gap: float) -> TopoDS_Face:
    maker = BRepBuilderAPI_MakeFace()
    maker.Init(surface, False, 1e-7)
    maker.Add(TopoDS.Wire_s(wire))
    fix = ShapeFix_Face(maker.Face())
    fix.SetPrecision(1e-6)
    fix.SetMaxTolerance(gap)
    fix.FixAddNaturalBoundMode = fix.FixMissingSeamMode = 0
    fix.Perform()
    return fix.Face()


def _solids(shells: Sequence[TopoDS_Shape]) -> TopoDS_Shape:
    """The solids, perhaps with voids, that these shells bound, whichever way they point."""
    filled_in = sorted(map(outward, shells), key=lambda solid: -Shape.cast(solid).Volume())
    pieces: list[list[TopoDS_Shape]] = []
    for solid in filled_in:
        point = describe(solid).brep_faces[0].point
        around = (piece for piece in pieces if [contains(at, [point])[0] for at in piece].count(True) == 1)
        if piece := next(around, None):
            piece.append(solid)
        else:
            pieces.append([solid])
    nested = ([shells_of(solid)[0] for solid in piece] for piece in pieces)
    whole = compound([solid_from([outer, *(void.Reversed() for void in voids)]) for outer, *voids in nested])
    tidy = merged(whole)
    return tidy if Shape.cast(tidy).isValid() else whole
