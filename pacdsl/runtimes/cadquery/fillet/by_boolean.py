"""Blends made as solids of their own, to be cut from a part or added to it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, cast

from cadquery import Edge, Face, Shape, Vector, Vertex, Wire
from OCP.BRep import BRep_Tool
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_MakeFace
from OCP.BRepExtrema import BRepExtrema_DistShapeShape
from OCP.BRepLib import BRepLib
from OCP.BRepPrimAPI import BRepPrimAPI_MakePrism, BRepPrimAPI_MakeRevol
from OCP.BRepTools import BRepTools
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Pln, gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, dot, scaled, subtract
from pacdsl.runtimes.analysis.blends.fillet import Blend
from pacdsl.runtimes.analysis.blends.sharp_edges import Crease
from pacdsl.runtimes.cadquery.boolean.bop import boolean_with, run_builder, splitter_with
from pacdsl.runtimes.geometry.vectors import sine, unit
from pacdsl.runtimes.kernel.topology import BrepEdge, BrepFace
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.motions import displacement, shift_by, turn_about
from pacdsl.runtimes.occt.topology import OcctEdge, OcctFace, describe

_ON = 1e-5
_PAST = 1e-3


class _Corner(NamedTuple):
    """How a blend ends. It goes `beyond` its edge, and if `fenced` is trimmed at the faces that it ends on.

    `partner` is the direction of the next edge, where two blends leave a gap to be filled by a mitre or a `round` turn.
    Where that mitre isn't flat, the gap is filled by what this blend has in common with the `crossing` one.
    """

    beyond: float = 0.0
    fenced: bool = True
    partner: Vec | None = None
    round: bool = False
    crossing: tuple[Crease, int] | None = None


def swept(brep_edge: BrepEdge, profile: TopoDS_Shape, before: float = 0.0, after: float = 0.0) -> TopoDS_Shape:
    """What a profile at the start of a line or arc sweeps out along it, and that much further at each end."""
    way = brep_edge.ends[0][1]
    if brep_edge.analytic.kind == "line":
        along = gp_Vec(*scaled(way, before + brep_edge.length + after))
        return BRepPrimAPI_MakePrism(profile.Moved(shift_by(scaled(way, -before))), along, True).Shape()
    if brep_edge.analytic.kind != "circle":
        raise ValueError("an edge is neither straight nor round")
    axis, span, most = _arc_of(brep_edge)
    before, after = (min(length / brep_edge.analytic.radius, most) for length in (before, after))
    return BRepPrimAPI_MakeRevol(profile.Moved(turn_about(axis, -before)), axis, span + before + after, True).Shape()


def _arc_of(brep_edge: BrepEdge) -> tuple[gp_Ax1, float, float]:
    """Its axis, its angle, and the angle by which each end may be extended and still keep away from the other."""
    centre, span = brep_edge.analytic.origin, min(brep_edge.length / brep_edge.analytic.radius, math.tau)
    normal = cross(subtract(brep_edge.joint(0.0).point, centre), brep_edge.ends[0][1])
    return gp_Ax1(gp_Pnt(*centre), gp_Dir(*normal)), span, (math.tau - span) / 3


def _stops_short(brep_edge: BrepEdge, profile: TopoDS_Shape, end: int, beyond: float, part: TopoDS_Shape) -> bool:
    """Whether an arc ran out before all of its blend had passed the face on which it ends. That would leave a step."""
    if brep_edge.analytic.kind != "circle":
        return False
    axis, span, most = _arc_of(brep_edge)
    if beyond / brep_edge.analytic.radius <= most:
        return False
    return bool(
        BRepExtrema_DistShapeShape(profile.Moved(turn_about(axis, span + most if end else -most)), part).Value() < _ON
    )


def blend_tools(blend: Blend, crease: Crease) -> list[TopoDS_Shape]:
    """The parts of one edge's blend that stand on both of its faces."""
    if not crease.uniform:
        raise ValueError("a blend's section changes along its edge")
    corners = [_corner(blend, crease, end) for end in (0, 1)]
    profile = _profile(blend, crease)
    tool = swept(crease.brep_edge, profile, *(corner.beyond for corner in corners))
    parts = _split(tool, list(_fences(blend, crease, tool, [end for end in (0, 1) if corners[end].fenced])))
    overrun = [Vertex.makeVertex(*_past_end(crease, end)) for end in (0, 1) if corners[end].crossing]
    parts = [part for part in parts if all(Shape.cast(part).distance(point) > _ON for point in overrun)]
    kept = [part for part in parts if _stands(blend, crease, part)]
    if not kept:
        raise ValueError("a blend lies off its faces")
    for end, corner in enumerate(corners):
        if not corner.crossing and any(
            _stops_short(crease.brep_edge, profile, end, corner.beyond, part) for part in kept
        ):
            raise ValueError("a blend never reaches the face on which it ends")
        if corner.partner and corner.round:
            kept.append(_fan(crease, end, profile, corner.partner))
        elif corner.partner:
            kept = _mitred(blend, crease, end, profile, corner.partner, kept)
        elif corner.crossing and crease.index < corner.crossing[0].index:
            one, other = (_about_end(blend, *meeting, corner.beyond) for meeting in ((crease, end), corner.crossing))
            kept += distinct(run_builder(boolean_with("intersect", [other]), [one], 0.0), TopAbs_SOLID)
    return kept


