"""Dividing a surface into panels."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

import numpy as np
from cadquery import Shape
from OCP.BRepBuilderAPI import (
    BRepBuilderAPI_MakeEdge,
    BRepBuilderAPI_MakeFace,
    BRepBuilderAPI_MakePolygon,
    BRepBuilderAPI_MakeWire,
)
from OCP.BRepLib import BRepLib
from OCP.GCE2d import GCE2d_MakeSegment
from OCP.Geom import Geom_BSplineSurface, Geom_Line, Geom_Plane, Geom_Surface, Geom_SurfaceOfRevolution
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt, gp_Pnt2d
from OCP.IntTools import IntTools_Context
from OCP.TopAbs import TopAbs_FACE
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.cadquery.boolean.trimming import parts_on
from pacdsl.runtimes.geometry.polygons import part_above
from pacdsl.runtimes.geometry.vectors import unit
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes
from pacdsl.runtimes.occt.curves.segments import Ruler, loops_of
from pacdsl.runtimes.occt.curves.wires import chained
from pacdsl.runtimes.occt.explore import distinct, real_edges
from pacdsl.runtimes.occt.making import face_from, together
from pacdsl.runtimes.occt.sewing import sewn
from pacdsl.runtimes.occt.surfaces.patch import Pair, Patch
from pacdsl.runtimes.occt.surfaces.patch_grid import PatchGrid

# Places nearer than this share of a patch are the same.
_SAME = 1e-7
# It gives the faces of each whole panel that lie on the surface.
Trimming = Callable[[Sequence[TopoDS_Shape], TopoDS_Shape], list[list[TopoDS_Shape]]]


def panels_of(surface: TopoDS_Shape, nu: int, nv: int, trimmed: Trimming) -> list[Shape]:
    """The surface's panels. Where it has been trimmed, so are they, and those with nothing left are left out."""
    sheet = PatchGrid(surface)
    fractions = np.array([(u / nu, v / nv) for v in range(nv + 1) for u in range(nu + 1)])
    exact = sheet.places(fractions)
    places = np.where(np.abs(exact - exact.round()) < _SAME, exact.round(), exact).reshape(nv + 1, nu + 1, 2).tolist()
    found = []
    for v, u in product(range(nv), range(nu)):
        corners = [places[v][u], places[v][u + 1], places[v + 1][u + 1], places[v + 1][u]]
        faces = [_face(*part) for part in _parts(sheet, [(s, t) for s, t in corners])]
        found.append(faces[0] if len(faces) == 1 else sewn(faces).SewedShape())
    if sheet.is_whole:
        return [Shape.cast(panel) for panel in found]
    return [together(faces) for faces in trimmed(found, surface) if faces]


def _parts(sheet: PatchGrid, corners: list[Pair]) -> Iterator[tuple[Patch, list[Pair]]]:
    """The panel's outline on each patch that it covers."""
    ranges = [range(math.floor(min(values)), math.ceil(max(values))) for values in zip(*corners, strict=True)]
    for row, column in product(ranges[1], ranges[0]):
        outline = [(s - column, t - row) for s, t in corners]
        if len(ranges[0]) * len(ranges[1]) > 1:
            for axis, bound, sign in ((0, 0, 1), (0, 1, -1), (1, 0, 1), (1, 1, -1)):
                outline = part_above(outline, [sign * (point[axis] - bound) for point in outline])
        if len(outline) > 2 and all(max(values) - min(values) > _SAME for values in zip(*outline, strict=True)):
            yield sheet.rows[row][column], outline


