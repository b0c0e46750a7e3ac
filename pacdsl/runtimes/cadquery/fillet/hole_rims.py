"""Blending the rims of many holes and pins in linear time. OpenCASCADE's own algorithm is quadratic in them."""

from __future__ import annotations

from collections.abc import Sequence
from math import dist
from typing import cast

from cadquery import Edge, Face, Vector, Wire
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape, TopoDS_Wire

from pacdsl.compiler.vectors import dot
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases
from pacdsl.runtimes.cadquery.fillet.by_boolean import swept
from pacdsl.runtimes.geometry.vectors import halfway
from pacdsl.runtimes.occt.explore import distinct, uses
from pacdsl.runtimes.occt.making import shell_from, solid_from
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace


def plain_walls(creases: Creases, chosen: Sequence[Crease]) -> dict[int, list[Crease]]:
    """The cylinders beside these edges that run from one flat face to another, each with its two rims."""
    found = {}
    for index in {index for crease in chosen for index in crease.brep_edge.brep_faces}:
        brep_face = creases.topology.brep_faces[index]
        if brep_face.analytic.kind == "cylinder" and len(brep_face.brep_edges) == 4:
            rims = [
                creases[brep_edge]
                for brep_edge in brep_face.brep_edges
                if len(set(creases[brep_edge].brep_edge.brep_faces)) == 2
            ]
            flat = all(any(brep_face.analytic.kind == "plane" for brep_face in rim.brep_faces) for rim in rims)
            if len(rims) == 2 and flat and all(len(rim.vertices) == 1 and rim.uniform for rim in rims):
                found[index] = rims
    return found


def with_rims_blended(creases: Creases, chosen: Sequence[Crease], op: str, size: float) -> TopoDS_Shape:
    """The solid with its rims blended. It must have one shell, and the chosen edges must all be rims of plain walls."""
    walls, indices = plain_walls(creases, chosen), {crease.index for crease in chosen}
    faces: list[TopoDS_Shape] = []
    circles: dict[Edge, Edge] = {}
    for index, rims in sorted(walls.items()):
        blended = [rim.index in indices for rim in rims]
        faces += _turned_anew(cast(OcctFace, creases.topology.brep_faces[index]), rims, blended, op, size, circles)
    ends = {index for rims in walls.values() for rim in rims for index in rim.brep_edge.brep_faces}
    for index, brep_face in enumerate(cast(Sequence[OcctFace], creases.topology.brep_faces)):
        if index not in walls:
            faces.append(_with_circles(brep_face.shape, circles) if index in ends else brep_face.shape)
    return solid_from([shell_from(faces)])


def _turned_anew(
    wall: OcctFace, rims: list[Crease], blended: list[bool], op: str, size: float, circles: dict[Edge, Edge]
) -> list[TopoDS_Shape]:
    """Revolves the wall again with its blends. `circles` gains what takes the place of each rim in its flat face."""
    edges, inner, outer = [], [], []
    for rim, blend in zip(rims, blended, strict=True):
        station, side = rim.station(0.0), rim.brep_faces.index(wall)
        section = station.section(op, size)
        assert section is not None
        points = (section.contacts[side], section.crown, section.contacts[1 - side]) if blend else (0j, 0j, 0j)
        start, crown, end = (Vector(station.placed(point)) for point in points)
        if blend:
            edges.append(Edge.makeThreePointArc(start, crown, end) if op == "fillet" else Edge.makeLine(start, end))
        inner.append(start)
        outer.append(end.toTuple())
    turned = swept(rims[0].brep_edge, Wire.assembleEdges([Edge.makeLine(*inner), *edges]).wrapped)
    faces = [Face(face) for face in distinct(turned, TopAbs_FACE)]
    rounds = [Edge(edge) for edge in distinct(turned, TopAbs_EDGE) if BRep_Tool.IsClosed_s(edge)]
    for rim, point in zip(rims, outer, strict=True):
        new = min(rounds, key=lambda edge: dist(edge.startPoint().toTuple(), point)).wrapped.Oriented(TopAbs_FORWARD)
        alike = dot(Edge(new).tangentAt(0, "parameter").toTuple(), rim.brep_edge.ends[0][1]) > 0
        circles[Edge(cast(OcctEdge, rim.brep_edge).shape)] = Edge(new if alike else new.Reversed())
    point, outward = wall.foot(halfway(inner[0].toTuple(), inner[1].toTuple()))
    middle = next(face for face in faces if face.geomType() == "CYLINDER")
    right = dot(middle.normalAt(point).toTuple(), outward) > 0
    return [face.wrapped if right else face.wrapped.Reversed() for face in faces]


def _with_circles(face: TopoDS_Shape, circles: dict[Edge, Edge]) -> TopoDS_Shape:
    builder, result = BRep_Builder(), face.EmptyCopied()
    for wire in uses(face, TopAbs_WIRE):
        edge = Edge(TopoDS.Edge_s(next(uses(wire, TopAbs_EDGE))))
        if (new := circles.get(edge)) is not None:
            wire = TopoDS_Wire()
            builder.MakeWire(wire)
            builder.Add(wire, new.wrapped.Composed(edge.wrapped.Orientation()))
            wire.Closed(True)
        builder.Add(result, wire)
    return result
