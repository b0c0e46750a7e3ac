"""Reading edges as segments of curve, in order, and measuring along them."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise, product

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepTools import BRepTools
from OCP.GCPnts import GCPnts_AbscissaPoint
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Curve, Geom_Ellipse, Geom_Line, Geom_TrimmedCurve
from OCP.GeomAdaptor import GeomAdaptor_Curve
from OCP.gp import gp_Pnt, gp_Vec
from OCP.TopAbs import TopAbs_EDGE, TopAbs_REVERSED, TopAbs_WIRE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import CLEARANCE
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.units import show_point
from pacdsl.runtimes.geometry.arrays import Floats, norms, unit
from pacdsl.runtimes.geometry.samples import SAMPLE_TURN, CurveSamples, travelled
from pacdsl.runtimes.occt.curves.wires import CurveSegment
from pacdsl.runtimes.occt.explore import uses
from pacdsl.runtimes.occt.knots import knots_in
from pacdsl.runtimes.occt.splines import MANY_POINTS, SplineCurve


def backward(segment: CurveSegment) -> CurveSegment:
    curve, first, last = segment
    return curve.Reversed(), curve.ReversedParameter(last), curve.ReversedParameter(first)


def reverse(segments: Sequence[CurveSegment]) -> list[CurveSegment]:
    return [backward(segment) for segment in reversed(segments)]


def start_of(segment: CurveSegment) -> Vec:
    return segment[0].Value(segment[1]).Coord()  # type: ignore[no-any-return]


def end_of(segment: CurveSegment) -> Vec:
    return segment[0].Value(segment[2]).Coord()  # type: ignore[no-any-return]


def is_closed(segments: Sequence[CurveSegment]) -> bool:
    return math.dist(start_of(segments[0]), end_of(segments[-1])) < min(CLEARANCE, Ruler(segments[:1]).length / 2)


def segments_in(shape: TopoDS_Shape) -> list[CurveSegment]:
    """Each edge of the shape, running the way that it is used."""
    found = []
    for edge in map(TopoDS.Edge_s, uses(shape, TopAbs_EDGE)):
        if not BRep_Tool.Degenerated_s(edge):
            curve = BRep_Tool.Curve_s(edge, 0.0, 0.0)
            segment = (curve.BasisCurve() if isinstance(curve, Geom_TrimmedCurve) else curve, *BRep_Tool.Range_s(edge))
            found.append(backward(segment) if edge.Orientation() == TopAbs_REVERSED else segment)
    return found


def chains(segments: Sequence[CurveSegment], slack: float = CLEARANCE) -> list[list[CurveSegment]]:
    """Chains of segments that meet, end to start.

    A chain runs the way of its earliest member; a closed one starts there.
    """
    ends = [(start_of(segment), end_of(segment)) for segment in segments]
    if all(math.dist(one[1], other[0]) < 1e-6 for one, other in pairwise(ends)):
        return [list(segments)] if segments else []
    cells = defaultdict(list)
    for index, pair in enumerate(ends):
        for side, point in enumerate(pair):
            cells[tuple(math.floor(value / slack / 2) for value in point)].append((index, side))
    left = set(range(len(segments)))

    def onward(point: Vec, goal: Vec) -> Iterator[tuple[int, int]]:
        while True:
            around = product(*((cell - 1, cell) for cell in (round(value / slack / 2) for value in point)))
            near = [
                (round(math.dist(point, ends[index][side]), 6), side, index)
                for cell in around
                for index, side in cells.get(cell, ())
                if index in left
            ]
            if not near or min(near)[0] > slack or round(math.dist(point, goal), 6) <= min(near)[0]:
                return
            _, side, index = min(near)
            left.remove(index)
            yield index, side
            point = ends[index][1 - side]

    found = []
    for first, (start, end) in enumerate(ends):
        if first in left:
            left.remove(first)
            after = [(first, 0), *onward(end, start)]
            before = [(index, 1 - side) for index, side in onward(start, ends[after[-1][0]][1 - after[-1][1]])]
            found.append([backward(segments[at]) if side else segments[at] for at, side in before[::-1] + after])
    return found


def path_of(curve: TopoDS_Shape) -> list[CurveSegment]:
    found = chains(segments_in(curve))
    if len(found) != 1:
        place = start_of(found[1][0]) if found else None
        apart = f"is in {len(found)} pieces; one starts at {show_point(place)}" if place else "is empty"
        raise Fault("not-one-piece", f"this curve {apart}", "take one of `pieces(curve)`", place=place)
    return found[0]


def loops_of(face: TopoDS_Shape) -> list[list[CurveSegment]]:
    """The outline and then the holes, each with the face on its left."""
    wires = list(uses(face, TopAbs_WIRE))
    if len(wires) > 1:
        outer = BRepTools.OuterWire_s(TopoDS.Face_s(face))
        wires.sort(key=lambda wire: not wire.IsSame(outer))
    return [loop for wire in wires for loop in chains(segments_in(wire))]


def breaks_of(segment: CurveSegment) -> list[float]:
    """The segment's end parameters, and the knots between."""
    curve, first, last = segment
    knots = knots_in(curve.Knots()) if isinstance(curve, Geom_BSplineCurve) else []
    if knots and curve.IsPeriodic():
        knots = sorted({first + (knot - first) % curve.Period() for knot in knots[:-1]})
    margin = 1e-6 * (last - first)
    return [first, *(knot for knot in knots if first + margin < knot < last - margin), last]