def _face(patch: Patch, outline: list[Pair]) -> TopoDS_Shape:
    start = min(range(len(outline)), key=lambda at: sum(outline[at]))
    outline = outline[start:] + outline[:start]
    points = [patch.point(*place) for place in outline]
    if isinstance(patch.surface, Geom_Plane) or (len(outline) == 4 and _is_flat(patch, outline, points)):
        polygon = BRepBuilderAPI_MakePolygon()
        for point in points:
            polygon.Add(gp_Pnt(*point))
        polygon.Close()
        normal, along = (
            unit(cross(subtract(points[2], points[0]), subtract(points[-1], points[1]))),
            subtract(points[1], points[0]),
        )
        return face_from(Geom_Plane(gp_Ax3(gp_Pnt(*points[0]), gp_Dir(*normal), gp_Dir(*along))), [polygon.Wire()])
    natives = [patch.native(*place) for place in outline]
    us, vs = zip(*natives, strict=True)
    box = min(us), max(us), min(vs), max(vs)
    surface = _local(patch.surface, box)
    backward = patch.corners[1][0] < patch.corners[0][0]
    slack = _SAME * (box[1] - box[0]), _SAME * (box[3] - box[2])
    if len(outline) == 4 and all(
        min(u - box[0], box[1] - u) < slack[0] and min(v - box[2], box[3] - v) < slack[1] for u, v in natives
    ):
        face = BRepBuilderAPI_MakeFace(surface, *box, 1e-7).Face()
    else:
        face = _polygon_on(surface, natives[::-1] if backward else natives)
    face = face.Reversed() if backward else face
    return (
        _on_its_plane(face, patch) if isinstance(surface, Geom_SurfaceOfRevolution) and box[1] - box[0] < 6.28 else face
    )


def _on_its_plane(face: TopoDS_Shape, patch: Patch) -> TopoDS_Shape:
    """A panel of a flat ring, as a plane."""
    spoke = patch.surface.BasisCurve()
    if not isinstance(spoke, Geom_Line) or not spoke.Position().Direction().IsNormal(patch.surface.Direction(), 1e-9):
        return face
    along, across = patch.slopes(0.5, 0.5)
    plane = Geom_Plane(gp_Pnt(*patch.point(0.5, 0.5)), gp_Dir(along.Crossed(across)))
    return face_from(plane, [chained([side for side in loops_of(face)[0] if Ruler([side]).length > 1e-6])])


def _is_flat(patch: Patch, outline: Sequence[Pair], points: Sequence[Vec]) -> bool:
    """Whether the panel is a flat quadrilateral with straight sides."""
    normal = unit(cross(subtract(points[2], points[0]), subtract(points[3], points[1])))
    if abs(dot(normal, subtract(points[1], points[0]))) > 1e-7:
        return False
    for ((s0, t0), a), ((s1, t1), b) in pairwise(zip([*outline, outline[0]], [*points, points[0]], strict=True)):
        for share in (0.3, 0.6):
            between = patch.point(s0 + share * (s1 - s0), t0 + share * (t1 - t0))
            if math.dist(a, b) < 1e-6 or math.hypot(*cross(subtract(between, a), unit(subtract(b, a)))) > 1e-7:
                return False
    middle = patch.point(*(sum(values) / 4 for values in zip(*outline, strict=True)))
    return abs(dot(normal, subtract(middle, points[0]))) < 1e-7


def _local(surface: Geom_Surface, box: tuple[float, float, float, float]) -> Geom_Surface:
    """Just the part of the surface that a panel needs.

    Otherwise every later step would carry all its poles for each panel.
    """
    if not isinstance(surface, Geom_BSplineSurface):
        return surface
    part = surface.Copy()
    part.Segment(*box)
    return part


def _polygon_on(surface: Geom_Surface, corners: Sequence[Pair]) -> TopoDS_Shape:
    wire = BRepBuilderAPI_MakeWire()
    for start, end in pairwise([*corners, corners[0]]):
        wire.Add(BRepBuilderAPI_MakeEdge(GCE2d_MakeSegment(gp_Pnt2d(*start), gp_Pnt2d(*end)).Value(), surface).Edge())
    face = face_from(surface, [wire.Wire()])
    BRepLib.BuildCurves3d_s(face, 1e-5)
    return face


def trimmed_by_edges(panels: Sequence[TopoDS_Shape], surface: TopoDS_Shape) -> list[list[TopoDS_Shape]]:
    faces, edges, context = distinct(surface, TopAbs_FACE), real_edges(surface), IntTools_Context()
    boxes = loose_boxes(edges)
    borders = ([edges[row] for row in np.flatnonzero(boxes_meet(boxes, box))] for box in loose_boxes(panels))
    return [parts_on(faces, panel, border, context) for panel, border in zip(panels, borders, strict=True)]


def trimmed_by_faces(panels: Sequence[TopoDS_Shape], surface: TopoDS_Shape) -> list[list[TopoDS_Shape]]:
    whole = Shape.cast(surface)
    return [distinct(Shape.cast(panel).intersect(whole, tol=1e-5).wrapped, TopAbs_FACE) for panel in panels]
