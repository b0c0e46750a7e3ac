"""OpenCASCADE's curves and surfaces as STEP entities (ISO 10303-42).

Reading geometry from the kernel takes longer than writing it. So each reader here gives an `Entity`, which holds what
was read, and can be kept and written into any file.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from OCP.Adaptor3d import Adaptor3d_Curve, Adaptor3d_Surface
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_ToroidalSurface
from OCP.Geom2d import Geom2d_Curve
from OCP.Geom2dAdaptor import Geom2dAdaptor_Curve
from OCP.GeomAbs import (
    GeomAbs_BezierSurface,
    GeomAbs_BSplineCurve,
    GeomAbs_Circle,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Ellipse,
    GeomAbs_OffsetSurface,
    GeomAbs_Plane,
    GeomAbs_Sphere,
    GeomAbs_SurfaceOfExtrusion,
    GeomAbs_SurfaceOfRevolution,
    GeomAbs_Torus,
)
from OCP.GeomAdaptor import GeomAdaptor_Curve
from OCP.GeomConvert import GeomConvert
from OCP.gp import gp_Ax1, gp_Ax2, gp_Ax3, gp_Torus
from OCP.TopoDS import TopoDS_Face

from pacdsl.runtimes.formats.splines import as_spline, fitted
from pacdsl.runtimes.formats.step.splines import curve_block, surface_block
from pacdsl.runtimes.formats.step.syntax import Block, Records, reals
from pacdsl.runtimes.occt.borders import CIRCLE, LINE, Edge, Face
from pacdsl.runtimes.occt.memo import remembered_by_value

Coordinates = tuple[float, ...]
# It adds itself to the records, and gives its reference.
Entity = Callable[[Records], str]
_PLANE, _CYLINDER, _SPLINE = GeomAbs_Plane.value, GeomAbs_Cylinder.value, GeomAbs_BSplineCurve.value
_FLAT_CONTEXT = "(GEOMETRIC_REPRESENTATION_CONTEXT(2)PARAMETRIC_REPRESENTATION_CONTEXT()REPRESENTATION_CONTEXT('',''))"


class Scaling(NamedTuple):
    """STEP has only right-handed frames and widening cones, so its (u, v) is the kernel's scaled and shifted."""

    u: float = 1.0
    v: float = 1.0

    @property
    def flipped(self) -> bool:
        return self.u * self.v < 0

    def place(self, u: float, v: float) -> Coordinates:
        return (u if self.u > 0 else math.tau - u), v * self.v


class Read(NamedTuple):
    """`size` is about how many bytes its splines take. Only a surface has a `scaling`."""

    entity: Entity
    scaling: Scaling = Scaling()
    size: int = 0


_MIRRORED_U, _MIRRORED_V = Scaling(u=-1.0), Scaling(v=-1.0)


def placement(records: Records, origin: Coordinates, z: Coordinates, x: Coordinates) -> str:
    return records.add(f"AXIS2_PLACEMENT_3D('',{records.point(origin)},{records.direction(z)},{records.direction(x)})")


def written_curve(records: Records, edge: Edge) -> str:
    """It keeps the kernel's own parameter."""
    if edge.kind == LINE:
        return _line(records, edge.frame[0], edge.frame[1])
    if edge.kind == CIRCLE:
        return records.add(f"CIRCLE('',{placement(records, *edge.frame)},{reals([edge.radius])})")
    return _curve_of(edge).entity(records)


@remembered_by_value(lambda read: read.size)
def surface_of(face: Face) -> Read:
    return _surface(BRepAdaptor_Surface(face.shape, False), face.shape)


def course(curve: Geom2dAdaptor_Curve, scaling: Scaling) -> Read | None:
    """An edge in a surface's (u, v). It is a help to readers, who work out any that is left out."""
    kind = curve.GetType().value
    if kind == _SPLINE:
        block = _flat_spline(curve.Curve(), curve.FirstParameter(), curve.LastParameter(), scaling)
        return Read(lambda records: records.shared_block(block), size=len(block.text))
    if kind != LINE:
        return None
    line = curve.Line()
    du, dv = line.Direction().Coord()
    through, du, dv = scaling.place(*line.Location().Coord()), du * scaling.u, dv * scaling.v
    speed = math.hypot(du, dv)
    return Read(lambda records: _line(records, through, (du / speed, dv / speed), speed))


def written_course(records: Records, surface: str, flat: Entity) -> str:
    definition = records.add(f"DEFINITIONAL_REPRESENTATION('',({flat(records)}),{records.shared(_FLAT_CONTEXT)})")
    return records.add(f"PCURVE('',{surface},{definition})")


@remembered_by_value(lambda read: read.size)
def _curve_of(edge: Edge) -> Read:
    return _curve(BRepAdaptor_Curve(edge.shape))


@remembered_by_value(lambda block: len(block.text))
def _flat_spline(curve: Geom2d_Curve, first: float, last: float, scaling: Scaling) -> Block:
    spline = Geom2dAdaptor_Curve(curve).BSpline()
    return curve_block(spline, first, last, lambda poles: np.array(scaling.place(*poles.T)).T)


