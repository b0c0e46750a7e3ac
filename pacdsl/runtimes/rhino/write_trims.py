"""A face's boundary in its surface's (u, v), made as exact as openNURBS demands."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from math import dist
from sys import float_info
from typing import Any

from OCP.Bnd import Bnd_Box2d
from OCP.BndLib import BndLib_Add2dCurve
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve2d
from OCP.Geom2d import Geom2d_Curve, Geom2d_TrimmedCurve
from OCP.Geom2dConvert import Geom2dConvert, Geom2dConvert_ApproxCurve
from OCP.GeomAbs import GeomAbs_Line
from OCP.TopAbs import TopAbs_REVERSED

from pacdsl.runtimes.occt.memo import remembered_by_value
from pacdsl.runtimes.rhino.archive import decoded
from pacdsl.runtimes.rhino.tables import Interval
from pacdsl.runtimes.rhino.write_geometry import (
    FITTED_CURVES,
    FULL_TURN_SLACK,
    Domain,
    Spline,
    fitted_spline,
    spline_of,
)

# openNURBS's own band, as a share of the domain, within which a trim counts as lying at one u or v.
_ISO_BAND = 8 * float_info.epsilon**0.5
_POINT_BYTES = 200


@dataclass
class Trim:
    """`rim` marks a seam or a pole, which must lie on the domain's border. `level` is the coordinate held constant.

    `edge` is negative at a pole.
    """

    edge: int
    vertices: tuple[int, int]
    against_edge: bool
    rim: bool
    curve: Spline
    box: Domain
    level: int | None = None


def trim_of(edge: Any, face: Any, index: int, vertices: tuple[int, int]) -> Trim:
    """`vertices` are in the order of the edge's own curve."""
    adaptor = BRepAdaptor_Curve2d(edge, face)
    first, last = adaptor.FirstParameter(), adaptor.LastParameter()
    if adaptor.GetType() == GeomAbs_Line:
        curve = Spline([list(adaptor.Value(first).Coord()), list(adaptor.Value(last).Coord())], None, [first, last])
        box = _hull(curve)
    else:
        kept, box = _curved(adaptor.Curve(), first, last, adaptor.GetType() in FITTED_CURVES)
        # Tidying moves the points.
        curve = Spline(list(map(list, kept.points)), kept.weights, kept.knots)
    against = edge.Orientation() == TopAbs_REVERSED
    if against:
        curve = Spline(curve.points[::-1], curve.weights and curve.weights[::-1], [-t for t in curve.knots[::-1]])
        vertices = vertices[1], vertices[0]
    return Trim(index, vertices, against and index >= 0, index < 0 or BRep_Tool.IsClosed_s(edge, face), curve, box)


@remembered_by_value(lambda found: _POINT_BYTES * len(found[0].points))
def _curved(whole: Geom2d_Curve, first: float, last: float, fitted: bool) -> tuple[Spline, Domain]:
    part, tight = Geom2d_TrimmedCurve(whole, first, last), Bnd_Box2d()
    BndLib_Add2dCurve.AddOptimal_s(whole, first, last, 0.0, tight)
    u0, v0, u1, v1 = tight.Get()
    curve = (
        fitted_spline(Geom2dConvert_ApproxCurve, part)
        if fitted
        else spline_of(Geom2dConvert.CurveToBSplineCurve_s(part))
    )
    return curve, ((u0, u1), (v0, v1))


def _hull(curve: Spline) -> Domain:
    us, vs = zip(*curve.points, strict=True)
    return (min(us), max(us)), (min(vs), max(vs))


def in_loops(trims: list[Trim]) -> list[list[Trim]]:
    """A wire's trims, end to start. OpenCASCADE's own wire explorer measures the whole face for each wire."""
    leaving = defaultdict(list)
    for trim in trims:
        leaving[trim.vertices[0]].append(trim)
    loops = []
    for waiting in list(leaving.values()):
        while waiting:
            loop = [waiting.pop(0)]
            while True:
                vertex, end = loop[-1].vertices[1], loop[-1].curve.points[-1]
                choices = leaving[vertex] + [loop[0]] * (loop[0].vertices[0] == vertex)
                gaps = [dist(choice.curve.points[0], end) for choice in choices]
                nearest = gaps.index(min(gaps)) if gaps else 0
                if nearest == len(leaving[vertex]):
                    break
                loop.append(leaving[vertex].pop(nearest))
            loops.append(loop)
    return loops


