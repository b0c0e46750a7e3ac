"""Making a solid longer by repeating a slice of it."""

from __future__ import annotations

import numpy as np
from cadquery import Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_Transform
from OCP.TopAbs import TopAbs_FACE, TopAbs_SHELL, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.vectors import add, dot, scaled, subtract
from pacdsl.runtimes.cadquery.body import OcctBody
from pacdsl.runtimes.cadquery.boolean.bop import plane_sheet, run_builder, splitter_with, unified
from pacdsl.runtimes.geometry.arrays import as_vec
from pacdsl.runtimes.geometry.vectors import sine, unit
from pacdsl.runtimes.kernel.body import Mass
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.explore import compound, distinct
from pacdsl.runtimes.occt.making import solid_from
from pacdsl.runtimes.occt.mass import mass_of
from pacdsl.runtimes.occt.motions import shift_by
from pacdsl.runtimes.occt.sewing import sewn


def repeat_slice(solid: Shape, start: Vec, advance: Vec, repeats: int) -> OcctBody | None:
    """See `RepeatsSlices`."""
    splitter = splitter_with(plane_sheet(solid.wrapped, point, advance) for point in (start, add(start, advance, 1)))
    try:
        parts = distinct(run_builder(splitter, [solid.wrapped], 0.0), TopAbs_SOLID)
    except RuntimeError:
        return None

    def level(point: Vec) -> float:
        return dot(subtract(point, start), advance) / dot(advance, advance)

    def is_cut(face: TopoDS_Shape) -> bool:
        plane = stored_surface(face)
        at = level(plane.origin)
        perpendicular = plane.kind == "plane" and sine(plane.axis, unit(advance)) < 1e-9
        return perpendicular and min(abs(at), abs(at - 1)) < 1e-9

    skins, volume, area, moment = [], 0.0, 0.0, np.zeros(3)
    for part in parts:
        faces = distinct(part, TopAbs_FACE)
        found = mass_of(part, 3)
        outside = found.area - mass_of(compound([face for face in faces if is_cut(face)]), 2).area
        skin, at = compound([face for face in faces if not is_cut(face)]), level(found.centroid)
        for count in [0] if at < 0 else [repeats] if at > 1 else range(repeats + 1):
            move = shift_by(scaled(advance, count)).Transformation()
            skins.append(BRepBuilderAPI_Transform(skin, move, True).Shape())
            volume, area = volume + found.volume, area + outside
            moment += found.volume * np.array(add(found.centroid, advance, count))
    sewing = sewn(skins)
    shells = distinct(sewing.SewedShape(), TopAbs_SHELL)
    if len(parts) < 3 or len(shells) != 1 or sewing.NbFreeEdges() or sewing.NbMultipleEdges():
        return None
    whole = solid_from(shells)
    for shape in (unified(BRepBuilderAPI_Copy(whole).Shape()), whole):
        body = OcctBody(Shape.cast(shape), "solid")
        if body.valid:
            # Integrating over every copy would take longer than all the rest.
            body.mass = Mass(volume, area, as_vec(moment / volume))
            return body
    return None
