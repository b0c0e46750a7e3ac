"""Blends of whole outlines of a flat face whose walls are upright, as at the top or the root of a letter.

Each level of such a blend is an offset of the outline, so no surfaces need be intersected.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import cast

import numpy as np
from cadquery import Edge, Face, Wire
from OCP.BRepTools import BRepTools
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SOLID, TopAbs_WIRE
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease, Creases
from pacdsl.runtimes.cadquery.boolean.bop import plane_sheet, run_builder, splitter_with
from pacdsl.runtimes.cadquery.offset.by_fitting import enclosed
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis, fitted, round_basis, screwed
from pacdsl.runtimes.occt.curves.corners import TANGENT, heading, left_of, meeting, offset_points, turn_between
from pacdsl.runtimes.occt.curves.segments import chains, samples_at, segments_in, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import compound, distinct, uses
from pacdsl.runtimes.occt.motions import onto_z
from pacdsl.runtimes.occt.surfaces.bspline import BSplineSurface, basis_for
from pacdsl.runtimes.occt.surfaces.skinning import surface_through
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

# How near the fitted faces lie to the true ones, and the gap that sewing closes.
_FIT = 2e-5
_GAP = 3e-4
# A corner that opens by more than this many radians is round, since its mitre would be very long.
_LONGEST_MITRE = 2.2


def with_outlines_blended(shape: TopoDS_Shape, points: Sequence[Vec], op: str, size: float) -> TopoDS_Shape:
    solids = []
    for solid in distinct(shape, TopAbs_SOLID):
        while chosen := Creases(describe(solid)).followed(points):
            solid = _one_face_blended(solid, chosen, op, size)
        solids.append(solid)
    return compound(solids)


def _one_face_blended(solid: TopoDS_Shape, chosen: Sequence[Crease], op: str, size: float) -> TopoDS_Shape:
    """The solid with the chosen outlines of one of its flat faces blended."""
    by_edge = {Edge(cast(OcctEdge, crease.brep_edge).shape): crease for crease in chosen}
    flat, wires = _chosen_outlines(chosen[0], by_edge)
    point, normal = flat.foot(flat.point)
    level = onto_z(normal, point)
    faces = dict.fromkeys(map(Face, distinct(solid, TopAbs_FACE)))
    del faces[Face(flat.shape)]
    outlines = {Wire(wire): Wire(wire) for wire in uses(flat.shape, TopAbs_WIRE)}
    made: list[TopoDS_Shape] = []
    for wire in wires:
        creases = [by_edge[Edge(edge)] for edge in distinct(wire, TopAbs_EDGE)]
        depth = -creases[0].sense * size
        walls = {
            Face(cast(OcctFace, wall).shape) for crease in creases for wall in crease.brep_faces if wall is not flat
        }
        for wall in walls:
            del faces[wall]
        made += _shortened([wall.wrapped for wall in walls], wire, add(point, normal, depth), normal)
        (loop,) = chains(segments_in(wire.Moved(level)))
        band = surface_through([_band(loop, op, size, depth)])
        rim = [edge for edge in band.Edges() if abs(edge.positionAt(0.5, "parameter").z) < _FIT]
        outlines[Wire(wire)] = Wire(Wire.assembleEdges(rim).wrapped.Moved(level.Inverted()))
        made += distinct(band.wrapped.Moved(level.Inverted()), TopAbs_FACE)
    outer = outlines.pop(Wire(BRepTools.OuterWire_s(flat.shape)))
    made.append(Face.makeFromWires(outer, list(outlines.values())).wrapped)
    return enclosed([*(face.wrapped for face in faces), *made], _GAP)


def _chosen_outlines(first: Crease, by_edge: dict[Edge, Crease]) -> tuple[OcctFace, list[TopoDS_Shape]]:
    """A flat face beside this edge, and those of its wires whose every edge is chosen and square."""

    def is_square(wire: TopoDS_Shape) -> bool:
        creases = [by_edge.get(Edge(edge)) for edge in distinct(wire, TopAbs_EDGE)]
        angles = [crease.brep_edge.joint(0.5).angle if crease else 0.0 for crease in creases]
        return any(all(abs(angle - square) < 1e-6 for angle in angles) for square in (math.pi / 2, -math.pi / 2))

    for brep_face in cast(Sequence[OcctFace], first.brep_faces):
        if brep_face.analytic.kind == "plane" and (
            wires := list(filter(is_square, uses(brep_face.shape, TopAbs_WIRE)))
        ):
            return brep_face, wires
    raise ValueError("the edges aren't whole outlines of a flat face with upright walls")


def _shortened(walls: list[TopoDS_Shape], rim: TopoDS_Shape, point: Vec, normal: Vec) -> list[TopoDS_Shape]:
    """The walls without what lies between their rim and a plane."""
    splitter = splitter_with([plane_sheet(compound(walls), point, normal)])
    edges = set(map(Edge, distinct(rim, TopAbs_EDGE)))
    parts = distinct(run_builder(splitter, [compound(walls)], 0.0), TopAbs_FACE)
    return [part for part in parts if edges.isdisjoint(map(Edge, distinct(part, TopAbs_EDGE)))]


def _band(loop: Sequence[CurveSegment], op: str, size: float, depth: float) -> list[BSplineSurface]:
    """The blend's faces round a loop in z=0 that has its face on the left. They run from z=`depth` up to the face."""
    turns = [turn_between(loop[index - 1], segment) for index, segment in enumerate(loop)]
    fans = [
        turn < -TANGENT and (turn < -_LONGEST_MITRE or not meeting(loop[index - 1], loop[index], size))
        for index, turn in enumerate(turns)
    ]

    @cache
    def corner(index: int, by: float) -> tuple[float, float]:
        before, after = loop[index - 1], loop[index]
        if fans[index] or abs(turns[index]) <= TANGENT:
            return before[2], after[1]
        if not (met := meeting(before, after, by)):
            raise ValueError("a corner comes apart")
        return met

    def side(index: int, shares: Floats, by: float) -> Floats:
        first, last = corner(index, by)[1], corner((index + 1) % len(loop), by)[0]
        samples = samples_at(loop[index], at := first + shares * (last - first))
        if last - first < 1e-6 or (by * samples.bends * left_of(samples.tangents)).sum(axis=1).max() > 1 - 1e-6:
            raise ValueError("a side of the outline shrinks to nothing")
        return offset_points(loop[index], at, by)

    def fan(index: int, shares: Floats, by: float) -> Floats:
        spoke = by * left_of(heading(loop[index - 1], 1))
        return np.asarray(screwed(spoke, shares * turns[index], 0 * shares) + start_of(loop[index]))

    def basis(points: Callable[[int, Floats, float], Floats], index: int) -> Basis:
        start = round_basis(turns[index]) if points is fan else basis_for([loop[index]], lost=1)
        return fitted(lambda shares: np.stack([points(index, shares, by) for by in (0.0, size)], 1), start, _FIT)[0]

    columns = [
        (points, index, basis(points, index))
        for index in range(len(loop))
        for points in ((fan, side) if fans[index] else (side,))
    ]

    def rings(levels: Floats) -> Floats:
        angles = levels * math.pi / 2
        insets, rises = (1 - np.cos(angles), np.sin(angles)) if op == "fillet" else (levels, levels)
        flat = [
            np.vstack([points(index, along.sites, by) for points, index, along in columns])
            for by in (size * insets).tolist()
        ]
        return np.asarray(np.array(flat) + np.outer(depth * (1 - rises), (0.0, 0.0, 1.0))[:, None])

    ends, middle = rings(np.array([0.0, 1.0])), rings(np.array([0.5]))
    ruled = np.abs(ends.mean(axis=0) - middle).max() < _FIT
    across, poles = fitted(rings, Basis.over([0.0, 1.0], 1) if ruled else round_basis(math.pi / 2), _FIT)
    parts = np.split(poles.swapaxes(0, 1), np.cumsum([len(along.sites) for *_, along in columns])[:-1])
    return [BSplineSurface(along, across, along.poles(part)) for (*_, along), part in zip(columns, parts, strict=True)]
