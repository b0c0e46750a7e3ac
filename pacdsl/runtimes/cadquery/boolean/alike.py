"""Turning round solids about themselves, which changes nothing, so that more tools stand alike and clear of seams."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.GeomAbs import GeomAbs_Circle
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, cross, scaled, subtract
from pacdsl.runtimes.cadquery.boolean.hosts import TURNED, Host
from pacdsl.runtimes.cadquery.boolean.poles import SKEW_AXIS
from pacdsl.runtimes.geometry.vectors import across, sine, unit
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import loose_boxes
from pacdsl.runtimes.occt.explore import distinct, real_edges
from pacdsl.runtimes.occt.motions import displacement, turn_about

_EXACT = 1e-9
# In radians. It keeps a tool's seam out of the planes in which a target's seams and edges usually lie.
_SKEW = 0.65


class Round(NamedTuple):
    """A solid of revolution about the frame's z axis, or a whole ball about its origin."""

    frame: gp_Ax3
    ball: bool


def roundness(solid: TopoDS_Shape) -> Round | None:
    faces = [TopoDS.Face(face) for face in distinct(solid, TopAbs_FACE)]
    forms = [stored_surface(face) for face in faces]
    if len(faces) == 1 and forms[0].kind == "sphere":
        return Round(BRepAdaptor_Surface(faces[0], False).Sphere().Position(), True)
    curved = [form for form in forms if form.kind != "plane"]
    if not curved or any(form.kind in ("freeform", "extrusion") for form in curved):
        return None
    origin, axis = curved[0].origin, curved[0].axis

    def coaxial(point: Vec, direction: Vec) -> bool:
        return sine(direction, axis) < _EXACT and math.hypot(*across(subtract(point, origin), axis)) < _EXACT

    for face, form in zip(faces, forms, strict=True):
        if not coaxial(origin if form.kind == "plane" else form.origin, form.axis):
            return None
        for curve in (BRepAdaptor_Curve(edge) for edge in real_edges(face) if not BRep_Tool.IsClosed_s(edge, face)):
            if curve.GetType() != GeomAbs_Circle or not curve.IsClosed():
                return None
            if not coaxial(curve.Circle().Location().Coord(), curve.Circle().Axis().Direction().Coord()):
                return None
    return Round(gp_Ax3(gp_Pnt(*origin), gp_Dir(*axis)), False)


def is_central(tool: TopoDS_Shape, shape: Round, hosts: Sequence[Host]) -> bool:
    """Whether the hosts are spheres about points of the tool's axis, which it therefore meets in circles."""
    frame = shape.frame.Transformed(tool.Location().Transformation())
    centre, axis = frame.Location().Coord(), frame.Direction().Coord()
    return all(
        host.kind == "sphere" and math.hypot(*across(subtract(host.form.origin, centre), axis)) < _EXACT
        for host in hosts
    )


def facing(tool: TopoDS_Shape, shape: Round, host: Host) -> TopoDS_Shape:
    """The same solid, in a position that depends only on how it stands toward the host's surface."""
    if not shape.frame.Direct() or host.kind not in TURNED:
        return tool
    frame = shape.frame.Transformed(tool.Location().Transformation())
    centre, axis = frame.Location().Coord(), frame.Direction().Coord()
    outward = subtract(centre, host.form.origin)
    if host.kind == "sphere":
        # A dimple with a pole at its bottom is a plain cap.
        axis = scaled(outward, -1) if shape.ball else axis
        ways = [outward, frame.XDirection().Coord(), (0.6, 0.0, 0.8)]
    else:
        outward = across(outward, host.form.axis)
        axis, ways = (cross(outward, host.form.axis) if shape.ball else axis), [host.form.axis, outward]
        if shape.ball:
            # The poles and the seam of a shallow dimple then lie outside the material.
            ways = [scaled(outward, -1) if host.form.concave else outward]
    if math.hypot(*axis) < 1e-6:
        return tool
    axis = unit(axis)
    sideways = next((unit(across(way, axis)) for way in ways if math.hypot(*across(way, axis)) > 1e-6), None)
    if sideways is None:
        return tool
    seam = sideways if shape.ball else add(sideways, cross(axis, sideways), math.tan(_SKEW))
    return tool.Located(displacement(shape.frame, gp_Ax3(gp_Pnt(*centre), gp_Dir(*axis), gp_Dir(*seam))))


def with_seam_aside(target: TopoDS_Shape, tools: Sequence[TopoDS_Shape]) -> TopoDS_Shape:
    """The same solid, turned if it is round so that its seam lies in the widest gap between the tools."""
    if target.ShapeType() != TopAbs_SOLID or not (shape := roundness(target)):
        return target
    frame, boxes = shape.frame, loose_boxes(tools)
    faces = [TopoDS.Face(face) for face in distinct(target, TopAbs_FACE)]
    curves = [
        BRepAdaptor_Curve(edge) for face in faces for edge in real_edges(face) if BRep_Tool.IsClosed_s(edge, face)
    ]
    on_seams = [curve.Value((curve.FirstParameter() + curve.LastParameter()) / 2).Coord() for curve in curves]
    if not on_seams:
        return target
    level = np.transpose([frame.XDirection().Coord(), frame.Direction().Crossed(frame.XDirection()).Coord()])
    seams, centres = (
        (np.array(points) - frame.Location().Coord()) @ level @ [1, 1j]
        for points in (on_seams, (boxes[:, :3] + boxes[:, 3:]) / 2)
    )
    if not len(angles := np.sort(np.angle(centres[np.abs(centres) > 1e-6]))):
        return target
    gaps = np.diff(angles, append=angles[0] + math.tau)
    widest, seam = gaps.round(9).argmax(), np.angle(seams[np.abs(seams).argmax()])
    return target.Moved(turn_about(frame.Axis(), angles[widest] + gaps[widest] / 2 - seam))


def askew(tool: TopoDS_Shape) -> TopoDS_Shape:
    """The same solid. A ball gets an axis that lines up with nothing, as the kernel can overlook an upright one."""
    if not (shape := roundness(tool)) or not shape.ball or not shape.frame.Direct():
        return tool
    return tool.Moved(displacement(shape.frame, gp_Ax3(shape.frame.Location(), SKEW_AXIS)))