def _past_end(crease: Crease, end: int) -> Vec:
    """A point of the edge's line or circle, just beyond the edge."""
    return add(crease.station(float(end)).point, crease.brep_edge.ends[end][1], -_PAST)


def _about_end(blend: Blend, crease: Crease, end: int, beyond: float) -> TopoDS_Shape:
    """The blend, untrimmed, from that far before one of its ends to that far past it."""
    shortening = min(beyond - crease.brep_edge.length, 0.0)
    return swept(crease.brep_edge, _profile(blend, crease), *((beyond, shortening), (shortening, beyond))[end])


def _profile(blend: Blend, crease: Crease) -> TopoDS_Shape:
    station = crease.station(0.0)
    section = station.section(blend.op, blend.size)
    assert section is not None

    def side(start: complex, middle: complex, end: complex, curved: bool) -> Edge:
        a, b, c = (Vector(station.placed(point)) for point in (start, middle, end))
        return Edge.makeThreePointArc(a, b, c) if curved else Edge.makeLine(a, c)

    one, other = (
        side(0j, flank.at(setback / 2), contact, bool(flank.curl))
        for flank, setback, contact in zip(section.flanks, section.setbacks, section.contacts, strict=True)
    )
    face = side(section.contacts[0], section.crown, section.contacts[1], section.centre is not None)
    profile = Face.makeFromWires(Wire.assembleEdges([one, face, other]))
    if not blend.folds(crease):
        return profile.wrapped
    axis, far = 1 / station.turning.conjugate(), 4 * section.reach * station.turning / abs(station.turning)
    near_side = [Vector(station.placed(axis + far * corner)) for corner in (1j, -1j, -1 - 1j, -1 + 1j)]
    return profile.intersect(Face.makeFromWires(Wire.makePolygon(near_side, close=True))).Faces()[0].wrapped


def _overshoot(blend: Blend, crease: Crease, end: int) -> float:
    """How far to extend a blend at one end so that it passes the face on which it ends."""
    leaving = crease.brep_edge.ends[end][1]
    others = [(other.brep_edge, at) for other, at in blend.all.meeting(crease, end) if other.sense]
    turn = max((-dot(leaving, brep_edge.ends[at][1]) for brep_edge, at in others), default=0.0)
    if others and turn < 1e-9 and all(brep_edge.analytic.kind == "line" for brep_edge, _ in others):
        return 0.0
    return blend.reach(crease) * (1.3 + 2 * max(turn, 0.0) / max(math.sqrt(max(1 - turn**2, 0.0)), 0.05))


