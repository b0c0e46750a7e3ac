"""Offsetting any solid with round corners.

The offset is part of the moved faces, the tubes about the edges and the balls about the vertices. Each of these sheets
is cut where others cross it, and the parts that are a whole wall from the solid are sewn together. Sheets that run
smoothly into each other are never intersected, since that is what the kernel fails at.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, cast

import numpy as np
from cadquery import Shape
from OCP.BRepAlgoAPI import BRepAlgoAPI_Section
from OCP.GeomAbs import GeomAbs_C0
from OCP.TopAbs import TopAbs_FACE, TopAbs_INTERNAL, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, dot
from pacdsl.runtimes.analysis.blends.offset_surface import RUN_ON, OffsetSurface
from pacdsl.runtimes.cadquery.boolean.bop import run_builder, splitter_with
from pacdsl.runtimes.cadquery.offset import edge_sheets, sheets
from pacdsl.runtimes.cadquery.offset.closing import closed_up
from pacdsl.runtimes.geometry.arrays import norms
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.kernel.watch import WATCH
from pacdsl.runtimes.occt.bounds import loose_bounds
from pacdsl.runtimes.occt.distance import contains
from pacdsl.runtimes.occt.explore import compound, distinct, filled, real_edges
from pacdsl.runtimes.occt.topology import OcctFace, describe

# How far a moved face runs on past a sharp edge, in walls, so that it clearly crosses the next.
_MARGIN = 0.137
# How far to each side of a sheet it is asked whether there is a wall.
_PROBE = 1e-4
_FUZZY = 5e-5
_POINTS_ON_A_PART = 6


class _Sheet(NamedTuple):
    """`source` is the face, edge or vertex that it is an offset of. `borders` are where it runs into another."""

    face: TopoDS_Shape
    source: tuple[str, int]
    borders: Sequence[TopoDS_Shape] = ()


def offset_by_trimming(solid: TopoDS_Shape, offset: OffsetSurface) -> TopoDS_Shape:
    """The solid offset, with its open faces left where they are. It is empty if nothing is left."""
    found = [sheet for sheet in _sheets(offset) if not _is_buried(offset, sheet)]
    tangent = {frozenset(pair) for pair in _tangent_sources(offset)}
    cuts = [list(sheet.borders) for sheet in found]
    boxes = [loose_bounds(sheet.face) for sheet in found]
    for one, other in meeting(boxes, boxes):
        sources = frozenset((found[one].source, found[other].source))
        if one < other and len(sources) == 2 and sources not in tangent:
            edges = _crossings(found[one].face, found[other].face)
            cuts[one] += edges
            cuts[other] += edges
    parts = [
        without_loose_edges(part.shape)
        for sheet, edges in zip(found, cuts, strict=True)
        for part in cast(Sequence[OcctFace], describe(divided_by(sheet.face, edges)).brep_faces)
        if _bounds(solid, offset, sheet, part)
    ]
    return closed_up(parts, [sheet.face for sheet in found])


def is_within(solid: TopoDS_Shape, offset: OffsetSurface, point: Vec) -> bool:
    """Whether the point is in the offset solid."""
    if not offset.is_clear(point):
        return offset.by > 0
    return any(contains(piece, [point])[0] for piece in distinct(solid, TopAbs_SOLID))


def divided_by(face: TopoDS_Shape, edges: Sequence[TopoDS_Shape]) -> TopoDS_Shape:
    if not edges:
        return face
    # A fitted wall has a slight kink at its seam, which opens a gap in its offset and in what that cuts.
    ends = np.array([vertex.toTuple() for vertex in Shape.cast(compound(list(edges))).Vertices()])
    gaps = norms(ends[:, None] - ends)
    return run_builder(splitter_with(edges), [face], max(_FUZZY, float(gaps[gaps < CLEARANCE].max())))


def _sheets(offset: OffsetSurface) -> Iterator[_Sheet]:
    def faces(shapes: Sequence[TopoDS_Shape]) -> list[TopoDS_Shape]:
        return distinct(compound(list(shapes)), TopAbs_FACE)

    at_rim = {index for pair in offset.rim.values() for index in pair}
    for index in [*offset.moving, *sorted(offset.open)]:
        brep_face = cast(OcctFace, offset.topology.brep_faces[index])
        # The kernel won't move a face whose spline has a full knot, though its surface is smooth there.
        knotted = GeomAbs_C0 in (brep_face.surface.UContinuity(), brep_face.surface.VContinuity())
        runs_on = index in at_rim | offset.open or not offset.bridged.isdisjoint(brep_face.brep_edges)
        if brep_face.analytic.kind == "freeform" and not knotted and not runs_on:
            yield _Sheet(sheets.moved_exactly(offset, index), ("face", index))
            continue
        tangent = offset.smooth_edges(index)
        tangent += [offset.rounded[edge] for edge in brep_face.brep_edges if edge in offset.rounded]
        borders = [
            edge
            for crease in tangent
            if index not in offset.open and sheets.side_of(brep_face, crease) is None
            for curve in edge_sheets.border(offset, crease, crease.brep_edge.brep_faces.index(index))
            for edge in real_edges(curve)
        ]
        necks = [neck for neck in offset.necks if neck.face == index or index in neck.far.brep_edge.brep_faces]
        for neck in necks:
            # Two faces in one plane meet at the far side of the neck between them.
            for side, other in enumerate(neck.far.brep_faces):
                if other.analytic.continues(brep_face.analytic) and neck.face not in neck.far.brep_edge.brep_faces:
                    borders += edge_sheets.border(offset, neck.far, side)
        margin = (RUN_ON if necks or index in at_rim else _MARGIN) * offset.depth
        moved = [*sheets.moved_face(offset, index, margin, tangent), *sheets.tip(offset, index)]
        yield from (_Sheet(face, ("face", index), borders) for face in faces(moved))
    for index, crease in offset.rounded.items():
        for part, joins in edge_sheets.tube(offset, crease):
            yield from (_Sheet(face, ("edge", index), joins) for face in faces([part]))
    for vertex in offset.balls:
        yield _Sheet(edge_sheets.ball(offset, vertex), ("vertex", vertex))
    for lip in offset.wall_ends:
        yield _Sheet(edge_sheets.lip(offset, lip), ("lip", lip.index))


def _tangent_sources(offset: OffsetSurface) -> Iterator[tuple[tuple[str, int], tuple[str, int]]]:
    """The pairs whose sheets run smoothly into each other, or touch at a corner of both."""
    topology = offset.topology
    for index in range(len(topology.brep_faces)):
        for crease in offset.smooth_edges(index):
            if crease.index not in offset.rim:
                yield ("face", crease.brep_edge.brep_faces[0]), ("face", crease.brep_edge.brep_faces[-1])
    at_vertex = defaultdict(list)
    for index, brep_edge in enumerate(topology.brep_edges):
        if index in offset.rounded:
            yield from ((("edge", index), ("face", face)) for face in brep_edge.brep_faces)
        for vertex, way in brep_edge.ends:
            at_vertex[vertex].append((offset.creases[index], way))
    for vertex, ends in at_vertex.items():
        sharp = [(crease, way) for crease, way in ends if crease.sense]
        in_line = len(sharp) == 2 and dot(sharp[0][1], sharp[1][1]) < -1 + 1e-6
        if vertex in offset.balls or not sharp or (in_line and all(end[0].index in offset.rounded for end in sharp)):
            faces = [("face", face) for crease, _ in ends for face in crease.brep_edge.brep_faces]
            tubes = [("edge", crease.index) for crease, _ in sharp]
            if offset.unwalled.isdisjoint(face for _, face in faces):
                yield from combinations([("vertex", vertex), *faces, *tubes], 2)
            elif in_line:
                yield tubes[0], tubes[1]


def _is_buried(offset: OffsetSurface, sheet: _Sheet) -> bool:
    """Whether a small sheet is well inside the wall of other faces, as the sides of engraved letters are."""
    kind, index = sheet.source
    if kind != "face" or index in offset.open:
        return False
    face = describe(sheet.face)
    points = [*face.brep_faces[0].samples, *(point for edge in face.brep_edges for point in edge.samples)]
    spacing = max((edge.length / (len(edge.samples) - 1) for edge in face.brep_edges), default=math.inf)
    return spacing < offset.depth and not any(offset.is_clear(at, spacing / 2 + offset.tolerance) for at in points)


def _crossings(one: TopoDS_Shape, other: TopoDS_Shape) -> list[TopoDS_Shape]:
    WATCH.get().keep_time()
    section = BRepAlgoAPI_Section(one, other, False)
    section.SetNonDestructive(True)
    section.SetToFillHistory(False)
    section.Approximation(True)
    section.ComputePCurveOn1(True)
    section.ComputePCurveOn2(True)
    section.Build()
    return list(real_edges(section.Shape())) if section.IsDone() else []


def _bounds(solid: TopoDS_Shape, offset: OffsetSurface, sheet: _Sheet, part: OcctFace) -> bool:
    """Whether the part has the offset solid on just one side, and isn't a copy of part of another face's sheet."""
    kind, index = sheet.source
    point, reach = part.point, offset.depth + _PROBE
    if kind == "lip" or (kind == "face" and index in offset.open):
        normal = part.foot(point)[1]
        one, other = (is_within(solid, offset, add(point, normal, step)) for step in (_PROBE, -_PROBE))
        is_copy = offset.is_on_it(point, _PROBE) if kind == "lip" else not _is_nearest_opening(offset, index, point)
        return one != other and not is_copy
    spread = [*part.samples[::3], *part.samples[1::3]]
    points = spread[:_POINTS_ON_A_PART] if offset.is_clear(point, offset.tolerance) else []
    if not points or (kind == "face" and offset.distance(index, points[0], reach) >= reach):
        return False
    for point in points:
        normal = part.foot(point)[1]
        clear = [place for step in (_PROBE, -_PROBE) if offset.is_clear(place := add(point, normal, step))]
        if len(clear) != 1:
            return False
    # A ball that touches a face and crosses none can only have left the solid through an opening.
    near_opening = not offset.unwalled.isdisjoint(offset.near(point, reach))
    return not near_opening or is_within(solid, offset, clear[0]) == (offset.by < 0)


def _is_nearest_opening(offset: OffsetSurface, index: int, point: Vec) -> bool:
    """Of the open faces in one surface, whose sheets may overlap, whether this is the nearest to the point."""
    brep_faces = offset.topology.brep_faces
    alike = [at for at in offset.open if math.dist(brep_faces[at].foot(point)[0], point) < 1e-6]
    return len(alike) < 2 or index == min(alike, key=lambda at: math.dist(brep_faces[at].nearest(point), point))


def without_loose_edges(face: TopoDS_Shape) -> TopoDS_Shape:
    """The face without the cuts that end inside it."""
    wires = []
    for wire in Shape.cast(face):
        edges = [edge.wrapped for edge in wire if edge.wrapped.Orientation() != TopAbs_INTERNAL]
        if edges:
            wires.append(filled(wire.wrapped, edges))
    return filled(face, wires)
