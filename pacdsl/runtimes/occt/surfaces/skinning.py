"""Surfaces and solids from rows of B-spline surfaces.

Neighbours share edges from the start, so none is sewn to a wrong mate.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from cadquery import Shape
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_Line, Geom_Plane
from OCP.Geom2d import Geom2d_Curve, Geom2d_Line
from OCP.gp import gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d
from OCP.TopAbs import TopAbs_FORWARD, TopAbs_REVERSED
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape, TopoDS_Solid, TopoDS_Vertex

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.geometry.arrays import Floats, unit
from pacdsl.runtimes.geometry.bspline import FIT, Basis, fitted, round_basis, screwed
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.occt.curves.wires import CurveSegment, pcurve_of, segment_of
from pacdsl.runtimes.occt.making import face_from, shell_from, solid_from, surface_from, wire_from
from pacdsl.runtimes.occt.surfaces.bspline import (
    BSplineSurface,
    plane_of,
    round_patch,
    simplest_curve,
    spline_patch,
    splined,
)
from pacdsl.runtimes.occt.surfaces.patch import Pair

Rows = Sequence[Sequence[BSplineSurface]]


class Side(NamedTuple):
    """`segment` is None where the side has shrunk to a point."""

    edge: TopoDS_Edge
    segment: CurveSegment | None


class _Skin(NamedTuple):
    """The shared edges of a grid of faces. Rings lie between rows, and rails between columns."""

    faces: list[TopoDS_Shape]
    rings: list[list[Side]]
    rails: list[list[Side]]
    vertices: list[list[TopoDS_Vertex]]
    tolerance: float


def surface_through(rows: Rows) -> Shape:
    return surface_from(_skin(rows, False).faces)


def solid_through(tubes: Sequence[Rows]) -> TopoDS_Solid:
    """The solid of an outer tube and those of its holes, with flat ends.

    Along × across must point out of the material.
    """
    skins = [_skin(rows, True) for rows in tubes]
    faces = [face for skin in skins for face in skin.faces]
    for end in (0, -1):
        ring = np.vstack([wall.poles[:-1, end] for wall in tubes[0][end]])
        plane = Geom_Plane(gp_Pnt(*ring[0]), gp_Dir(*unit(area_vector(ring))))
        cap = face_from(plane, (wire_from(side.edge for side in skin.rings[end] if side.segment) for skin in skins))
        faces.append(cap if end else cap.Reversed())
    return solid_from([shell_from(faces)])


def solid_between(lower: Rows, upper: Rows) -> TopoDS_Solid:
    """The solid between two surfaces on the same bases, the second in front of the first, with straight rims between
    their edges.
    """
    skins = below, above = _skin(lower, False), _skin(upper, False)
    if max(below.tolerance, above.tolerance) > CLEARANCE:
        raise ArithmeticError("its offset faces don't meet")
    count = len(below.vertices[0])

    def post(level: int, at: int) -> Side:
        return post_between(below.vertices[level][at], above.vertices[level][at])

    @cache
    def post_between(foot: TopoDS_Vertex, head: TopoDS_Vertex) -> Side:
        line = segment_of(("line", *(BRep_Tool.Pnt_s(vertex).Coord() for vertex in (foot, head))))
        return _side(line, foot, head, max(below.tolerance, above.tolerance))

    def rim(
        basis: Basis, poles: Sequence[Floats], sides: Sequence[Side], posts: Sequence[Side], ahead: bool
    ) -> list[TopoDS_Shape]:
        if not any(side.segment for side in sides):
            return []
        wall = BSplineSurface(basis, Basis.over([0.0, 1.0], 1), np.stack(poles, axis=1))
        face = _face(wall, (sides[0], posts[1], sides[1], posts[0]), True)
        return [face if ahead else face.Reversed()]

    faces = [*(face.Reversed() for face in below.faces), *above.faces]
    for end, level in ((0, 0), (-1, len(lower))):
        for at, pair in enumerate(zip(lower[end], upper[end], strict=True)):
            sides, posts = [skin.rings[end][at] for skin in skins], (post(level, at), post(level, (at + 1) % count))
            faces.extend(rim(pair[0].along, [wall.poles[:, end] for wall in pair], sides, posts, not end))
    for end, at in ((0, 0), (-1, count - 1)) if count > len(lower[0]) else ():
        for level, rows in enumerate(zip(lower, upper, strict=True)):
            sides, posts = [skin.rails[level][at] for skin in skins], (post(level, at), post(level + 1, at))
            faces.extend(rim(rows[0][end].across, [row[end].poles[end] for row in rows], sides, posts, bool(end)))
    return solid_from([shell_from(faces)])


def carried(loop: Sequence[CurveSegment], motions: Iterable[tuple[Basis, Callable[[Floats], Floats]]]) -> Rows:
    """A row of walls for each motion: its basis, and the linear map from a curve's poles to a wall's."""
    columns = [splined([segment]) for segment in loop]
    return [[BSplineSurface(along, across, move(poles)) for along, poles in columns] for across, move in motions]


def screw_rows(loop: Sequence[CurveSegment], angle: float, rise: float) -> Rows:
    """Half a turn to a row, since booleans lose their way on longer faces."""
    reach = max(1.0, max(float(np.abs(splined([segment])[1][..., :2]).max()) for segment in loop))
    marks = [0.0, *np.arange(math.pi, abs(angle) - 0.05, math.pi) / abs(angle), 1.0]
    fits: dict[float, tuple[Basis, Floats]] = {}

    def motion(first: float, last: float) -> tuple[Basis, Callable[[Floats], Floats]]:
        turn = (last - first) * angle
        if round(turn, 12) not in fits:
            spoke = np.array([1.0, 0.0, 0.0])
            fits[round(turn, 12)] = fitted(lambda at: screwed(spoke, at * turn, at), round_basis(turn), FIT / reach)
        basis, poles = fits[round(turn, 12)]
        angles = first * angle + np.arctan2(poles[:, 1], poles[:, 0])
        scales = np.column_stack([np.hypot(poles[:, 0], poles[:, 1])] * 2 + [np.ones(len(poles))])
        return basis, lambda points: screwed(points * scales, angles, (first + (last - first) * poles[:, 2]) * rise)

    return carried(loop, [motion(first, last) for first, last in pairwise(marks)])


def _skin(rows: Rows, solid: bool) -> _Skin:
    levels = [(rows[0], 0), *((row, -1) for row in rows)]
    closed = solid or all(math.dist(row[0].poles[0, end], row[-1].poles[-1, end]) < CLEARANCE for row, end in levels)
    count = len(rows[0]) + (not closed)
    gaps = (
        np.abs(row[at - 1].poles[-1] - row[at].poles[0]).max() for row in rows for at in range(not closed, len(row))
    )
    steps = (
        np.abs(a.poles[:, -1] - b.poles[:, 0]).max()
        for one, other in pairwise(rows)
        for a, b in zip(one, other, strict=True)
    )
    rough = any(max(wall.along.degree, wall.across.degree) > 3 for wall in rows[0])
    tolerance = float((4 * FIT if rough else 2e-7) + 2 * max(gaps, default=0.0) + 2 * max(steps, default=0.0))

    def rail_poles(row: Sequence[BSplineSurface], at: int) -> Floats:
        return np.asarray(row[at].poles[0] if at < len(row) else row[-1].poles[-1])

    ring_curves = [[simplest_curve(wall.along, wall.poles[:, end]) for wall in row] for row, end in levels]
    rail_curves = [[simplest_curve(row[0].across, rail_poles(row, at)) for at in range(count)] for row in rows]
    builder = BRep_Builder()
    vertices: list[list[TopoDS_Vertex]] = []
    for level, (row, end) in enumerate(levels):
        vertices.append([])
        for at in range(count):
            if level and not rail_curves[level - 1][at]:
                vertices[-1].append(vertices[-2][at])
            elif at and not ring_curves[level][at - 1]:
                vertices[-1].append(vertices[-1][-1])
            elif closed and at == count - 1 > 0 and not ring_curves[level][at]:
                vertices[-1].append(vertices[-1][0])
            else:
                vertices[-1].append(TopoDS_Vertex())
                builder.MakeVertex(vertices[-1][-1], gp_Pnt(*rail_poles(row, at)[end]), tolerance)
    rings = [
        [_side(curve, ring[at], ring[(at + 1) % count], tolerance) for at, curve in enumerate(curves)]
        for curves, ring in zip(ring_curves, vertices, strict=True)
    ]
    rails = [
        [_side(*parts, tolerance) for parts in zip(curves, vertices[level], vertices[level + 1], strict=True)]
        for level, curves in enumerate(rail_curves)
    ]
    faces = [
        _face(wall, (rings[level][at], rails[level][(at + 1) % count], rings[level + 1][at], rails[level][at]), solid)
        for level, row in enumerate(rows)
        for at, wall in enumerate(row)
    ]
    return _Skin(faces, rings, rails, vertices, tolerance)


def _side(segment: CurveSegment | None, start: TopoDS_Vertex, end: TopoDS_Vertex, tolerance: float) -> Side:
    builder = BRep_Builder()
    if segment:
        edge = BRepBuilderAPI_MakeEdge(segment[0], start, end, segment[1], segment[2]).Edge()
    else:
        edge = TopoDS_Edge()
        builder.MakeEdge(edge)
        builder.Add(edge, start.Oriented(TopAbs_FORWARD))
        builder.Add(edge, start.Oriented(TopAbs_REVERSED))
        builder.Degenerated(edge, True)
    builder.UpdateEdge(edge, tolerance)
    return Side(edge, segment)


def _face(wall: BSplineSurface, sides: Sequence[Side], solid: bool) -> TopoDS_Shape:
    """The sides are the bottom, right, top and left. A surface takes a simpler form only if its u and v survive."""
    bottom, right, top, left = sides
    around = list(zip(sides, (bottom.edge, right.edge, top.edge.Reversed(), left.edge.Reversed()), strict=True))
    straight = all(side.segment and isinstance(side.segment[0], Geom_Line) for side in sides)
    if (
        (straight or (solid and all(side.segment for side in sides)))
        and left is not right
        and (plane := plane_of(wall))
    ):
        return face_from(plane, [wire_from(edge for _, edge in around)])
    patch = round_patch(wall, bottom.segment, top.segment)
    if patch is None or not (solid or (patch.is_box and patch.corners[2][1] > 0)):
        patch = spline_patch(wall)
    a, b, c, d = patch.corners
    mirrored = (b[0] - a[0]) * (d[1] - a[1]) < (b[1] - a[1]) * (d[0] - a[0])
    wire = wire_from(edge for _, edge in around)
    builder, face = BRep_Builder(), face_from(patch.surface, [wire.Reversed() if mirrored else wire])
    traces = [_trace(side, *ends) for side, ends in zip(sides, ((a, b), (b, c), (d, c), (a, d)), strict=True)]
    for side, trace in zip(sides, traces, strict=True):
        if side is left is right:
            builder.UpdateEdge(side.edge, *(traces[3::-2] if mirrored else traces[1::2]), face, 0.0)
        else:
            builder.UpdateEdge(side.edge, trace, face, 0.0)
        if not side.segment:
            builder.Range(side.edge, 0.0, 1.0)
    return face.Reversed() if mirrored else face


def _trace(side: Side, start: Pair, end: Pair) -> Geom2d_Curve:
    """The straight line that a side follows in its face's parameters, at the pace of its own."""
    last = side.segment[2] if side.segment else 1.0
    if abs(math.dist(start, end) - last) < 1e-12 * last:
        return Geom2d_Line(gp_Pnt2d(*start), gp_Dir2d(end[0] - start[0], end[1] - start[1]))
    return pcurve_of(Basis.over([0.0, last], 1), [start, end])
