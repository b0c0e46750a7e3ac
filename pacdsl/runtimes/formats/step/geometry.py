"""OpenCASCADE's curves and surfaces as STEP entities (ISO 10303-42)."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from OCP.Adaptor3d import Adaptor3d_Curve, Adaptor3d_Surface
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface, Geom_ToroidalSurface
from OCP.Geom2d import Geom2d_BSplineCurve
from OCP.Geom2dAdaptor import Geom2dAdaptor_Curve
from OCP.GeomAbs import (
    GeomAbs_BezierSurface,
    GeomAbs_BSplineCurve,
    GeomAbs_Circle,
    GeomAbs_Cone,
    GeomAbs_Cylinder,
    GeomAbs_Ellipse,
    GeomAbs_Line,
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
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Face

from pacdsl.runtimes.formats.splines import as_spline, fitted
from pacdsl.runtimes.formats.step.syntax import Records, listed, logical, reals
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.explore import matrix_of

Coordinates = tuple[float, ...]
_LINE, _CIRCLE = GeomAbs_Line.value, GeomAbs_Circle.value
_PLANE, _CYLINDER = GeomAbs_Plane.value, GeomAbs_Cylinder.value


class Surface(NamedTuple):
    """STEP has only right-handed frames and widening cones, so its (u, v) is the kernel's scaled and shifted."""

    reference: str
    u_scale: float = 1.0
    v_scale: float = 1.0

    @property
    def flipped(self) -> bool:
        return self.u_scale * self.v_scale < 0

    def place(self, u: float, v: float) -> Coordinates:
        return (u if self.u_scale > 0 else math.tau - u), v * self.v_scale


class _Spline(NamedTuple):
    """`written` has a course's entity for each scaling of (u, v), since the faces that are copies can share it."""

    degree: int
    closed: bool
    poles: Floats
    spacing: str
    weights: str
    written: dict[Coordinates, str]


