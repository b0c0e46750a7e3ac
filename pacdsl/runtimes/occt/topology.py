"""OpenCASCADE's faces and edges as the `BrepFace` and `BrepEdge` of `kernel.topology`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import atan2, dist, hypot

import numpy as np
from OCP.BOPTools import BOPTools_AlgoTools3D
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepLProp import BRepLProp_SLProps
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.Extrema import Extrema_ExtPC
from OCP.GeomAbs import (
    GeomAbs_BSplineSurface,
    GeomAbs_Circle,
    GeomAbs_Cone,
    GeomAbs_Line,
    GeomAbs_OffsetSurface,
    GeomAbs_Plane,
    GeomAbs_Torus,
)
from OCP.gp import gp_Dir, gp_Lin, gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.IntCurvesFace import IntCurvesFace_Intersector
from OCP.IntTools import IntTools_Context
from OCP.ShapeAnalysis import ShapeAnalysis_Surface
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_IN, TopAbs_INTERNAL, TopAbs_OUT, TopAbs_REVERSED, TopAbs_VERTEX
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape
from OCP.TopTools import TopTools_IndexedDataMapOfShapeListOfShape, TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.compiler.vectors import cross, dot, scaled, subtract
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.boxes import Box
from pacdsl.runtimes.geometry.vectors import AXES, across, unit
from pacdsl.runtimes.kernel.topology import Gap, Joint, Topology
from pacdsl.runtimes.occt.analytic import analytic_curve, analytic_surface, normal_at, parameters_near, within_range
from pacdsl.runtimes.occt.bounds import loose_bounds, reach_along, tight_bounds
from pacdsl.runtimes.occt.continued import ContinuedSurface
from pacdsl.runtimes.occt.distance import nearest_point, surface_gap
from pacdsl.runtimes.occt.explore import distinct, indexed, real_edges, uses
from pacdsl.runtimes.occt.knots import curve_knots, spread
from pacdsl.runtimes.occt.mass import curve_length, mass_of
from pacdsl.runtimes.occt.memo import remembered, unplaced
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.spline_search import SplineSearch

_INTERNAL = TopAbs_INTERNAL.value


def describe(shape: TopoDS_Shape) -> Topology:
    return OcctTopology(shape)


class OcctTopology(Topology):
    def __init__(self, shape: TopoDS_Shape) -> None:
        super().__init__()
        self._shape = shape

    @cached_property
    def brep_faces(self) -> Sequence[OcctFace]:
        faces = distinct(self._shape, TopAbs_FACE)
        return [OcctFace(TopoDS.Face_s(face), self, index) for index, face in enumerate(faces)]

    @property
    def brep_edges(self) -> Sequence[OcctEdge]:
        return self.links[0]

    @cached_property
    def crowded(self) -> bool:
        # Each edge is listed at a vertex once for each of its two faces.
        found = TopTools_IndexedDataMapOfShapeListOfShape()
        TopExp.MapShapesAndAncestors_s(self._shape, TopAbs_VERTEX, TopAbs_EDGE, found)
        return any(found.FindFromIndex(index).Extent() > 6 for index in range(1, found.Extent() + 1))

    @cached_property
    def links(self) -> tuple[list[OcctEdge], list[list[int]]]:
        """The B-rep edges, and those of each B-rep face."""
        vertices, edges = indexed(self._shape, TopAbs_VERTEX), indexed(self._shape, TopAbs_EDGE)
        brep_edges = [OcctEdge(edge, vertices) for edge in real_edges(self._shape)]
        numbers = {edges.FindIndex(brep_edge.shape): number for number, brep_edge in enumerate(brep_edges)}
        borders: list[list[int]] = [[] for _ in self.brep_faces]
        for index, brep_face in enumerate(self.brep_faces):
            for edge in uses(brep_face.shape, TopAbs_EDGE):
                if (number := numbers.get(edges.FindIndex(edge))) is not None:
                    borders[index].append(number)
                    times = 2 if int(edge.Orientation()) == _INTERNAL else 1
                    brep_edges[number].brep_faces += [index] * times
                    brep_edges[number].uses += [(edge, brep_face)] * times
        return brep_edges, borders


class _OcctEntity:
    def __init__(self, shape: TopoDS_Shape) -> None:
        self.shape = shape

    @cached_property
    def box(self) -> Box:
        return loose_bounds(self.shape)

    @cached_property
    def _bounds(self) -> Box:
        return tight_bounds(self.shape)

    def reach(self, direction: Vec) -> tuple[float, float]:
        if direction in AXES or scaled(direction, -1) in AXES:
            one, other = (dot(corner, direction) for corner in self._bounds)
            return min(one, other), max(one, other)
        return reach_along(self.shape, direction)

    def nearest(self, point: Vec) -> Vec:
        return nearest_point(self.shape, point)


class OcctFace(_OcctEntity):
    def __init__(self, face: TopoDS_Face, owner: OcctTopology, index: int) -> None:
        super().__init__(face)
        self.flipped: bool = face.Orientation() == TopAbs_REVERSED
        self._owner = owner
        self._index = index

    @property
    def brep_edges(self) -> Sequence[int]:
        return self._owner.links[1][self._index]

    @cached_property
    def surface(self) -> BRepAdaptor_Surface:
        return BRepAdaptor_Surface(self.shape)

    @cached_property
    def box(self) -> Box:
        return _face_box(self.shape)

    @cached_property
    def analytic(self) -> Analytic:
        return _analytic_surface(self.shape, self.flipped)

    @cached_property
    def flat_normal(self) -> Vec | None:
        """The outward normal, if the face is stored as a plane."""
        surface = BRepAdaptor_Surface(self.shape, False)
        return normal_at(surface, self.flipped, 0.0, 0.0)[1] if surface.GetType() == GeomAbs_Plane else None

    @property
    def hollow(self) -> bool:
        return _is_hollow(unplaced(self.shape), self.flipped)

    @cached_property
    def area(self) -> float:
        return mass_of(self.shape, 2).area

    @cached_property
    def point(self) -> Vec:
        found = gp_Pnt()
        if BOPTools_AlgoTools3D.PointInFace_s(self.shape, found, gp_Pnt2d(), IntTools_Context()):
            return self.nearest(self._at(0.5, 0.5)[1])
        return _vec(found)

    @cached_property
    def samples(self) -> Sequence[Vec]:
        fractions = (0.11, 0.37, 0.62, 0.88)
        grid = (self._at(u, v) for u in fractions for v in fractions)
        return [self.point, *(point for uv, point in grid if self._classifier.Perform(uv) == TopAbs_IN)]

    def touches(self, point: Vec, tolerance: float) -> bool:
        if self._search:
            return any(self._holds(gp_Pnt2d(*place)) for place in self._search.places_of(point, tolerance))
        uv = self.parameters(point)
        return dist(self.surface.Value(*uv.Coord()).Coord(), point) <= tolerance and self._holds(uv)

    def _holds(self, place: gp_Pnt2d) -> bool:
        (u, v), surface = place.Coord(), self.surface
        in_u = surface.FirstUParameter() <= u <= surface.LastUParameter()
        if in_u and surface.FirstVParameter() <= v <= surface.LastVParameter() and self._is_whole:
            return True
        return bool(self._classifier.Perform(place) != TopAbs_OUT)

    @cached_property
    def _is_whole(self) -> bool:
        return fills_its_range(self.shape)

    def foot(self, point: Vec) -> tuple[Vec, Vec]:
        u, v = self.parameters(point).Coord()
        return normal_at(self.surface, self.flipped, u, v)

    def continued_foot(self, point: Vec) -> tuple[Vec, Vec]:
        u, v = self.parameters(point).Coord()
        foot, normal = normal_at(self.surface, self.flipped, u, v)
        if hypot(*across(subtract(point, foot), normal)) < TOUCHING:
            return foot, normal
        return self._continued.foot(point, u, v) or (foot, normal)

    @cached_property
    def _continued(self) -> ContinuedSurface:
        return ContinuedSurface(self.shape, self.flipped)

    def gap(self, other: OcctFace) -> Gap:
        return surface_gap(self.shape, other.shape, lambda _: None)

    def crossings(self, start: Vec, direction: Vec) -> list[tuple[float, Vec]]:
        found = self._intersector
        found.Perform(gp_Lin(gp_Pnt(*start), gp_Dir(*direction)), -1e10, 1e10)
        return [
            (found.WParameter(at), normal_at(self.surface, self.flipped, found.UParameter(at), found.VParameter(at))[1])
            for at in range(1, found.NbPnt() + 1)
        ]

    def parameters(self, point: Vec) -> gp_Pnt2d:
        target = gp_Pnt(*point)
        kind = self.surface.GetType()
        if kind in (GeomAbs_Cone, GeomAbs_Torus):
            return gp_Pnt2d(*parameters_near(self.surface, target))
        if self._search:
            return gp_Pnt2d(*self._search.nearest(point))
        return within_range(self.surface, self._projector.ValueOfUV(target, 1e-7))

    @cached_property
    def _search(self) -> SplineSearch | None:
        return SplineSearch(self.surface) if self.surface.GetType() == GeomAbs_BSplineSurface else None

    def _at(self, u: float, v: float) -> tuple[gp_Pnt2d, Vec]:
        surface = self.surface
        u = surface.FirstUParameter() * (1 - u) + surface.LastUParameter() * u
        v = surface.FirstVParameter() * (1 - v) + surface.LastVParameter() * v
        return gp_Pnt2d(u, v), _vec(surface.Value(u, v))

    @cached_property
    def _classifier(self) -> BRepTopAdaptor_FClass2d:
        return BRepTopAdaptor_FClass2d(self.shape, 1e-7)

    @cached_property
    def _projector(self) -> ShapeAnalysis_Surface:
        return ShapeAnalysis_Surface(BRep_Tool.Surface_s(self.shape))

    @cached_property
    def _intersector(self) -> IntCurvesFace_Intersector:
        # Without its allowance for the edges' tolerance, which throws on a face that has a pole.
        return IntCurvesFace_Intersector(self.shape, 1e-7, True, False)


class OcctEdge(_OcctEntity):
    def __init__(self, edge: TopoDS_Edge, vertices: TopTools_IndexedMapOfShape) -> None:
        super().__init__(edge)
        self.brep_faces: list[int] = []
        self.uses: list[tuple[TopoDS_Shape, OcctFace]] = []
        self._vertices = vertices
        self._courses: dict[int, BRepAdaptor_Curve2d] = {}

    @cached_property
    def _curve(self) -> BRepAdaptor_Curve:
        return BRepAdaptor_Curve(self.shape)

    @cached_property
    def analytic(self) -> Analytic:
        return _analytic_curve(self.shape)

    @cached_property
    def length(self) -> float:
        return curve_length(self._curve)

    @cached_property
    def point(self) -> Vec:
        # Not halfway: that is where the edges of a symmetrical part cross.
        return _vec(self._curve.Value(self._parameter(0.47)))

    @cached_property
    def samples(self) -> Sequence[Vec]:
        least = 4 if self._curve.GetType() in (GeomAbs_Line, GeomAbs_Circle) else 8
        return [_vec(self._curve.Value(at)) for at in spread(curve_knots(self._curve), 2, least + 1)]

    @cached_property
    def vertices(self) -> tuple[int, int]:
        number = self._vertices.FindIndex
        return number(TopExp.FirstVertex_s(self.shape)), number(TopExp.LastVertex_s(self.shape))

    @cached_property
    def ends(self) -> Sequence[tuple[int, Vec]]:
        return [(self.vertices[0], self._along(0.0)[1]), (self.vertices[1], scaled(self._along(1.0)[1], -1))]

    @property
    def fair(self) -> bool:
        return all(_agree(*(self._bend(side, at) for side in (0, 1))) for at in (0.2, 0.5, 0.8))

    def touches(self, point: Vec, tolerance: float) -> bool:
        if min(dist(self._along(end)[0], point) for end in (0.0, 1.0)) <= tolerance:
            return True
        # One knot interval at a time, or the search can settle on the wrong turn of a helix.
        target = gp_Pnt(*point)
        for start, end in self._stretches_near(point, tolerance):
            feet = Extrema_ExtPC(target, self._curve, start, end)
            if feet.IsDone() and any(feet.SquareDistance(at + 1) <= tolerance**2 for at in range(feet.NbExt())):
                return True
        return False

    def _stretches_near(self, point: Vec, tolerance: float) -> list[tuple[float, float]]:
        knots = self._knots
        if len(knots) <= 3:
            return [(knots[0], knots[-1])]
        away = np.linalg.norm(self._knot_points - point, axis=1)
        chords = np.linalg.norm(np.diff(self._knot_points, axis=0), axis=1)
        near = np.flatnonzero(away[:-1] + away[1:] <= 2 * (chords + tolerance)).tolist()
        return [(knots[max(at - 1, 0)], knots[min(at + 2, len(knots) - 1)]) for at in near]

    @cached_property
    def _knots(self) -> list[float]:
        knots = curve_knots(self._curve)
        return spread(knots, 2, 4) if len(knots) > 2 else knots

    @cached_property
    def _knot_points(self) -> Floats:
        return np.array([self._curve.Value(at).Coord() for at in self._knots])

    def joint(self, fraction: float) -> Joint:
        point, tangent = self._along(fraction)
        if self.uses[0][0].Orientation() == TopAbs_REVERSED:
            tangent = scaled(tangent, -1)
        normals = [
            brep_face.flat_normal or normal_at(brep_face.surface, brep_face.flipped, *self._uv(side, fraction))[1]
            for side, (_, brep_face) in enumerate(self.uses[:2])
        ]
        one, other = normals[0], normals[-1]
        return Joint(point, tangent, (one, other), atan2(dot(cross(one, other), tangent), dot(one, other)))

    @cached_property
    def _range(self) -> tuple[float, float]:
        return self._curve.FirstParameter(), self._curve.LastParameter()

    def _parameter(self, fraction: float) -> float:
        return self._range[0] * (1 - fraction) + self._range[1] * fraction

    def _along(self, fraction: float) -> tuple[Vec, Vec]:
        point, tangent = gp_Pnt(), gp_Vec()
        self._curve.D1(self._parameter(fraction), point, tangent)
        return point.Coord(), unit(tangent.Coord())

    def _uv(self, side: int, fraction: float) -> tuple[float, float]:
        if side not in self._courses:
            edge, brep_face = self.uses[side]
            self._courses[side] = BRepAdaptor_Curve2d(TopoDS.Edge_s(edge), brep_face.shape)
        u, v = self._courses[side].Value(self._parameter(fraction)).Coord()
        return u, v

    def _bend(self, side: int, fraction: float) -> float:
        brep_face = self.uses[side][1]
        local = BRepLProp_SLProps(brep_face.surface, *self._uv(side, fraction), 2, 1e-9)
        return float(local.MeanCurvature()) * (-1 if brep_face.flipped else 1) if local.IsCurvatureDefined() else 0.0


_face_box = remembered()(loose_bounds)


@remembered()
def _analytic_surface(face: TopoDS_Shape, flipped: bool) -> Analytic:
    return analytic_surface(BRepAdaptor_Surface(TopoDS.Face(face)), flipped)


@remembered()
def _analytic_curve(edge: TopoDS_Shape) -> Analytic:
    return analytic_curve(BRepAdaptor_Curve(TopoDS.Edge(edge)))


@remembered()
def _is_hollow(face: TopoDS_Shape, flipped: bool) -> bool:
    surface = BRepAdaptor_Surface(TopoDS.Face(face), False)
    if surface.GetType() == GeomAbs_OffsetSurface:
        surface = surface.BasisSurface()
    kind = surface.GetType()
    # Only a rational spline can be exactly round.
    if kind == GeomAbs_Plane or (kind == GeomAbs_BSplineSurface and not surface.IsURational() | surface.IsVRational()):
        return False
    return _analytic_surface(face, flipped).concave


def _agree(one: float, other: float) -> bool:
    return abs(one - other) <= 0.02 * max(abs(one), abs(other)) + 1e-9


def _vec(point: gp_Pnt) -> Vec:
    x, y, z = point.Coord()
    return x, y, z
