"""A face of a boolean's target, as a tool that stays clear of its edges sees it."""

from __future__ import annotations

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np
from OCP.Bnd import Bnd_Box2d
from OCP.BndLib import BndLib_Add2dCurve
from OCP.BOPTools import BOPTools_AlgoTools2D
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeFace
from OCP.BRepTools import BRepTools
from OCP.BRepTopAdaptor import BRepTopAdaptor_FClass2d
from OCP.ElSLib import ElSLib
from OCP.Geom import Geom_RectangularTrimmedSurface, Geom_Surface
from OCP.Geom2d import Geom2d_Curve
from OCP.GeomAbs import GeomAbs_SurfaceOfRevolution
from OCP.gp import gp_Ax1, gp_Ax3, gp_Dir, gp_Dir2d, gp_Lin2d, gp_Pnt, gp_Pnt2d, gp_Sphere, gp_Vec2d
from OCP.IntTools import IntTools_Context
from OCP.TopAbs import TopAbs_FORWARD, TopAbs_IN, TopAbs_REVERSED, TopAbs_VERTEX, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY
from pacdsl.compiler.vectors import cross, dot, subtract
from pacdsl.runtimes.cadquery.boolean.courses import course_on_sphere
from pacdsl.runtimes.geometry.analytic import FREEFORM, Analytic
from pacdsl.runtimes.geometry.arrays import Floats, Ints, as_vec, norms, unit
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.geometry.vectors import across
from pacdsl.runtimes.occt.analytic import normal_at, stored_surface
from pacdsl.runtimes.occt.bounds import boxes_meet, loose_boxes
from pacdsl.runtimes.occt.explore import filled, uses
from pacdsl.runtimes.occt.knots import spread, surface_knots
from pacdsl.runtimes.occt.quadrature import fills_its_range
from pacdsl.runtimes.occt.surface_points import lattice, on_grid

Place = tuple[float, float]
TURNED = ("cylinder", "cone", "sphere", "torus", "revolution")
# As many points of an edge as the kernel's own check compares with its face.
_CHECKED_POINTS = 23


class Anchor(NamedTuple):
    """A point of a loop, with the surface's outward normal there, and its (u, v) on the blank."""

    point: Vec
    normal: Vec
    place: Place

    def moved(self, matrix: Floats) -> Anchor:
        turn = matrix[:3, :3]
        return Anchor(as_vec(turn @ self.point + matrix[:3, 3]), as_vec(turn @ self.normal), self.place)


class Survey(NamedTuple):
    """Samples of a surface. Every point of it lies within the reach of one of them. The normals ignore orientation."""

    places: Floats
    points: Floats
    normals: Floats
    reaches: Floats

    @staticmethod
    def of(face: TopoDS_Shape) -> Survey:
        surface = BRepAdaptor_Surface(TopoDS.Face(face))
        return Survey._over(surface, *(np.array(spread(knots, 2, 48)) for knots in surface_knots(surface)))

    def closer(self, surface: BRepAdaptor_Surface, rows: Ints) -> Survey:
        """A finer survey of the part of the surface that these samples stand for."""
        stations = []
        for axis in (0, 1):
            every = np.unique(self.places[:, axis])
            chosen = np.searchsorted(every, self.places[rows, axis])
            low, high = every[max(chosen.min() - 1, 0)], every[min(chosen.max() + 1, len(every) - 1)]
            stations.append(np.linspace(float(low), float(high), 40))
        return Survey._over(surface, *stations)

    @staticmethod
    def _over(surface: BRepAdaptor_Surface, us: Floats, vs: Floats) -> Survey:
        points, normals = on_grid(surface, us, vs)
        steps = np.gradient(points.reshape(len(us), len(vs), 3), axis=(0, 1))
        return Survey(lattice(us, vs), points, unit(normals), 0.75 * (norms(steps[0]) + norms(steps[1])).ravel())

    def seen_from(self, placement: Floats) -> Survey:
        turn = placement[:3, :3]
        return self._replace(points=(self.points - placement[:3, 3]) @ turn, normals=self.normals @ turn)


