"""Edges and wires from the legs of the instruction set."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from OCP.BRep import BRep_Builder
from OCP.BRepBuilderAPI import BRepBuilderAPI_MakeEdge
from OCP.GC import GC_MakeArcOfCircle
from OCP.Geom import Geom_BezierCurve, Geom_BSplineCurve, Geom_Circle, Geom_Curve, Geom_Ellipse, Geom_Line
from OCP.Geom2d import Geom2d_BSplineCurve
from OCP.GeomAPI import GeomAPI_Interpolate
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Pnt2d
from OCP.TColgp import TColgp_Array1OfPnt, TColgp_Array1OfPnt2d, TColgp_HArray1OfPnt
from OCP.TColStd import TColStd_Array1OfInteger, TColStd_Array1OfReal
from OCP.TopoDS import TopoDS_Vertex, TopoDS_Wire

from pacdsl.compiler.instructions import Leg, Loop, Vec
from pacdsl.compiler.tolerances import TOUCHING
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis

# A curve, and the parameters between which it is used.
CurveSegment = tuple[Geom_Curve, float, float]


def poles_of(points: Sequence[Vec] | Floats) -> TColgp_Array1OfPnt:
    poles = TColgp_Array1OfPnt(1, len(points))
    for index, point in enumerate(points, start=1):
        poles.SetValue(index, gp_Pnt(*point))
    return poles


def flat_poles_of(points: Sequence[Sequence[float]] | Floats) -> TColgp_Array1OfPnt2d:
    poles = TColgp_Array1OfPnt2d(1, len(points))
    for index, point in enumerate(np.asarray(points, float).tolist(), start=1):
        poles.SetValue(index, gp_Pnt2d(*point))
    return poles


def knots_of(basis: Basis) -> tuple[TColStd_Array1OfReal, TColStd_Array1OfInteger]:
    """The distinct knots, and how many times each comes."""
    knots = Counter(basis.knots.tolist())
    values, counts = TColStd_Array1OfReal(1, len(knots)), TColStd_Array1OfInteger(1, len(knots))
    for index, (knot, count) in enumerate(knots.items(), start=1):
        values.SetValue(index, knot)
        counts.SetValue(index, count)
    return values, counts


def pcurve_of(basis: Basis, poles: Sequence[Sequence[float]] | Floats) -> Geom2d_BSplineCurve:
    """A spline in a surface's parameters."""
    return Geom2d_BSplineCurve(flat_poles_of(poles), *knots_of(basis), basis.degree)


def closed_spline(through: Sequence[Vec]) -> Geom_BSplineCurve:
    """The periodic cubic. OpenCASCADE's own guesses a tangent at the first point, which makes a ring lopsided."""
    points = np.array(through[:-1] if math.dist(through[0], through[-1]) < TOUCHING else through, dtype=float)
    chords = np.roll(points, -1, axis=0) - points
    after = np.linalg.norm(chords, axis=1, keepdims=True)
    before = np.roll(after, 1, axis=0)
    slopes = chords / after
    turns = 6 * (slopes - np.roll(slopes, 1, axis=0))
    second = np.zeros_like(points)
    # The diagonal is twice the rest of its row, so each round halves the error.
    for _ in range(60):
        neighbours = before * np.roll(second, 1, axis=0) + after * np.roll(second, -1, axis=0)
        second = (turns - neighbours) / (2 * (before + after))
    first = slopes - after * (2 * second + np.roll(second, -1, axis=0)) / 6
    inner = points + (after - before) / 3 * first - after * before / 6 * second
    start, heading = points[0], first[0] / 3
    poles = np.vstack([start, start + after[0] * heading, inner[1:], start - before[0] * heading, start])
    return Geom_BSplineCurve(poles_of(poles), *knots_of(Basis.over(np.append(0.0, np.cumsum(after)), 3)), 3)