def _curve(curve: Adaptor3d_Curve) -> Read:
    kind = curve.GetType().value
    if kind == LINE:
        through, along = (line := curve.Line()).Location().Coord(), line.Direction().Coord()
        return Read(lambda records: _line(records, through, along))
    if kind == CIRCLE:
        return Read(_in_frame("CIRCLE", (circle := curve.Circle()).Position(), circle.Radius()))
    if kind == GeomAbs_Ellipse.value:
        ellipse = curve.Ellipse()
        return Read(_in_frame("ELLIPSE", ellipse.Position(), ellipse.MajorRadius(), ellipse.MinorRadius()))
    return _spline(curve_block(as_spline(curve), curve.FirstParameter(), curve.LastParameter()))


def _surface(surface: Adaptor3d_Surface, face: TopoDS_Face) -> Read:
    kind = surface.GetType().value
    if kind == _PLANE:
        entity = _in_frame("PLANE", frame := surface.Plane().Position())
        return Read(entity) if frame.Direct() else Read(entity, _MIRRORED_V)
    if kind == _CYLINDER:
        return _turned("CYLINDRICAL_SURFACE", (cylinder := surface.Cylinder()).Position(), cylinder.Radius())
    if kind == GeomAbs_Cone.value:
        frame, angle = (cone := surface.Cone()).Position(), cone.SemiAngle()
        if angle < 0:
            frame.ZReverse()
        read = _turned("CONICAL_SURFACE", frame, cone.RefRadius(), abs(angle))
        return Read(read.entity, Scaling(read.scaling.u, math.copysign(math.cos(angle), angle)))
    if kind == GeomAbs_Sphere.value:
        return _turned("SPHERICAL_SURFACE", (sphere := surface.Sphere()).Position(), sphere.Radius())
    if kind == GeomAbs_Torus.value:
        return _torus(surface.Torus(), face)
    if kind == GeomAbs_SurfaceOfExtrusion.value:
        along = surface.Direction().Coord()
        return _upon(
            _curve(surface.BasisCurve()), "SURFACE_OF_LINEAR_EXTRUSION", lambda records: _vector(records, along)
        )
    if kind == GeomAbs_SurfaceOfRevolution.value:
        return _revolved(surface.BasisCurve(), surface.AxeOfRevolution(), face)
    if kind == GeomAbs_OffsetSurface.value:
        base = _surface(surface.BasisSurface(), face)
        distance = reals([-surface.OffsetValue() if base.scaling.flipped else surface.OffsetValue()])
        return _upon(base, "OFFSET_SURFACE", lambda records: f"{distance},.F.")
    if kind == GeomAbs_BezierSurface.value:
        return _spline(surface_block(GeomConvert.SurfaceToBSplineSurface_s(surface.Bezier())))
    return _spline(surface_block(surface.BSpline()))


def _spline(block: Block) -> Read:
    return Read(lambda records: records.place(block), size=len(block.text))


def _upon(base: Read, name: str, further: Entity) -> Read:
    """A surface that is made from a curve or from another surface."""
    return base._replace(entity=lambda records: records.add(f"{name}('',{base.entity(records)},{further(records)})"))


def _in_frame(name: str, frame: gp_Ax2 | gp_Ax3, *sizes: float) -> Entity:
    axes = frame.Location().Coord(), frame.Direction().Coord(), frame.XDirection().Coord()
    further = f",{reals(sizes)}" if sizes else ""
    return lambda records: records.add(f"{name}('',{placement(records, *axes)}{further})")


def _vector(records: Records, along: Coordinates, size: float = 1.0) -> str:
    return records.shared(f"VECTOR('',{records.direction(along)},{'1.' if size == 1 else reals([size])})")


def _line(records: Records, through: Coordinates, along: Coordinates, speed: float = 1.0) -> str:
    return records.add(f"LINE('',{records.point(through)},{_vector(records, along, speed)})")


def _turned(name: str, frame: gp_Ax3, *sizes: float) -> Read:
    entity = _in_frame(name, frame, *sizes)
    return Read(entity) if frame.Direct() else Read(entity, _MIRRORED_U)


def _revolved(curve: Adaptor3d_Curve, axis: gp_Ax1, face: TopoDS_Face) -> Read:
    if curve.GetType() in (GeomAbs_Circle, GeomAbs_Ellipse):
        # The whole conic may cross the axis, and then readers pick the wrong sheet. So only the arc is given.
        curve = GeomAdaptor_Curve(fitted(curve.Trim(*BRepTools.UVBounds_s(face)[2:], 1e-9)))
    origin, along = axis.Location().Coord(), axis.Direction().Coord()

    def line(records: Records) -> str:
        return records.add(f"AXIS1_PLACEMENT('',{records.point(origin)},{records.direction(along)})")

    return _upon(_curve(curve), "SURFACE_OF_REVOLUTION", line)


def _torus(torus: gp_Torus, face: TopoDS_Face) -> Read:
    frame, ring, tube = torus.Position(), torus.MajorRadius(), torus.MinorRadius()
    if ring >= tube:
        return _turned("TOROIDAL_SURFACE", frame, ring, tube)
    # STEP's torus may not cross its own axis.
    section = GeomAdaptor_Curve(Geom_ToroidalSurface(torus).UIso(0.0))
    return _revolved(section, gp_Ax1(frame.Location(), frame.XDirection().Crossed(frame.YDirection())), face)
