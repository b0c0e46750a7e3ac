"""Cutting a ring of freeform grooves, as in a knurl or a helical gear, by cutting two and repeating what lies between.

Anything that doesn't repeat plainly raises ArithmeticError, and is left to the general boolean.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_Transform
from OCP.GeomAbs import GeomAbs_Circle
from OCP.gp import gp_Ax1, gp_Dir, gp_Pnt
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_SHELL, TopAbs_VERTEX
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import FUZZY, FUZZY_FINE
from pacdsl.compiler.vectors import dot, subtract
from pacdsl.runtimes.cadquery.boolean.alike import with_seam_aside
from pacdsl.runtimes.cadquery.boolean.bop import boolean_with, faces_within, images_of, plane_sheet, run_builder
from pacdsl.runtimes.geometry.boxes import meeting
from pacdsl.runtimes.geometry.vectors import across, sine
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.explore import (
    compound,
    connected,
    distinct,
    indexed,
    matrix_of,
    point_of,
    real_edges,
    used_once,
    uses,
)
from pacdsl.runtimes.occt.making import shell_from, solid_from
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.occt.motions import turn_about
from pacdsl.runtimes.occt.sewing import sewn

_EXACT = 1e-9


class Ring:
    """Copies of one tool, evenly spaced all the way round an axis. `following` is the copy next after the first."""

    def __init__(self, tools: Sequence[TopoDS_Shape]) -> None:
        if not all(tool.IsPartner(tools[0]) for tool in tools):
            raise ArithmeticError("the tools differ")
        self.count = len(tools)
        motions = np.array([matrix_of(tool.Location().Divided(tools[0].Location())) for tool in tools])
        following = 1 + int(np.trace(motions[1:], axis1=1, axis2=2).argmax())
        self.step, self.following = motions[following], tools[following]
        turn = self.step[:3, :3]
        spin = np.array([turn[2, 1] - turn[1, 2], turn[0, 2] - turn[2, 0], turn[1, 0] - turn[0, 1]])
        if abs(np.linalg.norm(spin) / 2 - math.sin(math.tau / self.count)) > _EXACT:
            raise ArithmeticError("the tools don't go evenly round")
        self.axis: Vec = tuple((spin / np.linalg.norm(spin)).tolist())
        self.origin: Vec = tuple(np.linalg.lstsq(np.eye(3) - turn, self.step[:3, 3], rcond=1e-9)[0].tolist())
        for steps in range(self.count):
            if np.abs(motions - matrix_of(self.turn(steps))).max(axis=(1, 2)).min() > 10 * _EXACT:
                raise ArithmeticError("the tools don't go evenly round")

    def turn(self, steps: int) -> TopLoc_Location:
        return turn_about(gp_Ax1(gp_Pnt(*self.origin), gp_Dir(*self.axis)), steps * math.tau / self.count)

    def is_axis(self, point: Vec, direction: Vec) -> bool:
        off = math.hypot(*across(subtract(point, self.origin), self.axis))
        return sine(direction, self.axis) < _EXACT and off < 10 * _EXACT

    def is_level(self, face: TopoDS_Shape) -> bool:
        form = stored_surface(face)
        return form.kind == "plane" and sine(form.axis, self.axis) < _EXACT

    def repeats(self, solid: TopoDS_Shape) -> bool:
        """Whether one step takes the solid onto itself: its round faces and circles, and points of all the rest."""
        points = []
        for face in map(TopoDS.Face, distinct(solid, TopAbs_FACE)):
            edges, form = real_edges(face), stored_surface(face)
            curves = [BRepAdaptor_Curve(edge) for edge in edges if not BRep_Tool.IsClosed_s(edge, face)]
            if len(curves) < len(edges) and (form.kind == "freeform" or not self.is_axis(form.origin, form.axis)):
                return False
            if len(curves) == len(edges) and form.kind != "plane":
                surface = BRepAdaptor_Surface(face)
                u, v = surface.FirstUParameter() + surface.LastUParameter(), surface.FirstVParameter()
                points.append(surface.Value(u / 2, (v + surface.LastVParameter()) / 2).Coord())
            for curve in curves:
                first, last = curve.FirstParameter(), curve.LastParameter()
                circle = curve.Circle() if curve.GetType() == GeomAbs_Circle and curve.IsClosed() else None
                if not (circle and self.is_axis(circle.Location().Coord(), circle.Axis().Direction().Coord())):
                    points += [curve.Value(at).Coord() for at in (first, (first + last) / 2, last)]
        moved = (np.reshape(points, (-1, 3)) @ self.step[:3, :3].T + self.step[:3, 3]).tolist()
        pairs = meeting([(point, point) for point in moved], [(point, point) for point in points], FUZZY)
        return len({row for row, _ in pairs}) == len(points)


def cut_by_sector(target: TopoDS_Shape, tools: Sequence[TopoDS_Shape]) -> TopoDS_Shape:
    if all(stored_surface(face).kind != "freeform" for face in uses(tools[0], TopAbs_FACE)):
        raise ArithmeticError("the kernel is as quick")
    ring = Ring(tools)
    if indexed(target, TopAbs_SHELL).Extent() != 1 or not ring.repeats(target):
        raise ArithmeticError("the target doesn't repeat")
    pair = [tools[0], ring.following]
    algorithm = boolean_with("cut", pair)
    faces = distinct(run_builder(algorithm, [with_seam_aside(target, pair)], 0.0), TopAbs_FACE)
    of_tools = [
        indexed(
            compound([part for face in uses(tool, TopAbs_FACE) for part in images_of(algorithm, face)]), TopAbs_FACE
        )
        for tool in pair
    ]
    walls = [[face for face in faces if own.Contains(face)] for own in of_tools]
    rest = [face for face in faces if not any(own.Contains(face) for own in of_tools)]
    rims = [indexed(compound(own), TopAbs_EDGE) for own in walls]
    # The grooves and the flat ends must divide the target's skin into the land between them, and all the way round.
    lands, untouched = list[TopoDS_Shape](), list[TopoDS_Shape]()
    for piece in connected(compound([face for face in rest if not ring.is_level(face)]), 2):
        touches = [any(map(rim.Contains, uses(piece, TopAbs_EDGE))) for rim in rims]
        (lands if any(touches) else untouched).append(piece)
        if any(touches) != all(touches):
            raise ArithmeticError("a groove cuts off a piece of its own")
    if algorithm.HasWarnings() or len(lands) != 2 or any(map(rims[0].Contains, uses(compound(walls[1]), TopAbs_EDGE))):
        raise ArithmeticError("the grooves don't run from end to end, apart")
    if not all(map(ring.repeats, untouched)):
        raise ArithmeticError("other grooves may touch what these don't")
    sector = shell_from([*walls[0], *uses(min(lands, key=lambda land: mass_of(land, 2).area), TopAbs_FACE)])
    turns = (ring.turn(steps).Transformation() for steps in range(ring.count))
    sewing = sewn([BRepBuilderAPI_Transform(sector, turn, True).Shape() for turn in turns], FUZZY)
    skin = compound([sewing.SewedShape(), *untouched])
    if sewing.NbMultipleEdges() or BRep_Tool.MaxTolerance_s(skin, TopAbs_VERTEX) > 5 * FUZZY:
        raise ArithmeticError("the sectors don't meet")
    ends = _ends(skin, [face for face in rest if ring.is_level(face)], ring)
    return solid_from([shell_from([*uses(skin, TopAbs_FACE), *ends])])


def _ends(skin: TopoDS_Shape, levels: Sequence[TopoDS_Shape], ring: Ring) -> list[TopoDS_Shape]:
    """The flat faces that close the skin, in the planes of those that the target had."""
    planes, outlines = [stored_surface(face) for face in levels], defaultdict(list)
    for edge in real_edges(compound(used_once(skin, TopAbs_EDGE))):
        ends = list(map(point_of, uses(edge, TopAbs_VERTEX)))
        heights = ([abs(dot(subtract(end, plane.origin), ring.axis)) for end in ends] for plane in planes)
        if not (rows := [row for row, both in enumerate(heights) if max(both) < FUZZY_FINE]):
            raise ArithmeticError("the sectors leave a gap")
        outlines[rows[0]].append(edge.Reversed())
    sheets = {row: plane_sheet(skin, planes[row].origin, planes[row].axis) for row in outlines}
    return [face for row, outline in outlines.items() for face in faces_within(sheets[row], outline)]