def _corner(blend: Blend, crease: Crease, end: int) -> _Corner:
    leaving = crease.brep_edge.ends[end][1]
    others = [(other, at) for other, at in blend.all.meeting(crease, end) if other.sense]
    blended = [(other, at) for other, at in others if other.index in blend.chosen]
    if blend.all.onward(crease, end) and len(blended) <= 1:
        return _Corner()
    overshooting = _Corner(_overshoot(blend, crease, end))
    if not blended:
        return overshooting
    partner, at = blended[0]
    way = partner.brep_edge.ends[at][1]
    shared = set(crease.brep_edge.brep_faces).intersection(partner.brep_edge.brep_faces)
    if len(others) > 2 or len(blended) > 1 or len(shared) != 1:
        raise ValueError("three blends meet at a corner")
    face, third = shared.pop(), [other.sense for other, _ in others if other is not partner]
    if partner.sense != crease.sense:
        if not third or abs(dot(leaving, way)) > 0.2:
            raise ValueError("an inside and an outside blend meet at a slant")
        # The blend that would run under the other stops where that one begins.
        theirs = blend.section(partner.station(), blend.size).setbacks[partner.brep_edge.brep_faces.index(face)]
        return overshooting if third[0] == crease.sense else _Corner(-theirs, fenced=False)
    station = crease.station(float(end))
    into_face = subtract(station.placed(station.flanks[crease.brep_edge.brep_faces.index(face)].way), station.point)
    if dot(way, into_face) > 0:
        return overshooting
    alike = abs(crease.station().flanks[1].way - partner.station().flanks[1].way) < 1e-9
    flat = all(brep_face.analytic.kind == "plane" for brep_face in (*crease.brep_faces, *partner.brep_faces))
    if third and not (alike and flat and dot(way, leaving) <= 0.9):
        slant = abs(dot(way, leaving)) / max(sine(way, leaving), 0.05)
        beyond = max(blend.reach(crease), blend.reach(partner)) * (1.5 + 3 * slant)
        return _Corner(beyond, crossing=(partner, at))
    if not alike:
        raise ValueError("two unlike blends meet where their walls join smoothly")
    return _Corner(fenced=False, partner=way, round=not third)


def _at_end(crease: Crease, end: int, profile: TopoDS_Shape) -> TopoDS_Shape:
    """The profile, which is at the edge's start, moved to one of its ends."""
    stations = (crease.station(at) for at in (0.0, float(end)))
    start, there = (gp_Ax3(gp_Pnt(*at.point), gp_Dir(*at.tangent), gp_Dir(*at.x)) for at in stations)
    return profile.Moved(displacement(start, there))


def _fan(crease: Crease, end: int, profile: TopoDS_Shape, way: Vec) -> TopoDS_Shape:
    """Half of the turn round a corner at which the walls join in a cone, as those of a taper do."""
    ahead = scaled(crease.brep_edge.ends[end][1], -1)
    axis = gp_Ax1(gp_Pnt(*crease.station(float(end)).point), gp_Dir(*cross(ahead, way)))
    return BRepPrimAPI_MakeRevol(_at_end(crease, end, profile), axis, math.acos(dot(ahead, way)) / 2, True).Shape()


