"""The trace of a prism that is cut cleanly through curved surfaces, found by following its walls' lines onto them.

The kernel marches along each such curve, which takes ten times as long and gives splines with far more poles. All is in
the tool's own frame, where it is extruded along z. Anything less plain raises ArithmeticError, and is left to
the kernel.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_BSplineCurve, Geom_Line
from OCP.Geom2d import Geom2d_Line
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.gp import gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d, gp_Vec
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_REVERSED, TopAbs_SHELL, TopAbs_VERTEX
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE, FUZZY_FINE
from pacdsl.compiler.vectors import Z, dot
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces
from pacdsl.runtimes.cadquery.boolean.hosts import Anchor, Survey
from pacdsl.runtimes.cadquery.boolean.traces import Feature, Loop
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.bspline import FIT, ROUND_DEGREE, Basis, fitted, round_basis
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.occt.analytic import normal_at, stored_surface
from pacdsl.runtimes.occt.bounds import reach_along
from pacdsl.runtimes.occt.curves.wires import knots_of, pcurve_of, poles_of
from pacdsl.runtimes.occt.explore import distinct, filled, indexed, uses
from pacdsl.runtimes.occt.motions import onto_z
from pacdsl.runtimes.occt.surfaces.skinning import wire_from

# The least cosine between a surface's normal and the tool, so that each line crosses it once and squarely.
_STEEPEST = 0.25
_MOST_POLES = 200
_EXACT_ANGLE = 1e-12


class Prism(NamedTuple):
    """Each wall comes with its use of an edge of the bottom. `round` is whether they are all cylinders."""

    walls: list[tuple[TopoDS_Face, TopoDS_Edge]]
    corners: TopTools_IndexedMapOfShape
    low: float
    high: float
    outline: Hull
    round: bool


class _Rim(NamedTuple):
    """Where one wall meets one surface. The poles have x, y, z, u and v."""

    edge: TopoDS_Edge
    basis: Basis
    poles: Floats


def stood_up(solid: TopoDS_Shape) -> TopoDS_Shape:
    """The same solid. If it is a prism that leans in its own frame, it is given a frame in which it doesn't."""
    forms = [stored_surface(face) for face in distinct(solid, TopAbs_FACE)]
    if any(form.kind not in ("plane", "cylinder") for form in forms) or _is_prism(forms, Z):
        return solid
    if not (axes := [form.axis for form in forms[:: 1 + len(forms) // 100] if _is_prism(forms, form.axis)]):
        return solid
    place = onto_z(max(axes, key=lambda axis: np.ptp(reach_along(solid, axis))))
    return filled(solid, (shell.Moved(place) for shell in uses(solid, TopAbs_SHELL))).Located(place.Inverted())


def _is_cap(form: Analytic, axis: Vec) -> bool:
    return form.kind == "plane" and sine(form.axis, axis) < _EXACT_ANGLE


def _is_wall(form: Analytic, axis: Vec) -> bool:
    slant = abs(dot(form.axis, axis)) if form.kind == "plane" else sine(form.axis, axis)
    return form.kind in ("plane", "cylinder") and slant < _EXACT_ANGLE


def _is_prism(forms: Sequence[Analytic], axis: Vec) -> bool:
    return all(_is_cap(form, axis) or _is_wall(form, axis) for form in forms)


def prism_of(tool: TopoDS_Shape) -> Prism | None:
    """The tool as an extrusion of one loop of lines and arcs, if it is one."""
    forms = [(TopoDS.Face(face), stored_surface(face)) for face in distinct(tool, TopAbs_FACE)]
    caps = [(form.origin[2], face) for face, form in forms if _is_cap(form, Z)]
    sides = [(face, form.kind) for face, form in forms if _is_wall(form, Z)]
    if len(caps) != 2 or len(sides) != len(forms) - 2:
        return None
    (low, bottom), (high, _) = sorted(caps, key=lambda cap: cap[0])
    edges = indexed(bottom, TopAbs_EDGE)
    walls = [
        (face, TopoDS.Edge(edge))
        for face, _ in sides
        for edge in uses(face.Oriented(TopAbs_FORWARD), TopAbs_EDGE)
        if edges.Contains(edge) and BRepAdaptor_Curve(TopoDS.Edge(edge)).GetType() in (GeomAbs_Line, GeomAbs_Circle)
    ]
    if bottom.NbChildren() != 1 or not len(walls) == len(sides) == edges.Extent():
        return None
    return Prism(
        walls,
        indexed(bottom, TopAbs_VERTEX),
        low,
        high,
        hull_of_faces([bottom]),
        all(kind == "cylinder" for _, kind in sides),
    )


def pierced(prism: Prism, blanks: Sequence[TopoDS_Shape], surveys: Sequence[Survey]) -> list[Feature]:
    found = (_Crossing(prism, *given) for given in zip(range(len(blanks)), blanks, surveys, strict=True))
    crossings = sorted((crossing for crossing in found if crossing.met), key=lambda crossing: crossing.level)
    if not crossings or [crossing.enters for crossing in crossings] != [True, False] * (len(crossings) // 2):
        raise ArithmeticError("it doesn't go right through")
    rims = [crossing.rims() for crossing in crossings]
    for lower, upper in pairwise(crossings):
        if (upper.heights() - lower.heights()).min() < CLEARANCE:
            raise ArithmeticError("the surfaces meet")
    return [_feature(prism, crossings[at : at + 2], rims[at : at + 2]) for at in range(0, len(crossings), 2)]


class _Crossing:
    """A surface as a height over the prism's outline."""

    def __init__(self, prism: Prism, number: int, blank: TopoDS_Shape, survey: Survey) -> None:
        self.number, self._prism, self.surface = number, prism, BRepAdaptor_Surface(TopoDS.Face(blank))
        self.flipped = blank.Orientation() == TopAbs_REVERSED
        self._answers, outline = (gp_Pnt(), gp_Vec(), gp_Vec()), prism.outline.points
        low, high = np.array([outline.min(axis=0), [*outline.max(axis=0)[:2], prism.high]])
        for closer_look in (False, True):
            margin = survey.reaches[:, None] + prism.outline.slack
            near = np.flatnonzero(((survey.points > low - margin) & (survey.points < high + margin)).all(axis=1))
            self.met, slopes = bool(len(near)), survey.normals[near, 2]
            if not self.met:
                return
            if slopes.min() > _STEEPEST or slopes.max() < -_STEEPEST:
                break
            if closer_look:
                raise ArithmeticError("the surface is steep there, or folds back")
            survey = survey.closer(self.surface, near)
        self._places, self._points = survey.places[near], survey.points[near]
        self.enters = bool(slopes[0] < 0) != self.flipped
        self._middle = (low + high)[:2] / 2
        self.level = float(self._onto(self._middle[None])[0, 2])
        # The kernel's tolerance is in space, so u and v are fitted in millimetres.
        _, along_u, along_v = self._slopes(*self._places[0].tolist())
        self._scales = np.array([1, 1, 1, math.hypot(*along_u), math.hypot(*along_v)])
        self._heights = np.empty(0)
        self.vertices: dict[int, TopoDS_Vertex] = {}

    def heights(self) -> Floats:
        """At the points of the outline, and halfway from those to its middle."""
        if not len(self._heights):
            outline = self._prism.outline.points[:: 1 + len(self._prism.outline.points) // 12, :2]
            self._heights = np.append(self._onto(np.vstack([outline, (outline + self._middle) / 2]))[:, 2], self.level)
        return self._heights

    def rims(self) -> list[_Rim]:
        corners, builder, rims = self._prism.corners, BRep_Builder(), []
        for _, base in self._prism.walls:
            curve = BRepAdaptor_Curve(base)
            first, last = curve.FirstParameter(), curve.LastParameter()
            shares = round_basis(0.0 if curve.GetType() == GeomAbs_Line else last - first).knots
            basis = Basis(ROUND_DEGREE, first + (last - first) * shares)
            basis, poles = fitted(partial(self._along, curve), basis, FIT, _MOST_POLES)
            poles = poles / self._scales
            ends = []
            for vertex, pole in ((TopExp.FirstVertex_s(base), poles[0]), (TopExp.LastVertex_s(base), poles[-1])):
                if (number := corners.FindIndex(vertex)) not in self.vertices:
                    self.vertices[number] = TopoDS_Vertex()
                    builder.MakeVertex(self.vertices[number], gp_Pnt(*pole[:3]), FUZZY_FINE)
                ends.append(self.vertices[number])
            spline = Geom_BSplineCurve(poles_of(poles[:, :3].tolist()), *knots_of(basis), basis.degree)
            if not (maker := BRepBuilderAPI_MakeEdge(spline, *ends, first, last)).IsDone():
                raise ArithmeticError("the curve doesn't close")
            builder.UpdateEdge(maker.Edge(), FUZZY_FINE / 2)
            rims.append(_Rim(maker.Edge(), basis, poles))
        return rims

    def _along(self, curve: BRepAdaptor_Curve, parameters: Floats) -> Floats:
        feet = np.array([curve.Value(at).Coord()[:2] for at in parameters.tolist()])
        return np.asarray(self._onto(feet) * self._scales)

    def _onto(self, feet: Floats) -> Floats:
        """Rows of x, y, z, u and v for the points of the surface over these, by Newton's method."""
        starts = self._places[norms(feet[:, None] - self._points[:, :2]).argmin(axis=1)]
        surface, rows = self.surface, []
        for (x, y), (u, v) in zip(feet.tolist(), starts.tolist(), strict=True):
            for _ in range(10):
                (at_x, at_y, z), (ux, uy, _), (vx, vy, _) = self._slopes(u, v)
                if abs(x - at_x) + abs(y - at_y) < FIT / 100:
                    break
                determinant = ux * vy - uy * vx
                u += ((x - at_x) * vy - (y - at_y) * vx) / determinant
                v += ((y - at_y) * ux - (x - at_x) * uy) / determinant
            else:
                raise ArithmeticError("a line misses the surface")
            rows.append((x, y, z, u, v))
        table = np.array(rows)
        low = (self._prism.low + CLEARANCE, surface.FirstUParameter(), surface.FirstVParameter())
        high = (self._prism.high - CLEARANCE, surface.LastUParameter(), surface.LastVParameter())
        if not ((table[:, 2:] > low) & (table[:, 2:] < high)).all():
            raise ArithmeticError("a line ends before the surface, or passes beside it")
        # Later points start from these, which are nearer than the survey's.
        self._places, self._points = np.vstack([self._places, table[:, 3:]]), np.vstack([self._points, table[:, :3]])
        return table

    def _slopes(self, u: float, v: float) -> tuple[Sequence[float], Sequence[float], Sequence[float]]:
        point, along_u, along_v = self._answers
        self.surface.D1(u, v, point, along_u, along_v)
        return point.Coord(), along_u.Coord(), along_v.Coord()


def _feature(prism: Prism, crossings: Sequence[_Crossing], rims: Sequence[list[_Rim]]) -> Feature:
    corners, uprights = prism.corners, {}
    for number, bottom in crossings[0].vertices.items():
        top = crossings[1].vertices[number]
        (x, y, low), (_, _, high) = BRep_Tool.Pnt_s(bottom).Coord(), BRep_Tool.Pnt_s(top).Coord()
        line = Geom_Line(gp_Pnt(x, y, 0), gp_Dir(0, 0, 1))
        uprights[number] = BRepBuilderAPI_MakeEdge(line, bottom, top, low, high).Edge()
    faces, mouths = [], (list[TopoDS_Shape](), list[TopoDS_Shape]())
    for (wall, base), lower, upper in zip(prism.walls, *rims, strict=True):
        face = TopoDS.Face(wall.Oriented(TopAbs_FORWARD))
        ends = TopExp.FirstVertex_s(base, True), TopExp.LastVertex_s(base, True)
        down, up = (uprights[corners.FindIndex(end)] for end in ends)
        if stored_surface(face).kind == "cylinder":
            _lay_on_cylinder(face, base, (lower, upper), down, up)
        along = lower.edge.Oriented(base.Orientation()), upper.edge.Oriented(base.Orientation()).Reversed()
        wire = wire_from([along[0], up, along[1], down.Reversed()])
        # The hole's wall faces the other way from the tool's, and each surface runs along a rim against the wall.
        faces.append(filled(face, [wire]).Oriented(wall.Orientation()).Reversed())
        for mouth, edge in zip(mouths, along, strict=True):
            mouth.append(edge.Composed(wall.Orientation()))
    loops = [_loop(*given) for given in zip(crossings, mouths, rims, strict=True)]
    spans = [
        np.concatenate([one.heights(), *(rim.poles[:, 2] for rim in own)])
        for one, own in zip(crossings, rims, strict=True)
    ]
    # Between the samples a surface may bulge, but only by a little of its whole rise.
    low, high = spans[0].min() - np.ptp(spans[0]) / 8, spans[1].max() + np.ptp(spans[1]) / 8
    if low < prism.low or high > prism.high:
        raise ArithmeticError("a surface comes near the tool's end")
    outline = prism.outline.points[:, :2]
    points = np.vstack([np.column_stack([outline, np.full(len(outline), level)]) for level in (low, high)])
    return Feature(faces, loops, Hull(points, prism.outline.slack))


def _lay_on_cylinder(
    face: TopoDS_Face, base: TopoDS_Edge, rims: Sequence[_Rim], down: TopoDS_Edge, up: TopoDS_Edge
) -> None:
    """Gives a wall's edges their courses over it."""
    cylinder, course = BRepAdaptor_Surface(face, False).Cylinder(), BRepAdaptor_Curve2d(base, face)
    level, sense, builder = cylinder.Location().Z(), cylinder.Axis().Direction().Z(), BRep_Builder()
    for rim in rims:
        around = [course.Value(at).X() for at in rim.basis.sites.tolist()]
        builder.UpdateEdge(rim.edge, pcurve_of(rim.basis, np.c_[around, (rim.poles[:, 2] - level) * sense]), face, 0.0)
    ends = (course.FirstParameter(), course.LastParameter())[:: 1 if base.Orientation() == TopAbs_FORWARD else -1]
    start, end = (Geom2d_Line(gp_Pnt2d(course.Value(at).X(), -level * sense), gp_Dir2d(0, sense)) for at in ends)
    if down.IsSame(up):
        builder.UpdateEdge(up, end, start, face, 0.0)
    else:
        builder.UpdateEdge(down, start, face, 0.0)
        builder.UpdateEdge(up, end, face, 0.0)


def _loop(crossing: _Crossing, edges: list[TopoDS_Shape], rims: Sequence[_Rim]) -> Loop:
    courses = [
        (TopoDS.Edge(edge), pcurve_of(rim.basis, rim.poles[:, 3:])) for edge, rim in zip(edges, rims, strict=True)
    ]
    u, v = rims[0].poles[0, 3:].tolist()
    anchor = Anchor(*normal_at(crossing.surface, crossing.flipped, u, v), (u, v))
    return Loop(crossing.number, wire_from(edges), courses, anchor)
