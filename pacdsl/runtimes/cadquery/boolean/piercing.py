"""The trace of a prism that is cut cleanly through curved surfaces, found by following its walls' lines onto them.

All is in the tool's own frame, where it is extruded along z. Anything less plain raises ArithmeticError, and is left to
the kernel.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Curve2d, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_Line
from OCP.Geom2d import Geom2d_Line
from OCP.GeomAbs import GeomAbs_Circle, GeomAbs_Line
from OCP.gp import gp_Dir, gp_Dir2d, gp_Pnt, gp_Pnt2d
from OCP.TopAbs import TopAbs_EDGE, TopAbs_FACE, TopAbs_FORWARD, TopAbs_SHELL, TopAbs_VERTEX
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Face, TopoDS_Shape, TopoDS_Vertex
from OCP.TopTools import TopTools_IndexedMapOfShape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.compiler.vectors import Z, dot
from pacdsl.runtimes.cadquery.boolean.enclosing import hull_of_faces
from pacdsl.runtimes.cadquery.boolean.hosts import Survey
from pacdsl.runtimes.cadquery.boolean.mouths import MOST_STEPS, NEAR_ENOUGH, Mouth, Rim, Sheet
from pacdsl.runtimes.cadquery.boolean.traces import Feature
from pacdsl.runtimes.geometry.analytic import Analytic
from pacdsl.runtimes.geometry.arrays import Floats, norms
from pacdsl.runtimes.geometry.hulls import Hull
from pacdsl.runtimes.geometry.vectors import sine
from pacdsl.runtimes.occt.analytic import stored_surface
from pacdsl.runtimes.occt.bounds import reach_along
from pacdsl.runtimes.occt.curves.wires import pcurve_of
from pacdsl.runtimes.occt.explore import distinct, filled, indexed, point_of, uses
from pacdsl.runtimes.occt.making import wire_from
from pacdsl.runtimes.occt.motions import onto_z

# The least cosine between a surface's normal and the tool, so that each line crosses it once and squarely.
_STEEPEST = 0.25
_EXACT_ANGLE = 1e-12


class Prism(NamedTuple):
    """Each wall comes with its use of an edge of the bottom. `round` is whether they are all cylinders."""

    walls: list[tuple[TopoDS_Face, TopoDS_Edge]]
    corners: TopTools_IndexedMapOfShape
    low: float
    high: float
    outline: Hull
    round: bool

    def followed(self, blanks: Sequence[TopoDS_Shape], surveys: Sequence[Survey]) -> list[Mouth]:
        """From the bottom up. Each two are the ends of one hole."""
        found = (_Crossing(self, Sheet(number, blank), surveys[number]) for number, blank in enumerate(blanks))
        crossings = sorted((crossing for crossing in found if crossing.met), key=lambda crossing: crossing.level)
        if not crossings or [crossing.enters for crossing in crossings] != [True, False] * (len(crossings) // 2):
            raise ArithmeticError("it doesn't go right through")
        for lower, upper in pairwise(crossings):
            if (upper.heights - lower.heights).min() < CLEARANCE:
                raise ArithmeticError("the surfaces meet")
        mouths = [crossing.mouth() for crossing in crossings]
        if any(mouth.low < self.low or mouth.high > self.high for mouth in mouths):
            raise ArithmeticError("a surface comes near the tool's end")
        return mouths

    def features(self, mouths: Sequence[Mouth]) -> list[Feature]:
        return [_hole(self, *pair) for pair in zip(mouths[::2], mouths[1::2], strict=True)]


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


class _Crossing:
    """A surface as a height over the prism's outline."""

    def __init__(self, prism: Prism, sheet: Sheet, survey: Survey) -> None:
        self._prism, self._sheet, outline = prism, sheet, prism.outline.points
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
            survey = survey.closer(sheet.surface, near)
        self._places, self._points = survey.places[near], survey.points[near]
        self.enters = bool(slopes[0] < 0) != sheet.flipped
        self._middle = (low + high)[:2] / 2
        self.level = float(self._onto(self._middle[None])[0, 2])

    @cached_property
    def heights(self) -> Floats:
        """At the points of the outline, and halfway from those to its middle."""
        outline = self._prism.outline.points[:: 1 + len(self._prism.outline.points) // 12, :2]
        return np.append(self._onto(np.vstack([outline, (outline + self._middle) / 2]))[:, 2], self.level)

    def mouth(self) -> Mouth:
        rims = []
        for _, base in self._prism.walls:
            curve = BRepAdaptor_Curve(base)
            first, last = curve.FirstParameter(), curve.LastParameter()
            turn = 0.0 if curve.GetType() == GeomAbs_Line else last - first
            rims.append(self._sheet.rim(partial(self._along, curve), first, last, turn, self._places[-1]))
        return self._sheet.mouth(rims, np.concatenate([self.heights, *(rim.poles[:, 2] for rim in rims)]))

    def _along(self, curve: BRepAdaptor_Curve, parameters: Floats) -> Floats:
        return self._onto(np.array([curve.Value(at).Coord()[:2] for at in parameters.tolist()]))

    def _onto(self, feet: Floats) -> Floats:
        """Rows of x, y, z, u and v for the points of the surface over these, by Newton's method."""
        starts, rows = self._places[norms(feet[:, None] - self._points[:, :2]).argmin(axis=1)], []
        for (x, y), (u, v) in zip(feet.tolist(), starts.tolist(), strict=True):
            for _ in range(MOST_STEPS):
                (at_x, at_y, z), (ux, uy, _), (vx, vy, _) = self._sheet.slopes(u, v)
                if abs(x - at_x) + abs(y - at_y) < NEAR_ENOUGH:
                    break
                determinant = ux * vy - uy * vx
                u += ((x - at_x) * vy - (y - at_y) * vx) / determinant
                v += ((y - at_y) * ux - (x - at_x) * uy) / determinant
            else:
                raise ArithmeticError("a line misses the surface")
            rows.append((x, y, z, u, v))
        table = np.array(rows)
        self._sheet.check_within(table[:, 3:])
        if table[:, 2].min() < self._prism.low + CLEARANCE or table[:, 2].max() > self._prism.high - CLEARANCE:
            raise ArithmeticError("a line ends before the surface")
        # Later points start from these, which are nearer than the survey's.
        self._places, self._points = np.vstack([self._places, table[:, 3:]]), np.vstack([self._points, table[:, :3]])
        return table


def _edges(prism: Prism, mouth: Mouth) -> tuple[dict[int, TopoDS_Vertex], list[TopoDS_Edge]]:
    """The mouth's vertices, by the numbers of the prism's corners, and an edge for each wall."""
    vertices, edges = dict[int, TopoDS_Vertex](), []
    for (_, base), rim in zip(prism.walls, mouth.rims, strict=True):
        ends = [prism.corners.FindIndex(end) for end in (TopExp.FirstVertex_s(base), TopExp.LastVertex_s(base))]
        for number, pole in zip(ends, (0, -1), strict=True):
            if number not in vertices:
                vertices[number] = rim.vertex(pole)
        edges.append(rim.edge(*(vertices[number] for number in ends)))
    return vertices, edges


def _hole(prism: Prism, lower: Mouth, upper: Mouth) -> Feature:
    (bottoms, lower_edges), (tops, upper_edges), uprights = _edges(prism, lower), _edges(prism, upper), {}
    for number, bottom in bottoms.items():
        (x, y, low), (_, _, high) = point_of(bottom), point_of(tops[number])
        line = Geom_Line(gp_Pnt(x, y, 0), gp_Dir(0, 0, 1))
        uprights[number] = BRepBuilderAPI_MakeEdge(line, bottom, tops[number], low, high).Edge()
    faces, borders = [], (list[TopoDS_Shape](), list[TopoDS_Shape]())
    for row, (wall, base) in enumerate(prism.walls):
        face, below, above = TopoDS.Face(wall.Oriented(TopAbs_FORWARD)), lower_edges[row], upper_edges[row]
        ends = TopExp.FirstVertex_s(base, True), TopExp.LastVertex_s(base, True)
        down, up = (uprights[prism.corners.FindIndex(end)] for end in ends)
        if stored_surface(face).kind == "cylinder":
            _lay_on_cylinder(face, base, [(below, lower.rims[row]), (above, upper.rims[row])], down, up)
        along = below.Oriented(base.Orientation()), above.Oriented(base.Orientation()).Reversed()
        wire = wire_from([along[0], up, along[1], down.Reversed()])
        # The hole's wall faces the other way from the tool's, and each surface runs along a rim against the wall.
        faces.append(filled(face, [wire]).Oriented(wall.Orientation()).Reversed())
        for border, edge in zip(borders, along, strict=True):
            border.append(edge.Composed(wall.Orientation()))
    outline = prism.outline.points[:, :2]
    points = np.vstack([np.column_stack([outline, np.full(len(outline), level)]) for level in (lower.low, upper.high)])
    return Feature(faces, [lower.loop(borders[0]), upper.loop(borders[1])], Hull(points, prism.outline.slack))


def _lay_on_cylinder(
    face: TopoDS_Face, base: TopoDS_Edge, rims: Sequence[tuple[TopoDS_Edge, Rim]], down: TopoDS_Edge, up: TopoDS_Edge
) -> None:
    """Gives a wall's edges their courses over it."""
    cylinder, course = BRepAdaptor_Surface(face, False).Cylinder(), BRepAdaptor_Curve2d(base, face)
    level, sense, builder = cylinder.Location().Z(), cylinder.Axis().Direction().Z(), BRep_Builder()
    for edge, rim in rims:
        around = [course.Value(at).X() for at in rim.basis.sites.tolist()]
        builder.UpdateEdge(edge, pcurve_of(rim.basis, np.c_[around, (rim.poles[:, 2] - level) * sense]), face, 0.0)
    ends = (course.FirstParameter(), course.LastParameter())[:: 1 if base.Orientation() == TopAbs_FORWARD else -1]
    start, end = (Geom2d_Line(gp_Pnt2d(course.Value(at).X(), -level * sense), gp_Dir2d(0, sense)) for at in ends)
    if down.IsSame(up):
        builder.UpdateEdge(up, end, start, face, 0.0)
    else:
        builder.UpdateEdge(down, start, face, 0.0)
        builder.UpdateEdge(up, end, face, 0.0)
