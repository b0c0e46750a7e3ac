"""Offsetting a solid or a surface that keeps all its faces, by finding each new edge point by point.

This is for edges that fade from sharp to smooth, as on a loft from a square to a circle or a tee of equal pipes, where
the moved faces become tangent and so can't be intersected. It is also for a surface whose creases meet its border at a
slant, where the borders of the moved faces must be drawn together.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import cast

import numpy as np
from cadquery import Edge, Face, Shape, Solid, Vector, Wire
from OCP.Approx import Approx_IsoParametric
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.GeomAPI import GeomAPI_PointsToBSplineSurface
from OCP.gp import gp_Pnt
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosedEdges
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TopAbs import TopAbs_FORWARD
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import add, dot, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.offset.closing import face_on
from pacdsl.runtimes.cadquery.offset.sheets import moved_surface
from pacdsl.runtimes.geometry.analytic import recognise_curve
from pacdsl.runtimes.geometry.components import linked
from pacdsl.runtimes.geometry.samples import plane_normal
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.kernel.watch import WATCH
from pacdsl.runtimes.occt.explore import connected
from pacdsl.runtimes.occt.healing import divided
from pacdsl.runtimes.occt.sewing import outward, sewn, shells_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

_ALONG = [at / 32 for at in range(33)]
_AROUND = [at / 8 for at in range(9)]
_JOINED = 5e-4
# After a step of Newton's method this short, in mm, the error is about its square.
_SETTLED = 1e-4
# Fitting is slow, and a solid with more edges than this seldom keeps all its faces.
_MOST_EDGES = 60


def offset_by_fitting(offset: OffsetSurface, corners: str) -> TopoDS_Shape:
    """The solid offset, with its open faces left where they are. It must have no seams."""
    return enclosed(_Fitter(offset, corners).faces(), _JOINED)


def seamless_pieces(surface: Shape, by: float) -> list[OffsetSurface]:
    divider = ShapeUpgrade_ShapeDivideClosedEdges(divided(surface).wrapped)
    divider.SetNbSplitPoints(2)
    divider.Perform()
    return [OffsetSurface(describe(piece), by) for piece in connected(divider.Result(), 2)]


def surface_by_fitting(offset: OffsetSurface, corners: str) -> TopoDS_Shape:
    """The offset of a surface that is in one piece, and has no seams."""
    (shell,) = shells_of(sewn(_Fitter(offset, corners).faces(), _JOINED).SewedShape())
    source, moved = offset.topology.brep_faces[0], describe(shell).brep_faces
    start, normal = source.foot(source.point)
    target = add(start, normal, offset.by)
    above = min(moved, key=lambda face: math.dist(face.nearest(target), target))
    return shell if dot(above.foot(target)[1], normal) > 0 else shell.Reversed()


def slab_by_fitting(offset: OffsetSurface) -> TopoDS_Shape:
    """The solid between such a surface and its offset."""
    fitter, topology = _Fitter(offset, "sharp"), offset.topology
    near = [cast(OcctFace, brep_face).shape for brep_face in topology.brep_faces]
    borders = (offset.creases[at] for at, edge in enumerate(topology.brep_edges) if len(edge.brep_faces) == 1)
    return enclosed([*near, *fitter.faces(), *map(fitter.rim, borders)], _JOINED)


def enclosed(faces: Sequence[TopoDS_Shape], gap: float) -> TopoDS_Shape:
    """The one solid, perhaps with voids, whose faces these are, whichever way they point."""
    sewing = sewn(faces, gap)
    if sewing.NbFreeEdges():
        raise ValueError("the faces don't close")
    solids = (Solid(outward(shell)) for shell in shells_of(sewing.SewedShape()))
    outer, *voids = sorted(solids, key=lambda solid: -solid.Volume())
    return (outer.cut(*voids) if voids else outer).wrapped


class _Fitter:
    def __init__(self, offset: OffsetSurface, corners: str) -> None:
        if len(offset.topology.brep_edges) > _MOST_EDGES:
            raise ValueError("it has too many edges to fit")
        closed = (offset.topology.brep_faces[index] for index in offset.closed)
        behind = (map(partial(offset.behind, brep_face), brep_face.samples) for brep_face in closed)
        stay = (any(offset.is_clear(point, offset.tolerance) for point in points) for points in behind)
        if offset.lips or offset.bridged or not all(stay):
            raise ValueError("some faces don't stay")
        self.offset = offset
        self.shifts = [0.0 if at in offset.open else offset.by for at in range(len(offset.topology.brep_faces))]
        moved = [
            moved_surface(cast(OcctFace, brep_face), shift, 2 * offset.depth, [True] * 4)
            for brep_face, shift in zip(offset.topology.brep_faces, self.shifts, strict=True)
        ]
        self.surfaces = [surface for surface, _ in moved]
        # An offset surface is slow to search, and its foot is straight above that on the face that it is made from.
        self.enlarged = [describe(face).brep_faces[0] for _, face in moved]
        self.rounded = offset.rounded if corners == "round" else {}
        self.border = cache(self._border)

    def faces(self) -> list[TopoDS_Shape]:
        moved = [self.face(index) for index in range(len(self.surfaces))]
        return moved + [self.tube(crease) for crease in self.rounded.values()]

    def rim(self, border: Crease) -> TopoDS_Shape:
        """The face between an edge of a surface's border and its offset."""
        near = Edge(cast(OcctEdge, border.brep_edge).shape.Oriented(TopAbs_FORWARD))
        far = _edge_through(self.border(border, tuple(border.brep_edge.brep_faces)))
        corners = [*border.brep_edge.samples, far.startPoint().toTuple(), far.endPoint().toTuple()]
        if border.brep_edge.analytic.kind == "line" and far.geomType() == "LINE" and _is_flat(corners):
            outline = Wire.makePolygon([corners[0], corners[-3], corners[-1], corners[-2]], close=True)
            return Face.makeFromWires(outline).wrapped
        return Face.makeRuledSurface(near, far).wrapped

    def face(self, index: int) -> TopoDS_Shape:
        edges = []
        for crease in (
            self.offset.creases[brep_edge] for brep_edge in self.offset.topology.brep_faces[index].brep_edges
        ):
            sides = (index,) if crease.index in self.rounded else tuple(crease.brep_edge.brep_faces)
            edges.append(_edge_through(self.border(crease, sides)))
        wires = [wire.wrapped for wire in Wire.combine(edges, _JOINED)]
        return face_on(self.surfaces[index], wires, _JOINED)

    def tube(self, crease: Crease) -> TopoDS_Shape:
        grid = TColgp_Array2OfPnt(1, len(_ALONG), 1, len(_AROUND))
        for row, joint in enumerate(map(crease.brep_edge.joint, _ALONG), start=1):
            one, other = joint.normals
            turn = max(abs(joint.angle), 1e-9)
            for column, share in enumerate(_AROUND, start=1):
                way = add(add((0.0, 0.0, 0.0), one, math.sin(turn * (1 - share))), other, math.sin(turn * share))
                grid.SetValue(row, column, gp_Pnt(*add(joint.point, unit(way), self.offset.by)))
        fit = GeomAPI_PointsToBSplineSurface()
        fit.Interpolate(grid, Approx_IsoParametric, False)
        return BRepBuilderAPI_MakeFace(fit.Surface(), 1e-5).Face()

    def _border(self, crease: Crease, sides: tuple[int, ...]) -> list[Vec]:
        """Points along the new edge, whose ends are drawn to where the new faces meet."""
        points = [self._onto(crease.brep_edge.joint(at).point, sides) for at in _ALONG]
        first, last = (subtract(self._corner(crease, end, sides[0]), points[-end]) for end in (0, 1))
        if math.hypot(*first, *last) < TOUCHING:
            return points
        drawn = [add(add(point, first, 1 - at), last, at) for point, at in zip(points, _ALONG, strict=True)]
        return [drawn[0], *(self._onto(point, sides) for point in drawn[1:-1]), drawn[-1]]

    def _corner(self, crease: Crease, end: int, side: int) -> Vec:
        meeting = [crease, *(other for other, _ in self.offset.creases.meeting(crease, end))]
        faces = sorted({index for other in meeting for index in other.brep_edge.brep_faces})
        pairs = (other.brep_edge.brep_faces for other in meeting if other.index not in self.rounded)
        groups = linked(len(faces), ((faces.index(pair[0]), faces.index(pair[-1])) for pair in pairs))
        group = next(group for group in groups if faces.index(side) in group)
        return self._onto(crease.brep_edge.joint(float(end)).point, [faces[at] for at in group])

    def _onto(self, point: Vec, sides: Sequence[int]) -> Vec:
        """The nearest point that is on all of these new surfaces. Those that are tangent count as one."""
        WATCH.get().keep_time()
        if len(sides) == 1:
            return add(*self.enlarged[sides[0]].foot(point), self.shifts[sides[0]])
        for _ in range(12):
            feet, normals = zip(*(self.enlarged[index].foot(point) for index in sides), strict=True)
            gaps = [
                dot(subtract(foot, point), normal) + self.shifts[index]
                for index, foot, normal in zip(sides, feet, normals, strict=True)
            ]
            x, y, z = np.linalg.lstsq(np.array(normals), np.array(gaps), rcond=1e-4)[0].tolist()
            point = add(point, (x, y, z), 1.0)
            if math.hypot(x, y, z) < _SETTLED:
                break
        return point


def _is_flat(points: Sequence[Vec]) -> bool:
    return bool(np.ptp(np.array(points) @ plane_normal(np.array(points))) < TOUCHING)


def _edge_through(points: Sequence[Vec]) -> Edge:
    """An edge through the points. It is a line or an arc if they lie on one, so that queries still find it."""
    first, middle, last = (Vector(points[at]) for at in (0, len(points) // 2, -1))
    analytic = recognise_curve(points)
    if analytic.kind == "line":
        return Edge.makeLine(first, last)
    if analytic.kind == "circle":
        return Edge.makeThreePointArc(first, middle, last)
    return Edge.makeSpline([Vector(point) for point in points], parameters=_ALONG)
