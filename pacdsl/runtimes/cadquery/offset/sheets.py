"""The faces of a solid, moved by its offset and made larger, to be trimmed later."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import cast

import numpy as np
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_MakeFace
from OCP.BRepLib import BRepLib
from OCP.BRepOffset import BRepOffset_Offset
from OCP.BRepPrimAPI import BRepPrimAPI_MakeRevol
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_Circle, Geom_OffsetSurface, Geom_Surface, Geom_SurfaceOfLinearExtrusion, Geom_TrimmedCurve
from OCP.GeomAbs import GeomAbs_Cone, GeomAbs_Cylinder, GeomAbs_Sphere, GeomAbs_Torus
from OCP.gp import gp_Ax1, gp_Vec
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import add, scaled, subtract
from pacdsl.runtimes.analysis.blends.offset_surface import OffsetSurface
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.offset.edge_sheets import FIT, arc, off_axis
from pacdsl.runtimes.geometry.vectors import across
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.explore import has_apex
from pacdsl.runtimes.occt.surfaces.patch import surface_of
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace

_TURNED = (GeomAbs_Cylinder, GeomAbs_Cone, GeomAbs_Sphere, GeomAbs_Torus)


def moved_surface(
    brep_face: OcctFace, by: float, margin: float, loose: Sequence[bool]
) -> tuple[Geom_Surface, TopoDS_Face]:
    """The face's offset surface, and the enlarged face that it is an offset of."""
    larger = _enlarged(TopoDS.Face_s(BRepBuilderAPI_Copy(brep_face.shape).Shape()), margin, loose)
    surface = surface_of(larger)
    if not by:
        return surface, larger
    moved = Geom_OffsetSurface(surface, -by if brep_face.flipped else by, True)
    return moved.Surface() or moved, larger


def _enlarged(face: TopoDS_Face, margin: float, loose: Sequence[bool]) -> TopoDS_Face:
    """Extending raises a spline's degree in place, so the face must be a copy."""
    surface, larger = surface_of(face), TopoDS_Face()
    # The kernel extends neither an offset surface, nor an extruded one lengthways.
    if isinstance(surface, Geom_OffsetSurface):
        larger = _enlarged(_spanning(surface.BasisSurface(), BRepTools.UVBounds_s(face)), margin, loose)
        larger = _spanning(Geom_OffsetSurface(surface_of(larger), surface.Offset(), True), BRepTools.UVBounds_s(larger))
    else:
        BRepLib.ExtendFace_s(face, margin, *loose, larger)
    if isinstance(surface, Geom_SurfaceOfLinearExtrusion):
        u0, u1, v0, v1 = BRepTools.UVBounds_s(larger)
        larger = _spanning(surface, (u0, u1, v0 - margin * loose[2], v1 + margin * loose[3]))
    larger.Orientation(face.Orientation())
    return larger


def _spanning(surface: Geom_Surface, bounds: Sequence[float]) -> TopoDS_Face:
    return BRepBuilderAPI_MakeFace(surface, *bounds, 1e-7).Face()


def moved_face(offset: OffsetSurface, index: int, margin: float, tangent: Sequence[Crease]) -> Iterator[TopoDS_Shape]:
    """The face moved, without its holes, and larger by the margin except on a side that is one of those edges."""
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    by = 0.0 if index in offset.unwalled else offset.by
    held = {side_of(brep_face, crease) for crease in tangent}
    if brep_face.analytic.kind == "cone" and has_apex(brep_face.shape):
        start = brep_face.surface.Value(0.0, brep_face.surface.FirstVParameter()).Coord()
        held.add(2 if math.dist(start, brep_face.analytic.origin) < 1e-5 else 3)
    loose = [side not in held for side in range(4)]
    if brep_face.surface.GetType() in _TURNED:
        yield from _turned(brep_face, by, [margin * free for free in loose])
        return
    surface, larger = moved_surface(brep_face, by, margin, loose)
    u0, u1, v0, v1 = BRepTools.UVBounds_s(larger)
    # One that closes on itself has no seam here, and cutting it all round would lose some of its parts.
    closes = surface.Value(u0, (v0 + v1) / 2).Distance(surface.Value(u1, (v0 + v1) / 2)) < CLEARANCE
    for first, last in pairwise(np.linspace(u0, u1, 4 if closes else 2).tolist()):
        yield _spanning(surface, (first, last, v0, v1))