def points_at(curve: Geom_Curve, parameters: Floats) -> Floats:
    if (found := _together(curve, parameters, 0)) is not None:
        return np.asarray(found[0])
    return np.array([curve.Value(parameter).Coord() for parameter in parameters.tolist()])


def _together(curve: Geom_Curve, parameters: Floats, order: int) -> Floats | None:
    """The points and their derivatives, indexed by order, if arrays are quicker than asking the kernel for each."""
    if isinstance(curve, Geom_BSplineCurve) and len(parameters) > MANY_POINTS:
        return SplineCurve.of(curve).derivatives(parameters, order)
    if not isinstance(curve, Geom_Circle | Geom_Ellipse):
        return None
    axes = curve.Position()
    radii = [curve.Radius()] * 2 if isinstance(curve, Geom_Circle) else [curve.MajorRadius(), curve.MinorRadius()]
    frame = np.array([axes.XDirection().Coord(), axes.YDirection().Coord()]) * np.array(radii)[:, None]
    cos, sin = np.cos(parameters), np.sin(parameters)
    found: Floats = np.array([(cos, sin), (-sin, cos), (-cos, -sin)][: order + 1]).swapaxes(1, 2) @ frame
    found[0] += axes.Location().Coord()
    return found


def samples_at(segment: CurveSegment, parameters: Floats) -> CurveSamples:
    return _samples(_derivatives(segment, parameters))


def _derivatives(segment: CurveSegment, parameters: Floats) -> Floats:
    """The points, and their first and second derivatives."""
    curve, first, last = segment
    if (found := _together(curve, parameters, 2)) is not None and norms(found[1]).min(initial=1.0) > 1e-10:
        return found
    point, speed, change = gp_Pnt(), gp_Vec(), gp_Vec()
    rows = []
    for parameter in parameters.tolist():
        curve.D2(parameter, point, speed, change)
        position = point.Coord()
        # A Bézier whose end pole is doubled has no speed there.
        if speed.SquareMagnitude() < 1e-20:
            curve.D2(parameter + 1e-7 * ((first + last) / 2 - parameter), point, speed, change)
            change.SetCoord(0.0, 0.0, 0.0)
        rows.append(position + speed.Coord() + change.Coord())
    return np.array(rows).reshape(-1, 3, 3).swapaxes(0, 1)


def _samples(derivatives: Floats) -> CurveSamples:
    points, speeds, changes = derivatives
    tangents = unit(speeds)
    across = changes - (changes * tangents).sum(axis=1, keepdims=True) * tangents
    return CurveSamples(points, tangents, across / np.maximum(norms(speeds)[:, None] ** 2, 1e-100))


