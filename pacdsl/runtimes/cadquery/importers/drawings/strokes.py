"""What the reader of a drawing gives: strokes of exact curves, in mm."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

import numpy as np
from OCP.Geom import Geom_BSplineCurve, Geom_Circle, Geom_Ellipse
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt, gp_Vec
from OCP.TColStd import TColStd_Array1OfReal

from pacdsl.compiler.instructions import Vec
from pacdsl.compiler.tolerances import DRAWING_GAP
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.geometry.arrays import Floats
from pacdsl.runtimes.geometry.bspline import Basis
from pacdsl.runtimes.occt.curves.segments import end_of, polyline, start_of
from pacdsl.runtimes.occt.curves.wires import CurveSegment, knots_of, poles_of, segment_of

# The heaviest lineweight that DXF has, in mm. A wider line may be meant as an area.
WIDEST_PEN = 2.11
_NOTHING = 1e-6

# A chain line has long and short dashes. Shading is the boundary of a hatch or a filled face.
Look = Literal["line", "dashed", "chain", "shading"]


class Paint(NamedTuple):
    """How an SVG element is filled. Its subpaths share one, and `order` counts from the bottom of the picture."""

    order: int
    even_odd: bool
    color: str
    stroked: bool


class Stroke(NamedTuple):
    """Segments that follow one another.

    Any of `layers` chooses it, and the first is its own. It shows only if all of `hidden_by` are asked for. `fault`
    says why it can't be an outline, and is raised only if it is chosen.
    """

    segments: list[CurveSegment]
    layers: tuple[str, ...]
    hidden_by: frozenset[str] = frozenset()
    look: Look = "line"
    paint: Paint | None = None
    fault: Fault | None = None


def closes(segments: Sequence[CurveSegment], gap: float = DRAWING_GAP) -> bool:
    return math.dist(start_of(segments[0]), end_of(segments[-1])) <= gap


def course_of(segments: Sequence[CurveSegment]) -> Floats:
    """Points along the segments, in x and y, with both ends."""
    return np.vstack([polyline(segments), end_of(segments[-1])])[:, :2]


def look_of(dashes: Sequence[float]) -> Look:
    """The look of a line with dashes of these lengths."""
    return "chain" if len(set(dashes)) > 1 else "dashed" if dashes else "line"


def line(start: Vec, end: Vec) -> list[CurveSegment]:
    if not math.isfinite(length := math.dist(start, end)):
        raise ValueError("an end of a line is nowhere")
    return [segment_of(("line", start, end))] if length > _NOTHING else []


def conic(centre: Vec, u: Vec, v: Vec, start: float, sweep: float) -> list[CurveSegment]:
    """The curve centre + u cos t + v sin t, which is what any affine map makes of an arc."""
    one, other = gp_Vec(*u), gp_Vec(*v)
    if sweep < 0:
        other, start, sweep = other.Reversed(), -start, -sweep
    skew, excess = 2 * one.Dot(other), one.SquareMagnitude() - other.SquareMagnitude()
    is_round = math.hypot(skew, excess) <= 1e-9 * one.SquareMagnitude()
    if not is_round:
        turn = math.atan2(skew, excess) / 2
        cos, sin = math.cos(turn), math.sin(turn)
        one, other, start = one * cos + other * sin, other * cos - one * sin, start - turn
    if one.Magnitude() * sweep < _NOTHING:
        return []
    if other.Magnitude() < _NOTHING:
        first, last = ((gp_Vec(*centre) + one * math.cos(angle)).Coord() for angle in (start, start + sweep))
        return line(first, last)
    axes = gp_Ax2(gp_Pnt(*centre), gp_Dir(one.Crossed(other)), gp_Dir(one))
    curve = Geom_Circle(axes, one.Magnitude()) if is_round else Geom_Ellipse(axes, one.Magnitude(), other.Magnitude())
    return [(curve, start % math.tau, start % math.tau + min(sweep, math.tau))]


def bezier(poles: Sequence[Vec]) -> list[CurveSegment]:
    return _smooth(poles, [1.0] * len(poles), [0.0] * len(poles) + [1.0] * len(poles), len(poles) - 1)


def spline(poles: Sequence[Vec], weights: Sequence[float], knots: Sequence[float], degree: int) -> list[CurveSegment]:
    """The spline, cut at each full knot, where drawing programs join pieces at corners."""
    found = []
    for (_, first, start), (last, _, end) in pairwise(_joints(knots, degree)):
        if last - first > degree:
            inner = [*start, *knots[first + len(start) : last + degree + 1 - len(end)], *end]
            found += _smooth(poles[first:last], weights[first:last], inner, degree)
    return found


def _joints(knots: Sequence[float], degree: int) -> Iterator[tuple[int, int, list[float]]]:
    """For each end and full knot: where the poles before it end, where those after start, and its clamped knots."""
    count, index = len(knots) - degree - 1, 0
    yield 0, 0, []
    for knot, repeats in groupby(knots):
        times = len(list(repeats))
        if times >= degree and (knots[degree] < knot < knots[count] or times > degree + 1):
            yield index, index + times - degree - 1, [knot] * (degree + 1)
        index += times
    yield count, count, []


def _smooth(poles: Sequence[Vec], weights: Sequence[float], knots: Sequence[float], degree: int) -> list[CurveSegment]:
    # Illustration programs write straight sides as splines too.
    reaches_ends = knots[1] == knots[degree] and knots[-2] == knots[-degree - 1]
    if reaches_ends and sum(map(math.dist, poles, poles[1:])) <= math.dist(poles[0], poles[-1]) * (1 + 1e-11) + 1e-9:
        return line(poles[0], poles[-1])
    factors = TColStd_Array1OfReal(1, len(poles))
    for index, weight in enumerate(weights, start=1):
        factors.SetValue(index, weight)
    curve = Geom_BSplineCurve(poles_of(poles), factors, *knots_of(Basis(degree, np.array(knots))), degree)
    if knots[0] != knots[degree] or knots[-1] != knots[-degree - 1]:
        curve.Segment(knots[degree], knots[-degree - 1])
    return [(curve, curve.FirstParameter(), curve.LastParameter())]