def segment_of(leg: Leg) -> CurveSegment:
    tag, *given = leg
    if tag == "line":
        start, end = given
        heading = gp_Dir(end[0] - start[0], end[1] - start[1], end[2] - start[2])
        return Geom_Line(gp_Pnt(*start), heading), 0.0, math.dist(start, end)
    if tag == "arc":
        arc = GC_MakeArcOfCircle(*(gp_Pnt(*point) for point in given)).Value()
        return arc.BasisCurve(), arc.FirstParameter(), arc.LastParameter()
    if tag in ("circle", "ellipse"):
        centre, along_x, along_y = given[0], given[1], given[-1]
        tall = along_y > along_x
        axes = gp_Ax2(gp_Pnt(*centre), gp_Dir(0, 0, 1), gp_Dir(0, 1, 0) if tall else gp_Dir(1, 0, 0))
        if along_x == along_y:
            return Geom_Circle(axes, along_x), 0.0, math.tau
        # An ellipse's parameter counts from its long axis, and ours starts on +X.
        first = 0.75 * math.tau if tall else 0.0
        return Geom_Ellipse(axes, max(along_x, along_y), min(along_x, along_y)), first, first + math.tau
    if tag == "bezier":
        curve = Geom_BezierCurve(poles_of(given))
    elif tag == "closed_spline":
        curve = closed_spline(given)
    else:
        spline = GeomAPI_Interpolate(TColgp_HArray1OfPnt(poles_of(given)), False, 1e-7)
        spline.Perform()
        curve = spline.Curve()
    return curve, curve.FirstParameter(), curve.LastParameter()


def chained(segments: Sequence[CurveSegment], slack: float = TOUCHING) -> TopoDS_Wire:
    """A wire of segments, each of which starts where the one before ends.

    It is closed if its ends are within `slack`.
    """
    builder, wire = BRep_Builder(), TopoDS_Wire()
    builder.MakeWire(wire)
    starts = [curve.Value(first) for curve, first, _ in segments]
    ends = [curve.Value(last) for curve, _, last in segments]
    closed = starts[0].Distance(ends[-1]) < slack
    joints = list(zip([ends[-1] if closed else starts[0], *ends], [*starts, ends[-1]], strict=True))
    vertices = []
    for arriving, leaving in joints[:-1] if closed else joints:
        vertices.append(TopoDS_Vertex())
        builder.MakeVertex(vertices[-1], leaving, 1e-7 + 1.001 * arriving.Distance(leaving))
    for index, (curve, first, last) in enumerate(segments):
        following = vertices[(index + 1) % len(vertices)]
        builder.Add(wire, BRepBuilderAPI_MakeEdge(curve, vertices[index], following, first, last).Edge())
    wire.Closed(closed)
    return wire


def wire_of(legs: Loop) -> TopoDS_Wire:
    return chained(_segments_of(legs))


def _segments_of(legs: Loop) -> list[CurveSegment]:
    return [segment_of(leg) for leg in legs if leg[0] != "line" or math.dist(leg[1], leg[2]) > TOUCHING]


def signed_area(segments: Sequence[CurveSegment]) -> float:
    """The rough area of a closed loop, seen from +Z: enough to tell which way it runs."""
    points = []
    for curve, first, last in segments:
        if isinstance(curve, Geom_Line):
            count = 1
        else:
            count = 8 * curve.NbPoles() if isinstance(curve, Geom_BSplineCurve) else 4 if len(segments) == 1 else 32
        points += [curve.Value(first + (last - first) * step / count).Coord() for step in range(count)]
    x0, y0, _ = points[0]
    following = points[1:] + points[:1]
    return float(
        sum((a[0] - x0) * (b[1] - y0) - (b[0] - x0) * (a[1] - y0) for a, b in zip(points, following, strict=True)) / 2
    )


def loop_of(legs: Loop, anticlockwise: bool) -> TopoDS_Wire:
    segments = _segments_of(legs)
    wire = chained(segments)
    if (legs[0][0] in ("circle", "ellipse") or signed_area(segments) > 0) != anticlockwise:
        wire.Reverse()
    return wire
