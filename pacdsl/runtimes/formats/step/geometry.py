"""OpenCASCADE's curves and surfaces as STEP entities (ISO 10303-42)."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from OCP.Adaptor3d import Adaptor3d_Curve, Adaptor3d_Surface
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.BRepTools import BRepTools
from OCP.Geom import Geom_BSplineCurve, Geom_BSplineSurface, Geom_Curve, Geom_ToroidalSurface
from OCP.Geom2d import Geom2d_BSplineCurve, Geom2d_Curve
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
from pacdsl.runtimes.formats.step.syntax import Block, Draft, Records, listed, logical, reals, single
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.occt.explore import matrix_of
from pacdsl.runtimes.occt.memo import remembered_by_value

Coordinates = tuple[float, ...]
_LINE, _CIRCLE, _SPLINE = GeomAbs_Line.value, GeomAbs_Circle.value, GeomAbs_BSplineCurve.value
_PLANE, _CYLINDER = GeomAbs_Plane.value, GeomAbs_Cylinder.value
_FLAT_CONTEXT = single(
    "(GEOMETRIC_REPRESENTATION_CONTEXT(2)PARAMETRIC_REPRESENTATION_CONTEXT()REPRESENTATION_CONTEXT('',''))"
)


class Scaling(NamedTuple):
    """STEP has only right-handed frames and widening cones, so its (u, v) is the kernel's scaled and shifted."""

    u: float = 1.0
    v: float = 1.0

    @property
    def flipped(self) -> bool:
        return self.u * self.v < 0

    def place(self, u: float, v: float) -> Coordinates:
        return (u if self.u > 0 else math.tau - u), v * self.v


class Surface(NamedTuple):
    reference: str
    scaling: Scaling = Scaling()


class _Spline(NamedTuple):
    degree: int
    closed: bool
    poles: Floats
    spacing: str
    weights: str


def point(records: Records | Draft, at: Coordinates) -> str:
    return records.add(f"CARTESIAN_POINT('',({reals(at)}))")


def placement(records: Records | Draft, origin: Coordinates, z: Coordinates, x: Coordinates) -> str:
    axes = f"{records.share(_direction(z))},{records.share(_direction(x))}"
    return records.add(f"AXIS2_PLACEMENT_3D('',{point(records, origin)},{axes})")


@lru_cache(maxsize=4096)
def _direction(along: Coordinates) -> Block:
    # The two zeros are one key, so they must give one text.
    return single(f"DIRECTION('',({reals([part + 0.0 for part in along])}))")


@lru_cache(maxsize=4096)
def _vector(along: Coordinates, size: float) -> Block:
    draft = Draft()
    draft.add(f"VECTOR('',{draft.share(_direction(along))},{reals([size])})")
    return draft.block()


@remembered_by_value(lambda spline: 3 * spline.poles.nbytes)
def _read(curve: Geom_Curve, first: float, last: float) -> _Spline:
    """Moved copies of an edge share their curve, so it is read from the kernel once."""
    return _spline_of(_opened(GeomAdaptor_Curve(curve).BSpline(), first, last))


@remembered_by_value(lambda block: len(block.text))
def _flat_spline(curve: Geom2d_Curve, first: float, last: float, scaling: Scaling) -> Block:
    spline, draft = _spline_of(_opened(Geom2dAdaptor_Curve(curve).BSpline(), first, last)), Draft()
    Geometry(draft).spline(spline, np.column_stack(scaling.place(*spline.poles.T)))
    return draft.block()


