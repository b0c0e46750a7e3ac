"""Where a plain tool passes through a curved surface, found point by point and fitted.

The kernel marches along each such curve, which takes ten times as long and gives splines with far more poles. A mouth
is only numbers, in the tool's own frame, so that another process can find it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.Geom import Geom_BSplineCurve
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_REVERSED
from OCP.TopoDS import TopoDS, TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import FUZZY_FINE
from pacdsl.runtimes.cadquery.boolean.courses import MOST_POLES, arc_basis
from pacdsl.runtimes.cadquery.boolean.hosts import Anchor
from pacdsl.runtimes.cadquery.boolean.traces import Loop
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import FIT, Basis, fitted
from pacdsl.runtimes.occt.analytic import normal_at
from pacdsl.runtimes.occt.curves.wires import knots_of, pcurve_of, poles_of
from pacdsl.runtimes.occt.making import wire_from

# Newton's method has found a point when it is this near, and has failed if that takes more steps than this.
NEAR_ENOUGH, MOST_STEPS = FIT / 100, 10


class Rim(NamedTuple):
    """Where one face of the tool meets one surface. The poles have x, y and z, and then the surface's u and v."""

    basis: Basis
    poles: Floats

    def edge(self, start: TopoDS_Vertex, end: TopoDS_Vertex) -> TopoDS_Edge:
        spline = Geom_BSplineCurve(poles_of(self.poles[:, :3].tolist()), *knots_of(self.basis), self.basis.degree)
        if not (maker := BRepBuilderAPI_MakeEdge(spline, start, end, *self.basis.knots[[0, -1]].tolist())).IsDone():
            raise ArithmeticError("the curve doesn't close")
        BRep_Builder().UpdateEdge(maker.Edge(), FUZZY_FINE / 2)
        return maker.Edge()

    def vertex(self, pole: int) -> TopoDS_Vertex:
        BRep_Builder().MakeVertex(vertex := TopoDS_Vertex(), gp_Pnt(*self.poles[pole, :3].tolist()), FUZZY_FINE)
        return vertex


class Mouth(NamedTuple):
    """The rims round a hole in the blank with this number, and the least and greatest height of what it takes out."""

    blank: int
    rims: list[Rim]
    anchor: Anchor
    low: float
    high: float

    def loop(self, edges: Sequence[TopoDS_Shape]) -> Loop:
        """Given each rim's edge as the surface uses it."""
        pairs = zip(edges, self.rims, strict=True)
        courses = [(TopoDS.Edge(edge), pcurve_of(rim.basis, rim.poles[:, 3:5])) for edge, rim in pairs]
        return Loop(self.blank, wire_from(edges), courses, self.anchor)


class Sheet:
    """The surface of the blank with this number."""

    def __init__(self, number: int, blank: TopoDS_Shape) -> None:
        self.number, self.surface = number, BRepAdaptor_Surface(TopoDS.Face(blank))
        self.flipped = blank.Orientation() == TopAbs_REVERSED
        self._answers = gp_Pnt(), gp_Vec(), gp_Vec()
        self._low = self.surface.FirstUParameter(), self.surface.FirstVParameter()
        self._high = self.surface.LastUParameter(), self.surface.LastVParameter()

    def slopes(self, u: float, v: float) -> tuple[Vec, Vec, Vec]:
        """The point and its two derivatives."""
        point, along_u, along_v = self._answers
        self.surface.D1(u, v, point, along_u, along_v)
        return point.Coord(), along_u.Coord(), along_v.Coord()

    def check_within(self, places: Floats) -> None:
        if not ((places > self._low) & (places < self._high)).all():
            raise ArithmeticError("the tool passes beside the surface")

    def rim(self, rows: Callable[[Floats], Floats], first: float, last: float, turn: float, near: Floats) -> Rim:
        """Fits the rows that a function gives between two parameters. They turn by this angle, near this (u, v)."""
        # The kernel's tolerance is in space, so u and v are fitted in millimetres.
        _, along_u, along_v = self.slopes(*near.tolist())
        scales = np.array([math.hypot(*along_u), math.hypot(*along_v)])

        def scaled(at: Floats) -> Floats:
            table = rows(at).copy()
            table[:, 3:5] *= scales
            return table

        basis, poles = fitted(scaled, arc_basis(first, last, turn), most=MOST_POLES)
        poles[:, 3:5] /= scales
        return Rim(basis, poles)

    def mouth(self, rims: list[Rim], heights: Floats) -> Mouth:
        """`heights` are those of samples within the rims. Between them a surface bulges by little of its rise."""
        u, v = rims[0].poles[0, 3:5].tolist()
        anchor, bulge = Anchor(*normal_at(self.surface, self.flipped, u, v), (u, v)), float(np.ptp(heights)) / 8
        return Mouth(self.number, rims, anchor, float(heights.min()) - bulge, float(heights.max()) + bulge)