class Geometry:
    def __init__(self, records: Records) -> None:
        self._records = records
        self._add = records.add
        self._directions: dict[Coordinates, str] = {}
        self._splines: dict[Hashable, _Spline] = {}

    def point(self, at: Coordinates) -> str:
        return self._add(f"CARTESIAN_POINT('',({reals(at)}))")

    def direction(self, along: Coordinates) -> str:
        if along not in self._directions:
            self._directions[along] = self._add(f"DIRECTION('',({reals(along)}))")
        return self._directions[along]

    def frame(self, origin: Coordinates, z: Coordinates, x: Coordinates) -> str:
        return self._add(f"AXIS2_PLACEMENT_3D('',{self.point(origin)},{self.direction(z)},{self.direction(x)})")

    def curve(self, curve: Adaptor3d_Curve) -> str:
        """Writes a curve, which keeps the kernel's own parameter."""
        kind = curve.GetType().value
        if kind == _LINE:
            axis = curve.Line()
            return self._line(axis.Location().Coord(), axis.Direction().Coord())
        if kind == _CIRCLE:
            circle = curve.Circle()
            return self._add(f"CIRCLE('',{self._frame(circle.Position())},{reals([circle.Radius()])})")
        if kind == GeomAbs_Ellipse.value:
            ellipse = curve.Ellipse()
            radii = reals([ellipse.MajorRadius(), ellipse.MinorRadius()])
            return self._add(f"ELLIPSE('',{self._frame(ellipse.Position())},{radii})")
        if kind == GeomAbs_BSplineCurve.value and isinstance(curve, BRepAdaptor_Curve) and curve.Is3DCurve():
            spline = self._read(curve.Curve().Curve(), curve.Curve())
            matrix = matrix_of(TopLoc_Location(curve.Trsf()))
            return self._spline(spline, spline.poles @ matrix[:3, :3].T + matrix[:3, 3])
        spline = _spline_of(_opened(as_spline(curve), curve.FirstParameter(), curve.LastParameter()))
        return self._spline(spline, spline.poles)

    def _read(self, geometry: Hashable, curve: GeomAdaptor_Curve | Geom2dAdaptor_Curve) -> _Spline:
        """Moved copies of an edge share their curves, so each is read from the kernel once."""
        key = geometry, curve.FirstParameter(), curve.LastParameter()
        if key not in self._splines:
            self._splines[key] = _spline_of(_opened(curve.BSpline(), *key[1:]))
        return self._splines[key]

    def curve_on(self, surface: Surface, curve: Geom2dAdaptor_Curve) -> str | None:
        """An edge in a surface's (u, v). It is a help to readers, who work out any that is left out."""
        if curve.GetType() == GeomAbs_Line:
            line = curve.Line()
            du, dv = line.Direction().Coord()
            du, dv = du * surface.u_scale, dv * surface.v_scale
            speed = math.hypot(du, dv)
            flat = self._line(surface.place(*line.Location().Coord()), (du / speed, dv / speed), speed)
        elif curve.GetType() == GeomAbs_BSplineCurve:
            spline, key = self._read(curve.Curve(), curve), (surface.u_scale, surface.v_scale)
            if key not in spline.written:
                spline.written[key] = self._spline(spline, np.column_stack(surface.place(*spline.poles.T)))
            flat = spline.written[key]
        else:
            return None
        context = self._records.shared(
            "(GEOMETRIC_REPRESENTATION_CONTEXT(2)PARAMETRIC_REPRESENTATION_CONTEXT()REPRESENTATION_CONTEXT('',''))"
        )
        definition = self._add(f"DEFINITIONAL_REPRESENTATION('',({flat}),{context})")
        return self._add(f"PCURVE('',{surface.reference},{definition})")

    def surface(self, surface: Adaptor3d_Surface, face: TopoDS_Face) -> Surface:
        kind = surface.GetType().value
        if kind == _PLANE:
            frame = surface.Plane().Position()
            return Surface(self._add(f"PLANE('',{self._frame(frame)})"), 1.0, 1.0 if frame.Direct() else -1.0)
        if kind == _CYLINDER:
            cylinder = surface.Cylinder()
            return self._turned("CYLINDRICAL", cylinder.Position(), [cylinder.Radius()])
        if kind == GeomAbs_Cone.value:
            cone = surface.Cone()
            frame, angle = cone.Position(), cone.SemiAngle()
            if angle < 0:
                frame.ZReverse()
            written = self._turned("CONICAL", frame, [cone.RefRadius(), abs(angle)])
            return written._replace(v_scale=math.copysign(math.cos(angle), angle))
        if kind == GeomAbs_Sphere.value:
            sphere = surface.Sphere()
            return self._turned("SPHERICAL", sphere.Position(), [sphere.Radius()])
        if kind == GeomAbs_Torus.value:
            return self._torus(surface.Torus(), face)
        if kind == GeomAbs_SurfaceOfExtrusion.value:
            profile, along = self.curve(surface.BasisCurve()), self._vector(surface.Direction().Coord())
            return Surface(self._add(f"SURFACE_OF_LINEAR_EXTRUSION('',{profile},{along})"))
        if kind == GeomAbs_SurfaceOfRevolution.value:
            return self._revolved(surface.BasisCurve(), surface.AxeOfRevolution(), face)
        if kind == GeomAbs_OffsetSurface.value:
            base = self.surface(surface.BasisSurface(), face)
            distance = reals([-surface.OffsetValue() if base.flipped else surface.OffsetValue()])
            return base._replace(reference=self._add(f"OFFSET_SURFACE('',{base.reference},{distance},.F.)"))
        if kind == GeomAbs_BezierSurface.value:
            return Surface(self._patch(GeomConvert.SurfaceToBSplineSurface_s(surface.Bezier())))
        return Surface(self._patch(surface.BSpline()))

    def _frame(self, frame: gp_Ax2 | gp_Ax3) -> str:
        return self.frame(frame.Location().Coord(), frame.Direction().Coord(), frame.XDirection().Coord())

    def _vector(self, along: Coordinates, size: float = 1.0) -> str:
        return self._records.shared(f"VECTOR('',{self.direction(along)},{reals([size])})")

    def _line(self, through: Coordinates, along: Coordinates, speed: float = 1.0) -> str:
        return self._add(f"LINE('',{self.point(through)},{self._vector(along, speed)})")

    def _turned(self, name: str, frame: gp_Ax3, sizes: list[float]) -> Surface:
        reference = self._add(f"{name}_SURFACE('',{self._frame(frame)},{reals(sizes)})")
        return Surface(reference, 1.0 if frame.Direct() else -1.0)

    def _revolved(self, curve: Adaptor3d_Curve, axis: gp_Ax1, face: TopoDS_Face) -> Surface:
        if curve.GetType() in (GeomAbs_Circle, GeomAbs_Ellipse):
            # The whole conic may cross the axis, and then readers pick the wrong sheet. So only the arc is given.
            curve = GeomAdaptor_Curve(fitted(curve.Trim(*BRepTools.UVBounds_s(face)[2:], 1e-9)))
        profile = self.curve(curve)
        origin, along = self.point(axis.Location().Coord()), self.direction(axis.Direction().Coord())
        placement = self._add(f"AXIS1_PLACEMENT('',{origin},{along})")
        return Surface(self._add(f"SURFACE_OF_REVOLUTION('',{profile},{placement})"))

    def _torus(self, torus: gp_Torus, face: TopoDS_Face) -> Surface:
        frame, ring, tube = torus.Position(), torus.MajorRadius(), torus.MinorRadius()
        if ring >= tube:
            return self._turned("TOROIDAL", frame, [ring, tube])
        # STEP's torus may not cross its own axis.
        section = GeomAdaptor_Curve(Geom_ToroidalSurface(torus).UIso(0.0))
        return self._revolved(section, gp_Ax1(frame.Location(), frame.XDirection().Crossed(frame.YDirection())), face)

    def _spline(self, spline: _Spline, poles: Floats) -> str:
        form = f"{spline.degree},{self._records.add_points(poles.tolist())},.UNSPECIFIED.,{logical(spline.closed)},.F."
        if not spline.weights:
            return self._add(f"B_SPLINE_CURVE_WITH_KNOTS('',{form},{spline.spacing})")
        return self._add(
            f"(BOUNDED_CURVE()B_SPLINE_CURVE({form})B_SPLINE_CURVE_WITH_KNOTS({spline.spacing})CURVE()"
            f"GEOMETRIC_REPRESENTATION_ITEM()RATIONAL_B_SPLINE_CURVE({spline.weights})REPRESENTATION_ITEM(''))"
        )

    def _patch(self, patch: Geom_BSplineSurface) -> str:
        closed = f"{logical(patch.IsUClosed())},{logical(patch.IsVClosed())}"
        if patch.IsUPeriodic() or patch.IsVPeriodic():
            patch = patch.Copy()
            patch.SetUNotPeriodic()
            patch.SetVNotPeriodic()
        rows, columns = _count(patch.NbUPoles()), _count(patch.NbVPoles())
        grid = ([list(patch.Pole(row, column).Coord()) for column in columns] for row in rows)
        poles = listed(map(self._records.add_points, grid))
        form = f"{patch.UDegree()},{patch.VDegree()},{poles},.UNSPECIFIED.,{closed},.F."
        us, vs = _count(patch.NbUKnots()), _count(patch.NbVKnots())
        spacing = (
            f"{_integers(map(patch.UMultiplicity, us))},{_integers(map(patch.VMultiplicity, vs))},"
            f"{_numbers(map(patch.UKnot, us))},{_numbers(map(patch.VKnot, vs))},.UNSPECIFIED."
        )
        if not (patch.IsURational() or patch.IsVRational()):
            return self._add(f"B_SPLINE_SURFACE_WITH_KNOTS('',{form},{spacing})")
        weights = listed(_numbers(patch.Weight(row, column) for column in columns) for row in rows)
        return self._add(
            f"(BOUNDED_SURFACE()B_SPLINE_SURFACE({form})B_SPLINE_SURFACE_WITH_KNOTS({spacing})"
            f"GEOMETRIC_REPRESENTATION_ITEM()RATIONAL_B_SPLINE_SURFACE({weights})REPRESENTATION_ITEM('')SURFACE())"
        )


def _spline_of(spline: Geom_BSplineCurve | Geom2d_BSplineCurve) -> _Spline:
    knots, poles = _count(spline.NbKnots()), _count(spline.NbPoles())
    return _Spline(
        spline.Degree(),
        spline.IsClosed(),
        np.array([spline.Pole(index).Coord() for index in poles]),
        f"{_integers(map(spline.Multiplicity, knots))},{_numbers(map(spline.Knot, knots))},.UNSPECIFIED.",
        _numbers(map(spline.Weight, poles)) if spline.IsRational() else "",
        {},
    )


def _opened(spline: Geom_BSplineCurve, first: float, last: float) -> Geom_BSplineCurve:
    """STEP has no periodic splines."""
    if spline.IsPeriodic():
        spline = spline.Copy()
        spline.Segment(first, min(last, first + spline.Period()))
    return spline


def _count(last: int) -> range:
    return range(1, last + 1)


def _integers(values: Iterable[int]) -> str:
    return listed(map(str, values))


def _numbers(values: Iterable[float]) -> str:
    return listed(reals(values).split(","))