class Geometry:
    """Adds curves and surfaces to a draft. The entity of each is the last that it adds."""

    def __init__(self, records: Draft) -> None:
        self._records = records
        self._add = records.add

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
        if kind == _SPLINE and isinstance(curve, BRepAdaptor_Curve) and curve.Is3DCurve():
            spline = _read(curve.Curve().Curve(), curve.FirstParameter(), curve.LastParameter())
            matrix = matrix_of(TopLoc_Location(curve.Trsf()))
            return self.spline(spline, spline.poles @ matrix[:3, :3].T + matrix[:3, 3])
        spline = _spline_of(_opened(as_spline(curve), curve.FirstParameter(), curve.LastParameter()))
        return self.spline(spline, spline.poles)

    def curve_on(self, surface: Surface, curve: Geom2dAdaptor_Curve) -> str | None:
        """An edge in a surface's (u, v). It is a help to readers, who work out any that is left out."""
        kind, scaling = curve.GetType().value, surface.scaling
        if kind == _LINE:
            line = curve.Line()
            du, dv = line.Direction().Coord()
            du, dv = du * scaling.u, dv * scaling.v
            speed = math.hypot(du, dv)
            flat = self._line(scaling.place(*line.Location().Coord()), (du / speed, dv / speed), speed)
        elif kind == _SPLINE:
            flat = self._records.share(
                _flat_spline(curve.Curve(), curve.FirstParameter(), curve.LastParameter(), scaling)
            )
        else:
            return None
        definition = self._add(f"DEFINITIONAL_REPRESENTATION('',({flat}),{self._records.share(_FLAT_CONTEXT)})")
        return self._add(f"PCURVE('',{surface.reference},{definition})")

    def surface(self, surface: Adaptor3d_Surface, face: TopoDS_Face) -> Surface:
        kind = surface.GetType().value
        if kind == _PLANE:
            frame = surface.Plane().Position()
            return Surface(self._add(f"PLANE('',{self._frame(frame)})"), Scaling(1.0, 1.0 if frame.Direct() else -1.0))
        if kind == _CYLINDER:
            cylinder = surface.Cylinder()
            return self._turned("CYLINDRICAL", cylinder.Position(), [cylinder.Radius()])
        if kind == GeomAbs_Cone.value:
            cone = surface.Cone()
            frame, angle = cone.Position(), cone.SemiAngle()
            if angle < 0:
                frame.ZReverse()
            written = self._turned("CONICAL", frame, [cone.RefRadius(), abs(angle)])
            return written._replace(scaling=Scaling(written.scaling.u, math.copysign(math.cos(angle), angle)))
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
            distance = reals([-surface.OffsetValue() if base.scaling.flipped else surface.OffsetValue()])
            return base._replace(reference=self._add(f"OFFSET_SURFACE('',{base.reference},{distance},.F.)"))
        if kind == GeomAbs_BezierSurface.value:
            return Surface(self._patch(GeomConvert.SurfaceToBSplineSurface_s(surface.Bezier())))
        return Surface(self._patch(surface.BSpline()))

    def _frame(self, frame: gp_Ax2 | gp_Ax3) -> str:
        return placement(self._records, frame.Location().Coord(), frame.Direction().Coord(), frame.XDirection().Coord())

    def _vector(self, along: Coordinates, size: float = 1.0) -> str:
        return self._records.share(_vector(along, size))

    def _line(self, through: Coordinates, along: Coordinates, speed: float = 1.0) -> str:
        return self._add(f"LINE('',{point(self._records, through)},{self._vector(along, speed)})")

    def _turned(self, name: str, frame: gp_Ax3, sizes: list[float]) -> Surface:
        reference = self._add(f"{name}_SURFACE('',{self._frame(frame)},{reals(sizes)})")
        return Surface(reference, Scaling(1.0 if frame.Direct() else -1.0))

    def _revolved(self, curve: Adaptor3d_Curve, axis: gp_Ax1, face: TopoDS_Face) -> Surface:
        if curve.GetType() in (GeomAbs_Circle, GeomAbs_Ellipse):
            # The whole conic may cross the axis, and then readers pick the wrong sheet. So only the arc is given.
            curve = GeomAdaptor_Curve(fitted(curve.Trim(*BRepTools.UVBounds_s(face)[2:], 1e-9)))
        profile = self.curve(curve)
        origin, along = (
            point(self._records, axis.Location().Coord()),
            self._records.share(_direction(axis.Direction().Coord())),
        )
        line = self._add(f"AXIS1_PLACEMENT('',{origin},{along})")
        return Surface(self._add(f"SURFACE_OF_REVOLUTION('',{profile},{line})"))

    def _torus(self, torus: gp_Torus, face: TopoDS_Face) -> Surface:
        frame, ring, tube = torus.Position(), torus.MajorRadius(), torus.MinorRadius()
        if ring >= tube:
            return self._turned("TOROIDAL", frame, [ring, tube])
        # STEP's torus may not cross its own axis.
        section = GeomAdaptor_Curve(Geom_ToroidalSurface(torus).UIso(0.0))
        return self._revolved(section, gp_Ax1(frame.Location(), frame.XDirection().Crossed(frame.YDirection())), face)

    def spline(self, spline: _Spline, poles: Floats) -> str:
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
