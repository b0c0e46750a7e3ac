"""Scaling by a different factor along each axis."""

from __future__ import annotations

import math

import numpy as np
from cadquery import Shape
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_GTransform
from OCP.BRepTools import BRepTools_ReShape
from OCP.Geom import (
    Geom_Circle,
    Geom_ElementarySurface,
    Geom_Ellipse,
    Geom_Line,
    Geom_Plane,
    Geom_SweptSurface,
    Geom_TrimmedCurve,
)
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Ax2, gp_Ax3, gp_Dir, gp_GTrsf, gp_Pnt
from OCP.TopAbs import TopAbs_FACE, TopAbs_FORWARD, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.instructions.uneven import STRETCH
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.runtimes.cadquery.curves import as_curve
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.occt.analytic import normal_at, stored_surface
from pacdsl.runtimes.occt.curves.segments import chains, end_of, loops_of, segments_in, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, chained, segment_of
from pacdsl.runtimes.occt.explore import distinct, uses
from pacdsl.runtimes.occt.making import face_from, together
from pacdsl.runtimes.occt.surfaces.refitting import refitted


@operation(STRETCH)
def stretch(shape: Shape, factors: Vec, kind: str) -> Shape:
    """The kernel makes a spline of everything, so lines, ellipses and planes are kept by hand where they matter."""
    if kind == "curve":
        paths = chains(segments_in(shape.wrapped))
        return together([as_curve([_stretched(leg, factors) for leg in path]).wrapped for path in paths])
    faces = distinct(shape.wrapped, TopAbs_FACE)
    if kind == "sketch":
        wires = (
            [chained([_stretched(leg, factors) for leg in loop], CLEARANCE) for loop in loops_of(face)]
            for face in faces
        )
        return together([face_from(Geom_Plane(gp_Ax3()), loops) for loops in wires])
    scaling = gp_GTrsf()
    for axis, factor in enumerate(factors, start=1):
        scaling.SetValue(axis, axis, factor)
    scaling.SetForm()
    maker = BRepBuilderAPI_GTransform(refitted(shape.copy().wrapped), scaling, True)
    reshaper = BRepTools_ReShape()
    for old, new in zip(faces, distinct(maker.Shape(), TopAbs_FACE), strict=True):
        if kind == "solid" and stored_surface(old).kind == "plane":
            reshaper.Replace(new.Oriented(TopAbs_FORWARD), _on_a_plane(new.Oriented(TopAbs_FORWARD)))
    return Shape.cast(reshaper.Apply(maker.Shape()))


@operation(STRETCH, rescue="refitted", done="fitted splines to the curved faces first")
def stretch_refitted(shape: Shape, factors: Vec, kind: str) -> Shape:
    return stretch(Shape.cast(refitted(shape.wrapped, Geom_ElementarySurface | Geom_SweptSurface)), factors, kind)


def _on_a_plane(face: TopoDS_Shape) -> TopoDS_Shape:
    surface = BRepAdaptor_Surface(TopoDS.Face(face))
    point, normal = normal_at(surface, False, surface.FirstUParameter(), surface.FirstVParameter())
    return face_from(Geom_Plane(gp_Pnt(*point), gp_Dir(*normal)), uses(face, TopAbs_WIRE))


def _stretched(segment: CurveSegment, factors: Vec) -> CurveSegment:
    curve, first, last = segment
    if isinstance(curve, Geom_Line):
        return segment_of(("line", *(tuple(np.multiply(end(segment), factors)) for end in (start_of, end_of))))
    if isinstance(curve, Geom_Circle | Geom_Ellipse):
        centre = np.multiply(curve.Location().Coord(), factors)
        spokes = np.array([np.multiply(curve.Value(at).Coord(), factors) - centre for at in (0.0, math.pi / 2)])
        # The singular values of two conjugate radii are the half axes of their ellipse.
        turn, (major, minor), (x, _) = np.linalg.svd(spokes, full_matrices=False)
        axes = gp_Ax2(gp_Pnt(*centre), gp_Dir(*np.cross(*spokes)), gp_Dir(*x))
        conic = Geom_Circle(axes, major) if major - minor < 1e-9 * major else Geom_Ellipse(axes, major, minor)
        start = (first - math.atan2(turn[1, 0], turn[0, 0])) % math.tau
        return conic, start, start + last - first
    spline = GeomConvert.CurveToBSplineCurve_s(Geom_TrimmedCurve(curve, first, last))
    for index in range(1, spline.NbPoles() + 1):
        spline.SetPole(index, gp_Pnt(*np.multiply(spline.Pole(index).Coord(), factors)))
    return spline, spline.FirstParameter(), spline.LastParameter()