def _mitred(
    blend: Blend, crease: Crease, end: int, profile: TopoDS_Shape, way: Vec, parts: Sequence[TopoDS_Shape]
) -> list[TopoDS_Shape]:
    """The parts of a blend, extended to the plane of a mitre. Where its wall leans, they are also cut back to it."""
    corner, leaving, far = crease.station(float(end)).point, crease.brep_edge.ends[end][1], 6 * blend.reach(crease)
    stub = BRepPrimAPI_MakePrism(_at_end(crease, end, profile), gp_Vec(*scaled(leaving, -far)), True).Shape()
    normal = unit(subtract(leaving, way))
    plane = BRepBuilderAPI_MakeFace(gp_Pln(gp_Pnt(*corner), gp_Dir(*normal)), -2 * far, 2 * far, -2 * far, 2 * far)
    pieces = (piece for part in (*parts, stub) for piece in _split(part, [plane.Face()]))
    return [piece for piece in pieces if dot(subtract(Shape.cast(piece).Center().toTuple(), corner), normal) > 0]


def _fences(blend: Blend, crease: Crease, tool: TopoDS_Shape, fenced_ends: Sequence[int]) -> Iterator[TopoDS_Shape]:
    """The faces, made larger, at which the edge's own two faces stop."""
    own = set(crease.brep_edge.brep_faces)
    corners = {crease.brep_edge.ends[end][0] for end in fenced_ends}
    onward = [blend.all.onward(crease, end) for end in (0, 1)]
    beyond: dict[int, None] = {}
    for other in (blend.all[index] for index in blend.near_edges[crease.index]):
        if not other.sense or len(own.intersection(other.brep_edge.brep_faces)) != 1 or other in onward:
            continue
        shared = other.vertices & crease.vertices
        if (
            shared & corners
            if shared
            else BRepExtrema_DistShapeShape(cast(OcctEdge, other.brep_edge).shape, tool).Value() < _ON
        ):
            beyond.update(dict.fromkeys(set(other.brep_edge.brep_faces) - own))
    fenced: list[BrepFace] = []
    for brep_face in (blend.topology.brep_faces[index] for index in beyond):
        if not any(_one_surface(brep_face, other) for other in (*fenced, *crease.brep_faces)):
            fenced.append(brep_face)
            larger = TopoDS_Face()
            by = 8 * blend.reach(crease) + (crease.brep_edge.length if brep_face.analytic.kind != "freeform" else 0.0)
            # Extending changes a spline surface in place.
            copy = TopoDS.Face(BRepBuilderAPI_Copy(cast(OcctFace, brep_face).shape).Shape())
            BRepLib.ExtendFace_s(copy, by, True, True, True, True, larger)
            if brep_face.analytic.kind in ("cylinder", "cone") and BRep_Tool.Surface_s(larger).IsUPeriodic():
                # Extending stops at the surface's seam, which may be where the face begins.
                low, high = BRepTools.UVBounds_s(larger)[2:]
                larger = BRepBuilderAPI_MakeFace(BRep_Tool.Surface_s(larger), 0.0, math.tau, low, high, 1e-7).Face()
            yield larger


def _one_surface(brep_face: BrepFace, other: BrepFace) -> bool:
    return (
        brep_face.analytic.continues(other.analytic)
        and math.dist(other.foot(brep_face.point)[0], brep_face.point) < _ON
    )


def _split(solid: TopoDS_Shape, faces: Sequence[TopoDS_Shape]) -> list[TopoDS_Shape]:
    return distinct(run_builder(splitter_with(faces), [solid], 0.0), TopAbs_SOLID) if faces else [solid]


def _stands(blend: Blend, crease: Crease, part: TopoDS_Shape) -> bool:
    """Whether the part's feet, which lie in the surfaces of the edge's faces, lie on those faces."""
    topology, verdicts = blend.topology, set()
    for foot in describe(part).brep_faces:
        for index, support in zip(crease.brep_edge.brep_faces, crease.brep_faces, strict=True):
            if foot.analytic.kind == support.analytic.kind and math.dist(support.foot(foot.point)[0], foot.point) < _ON:
                whole = topology.face_of[index].brep_faces
                verdicts |= {any(brep_face.touches(point, _ON) for brep_face in whole) for point in foot.samples}
    if len(verdicts) != 1:
        raise ValueError("a blend runs off its face where nothing stops it")
    return verdicts.pop()