def moved_exactly(offset: OffsetSurface, index: int) -> TopoDS_Shape:
    """The face moved with its own border."""
    copy = BRepBuilderAPI_Copy(cast(OcctFace, offset.topology.brep_faces[index]).shape).Shape()
    face = BRepOffset_Offset(TopoDS.Face_s(copy), offset.by).Face()
    BRepLib.BuildCurves3d_s(face, FIT)
    return face


def side_of(brep_face: OcctFace, crease: Crease) -> int | None:
    """Which of the face's least u, greatest u, least v and greatest v the edge runs along, if any."""
    trace = BRepAdaptor_Curve2d(cast(OcctEdge, crease.brep_edge).shape, brep_face.shape)
    first, last = trace.FirstParameter(), trace.LastParameter()
    places = [trace.Value(first + (last - first) * share).Coord() for share in (0.1, 0.5, 0.8)]
    bounds = enumerate(BRepTools.UVBounds_s(brep_face.shape))
    return next((side for side, bound in bounds if all(abs(uv[side // 2] - bound) < 1e-6 for uv in places)), None)


def _turned(brep_face: OcctFace, by: float, margins: list[float]) -> Iterator[TopoDS_Shape]:
    surface = surface_of(brep_face.shape)
    u0, u1, v0, v1 = BRepTools.UVBounds_s(brep_face.shape)
    axis = _axis_of(surface)
    middle = (v0 + v1) / 2
    ring = math.hypot(
        *across(subtract(surface.Value(u0, middle).Coord(), axis.Location().Coord()), axis.Direction().Coord())
    )
    spare = max(math.tau - (u1 - u0), 0.0)
    before, after = (min(margin / ring, spare / 2.1) for margin in margins[:2])
    meridian = surface.UIso(u0 - before)
    meridian = (meridian.BasisCurve() if isinstance(meridian, Geom_TrimmedCurve) else meridian).Copy()
    point, normal = normal_at(brep_face.surface, brep_face.flipped, u0 - before, middle)
    if isinstance(meridian, Geom_Circle):
        centre = meridian.Location().Coord()
        meridian.SetRadius(math.dist(centre, add(point, normal, by)))
        room = max(math.tau - (v1 - v0), 0.0) / 2.1
        low, high = (min(margin / meridian.Radius(), room, 1.0) for margin in margins[2:])
    else:
        meridian.Translate(gp_Vec(*scaled(normal, by)))
        low, high = margins[2:]
    for edge in off_axis(meridian, v0 - low, v1 + high, axis, point):
        yield BRepPrimAPI_MakeRevol(edge, axis, math.tau - spare + before + after).Shape()


def tip(offset: OffsetSurface, index: int) -> Iterator[TopoDS_Shape]:
    """The cap about a cone's apex, if the offset is on the side to which it points."""
    brep_face = cast(OcctFace, offset.topology.brep_faces[index])
    cone = brep_face.analytic
    if cone.kind == "cone" and cone.concave == (offset.by < 0) and has_apex(brep_face.shape):
        u0, u1, v0, v1 = BRepTools.UVBounds_s(brep_face.shape)
        normal = normal_at(brep_face.surface, brep_face.flipped, u0, (v0 + v1) / 2)[1]
        section = arc(cone.origin, normal, scaled(cone.axis, -math.copysign(1, offset.by)), offset.by)
        yield BRepPrimAPI_MakeRevol(section.wrapped, _axis_of(surface_of(brep_face.shape)), u1 - u0).Shape()


def _axis_of(surface: Geom_Surface) -> gp_Ax1:
    frame = surface.Position()
    return frame.Axis() if frame.Direct() else frame.Axis().Reversed()