def sampled(segment: CurveSegment) -> tuple[Floats, CurveSamples]:
    """Parameters between which the segment turns little, and the samples there."""
    if isinstance(segment[0], Geom_Line | Geom_Circle):
        parameters = _even_steps(segment)
        return parameters, samples_at(segment, parameters)
    parameters = divided(np.array(breaks_of(segment)), 4)
    found = _derivatives(segment, parameters)
    for _ in range(12):
        tangents = unit(found[1])
        if not (wide := norms(tangents[1:] - tangents[:-1]) > SAMPLE_TURN).any():
            break
        middles = (parameters[:-1][wide] + parameters[1:][wide]) / 2
        order = (parameters := np.concatenate([parameters, middles])).argsort()
        parameters, found = parameters[order], np.concatenate([found, _derivatives(segment, middles)], axis=1)[:, order]
    return parameters, _samples(found)


def _even_steps(segment: CurveSegment) -> Floats:
    curve, first, last = segment
    return np.linspace(first, last, 2 if isinstance(curve, Geom_Line) else 3 + int((last - first) / SAMPLE_TURN))


def sampled_points(segment: CurveSegment) -> tuple[Floats, Floats]:
    """The parameters and points of `sampled`, which on a line or a circle are quicker to find alone."""
    if isinstance(segment[0], Geom_Line | Geom_Circle):
        parameters = _even_steps(segment)
        return parameters, points_at(segment[0], parameters)
    parameters, samples = sampled(segment)
    return parameters, samples.points


def evenly_along(segment: CurveSegment, count: int) -> Floats:
    """Points at equal steps of length from the start, without the end. They are right to about a millionth of it."""
    breaks = np.array(breaks_of(segment))
    parameters = divided(breaks, 1 + 4 * count // (len(breaks) - 1))
    marks = travelled(points_at(segment[0], parameters))
    return points_at(segment[0], np.interp(np.arange(count) / count * marks[-1], marks, parameters))


def divided(breaks: Floats, parts: int) -> Floats:
    return np.interp(np.arange((len(breaks) - 1) * parts + 1) / parts, np.arange(len(breaks)), breaks)


def polyline(segments: Sequence[CurveSegment]) -> Floats:
    """Points along the segments, without the last, which on a loop is the first."""
    return np.vstack(
        [
            [start_of(segment)] if isinstance(segment[0], Geom_Line) else sampled_points(segment)[1][:-1]
            for segment in segments
        ]
    )


class Ruler:
    """Finds places on a curve by arc length."""

    def __init__(self, segments: Sequence[CurveSegment]) -> None:
        self.segments = segments
        self._spans = [
            (index, GeomAdaptor_Curve(segment[0], first, last), first, last)
            for index, segment in enumerate(segments)
            for first, last in pairwise(breaks_of(segment))
        ]
        lengths = (GCPnts_AbscissaPoint.Length_s(span[1], 1e-9) for span in self._spans)
        self._marks: list[float] = list(accumulate(lengths, initial=0.0))
        self.length = self._marks[-1]

    def place(self, fraction: float) -> tuple[int, float]:
        """Which segment, and the parameter on it. A corner belongs to the segment that leaves it."""
        distance = fraction * self.length
        span = max(0, min(bisect_right(self._marks, distance + 1e-12 * self.length), len(self._spans)) - 1)
        index, curve, first, last = self._spans[span]
        share = (distance - self._marks[span]) / max(self._marks[span + 1] - self._marks[span], 1e-300)
        if not 1e-12 < share < 1 - 1e-12:
            return index, first if share < 0.5 else last
        guess = first + share * (last - first)
        return index, GCPnts_AbscissaPoint(curve, distance - self._marks[span], first, guess, 1e-9).Parameter()

    def between(self, start: float, end: float) -> list[CurveSegment]:
        (low, begin), (high, finish) = self.place(start), self.place(end)
        pieces = [
            (curve, begin if index == low else first, finish if index == high else last)
            for index, (curve, first, last) in enumerate(self.segments[low : high + 1], start=low)
        ]
        whole = self.segments[low : high + 1]
        return [piece for piece, of in zip(pieces, whole, strict=True) if piece[2] - piece[1] > 1e-9 * (of[2] - of[1])]