def extent_of(trims: list[Trim]) -> Domain:
    """The rectangle around the trims. Where they overshoot a seam or a pole by a rounding error, it stops there."""

    def along(axis: int) -> Interval:
        low, high = min(trim.box[axis][0] for trim in trims), max(trim.box[axis][1] for trim in trims)
        slack = FULL_TURN_SLACK * (high - low)
        rims = [sum(trim.box[axis]) / 2 for trim in trims if trim.rim and _width(trim.box[axis]) < slack]
        return next((at for at in rims if at - low < slack), low), next((at for at in rims if high - at < slack), high)

    return along(0), along(1)


def _width(interval: Interval) -> float:
    return interval[1] - interval[0]


def is_stray_pole(trim: Trim, domain: Domain) -> bool:
    """Whether the trim stands for a point but is off the domain's border, where openNURBS allows no such trim."""
    return trim.edge < 0 and not any(
        max(abs(end - side) for end in trim.box[axis]) < FULL_TURN_SLACK * _width(domain[axis])
        for axis in (0, 1)
        for side in domain[axis]
    )


def tidy(loop: list[Trim], domain: Domain) -> None:
    """Makes trims that lie at one u or v exact lines, and makes neighbours meet exactly."""
    for trim in loop:
        _straighten(trim, domain)
    for _ in range(2):  # a run of level trims may pass through the loop's start
        for index, trim in enumerate(loop):
            before, axis = loop[index - 1], trim.level
            if axis is not None and before.level == axis:
                for point in trim.curve.points:
                    point[axis] = before.curve.points[-1][axis]
    for index, trim in enumerate(loop):
        before = loop[index - 1]
        end, start = before.curve.points[-1], trim.curve.points[0]
        for axis in (0, 1):
            if before.level == axis:
                start[axis] = end[axis]
            elif trim.level == axis:
                end[axis] = start[axis]
            else:
                start[axis] = end[axis] = (start[axis] + end[axis]) / 2
    for trim, after in zip(loop, [*loop[1:], loop[0]], strict=True):
        if trim.vertices[0] == trim.vertices[1]:
            _unhook(trim.curve.points)
        else:
            _lengthen(trim.curve.points, after.curve.points, domain)


def _unhook(points: list[list[float]]) -> None:
    """openNURBS tells which way a closed trim runs from its ends alone, where a fitted one may double back a little."""
    for end, second, third in (points[:3], points[:-4:-1]) if len(points) > 5 else ():
        if dist(end, second) < dist(end, third) < dist(second, third):
            second[:] = [(here + there) / 2 for here, there in zip(end, third, strict=True)]


def _lengthen(points: list[list[float]], following: list[list[float]], domain: Domain) -> None:
    """The trim of a tiny edge may have shrunk to a point, which openNURBS refuses. It takes a little of the next."""
    least = _ISO_BAND * min(map(_width, domain))
    if all(dist(point, points[0]) < least / 10 for point in points) and (leg := dist(*following[:2])):
        start, share = points[0], min(least / leg, 0.5)
        following[0][:] = [here + share * (there - here) for here, there in zip(*following[:2], strict=True)]
        for index, point in enumerate(points[1:], start=1):
            along = index / (len(points) - 1)
            point[:] = [here + along * (there - here) for here, there in zip(start, following[0], strict=True)]
        points[-1][:] = following[0]


def _straighten(trim: Trim, domain: Domain) -> None:
    hull = _hull(trim.curve)
    shares = [_width(hull[axis]) / _width(domain[axis]) for axis in (0, 1)]
    axis = shares.index(min(shares))
    band = FULL_TURN_SLACK if trim.rim else 2 * _ISO_BAND
    if shares[axis] > band or shares[axis] > 1e-2 * shares[1 - axis]:
        return
    level = sum(hull[axis]) / 2
    level = next((side for side in domain[axis] if abs(side - level) < band * _width(domain[axis])), level)
    ends = [list(trim.curve.points[0]), list(trim.curve.points[-1])]
    ends[0][axis] = ends[1][axis] = level
    trim.curve, trim.level = Spline(ends, None, list(trim.curve.domain)), axis


def iso_flag(trim: Trim, domain: Domain) -> int:
    """What openNURBS would work out: 1 or 2 for one u or one v; 3 and 5, or 4 and 6, on the borders; else 0."""
    hull = _hull(trim.curve)
    axis = int(_width(hull[0]) * _width(domain[1]) > _width(hull[1]) * _width(domain[0]))
    (low, high), (first, last) = hull[axis], domain[axis]
    band = _ISO_BAND * (last - first) + (abs(first) + abs(last)) * float_info.epsilon
    for flag, level in ((3, first), (5, last), (1, min(max((low + high) / 2, first), last))):
        if level - band <= low and high <= level + band:
            straight = len(trim.curve.points) == 2 or decoded(trim.curve.packed()).IsLinear(high - low)
            return flag + axis if straight else 0
    return 0
