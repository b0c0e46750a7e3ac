"""Filling a closed curve with a surface."""

from __future__ import annotations

import math

import numpy as np
from cadquery import Face, Shape
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.BRepOffsetAPI import BRepOffsetAPI_MakeFilling
from OCP.Geom import Geom_BezierSurface, Geom_Line, Geom_Plane
from OCP.GeomAbs import GeomAbs_C0
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Ax3, gp_Dir, gp_Pnt
from OCP.TColgp import TColgp_Array2OfPnt
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopoDS import TopoDS

from pacdsl.compiler.instructions.surfaces import PATCH
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.runtimes.cadquery.registry import operation
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.samples import area_vector
from pacdsl.runtimes.occt.curves.segments import loops_of, path_of, polyline
from pacdsl.runtimes.occt.curves.wires import chained
from pacdsl.runtimes.occt.explore import distinct
from pacdsl.runtimes.occt.making import face_from


@operation(PATCH)
def patch(boundary: Shape) -> Shape:
    path = path_of(boundary.wrapped)
    points = polyline(path)
    if np.ptp(points @ unit(area_vector(points))) < TOUCHING:
        along = points[1] - points[0] if isinstance(path[0][0], Geom_Line) else _level(area_vector(points))
        axes = gp_Ax3(gp_Pnt(*points[0]), gp_Dir(*area_vector(points)), gp_Dir(*along))
        return Face(face_from(Geom_Plane(axes), [chained(path, math.inf)]))
    return _twisted(points) if len(points) == 4 else _plate(boundary, 15, 2, 9)


@operation(PATCH, rescue="finer", done="fitted the patch through more points of the curve")
def patch_finely(boundary: Shape) -> Shape:
    return _plate(boundary, 40, 2, 40)


def _level(normal: Floats) -> Floats:
    along = np.cross((0.0, 0.0, 1.0), unit(normal))
    return along if norms(along) > 1e-6 else np.array([1.0, 0.0, 0.0])


def _twisted(corners: Floats) -> Shape:
    """The hyperbolic paraboloid of four straight sides, with u along the first."""
    poles = TColgp_Array2OfPnt(1, 2, 1, 2)
    for place, corner in zip(((1, 1), (2, 1), (2, 2), (1, 2)), corners, strict=True):
        poles.SetValue(*place, gp_Pnt(*corner))
    return Face(BRepBuilderAPI_MakeFace(GeomConvert.SurfaceToBSplineSurface_s(Geom_BezierSurface(poles)), 1e-7).Face())


def _plate(boundary: Shape, points_per_edge: int, rounds: int, spans: int) -> Shape:
    """The shape of a thin plate that is held along the curve."""
    path = path_of(boundary.wrapped)
    points = polyline(path)
    maker = BRepOffsetAPI_MakeFilling(
        Degree=3,
        NbPtsOnCur=max(points_per_edge, 4 * points_per_edge // len(path)),
        NbIter=rounds,
        Tol3d=1e-6 * float(np.ptp(points, axis=0).max()),
        MaxSegments=spans,
    )
    for edge in distinct(chained(path, math.inf), TopAbs_EDGE):
        maker.Add(TopoDS.Edge_s(edge), GeomAbs_C0)
    maker.Build()
    face = maker.Shape()
    return Shape.cast(face if area_vector(polyline(loops_of(face)[0])) @ area_vector(points) > 0 else face.Reversed())