class Host:
    def __init__(self, face: TopoDS_Shape) -> None:
        self.face = TopoDS.Face(face)
        self._adaptor = BRepAdaptor_Surface(self.face, False)
        self._flipped = face.Orientation() == TopAbs_REVERSED
        self.form = stored_surface(face)
        self.kind: str = self.form.kind
        if self._adaptor.GetType() == GeomAbs_SurfaceOfRevolution:
            line = self._adaptor.AxeOfRevolution()
            self.kind, self.form = "revolution", Analytic("freeform", line.Location().Coord(), line.Direction().Coord())

    @cached_property
    def _range(self) -> tuple[float, float, float, float]:
        first_u, last_u, first_v, last_v = BRepTools.UVBounds_s(self.face)
        return first_u, last_u, first_v, last_v

    @cached_property
    def _surface(self) -> Geom_Surface:
        surface = BRep_Tool.Surface_s(self.face)
        return surface.BasisSurface() if isinstance(surface, Geom_RectangularTrimmedSurface) else surface.Copy()

    @cached_property
    def _classifier(self) -> BRepTopAdaptor_FClass2d:
        return BRepTopAdaptor_FClass2d(self.face, 1e-7)

    @cached_property
    def _context(self) -> IntTools_Context:
        return IntTools_Context()

    def survey(self, blank: TopoDS_Shape) -> Survey:
        """The survey of one of this face's blanks. A surface that has no axis has the same blank for every tool."""
        return Survey.of(blank) if self.kind in TURNED else self._survey

    @cached_property
    def _survey(self) -> Survey:
        return Survey.of(self.face)

    def lies_beside(self, hull: Hull) -> bool:
        """Whether the hull, which is clear of the face's edges, certainly passes it by."""
        if self.kind in ("cylinder", "cone", "torus", "sphere"):
            arms, axis = hull.points - self.form.origin, np.array(self.form.axis)
            spokes = arms if self.kind == "sphere" else arms - np.outer(arms @ axis, axis)
            inner, margin = self.form.radius if self.kind == "sphere" else self.form.inner, hull.slack + CLEARANCE
            nearest = (spokes @ unit(spokes.mean(axis=0))).min()
            return bool(norms(spokes).max() < inner - margin or nearest > self.form.outer + margin)
        if self.kind != "plane":
            return False
        heights = (hull.points - self.form.origin) @ self.form.axis
        low, high = heights.argmin(), heights.argmax()
        share = np.clip(-heights[low] / max(heights[high] - heights[low], 1e-300), 0, 1)
        nearest = hull.points[low] + share * (hull.points[high] - hull.points[low])
        return not self._holds(ElSLib.Parameters_s(self._adaptor.Plane(), gp_Pnt(*nearest)))

    def skew_ball(self, hull: Hull, placement: Floats) -> TopoDS_Shape:
        """The face's whole sphere in a tool's own frame, with its poles and its seam away from the tool's hull.

        The kernel finds that a bore meets a sphere in a circle only if the centre is on its axis with no rounding.
        """
        arms = hull.points - self.form.origin
        outward, centre = (
            np.array([arms[norms(arms).argmax()], self.form.origin - placement[:3, 3]]) @ placement[:3, :3]
        )
        # The nearest axis of the frame keeps the numbers exact.
        way = np.eye(3)[axis := int(np.abs(outward).argmax())] * np.sign(outward[axis])
        origin = gp_Pnt(*np.where(np.abs(centre) < 1e-9, 0.0, centre))
        frame = gp_Ax3(origin, gp_Dir(*np.roll(way, 1)), gp_Dir(*np.roll(way, 2)))
        face = BRepBuilderAPI_MakeFace(gp_Sphere(frame, self.form.radius)).Face()
        return face.Reversed() if self.form.concave else face

    def blank(self, hull: Hull) -> TopoDS_Shape:
        """A plain face on the same surface, whose edges and seam keep away from the hull if they can.

        It covers every place that a motion of the surface onto itself could bring into the face.
        """
        if self.kind not in ("plane", *TURNED):
            return self._whole_blank
        arms, margin = hull.points - self.form.origin, 1 + 2 * hull.slack
        surface, (first_u, last_u, first_v, last_v) = self._surface, self._range
        if self.kind in ("plane", "cylinder"):
            frame = surface.Position()
            ways = [way.Coord() for way in (frame.XDirection(), frame.YDirection(), frame.Direction())]
            along = (hull.points - frame.Location().Coord()) @ np.transpose(ways)
            low, high, column = along.min(axis=0) - margin, along.max(axis=0) + margin, 1 + (self.kind == "cylinder")
            first_u, last_u, first_v, last_v = low[0], high[0], low[column], high[column]
        if self.kind in TURNED:
            furthest = as_vec(hull.points[norms(np.cross(arms, self.form.axis)).argmax()])
            # A quarter turn suits a tool that goes in at one side and out at the other, too.
            turn = self._angle(furthest, (first_v + last_v) / 2) + math.pi / 2
            surface = surface.Rotated(gp_Ax1(gp_Pnt(*self.form.origin), gp_Dir(*self.form.axis)), turn)
            first_u, last_u = 0.0, math.tau
        return self._face_on(surface, first_u, last_u, first_v, last_v)

    @cached_property
    def _whole_blank(self) -> TopoDS_Shape:
        return self._face_on(self._surface, *self._range)

    def _face_on(self, surface: Geom_Surface, *extent: float) -> TopoDS_Shape:
        face = BRepBuilderAPI_MakeFace(surface, *extent, 1e-7).Face()
        return face.Reversed() if self._flipped else face

    def shift_to(self, anchor: Anchor, beyond: bool = False) -> Place | None:
        """How far the anchor's (u, v) here is from that on its blank, or None if it doesn't lie within this face.

        With `beyond`, it need only lie on the face's surface.
        """
        (u, v), point = anchor.place, gp_Pnt(*anchor.point)
        if self.kind in ("plane", "sphere"):
            u, v = ElSLib.Parameters_s(self._adaptor.Plane() if self.kind == "plane" else self._adaptor.Sphere(), point)
        elif self.kind == "cylinder":
            u, v = ElSLib.Parameters_s(self._adaptor.Cylinder(), point)
        elif self.kind in TURNED:
            u = self._angle(anchor.point, v) * math.copysign(1, self._angle(self._adaptor.Value(1, v).Coord(), v))
        if self.kind in TURNED:
            u = self._range[0] + (u - self._range[0]) % math.tau
        found, normal = normal_at(self._adaptor, self._flipped, u, v)
        if math.dist(found, anchor.point) > FUZZY / 100 or dot(normal, anchor.normal) < 0.999:
            return None
        return (u - anchor.place[0], v - anchor.place[1]) if beyond or self._holds((u, v)) else None

    def attach(self, edge: TopoDS_Edge, course: Geom2d_Curve | None, shift: Place) -> bool:
        """Gives the edge its course over this face, and tells whether that really follows the edge.

        With no course to shift, the edge is projected.
        """
        if self.kind == "plane":
            return True
        builder, face = BRep_Builder(), TopoDS.Face(self.face.Oriented(TopAbs_FORWARD))
        if course is None and (circle := self.course_of_circle(edge)):
            builder.UpdateEdge(edge, circle, face, 0.0)
        elif course is None:
            BOPTools_AlgoTools2D.BuildPCurveForEdgeOnFace_s(edge, face, self._context)
        # An edge that is only put back is shared with an earlier step's result, which must stay exactly as it is.
        elif max(map(abs, shift)) > 1e-9 or BRepAdaptor_Curve2d(edge, face).Curve() is not course:
            builder.UpdateEdge(edge, course.Translated(gp_Vec2d(*shift)), face, 0.0)
        own, on_face = BRepAdaptor_Curve(edge), BRepAdaptor_Curve(edge, face)
        first, last = own.FirstParameter(), own.LastParameter()
        steps = _CHECKED_POINTS - 1 if course is None else 2
        stations = (first + (last - first) * step / steps for step in range(steps + 1))
        stray = 1.05 * max(own.Value(at).Distance(on_face.Value(at)) for at in stations)
        if stray > (tolerance := BRep_Tool.Tolerance_s(edge)):
            builder.UpdateEdge(edge, stray)
        if course is None or stray > tolerance:
            for vertex in uses(edge, TopAbs_VERTEX):
                builder.UpdateVertex(TopoDS.Vertex(vertex), max(stray, tolerance))
        return bool(stray <= max(FUZZY, 1.1 * tolerance))

    def course_of_circle(self, edge: TopoDS_Edge) -> Geom2d_Curve | None:
        return course_on_sphere(edge, self._adaptor.Sphere(), self._range[0]) if self.kind == "sphere" else None

    @cached_property
    def seam(self) -> float | None:
        """The u at which a face that goes all the way round an axis starts."""
        start, end, _, _ = self._range
        return start if self.kind in TURNED and end - start > math.tau - 1e-6 else None

    def meets_seam(self, edge: TopoDS_Edge, course: Geom2d_Curve, shift: Place) -> bool:
        if self.seam is None:
            return False
        # The loose box is much quicker to find, and clears most edges.
        for enclose in (BndLib_Add2dCurve.Add_s, BndLib_Add2dCurve.AddOptimal_s):
            enclose(course, *BRep_Tool.Range_s(edge), 0.0, box := Bnd_Box2d())
            if all(box.IsOut(gp_Lin2d(gp_Pnt2d(u - shift[0], 0), gp_Dir2d(0, 1))) for u in self._range[:2]):
                return False
        return True

    @property
    def symmetry(self) -> Analytic:
        """A form that the same motions take onto itself as the face's surface."""
        return self.form._replace(kind="torus") if self.kind == "revolution" else self.form

    def symmetry_near(self, hull: Hull) -> Analytic:
        """A form whose motions onto itself also keep the face the same within the hull, given the same edges there.

        A hull meets a plane in one piece. It may meet a curved surface again where the face has a hole, or has ended.
        """
        if self.kind == "plane":
            return self.form
        box = np.concatenate([hull.points.min(axis=0) - hull.slack, hull.points.max(axis=0) + hull.slack])
        if not self._is_band or boxes_meet(self._around_holes, box).any():
            return FREEFORM
        _, _, first, last = self._range
        if self.kind == "cylinder":
            heights = (hull.points - self.form.origin) @ self.form.axis
            endless = first < heights.min() - hull.slack and heights.max() + hull.slack < last
        else:
            endless = self.kind == "sphere" and last - first > math.pi - 1e-6
        return self.form if endless else self.form._replace(kind="torus")

    @cached_property
    def _outer(self) -> TopoDS_Shape:
        return BRepTools.OuterWire_s(self.face)

    @cached_property
    def _is_band(self) -> bool:
        """Whether, but for its holes, the face goes all the way round between two circles."""
        return self.seam is not None and fills_its_range(filled(self.face, [self._outer]))

    @cached_property
    def _around_holes(self) -> Floats:
        return bulging(loose_boxes([wire for wire in uses(self.face, TopAbs_WIRE) if not wire.IsSame(self._outer)]))

    def _angle(self, point: Vec, v: float) -> float:
        """The angle about the axis from where u is 0 to the point."""
        origin, axis = self.form.origin, self.form.axis
        start, end = (across(subtract(at, origin), axis) for at in (self._adaptor.Value(0, v).Coord(), point))
        return math.atan2(dot(cross(start, end), axis), dot(start, end))

    def _holds(self, place: Place) -> bool:
        return bool(self._classifier.Perform(gp_Pnt2d(*place), False) == TopAbs_IN)


def bulging(boxes: Floats) -> Floats:
    """Boxes round holes in a curved face, grown to hold the surface that would fill them."""
    bulges = norms(boxes[:, 3:] - boxes[:, :3])[:, None] / 2
    return np.hstack([boxes[:, :3] - bulges, boxes[:, 3:] + bulges])
